//! Each way in which the far side cannot be used has an error that names it.

use super::*;

#[track_caller]
fn refusal(far: &OverSsh, args: &[&str]) -> String {
    let ran = far.okami(&[args, &["--json"]].concat());
    assert_eq!(
        (ran.code, &ran.json()["error"]["code"]),
        (1, &json!("disconnected")),
        "{}",
        ran.out
    );
    text(&ran.json()["error"]["message"]).to_owned()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// The start of okami, as if for a processor that there is not.
fn foreign_program(s: &Scratch) -> String {
    let mut start = std::fs::read(OKAMI).unwrap()[..8192].to_vec();
    start[18..20].copy_from_slice(&[0xee, 0xee]);
    s.write("foreign", start);
    assert_eq!(s.bash("chmod +x foreign").code, 0);
    s.root().join("foreign").to_str().unwrap().to_owned()
}

#[test]
fn a_missing_program_is_installed_and_only_by_one_that_runs_there() {
    let far = OverSsh::bare(&needs!("OKAMI_TEST_SSH"));
    let install = format!("run okami install {}", far.address);
    assert_says(&refusal(&far, &["ps"]), &["is not installed", &install]);

    let foreign = foreign_program(&far.s);
    std::fs::copy(&foreign, far.program()).unwrap();
    assert_says(&refusal(&far, &["ps"]), &[".local/bin/okami does not run on Linux", "--program"]);

    assert_eq!(
        far.okami(&["install", &far.address]).out.trim_end(),
        far.program().to_str().unwrap()
    );
    assert_says(
        &refusal(&far, &["install", &far.address, "--program", &foreign]),
        &["cannot install", "does not run on Linux"],
    );
    assert_eq!(far.okami(&["exec", "--", "pwd"]).out.trim_end(), far.s.root().to_str().unwrap());
    assert_eq!(far.program().parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn another_release_is_named() {
    let far = OverSsh::bare(&needs!("OKAMI_TEST_SSH"));
    let mut program = std::fs::read(OKAMI).unwrap();
    let protocol = regex::bytes::Regex::new(r" \(protocol \d\)").unwrap();
    for end in Vec::from_iter(protocol.find_iter(&program).map(|it| it.end())) {
        program[end - 2] = b'0';
    }
    far.s.write("other", program);
    // A file that this process has written could still be open in another test's fork.
    assert_eq!(run(far.s.command("install").arg("other").arg(far.program())).code, 0);
    assert_says(
        &refusal(&far, &["ps"]),
        &["it has okami", "(protocol 0), and this is", "run okami install"],
    );

    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/format-1/okami");
    assert_eq!(run(far.s.command("ln").args(["-sf", released]).arg(far.program())).code, 0);
    assert_says(&refusal(&far, &["ps"]), &["older than this one", "run okami install"]);
}

#[test]
fn a_banner_is_quoted_as_plain_text() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    // Whichever the login shell is, this runs before the program.
    std::fs::remove_file(far.program()).unwrap();
    let script = format!(
        "#!/bin/sh\nprintf 'Welcome\\n\\033[2Jto the box'; echo noise >&2; exec {OKAMI} \"$@\""
    );
    far.s.write("noisy", script);
    assert_eq!(run(far.s.command("install").arg("noisy").arg(far.program())).code, 0);
    assert_says(
        &refusal(&far, &["ps"]),
        &["prints \"Welcome [2Jto the box\" before", "start-up files"],
    );
}

#[test]
fn a_login_that_fails_a_closed_port_and_a_missing_folder_are_told_apart() {
    let mut far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let missing = Workspace::remote(&format!("{}/none", far.address)).unwrap_err();
    assert!(
        missing.code() == ErrorCode::NotFound && missing.message().starts_with("ssh://"),
        "{missing}"
    );

    let no_ssh = run(far.s.command(OKAMI).env("PATH", "/nowhere").args(["-w", &far.address, "ps"]));
    assert_says(&no_ssh.err, &["cannot run ssh", "PATH"]);

    far.address = far.address.replace("ssh://", "ssh://no-such-user@");
    assert_says(&refusal(&far, &["ps"]), &["Permission denied", "with no question"]);
    far.network.set(Weather::Down);
    assert_says(&refusal(&far, &["ps"]), &["ssh says", "Connection"]);
    assert_eq!(far.network.connections(), 2);
}

#[test]
fn arguments_that_the_far_side_cannot_read_fail_only_their_call() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let (person, deep) = (far.open(), (0..200).fold(json!(0), |inner, _| json!([inner])));
    let refusal = person.call("run_shell", json!({"cmd": "true", "x": deep})).unwrap_err();
    assert_says(refusal.message(), &["nested too deeply"]);
    assert_eq!(stdout(&person, "echo on"), "on\n");
}
