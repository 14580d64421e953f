//! `sablon serve`: prepares the host, then keeps the machine and the server running.
//!
//! When either dies, both are started again. So there is one way to recover, which every start
//! goes through, and sandboxes notice none of it.

use std::{
    fs::File,
    io::Write,
    net::{Ipv4Addr, Ipv6Addr},
    time::Duration,
};

use anyhow::{Context, Result};
use sablon_protocol::api::LocalAccess;
use tokio::{
    signal::unix::{SignalKind, signal},
    time::sleep,
};

use super::{
    account,
    child::{Child, Orders},
    data_dir, doctor,
    front::Front,
};
use crate::settings::{self, Settings};

/// Long enough for the children of a killed `serve` to have followed it.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_secs(1);

pub(super) fn run(mut settings: Settings) -> Result<()> {
    doctor::require_all(&settings)?;
    let dir = settings.data_dir.clone();
    let server = account::find_or_make()?;
    data_dir::prepare(&dir, server)?;
    data_dir::prepare_archives(&data_dir::archives(&dir, settings.archive_dir.as_deref()), server)?;
    let lock = data_dir::lock(&dir, LOCK_PATIENCE)?
        .with_context(|| format!("Sablon is already serving from {}", dir.display()))?;
    anyhow::ensure!(
        !sablon_backup::was_cut_off(&dir),
        "a restore into {} was cut off; run `sablon restore` again",
        dir.display()
    );
    let front = crate::on_one_thread(Front::open(&mut settings))?;
    sablon_machine::prepare(&settings.cache_dir)?;

    let admin_token = settings.admin_token.take();
    let admin_token = admin_token.map_or_else(|| data_dir::secret(&dir, "admin-token"), Ok)?;
    let made_key = || settings::secret_key(&data_dir::secret(&dir, "secret-key")?);
    let secret_key = settings.secret_key.take().map_or_else(made_key, Ok)?;
    let orders = Orders { settings, admin_token, secret_key };
    crate::on_one_thread(supervise(&orders, &lock, front))
}

async fn supervise(orders: &Orders, lock: &File, front: Front) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut is_told_to_stop = async || {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    };
    let start = async || {
        let machine = Child::start("machine", orders, lock).await?;
        anyhow::Ok((machine, Child::start("server", orders, front.hand_over()?).await?))
    };

    let (mut machine, mut server) = start().await?;
    announce(orders, server.greeting.trim())?;
    loop {
        let (role, status) = tokio::select! {
            biased;
            () = is_told_to_stop() => break,
            status = machine.process.wait() => ("machine", status?),
            status = server.process.wait() => ("server", status?),
        };
        server.end(Duration::ZERO).await;
        machine.end(Duration::ZERO).await;
        tracing::error!("the {role} process ended ({status}); starting again");
        (machine, server) = loop {
            match start().await {
                Ok(children) => break children,
                Err(error) => tracing::error!("{error:#}; trying again"),
            }
            tokio::select! {
                () = is_told_to_stop() => return Ok(()),
                () = sleep(RETRY_DELAY) => {}
            }
        };
    }
    // So that callers are refused, and do not wait in vain.
    drop(front);
    tokio::select! {
        () = server.end(orders.settings.front.shutdown_timeout) => {}
        () = is_told_to_stop() => {}
    }
    machine.end(Duration::ZERO).await;
    tracing::info!("stopped; sandboxes are left as they are, and `sablon purge` ends them");
    Ok(())
}

fn announce(orders: &Orders, sign_in_link: &str) -> Result<()> {
    let mut address = orders.settings.listen;
    if address.ip().is_unspecified() {
        let is_v4 = address.is_ipv4();
        address.set_ip(if is_v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let access =
        LocalAccess { url: format!("http://{address}"), token: orders.admin_token.clone() };
    let user = account::cli_user(orders.settings.cli_user.as_deref())?;
    data_dir::grant(&orders.settings.data_dir, &access, user)?;
    _ = sd_notify::notify(&[sd_notify::NotifyState::Ready]);
    // Such a log is gathered somewhere, and the link is a secret.
    if super::logs::is_json() {
        tracing::info!(url = access.url, "serving; `sablon login` prints a sign-in link");
        return Ok(());
    }
    _ = writeln!(
        std::io::stdout(),
        "Sablon is serving on {}\n\n  Sign in:  {sign_in_link}\n  \
         Or try:   sablon new shop --starter vite-react && sablon preview shop\n",
        access.url
    );
    Ok(())
}
