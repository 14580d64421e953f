//! Runs Git in a sandbox's workspace, and carries bundles from one sandbox to another.

use futures::StreamExt;
use sablon_protocol::{
    Code, Env, Error, Id, Result,
    api::{Exec, ExecResult, Precondition},
};
use sablon_sandboxes::Sandbox;

const TIMEOUT_S: f64 = 30.0 * 60.0;
/// What a shell exits with when it cannot find a program.
const NOT_FOUND: i32 = 127;

pub(super) struct Shell {
    pub sandbox: Sandbox,
    pub env: Env,
    /// The repository's folder, from the workspace.
    git_dir: &'static str,
}

impl Shell {
    pub(super) fn new(sandbox: Sandbox, git_dir: &'static str) -> Self {
        // Its messages are read here, and nobody is there to answer it.
        let env = [("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")];
        Self { sandbox, env: env.map(|(name, value)| (name.into(), value.into())).into(), git_dir }
    }

    /// Its `$1` and so on are `words`.
    pub(super) async fn attempt(
        &self,
        line: &str,
        words: &[&str],
        input: &str,
    ) -> Result<ExecResult> {
        let nul = |_| Code::InvalidRequest.because("A name holds a NUL character.");
        let command =
            format!("set -- {}; {line}", shlex::try_join(words.iter().copied()).map_err(nul)?);
        let (env, stdin) = (self.env.clone(), Some(input.to_owned()).filter(|it| !it.is_empty()));
        let exec = Exec { command, env, stdin, timeout_s: Some(TIMEOUT_S), cwd: None };
        let result = self.sandbox.exec(exec).await?;
        if result.exit.exit_code == NOT_FOUND && result.stderr.contains("git: ") {
            let missing = "The project's image has no Git. Install it in the setup command.";
            return Err(Code::Conflict.because(missing));
        }
        Ok(result)
    }

    /// What it prints. It must succeed.
    pub(super) async fn feed(&self, line: &str, words: &[&str], input: &str) -> Result<String> {
        let result = self.attempt(line, words, input).await?;
        if result.exit.exit_code == 0 { Ok(result.stdout) } else { Err(refusal(&result)) }
    }

    pub(super) async fn run(&self, line: &str, words: &[&str]) -> Result<String> {
        self.feed(line, words, "").await.map(|printed| printed.trim_end_matches('\n').into())
    }

    /// What it prints, if it succeeds.
    pub(super) async fn ask(&self, line: &str, words: &[&str]) -> Result<Option<String>> {
        let result = self.attempt(line, words, "").await?;
        Ok((result.exit.exit_code == 0).then(|| result.stdout.trim_end().into()))
    }

    /// The references under a prefix, each by the rest of its name, with its commit.
    pub(super) async fn references(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let list = r#"git for-each-ref --format='%(refname) %(objectname)' "$1""#;
        let lines = self.run(list, &[prefix]).await?;
        let pairs = lines.lines().filter_map(|line| line.strip_prefix(prefix)?.split_once(' '));
        let branches = pairs.filter(|(name, _)| *name != "HEAD");
        Ok(branches.map(|(name, commit)| (name.into(), commit.into())).collect())
    }

    /// Gives another repository the commits of these references, but for those that it is known to
    /// have. It gets no references, and nothing of this one's configuration or hooks.
    pub(super) async fn send(&self, wanted: &str, known: &[String], to: &Self) -> Result<()> {
        let known = String::from_iter(known.iter().map(|commit| format!("^{commit}\n")));
        let any = r#"git rev-list -n1 --ignore-missing "$1" --stdin"#;
        if self.feed(any, &[wanted], &known).await?.is_empty() {
            return Ok(());
        }
        let [here, there] = [self, to].map(|it| format!("{}/{}.bundle", it.git_dir, Id::random()));
        let carry = async {
            let create = r#"git bundle create -q "$1" --ignore-missing "$2" --stdin"#;
            self.feed(create, &[&here, wanted], &known).await?;
            let (entry, bundle) = self.sandbox.read_file(here.clone()).await?;
            to.sandbox
                .write_file(there.clone(), Precondition::None, entry.size, bundle.boxed())
                .await?;
            to.run(r#"git bundle unbundle "$1""#, &[&there]).await.map(drop)
        };
        let carried = carry.await;
        _ = (self.sandbox.remove_file(here).await, to.sandbox.remove_file(there).await);
        carried
    }
}

pub(super) fn refusal(result: &ExecResult) -> Error {
    Code::Conflict.because(format!("Git failed: {}", last_words(result)))
}

/// Without Git's hints, which speak of commands that were not typed.
pub(super) fn last_words(ExecResult { stdout, stderr, exit, .. }: &ExecResult) -> String {
    if exit.timed_out {
        return "it took too long".into();
    }
    let lines = stdout.lines().chain(stderr.lines()).map(str::trim);
    let lines: Vec<_> = lines.filter(|it| !it.is_empty() && !it.starts_with("hint:")).collect();
    format!("{:.1000}", lines[lines.len().saturating_sub(8)..].join(" "))
}
