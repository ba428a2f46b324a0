//! A copy of the program in a container that has only busybox: no libc, no loader and no users.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use crate::support::{OKAMI, Ran, Scratch, run};

const ENTRY: &str = "sam:x:54321:54321::/home:/bin/sh";

/// Runs a script as user 54321 with no `HOME`, beside these files. `None` if there is no engine.
fn in_busybox(files: &[(&str, &str)], script: &str) -> Option<Ran> {
    let Ok(image) = std::env::var("OKAMI_TEST_IMAGE") else {
        let skipped = "*** SKIPPED a test of the static program: no docker engine ***";
        return writeln!(std::io::stderr(), "{skipped}").ok().and(None);
    };
    let s = Scratch::new();
    let mut docker = s.command("docker");
    docker.args("run --rm --init --network=none --user 54321:54321".split(' '));
    docker.args("--tmpfs /tmp:mode=1777 --tmpfs /home:uid=54321".split(' '));
    docker.arg(format!("--volume={OKAMI}:/bin/okami:ro"));
    for (place, text) in files {
        s.write(&place[1..], text);
        let file = s.root().join(&place[1..]);
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
        docker.arg(format!("--volume={}:{place}:ro", file.display()));
    }
    let script = format!("unset HOME; cd /tmp; mkdir w; cd w; {script}");
    Some(run(docker.args([&image, "timeout", "60", "sh", "-ec", &script])))
}

/// Where the store of a new workspace is made, with these files in the container.
fn assert_store_is_in(folder: &str, files: &[(&str, &str)]) {
    let script = "okami process start -- true >/dev/null; readlink .okami/processes";
    if let Some(ran) = in_busybox(files, script) {
        assert!(ran.out.starts_with(folder), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn it_keeps_a_job_past_its_host_for_a_user_with_no_entry() {
    let script = r#"
        job='until [ -e go ]; do sleep 0.05; done; echo survived; exit 7'
        sh -c 'okami process start --name job -- "$0" >/dev/null; kill -KILL $$' "$job" || touch go
        okami process wait job"#;
    if let Some(ran) = in_busybox(&[], script) {
        assert_eq!((ran.code, &*ran.out), (7, "survived\n"), "{}", ran.err);
    }
}

#[test]
fn a_home_is_found_in_the_passwd_file() {
    let passwd = format!("root:x:0:0::/root:/bin/sh\nnonsense\n{ENTRY}\n");
    assert_store_is_in("/home/.local/state/okami/", &[("/etc/passwd", &passwd)]);
}

#[test]
fn the_home_of_a_user_in_a_directory_service_is_found_by_getent() {
    let getent = format!("#!/bin/sh\n[ \"$*\" = '-- passwd 54321' ] && echo '{ENTRY}'\n");
    let files = [("/etc/nsswitch.conf", "passwd: files sss\n"), ("/usr/bin/getent", &getent)];
    assert_store_is_in("/home/.local/state/okami/", &files);
}

#[test]
fn a_user_whom_getent_does_not_know_has_a_store_with_no_home() {
    assert_store_is_in("/tmp/okami-54321/", &[("/usr/bin/getent", "#!/bin/sh\nexit 2\n")]);
}
