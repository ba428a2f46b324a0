//! Where a remote workspace is, and the command that gets there.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use crate::{Error, Result, shell_line};

const FORMS: &str =
    "ssh://[USER@]HOST[:PORT]/PATH, docker://CONTAINER/PATH or kubernetes://NAMESPACE/POD/PATH";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Address {
    text: String,
    pub engine: Engine,
    /// It goes over the connection, and is never an argument.
    pub folder: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Engine {
    /// With `shares`, it may go through the user's `ControlMaster`.
    Ssh {
        destination: String,
        port: Option<u16>,
        shares: bool,
    },
    Docker {
        container: String,
    },
    Kubernetes {
        namespace: String,
        pod: String,
        container: Option<String>,
    },
}

/// Whether `text` starts as an address does, be that with an unknown scheme.
pub(super) fn is_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Address> {
        let bad = |cause: &str| Error::invalid(format!("{text:?} is no address: {cause}"));
        // ssh puts a host and a user into the shell lines of its configuration.
        let name = |what: &str, name: &str, others: &str| {
            let is_plain = |it: char| it.is_ascii_alphanumeric() || others.contains(it);
            match name.chars().all(is_plain) && !name.is_empty() && !name.starts_with('-') {
                true => Ok(name.to_owned()),
                false => Err(bad(&format!(
                    "its {what} needs letters, digits or any of {others}, with no - first"
                ))),
            }
        };
        let (scheme, rest) = text.split_once("://").ok_or_else(|| bad(&format!("use {FORMS}")))?;
        let (first, mut path) = cut(rest);
        let engine = match &*scheme.to_ascii_lowercase() {
            "ssh" => {
                let (user, host) =
                    first.rsplit_once('@').map_or((None, first), |it| (Some(it.0), it.1));
                let (host, port) = host
                    .rsplit_once(':')
                    .filter(|_| !host.ends_with(']'))
                    .map_or((host, None), |it| (it.0, Some(it.1)));
                let host = match host.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                    Some(numbers) => name("host", numbers, ":.%")?,
                    None => name("host", host, "._-+")?,
                };
                let user = user.map(|user| name("user", user, "._-+@")).transpose()?;
                let port = port
                    .map(str::parse)
                    .transpose()
                    .map_err(|_| bad("its port is no number up to 65535"))?;
                Engine::Ssh {
                    destination: user.map_or(host.clone(), |user| format!("{user}@{host}")),
                    port,
                    shares: true,
                }
            }
            "docker" => Engine::Docker { container: name("container", first, "._-")? },
            "kubernetes" => {
                let pod;
                (pod, path) = cut(path.get(1..).unwrap_or_default());
                let (pod, container) =
                    pod.split_once(':').map_or((pod, None), |it| (it.0, Some(it.1)));
                Engine::Kubernetes {
                    namespace: name("namespace", first, "-")?,
                    pod: name("pod", pod, ".-")?,
                    container: container.map(|it| name("container", it, "-")).transpose()?,
                }
            }
            _ => return Err(bad(&format!("use {FORMS}"))),
        };
        if path.contains(char::is_control) {
            return Err(bad("its path holds a control character"));
        }
        let folder = match path {
            "" => ".",
            _ if path == "/~" || path.starts_with("/~/") => &path[1..],
            _ => path,
        };
        Ok(Address { text: text.to_owned(), engine, folder: folder.to_owned() })
    }
}

/// What comes before the first slash, and the rest.
fn cut(text: &str) -> (&str, &str) {
    text.split_at(text.find('/').unwrap_or(text.len()))
}

impl Address {
    /// The same by a connection of its own, for when one that is shared may have died.
    pub(super) fn unshared(&self) -> Address {
        let mut address = self.clone();
        if let Engine::Ssh { shares, .. } = &mut address.engine {
            *shares = false;
        }
        address
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Engine {
    pub(super) fn program(&self) -> &'static str {
        match self {
            Engine::Ssh { .. } => "ssh",
            Engine::Docker { .. } => "docker",
            Engine::Kubernetes { .. } => "kubectl",
        }
    }

    /// The command that has the far side's `sh` run `script`, with its stdin and stdout.
    pub(super) fn command(&self, script: &str, arguments: &[&str]) -> Result<Command> {
        let mut command = Command::new(self.program());
        match self {
            Engine::Ssh { destination, port, shares } => {
                // Nobody is there to answer a question, and the user's forwardings are for logins.
                for option in ["BatchMode=yes", "ClearAllForwardings=yes", "RemoteCommand=none"] {
                    command.args(["-o", option]);
                }
                command.args(["-o", "ControlPath=none"].iter().filter(|_| !shares));
                command.args(port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
                // The login shell reads this line. In plain quotes it is the same to fish and csh.
                let line =
                    format!("exec sh -c '{script}' sh {}", shell_line(arguments.iter().copied())?);
                command.args(["-T", "--", destination, &line]);
                return Ok(command);
            }
            Engine::Docker { container } => command.args(["exec", "-i", "--", container]),
            Engine::Kubernetes { namespace, pod, container } => command
                .args(["exec", "-i", "--quiet", &format!("--namespace={namespace}"), pod])
                .args(container.iter().map(|name| format!("--container={name}")))
                .arg("--"),
        };
        command.args(["sh", "-c", script, "sh"]).args(arguments);
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_its_arguments_and_keeps_its_path_out_of_them() {
        for (address, folder, last) in [
            ("ssh://box/srv/a b;$(x)", "/srv/a b;$(x)", "-T -- box exec sh -c 'S' sh "),
            (
                "SSH://me@corp@box:2222/~/app",
                "~/app",
                "-p 2222 -T -- me@corp@box exec sh -c 'S' sh ",
            ),
            ("ssh://[::1]:22", ".", "-p 22 -T -- ::1 exec sh -c 'S' sh "),
            ("ssh://[::1]/", "/", "-T -- ::1 exec sh -c 'S' sh "),
            ("docker://web_1/~x", "/~x", "exec -i -- web_1 sh -c S sh"),
            ("kubernetes://ns/pod-0/work", "/work", "--namespace=ns pod-0 -- sh -c S sh"),
            ("kubernetes://ns/pod:side", ".", "pod --container=side -- sh -c S sh"),
        ] {
            let address: Address = address.parse().unwrap();
            let command = address.engine.command("S", &[]).unwrap();
            let line = Vec::from_iter(command.get_args().map(|it| it.to_str().unwrap())).join(" ");
            assert!(address.folder == folder && line.ends_with(last), "{address:?}: {line}");
        }
    }

    #[test]
    fn what_could_be_an_option_or_a_command_is_refused() {
        for address in [
            "ssh://-oProxyCommand=x/w",
            "ssh://-l@box/w",
            "ssh://a@-box/w",
            "ssh://$(x)/w",
            "ssh://`x`@box/w",
            "ssh://a b/w",
            "ssh://box:x/w",
            "ssh:///w",
            "docker://--privileged/w",
            "docker://c/w\x1b[2J",
            "kubernetes://ns",
            "kubernetes://ns/--all/w",
            "kubernetes://ns/pod:/w",
            "k8s://ns/pod/w",
            "/w",
        ] {
            let refusal = address.parse::<Address>().unwrap_err();
            assert!(refusal.message().contains("is no address"), "{refusal}");
        }
    }
}
