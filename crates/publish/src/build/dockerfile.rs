//! A Dockerfile, built by buildah. Its steps are cached on a volume that the app keeps.

use std::{path::Path, sync::Arc};

use sablon_images::{Built, StoredLayer};
use sablon_protocol::{
    Code, Result,
    api::Purpose,
    guest::DATA,
    machine::{Files, Fittings},
};
use serde_json::Value;

use super::{
    Job, Order,
    job::{ours, tar_from},
};
use crate::{App, history::ReleaseRecord, log::Log, secrets::is_secret};

const MAX_LAYERS: usize = 256;

impl App {
    pub(super) async fn build_dockerfile(
        self: &Arc<Self>,
        release: &mut ReleaseRecord,
        order: &Order,
        log: &Log,
    ) -> Result<Built> {
        if self.record().steps.is_none() {
            self.add_volume(Purpose::Build, |record| &mut record.steps).await?;
        }
        let (record, plan) = (self.record(), &release.plan);
        let mut options =
            vec![format!("--file={}", plan.dockerfile.as_deref().unwrap_or_default())];
        for (name, value) in self.context.sandboxes.vault().open_all(&record.spec.env)? {
            options.push(format!("--secret=id={name},env={name}"));
            // An argument's value stays in the image's history.
            match (declares_argument(&order.dockerfile, &name), is_secret(&name, &value) && !plan.allow.contains(&name)) {
                (true, false) => options.push(format!("--build-arg={name}")),
                (true, true) => log.say(format_args!(
                    "{name} looks like a secret, so it is not given as an ARG. Use RUN --mount=type=secret,id={name}."
                )),
                (false, _) => {}
            }
        }
        let build = async |job: Job<'_>| {
            job.take_code(order, plan).await?;
            let options: Vec<_> = options.iter().map(String::as_str).collect();
            job.step("Dockerfile", "build_dockerfile", &options).await?;
            log.say("Packing the image.");
            self.take_image(job).await
        };
        let fittings = Fittings { data_of: record.steps, nests: true, ..Fittings::default() };
        let built = self.in_builder((fittings, Files::Empty), order, log, build).await?;
        for layer in &built.layers {
            super::leaks::check(self.shelf().read_layer(layer)?, order.secrets.clone(), log)
                .await?;
        }
        let volumes = built.configuration["config"]["Volumes"].as_object().into_iter().flatten();
        for (path, _) in volumes.filter(|(path, _)| !Path::new(path).starts_with(DATA)) {
            log.say(format_args!(
                "Only /data outlives a release, and not the image's VOLUME {path:.200}."
            ));
        }
        if release.plan.port.is_none()
            && let Some(port) = port_of(&built)
        {
            release.port = port;
        }
        Ok(built)
    }

    /// Layers that an earlier release has, such as those of its `FROM`, are not taken again.
    async fn take_image(&self, job: Job<'_>) -> Result<Built> {
        let unusable = |why: &str| {
            Code::BuildFailed.because(format!("The image could not be packed: {:.300}", why.trim()))
        };
        let laid_out = job.sandbox.exec(ours("lay_out_image", &[])?).await?;
        let configuration: Value =
            laid_out.stdout.parse().map_err(|_| unusable(&laid_out.stderr))?;
        let listed = configuration["rootfs"]["diff_ids"].as_array();
        let listed = listed.filter(|listed| listed.len() <= MAX_LAYERS);

        let (shelf, history, mut layers) = (self.shelf(), self.history().await?, Vec::new());
        let known: Vec<_> =
            history.into_iter().flat_map(|it| Some(it.built?.layers)).flatten().collect();
        for (index, id) in
            listed.ok_or_else(|| unusable("it has no layer, or over 256."))?.iter().enumerate()
        {
            let is_it = |layer: &StoredLayer| *id == format!("sha256:{}", layer.diff_id);
            let layer = match known.iter().find(|it| is_it(it) && shelf.read_layer(it).is_ok()) {
                Some(known) => known.clone(),
                None => {
                    let which = format!(".layers[{index}]");
                    shelf.add_layer(tar_from(job.sandbox, "image_part", &[&which]).await?).await?
                }
            };
            layers.push(
                Some(layer).filter(is_it).ok_or_else(|| unusable("a layer has another digest."))?,
            );
        }
        Ok(Built { base: None, layers, configuration })
    }
}

pub(crate) fn declares_argument(dockerfile: &str, name: &str) -> bool {
    dockerfile.lines().any(|line| {
        let mut words = line.split_whitespace();
        words.next().is_some_and(|first| first.eq_ignore_ascii_case("ARG"))
            && words.any(|word| word.split('=').next() == Some(name))
    })
}

/// What the image's own `PORT` says, or else the lowest that it exposes.
fn port_of(built: &Built) -> Option<u16> {
    let exposed = built.configuration["config"]["ExposedPorts"].as_object().into_iter().flatten();
    let exposed = exposed.filter_map(|(port, _)| port.trim_end_matches("/tcp").parse().ok()).min();
    built.env().ok()?.get("PORT").and_then(|port| port.parse().ok()).or(exposed)
}
