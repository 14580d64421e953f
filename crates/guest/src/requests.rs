//! Takes one request from each connection, and hands it to the part that does the work.

use std::{rc::Rc, time::Duration};

use sablon_protocol::{
    Code, Result,
    guest::{Request, VERSION},
    wire::{Connection, Reader, Writer},
};
use serde::Serialize;
use tokio::net::{TcpStream, UnixStream};

use crate::{
    errors::Explain, files, gvisor, launch::Launcher, network, processes::Processes,
    services::Services, threads::on_thread,
};

pub(crate) struct Guest {
    pub launcher: Rc<Launcher>,
    pub processes: Rc<Processes>,
    pub services: Services,
    neighbours: network::Neighbours,
}

/// What becomes of a connection once its request is answered.
enum Then {
    Close,
    Relay(TcpStream),
}

impl Guest {
    pub(crate) fn new() -> Self {
        let launcher = Rc::new(Launcher::new());
        Self {
            processes: Rc::default(),
            services: Services::new(launcher.clone()),
            neighbours: Default::default(),
            launcher,
        }
    }

    pub(crate) async fn serve(self: Rc<Self>, stream: UnixStream) {
        let mut connection = Connection::new(stream);
        match self.answer(&mut connection).await {
            Ok(Then::Relay(upstream)) => network::relay(connection, upstream).await,
            Ok(Then::Close) => {}
            Err(error) => drop(connection.writer.message(&Err::<(), _>(error)).await),
        }
    }

    async fn answer(&self, connection: &mut Connection) -> Result<Then> {
        let Connection { reader, writer } = connection;
        let request = reader.message().await.map_err(|error| {
            Code::InvalidRequest.because(format!("The sandbox cannot read the request: {error}."))
        })?;
        match request {
            Request::Hello => reply(writer, VERSION).await,
            Request::Configure { env, services } => {
                reply(writer, self.services.configure(env, services).await?).await
            }
            Request::RunJob { job, timeout_ms } => {
                let run = self.services.run_job(job, Duration::from_millis(timeout_ms));
                reply(writer, while_wanted(reader, run).await?).await
            }
            Request::RestartService { name } => {
                reply(writer, self.services.restart(&name).await?).await
            }
            Request::Services => reply(writer, self.services.list()).await,

            Request::Spawn(spawn) => {
                self.processes.spawn(&self.launcher, spawn)?.attach(0, reader, writer).await
            }
            Request::SpawnDetached(spawn) => {
                reply(writer, &self.processes.spawn(&self.launcher, spawn)?.record).await
            }
            Request::Attach { process, offset } => {
                self.processes.get(&process)?.attach(offset, reader, writer).await
            }
            Request::Kill { process } => {
                self.processes.get(&process)?.kill().await;
                reply(writer, ()).await
            }
            Request::Processes => reply(writer, self.processes.running()).await,
            Request::TerminalsBusy => reply(writer, self.processes.terminals_busy()).await,
            Request::Programs { pid } => reply(writer, self.processes.programs(pid)).await,
            Request::Steer { process } => self.processes.get(&process)?.steer(reader, writer).await,

            Request::ReadFile { path } => files::read(path, writer).await,
            Request::WriteFile { path, only_if } => {
                files::write(path, only_if, reader, writer).await
            }
            Request::List { path, after } => {
                reply(writer, on_thread(move || files::list(&path, &after)).await?).await
            }
            Request::Move(request) => {
                reply(writer, on_thread(move || files::rename(&request)).await?).await
            }
            Request::Remove { path } => {
                reply(writer, on_thread(move || files::remove(&path)).await?).await
            }
            Request::Search(search) => {
                reply(writer, while_wanted(reader, files::search(search)).await?).await
            }
            Request::Watch { path } => while_wanted(reader, files::watch(&path, writer)).await,
            Request::Announce { within_ms } => {
                reply(writer, gvisor::announce(Duration::from_millis(within_ms)).await?).await
            }
            Request::Anywhere(at, action) => files::anywhere(at, action, reader, writer).await,

            Request::Ports => reply(writer, on_thread(network::ports).await?).await,
            Request::Tunnel { port } => {
                let upstream = while_wanted(reader, network::connect(port)).await?;
                reply(writer, ()).await?;
                return Ok(Then::Relay(upstream));
            }
            Request::Accept { name, address } => {
                let caller = while_wanted(reader, self.neighbours.accept(&name, address)).await?;
                reply(writer, ()).await?;
                return Ok(Then::Relay(caller));
            }
        }?;
        Ok(Then::Close)
    }
}

pub(crate) async fn reply(writer: &mut Writer, answer: impl Serialize) -> Result<()> {
    let answer: Result<_> = Ok(answer);
    writer.message(&answer).await.cannot("answer")
}

/// Drops the work if the caller hangs up.
pub(crate) async fn while_wanted<T>(
    reader: &mut Reader,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let hung_up = async { while let Ok(Some(_)) = reader.frame().await {} };
    tokio::select! {
        outcome = work => outcome,
        () = hung_up => Err(Code::Interrupted.because("The caller hung up.")),
    }
}
