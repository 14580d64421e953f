//! What a test takes from the machine: root, a network namespace and the built binary.

use std::{env, path::PathBuf, process::Command};

use rustix::thread::{UnshareFlags, unshare_unsafe};

pub(crate) fn require_root() {
    assert!(
        rustix::process::geteuid().is_root(),
        "this runs real containers, which needs root: run it with sudo, or through scripts/test"
    );
}

/// Moves this thread, and all that it starts from now on, into a network with only loopback.
pub fn enter_new_network() {
    require_root();
    // Building the default image takes the host's network.
    let prepared = Command::new(binary()).arg("prepare").status();
    assert!(prepared.expect("the binary runs").success(), "the cache cannot be filled");
    #[allow(unsafe_code)]
    // SAFETY: only unsharing the table of file descriptors is unsafe, and this keeps it.
    unsafe { unshare_unsafe(UnshareFlags::NEWNET) }.expect("a network namespace can be made");
    let status = Command::new("ip").args(["link", "set", "lo", "up"]).status();
    assert!(status.expect("iproute2 is installed").success(), "loopback does not come up");
}

/// `SABLON_TEST_BINARY`, or else the `sablon` of the profile that this executable was built in.
pub fn binary() -> PathBuf {
    if let Some(path) = env::var_os("SABLON_TEST_BINARY") {
        return std::path::absolute(path).expect("SABLON_TEST_BINARY is a path");
    }
    let executable = env::current_exe().expect("this executable has a path");
    // A benchmark lies in the profile's folder, and a test in `deps` below it.
    (executable.ancestors().skip(1).take(2))
        .map(|folder| folder.join("sablon"))
        .find(|path| path.is_file())
        .expect("`sablon` is built in this profile, or SABLON_TEST_BINARY names it")
}
