//! MCP: a door onto the tools and the projects.

mod code;
mod devops;
mod door;
mod git;
mod projects;
mod publishing;

use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};

pub use self::door::router;

fn introduction() -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("sablon", env!("CARGO_PKG_VERSION")))
        .with_instructions(format!(
            "{}- If the workspace has an AGENTS.md, read and follow it.\n",
            sablon_tools::RULES
        ))
}
