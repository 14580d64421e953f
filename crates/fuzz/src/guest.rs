//! What the server does with whatever a guest answers. The server's side is the real one, between
//! stand-ins for the machine and the guest.
//!
//! An input's first byte chooses the request. Each line after it is a frame: its kind, then its payload.

use std::{
    path::PathBuf,
    sync::{LazyLock, Mutex},
    time::Duration,
};

use futures::{StreamExt, stream};
use sablon_protocol::{
    Id, Result,
    anywhere::{Location, Watch},
    api::{Cause, Control, Exec, Purpose},
    guest,
    machine::{self, Files, Sockets},
    wire::Connection,
};
use sablon_sandboxes::{Config, IdleLimits, Request, Sandbox, Sandboxes, Spec, Vault};
use sablon_store::Store;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::UnixListener, sync::Notify, task::yield_now, time::timeout};

use crate::{block_on, wire::framed};

const CONTAINER: &str = "k3v9x2m7q1ab";
const NEVER: Duration = Duration::from_hours(1000);

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| block_on(open()).expect("the server opens"));
static ANSWER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static HAS_ANSWERED: Notify = Notify::const_new();

pub fn answers(data: &[u8]) {
    play(data);
}

/// What a client would be told, unless the server is left waiting for more.
pub(crate) fn play(data: &[u8]) -> Option<String> {
    let ((choice, lines), sandbox) = (data.split_first()?, &*SANDBOX);
    let frames = lines.split(|byte| *byte == b'\n').filter_map(<[u8]>::split_first);
    *ANSWER.lock().ok()? = frames.flat_map(|(kind, payload)| framed(kind % 4, payload)).collect();
    block_on(async {
        // An earlier answer may have failed it.
        sandbox.request(Request::Work, Cause::Request).await.expect("the sandbox starts");
        let answered = HAS_ANSWERED.notified();
        let all_is_said = async {
            _ = timeout(Duration::from_millis(200), answered).await;
            for _ in 0..20 {
                yield_now().await;
            }
        };
        tokio::select! {
            biased;
            told = ask(sandbox, *choice) => Some(told.unwrap_or_else(|error| error.message)),
            () = all_is_said => None,
        }
    })
}

async fn ask(sandbox: &Sandbox, choice: u8) -> Result<String> {
    let (path, id) = (|| "file".to_owned(), || CONTAINER.parse::<Id>());
    let at = || Location { user: "user".into(), path: path() };
    Ok(match choice % 16 {
        0 => told(sandbox.exec(Exec { command: "true".into(), ..Exec::default() }).await?),
        1 => {
            let (entry, body) = sandbox.read_file(path()).await?;
            told((entry, body.count().await))
        }
        2 => {
            let body = stream::iter([Ok("text".into())]);
            told(sandbox.write_file(path(), Default::default(), 4, body).await?)
        }
        3 => told(sandbox.list_folder(path(), String::new()).await?),
        4 => told(sandbox.search(Default::default()).await?),
        5 => told(sandbox.watch(path()).await?.collect::<Vec<_>>().await),
        6 => told(sandbox.services().await?),
        7 => told(sandbox.ports().await?),
        8 => told(sandbox.terminals().await?),
        9 => {
            let (_input, mut output) = sandbox.attach(id()?, 0).await?;
            while output.next().await.is_some() {}
            String::new()
        }
        10 => told(sandbox.programs(None).await?),
        11 => told(sandbox.list_at(at(), 1).await?),
        12 => {
            let watch = Watch { recursive: true, with_details: true };
            told(sandbox.watch_at(at(), watch).await?.next().await)
        }
        13 => told(sandbox.control(id()?, Control::CloseStdin).await?),
        14 => told(sandbox.serve().await?.tunnel(80).await.is_ok()),
        _ => told(sandbox.peek_at_file(path()).await?.1.count().await),
    })
}

/// Every door writes it out as JSON.
fn told(answer: impl Serialize) -> String {
    serde_json::to_string(&answer).expect("what was read can be written")
}

async fn open() -> Result<Sandbox> {
    let dir: PathBuf = tempfile::tempdir().expect("there is room").keep();
    let sockets = Sockets::in_run_dir(&dir);
    std::fs::create_dir(sockets.dir()).expect("there is room");
    listen(sockets.machine(), be_the_machine);
    listen(sockets.guest(&CONTAINER.parse()?), be_the_guest);

    let store = Store::open(&dir.join("sablon.db")).await.expect("the database opens");
    let config = Config {
        sockets,
        scratch_dir: dir.clone(),
        archive_dir: dir,
        egress: Default::default(),
        vault: Vault::new([0; 32]),
        start_timeout: NEVER,
        idle: IdleLimits { pause_after: NEVER, archive_after: NEVER },
        max_running: 1,
    };
    let (owner, (sandboxes, _)) = (store.admin().await?, Sandboxes::open(store, config).await?);
    sandboxes.add(&owner, &Id::random(), Purpose::App, Spec::default(), Files::Empty).await
}

fn listen<F>(socket: PathBuf, answer: fn(Connection) -> F)
where
    F: Future<Output = std::io::Result<()>> + Send + 'static,
{
    let listener = UnixListener::bind(socket).expect("the socket is new");
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(answer(Connection::new(stream)));
        }
    });
}

async fn be_the_machine(mut line: Connection) -> std::io::Result<()> {
    let reply = match line.reader.message().await? {
        machine::Request::Catalog => json!({ "default_image": "0".repeat(64), "starters": [] }),
        machine::Request::Kernel => json!(machine::Kernel::Host),
        machine::Request::Watch | machine::Request::Measure { .. } => json!([]),
        machine::Request::Start(start) => {
            json!({ "id": CONTAINER, "sandbox": start.sandbox, "generation": start.generation })
        }
        _ => Value::Null,
    };
    line.writer.message(&json!({ "Ok": reply })).await
}

async fn be_the_guest(mut line: Connection) -> std::io::Result<()> {
    let reply = match line.reader.message().await? {
        guest::Request::Hello => json!(guest::VERSION),
        guest::Request::TerminalsBusy => json!(false),
        guest::Request::Configure { .. } | guest::Request::Kill { .. } => Value::Null,
        _ => {
            let (mut line, answer) = (line.into_line(), ANSWER.lock().expect("no panic").clone());
            _ = line.write_all(&answer).await.and(line.shutdown().await);
            HAS_ANSWERED.notify_waiters();
            return tokio::io::copy(&mut line, &mut tokio::io::sink()).await.map(drop);
        }
    };
    line.writer.message(&json!({ "Ok": reply })).await
}
