//! gVisor ignores the set-user-ID bit, so `sudo` could not become root.
//!
//! A link to the guest stands ahead of it on the `PATH`. That [`caller`] hands its streams and its
//! arguments to the guest proper, which runs the image's own `sudo` as root. All that this starts is
//! killed if the caller hangs up, so it ends with the command that asked for it.

pub(crate) mod caller;

use std::{
    ffi::{CString, OsString},
    fs::{self, Permissions},
    io,
    os::unix::fs::{PermissionsExt, chown, symlink},
    path::Path,
    process::Command,
    rc::Rc,
};

use rustix::process::Signal;
use sablon_protocol::{
    guest::{BINARY, USER_ID},
    wire::{Connection, receive_descriptor},
};
use serde::{Deserialize, Serialize};
use tokio::{
    net::{UnixListener, UnixStream},
    task::spawn_local,
    time::sleep,
};

use crate::{ACCEPT_AGAIN, launch::Launcher};

const REAL: &str = "/usr/bin/sudo";
const LINK: &str = "/usr/local/bin/sudo";
/// In memory, so that it is in no layer and works on a full disk.
const SOCKET: &str = "/dev/.sudo";

/// It follows the caller's three streams. After it come the numbers of signals to pass on.
#[derive(Serialize, Deserialize)]
struct Order {
    arguments: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    folder: CString,
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    exit_code: i32,
    has_left_processes: bool,
}

/// For `user` alone, as the rule in `sudoers` is.
pub(crate) fn offer(launcher: Rc<Launcher>) -> io::Result<()> {
    if !Path::new(REAL).exists() {
        return Ok(());
    }
    let listener = UnixListener::bind(SOCKET)?;
    fs::set_permissions(SOCKET, Permissions::from_mode(0o600))?;
    chown(SOCKET, Some(USER_ID), None)?;
    spawn_local(async move {
        loop {
            match listener.accept().await {
                Ok((caller, _)) => drop(spawn_local(serve(caller, launcher.clone()))),
                Err(_) => sleep(ACCEPT_AGAIN).await,
            }
        }
    });
    symlink(BINARY, LINK)
}

async fn serve(caller: UnixStream, launcher: Rc<Launcher>) -> io::Result<()> {
    let mut sudo = Command::new(REAL);
    sudo.stdin(receive_descriptor(&caller).await?);
    sudo.stdout(receive_descriptor(&caller).await?);
    sudo.stderr(receive_descriptor(&caller).await?);
    let Connection { mut reader, mut writer } = Connection::new(caller);
    let Order { arguments, env, folder } = reader.message().await?;
    sudo.args(arguments).env_clear().envs(env);
    let tree = launcher.launch_as_root(sudo, folder)?;

    let report = async {
        let exit_code = tree.exit(None).await.exit_code;
        let outcome = Outcome { exit_code, has_left_processes: !tree.is_empty() };
        let _ = writer.message(&outcome).await;
        tree.gone().await;
    };
    let pass_signals = async {
        while let Ok(number) = reader.message().await {
            Signal::from_named_raw(number).into_iter().for_each(|it| tree.signal_shell_group(it));
        }
    };
    tokio::select! {
        () = report => {}
        // In a sandbox that is stopping, every process has its grace.
        () = pass_signals => if !launcher.is_closed() { tree.kill().await },
    }
    Ok(())
}
