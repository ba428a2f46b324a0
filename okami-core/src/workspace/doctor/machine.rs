//! Checking what every job needs: the kernel, the keeper, the settings, and a store with room.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::sys::statvfs::statvfs;
use nix::sys::utsname::uname;
use nix::unistd::{AccessFlags, access};

use super::finding::{Finding, Health};
use super::trial::Trial;
use crate::workspace::context::Context;
use crate::{Actor, keeper, os, shell_line};

/// It has `close_range` with `CLOSE_RANGE_CLOEXEC`, which is the newest call that a start makes.
const OLDEST_LINUX: (u32, u32) = (5, 11);
/// With less, a record may not fit.
const LEAST_BYTES: u64 = 100_000;
const LEAST_FILES: u64 = 16;
/// With less, logs soon lose lines.
const FEW_BYTES: u64 = 100_000_000;

pub(super) fn kernel() -> Finding {
    let Ok(system) = uname() else {
        return Health::Skipped.of("kernel", "it does not give its name");
    };
    let (name, release) = (system.sysname().to_string_lossy(), system.release().to_string_lossy());
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().ok());
    let version = numbers.next().flatten().zip(numbers.next().flatten());
    if name == "Linux" && version.is_some_and(|version| version < OLDEST_LINUX) {
        // Distributions carry new calls back, so it is for the keeper's trial to say what works.
        let (major, minor) = OLDEST_LINUX;
        return Health::Warning
            .of("kernel", format_args!("Linux {release} may lack calls that Okami makes"))
            .with_remedy(format_args!("use Linux {major}.{minor} or later"));
    }
    Health::Ok.of("kernel", format_args!("{name} {release}"))
}

pub(super) fn keeper(trial: &Trial) -> Finding {
    let program = match keeper::find_program(trial.context().keeper.as_deref()) {
        Ok(program) => program.canonicalize().unwrap_or(program),
        Err(error) => {
            return Health::Broken.of("keeper", error).with_remedy("install the okami command");
        }
    };
    let Err(error) = trial.try_job() else {
        let detail = format_args!("{} ran a job and recorded its end", program.display());
        return Health::Ok.of("keeper", detail);
    };
    let is_named = std::env::var_os("OKAMI_KEEPER").is_some_and(|path| !path.is_empty());
    Health::Broken.of("keeper", error).with_remedy(match is_named {
        true => "unset OKAMI_KEEPER, or set it to the path of this release's okami",
        false => "see that TMPDIR has room and that `bash -c true` works, or install Okami again",
    })
}

pub(super) fn settings(context: &Context) -> Vec<Finding> {
    let settings = match context.settings() {
        Ok(settings) => settings,
        Err(error) => {
            let remedy = "correct that file, or remove it; until then nothing starts";
            return vec![Health::Broken.of("settings", error).with_remedy(remedy)];
        }
    };
    let files: Vec<_> = settings.files.iter().map(|file| file.to_string_lossy()).collect();
    let source = if files.is_empty() { "no okami.yaml".into() } else { files.join(" and ") };
    let policy = context.pins.over(&settings.sandbox);
    let backend = policy.backend_for(&Actor::Agent(String::new()));
    let whose = if policy.backend.is_none() { " for agents" } else { "" };
    let detail = format!("{source}: mode {}, backend {backend}{whose}", policy.mode);
    let untrusted = settings.untrusted.iter().map(|change| {
        let finding = Health::Warning.of("settings", format_args!("not trusted yet: {change}"));
        finding.with_remedy("if that is your change, run `okami policy trust`")
    });
    let warning =
        |text| Health::Warning.of("settings", text).with_remedy("correct that key, or remove it");
    let warnings = settings.warnings.iter().map(warning);
    [Health::Ok.of("settings", detail)].into_iter().chain(untrusted).chain(warnings).collect()
}

