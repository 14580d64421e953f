//! An app with no Dockerfile: the platform's image, a layer of packages, and a layer of the rest.
//! The layer of packages is made once for a lock file. Later builds run on top of it.

use sablon_images::{Built, StoredLayer};
use sablon_protocol::{
    Result,
    api::Plan,
    guest::{DATA, USER_ID, WORKSPACE},
    machine::{Files, Fittings},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Job, Order,
    job::{PATH, tar_from},
    leaks,
};
use crate::{
    App,
    history::ReleaseRecord,
    log::Log,
    plan::MANIFESTS,
    source::{Source, file_name},
};

const NGINX: &str = "exec nginx -e stderr -c /srv/nginx.conf";

impl App {
    pub(super) async fn build_layers(
        &self,
        release: &ReleaseRecord,
        order: &Order,
        log: &Log,
    ) -> Result<Built> {
        let (plan, shelf) = (&release.plan, self.shelf());
        let base = self.context.sandboxes.images().default().id;
        let inputs = format!("{base} {}", order.install_inputs);
        let mut packages = self
            .record()
            .installed
            .filter(|it| it.0 == inputs && is_kept_whole(plan))
            .map(|it| it.1);
        let mut builder =
            (Fittings::default(), order.starter.clone().map_or(Files::Empty, Files::Starter));
        if let Some(layer) = &packages {
            if shelf.unpack_layer(layer).await.is_ok() {
                log.say("The packages are unchanged, so nothing is installed.");
                let (shelf, layers) = (Some(shelf.id.clone()), vec![layer.diff_id.clone()]);
                builder = (Fittings { shelf, layers, ..Fittings::default() }, Files::Empty);
            } else {
                packages = None;
            }
        }
        let build = async move |job: Job<'_>| {
            job.take_code(order, plan).await?;
            if packages.is_none() && (plan.setup.is_some() || plan.install.is_some()) {
                let layer = self.install(job, plan, order).await?;
                leaks::check(shelf.read_layer(&layer)?, order.secrets.clone(), log).await?;
                self.edit(|record| record.installed = Some((inputs, layer.clone()))).await?;
                packages = Some(layer);
            } else {
                job.step("copy of the code", "place_code", &[]).await?;
            }
            if let Some(build) = &plan.build {
                job.command("build command", build, &[]).await?;
            }
            log.say("Packing the image.");
            let tar = match &plan.output {
                Some(output) => {
                    let settings =
                        include_str!("nginx.conf").replace("$PORT", &release.port.to_string());
                    job.step("copy of the site", "place_site", &[output, &settings]).await?;
                    packages = None;
                    tar_from(job.sandbox, "pack_site", &[]).await?
                }
                None => tar_from(job.sandbox, "pack_app", &[]).await?,
            };
            let app = shelf.add_layer(tar).await?;
            leaks::check(shelf.read_layer(&app)?, order.secrets.clone(), log).await?;
            let layers = packages.into_iter().chain([app]).collect();
            Ok(Built { base: Some(base), layers, configuration: configuration(release) })
        };
        self.in_builder(builder, order, log, build).await
    }

    async fn install(&self, job: Job<'_>, plan: &Plan, order: &Order) -> Result<StoredLayer> {
        let has_them =
            order.starter.is_some() && job.exit_of("has_packages", &[]).await?.exit_code == 0;
        job.step(
            "copy of the code",
            "place_code",
            &[if has_them { "--keep-packages" } else { "--clean" }],
        )
        .await?;
        if let Some(setup) = &plan.setup {
            job.command("setup command", setup, &[]).await?;
        }
        match &plan.install {
            Some(_) if has_them => {
                job.log.say("The packages are the starter's, so nothing is installed.")
            }
            // The build needs the development packages, whatever the app's variables say.
            Some(install) => {
                job.command("install command", install, &[("NODE_ENV", "development")]).await?
            }
            None => {}
        }
        job.log.say("Keeping the packages for the next build.");
        self.shelf().add_layer(tar_from(job.sandbox, "pack_packages", &[]).await?).await
    }
}

/// The layer of packages has only the folders that Node's and Python's usual tools fill.
fn is_kept_whole(plan: &Plan) -> bool {
    let known = ["npm", "yarn", "bun", "node_modules", "uv ", ".venv"];
    plan.install.as_ref().is_none_or(|install| known.iter().any(|word| install.contains(word)))
}

pub(super) fn install_inputs(source: &Source, plan: &Plan) -> String {
    let mut hash = Sha256::new_with_prefix(json!([plan.setup, plan.install]).to_string());
    for path in &source.paths {
        let name = file_name(path);
        let is_listed = name.starts_with("requirements") || path.starts_with("requirements/");
        let is_applied = [".patch", ".prisma", ".tgz", ".whl"].iter().any(|it| name.ends_with(it));
        let is_run = plan.setup.iter().chain(&plan.install).any(|command| command.contains(path));
        if MANIFESTS.contains(&name) || is_listed || is_applied || is_run {
            let bytes = if name == "package.json" {
                packages_in(source.json(path))
            } else {
                source.bytes(path)
            };
            hash.update([Sha256::digest(path), Sha256::digest(bytes)].concat());
        }
    }
    hex::encode(hash.finalize())
}

/// Without what people change all the time, and no install reads.
fn packages_in(mut package: Value) -> Vec<u8> {
    if let Some(fields) = package.as_object_mut() {
        let scripts = fields.get("scripts").and_then(Value::as_object).cloned().unwrap_or_default();
        fields.retain(|name, _| !["description", "scripts", "version"].contains(&&**name));
        fields.extend(
            scripts.into_iter().filter(|(name, _)| name.ends_with("install") || name == "prepare"),
        );
    }
    package.to_string().into()
}

fn configuration(ReleaseRecord { plan, port, created_at, .. }: &ReleaseRecord) -> Value {
    let start = plan.start.as_ref().map_or(NGINX.into(), |start| format!("{PATH}; {start}"));
    json!({
        "created": created_at,
        "config": {
            "Cmd": ["/bin/bash", "-c", start],
            "Env": [format!("DATA_DIR={DATA}"), "HOST=0.0.0.0", "NODE_ENV=production", format!("PORT={port}"), "PYTHONUNBUFFERED=1"],
            "ExposedPorts": { format!("{port}/tcp"): {} },
            "User": format!("{USER_ID}:{USER_ID}"),
            "Volumes": { DATA: {} },
            "WorkingDir": WORKSPACE,
        },
    })
}
