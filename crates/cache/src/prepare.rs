//! Builds what is missing of the default image and the starters.

use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

use anyhow::Context;

use crate::{
    Cache, ENV_FILE, ROOTFS,
    draft::{self, Draft},
    progress::{Progress, Step},
    recipes::{Recipes, StarterRecipe},
    script::Script,
};

/// The image's scripts in order, each with its title and its weight.
const IMAGE_STEPS: [(&str, &str, u64); 3] = [
    ("debian", "Installing Debian", 1850),
    ("node", "Adding Node", 150),
    ("finish", "Saving the image", 100),
];
const STARTER_WEIGHT: u64 = 200;

impl Cache {
    /// Blocks until the default image and every starter exist, showing progress on stderr.
    pub fn prepare(&self) -> anyhow::Result<()> {
        draft::sweep(&self.drafts_dir()).context("cannot clear away an interrupted build")?;
        if self.lacks_nothing() {
            return Ok(());
        }

        let turn = File::create(self.dir.join("prepare.lock"))?;
        if turn.try_lock().is_err() {
            tracing::info!("Waiting for another Sablon to finish building {}", self.dir.display());
            turn.lock()?;
        }

        let (has_image, starters) = (self.has_default_image(), self.missing_starters());
        let image_weight = if has_image { 0 } else { IMAGE_STEPS.iter().map(|step| step.2).sum() };
        let progress = Progress::new(image_weight + STARTER_WEIGHT * starters.len() as u64);
        if !has_image {
            progress.announce("Building the default image. This happens once.");
            self.build_image(&progress).context("cannot build the default image")?;
        }
        for recipe in starters {
            let failed = || format!("cannot build the starter {}", recipe.starter.name);
            self.build_starter(recipe, &progress).with_context(failed)?;
        }
        Ok(())
    }

    /// Whether [`Self::prepare`] would have nothing to build in that folder. Changes nothing.
    pub fn is_prepared(dir: &Path) -> bool {
        let cache = |recipes| Self { dir: dir.into(), recipes: Arc::new(recipes) };
        Recipes::embedded().is_ok_and(|recipes| cache(recipes).lacks_nothing())
    }

    fn lacks_nothing(&self) -> bool {
        self.has_default_image() && self.missing_starters().is_empty()
    }

    fn has_default_image(&self) -> bool {
        self.image_dir(&self.recipes.image.id).exists()
    }

    fn missing_starters(&self) -> Vec<&StarterRecipe> {
        self.recipes.starters.iter().filter(|recipe| !self.starter_dir(recipe).exists()).collect()
    }

    fn build_image(&self, progress: &Progress) -> anyhow::Result<()> {
        let recipe = &self.recipes.image;
        let draft = Draft::new(&self.drafts_dir())?;
        recipe.files.write_to(&draft.scratch())?;
        for (name, title, weight) in IMAGE_STEPS {
            let script = Script::new(&draft.scratch().join(format!("{name}.sh")), &draft.result());
            self.run(script, &format!("image-{name}"), progress.step(title, weight))?;
        }
        fs::write(draft.result().join(ENV_FILE), serde_json::to_vec(&recipe.env)?)?;
        Ok(draft.publish(&self.image_dir(&recipe.id))?)
    }

    fn build_starter(&self, recipe: &StarterRecipe, progress: &Progress) -> anyhow::Result<()> {
        let (name, image) = (&recipe.starter.name, &self.recipes.image);
        let step = progress.step(&format!("Installing the {name} starter"), STARTER_WEIGHT);
        let draft = Draft::new(&self.drafts_dir())?;
        recipe.files.write_to(&draft.result().join("workspace"))?;
        self.recipes.starter_scripts.write_to(&draft.scratch())?;

        let script = Script::new(&draft.scratch().join("install.sh"), &draft.result())
            .arg(self.image_dir(&image.id).join(ROOTFS))
            .args(image.env.iter().map(|(name, value)| format!("{name}={value}")))
            .args(["bash", "-euc", &recipe.install]);
        self.run(script, &format!("starter-{name}"), step)?;
        Ok(draft.publish(&self.starter_dir(recipe))?)
    }

    fn run(&self, script: Script, log_name: &str, step: Step) -> anyhow::Result<()> {
        let log = self.dir.join(format!("logs/{log_name}.log"));
        script.run(&log, |line| step.saw(line)).with_context(|| format!("{step} failed"))
    }
}
