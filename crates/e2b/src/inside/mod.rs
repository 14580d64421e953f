//! What E2B's agent serves from inside a sandbox. Here the server does, and asks the guest.

mod filesystem;
mod input;
mod processes;
pub(crate) mod rpc;
mod signatures;
mod transfers;
mod watching;

use axum::{
    Extension, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderMap, StatusCode},
    middleware::{self, Next},
    response::Response,
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::FutureExt;
use sablon_accounts::{Accounts, Pass};
use sablon_protocol::{Code, Error, Id, anywhere::Location, api::Role};
use sablon_sandboxes::{Guest, Sandbox};
use tokio::time::Duration;

pub(crate) use self::watching::Watchers;
use crate::{
    Door, Shared,
    extract::header,
    refusal::{Answer, Refusal},
    tokens::Opens,
};

const DEFAULT_USER: &str = "user";

/// A sandbox that runs, and whose token the caller has.
#[derive(Clone)]
struct Admitted {
    sandbox: Sandbox,
    guest: Guest,
    user: String,
    accounts: Accounts,
    pass: Pass,
}

type Inside = Extension<Admitted>;

impl Admitted {
    fn locate(&self, path: String) -> Location {
        Location { user: self.user.clone(), path }
    }

    /// Waits until the sandbox is paused or gone, or the key is, which ends every request to it.
    async fn interruption(&self) {
        tokio::select! {
            biased;
            _ = self.sandbox.outlive(&self.guest) => {}
            () = self.accounts.lapse_of(&self.pass, Role::Editor) => {}
        }
    }
}

pub(crate) fn router(door: &Shared) -> Router {
    let processes = Router::new()
        .route("/Start", post(processes::start))
        .route("/Connect", post(processes::connect))
        .route("/List", post(processes::list))
        .route("/SendSignal", post(processes::signal))
        .route("/Update", post(processes::resize))
        .route("/SendInput", post(input::send))
        .route("/StreamInput", post(input::stream))
        .route("/CloseStdin", post(input::close));
    let filesystem = Router::new()
        .route("/Stat", post(filesystem::stat))
        .route("/ListDir", post(filesystem::list))
        .route("/MakeDir", post(filesystem::make_folder))
        .route("/Move", post(filesystem::rename))
        .route("/Remove", post(filesystem::remove))
        .route("/WatchDir", post(watching::follow))
        .route("/CreateWatcher", post(watching::create))
        .route("/GetWatcherEvents", post(watching::poll))
        .route("/RemoveWatcher", post(watching::remove));
    Router::new()
        .nest("/process.Process", processes)
        .nest("/filesystem.Filesystem", filesystem)
        .route("/files", get(transfers::download).post(transfers::upload))
        .route("/health", get(StatusCode::NO_CONTENT))
        .route_layer(middleware::from_fn_with_state(door.clone(), admit))
        .layer(DefaultBodyLimit::max(rpc::MAX_MESSAGE))
        .with_state(door.clone())
}

async fn admit(State(door): State<Shared>, request: Request, next: Next) -> Answer<Response> {
    let (mut parts, body) = request.into_parts();
    let (named, token) = (parts.extensions.get::<Id>(), header(&parts.headers, "x-access-token"));
    let (id, token) = match named.zip(token) {
        Some((id, token)) => (id.clone(), token.to_owned()),
        None if parts.uri.path() == "/files" => signatures::signer(&door, named, &parts).await?,
        None => return Err(no_token().into()),
    };
    let pass = door.accept(Opens::Inside, &id, Some(&token)).await?.ok_or_else(no_token)?;
    // The SDKs ask for its health whenever a stream breaks, as it does at a pause.
    let (sandbox, guest) = door.reach(&id, parts.uri.path() != "/health").await?;
    let admitted = Admitted {
        sandbox,
        guest,
        user: user_in(&parts.headers),
        accounts: door.accounts.clone(),
        pass,
    };
    parts.extensions.insert(admitted.clone());
    let response = tokio::select! {
        biased;
        () = admitted.interruption() => None,
        response = next.run(Request::from_parts(parts, body)) => Some(response),
    };
    // Otherwise a sandbox that is gone could read as a file that is missing.
    let stands = |response: &Response| {
        response.status().is_success() || admitted.interruption().now_or_never().is_none()
    };
    response.filter(stands).ok_or_else(Refusal::not_running)
}

impl Door {
    async fn reach(&self, id: &Id, may_wake: bool) -> Answer<(Sandbox, Guest)> {
        let unless_gone = |error: Error| match error.code {
            Code::NotFound => Refusal::not_running(),
            _ => error.into(),
        };
        let sandbox = self.projects.sandbox_of(id).await.map_err(unless_gone)?;
        let guest = match may_wake && sandbox.record().spec.visitors.wake_it {
            true => sandbox.look().await.map_err(unless_gone)?,
            false => {
                sandbox.guest_if_awake(Duration::ZERO).await.ok_or_else(Refusal::not_running)?
            }
        };
        Ok((sandbox, guest))
    }
}

fn no_token() -> Error {
    Code::Unauthorized.because("Name the sandbox, and send its token as `X-Access-Token`.")
}

/// The SDKs name it as in Basic authentication, with no password.
fn user_in(headers: &HeaderMap) -> String {
    let encoded = header(headers, "authorization").and_then(|it| it.strip_prefix("Basic "));
    let decoded = encoded.and_then(|it| BASE64_STANDARD.decode(it).ok()).unwrap_or_default();
    let credentials = String::from_utf8_lossy(&decoded);
    credentials.split(':').next().filter(|user| !user.is_empty()).unwrap_or(DEFAULT_USER).into()
}
