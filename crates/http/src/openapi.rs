//! Completes the OpenAPI document with what every route has in common.

use sablon_protocol::api::{Change, Control, Notice, Problem, StateEvent};
use utoipa::{
    OpenApi, PartialSchema,
    openapi::{
        Content, Ref, ResponseBuilder,
        path::{ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

pub(crate) use utoipa::openapi::OpenApi as Document;

pub(crate) const PREFIX: &str = "/api/v1";

#[derive(OpenApi)]
#[openapi(
    info(title = "Sablon", description = "`{project}` is a project's id or name."),
    security(("token" = [])),
    components(schemas(Change, Control, Notice, Problem, StateEvent))
)]
struct Base;

pub(crate) fn document(routes: Document) -> Document {
    let mut document = Base::openapi();
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ResponseBuilder::new()
        .description("A problem, with a stable `code`")
        .content("application/problem+json", Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();

    // The router's `{*path}` is plain `{path}` here.
    let mut document = document.nest_with_path_composer(PREFIX, routes, |prefix, path| {
        format!("{prefix}{}", path.replace("{*", "{"))
    });
    for (path, item) in &mut document.paths.paths {
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
            parameter
                .required(utoipa::openapi::Required::True)
                .schema(Some(String::schema()))
                .build()
        };
        item.parameters = Some(names.map(parameter).map(Into::into).collect());
        let operations =
            [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
    document
}
