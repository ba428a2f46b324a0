//! The committed header is what cbindgen makes of the source, and the C tests use all of it.

use std::fs;
use std::path::Path;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn generated() -> String {
    let root = Path::new(CRATE);
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    // cbindgen takes the renamed pointer types for plain names, and puts a space after them.
    String::from_utf8(header).unwrap().replace("char * ", "char *").replace("void * ", "void *")
}

#[test]
fn header_is_current() {
    let path = Path::new(CRATE).join("include/okami.h");
    if std::env::var_os("OKAMI_BLESS").is_some() {
        fs::write(&path, generated()).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == generated(),
        "okami.h is stale; run OKAMI_BLESS=1 cargo test -p okami-c --test header"
    );
}

#[test]
fn c_tests_call_every_function() {
    let files = fs::read_dir(Path::new(CRATE).join("tests/c")).unwrap();
    let tests: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let header = generated();
    let uncalled: Vec<&str> = header
        .split([' ', '*', '\n'])
        .filter_map(|word| Some(&word[..=word.find('(')?]))
        .filter(|call| call.starts_with("okami_") && !call.contains(')') && !tests.contains(call))
        .collect();
    assert_eq!(uncalled, [""; 0]);
}
