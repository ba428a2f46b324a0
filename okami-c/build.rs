//! Tells the linker the shared library's installed name, and that it is never unloaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The number is the ABI's, not the release's. `scripts/install-c` has it too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libokami.so.0");
        // A session's threads can outlive its handle, so `dlclose` must leave their code mapped.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
