//! The mode `normal`, in a scratch home with made-up files. An input is a command, which is judged
//! and never run.

#![no_main]

use std::fs;
use std::path::Path;

use libfuzzer_sys::fuzz_target;
use okami_core::fuzzing::is_unfinished;
use okami_core::{ErrorCode, SandboxPolicy};

const PROJECT: &str = "/home/project";
const FILES: &str = ".env .env.example .okami/lock okami.yaml ca.pem key.pem credentials src/main.rs \
    src/.env.local state/a.tfstate ../.ssh/id_rsa ../.ssh/id_rsa.pub ../.aws/credentials";

fn furnish() {
    okami_fuzz::confine();
    let project = Path::new(PROJECT);
    for name in FILES.split_whitespace() {
        let path = project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if name == "key.pem" { "PRIVATE KEY" } else { "made up" }).unwrap();
    }
    for (target, link) in [(".env", "notes"), ("../.ssh", "keys"), ("loop", "loop"), ("..", "up")] {
        std::os::unix::fs::symlink(target, project.join(link)).unwrap();
    }
}

fn rule(cmd: &str) -> Option<String> {
    let refusal = SandboxPolicy::default().check(&format!("HOME=/home\n{cmd}"), PROJECT).err()?;
    assert_eq!(refusal.code(), ErrorCode::PolicyDenied);
    assert!(refusal.path().is_some());
    assert!(!refusal.message().contains(char::is_control), "{:?}", refusal.message());
    Some(refusal.rule().unwrap().to_owned())
}

fuzz_target!(init: furnish(), |input: &[u8]| {
    let cmd = String::from_utf8_lossy(input);
    // Nothing that follows a refused command can excuse it.
    assert_eq!(rule(&format!("cat .env\n{cmd}")).as_deref(), Some("env_file"));
    // Nor can what comes before, once that is whole.
    if rule(&cmd).is_none() && !is_unfinished(&format!("{cmd}\n")) {
        assert!(rule(&format!("{cmd}\n\n/bin/cat {PROJECT}/.env")).is_some(), "it hid a secret");
    }
});
