//! What the benchmark asks of each product.

use anyhow::Result;
use futures::future::LocalBoxFuture;
use sablon_protocol::machine::Limits;
use tokio::process::Command;

pub(crate) type Work<'a, T = ()> = LocalBoxFuture<'a, Result<T>>;

/// A sandbox is known by the name that it was created with.
pub(crate) trait Product {
    fn name(&self) -> String;

    /// Does what must precede a first command.
    fn create<'a>(&'a self, sandbox: &'a str, limits: Limits) -> Work<'a>;

    /// Runs a shell line, and gives its output.
    fn exec<'a>(&'a self, sandbox: &'a str, line: &'a str) -> Work<'a, String>;

    /// The product's CLI, up to the program that it is to run in the sandbox.
    fn cli_exec(&self, sandbox: &str) -> Command;

    fn pause<'a>(&'a self, sandbox: &'a str) -> Work<'a>;

    /// Does what must precede a command in a paused sandbox.
    fn wake<'a>(&'a self, sandbox: &'a str) -> Work<'a>;

    fn restart<'a>(&'a self, sandbox: &'a str) -> Work<'a>;

    fn remove<'a>(&'a self, sandbox: &'a str) -> Work<'a>;
}
