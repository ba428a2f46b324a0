//! Reading and writing files for a host.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::libc;
use okami_core::{ErrorCode, ReadFile};

use crate::support::*;

#[test]
fn a_file_comes_back_as_it_was_written_and_keeps_its_mode_and_links() {
    let (s, bytes) = (Scratch::new(), Vec::from_iter((0..=255).cycle().take(1 << 20)));
    let name = "new/-a 'b' $(c)\n*";
    s.agent.write_file(name, &bytes).unwrap();
    assert!(fs::read(s.root().join(name)).unwrap() == bytes);
    assert!(s.agent.read_file(name).unwrap() == bytes);
    assert!(s.agent.read_file(ReadFile::new(s.root().join(name)).redacted(true)).unwrap() == bytes);

    s.bash("echo longer >script; chmod 750 script; ln script hard; ln -s script soft; ln -s to/be made");
    s.agent.write_file("soft", "x").unwrap();
    s.agent.write_file("made", "").unwrap();
    assert_eq!(s.bash("cat hard to/be; readlink soft made").out, "xscript\nto/be\n");
    assert_eq!(fs::metadata(s.root().join("script")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_failure_has_the_systems_number_and_nothing_blocks() {
    let s = Scratch::new();
    s.bash("mkdir folder; echo four >file; mkfifo fifo; ln -s loop loop");
    let cases = [
        ("folder", libc::EISDIR),
        ("file/below", libc::ENOTDIR),
        ("loop", libc::ELOOP),
        ("fifo", libc::ENXIO),
        ("none/../file", libc::ENOENT),
    ];
    for (path, errno) in cases {
        assert_eq!(s.agent.read_file(path).unwrap_err().errno(), Some(errno), "{path}");
        assert_eq!(s.agent.write_file(path, "x").unwrap_err().errno(), Some(errno), "{path}");
    }
    assert_eq!(s.agent.write_file("new/", "x").unwrap_err().errno(), Some(libc::EISDIR));
    let fresh = Scratch::new();
    assert!(
        fresh.agent.read_file("none").is_err() && fresh.root().read_dir().unwrap().count() == 0
    );
    let code = |file: ReadFile| s.agent.read_file(file).unwrap_err().code();
    assert_eq!(code("none".into()), ErrorCode::NotFound);
    assert_eq!(code("/dev/zero".into()), ErrorCode::Io);
    assert_eq!([code("".into()), code("a\0".into())], [ErrorCode::InvalidArgument; 2]);
    assert_eq!(code(ReadFile::new("file").max_bytes(4)), ErrorCode::LimitExceeded);
    assert_eq!(s.agent.read_file(ReadFile::new("file").max_bytes(5)).unwrap(), b"four\n");
}
