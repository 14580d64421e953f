//! Targets for `scripts/fuzz`.

use crate::{Blobs, layer, layout::Layout, manifest::Image};

/// An uploaded layout, up to where the machine would take its layers.
pub async fn layout(data: &[u8]) {
    let Ok(layout) = Layout::receive(data, &std::env::temp_dir()).await else { return };
    let Ok(image) = Image::find(&layout).await else { return };
    for layer in image.layers {
        let Ok(blob) = layout.blob(&layer.blob).await else { return };
        let mut parts = layer::decompress(layer, blob);
        while parts.recv().await.is_some() {}
    }
}
