//! The server's line to a worker that packs or unpacks.

use std::time::Duration;

use bytes::Bytes;
use sablon_protocol::{
    Code, Result,
    archive::{Progress, Report, Unpacked},
    machine::Request,
    wire::{self, Connection, Frame},
};
use tokio::time::timeout;

use crate::{Sandbox, machine::lost, transitions::MACHINE_DEADLINE};

/// Dropping it ends the work.
pub(super) struct Worker {
    pub(super) connection: Connection,
    /// How long it may go with no progress.
    patience: Duration,
}

pub(super) enum Word {
    Data(Bytes),
    Progress(Progress),
    Done(Unpacked),
}

impl Worker {
    pub(super) async fn start(sandbox: &Sandbox, job: Request, patience: Duration) -> Result<Self> {
        let opened = timeout(MACHINE_DEADLINE, sandbox.context.machine.open::<()>(job)).await;
        Ok(Self { connection: opened.map_err(|_| stalled(MACHINE_DEADLINE))??.1, patience })
    }

    pub(super) async fn packing(sandbox: &Sandbox) -> Result<Self> {
        let record = sandbox.record();
        let job = Request::Pack {
            sandbox: record.id.clone(),
            files: record.storage.files.clone(),
            disk_mb: record.spec.limits.disk_mb,
            keep: record.spec.keep.clone(),
        };
        Self::start(sandbox, job, MACHINE_DEADLINE).await
    }

    pub(super) async fn next(&mut self) -> Result<Word> {
        let frame = timeout(self.patience, self.connection.reader.frame()).await;
        let report = match frame.map_err(|_| stalled(self.patience))? {
            Ok(Some(Frame::Data(data))) => return Ok(Word::Data(data)),
            Ok(Some(Frame::Message(message))) => wire::parse::<Result<Report>>(&message),
            Ok(_) => Err(std::io::ErrorKind::UnexpectedEof.into()),
            Err(cause) => Err(cause),
        };
        match report {
            Ok(report) => report.map(|report| match report {
                Report::Progress(progress) => Word::Progress(progress),
                Report::Done(unpacked) => Word::Done(unpacked),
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
