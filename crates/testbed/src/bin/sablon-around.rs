//! Runs a command beside a new Sablon, in a network with only loopback, and then removes both.
//! The command finds the server in `SABLON_URL` and `SABLON_TOKEN`.

use std::{env, process::ExitCode};

use sablon_testbed::Sablon;
use tokio::process::Command;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let (sablon, mut words) = (Sablon::start().await, env::args_os().skip(1));
    let mut command = Command::new(words.next().expect("a command is given"));
    command.args(words).env("SABLON_URL", &sablon.url).env("SABLON_TOKEN", &sablon.token);
    if command.status().await.expect("the command runs").success() {
        return ExitCode::SUCCESS;
    }
    eprintln!("--- the server's log ---\n{}", sablon.log());
    ExitCode::FAILURE
}
