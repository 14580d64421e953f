//! Templates: named images and snapshots. A project begins from one, or as a fork of another.

use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Image, NewProject, NewTemplate, Role, Template},
};
use sablon_sandboxes::Spec;
use sablon_store::TemplateRecord;

use crate::{Projects, checks};

/// What a project begins with, before its own settings.
#[derive(Default)]
pub(crate) struct Origin {
    pub(crate) spec: Spec,
    pub(crate) volume: Option<Id>,
}

impl Projects {
    pub async fn add_template(&self, caller: &Caller, new: NewTemplate) -> Result<Template> {
        let (this, caller) = (self.clone(), caller.clone());
        // A task of its own, so that a caller who leaves strands no copy.
        tokio::spawn(async move { this.register(&caller, new).await })
            .await
            .map_err(Error::internal)?
    }

    /// The newest first.
    pub async fn templates(&self, caller: &Caller) -> Result<Vec<Template>> {
        Ok(self.store.templates(caller.owner()).await?.into_iter().map(describe).collect())
    }

    pub async fn template(&self, caller: &Caller, id_or_name: &str) -> Result<Template> {
        self.find_template(caller, id_or_name).await.map(describe)
    }

    /// The projects that were made from it have their own copies.
    pub async fn remove_template(&self, caller: &Caller, id_or_name: &str) -> Result<()> {
        let template = self.find_template(caller, id_or_name).await?;
        self.erase_volume_of(&template).await?;
        self.store.remove_template(&template).await
    }

    pub(crate) async fn origin(&self, caller: &Caller, new: &NewProject) -> Result<Origin> {
        let is_plain = new.starter.is_none() && new.image.is_none();
        match (&new.template, &new.fork) {
            (None, None) => Ok(Origin::default()),
            (Some(template), None) if is_plain => {
                let TemplateRecord { id, name, spec, volume, .. } =
                    self.find_template(caller, template).await?;
                Ok(Origin { spec: Spec { template: Some((id, name)), ..spec }, volume })
            }
            (None, Some(project)) if is_plain => Ok(self.as_origin(caller, project).await?.1),
            _ => Err(Code::InvalidRequest
                .because("A template or a fork goes with no starter, image or other origin.")),
        }
    }

    pub(crate) async fn pull(&self, caller: &Caller, reference: &str) -> Result<Image> {
        if caller.role() < Role::Operator
            && self.store.quota(caller.owner()).await?.disk_mb.is_some()
        {
            return Err(Code::Forbidden.because(
                "Images are shared, and count against no quota. So in a team that has a quota of \
                 disk, an operator registers them, with `sablon template add`.",
            ));
        }
        let _lane = self.sandboxes.lane_for_intake(caller.owner()).await;
        self.sandboxes.images().pull(reference, caller.role()).await
    }

    async fn as_origin(&self, caller: &Caller, project: &str) -> Result<(Id, Origin)> {
        let project = self.find(caller, project).await?;
        let volume = Some(project.sandbox.volume().await?);
        let spec = inherited(&project.sandbox.record().spec);
        Ok((project.record.id, Origin { spec, volume }))
    }

    async fn register(&self, caller: &Caller, new: NewTemplate) -> Result<Template> {
        new.name.as_deref().map(checks::template_name).transpose()?;
        let (project, spec, volume) = match (&new.image, &new.project) {
            (Some(reference), None) => {
                let image = Some(self.pull(caller, reference).await?);
                (None, Spec { image, ..Spec::default() }, None)
            }
            (None, Some(project)) => {
                let (project, Origin { spec, volume }) = self.as_origin(caller, project).await?;
                let copy = volume.map(|volume| (volume, Id::random()));
                if let Some((from, to)) = copy.clone() {
                    let _lane = self.sandboxes.lane_for_intake(caller.owner()).await;
                    // One that replaces another takes no more room in the end.
                    if self
                        .store
                        .template(caller.owner(), new.name.as_deref().unwrap_or_default())
                        .await?
                        .is_none()
                    {
                        self.store
                            .require_room_for_disk(caller.owner(), spec.limits.disk_mb)
                            .await?;
                    }
                    self.sandboxes.copy_volume(from, to).await?;
                }
                (Some(project), spec, copy.map(|(_, copy)| copy))
            }
            _ => return Err(Code::InvalidRequest.because("Give either an image or a project.")),
        };
        let (id, created_at) = (Id::random(), sablon_store::now());
        let mut template = TemplateRecord { id, name: new.name, project, volume, spec, created_at };
        match self.store.put_template(caller.owner(), &template).await {
            Ok(None) => {}
            Ok(Some(replaced)) => {
                self.erase_volume_of(&replaced).await?;
                template.id = replaced.id;
            }
            Err(error) => return self.erase_volume_of(&template).await.and(Err(error)),
        }
        Ok(describe(template))
    }

    async fn find_template(&self, caller: &Caller, id_or_name: &str) -> Result<TemplateRecord> {
        self.store.template(caller.owner(), id_or_name).await?.ok_or_else(|| {
            Code::NotFound.because(format!(
                "There is no template with the name or id {id_or_name:.80?}. \
                 `sablon template add` registers one."
            ))
        })
    }

    async fn erase_volume_of(&self, template: &TemplateRecord) -> Result<()> {
        match template.volume.clone() {
            Some(volume) => self.sandboxes.erase_copy(volume).await,
            None => Ok(()),
        }
    }
}

/// A copy neither ends when its original does, nor is open to the same visitors.
pub(crate) fn inherited(spec: &Spec) -> Spec {
    Spec { lifetime: None, stays_awake: false, visitors: Default::default(), ..spec.clone() }
}

fn describe(template: TemplateRecord) -> Template {
    let TemplateRecord { id, name, project, spec, created_at, .. } = template;
    Template { id, name, project, image: spec.image.map(|image| image.source), created_at }
}
