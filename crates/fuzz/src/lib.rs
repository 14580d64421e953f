//! The targets that need only public functions. A crate's private parsers have theirs in its module
//! `fuzzing`. A target takes any bytes, and fails by panicking.

pub mod files;
pub mod guest;
pub mod wire;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_all().build().expect("a runtime"));
    RUNTIME.block_on(work)
}

#[cfg(test)]
mod tests {
    /// The stand-ins for the machine and the guest must keep up with the protocols, or nothing is fuzzed.
    #[test]
    fn an_input_reaches_the_server_as_the_guests_answer() {
        let input = br#"00{"Ok":{"id":"k3v9x2m7q1ab","terminal":false}}
1tea
0{"type":"exit","exit_code":0,"timed_out":false,"out_of_memory":false}"#;
        assert!(super::guest::play(input).is_some_and(|it| it.contains(r#""stdout":"tea""#)));
    }
}
