//! Where a campaign takes place.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use okami_core::{List, Listing, OpenTerminal, ProcessInfo, Workspace};

pub(crate) const OKAMI: &str = env!("CARGO_BIN_EXE_okami");
pub(crate) const TERMINALS: usize = 20;
const ROOM: u128 = 300 << 20;

pub(crate) struct Site {
    pub(crate) folder: PathBuf,
    /// On the small disk.
    pub(crate) local: Workspace,
    /// For jobs in containers, if there is an engine. That cannot see the small disk.
    pub(crate) contained: Option<Workspace>,
}

impl Site {
    pub(crate) fn build() -> Site {
        let folder = PathBuf::from(std::env::var_os(crate::FOLDER).unwrap());
        for name in ["small", "ledger", "home/.local/share/fish/generated_completions"] {
            fs::create_dir_all(folder.join(name)).unwrap();
        }
        let mut mount = Command::new("mount");
        mount
            .args(["-t", "tmpfs", "-o", &format!("size={ROOM}"), "none"])
            .arg(folder.join("small"));
        assert!(mount.status().unwrap().success());
        fs::write(folder.join("home/.zshrc"), "").unwrap();
        fs::write(folder.join("home/.zshenv"), "skip_global_compinit=1").unwrap();
        if let Ok(image) = std::env::var("OKAMI_TEST_IMAGE") {
            let settings = format!("sandbox: {{backend: docker, image: '{image}:bash'}}");
            fs::create_dir(folder.join("contained")).unwrap();
            fs::write(folder.join("contained/okami.yaml"), settings).unwrap();
        }
        Site::find()
    }

    pub(crate) fn find() -> Site {
        let folder = PathBuf::from(std::env::var_os(crate::FOLDER).unwrap());
        let open = |name| Workspace::open(folder.join(name)).map(|one| one.with_keeper(OKAMI));
        Site { local: open("small").unwrap(), contained: open("contained").ok(), folder }
    }

    /// Keeps the same room on the small disk as the records pile up.
    pub(crate) fn make_room(&self) {
        let disk = nix::sys::statvfs::statvfs(self.local.root()).unwrap();
        let size =
            u128::from(disk.blocks() - disk.blocks_free()) * u128::from(disk.block_size()) + ROOM;
        let mut mount = Command::new("mount");
        mount.args(["-o", &format!("remount,size={size}"), "none"]).arg(self.local.root());
        assert!(mount.status().unwrap().success());
    }

    pub(crate) fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        [&self.local].into_iter().chain(&self.contained)
    }

    pub(crate) fn terminal(&self, number: usize) -> OpenTerminal {
        let home = self.folder.join("home");
        OpenTerminal::new(format!("t{number}"))
            .shell(["bash", "zsh", "dash", "fish"][number % 4])
            .size(80, 24)
            .env("HOME", home.to_str().unwrap())
    }
}

pub(crate) fn list(workspace: &Workspace) -> okami_core::Result<Listing> {
    workspace.list(List::new().limit(usize::MAX).max_chars(usize::MAX))
}

/// Those that have not ended, which takes no longer as the records pile up.
pub(crate) fn live(workspace: &Workspace) -> okami_core::Result<Vec<ProcessInfo>> {
    let mut all = workspace.list(List::new().limit(usize::MAX).finished(0))?.processes;
    all.retain(|one| !one.state.has_ended());
    Ok(all)
}
