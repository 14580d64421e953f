//! Services' logs, read from the volume or the archive, so that they need no container.

use std::time::Duration;

use async_stream::try_stream;
use bytes::Bytes;
use futures::Stream;
use sablon_protocol::{
    OrInternal, Result, Slug,
    machine::{Files, LogRange, Request},
};
use tokio::{task::spawn_blocking, time::sleep};

use crate::{
    Sandbox,
    services::{JOBS, no_service},
};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

impl Sandbox {
    /// A log from `offset`, or from the first byte that is still kept, with where that is.
    pub async fn log(
        &self,
        service: Slug,
        offset: u64,
        follow: bool,
    ) -> Result<(u64, impl Stream<Item = Result<Bytes>> + use<>)> {
        if !JOBS.contains(&service.as_str()) && self.record().spec.service(&service).is_none() {
            return Err(no_service(&service));
        }
        let mut sandbox = self.clone();
        let (first, mut text) = sandbox.read_log(&service, offset).await?;
        let stream = try_stream! {
            let mut range = first;
            loop {
                let has_caught_up = text.is_empty();
                if !has_caught_up {
                    yield text;
                }
                let is_done = has_caught_up || range.end >= first.log_end;
                if (is_done && !follow) || (has_caught_up && !sandbox.log_may_have_grown().await) {
                    break;
                }
                // However fast a service writes, following it costs one read for each interval.
                if is_done && !has_caught_up {
                    sleep(FOLLOW_INTERVAL).await;
                }
                let wanted = range.end;
                (range, text) = sandbox.read_log(&service, wanted).await?;
                // Between a volume and its archive, a log reads as empty for a moment.
                if range.log_end == 0 && sandbox.record().storage.files != Files::Empty {
                    range.end = wanted;
                }
                if range.start > wanted {
                    let lost = range.start - wanted;
                    yield format!("\n[sablon] {lost} bytes are no longer kept\n").into();
                }
            }
        };
        Ok((first.start, stream))
    }

    async fn read_log(&self, service: &Slug, offset: u64) -> Result<(LogRange, Bytes)> {
        let record = self.record();
        if let Some(archive) = record.current_archive() {
            let (zip, service) =
                (self.context.shelf.open(&self.id, &archive.id).await?, service.clone());
            let read =
                spawn_blocking(move || sablon_workspace::read_log(zip, &service, offset)).await;
            let (range, text) =
                read.or_internal("reading a log")?.or_internal("reading an archived log")?;
            return Ok((range, text.into()));
        }
        let request =
            Request::ReadLog { sandbox: self.id.clone(), service: service.clone(), offset };
        let (range, mut connection) = self.context.machine.open(request).await?;
        let text = connection.reader.chunk().await.or_internal("reading a log")?;
        Ok((range, text.unwrap_or_default()))
    }

    /// Waits until it is worth looking again. False once the sandbox is removed.
    async fn log_may_have_grown(&mut self) -> bool {
        if self.record().latest.status.takes_a_place() {
            sleep(FOLLOW_INTERVAL).await;
            return true;
        }
        self.snapshots.changed().await.is_ok()
    }
}
