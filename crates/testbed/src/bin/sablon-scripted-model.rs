//! The scripted model, for the browser tests. It prints its address.

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let model = sablon_testbed::model::ScriptedModel::start().await;
    println!("{}", model.url);
    std::future::pending().await
}
