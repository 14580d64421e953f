//! MCP for a coding agent that starts its servers as programs. Each request on standard input is
//! passed to the server's HTTP door.

use anyhow::{Context, Result};
use clap::Args;
use rmcp::{
    ErrorData, Peer, RoleClient, RoleServer, ServerHandler, ServiceError, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
        ServerConfig,
    },
    service::RequestContext,
    transport::{
        StreamableHttpClientTransport, stdio,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use sablon_client::Client;
use sablon_protocol::api::TEAM_HEADER;

pub(super) const EXAMPLES: &str = "Example:
  claude mcp add sablon -- sablon mcp";

#[derive(Args)]
pub(crate) struct Bridge {}

pub(super) async fn serve(client: Client, _: Bridge) -> Result<()> {
    // This has a plainer word for a server that is down, or a token that is wrong.
    client.me().await?;
    let ((http, token, team), url) = (client.credentials(), client.url());
    let mut config =
        StreamableHttpClientTransportConfig::with_uri(format!("{url}/mcp")).auth_header(token);
    if let Some(team) = team {
        config.custom_headers.insert(TEAM_HEADER.parse()?, team.parse()?);
    }
    let door = ().serve(StreamableHttpClientTransport::with_client(http, config)).await;
    let door = door.with_context(|| format!("Cannot speak MCP with {url}"))?;
    Relay(door.peer().clone()).serve(stdio()).await?.waiting().await?;
    Ok(())
}

struct Relay(Peer<RoleClient>);

impl ServerHandler for Relay {
    fn get_info(&self) -> ServerConfig {
        let Some(door) = self.0.peer_info() else { return ServerConfig::default() };
        let mut info = ServerConfig::new(door.capabilities.clone());
        info.server_info = door.server_info.clone().unwrap_or(info.server_info);
        info.instructions = door.instructions.clone();
        info
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.0.list_tools(page).await.map_err(passed_on)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.call_tool(request).await.map(Into::into).map_err(passed_on)
    }
}

fn passed_on(error: ServiceError) -> ErrorData {
    match error {
        ServiceError::McpError(error) => error,
        lost => ErrorData::internal_error(format!("Sablon did not answer: {lost}"), None),
    }
}
