//! Prints the OpenAPI document with no server running. The Studio's types are made from it.

fn main() -> serde_json::Result<()> {
    serde_json::to_writer(std::io::stdout().lock(), &sablon_http::document())
}
