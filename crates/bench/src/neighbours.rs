//! A command's round trip while another sandbox does all that it can to be in the way.

use std::{
    net::TcpListener,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use comfy_table::{Table, presets::ASCII_MARKDOWN};
use sablon_protocol::api::{NewProject, NewService, Outbound, ServiceState};
use sablon_testbed::{Project, Sablon};
use tokio::time::sleep;

use crate::{report::Samples, rows::timed};

/// An address of the benchmark's own namespace, which has no way out.
pub(crate) const SINK: &str = "192.0.2.1";
const TARGET: f64 = 3.0;
const WARM_UP: Duration = Duration::from_secs(2);
const BETWEEN_COMMANDS: Duration = Duration::from_millis(50);
const LOGS: &str = "Floods its log, which is followed";

/// Each runs as a service, until it is killed or for two minutes.
const LOADS: &[(&str, &str)] = &[
    ("Burns CPU in 16 processes", "for _ in {1..16}; do while :; do :; done & done; wait"),
    (
        "Forks up to its limit, without rest",
        "exec perl -e 'my $first = $$; $SIG{CHLD} = q(IGNORE);
            while (1) { fork // sleep 1; exit if $$ != $first && rand() < 0.2 }'",
    ),
    (
        "Fills its disk, over and over",
        "while :; do dd if=/dev/zero of=big bs=1M conv=fsync 2>/dev/null; rm big; done",
    ),
    (LOGS, "yes 'a line of a log that is about as long as the lines of most logs are'"),
    (
        "Opens connections from 4 processes",
        "for _ in {1..4}; do python3 -c 'from socket import *
while True:
    with socket() as s: s.settimeout(0.002); s.connect_ex((\"$SINK\", 9))' & done; wait",
    ),
    (
        "Floods the resolver",
        r#"python3 -c 'from socket import *
s, relay = socket(type=SOCK_DGRAM), open("/etc/resolv.conf").read().split()[1]
while True: s.sendto(b"\0\1\1\0\0\1" + bytes(6) + b"\5other\4test\0\0\1\0\1", (relay, 53))'"#,
    ),
];

pub(crate) async fn measure(sablon: &Sablon, rounds: u16) -> Result<Table> {
    open_sink()?;
    let quiet = sablon.project("quiet").await;
    let mut table = Table::new();
    let header =
        ["Median (p95), in ms, if the other…", "Before", "Meanwhile", "Slower by", "Target"];
    table.load_preset(ASCII_MARKDOWN).set_header(header);
    for (name, line) in LOADS {
        eprintln!("Timing: a neighbour that {}", name.to_lowercase());
        // With a name on its list the relay hears it, and refuses other names by itself.
        let outbound = Some(Outbound::only(vec![SINK.parse()?, "listed.test".parse()?]));
        let new = NewProject {
            name: "noisy".into(),
            disk_mb: Some(1024),
            outbound,
            ..Default::default()
        };
        let noisy = sablon.project_with(new).await;
        noisy.api.write_file("load", line.replace("$SINK", SINK)).await?;
        let before = round_trips(&quiet, rounds).await?;

        let load = NewService { command: "timeout -s KILL 120 bash load".into(), port: None };
        noisy.api.put_service("load", &load).await?;
        let mut follower = sablon.cli(&["logs", "noisy", "--follow"]);
        let follower =
            (*name == LOGS).then(|| follower.stdout(Stdio::null()).spawn()).transpose()?;
        let meanwhile = round_trips(&quiet, rounds).await?;
        let status = &noisy.api.services().await?[0].status;
        ensure!(
            (status.state, status.restarts) == (ServiceState::Running, 0),
            "it ended: {status:?}"
        );
        drop(follower);
        noisy.api.remove("noisy").await?;

        let ratio = meanwhile.percentile(50) / before.percentile(50);
        let target = format!("{}{TARGET}×", if ratio > TARGET { "missed " } else { "" });
        let slower = format!("{ratio:.1}×");
        table.add_row([name.to_string(), before.figures(), meanwhile.figures(), slower, target]);
    }
    Ok(table)
}

async fn round_trips(project: &Project, rounds: u16) -> Result<Samples> {
    project.run("true").await;
    sleep(WARM_UP).await;
    let mut samples = Samples::default();
    for _ in 0..u32::from(rounds) * 4 {
        sleep(BETWEEN_COMMANDS).await;
        let echo = async {
            ensure!(
                project.run("echo here").await == "here\n",
                "the command printed something else"
            );
            Ok(())
        };
        samples.extend([timed(echo).await?]);
    }
    Ok(samples)
}

/// Takes connections, and closes them.
fn open_sink() -> Result<()> {
    let added = Command::new("ip").args(["address", "add", SINK, "dev", "lo"]).status()?;
    ensure!(added.success(), "cannot give the sink its address");
    let sink = TcpListener::bind((SINK, 9))?;
    thread::spawn(move || sink.incoming().for_each(drop));
    Ok(())
}
