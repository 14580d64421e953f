//! The one place where an error becomes a response.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use sablon_protocol::{Code, Error, api};

pub(crate) type Answer<T> = Result<T, Problem>;

pub(crate) struct Problem(Error);

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Error { code, message: detail } = self.0;
        let status = StatusCode::from_u16(code.http_status()).unwrap_or_default();
        let title = status.canonical_reason().unwrap_or_default().into();
        let problem = Json(api::Problem { title, status: status.as_u16(), code, detail });
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], problem).into_response();
        if code == Code::Unauthorized {
            let challenge = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
