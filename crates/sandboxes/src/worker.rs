//! The server's line to a worker of the machine's.

use std::{fs::File, os::fd::AsFd, time::Duration};

use async_stream::try_stream;
use bytes::Bytes;
use futures::Stream;
use sablon_protocol::{
    Code, Result,
    archive::{Progress, Report},
    code::Job,
    machine::{Files, Request},
    wire::{self, Connection, Frame},
};
use sablon_store::SandboxRecord;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::time::timeout;

use crate::{Context, Sandbox, machine::lost, transitions::MACHINE_DEADLINE};

/// Dropping it ends the work.
pub(crate) struct Worker {
    pub(crate) connection: Connection,
    /// How long it may go with no progress.
    patience: Duration,
}

pub(crate) enum Word<T> {
    Data(Bytes),
    Progress(Progress),
    Done(T),
}

impl Worker {
    pub(crate) async fn start(context: &Context, job: Request, patience: Duration) -> Result<Self> {
        let opened = timeout(MACHINE_DEADLINE, context.machine.open::<()>(job)).await;
        Ok(Self { connection: opened.map_err(|_| stalled(MACHINE_DEADLINE))??.1, patience })
    }

    pub(crate) async fn packing(sandbox: &Sandbox) -> Result<Self> {
        let record = sandbox.record();
        let job = Request::Pack {
            sandbox: record.id.clone(),
            files: record.storage.files.clone(),
            disk_mb: record.spec.limits.disk_mb,
            keep: record.spec.keep.clone(),
        };
        Self::start(&sandbox.context, job, MACHINE_DEADLINE).await
    }

    /// For what any viewer can ask.
    pub(crate) async fn read<T: DeserializeOwned>(sandbox: &Sandbox, job: Job) -> Result<T> {
        let _lane = sandbox.context.readers.take(&sandbox.record().owner).await;
        Self::on_code(sandbox, job).await?.outcome().await
    }

    /// In any state. This starts nothing.
    pub(crate) async fn on_code(sandbox: &Sandbox, job: Job) -> Result<Self> {
        let record = sandbox.record();
        let zip = match record.current_archive() {
            Some(archive) => Some(sandbox.context.shelf.open(&record.id, &archive.id).await?),
            None => None,
        };
        Self::with_zip(&sandbox.context, &record, zip, job).await
    }

    /// With a zip, on the files that it holds.
    pub(crate) async fn with_zip(
        context: &Context,
        record: &SandboxRecord,
        zip: Option<File>,
        job: Job,
    ) -> Result<Self> {
        let job = Request::Code {
            sandbox: record.id.clone(),
            files: if zip.is_some() { Files::Archive } else { record.storage.files.clone() },
            disk_mb: record.spec.limits.disk_mb,
            keep: record.spec.keep.clone(),
            job,
        };
        let mut worker = Self::start(context, job, MACHINE_DEADLINE).await?;
        if let Some(zip) = &zip {
            worker.give(zip).await?;
        }
        Ok(worker)
    }

    pub(crate) async fn give(&mut self, zip: &File) -> Result<()> {
        match self.connection.writer.descriptor(zip.as_fd()).await {
            Ok(()) => Ok(()),
            Err(cause) => Err(lost(cause).await),
        }
    }

    pub(crate) async fn outcome<T: DeserializeOwned>(mut self) -> Result<T> {
        loop {
            if let Word::Done(done) = self.next().await? {
                return Ok(done);
            }
        }
    }

    /// Waits for the first bytes, so that a refusal comes in place of a zip that breaks off.
    pub(crate) async fn zip(mut self) -> Result<impl Stream<Item = Result<Bytes>>> {
        let mut next = self.data().await?;
        Ok(try_stream! {
            while let Some(data) = next {
                yield data;
                next = self.data().await?;
            }
        })
    }

    /// None once the work is done.
    pub(crate) async fn data(&mut self) -> Result<Option<Bytes>> {
        loop {
            match self.next().await? {
                Word::Data(data) => return Ok(Some(data)),
                Word::Progress(_) => {}
                Word::Done(IgnoredAny) => return Ok(None),
            }
        }
    }

    pub(crate) async fn next<T: DeserializeOwned>(&mut self) -> Result<Word<T>> {
        let frame = timeout(self.patience, self.connection.reader.frame()).await;
        let report = match frame.map_err(|_| stalled(self.patience))? {
            Ok(Some(Frame::Data(data))) => return Ok(Word::Data(data)),
            Ok(Some(Frame::Message(message))) => wire::parse::<Result<Report<T>>>(&message),
            Ok(_) => Err(std::io::ErrorKind::UnexpectedEof.into()),
            Err(cause) => Err(cause),
        };
        match report {
            Ok(report) => report.map(|report| match report {
                Report::Progress(progress) => Word::Progress(progress),
                Report::Done(done) => Word::Done(done),
            }),
            Err(cause) => Err(lost(cause).await),
        }
    }
}

fn stalled(patience: Duration) -> sablon_protocol::Error {
    Code::StartTimeout.because(format!(
        "Work on the archive made no progress for {patience:?}. The files are intact. Try again."
    ))
}
