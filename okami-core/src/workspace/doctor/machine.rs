//! Checking what every job needs: the kernel, the keeper, the settings, and a store with room.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::sys::statvfs::statvfs;
use nix::sys::utsname::uname;
use nix::unistd::{AccessFlags, access};

use super::finding::{Finding, Health};
use super::trial::Trial;
use crate::workspace::context::Context;
use crate::{keeper, os, shell_line};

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
    let detail = format!("{source}: mode {}, backend {}", policy.mode, policy.backend);
    let warning =
        |text| Health::Warning.of("settings", text).with_remedy("correct that key, or remove it");
    let warnings = settings.warnings.iter().map(warning);
    [Health::Ok.of("settings", detail)].into_iter().chain(warnings).collect()
}

pub(super) fn store(context: &Context) -> Vec<Finding> {
    let processes = context.store.processes();
    let store = processes.parent().unwrap_or(&processes);
    // The first start makes what is missing, in the deepest of these that is there.
    let is_there = |path: &&Path| path.symlink_metadata().is_ok();
    let mut folders: Vec<&Path> = [store, &processes].into_iter().filter(is_there).collect();
    let privacy = folders.first().and_then(|store| privacy(store));
    let is_made = !folders.is_empty();
    if !is_made {
        folders.push(&context.root);
    }
    let name = format!("{}{}", store.display(), if is_made { "" } else { " (not made yet)" });
    let usable = folders.iter().find_map(|folder| obstacle(folder));
    let graph = context.store.graph().err().filter(|_| usable.is_none()).map(|error| {
        let remedy = format!(
            "mend {}, or remove it and declare the graph again",
            store.join("graph.json").display()
        );
        Health::Broken.of("store", error).with_remedy(remedy)
    });
    [usable.unwrap_or_else(|| room(&name, folders[0]))]
        .into_iter()
        .chain(privacy)
        .chain(graph)
        .collect()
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
    Some(finding.with_remedy(format_args!("{remedy}, or name another workspace")))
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
