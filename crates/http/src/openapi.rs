//! Completes the OpenAPI document with what every route has in common.

use axum::http::Method;
use sablon_protocol::api::{Change, Control, Notice, Problem, StateEvent, WebhookEvent};
use utoipa::{
    OpenApi, PartialSchema,
    openapi::{
        Content, Ref, ResponseBuilder,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

pub(crate) use utoipa::openapi::OpenApi as Document;

use crate::needs::Need;

pub(crate) const PREFIX: &str = "/api/v1";

#[derive(OpenApi)]
#[openapi(
    info(title = "Sablon", description = "`{project}` is a project's id or name. `X-Sablon-Team` \
        names the team to act in. Each operation's `security` has the role that it needs, and \
        `team` if a token for one project will not do."),
    security(("token" = [])),
    components(schemas(Change, Control, Notice, Problem, StateEvent, WebhookEvent))
)]
struct Base;

pub(crate) fn document(mut routes: Document) -> Document {
    let mut document = Base::openapi();
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ResponseBuilder::new()
        .description("A problem, with a stable `code`")
        .content("application/problem+json", Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();

    for (method, path, operation) in operations(&mut routes) {
        operation.responses.responses.insert("default".into(), problem.clone().into());
        let need = Need::of(&method, path, operation.operation_id.as_deref().unwrap_or_default());
        let scopes = need.role.iter().map(ToString::to_string);
        let scopes = scopes.chain(need.whole_team.then(|| "team".into()));
        operation.security.get_or_insert(vec![SecurityRequirement::new("token", scopes)]);
    }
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
    }
    document
}

pub(crate) fn operations(
    routes: &mut Document,
) -> impl Iterator<Item = (Method, &str, &mut Operation)> {
    routes.paths.paths.iter_mut().flat_map(|(path, item)| {
        let all = [
            (Method::GET, &mut item.get),
            (Method::PUT, &mut item.put),
            (Method::POST, &mut item.post),
            (Method::PATCH, &mut item.patch),
            (Method::DELETE, &mut item.delete),
        ];
        all.into_iter().filter_map(|(method, it)| Some((method, path.as_str(), it.as_mut()?)))
    })
}
