//! Usage, live figures and the timeline.

use std::time::Duration;

use sablon_protocol::{
    Code,
    api::{Cause, Grouping, NewProject, State, UsageQuery},
};
use sablon_testbed::{Project, Sablon, eventually};
use tokio::time::sleep;

use crate::commands::refusal;

async fn used(sablon: &Sablon, name: &str, label: (&str, &str), cpus: f64) -> Project {
    let labels = [(label.0.into(), label.1.into())].into();
    let new = NewProject { name: name.into(), labels, cpus: Some(cpus), ..Default::default() };
    let project = sablon.project_with(new).await;
    for _ in 0..2 {
        project.run("sleep 0.2").await;
        project.api.pause().await.unwrap();
        sleep(Duration::from_millis(100)).await;
    }
    project.is_billed_for_running_alone(sablon).await;
    project
}

#[tokio::test]
async fn usage_adds_up_by_project_label_and_day_and_outlives_the_project() {
    let sablon =
        Sablon::with(&[("SABLON_CPU_HOUR_PRICE", "3600"), ("SABLON_CURRENCY", "usd")]).await;
    let shop = used(&sablon, "shop", ("team", "web"), 0.5).await;
    let blog = used(&sablon, "blog", ("+cmd", "x;=1"), 2.0).await;
    let usage = async |query| sablon.client.usage(None, &query).await.unwrap();
    let by = |by| UsageQuery { by: Some(by), ..Default::default() };
    let before = usage(by(Grouping::Project)).await;
    blog.api.remove("blog").await.unwrap();
    assert_eq!(usage(by(Grouping::Project)).await, before);

    let [blogs, shops] = [0, 1].map(|index| before.items[index].amount);
    assert_eq!(
        (&*before.items[1].key, before.currency.as_deref()),
        (shop.id.as_str(), Some("USD"))
    );
    assert!((shops.cost.unwrap() - shops.running_ms as f64 / 2000.0).abs() < 1e-9, "{shops:?}");
    assert_eq!(before.total.running_ms, blogs.running_ms + shops.running_ms);
    let days = usage(by(Grouping::Day)).await.items;
    assert_eq!(days.iter().map(|day| day.amount.running_ms).sum::<u64>(), before.total.running_ms);
    let team = usage(UsageQuery { label: Some("team".into()), ..by(Grouping::Label) }).await;
    assert_eq!((&*team.items[0].key, team.total), ("team=web", shops));
    assert_eq!(
        usage(UsageQuery { to: "2020-01-01".parse().ok(), ..Default::default() }).await.items,
        []
    );
    let nowhere = UsageQuery { time_zone: Some("Mars/Olympus".into()), ..Default::default() };
    assert_eq!(refusal(sablon.client.usage(None, &nowhere).await), Code::InvalidRequest);

    let printed =
        async |args| String::from_utf8(sablon.cli(args).output().await.unwrap().stdout).unwrap();
    let csv = printed(&["usage", "--by", "label", "--csv"]).await;
    assert!(csv.contains(&format!("\n'+cmd=x;'=1,'+cmd=x;'=1,{},", blogs.running_ms)), "{csv}");
    assert!(printed(&["usage"]).await.contains("USD"));
}

#[tokio::test]
async fn live_figures_follow_what_the_sandbox_does() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(r#"head -c 30M /dev/zero >big; perl -e '$x = "x" x (50 << 20); 1 while 1' >/dev/null 2>&1 &"#).await;
    eventually("a sample shows it", async || {
        let recent = shop.api.metrics().await.unwrap().recent;
        recent
            .iter()
            .any(|it| it.cpus > 0.02 && it.memory_bytes > 50 << 20 && it.disk_bytes > 30 << 20)
    })
    .await;

    shop.api.stop().await.unwrap();
    let now = shop.api.metrics().await.unwrap().now;
    assert!(now.cpus == 0.0 && now.memory_bytes == 0 && now.disk_bytes > 30 << 20, "{now:?}");
}

#[tokio::test]
async fn the_timeline_says_why() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.open().await.unwrap();
    shop.api.pause().await.unwrap();
    shop.run("true").await;
    shop.api.stop().await.unwrap();
    shop.api.write_file("note", "").await.unwrap();

    let timeline = shop.timeline().await;
    let rises =
        timeline.iter().filter(|it| !matches!(it.sandbox.state, State::Running | State::Pausing));
    let causes: Vec<_> = rises.map(|event| event.sandbox.cause).collect();
    use Cause::{Command, Created, File, Open, Request};
    assert_eq!(causes, [Created, Open, Request, Command, Request, File]);
}
