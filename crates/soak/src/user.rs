//! One project's user, who remembers what its files may hold.

use std::{collections::BTreeMap, time::Duration};

use fastrand::Rng;
use sablon_client::{Error, Power, Result};
use sablon_protocol::{Code, api::Exec};
use sablon_testbed::{PATIENCE, Project, Sablon, eventually};
use tokio::time::{sleep, timeout};

pub(crate) struct User {
    project: Project,
    dice: Rng,
    /// More than one content is possible after a write that was cut off. None means no file.
    files: BTreeMap<String, Vec<Option<String>>>,
}

impl User {
    pub(crate) fn new(project: Project, dice: Rng) -> Self {
        Self { project, dice, files: BTreeMap::new() }
    }

    /// Says whether the action was seen to finish, as opposed to being cut off by a kill.
    pub(crate) async fn act(&mut self) -> bool {
        let name = self.project.name.clone();
        let outcome = timeout(PATIENCE, self.choose()).await;
        match outcome.unwrap_or_else(|_| panic!("an action on {name} is stuck")) {
            Ok(()) => true,
            Err(Error::Broken(_) | Error::Unreachable { .. }) => false,
            Err(refusal) => panic!("{name} was refused: {refusal:?}"),
        }
    }

    async fn choose(&mut self) -> Result<()> {
        match self.dice.u8(..40) {
            0..12 => self.write().await,
            12..18 => self.check().await,
            18..21 => self.power(Power::Start).await,
            21..25 => self.power(Power::Pause).await,
            25..28 => self.power(Power::Restart).await,
            28..31 => self.power(Power::Stop).await,
            31..37 => self.power(Power::Archive).await,
            37..39 => {
                sleep(Duration::from_millis(self.dice.u64(900..2200))).await;
                Ok(())
            }
            _ => self.delete().await,
        }
    }

    async fn write(&mut self) -> Result<()> {
        let path = format!("{}/{}", self.dice.u8(..3), self.dice.u8(..4));
        let length = 1 << self.dice.u8(..17);
        let content = String::from_iter((0..length).map(|_| self.dice.alphanumeric()));
        let possible = self.files.entry(path.clone()).or_insert(vec![None]);
        possible.push(Some(content.clone()));
        self.project.api.write_file(&path, content.clone()).await?;
        *possible = vec![Some(content)];
        Ok(())
    }

    async fn check(&mut self) -> Result<()> {
        let list = Exec { command: "grep -r . --exclude='.*'; true".into(), ..Exec::default() };
        let listed = self.project.api.exec(&list).await?.stdout;
        let mut found: BTreeMap<_, _> =
            listed.lines().filter_map(|it| it.split_once(':')).collect();
        let name = &self.project.name;
        for (path, possible) in &self.files {
            let content = found.remove(path.as_str()).map(str::to_owned);
            assert!(possible.contains(&content), "{path} of {name} is lost or changed");
        }
        assert!(found.is_empty(), "{name} has files that were deleted: {:?}", found.keys());
        Ok(())
    }

    async fn power(&self, power: Power) -> Result<()> {
        match self.project.api.power(power).await {
            Err(error) if power == Power::Pause && error.code() == Some(Code::Conflict) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    async fn delete(&mut self) -> Result<()> {
        let Project { api, name, .. } = &self.project;
        eventually("the delete gets through", async || api.delete(name).await.is_ok()).await;
        self.files.clear();
        Ok(())
    }

    /// The last checks. Returns how many files there were.
    pub(crate) async fn leave(&mut self, sablon: &Sablon) -> usize {
        self.project.settled().await;
        self.check().await.expect("the files can be read");
        self.project.api.archive().await.expect("it can be archived");
        self.project.is_billed_for_running_alone(sablon).await;
        let mut failures =
            self.project.timeline().await.into_iter().filter_map(|it| it.sandbox.failure);
        assert_eq!(failures.next(), None, "a kill made {} fail", self.project.name);
        self.project.api.remove(&self.project.name).await.expect("it can be removed");
        self.files.values().filter(|possible| !possible.contains(&None)).count()
    }
}
