//! Leaving the host's control group, whose processes systemd kills when it stops the host.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::socket::{getsockopt, sockopt};

const TIMEOUT: Duration = Duration::from_secs(2);

/// Has the user's systemd manager, if there is one, move this process to a scope of its own.
pub(crate) fn take_own_scope(name: &str) -> io::Result<()> {
    let usual = || format!("/run/user/{}", nix::unistd::geteuid()).into();
    let runtime = PathBuf::from(std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_else(usual));
    if !runtime.join("systemd/private").exists() {
        return Ok(());
    }
    // A manager outside this pid namespace would take our number for another process's.
    if getsockopt(&UnixStream::connect(runtime.join("bus"))?, sockopt::PeerCredentials)?.pid() == 0
    {
        return Ok(());
    }
    let (pid, until) = (std::process::id().to_string(), Instant::now() + TIMEOUT);
    let unit = format!("{name}-{pid}.scope");
    let mut call = Command::new("busctl")
        .args(["--user", "call", "org.freedesktop.systemd1", "/org/freedesktop/systemd1"])
        .args(["org.freedesktop.systemd1.Manager", "StartTransientUnit", "ssa(sv)a(sa(sv))"])
        .args([&unit, "fail", "2", "PIDs", "au", "1", &pid])
        .args(["CollectMode", "s", "inactive-or-failed", "0"])
        .env("XDG_RUNTIME_DIR", runtime)
        .env_remove("DBUS_SESSION_BUS_ADDRESS")
        .stdin(Stdio::null())
        .spawn()?;
    // The manager answers before it acts, and what we start meanwhile would stay behind.
    let mut has_moved = false;
    while !has_moved && Instant::now() < until && call.try_wait()?.is_none_or(|end| end.success()) {
        std::thread::sleep(Duration::from_micros(500));
        has_moved =
            std::fs::read_to_string("/proc/self/cgroup").is_ok_and(|all| all.contains(&unit));
    }
    call.kill().and_then(|()| call.wait())?;
    if has_moved { Ok(()) } else { Err(io::Error::other(format!("systemd did not start {unit}"))) }
}
