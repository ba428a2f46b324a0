//! Links the program statically to glibc, so that a copy of it runs in any container. Where that
//! does not work, as without `libc.a`, it is linked as usual.
//!
//! `OKAMI_LINK=static` makes that an error, and `OKAMI_LINK=dynamic` does not try.
//!
//! Rust's own switch, `crt-static`, holds for a whole build, and rules out the macros and shared
//! libraries in it. So the linker is shown a folder in which each shared library that Rust asks for
//! is a script that names the archives.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const STAND_INS: [(&str, &str); 7] = [
    ("c", "-l:libc.a -l:libgcc.a -l:libgcc_eh.a"),
    ("dl", "-l:libdl.a"),
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("m", "-l:libm.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

pub(crate) fn statically(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=OKAMI_LINK");
    let wish = env::var("OKAMI_LINK").unwrap_or_default();
    if !["", "static", "dynamic"].contains(&&*wish) {
        println!("cargo::error=OKAMI_LINK is {wish:?}; use static or dynamic");
    }
    let target = env::var("TARGET").unwrap_or_default();
    if wish == "dynamic" || !target.contains("-linux-gnu") {
        return Ok(());
    }

    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    for (library, archives) in STAND_INS {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})\n"))?;
    }
    let (dlsym, passwd) = (folder.join("dlsym.c"), folder.join("passwd.c"));
    fs::write(&dlsym, include_str!("dlsym.c"))?;
    fs::write(&passwd, include_str!("passwd.c"))?;
    let arguments = [
        "-static-pie",
        &format!("-L{}", folder.display()),
        "-Wl,--wrap=dlsym,--wrap=getpwuid_r,--wrap=getpwnam_r",
        // The linker is a C compiler. The library comes again for what these files need of it.
        "-fPIE",
        &dlsym.display().to_string(),
        &passwd.display().to_string(),
        "-lc",
    ];

    let Err(cause) = try_out(&folder, &target, &arguments) else {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
        return Ok(());
    };
    let level = if wish == "static" { "error" } else { "warning" };
    println!("cargo::{level}=`okami` will not be static, so it will not run in every container.");
    println!("cargo::{level}=That takes glibc's libc.a, which may be in a package `glibc-static`.");
    for line in cause.to_string().lines().filter(|line| line.len() < 300).take(10) {
        println!("cargo::{level}={line}");
    }
    Ok(())
}

/// Links a small program in the same way, and runs it if it is for this machine.
fn try_out(folder: &Path, target: &str, arguments: &[&str]) -> io::Result<()> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { std::thread::spawn(std::env::home_dir).join().unwrap(); }")?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(&source).arg("-o").arg(&program).args(["--target", target, "-Cstrip=symbols"]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    run(rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}"))))?;
    if env::var("HOST").is_ok_and(|host| host == target) {
        run(&mut Command::new(&program))?;
    }
    Ok(())
}

fn run(command: &mut Command) -> io::Result<()> {
    let ran = command.output()?;
    if ran.status.success() {
        return Ok(());
    }
    Err(io::Error::other(format!("{}\n{}", ran.status, String::from_utf8_lossy(&ran.stderr))))
}
