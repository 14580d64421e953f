//! The throwaway sandbox that speaks to a remote. It alone gets the credentials, and runs nothing
//! of the project's: no hook, no configuration, and not its image.

use sablon_protocol::{
    Code, Error, Id, OrInternal, Result,
    api::{ExecResult, Purpose},
    machine::{Files, Limits},
};
use sablon_sandboxes::{Sandboxes, Spec, Throwaway, Vault};
use sablon_store::{GitAccess, RemoteRecord, SandboxRecord};
use url::Url;

use super::shell::{Shell, last_words};

/// In memory, so that the key is on no disk.
const KEY: &str = "/dev/shm/key";
const KNOWN_HOSTS: &str = "/dev/shm/known_hosts";

/// `printf` is the shell's own, so the token is in no file and on no command line.
const HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$REMOTE_USERNAME" "$REMOTE_TOKEN"; }; f"#;

pub(super) struct Courier {
    pub shell: Shell,
    throwaway: Throwaway,
}

impl Courier {
    pub(super) async fn hire(
        sandboxes: &Sandboxes,
        project: &Id,
        of: &SandboxRecord,
    ) -> Result<Self> {
        let limits = Limits { disk_mb: of.spec.limits.disk_mb, ..Limits::default() };
        let spec = Spec { limits, image: Some(sandboxes.images().default()), ..Spec::default() };
        let throwaway = sandboxes.throwaway(&of.owner, project, Purpose::Job, spec, Files::Empty);
        let throwaway = throwaway.await?;
        Ok(Self { shell: Shell::new((*throwaway).clone(), "."), throwaway })
    }

    pub(super) async fn dismiss(self) {
        // One that resists is removed at the next start-up.
        _ = self.throwaway.remove().await;
    }

    pub(super) async fn make_key(&self, vault: &Vault) -> Result<GitAccess> {
        let make = r#"ssh-keygen -q -t ed25519 -N '' -C sablon -f "$1" && cat "$1.pub" "$1""#;
        let keys = self.shell.run(make, &[KEY]).await?;
        let (public, private) =
            keys.split_once('\n').ok_or("no key").or_internal("making a key")?;
        Ok(GitAccess::Key {
            private: vault.seal(private)?,
            public: public.into(),
            known_host: None,
        })
    }

    pub(super) async fn entrust(&mut self, remote: &RemoteRecord, vault: &Vault) -> Result<()> {
        let open = |sealed| {
            vault.open(sealed).ok_or_else(|| {
                Code::Conflict.because(
                    "The repository's credentials were encrypted with another secret key. Connect \
                     it again.",
                )
            })
        };
        let mut env = vec![
            ("GIT_ALLOW_PROTOCOL", "http:https:ssh".to_owned()),
            ("GIT_HTTP_LOW_SPEED_LIMIT", "1".into()),
            ("GIT_HTTP_LOW_SPEED_TIME", "120".into()),
        ];
        match &remote.access {
            GitAccess::Public => {}
            GitAccess::Token { username, token } => {
                // For this server alone, whichever it redirects to.
                let server = Url::parse(&remote.url).or_internal("reading a remote")?.origin();
                env.extend([
                    ("GIT_CONFIG_COUNT", "1".into()),
                    (
                        "GIT_CONFIG_KEY_0",
                        format!("credential.{}.helper", server.ascii_serialization()),
                    ),
                    ("GIT_CONFIG_VALUE_0", HELPER.into()),
                    ("REMOTE_USERNAME", open(username)?),
                    ("REMOTE_TOKEN", open(token)?),
                ]);
            }
            GitAccess::Key { private, known_host, .. } => {
                let keep = r#"umask 77; cat >"$1"; echo "$3" >"$2""#;
                let words = [KEY, KNOWN_HOSTS, known_host.as_deref().unwrap_or_default()];
                self.shell.feed(keep, &words, &(open(private)? + "\n")).await?;
                let check = if known_host.is_some() { "yes" } else { "accept-new" };
                let ssh = format!(
                    "ssh -F none -i {KEY} -o BatchMode=yes -o LogLevel=error -o ConnectTimeout=20 \
                     -o ServerAliveInterval=30 -o UserKnownHostsFile={KNOWN_HOSTS} \
                     -o StrictHostKeyChecking={check}"
                );
                env.push(("GIT_SSH_COMMAND", ssh));
            }
        }
        self.shell.env.extend(env.into_iter().map(|(name, value)| (name.into(), value)));
        Ok(())
    }

    /// The SSH server's key, once it has answered.
    pub(super) async fn known_host(&self) -> Result<Option<String>> {
        self.shell.ask(r#"grep -m1 . "$1""#, &[KNOWN_HOSTS]).await
    }

    pub(super) async fn clone_bare(&self, url: &str) -> Result<()> {
        self.call(r#"git clone -q --bare --no-tags -- "$1" ."#, &[url]).await
    }

    pub(super) async fn clone_with_files(&self, url: &str, branch: Option<&str>) -> Result<()> {
        let clone = r#"git clone -q ${2:+"--branch=$2"} -- "$1" ."#;
        self.call(clone, &[url, branch.unwrap_or_default()]).await
    }

    /// Keeps one branch, tag or commit as the reference `ours`, and returns its commit.
    pub(super) async fn fetch_one(&self, url: &str, wanted: &str, ours: &str) -> Result<String> {
        let fetch = r#"git init -q --bare . && git fetch -q --no-tags -- "$1" "$2:$3""#;
        self.call(fetch, &[url, wanted, ours]).await?;
        self.shell.run(r#"git rev-parse "$1^{commit}""#, &[ours]).await
    }

    /// The remote refuses anything but a fast-forward.
    pub(super) async fn push(&self, commit: &str, branch: &str) -> Result<()> {
        // The project's Git gave it. With a `+` it would force the push, and if empty, delete.
        if commit.is_empty() || !commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Code::Conflict.because("Git failed: it named no commit for the branch."));
        }
        self.call(r#"git push -q origin -- "$1:refs/heads/$2""#, &[commit, branch]).await
    }

    async fn call(&self, line: &str, words: &[&str]) -> Result<()> {
        let mut result = self.shell.attempt(line, words, "").await?;
        // A server may say anything, the token included.
        if let Some(token) = self.shell.env.get("REMOTE_TOKEN") {
            for text in [&mut result.stdout, &mut result.stderr] {
                *text = text.replace(token, "[token]");
            }
        }
        if result.exit.exit_code == 0 { Ok(()) } else { Err(explain(&result)) }
    }
}

fn explain(result: &ExecResult) -> Error {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| result.stderr.contains(phrase));
    let invalid = |why: &str| Code::InvalidRequest.because(why);
    if says(&["[rejected]", "[remote rejected]"]) {
        Code::Conflict.because(format!("The remote refused the push: {}", last_words(result)))
    } else if says(&["Host key verification failed"]) {
        Code::Conflict.because(
            "The server's SSH key is not the one that it had before. If you know why, connect the \
             repository again.",
        )
    } else if says(&["Permission denied ("]) {
        invalid(
            "The server refused the project's key. Add it to the repository, as a deploy key that may write.",
        )
    } else if says(&["could not read Username"]) {
        invalid("The repository does not exist, or needs a token.")
    } else if says(&["Authentication failed", "error: 403"]) {
        invalid(
            "The server refused the token. It may have expired, or lack the right to this repository.",
        )
    } else {
        invalid(&format!("The repository could not be reached: {}", last_words(result)))
    }
}
