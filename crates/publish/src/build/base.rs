//! The platform's image as a layer, for an image that leaves this machine.

use sablon_images::{Built, Shelf};
use sablon_protocol::{ImageId, Result, api::Image, machine::Files};
use sablon_sandboxes::Spec;
use serde_json::json;

use super::job::{ours, tar_from};
use crate::App;

impl App {
    /// No code of the app's runs in this sandbox, so the layer can serve every owner.
    pub(crate) async fn pack_base(&self, id: &ImageId, shelf: &Shelf) -> Result<Built> {
        let image = Image { id: id.clone(), ..self.context.sandboxes.images().default() };
        let sandbox =
            self.builder(Spec { image: Some(image), ..Spec::default() }, Files::Empty).await?;
        let env = sandbox.exec(ours("base_variables", &[])?).await?.stdout;
        let layer = shelf.add_layer(tar_from(&sandbox, "pack_base", &[]).await?).await?;
        let configuration = json!({ "config": { "Env": Vec::from_iter(env.lines()) } });
        Ok(Built { base: None, layers: vec![layer], configuration })
    }
}