pub(super) fn store(context: &Context) -> Vec<Finding> {
    let store = &context.store;
    if let Err(error) = store.refresh() {
        let obstacle = store.path().and_then(|path| obstacle(&path));
        let remedy = "correct that; nothing starts until the store can be used";
        return vec![
            obstacle.unwrap_or(Health::Broken.of("store", store.error(error)).with_remedy(remedy)),
        ];
    }
    let abandoned = abandoned(context);
    let Some(path) = store.path() else {
        // The first start makes it in the first of these whose nearest folder can be written.
        let nearest = |state: &Path| state.ancestors().find(|up| up.exists()).map(Path::to_owned);
        let mut places = store.state_folders().iter().filter_map(|it| Some((it, nearest(it)?)));
        let finding = match places.find(|(_, folder)| obstacle(folder).is_none()) {
            Some((state, folder)) => room(&format!("{} (not made yet)", state.display()), &folder),
            None => Health::Broken
                .of("store", "there is no folder to make it in")
                .with_remedy("set XDG_STATE_HOME to a folder that you can write"),
        };
        return [finding].into_iter().chain(abandoned).collect();
    };
    let usable = obstacle(&path.join("jobs/processes"));
    let graph = store.graph().err().map(|error| {
        let file = path.join("graph.json");
        let remedy = format!("mend {}, or remove it and declare the graph again", file.display());
        Health::Broken.of("store", error).with_remedy(remedy)
    });
    let usable = usable.unwrap_or_else(|| room(&path.to_string_lossy(), &path));
    [usable]
        .into_iter()
        .chain(privacy(&path))
        .chain(exposure(&path))
        .chain(graph)
        .chain(abandoned)
        .collect()
}

/// The stores of other workspaces, which have gone. They are the person's business.
fn abandoned(context: &Context) -> Option<Finding> {
    let all = context.store.abandoned(false).ok().filter(|_| context.actor == Actor::Human)?;
    let (first, more) = all.split_first()?;
    let more = if more.is_empty() { String::new() } else { format!(" (and {} more)", more.len()) };
    let (path, workspace) = (first.path.display(), first.workspace.display());
    let detail = format_args!("{path} is kept for a while, as {workspace} has moved or gone{more}");
    Some(Health::Ok.of("store", detail))
}

/// What keeps this user from making records in `folder`.
fn obstacle(folder: &Path) -> Option<Finding> {
    let shown = folder.display();
    if !folder.is_dir() {
        let finding = Health::Broken.of("store", format_args!("{shown} is no folder"));
        return Some(finding.with_remedy("move it out of the way"));
    }
    let errno = access(folder, AccessFlags::R_OK | AccessFlags::W_OK | AccessFlags::X_OK).err()?;
    let user = os::user_and_group().0;
    let remedy = match folder.metadata() {
        _ if errno == nix::Error::EROFS => "mount it for writing".to_owned(),
        Ok(found) if found.uid() != user => format!("run Okami as its owner, uid {}", found.uid()),
        _ => format!("run `chmod u+rwx {}`", word(folder)),
    };
    let finding = Health::Broken.of("store", format_args!("cannot use {shown}: {}", errno.desc()));
    Some(finding.with_remedy(remedy))
}

fn privacy(store: &Path) -> Option<Finding> {
    store.metadata().ok().filter(|found| found.is_dir() && found.mode() & 0o077 != 0)?;
    let detail = format_args!("{} is open to other users", store.display());
    Some(
        Health::Warning
            .of("store", detail)
            .with_remedy(format_args!("run `chmod 700 {}`", word(store))),
    )
}

fn exposure(store: &Path) -> Option<Finding> {
    let detail = "it lies in /tmp, where a confined job can change approvals and the graph";
    let remedy = "set XDG_STATE_HOME to a folder elsewhere, and move the store there";
    store.starts_with("/tmp").then(|| Health::Warning.of("store", detail).with_remedy(remedy))
}

// The widths of these counts differ from system to system.
#[allow(clippy::useless_conversion)]
fn room(name: &str, folder: &Path) -> Finding {
    let Ok(disk) = statvfs(folder) else { return Health::Ok.of("store", name) };
    let bytes = u64::from(disk.blocks_available()).saturating_mul(disk.fragment_size().into());
    let free = match bytes {
        ..1_000_000_000 => format!("{name} has {} MB free", bytes / 1_000_000),
        _ => format!("{name} has {} GB free", bytes / 1_000_000_000),
    };
    // A file system that keeps no such count gives a total of none.
    let lacks_files = disk.files() > 0 && u64::from(disk.files_available()) < LEAST_FILES;
    let finding = match bytes {
        _ if lacks_files => Health::Broken.of("store", format_args!("{name} has no inodes left")),
        _ if disk.blocks() == 0 => return Health::Ok.of("store", name),
        ..LEAST_BYTES => Health::Broken.of("store", format_args!("{name} is on a full disk")),
        LEAST_BYTES..FEW_BYTES => Health::Warning.of("store", free),
        _ => return Health::Ok.of("store", free),
    };
    finding.with_remedy(
        "make room; `okami process clean --ttl-hours 0` removes every finished process",
    )
}

/// `path` as a shell takes it.
fn word(path: &Path) -> String {
    shell_line([&*path.to_string_lossy()]).unwrap_or_default()
}
