//! Checking that a job can run confined, behind a mask, and in a container.

use std::time::Duration;

use super::check::Check;
use super::finding::{Finding, Health};
use super::trial::{Scratch, Trial};
use crate::isolation::{Container, DEFAULT_IMAGE};
use crate::model::Actor;
use crate::os;
use crate::policy::{Backend, SandboxMode, SandboxPolicy};

const ENGINE_TIMEOUT: Duration = Duration::from_secs(5);

/// What is wrong, and how to fix it.
type Fault = (String, String);

/// A backend is broken only if `policy` runs agents' jobs on it.
pub(super) fn check(scratch: &Scratch, backend: Backend, policy: &SandboxPolicy) -> Check {
    let for_agents = policy.backend_for(&Actor::Agent(String::new()));
    let if_bad = if for_agents == backend { Health::Broken } else { Health::Skipped };
    let stands_in =
        policy.backend.is_none() && policy.mode != SandboxMode::Yolo && for_agents != backend;
    let image = policy.image.clone().unwrap_or(DEFAULT_IMAGE.into());
    let policy =
        SandboxPolicy { mode: SandboxMode::Normal, backend: Some(backend), ..policy.clone() };
    let trial = scratch.trial(&backend.to_string()).under(policy);
    Check::start(backend, if_bad, move || {
        let tried = match backend {
            Backend::Docker => docker(&trial, &image),
            Backend::Masked => masked(&trial),
            _ => confined(&trial),
        };
        vec![match tried {
            Err((_, remedy)) if backend == Backend::Confined && stands_in => Health::Warning
                .of(
                    backend,
                    format_args!(
                        "there is no Landlock, so agents' jobs run on the backend {for_agents}"
                    ),
                )
                .with_remedy(remedy),
            tried => finding(backend, if_bad, tried),
        }]
    })
}

fn finding(backend: Backend, if_bad: Health, tried: Result<String, Fault>) -> Finding {
    match tried {
        Ok(detail) => Health::Ok.of(backend, detail),
        Err((fault, remedy)) if if_bad == Health::Broken => if_bad
            .of(backend, fault)
            .with_remedy(format_args!("{remedy}; or change sandbox.backend")),
        Err((fault, remedy)) => if_bad
            .of(backend, format_args!("not in use, and {fault}"))
            .with_remedy(format_args!("to use it, {remedy}")),
    }
}

fn confined(trial: &Trial) -> Result<String, Fault> {
    let remedy = "use Linux 5.19 or later, with landlock among its security modules and allowed \
                  in this container's profile";
    trial.try_job().map_err(|error| (error.to_string(), remedy.into()))?;
    Ok("ran a job under Landlock".into())
}

fn masked(trial: &Trial) -> Result<String, Fault> {
    let remedy = "allow user namespaces, in the sysctls user.max_user_namespaces and \
                  kernel.apparmor_restrict_unprivileged_userns or in this container's profile";
    trial.try_job().map_err(|error| (error.to_string(), remedy.into()))?;
    Ok("ran a job behind a mask".into())
}

fn docker(trial: &Trial, image: &str) -> Result<String, Fault> {
    let ask = |arguments: &[&str]| {
        let mut docker = Container::of("").docker()?;
        let said = os::child::output(docker.args(arguments), ENGINE_TIMEOUT)?;
        std::io::Result::Ok(String::from_utf8_lossy(&said).trim().to_owned())
    };
    Container::of("")
        .docker()
        .map_err(|_| ("neither docker nor podman is on PATH".into(), "install one".into()))?;
    let version = ask(&["version", "--format", "{{.Server.Version}}"]).map_err(|error| {
        let remedy = "start the engine, and see that `docker version` works for this user";
        (format!("the engine does not answer: {error}"), remedy.into())
    })?;
    ask(&["image", "inspect", "--format", "{{.Id}}", image]).map_err(|_| {
        (format!("engine {version} has no image {image}"), format!("run `docker pull {image}`"))
    })?;
    trial.try_job().map_err(|error| {
        (error.to_string(), format!("see that `docker run --rm --init {image} sh -c true` works"))
    })?;
    Ok(format!("engine {version} ran a job in {image}"))
}
