//! Records what five real programs send to a terminal, as they work on this repository.

use std::io::{Read, Write};
use std::path::Path;

use super::streams::Stream;
use crate::Result;
use crate::peers::Bare;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Each is a line for bash, in which `$1` is the repository.
const PROGRAMS: [(&str, &str); 5] = [
    // With every pedantic lint, for a build that has coloured warnings as well as a progress bar.
    (
        "cargo",
        r#"cd "$1" && CARGO_TARGET_DIR=$OLDPWD/target cargo clippy --locked -p okami-core -- -W clippy::pedantic"#,
    ),
    ("git", r#"git -C "$1" --no-pager log -p --color -n 100"#),
    ("top", "top -d 0.02 -n 300"),
    (
        "tqdm",
        r#"python3 -m venv venv && venv/bin/pip install tqdm >/dev/null 2>&1 && for n in $(seq 20); do
            seq 300 | venv/bin/tqdm --total 300 --desc "epoch $n" --mininterval 0 --miniters 1 >/dev/null; done"#,
    ),
    (
        "vim",
        r#"cat "$1"/okami-core/src/session/*.rs >all.rs && vim --clean -n -c 'set number cursorline' all.rs"#,
    ),
];

/// Paging, scrolling, searching and typing.
const VIM_KEYS: [&str; 12] = [
    "\x06",
    "\x06",
    "\x05",
    "\x05",
    "\x19",
    "j",
    "w",
    "\x04",
    "/self\r",
    "n",
    "Alet x = 1;\x1bl",
    "u",
];

pub(super) fn record() -> Result<Vec<Stream>> {
    let folder = tempfile::tempdir()?;
    let record = |&(name, line): &(&str, &str)| {
        let bytes = output_of(name, line, folder.path())?;
        Ok(Stream { name: name.into(), text: String::from_utf8_lossy(&bytes).into_owned() })
    };
    PROGRAMS.iter().map(record).collect()
}

fn output_of(name: &str, line: &str, folder: &Path) -> Result<Vec<u8>> {
    const SUCCESS: &str = "recorded";
    // Cargo needs its real home.
    let script = format!("export HOME=$2 LC_ALL=C.UTF-8; {line} && printf {SUCCESS}");
    let home = std::env::var("HOME")?;
    let mut program = Bare::spawn(&["bash", "-c", &script, name, REPOSITORY, &home], folder)?;
    let mut bytes = Vec::new();
    std::thread::scope(|scope| {
        if name == "vim" {
            scope.spawn(|| {
                for keys in VIM_KEYS.iter().cycle().take(1200).chain(&[":qa!\r"]) {
                    // As a key that is held down. With more keys waiting, vim would not draw.
                    std::thread::sleep(std::time::Duration::from_millis(20));
                    let _ = program.keys.write_all(keys.as_bytes());
                }
            });
        }
        program.output.read_to_end(&mut bytes)
    })?;
    let recording = bytes.strip_suffix(SUCCESS.as_bytes());
    Ok(recording.ok_or_else(|| format!("{name} failed; is it installed?"))?.to_vec())
}
