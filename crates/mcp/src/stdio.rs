//! Serves MCP on standard input and output, by passing each request to a server's HTTP door.

use anyhow::{Context, Result};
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

/// Returns when standard input ends. `url` is the server's bare address.
pub async fn bridge(http: reqwest::Client, url: &str, token: &str) -> Result<()> {
    let config =
        StreamableHttpClientTransportConfig::with_uri(format!("{url}/mcp")).auth_header(token);
    let door = ().serve(StreamableHttpClientTransport::with_client(http, config)).await;
    let door = door.with_context(|| format!("Cannot speak MCP with {url}"))?;
    Bridge(door.peer().clone()).serve(stdio()).await?.waiting().await?;
    Ok(())
}

struct Bridge(Peer<RoleClient>);

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        crate::introduction()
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
