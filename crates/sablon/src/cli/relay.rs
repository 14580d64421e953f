//! Moving bytes between this process and one in a sandbox.

use std::{
    convert::Infallible,
    future::pending,
    io::{self, Read},
    pin::pin,
    process::ExitCode,
    thread,
};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use futures::{Stream, TryStreamExt, stream};
use sablon_client::{Attachment, Input, Output};
use sablon_protocol::api::{Control, Exit};
use tokio::sync::mpsc;

use super::output::write;

pub(super) const CHUNK: usize = 128 << 10;

/// Reads on a thread of its own. The runtime would wait for one of its threads at exit, and a read
/// of a terminal or an open pipe may never end.
pub(super) fn stdin() -> impl Stream<Item = io::Result<Bytes>> + Unpin {
    let (sender, mut receiver) = mpsc::channel(4);
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK];
        loop {
            let chunk = match io::stdin().read(&mut buffer) {
                Ok(0) => break,
                read => read.map(|length| Bytes::copy_from_slice(&buffer[..length])),
            };
            if sender.blocking_send(chunk).is_err() {
                break;
            }
        }
    });
    stream::poll_fn(move |context| receiver.poll_recv(context))
}

/// Feeds `source` to a command, and its output to `sink`, until it exits.
pub(super) async fn relay(
    Attachment { mut input, output }: Attachment,
    source: impl Stream<Item = io::Result<Bytes>>,
    sink: impl AsyncFnMut(Output) -> Result<()>,
) -> Result<Exit> {
    tokio::select! {
        exit = until_exit(output, sink) => exit,
        Err(error) = feed(&mut input, source) => Err(error),
    }
}

async fn feed(
    input: &mut Input,
    source: impl Stream<Item = io::Result<Bytes>>,
) -> Result<Infallible> {
    let mut source = pin!(source);
    while let Some(chunk) = source.try_next().await.context("Cannot read the input")? {
        // When sending fails, the output tells why.
        if input.write(chunk).await.is_err() {
            break;
        }
    }
    let _ = input.control(Control::CloseStdin).await;
    pending().await
}

pub(super) async fn until_exit(
    mut output: sablon_client::Stream<Output>,
    mut sink: impl AsyncFnMut(Output) -> Result<()>,
) -> Result<Exit> {
    while let Some(item) = output.try_next().await? {
        match item {
            Output::Exit(exit) => return Ok(exit),
            item => sink(item).await?,
        }
    }
    bail!("The server hung up before the command ended.")
}

/// Passes a process's bytes to the same stream here.
pub(super) fn pass_on(item: &Output) -> Result<()> {
    match item {
        Output::Stdout(bytes) => write(io::stdout(), bytes),
        Output::Stderr(bytes) => write(io::stderr(), bytes),
        _ => Ok(()),
    }
}

pub(super) fn exit_code(exit: Exit) -> ExitCode {
    u8::try_from(exit.exit_code).map_or(ExitCode::FAILURE, ExitCode::from)
}
