//! Builds the default image and the starters in the folder given, for work on their recipes.

use anyhow::Context;

fn main() -> anyhow::Result<()> {
    let dir = std::env::args_os().nth(1).context("usage: prepare CACHE_DIR")?;
    let cache = sablon_cache::Cache::open(dir.as_ref())?;
    cache.prepare()?;
    let image = cache.image(&cache.catalog().default_image)?.context("the image is missing")?;
    println!("{}", image.rootfs.display());
    Ok(())
}
