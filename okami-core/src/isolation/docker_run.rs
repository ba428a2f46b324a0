//! The `docker run` that starts a job's container, and stays to relay its input and output.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Container, Covers, JobPaths, unavailable};
use crate::os::{self, Identity, MaskedPaths, ProcessHandle, poll};
use crate::policy::{Backend, DEFAULT_MEMORY_MB, SandboxPolicy};
use crate::{Error, Result};

pub(crate) const DEFAULT_IMAGE: &str = "debian:stable-slim";
const MAX_PROCESSES: u32 = 2048;
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// The container's first words are the path of its shell, between two of these.
const READY: u8 = 0x1e;
/// Docker cannot be told to have no keys that detach it. Nobody will press these.
const DETACH_KEYS: &str = "ctrl-],ctrl-@,ctrl-],ctrl-@,ctrl-_,ctrl-]";

/// Each is passed in from the client's settings or environment, password and all, unless it is given.
const PROXIES: &str = "HTTP_PROXY http_proxy HTTPS_PROXY https_proxy FTP_PROXY ftp_proxy \
    ALL_PROXY all_proxy NO_PROXY no_proxy";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ContainerOptions {
    pub(super) workspace: String,
    image: String,
    pub(super) network: bool,
    memory_mb: u64,
}

/// What a container runs.
pub(crate) struct Entrypoint<'a> {
    /// A shell, by path or name. Where the image has no bash, `sh` stands in.
    pub shell: &'a OsStr,
    pub arguments: Vec<OsString>,
    pub env: &'a [(OsString, OsString)],
    pub cwd: &'a OsStr,
    pub size: Option<(u16, u16)>,
    /// On pipes: it is given input, and its stdout and stderr stay apart.
    pub has_stdin: bool,
    pub is_exact: bool,
}

/// Refuses what could not be an image's name, and might be taken for an option.
pub(crate) fn check_image(image: &str) -> Result<()> {
    let is_plain = image.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:@".contains(c));
    if is_plain && image.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Error::invalid(format!("{image:?} is no image's name; one looks like {DEFAULT_IMAGE}")))
}

fn text(path: &OsStr) -> Result<&str> {
    path.to_str().ok_or_else(|| unavailable(Backend::Docker, format_args!("{path:?} is not UTF-8")))
}

/// The option is a row of CSV.
fn mount(source: &OsStr, target: &OsStr, read_only: bool) -> Result<String> {
    let field =
        |name, path| text(path).map(|path| format!(",\"{name}={}\"", path.replace('"', "\"\"")));
    let (source, target) = (field("source", source)?, field("target", target)?);
    Ok(format!("--mount=type=bind{source}{target}{}", if read_only { ",readonly" } else { "" }))
}

/// The number that this user has in the container.
fn user(container: &Container) -> String {
    let (uid, gid) = os::user_and_group();
    // To a rootless engine, the user who runs it is root, and any other number is nobody.
    if uid != 0 && container.is_rootless() { "0:0".into() } else { format!("{uid}:{gid}") }
}

impl ContainerOptions {
    pub(super) fn new(policy: &SandboxPolicy, paths: &JobPaths) -> Result<ContainerOptions> {
        let (cwd, workspace) = (paths.cwd, paths.workspace);
        if !cwd.starts_with(workspace) {
            return Err(Error::invalid(format!(
                "cwd {cwd:?} is outside the workspace {workspace:?}, which is all that a container sees"
            )));
        }
        let image = policy.image.as_deref().unwrap_or(DEFAULT_IMAGE);
        check_image(image)?;
        Ok(ContainerOptions {
            workspace: text(workspace.as_os_str())?.to_owned(),
            image: image.to_owned(),
            network: policy.has_network(),
            memory_mb: policy.memory_mb.unwrap_or(DEFAULT_MEMORY_MB),
        })
    }

    pub(crate) fn command(
        &self,
        container: &Container,
        masked: &MaskedPaths,
        entry: Entrypoint,
    ) -> Result<(Command, Covers)> {
        let mut run = container.docker().map_err(|cause| unavailable(Backend::Docker, cause))?;
        run.args(["run", "--rm", "--init", "--pull=never", "--log-driver=none", "--entrypoint=sh"]);
        run.args(["--cap-drop=ALL", "--security-opt=no-new-privileges", "--label=okami"]);
        run.args([
            format!("--name={}", container.name()),
            format!("--user={}", user(container)),
            format!("--memory={}m", self.memory_mb),
            format!("--pids-limit={MAX_PROCESSES}"),
            format!("--workdir={}", text(entry.cwd)?),
        ]);
        run.args((!self.network).then_some("--network=none"));
        run.args(entry.has_stdin.then_some("--interactive"));
        if entry.size.is_some() {
            run.args(["--interactive", "--tty", "--detach-keys", DETACH_KEYS]);
        }

        let workspace = OsStr::new(&self.workspace);
        run.arg(mount(workspace, workspace, false)?);
        let covers = Covers::new(workspace.as_ref(), masked.cover.as_ref(), &container.name())
            .map_err(|error| Error::io("hide the protected files", error))?;
        let files = masked.files.iter().map(|file| (&covers.file, file.as_os_str()));
        let folders = masked.folders.iter().map(|folder| (&covers.folder, folder.as_os_str()));
        let own = covers.own.iter().map(|(own, stand_in)| (stand_in, own.as_os_str()));
        for (source, target) in files.chain(folders).chain(own) {
            run.arg(mount(source.as_os_str(), target, true)?);
        }

        // With this, the container's init passes a signal to the job's whole group.
        run.args(["--env=TINI_KILL_PROCESS_GROUP=1", "--env=HOME=/tmp"]);
        run.args(PROXIES.split(' ').map(|name| format!("--env={name}=")));
        let script = script(&mut run, entry)?;
        run.args([&self.image, "-c", &script]);
        // Rootless podman would otherwise map our user to one that cannot write the workspace.
        run.envs((os::user_and_group().0 != 0).then_some(("PODMAN_USERNS", "keep-id")));
        Ok((run, covers))
    }
}

