//! Finds the server and its token: in flags and variables, or else in the local data folder.

use std::{
    fs,
    io::ErrorKind,
    path::PathBuf,
    process::{ExitCode, Termination},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::LocalAccess;

/// A command's own arguments, and those that say where to send it.
#[derive(Args)]
pub(crate) struct Remote<A: Args> {
    #[command(flatten)]
    args: A,
    #[command(flatten)]
    server: Server,
}

impl<A: Args> Remote<A> {
    pub(super) async fn call<T: Termination>(
        self,
        command: impl AsyncFnOnce(Client, A) -> Result<T>,
    ) -> Result<ExitCode> {
        let (client, team) = (self.server.client()?, self.server.team.filter(|it| !it.is_empty()));
        let client = team.map(|team| client.in_team(&team)).unwrap_or(client);
        command(client, self.args).await.map(T::report)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Server")]
struct Server {
    /// The server's address, if it is not the local one
    #[arg(long, env = "SABLON_URL", global = true, hide_env_values = true)]
    url: Option<String>,
    /// Its token
    #[arg(long, env = "SABLON_TOKEN", global = true, hide_env_values = true)]
    token: Option<String>,
    /// The team to act in, for an operator [default: the token's own]
    #[arg(long, env = "SABLON_TEAM", global = true, hide_env_values = true)]
    team: Option<String>,
    /// The local server's data folder
    #[arg(long, env = "SABLON_DATA_DIR", global = true, hide_env_values = true)]
    #[arg(value_name = "DIR", default_value = "/var/lib/sablon")]
    data_dir: PathBuf,
}

impl Server {
    fn client(&self) -> Result<Client> {
        let [url, token] = [&self.url, &self.token]
            .map(|value| value.as_deref().map(str::trim).filter(|value| !value.is_empty()));
        Ok(match (url, token) {
            (Some(url), Some(token)) => Client::new(url, token)?,
            (None, token) => {
                let local = self.local()?;
                Client::new(&local.url, token.unwrap_or(&local.token))?
            }
            (Some(url), None) => {
                // The local token goes to the local server, and to no other.
                let local =
                    self.local().ok().filter(|local| local.url == url.trim_end_matches('/'));
                let client = Client::new(url, local.as_ref().map_or("", |local| &local.token))?;
                ensure!(local.is_some(), "{url} needs a token: set SABLON_TOKEN, or pass --token.");
                client
            }
        })
    }

    fn local(&self) -> Result<LocalAccess> {
        const OTHERWISE: &str = "or set SABLON_URL and SABLON_TOKEN.";
        let path = self.data_dir.join(LocalAccess::FILE);
        let file = path.display();
        match fs::read(&path) {
            Ok(json) => serde_json::from_slice(&json).with_context(|| format!("{file} is damaged")),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "No server is ready here: {file} does not exist. Start one with `sudo sablon serve`, {OTHERWISE}"
            ),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                bail!(
                    "Only whoever started or installed the server may read {file}. Use sudo, {OTHERWISE}"
                )
            }
            Err(error) => Err(error).context(format!("Cannot read {file}")),
        }
    }
}
