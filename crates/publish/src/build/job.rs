//! Running a build's steps: their output goes to its log, and their failure is the build's.

use std::io;

use async_stream::try_stream;
use bstr::ByteSlice;
use futures::TryStreamExt;
use sablon_protocol::{
    Code, Env, OrInternal, Result,
    api::{Control, Exec, Exit, Notice, Plan},
};
use sablon_sandboxes::{Output, ProcessOutput, Sandbox};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use super::Order;
use crate::log::Log;

const STEP_SECONDS: f64 = 30.0 * 60.0;
const LONGEST_LINE: usize = 256 << 10;
/// Where the app's commands find its packages' programs.
pub(super) const PATH: &str = "export PATH=/workspace/node_modules/.bin:/workspace/.venv/bin:$PATH";

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) log: &'a Log,
}

impl Job<'_> {
    /// Puts the app's folder in `/tmp/app`.
    pub(super) async fn take_code(self, order: &Order, plan: &Plan) -> Result<()> {
        let folder = plan.folder.as_deref().unwrap_or_default();
        let (mut input, output) = self.sandbox.interact(ours("take_code", &[folder])?).await?;
        let send = async {
            let mut zip = tokio::fs::File::open(order.code.path()).await?;
            let mut chunk = Vec::with_capacity(256 << 10);
            while zip.read_buf(&mut chunk).await? > 0 {
                input.write(&chunk).await;
                chunk.clear();
            }
            input.control(Control::CloseStdin).await;
            io::Result::Ok(())
        };
        let send = async { send.await.or_internal("sending the code") };
        judge("copy of the code", tokio::try_join!(send, self.logged(output))?.1)
    }

    /// One of the plan's commands.
    pub(super) async fn command(
        self,
        step: &str,
        command: &str,
        env: &[(&str, &str)],
    ) -> Result<()> {
        self.log.say(format_args!("$ {command}"));
        let mut exec = exec(format!("{}\n{PATH}\n{command}", sablon_workspace::INSTALL_FUNCTIONS));
        exec.env.extend(env.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        judge(step, self.logged(self.sandbox.stream(exec).await?).await?)
    }

    /// One of the functions in `steps.sh`.
    pub(super) async fn step(self, step: &str, function: &str, arguments: &[&str]) -> Result<()> {
        judge(step, self.exit_of(function, arguments).await?)
    }

    pub(super) async fn exit_of(self, function: &str, arguments: &[&str]) -> Result<Exit> {
        self.logged(self.sandbox.stream(ours(function, arguments)?).await?).await
    }

    async fn logged(self, mut output: ProcessOutput) -> Result<Exit> {
        let mut unfinished = Vec::new();
        loop {
            match output.next().await {
                Some(Output::Stdout(text) | Output::Stderr(text)) => {
                    unfinished.extend(text);
                    let whole = unfinished.rfind_byteset(b"\r\n").map_or(0, |end| end + 1);
                    let whole =
                        if unfinished.len() > LONGEST_LINE { unfinished.len() } else { whole };
                    self.log.write(unfinished.drain(..whole).as_slice());
                }
                Some(Output::Notice(Notice::Attached(_) | Notice::Skipped { .. })) => {}
                last => {
                    unfinished.extend((!unfinished.is_empty()).then_some(b'\n'));
                    self.log.write(&unfinished);
                    return ending(last);
                }
            }
        }
    }
}

/// What a function of `steps.sh` writes. Reading it fails unless all of it came, and it succeeded.
pub(super) async fn tar_from(
    sandbox: &Sandbox,
    function: &str,
    arguments: &[&str],
) -> Result<impl AsyncRead + Send + Unpin + use<>> {
    let mut output = sandbox.stream(ours(function, arguments)?).await?;
    // The sandbox is not trusted to stop.
    let mut room = (u64::from(sandbox.record().spec.limits.disk_mb) + 4096) << 20;
    let tar = try_stream! {
        let mut complaint = Vec::new();
        let last = loop {
            match output.next().await {
                Some(Output::Stdout(data)) => {
                    let huge = || Code::TooLarge.because("The image is larger than the build's disk.");
                    room = room.checked_sub(data.len() as u64).ok_or_else(huge)?;
                    yield data;
                }
                Some(Output::Stderr(text)) => complaint = text.into(),
                Some(Output::Notice(Notice::Attached(_))) => {}
                last => break last,
            }
        };
        if ending(last)?.exit_code != 0 {
            let why = complaint.trim().to_str_lossy();
            Err(Code::BuildFailed.because(format!("The image could not be packed: {why:.300}")))?;
        }
    };
    Ok(StreamReader::new(Box::pin(tar).map_err(io::Error::other::<sablon_protocol::Error>)))
}

pub(super) fn ours(function: &str, arguments: &[&str]) -> Result<Exec> {
    let arguments = shlex::try_join(arguments.iter().copied()).or_internal("quoting")?;
    let mut exec = exec(format!("{}\n{function} {arguments}", include_str!("steps.sh")));
    // An app's variables may name any.
    exec.env.insert("PATH".into(), "/usr/local/bin:/usr/sbin:/usr/bin".into());
    Ok(exec)
}

fn exec(command: String) -> Exec {
    let env = Env::from([("NO_COLOR".into(), "1".into())]);
    Exec { command, env, timeout_s: Some(STEP_SECONDS), ..Exec::default() }
}

fn ending(last: Option<Output>) -> Result<Exit> {
    match last {
        Some(Output::Notice(Notice::Exit(exit))) => Ok(exit),
        Some(Output::Notice(Notice::Error { code, message })) => Err(code.because(message)),
        _ => Err(Code::Interrupted.because("Part of the build's output was lost. Publish again.")),
    }
}

fn judge(step: &str, exit: Exit) -> Result<()> {
    let how = match exit {
        Exit { exit_code: 0, .. } => return Ok(()),
        Exit { out_of_memory: true, .. } => {
            "ran out of memory. A build has as much as the project: raise that.".into()
        }
        Exit { timed_out: true, .. } => "was not finished after 30 minutes.".into(),
        Exit { exit_code, .. } => format!("failed with code {exit_code}. The build log says why."),
    };
    Err(Code::BuildFailed.because(format!("The {step} {how}")))
}
