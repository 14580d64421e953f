//! The server's process: it gives up root, and wires the core to its doors.

use std::{fs, net::Ipv4Addr, path::Path, sync::Arc};

use anyhow::{Context, Result, bail};
use sablon_accounts::Accounts;
use sablon_assistant::{Assistant, Models};
use sablon_devops::Devops;
use sablon_egress::Egress;
use sablon_gateway::Gateway;
use sablon_http::Core;
use sablon_machine::Paths;
use sablon_projects::Projects;
use sablon_publish::Publisher;
use sablon_sandboxes::{Config, IdleLimits, Sandboxes, Vault};
use sablon_store::Store;
use sablon_tls::Certificates;
use sablon_webhooks::Webhooks;
use tokio::{
    signal::unix::{SignalKind, signal},
    time::timeout,
};

use super::{account, child::Parent, data_dir, front};

/// Most sandboxes use far less than their limit.
const MEMORY_PER_PLACE: u64 = 512 << 20;
/// A debug build copies large futures onto the stack. Only what is touched takes memory.
const STACK_BYTES: usize = 8 << 20;

pub(super) fn run() -> Result<()> {
    let parent = Parent::greet(c"sablon-server")?;
    let paths = Paths::of(&parent.orders.settings.data_dir)?;
    let data_dir = account::assume(account::find_or_make()?, &paths)?;
    parent.follow()?;
    sablon_client::choose_crypto();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    let outcome = runtime.block_on(serve(&parent, &paths, &data_dir));
    // With no unwinding of tasks, which would cancel the commands that they wait for.
    std::mem::forget(runtime);
    outcome
}

async fn serve(parent: &Parent, paths: &Paths, data_dir: &Path) -> Result<()> {
    let (orders, settings) = (&parent.orders, &parent.orders.settings);
    let store = open_store(data_dir).await?;
    let scratch_dir = data_dir::scratch(data_dir);
    _ = fs::remove_dir_all(&scratch_dir);
    fs::create_dir(&scratch_dir)?;
    let archive_dir = data_dir::archives(data_dir, settings.archive_dir.as_deref());
    tempfile::tempfile_in(&archive_dir).with_context(|| {
        format!("the account `sablon` cannot write archives in {}", archive_dir.display())
    })?;
    let egress = Egress::new(&settings.egress_allow);
    let config = Config {
        egress: egress.clone(),
        sockets: paths.sockets(),
        scratch_dir: scratch_dir.clone(),
        archive_dir,
        vault: Vault::new(orders.secret_key),
        idle: IdleLimits {
            pause_after: settings.pause_after,
            archive_after: settings.archive_after,
        },
        start_timeout: settings.start_timeout,
        max_running: settings.max_running.map_or_else(places_for_this_memory, usize::from),
    };
    let (sandboxes, machine_lost) = Sandboxes::open(store.clone(), config).await?;
    let projects = Projects::new(store.clone(), sandboxes.clone(), settings.prices.clone());
    let site = settings.site()?;
    let config = sablon_accounts::Config {
        admin_token: orders.admin_token.clone(),
        studio_origin: site.studio_origin(),
        oidc: settings.oidc.clone(),
    };
    let accounts = Accounts::open(store.clone(), config).await?;
    let webhooks = Webhooks::open(store.clone(), egress, orders.secret_key);
    let (vault, authority) = (sandboxes.vault().clone(), settings.front.authority.clone());
    let certificates = Certificates::open(store.clone(), vault, site.domain(), authority).await?;
    let certificates = settings.front.https_listen.map(|_| certificates);
    let config = sablon_publish::Config {
        dir: data_dir::apps(data_dir),
        scratch_dir,
        machine_socket: paths.sockets().machine(),
        studio_origin: site.studio_origin(),
        domain: site.domain().into(),
        local_only: site.is_local(),
        certificates: certificates.clone(),
    };
    let publisher = Publisher::open(store.clone(), sandboxes.clone(), &projects, config).await?;
    let gateway = Gateway::new(
        site.clone(),
        orders.secret_key,
        accounts.clone(),
        projects.clone(),
        publisher.clone(),
    );
    tokio::spawn(projects.clone().remove_as_they_expire());
    tokio::spawn(publisher.clone().clear_unused_images(settings.keep_unused_images));
    let e2b = sablon_e2b::Door::new(
        accounts.clone(),
        projects.clone(),
        sandboxes.clone(),
        site.clone(),
        orders.secret_key,
    );
    let models = Models::open(store.clone(), sandboxes.vault().clone(), settings.model.clone());
    let assistant =
        Assistant::open(store.clone(), projects.clone(), models.await?, settings.caps).await?;
    let devops = Devops::open(
        store,
        projects.clone(),
        publisher.clone(),
        assistant.clone(),
        settings.job_timeout,
    )
    .await?;
    let core = Arc::new(Core {
        accounts,
        devops,
        assistant,
        projects,
        publisher,
        sandboxes,
        gateway: gateway.clone(),
        site,
        webhooks,
    });

    let admin = core.accounts.admin(Ipv4Addr::LOCALHOST.into());
    let sign_in = core.accounts.sign_in_link(&admin).await?;
    let doors = super::doors::in_line(e2b, gateway.clone(), sablon_http::router(core.clone()));
    let serving = front::serve(&parent.held, doors, gateway, certificates).await?;
    tokio::spawn(core.publisher.clone().keep_domains());
    let mut terminate = signal(SignalKind::terminate())?;
    parent.tell_ready(&sign_in.link)?;
    let stop_when_told = async {
        terminate.recv().await;
        if timeout(settings.front.shutdown_timeout, serving.stop()).await.is_err() {
            tracing::warn!("cutting the requests that have outlasted `shutdown_timeout`");
        }
        core.accounts.flush_audit().await;
    };
    tokio::select! {
        () = stop_when_told => Ok(()),
        cause = machine_lost => bail!("the machine process has gone: {cause}"),
    }
}

pub(super) async fn open_store(data_dir: &Path) -> Result<Store> {
    let store = Store::open(&data_dir::database(data_dir)).await;
    store.context("cannot open server/sablon.db in the data folder")
}

fn places_for_this_memory() -> usize {
    let memory = rustix::system::sysinfo();
    (memory.totalram * u64::from(memory.mem_unit) / MEMORY_PER_PLACE).max(1) as usize
}
