//! Remote workspaces, on a real sshd and on the docker engine that `scripts/test` starts.

/// The value of a variable that `scripts/test` sets. Without it the test ends, and says so.
macro_rules! needs {
    ($variable:literal) => {{
        use std::io::Write;
        let Ok(value) = std::env::var($variable) else {
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            let why = concat!("scripts/test sets ", $variable);
            return writeln!(std::io::stderr(), "*** SKIPPED {test}: {why} ***").unwrap();
        };
        value
    }};
}

mod container;
mod cuts;
mod failures;
mod hosts;
mod network;

use std::time::Duration;

use okami_core::{ErrorCode, Exec, Start, Wait, Workspace};
use serde_json::json;

use self::network::{Network, Weather};
use crate::support::*;

/// A workspace on this machine, and an sshd that leads to it.
struct OverSsh {
    network: Network,
    address: String,
    s: Scratch,
}

impl OverSsh {
    /// With no program on the far side.
    fn bare(ssh: &str) -> OverSsh {
        let s = Scratch::local("w; $(a) 'é'");
        let home = s.root().with_file_name("home");
        std::fs::create_dir_all(home.join(".local/bin")).unwrap();
        let network = Network::start(ssh, &home);
        OverSsh {
            address: format!("ssh://127.0.0.1:{}{}", network.port, s.root().display()),
            network,
            s,
        }
    }

    fn new(ssh: &str) -> OverSsh {
        let far = OverSsh::bare(ssh);
        std::os::unix::fs::symlink(OKAMI, far.program()).unwrap();
        far
    }

    fn program(&self) -> std::path::PathBuf {
        self.s.root().with_file_name("home/.local/bin/okami")
    }

    fn open(&self) -> Workspace {
        Workspace::remote(&self.address).unwrap()
    }

    fn okami(&self, args: &[&str]) -> Ran {
        self.s.okami(&[&["-w", &self.address], args].concat())
    }

    /// The pids of the sessions that serve it.
    fn sessions(&self) -> Vec<u64> {
        let home = format!("\0HOME={}\0", self.s.root().with_file_name("home").display());
        let is_session = |pid: &u64| {
            let has = |file, text: &str| proc_file(*pid, file).contains(text);
            // Its reaper has the same arguments, and one thread.
            has("cmdline", "--okami-session")
                && has("environ", &home)
                && !has("status", "Threads:\t1\n")
        };
        pids().filter(is_session).filter(|&pid| is_alive(pid)).collect()
    }
}

impl Drop for OverSsh {
    fn drop(&mut self) {
        // One whose host was cut off would wait for it.
        for session in self.sessions() {
            let _ = nix::sys::signal::kill(
                nix::unistd::Pid::from_raw(session as i32),
                nix::sys::signal::SIGKILL,
            );
        }
    }
}

fn pids() -> impl Iterator<Item = u64> {
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|it| it.file_name().to_str()?.parse().ok())
}

fn proc_file(pid: u64, name: &str) -> String {
    let bytes = std::fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
    format!("\0{}", String::from_utf8_lossy(&bytes))
}

fn patient() -> Wait {
    Wait::new().timeout(DEADLINE)
}

#[track_caller]
fn stdout(workspace: &Workspace, cmd: &str) -> String {
    let done = workspace.exec(Exec::new(cmd)).unwrap();
    assert_eq!(done.exit_code(), Some(0), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}