/// The script that the container starts with. The job's text reaches it in numbered variables: not
/// on a command line, which any user can read, nor under names that would act on docker itself.
fn script(run: &mut Command, entry: Entrypoint) -> Result<String> {
    let mut names = Vec::new();
    let mut pass = |value: &OsStr| {
        let name = format!("OKAMI_{}", names.len());
        run.env(&name, value).args(["--env", &name]);
        names.push(name.clone());
        format!("\"${name}\"")
    };
    let asked = pass(entry.shell);
    let arguments: Vec<String> = entry.arguments.iter().map(|argument| pass(argument)).collect();
    let mut exports = Vec::new();
    for (name, value) in entry.env {
        let bytes = name.as_encoded_bytes();
        if bytes.first().is_none_or(u8::is_ascii_digit)
            || !bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Err(Error::invalid(format!(
                "env cannot set {name:?} in a container; use only letters, digits and _"
            )));
        }
        exports.push(pass(&[name.as_os_str(), value].join(OsStr::new("="))));
    }
    // Docker sizes a terminal only after the start, and keeps output and errors in two streams.
    let (prepare, redirect) = match entry.size {
        Some((cols, rows)) => (format!("stty cols {cols} rows {rows} 2>/dev/null"), ""),
        // Its first words go where docker's own do.
        None if entry.is_exact => ("exec 3>&1 >&2".into(), " >&3 3>&-"),
        None => ("exec 2>&1".into(), ""),
    };
    Ok(format!(
        r#"{prepare}; unset {PROXIES}; okami={asked}
shell=$(command -v "$okami" || command -v "${{okami##*/}}" || {{ [ "${{okami##*/}}" = bash ] && command -v sh; }}) ||
  {{ printf 'the image has no shell %s\n' "$okami"; exit 1; }}
printf '\{READY:03o}%s\{READY:03o}' "$shell"; set -- "$shell" {}
[ "$LC_ALL$LC_CTYPE$LANG" ] || export LANG=C.UTF-8
export {}; unset TINI_KILL_PROCESS_GROUP {}; exec "$@"{redirect}"#,
        arguments.join(" "),
        exports.join(" "),
        names.join(" "),
    ))
}

/// Reads what `client` says up to its container's first words, and returns the shell that they name.
/// Whatever comes before them is docker's own, and is the cause if they never come.
pub(crate) fn await_start(mut output: &File, client: &Identity) -> Result<String> {
    let (until, mut said) = (poll::deadline(START_TIMEOUT), Vec::new());
    let mut listen = || -> io::Result<Option<String>> {
        let ended = ProcessHandle::open(client)?.ok_or(io::ErrorKind::NotFound)?;
        let mut client_lives = true;
        // One byte at a time, as the rest is the job's output.
        let mut byte = [0];
        loop {
            match output.read(&mut byte) {
                Ok(1) => said.push(byte[0]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && client_lives => {
                    let ready = poll::readable(&[output.as_fd(), ended.as_fd()], Some(until))?;
                    client_lives = ready.ok_or(io::ErrorKind::TimedOut)? == 0;
                    continue;
                }
                _ => return Ok(None),
            }
            if let [before @ .., READY] = &said[..]
                && let Some(start) = memchr::memchr(READY, before)
            {
                return Ok(Some(String::from_utf8_lossy(&before[start + 1..]).into_owned()));
            }
        }
    };
    let cause = match listen() {
        Ok(Some(shell)) => return Ok(shell),
        Ok(None) => {
            let said = String::from_utf8_lossy(&said);
            let lines = said.lines().filter(|line| !line.contains("docker run --help"));
            lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
        }
        Err(error) => format!("the container did not start: {error}"),
    };
    let way_out = match cause.contains("No such image") || cause.contains("image not known") {
        true => "Okami downloads nothing, so get the image with docker pull",
        false => "see that `docker run` works for this user, with an image that has sh",
    };
    Err(unavailable(Backend::Docker, format_args!("{}; {way_out}", cause.trim_end_matches('.'))))
}
