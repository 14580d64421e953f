//! Files anywhere in the container. This has no more reach than a command with sudo.

mod bodies;
mod details;

use std::{
    fs, io,
    os::unix::fs::lchown,
    path::{Path, PathBuf},
};

use sablon_protocol::{
    Result,
    anywhere::{Details, FileAction, Location},
    wire::{Reader, Writer},
};

pub(super) use self::details::describe;
use super::{folders::remove_whatever, paths, watch::watch_for};
use crate::{
    errors::Explain,
    requests::{reply, while_wanted},
    threads::on_thread,
    users::{User, Users},
};

pub(crate) async fn anywhere(
    at: Location,
    action: FileAction,
    reader: &mut Reader,
    writer: &mut Writer,
) -> Result<()> {
    let users = Users::read();
    let user = users.find(&at.user).cannot(format_args!("reach {:.200?}", at.path))?;
    let path = user.locate(&at.path);
    let quoted = format!("{:.200?}", path.to_string_lossy());
    match action {
        FileAction::Read => bodies::read(path, format!("read {quoted}"), writer).await,
        FileAction::Write(attributes) => {
            let action = format!("write {quoted}");
            bodies::write(path.clone(), user, attributes, &action, reader, writer).await?;
            reply(writer, describe(&path, &users).cannot(action)?).await
        }
        FileAction::Describe => {
            reply(writer, describe(&path, &users).cannot(format_args!("find {quoted}"))?).await
        }
        FileAction::List { depth } => {
            let list = move || details::list(&path, depth, &users, &quoted);
            reply(writer, on_thread(list).await?).await
        }
        FileAction::MakeFolder => {
            let made = make_folder(&path, &user).and_then(|()| describe(&path, &users));
            reply(writer, made.cannot(format_args!("make the folder {quoted}"))?).await
        }
        FileAction::Move { to } => {
            let action = format!("move {quoted} to {to:.200?}");
            let rename = move || rename(&path, user.locate(&to), &user, &users).cannot(action);
            reply(writer, on_thread(rename).await?).await
        }
        FileAction::Remove => {
            let remove = move || match remove_whatever(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                outcome => outcome.cannot(format_args!("remove {quoted}")),
            };
            reply(writer, on_thread(remove).await?).await
        }
        FileAction::Watch(watch) => {
            let root = paths::followed(&path)?;
            while_wanted(reader, watch_for(Some(watch), root, &quoted, writer)).await
        }
    }
}

fn make_folder(path: &Path, user: &User) -> io::Result<()> {
    if path.exists() && !path.is_dir() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "a file is there"));
    }
    make_parents(path, user)?;
    fs::create_dir(path)?;
    lchown(path, Some(user.ids.0), Some(user.ids.1))
}

fn make_parents(path: &Path, user: &User) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    missing.into_iter().rev().try_for_each(|folder| {
        fs::create_dir_all(folder)?;
        lchown(folder, Some(user.ids.0), Some(user.ids.1))
    })
}

fn rename(from: &Path, to: PathBuf, user: &User, users: &Users) -> io::Result<Details> {
    from.symlink_metadata()?;
    make_parents(&to, user)?;
    fs::rename(from, &to).map_err(|error| match error.kind() {
        io::ErrorKind::CrossesDevices => {
            io::Error::new(io::ErrorKind::InvalidInput, "they are on different mounts; use mv")
        }
        _ => error,
    })?;
    describe(&to, users)
}
