//! A release's build log: a file, which readers follow while it is written.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{SeekFrom, Write},
    path::PathBuf,
};

use async_stream::try_stream;
use bytes::{Bytes, BytesMut};
use futures::Stream;
use sablon_protocol::{Code, OrInternal, Result};
use sablon_sandboxes::Spec;
use tokio::{
    io::{AsyncReadExt, AsyncSeekExt},
    sync::watch,
};
use tokio_util::sync::CancellationToken;

use crate::{App, secrets::Secrets};

const MAX_OUTPUT: u64 = 8 << 20;

pub(crate) struct Log {
    file: File,
    /// Readers follow until it is dropped.
    pub(crate) length: watch::Sender<u64>,
    secrets: Secrets,
    pub(crate) cancelled: CancellationToken,
}

impl Log {
    /// A line of ours. It is written however long the log is.
    pub(crate) fn say(&self, line: impl Display) {
        self.append(format!("[sablon] {line}\n").as_bytes());
    }

    /// Whole lines, so that no secret is split.
    pub(crate) fn write(&self, output: &[u8]) {
        if *self.length.borrow() < MAX_OUTPUT {
            self.append(&self.secrets.mask(output));
            if *self.length.borrow() >= MAX_OUTPUT {
                self.say("The rest of the output is left out.");
            }
        }
    }

    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let cancelled = || Err(Code::Interrupted.because("Publishing was cancelled."));
        self.cancelled.run_until_cancelled(work).await.unwrap_or_else(cancelled)
    }

    fn append(&self, text: &[u8]) {
        // A full disk fails the build by itself.
        _ = (&self.file).write_all(text);
        self.length.send_modify(|length| *length += text.len() as u64);
    }
}

impl App {
    /// From `offset`. Followed, it ends once the release is live or has failed.
    pub async fn build_log(
        &self,
        number: u32,
        offset: u64,
        follow: bool,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.release_record(number).await?;
        let underway = self.underway.lock().clone().filter(|it| follow && it.release == number);
        let file = tokio::fs::File::open(self.log_path(number)).await;
        Ok(try_stream! {
            // Logs can be cleared.
            let Ok(mut file) = file else { return };
            let mut growth = underway.map(|it| it.log_length);
            file.seek(SeekFrom::Start(offset.min(u32::MAX.into()))).await.or_internal("reading a build log")?;
            loop {
                let mut text = BytesMut::with_capacity(64 << 10);
                if file.read_buf(&mut text).await.or_internal("reading a build log")? > 0 {
                    yield text.freeze();
                } else if let Some(length) = &mut growth {
                    if length.changed().await.is_err() {
                        growth = None;
                    }
                } else {
                    break;
                }
            }
        })
    }

    pub(crate) fn open_log(&self, number: u32, spec: &Spec) -> Result<Log> {
        self.require_presence()?;
        let open = || {
            fs::create_dir_all(self.logs_dir())?;
            let file = File::options().create(true).append(true).open(self.log_path(number))?;
            std::io::Result::Ok((file.metadata()?.len(), file))
        };
        let (length, file) = open().or_internal("opening a build log")?;
        let secrets = self.secrets(spec);
        Ok(Log {
            file,
            length: watch::Sender::new(length),
            secrets,
            cancelled: CancellationToken::new(),
        })
    }

    /// With the name of each of the app's secrets in place of its value, as in a build log.
    pub fn masked(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.secrets(&self.record().spec).mask(text.as_bytes())).into()
    }

    fn secrets(&self, spec: &Spec) -> Secrets {
        Secrets::among(self.context.sandboxes.vault().open_readable(&spec.env))
    }

    pub(crate) fn logs_dir(&self) -> PathBuf {
        self.dir().join("logs")
    }

    pub(crate) fn log_path(&self, number: u32) -> PathBuf {
        self.logs_dir().join(format!("{number}.log"))
    }
}
