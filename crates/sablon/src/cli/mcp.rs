//! MCP for a coding agent that starts its servers as programs.

use anyhow::Result;
use clap::Args;
use sablon_client::Client;

pub(super) const EXAMPLES: &str = "Example:
  claude mcp add sablon -- sablon mcp";

#[derive(Args)]
pub(crate) struct Bridge {}

pub(super) async fn serve(client: Client, _: Bridge) -> Result<()> {
    // This has a plainer word for a server that is down, or a token that is wrong.
    client.starters().await?;
    let (http, token) = client.credentials();
    sablon_mcp::bridge(http, client.url(), token).await
}
