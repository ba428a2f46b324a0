//! Builds the page of `okami web` with Node, for the program to embed. Without Node, the page's
//! files are left empty.
//!
//! `OKAMI_PAGE=required` makes that an error, and `OKAMI_PAGE=skip` does not try.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const OUTPUTS: [&str; 2] = ["page.js", "page.css"];

pub(crate) fn bundle(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=OKAMI_PAGE");
    let wish = env::var("OKAMI_PAGE").unwrap_or_default();
    if !["", "required", "skip"].contains(&&*wish) {
        println!("cargo::error=OKAMI_PAGE is {wish:?}; use required or skip");
    }
    // Clippy has a folder of its own, and makes no program.
    if wish != "skip" && env::var_os("CLIPPY_ARGS").is_none() {
        for input in ["src", "build.js", "package-lock.json"] {
            println!("cargo::rerun-if-changed=page/{input}");
        }
        let Err(cause) = build(out) else { return Ok(()) };
        let level = if wish == "required" { "error" } else { "warning" };
        for line in format!("`okami web` will have no page: {cause}").lines().take(20) {
            println!("cargo::{level}={line}");
        }
    }
    OUTPUTS.iter().try_for_each(|name| fs::write(out.join(name), ""))
}

fn build(out: &Path) -> io::Result<()> {
    let (page, installed) = (Path::new("page").canonicalize()?, out.join("installed-lock.json"));
    let lock = fs::read(page.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        fs::write(out.join("package-lock.json"), &lock)?;
        fs::write(out.join("package.json"), fs::read(page.join("package.json"))?)?;
        let flags = ["--omit=dev", "--ignore-scripts", "--prefer-offline", "--fetch-retries=0"];
        run(Command::new("npm").args(["ci", "--no-audit"]).args(flags).current_dir(out))?;
        fs::write(installed, lock)?;
    }
    // Beside the packages, so that it finds them.
    fs::write(out.join("build.js"), fs::read(page.join("build.js"))?)?;
    run(Command::new("node").arg("build.js").args([&page, out]).current_dir(out))
}

fn run(command: &mut Command) -> io::Result<()> {
    let name = command.get_program().display().to_string();
    let ran = command.output().map_err(|error| {
        io::Error::other(format!(
            "cannot run {name} ({error}); it takes Node 20 or later, with npm"
        ))
    })?;
    if ran.status.success() {
        return Ok(());
    }
    Err(io::Error::other(format!("{name} failed\n{}", String::from_utf8_lossy(&ran.stderr))))
}
