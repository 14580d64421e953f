//! A connection attached to a process: output and notices go out, input and controls come in.

use std::{cell::Cell, io, rc::Rc};

use rustix::process::Signal;
use sablon_protocol::{
    Code, Error, Result,
    api::{Control, Notice},
    wire::{self, Frame, Reader, Writer},
};
use tokio::sync::SetOnce;

use super::{
    buffer::Source,
    process::{Output, Process},
};
use crate::gvisor;
use crate::requests::reply;

/// Ctrl-D.
const END_OF_INPUT: u8 = 4;

/// A reader's place in the output. A command waits for it; a terminal does not.
struct Cursor<'a> {
    process: &'a Process,
    offset: Rc<Cell<u64>>,
}

impl<'a> Cursor<'a> {
    fn new(process: &'a Process, offset: u64) -> Result<Self> {
        let end = process.output.borrow().buffer.end();
        if offset > end {
            let message = format!("The offset {offset} is past the end of the output, at {end}.");
            return Err(Code::InvalidRequest.because(message));
        }
        let offset = Rc::new(Cell::new(offset));
        if !process.record.terminal {
            process.output.send_modify(|output| output.readers.push(Rc::downgrade(&offset)));
        }
        Ok(Self { process, offset })
    }

    fn move_to(&self, offset: u64) {
        self.process.output.send_modify(|_| self.offset.set(offset));
    }
}

impl Drop for Cursor<'_> {
    fn drop(&mut self) {
        let ours = Rc::downgrade(&self.offset);
        self.process.output.send_modify(|output| output.readers.retain(|one| !one.ptr_eq(&ours)));
    }
}

impl Process {
    pub(crate) async fn attach(
        &self,
        offset: u64,
        reader: &mut Reader,
        writer: &mut Writer,
    ) -> Result<()> {
        let cursor = Cursor::new(self, offset)?;
        reply(writer, &self.record).await?;
        // The sending side reports it, so that it falls between two frames.
        let refusal = SetOnce::new();
        let receive = async {
            if let Err(error) = self.receive(reader).await {
                let _ = refusal.set(error);
                std::future::pending().await
            }
        };
        tokio::select! {
            _ = self.send(&cursor, &refusal, writer) => Ok(()),
            () = receive => Ok(()),
        }
    }

    /// For a caller who reads no output, and so must be told if its input goes nowhere.
    pub(crate) async fn steer(&self, reader: &mut Reader, writer: &mut Writer) -> Result<()> {
        reply(writer, ()).await?;
        while let Ok(Some(frame)) = reader.frame().await {
            match frame {
                Frame::Data(bytes) if bytes.is_empty() => break,
                Frame::Message(message) => self.obey(&message).await?,
                _ if self.input.borrow().is_none() => {
                    return Err(Code::InvalidRequest
                        .because("The command's stdin is closed, or it was started without one."));
                }
                Frame::Data(bytes) | Frame::Stderr(bytes) => self.feed(&bytes).await,
            }
        }
        reply(writer, ()).await
    }

    async fn send(
        &self,
        cursor: &Cursor<'_>,
        refusal: &SetOnce<Error>,
        writer: &mut Writer,
    ) -> io::Result<()> {
        let mut changes = self.output.subscribe();
        loop {
            let offset = cursor.offset.get();
            let has_news = |output: &Output| output.buffer.end() > offset || output.exit.is_some();
            tokio::select! {
                biased;
                error = refusal.wait() => {
                    let Error { code, message } = error.clone();
                    return writer.message(&Notice::Error { code, message }).await;
                }
                _ = changes.wait_for(has_news) => {}
            }
            let (start, piece, exit) = {
                let output = self.output.borrow();
                (output.buffer.start(), output.buffer.read(offset), output.exit)
            };
            if offset < start {
                cursor.move_to(start);
                writer.message(&Notice::Skipped { offset: start }).await?;
            } else if let Some((source, bytes)) = piece {
                cursor.move_to(offset + bytes.len() as u64);
                match source {
                    Source::Stdout => writer.data(&bytes).await?,
                    Source::Stderr => writer.stderr(&bytes).await?,
                }
            } else if let Some(exit) = exit {
                // The guest may be gone before it can report such an exit, so it never does.
                if !self.interrupted.get() {
                    writer.message(&Notice::Exit(exit)).await?;
                }
                self.release_output();
                return Ok(());
            }
        }
    }

    /// Returns when the caller hangs up.
    async fn receive(&self, reader: &mut Reader) -> Result<()> {
        while let Ok(Some(frame)) = reader.frame().await {
            match frame {
                Frame::Data(bytes) | Frame::Stderr(bytes) => self.feed(&bytes).await,
                Frame::Message(message) => self.obey(&message).await?,
            }
        }
        Ok(())
    }

    /// Input that the process no longer takes is dropped.
    async fn feed(&self, bytes: &[u8]) {
        let input = self.input.borrow().clone();
        if let Some(input) = input {
            let _ = input.write_all(bytes).await;
        }
    }

    async fn obey(&self, message: &[u8]) -> Result<()> {
        let control = wire::parse(message).map_err(|error| {
            Code::InvalidRequest.because(format!("That is not a control: {error}."))
        })?;
        match control {
            Control::CloseStdin if self.record.terminal => self.feed(&[END_OF_INPUT]).await,
            Control::CloseStdin => drop(self.input.take()),
            Control::Resize(size) => {
                // A pipe has no size, and no need of one.
                let _ = self.input.borrow().as_ref().map(|input| input.resize(size));
                // gVisor's terminals tell nobody of a new size.
                if *gvisor::IS_KERNEL && self.record.terminal {
                    self.tree.signal_all(Signal::WINCH);
                }
            }
            Control::Signal { signal } => {
                let signal = Signal::from_named_raw(signal).ok_or_else(|| {
                    Code::InvalidRequest.because(format!("{signal} is not a signal: use 1 to 31."))
                })?;
                self.tree.signal_shell_group(signal);
            }
        }
        Ok(())
    }
}
