//! The fault campaign: a crowded workspace under random signals, a full disk and no descriptors.
//!
//! The test runs itself again as the `conductor`, in namespaces of its own. So it has a small disk
//! to fill, every process that it can see is its own, and none outlives it. The conductor runs
//! itself again as each `host`. `docs/testing.md` says what is promised.

mod audit;
mod conductor;
mod host;
mod ledger;
mod site;
mod system;
mod work;

use std::process::Command;

const ROLE: &str = "OKAMI_FAULT_ROLE";
const SEED: &str = "OKAMI_FAULT_SEED";
const FOLDER: &str = "OKAMI_FAULT_FOLDER";
const THIS_TEST: [&str; 3] =
    ["--exact", "nothing_is_lost_wrong_or_left_after_faults", "--nocapture"];

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

#[test]
fn nothing_is_lost_wrong_or_left_after_faults() {
    let random = fastrand::Rng::with_seed(number(SEED, 1));
    match std::env::var(ROLE).as_deref() {
        Ok("host") => host::run(random),
        Ok(_) => conductor::run(random, number("OKAMI_FAULTS", 60)),
        Err(_) => {
            let folder = tempfile::tempdir().unwrap();
            let status = Command::new("unshare")
                .args(["--user", "--map-root-user", "--mount-proc", "--pid", "--kill-child"])
                // The first process of a namespace has to reap its orphans, as a shell does.
                .args(["bash", "-c", r#""$@"; exit"#, "init"])
                .arg(std::env::current_exe().unwrap())
                .args(THIS_TEST)
                .env(ROLE, "conductor")
                .env(FOLDER, folder.path())
                .env("XDG_STATE_HOME", folder.path().join("small/.state"))
                .status();
            assert!(status.unwrap().success());
        }
    }
}
