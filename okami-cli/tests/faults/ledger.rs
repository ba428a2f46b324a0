//! What hosts were told, written down off the small disk, for the audit to hold Okami to.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    /// A start returned this id.
    Started { id: String },
    /// A host was about to kill this process.
    Killing { id: String },
    /// A process had this line in two reads, a second or more apart.
    Saw { id: String, number: u64, line: String },
    /// A process was shown as ended, in these words.
    Ended { id: String, state: String },
    /// A command was shown as started.
    Ran { terminal: String, command: String, cmd: String },
    /// What a host was told cannot be true.
    Wrong(String),
}

pub(crate) struct Ledger(File);

impl Ledger {
    pub(crate) fn open(folder: &Path) -> Ledger {
        let path = folder.join("ledger").join(std::process::id().to_string());
        Ledger(File::options().create(true).append(true).open(path).unwrap())
    }

    pub(crate) fn add(&self, entry: Entry) {
        let line = serde_json::to_string(&entry).unwrap() + "\n";
        (&self.0).write_all(line.as_bytes()).unwrap();
    }
}

pub(crate) fn entries(folder: &Path) -> Vec<Entry> {
    let files = fs::read_dir(folder.join("ledger")).unwrap();
    let texts: Vec<_> =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    // A host can be killed in the middle of its last line.
    let lines = texts.iter().flat_map(|text| text.split_inclusive('\n'));
    let whole = lines.filter(|line| line.ends_with('\n'));
    whole.map(|line| serde_json::from_str(line).unwrap()).collect()
}
