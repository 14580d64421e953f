//! The HTTP door. It keeps no sessions, so a client rides out a restart of the server.

use std::sync::Arc;

use axum::{Router, http::request::Parts};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        ListToolsResult, PaginatedRequestParams, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use sablon_accounts::Caller;
use sablon_devops::Devops;
use sablon_gateway::Gateway;
use sablon_projects::{Project, Projects};
use sablon_protocol::{Code, Error, Result, api::Role};
use sablon_publish::Publisher;
use sablon_tools::{Description, Object, Tool, answer};
use serde_json::json;

#[derive(Clone)]
pub(crate) struct Door {
    pub(crate) projects: Projects,
    pub(crate) gateway: Gateway,
    pub(crate) publisher: Publisher,
    pub(crate) devops: Devops,
    tools: Arc<[Tool]>,
    listed: Arc<[Description]>,
}

/// Serves `/mcp`, for requests that have been given their [`Caller`].
pub fn router<S: Clone + Send + Sync + 'static>(
    projects: Projects,
    gateway: Gateway,
    publisher: Publisher,
    devops: Devops,
) -> Router<S> {
    let tools: Arc<[Tool]> = sablon_tools::all().into();
    let listed = (crate::projects::descriptions().into_iter())
        .chain(tools.iter().map(|tool| of_a_project(tool.description.clone())))
        .chain(crate::code::descriptions())
        .chain(crate::publishing::descriptions())
        .chain(crate::devops::descriptions())
        .collect();
    let door = Door { projects, gateway, publisher, devops, tools, listed };
    // A page that rebinds its name to this address still has no token.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    Router::new().route_service(
        "/mcp",
        StreamableHttpService::new(move || Ok(door.clone()), sessions, config),
    )
}

impl Door {
    /// Takes `project` out of the arguments.
    pub(crate) async fn project(&self, caller: &Caller, arguments: &mut Object) -> Result<Project> {
        let missing = || Code::InvalidRequest.because("`project` must be a project's name or id.");
        let name = arguments.remove("project").ok_or_else(missing)?;
        self.projects.find(caller, name.as_str().ok_or_else(missing)?).await
    }

    /// A tool that only reads takes a viewer. Any other takes an editor, and is audited.
    async fn call(&self, caller: &Caller, name: &str, arguments: Object) -> Result<String> {
        let tool = self.listed.iter().find(|tool| tool.name == name);
        if tool.ok_or_else(|| no_tool(name))?.is_read_only {
            return self.dispatch(caller, name, arguments).await;
        }
        let target = ["project", "name"].iter().find_map(|key| arguments.get(*key)?.as_str());
        let target = target.unwrap_or_default().into();
        let deed = caller.deed(Some(caller.owner()), &format!("mcp.{name}"), target);
        let outcome = match caller.require(Role::Editor) {
            Ok(()) => self.dispatch(caller, name, arguments).await,
            Err(refusal) => Err(refusal),
        };
        deed.end(outcome.as_ref().map_or_else(|error| error.code.http_status(), |_| 200));
        outcome
    }

    async fn dispatch(&self, caller: &Caller, name: &str, mut arguments: Object) -> Result<String> {
        let is_among = |tools: &[Description]| tools.iter().any(|tool| tool.name == name);
        // Each is boxed, since together they would be too large for the stack.
        if is_among(&crate::projects::descriptions()) {
            return Box::pin(self.call_on_projects(caller, name, arguments)).await;
        } else if is_among(&crate::devops::descriptions()) {
            return Box::pin(self.call_on_jobs(caller, name, arguments)).await;
        }
        let project = &self.project(caller, &mut arguments).await?;
        match self.tools.iter().find(|tool| tool.description.name == name) {
            Some(tool) => tool.call(project, arguments).await,
            None if is_among(&crate::code::descriptions()) => {
                answer(project, Box::pin(self.call_on_code(caller, project, name, arguments))).await
            }
            None => {
                answer(project, Box::pin(self.call_on_apps(caller, project, name, arguments))).await
            }
        }
    }
}

impl ServerHandler for Door {
    fn get_info(&self) -> ServerConfig {
        crate::introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let all = self.listed.iter().cloned().map(|it| {
            let annotations = ToolAnnotations::new().read_only(it.is_read_only);
            model::Tool::new(it.name, it.text, it.arguments).with_annotations(annotations)
        });
        Ok(ListToolsResult::with_all_items(all.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = context.extensions.get::<Parts>().and_then(|it| it.extensions.get::<Caller>());
        let caller =
            caller.ok_or_else(|| ErrorData::internal_error("There is no caller.", None))?;
        let call = self.call(caller, &request.name, request.arguments.unwrap_or_default());
        let outcome = context.ct.run_until_cancelled(call).await;
        // A refusal is a result, so that the model reads it and can do better.
        Ok(match outcome.unwrap_or_else(|| Err(Code::Interrupted.because("It was cancelled."))) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
        }
        .into())
    }
}

pub(crate) fn no_tool(name: &str) -> Error {
    Code::NotFound.because(format!("There is no tool named {name:.80?}."))
}

/// Adds the argument that says which project is meant.
pub(crate) fn of_a_project(mut tool: Description) -> Description {
    let project = json!({ "type": "string", "description": "The project's name or id." });
    tool.arguments.entry("properties").or_insert(json!({}))["project"] = project;
    if let Some(required) = tool.arguments.entry("required").or_insert(json!([])).as_array_mut() {
        required.insert(0, "project".into());
    }
    tool
}
