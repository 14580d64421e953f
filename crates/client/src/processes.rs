//! A project's commands and terminals.

use bytes::Bytes;
use futures::{SinkExt, StreamExt, TryStreamExt, future::ready, stream::SplitSink};
use reqwest::Method;
use sablon_protocol::api::{
    Control, Exec, ExecResult, Exit, NewTerminal, Notice, Process, STDERR, STDOUT, SendSignal,
};
use serde::Serialize;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    Error, ProjectClient, Result, Stream,
    request::{Socket, done, events, items, json, parse, segment, socket},
};

/// What comes from a command or a terminal. `Exit` is the last.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    Attached(Process),
    Stdout(Bytes),
    Stderr(Bytes),
    /// Output was dropped while nobody read it. What follows begins at this offset.
    Skipped {
        offset: u64,
    },
    Exit(Exit),
}

/// Both directions of a process, which can be used at once. Dropping both hangs up.
pub struct Attachment {
    pub input: Input,
    pub output: Stream<Output>,
}

pub struct Input(SplitSink<Socket, Message>);

impl ProjectClient {
    /// Runs a command to its end.
    pub async fn exec(&self, exec: &Exec) -> Result<ExecResult> {
        json(self.request(Method::POST, "/exec").json(exec)).await
    }

    /// Runs a command, and streams its output as text.
    pub async fn exec_events(&self, exec: &Exec) -> Result<Stream<Output>> {
        events(self.request(Method::POST, "/exec").json(exec), |name, data| match name {
            "stdout" => Some(parse::<String>(data).map(|text| Output::Stdout(text.into()))),
            "stderr" => Some(parse::<String>(data).map(|text| Output::Stderr(text.into()))),
            "attached" | "skipped" | "exit" | "error" => Some(read_notice(data)),
            _ => None,
        })
        .await
    }

    /// Runs a command, and streams bytes both ways. Hanging up kills it.
    pub async fn exec_attached(&self, exec: &Exec) -> Result<Attachment> {
        let mut attachment = Attachment::over(socket(self.request(Method::GET, "/exec")).await?);
        attachment.input.send_json(exec).await?;
        Ok(attachment)
    }

    pub async fn commands(&self) -> Result<Vec<Process>> {
        items(self.request(Method::GET, "/commands")).await
    }

    /// In the background.
    pub async fn start_command(&self, exec: &Exec) -> Result<Process> {
        json(self.request(Method::POST, "/commands").json(exec)).await
    }

    /// Hanging up leaves it running.
    pub async fn attach_command(&self, id: &str) -> Result<Attachment> {
        let path = format!("/commands/{}", segment(id));
        Ok(Attachment::over(socket(self.request(Method::GET, &path)).await?))
    }

    pub async fn signal_command(&self, id: &str, signal: i32) -> Result<()> {
        let path = format!("/commands/{}/signal", segment(id));
        done(self.request(Method::POST, &path).json(&SendSignal { signal })).await
    }

    pub async fn cancel_command(&self, id: impl ToString) -> Result<()> {
        let path = format!("/commands/{}", segment(&id.to_string()));
        done(self.request(Method::DELETE, &path)).await
    }

    pub async fn create_terminal(&self, new: &NewTerminal) -> Result<Process> {
        json(self.request(Method::POST, "/terminals").json(new)).await
    }

    pub async fn terminals(&self) -> Result<Vec<Process>> {
        items(self.request(Method::GET, "/terminals")).await
    }

    /// Replays the terminal from `offset`, then follows it. Hanging up leaves it running.
    pub async fn attach_terminal(&self, id: impl ToString, offset: u64) -> Result<Attachment> {
        let request = self.request(Method::GET, &terminal_path(id)).query(&[("offset", offset)]);
        socket(request).await.map(Attachment::over)
    }

    pub async fn close_terminal(&self, id: impl ToString) -> Result<()> {
        done(self.request(Method::DELETE, &terminal_path(id))).await
    }
}

fn terminal_path(id: impl ToString) -> String {
    format!("/terminals/{}", segment(&id.to_string()))
}

impl Attachment {
    fn over(socket: Socket) -> Self {
        let (input, messages) = socket.split();
        let output = messages
            .map_err(Error::broken)
            .try_filter_map(|message| ready(read_message(message).transpose()));
        Self { input: Input(input), output: output.boxed() }
    }
}

impl Input {
    pub async fn write(&mut self, bytes: impl Into<Bytes>) -> Result<()> {
        self.0.send(Message::Binary(bytes.into())).await.map_err(Error::broken)
    }

    pub async fn control(&mut self, control: Control) -> Result<()> {
        self.send_json(&control).await
    }

    async fn send_json(&mut self, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string(value).map_err(Error::broken)?;
        self.0.send(Message::text(text)).await.map_err(Error::broken)
    }
}

fn read_message(message: Message) -> Option<Result<Output>> {
    match message {
        Message::Text(text) => Some(read_notice(&text)),
        Message::Binary(bytes) => match *bytes.first()? {
            STDOUT => Some(Ok(Output::Stdout(bytes.slice(1..)))),
            STDERR => Some(Ok(Output::Stderr(bytes.slice(1..)))),
            _ => None,
        },
        _ => None,
    }
}

fn read_notice(text: &str) -> Result<Output> {
    match parse(text)? {
        Notice::Attached(process) => Ok(Output::Attached(process)),
        Notice::Skipped { offset } => Ok(Output::Skipped { offset }),
        Notice::Exit(exit) => Ok(Output::Exit(exit)),
        Notice::Error { code, message } => Err(Error::Problem { code, detail: message }),
    }
}
