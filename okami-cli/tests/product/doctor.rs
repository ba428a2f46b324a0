//! `okami doctor`, on set-ups that are really broken.

use std::io::Write;
use std::os::unix::net::UnixListener;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::*;

/// A workspace with a home, a temporary folder and a docker socket of its own.
struct Patient(Scratch);

struct Report(Value);

impl Patient {
    fn new() -> Patient {
        let s = Scratch::new();
        s.write("../tmp/.keep", "");
        s.write("../home/.zshenv", "skip_global_compinit=1");
        // With this folder there, fish does not start on indexing the manual.
        s.write("../home/.local/share/fish/generated_completions/none", "");
        Patient(s)
    }

    /// Runs a script in which `doctor` runs it, after any program that it is given.
    fn run(&self, script: &str) -> Ran {
        self.0.bash(&format!(
            r#"unset ZDOTDIR ENV DOCKER_CONTEXT CONTAINER_HOST ${{!XDG_*}}; engine=$DOCKER_HOST; top=${{PWD%/*}}
            export HOME=$top/home TMPDIR=$top/tmp SHELL=bash DOCKER_HOST=unix://$top/socket
            doctor() {{ "$@" $OKAMI doctor --json; }}; export -f doctor; {script}"#
        ))
    }

    #[track_caller]
    fn examine(&self, script: &str) -> Report {
        let ran = self.run(script);
        let report = ran.json();
        assert_eq!(ran.code, i32::from(report["ok"] != true), "{report:#}");
        for one in report["findings"].as_array().unwrap() {
            let is_wrong = one["health"] == "broken" || one["health"] == "warning";
            assert!(!is_wrong || one["remedy"].is_string(), "{one}");
        }
        assert_eq!(self.0.bash("ls ../tmp | grep okami").out, "");
        Report(report)
    }
}

impl Report {
    /// Demands a finding whose detail or remedy has `words`.
    #[track_caller]
    fn has(&self, health: &str, subject: &str, words: &str) -> &Report {
        let is_it = |one: &Value| {
            fields(one, "health subject") == json!([health, subject])
                && format!("{} {}", text(&one["detail"]), one["remedy"]).contains(words)
        };
        let found = self.0["findings"].as_array().unwrap().iter().any(is_it);
        assert!(found, "no {health} {subject} with {words:?} in {:#}", self.0);
        self
    }

    #[track_caller]
    fn passes(&self) -> &Report {
        assert_eq!(self.0["ok"], true, "{:#}", self.0);
        self
    }
}

#[test]
fn a_sound_machine_passes_without_docker_and_nothing_is_left_behind() {
    let p = Patient::new();
    p.0.write("../home/.bashrc", "echo $$ > ~/shell");
    let report = p.examine("doctor");
    report.passes().has("ok", "keeper", OKAMI).has("ok", "masked", "").has("skipped", "docker", "");
    for (shell, words) in [("bash", "(the default)"), ("zsh", "5."), ("fish", " at /"), ("sh", "")]
    {
        report.has("ok", shell, words);
    }
    assert_eq!(p.0.root().read_dir().unwrap().count(), 0);
    assert!(!is_alive(p.0.bash("cat ../home/shell").out.trim().parse().unwrap()));

    let printed = p.run("$OKAMI doctor --sandbox read-only");
    assert!(printed.code == 0 && printed.out.ends_with("\nAll is well.\n"), "{}", printed.out);
}

#[test]
fn a_keeper_that_is_missing_or_is_another_program_is_broken() {
    let p = Patient::new();
    for keeper in ["/nowhere/okami", "/bin/true"] {
        let report = p.examine(&format!("OKAMI_KEEPER={keeper} doctor"));
        report.has("broken", "keeper", "unset OKAMI_KEEPER").has("skipped", "shell", "");
    }
    p.examine("TMPDIR=/nowhere doctor").has("broken", "keeper", "set TMPDIR");
}

#[test]
fn a_keeper_that_hangs_is_given_up() {
    let p = Patient::new();
    p.0.write("../hang", "#!/bin/sh\nexec cat >/dev/null");
    p.examine("chmod +x ../hang; OKAMI_KEEPER=../hang doctor").has("broken", "keeper", "no answer");
}

#[test]
fn bad_settings_are_named_and_the_rest_is_still_checked() {
    let p = Patient::new();
    p.0.write("okami.yaml", "sandbox: {mode: \"lax\\e[2J\"}");
    p.examine("doctor").has("broken", "settings", "okami.yaml: sandbox.mode").has("ok", "bash", "");
    let printed = p.run("$OKAMI doctor").out;
    assert!(printed.ends_with("1 thing to mend.\n") && !printed.contains('\x1b'), "{printed}");

    p.0.write("okami.yaml", "sandbox: {mod: yolo}");
    p.0.write("okami.local.yaml", "");
    let report = p.examine("doctor");
    report.passes().has("warning", "settings", "sandbox.mod").has("ok", "settings", "local.yaml");
}

#[test]
fn rc_files_that_exit_hang_or_start_another_program_are_found_out() {
    let p = Patient::new();
    p.0.write("../home/.bashrc", "echo no licence; exit");
    p.0.write("../home/.zshrc", "echo $$ > ~/shell; echo fetching; sleep 300");
    p.0.write("../home/.config/fish/config.fish", "exec cat");
    p.examine("doctor")
        .has("broken", "bash", "ended by itself")
        .has("warning", "zsh", "last showed \"fetching\"")
        .has("warning", "fish", "marked prompt");
    assert!(!is_alive(p.0.bash("cat ../home/shell").out.trim().parse().unwrap()));
}

#[test]
fn the_remedy_for_an_rc_file_works_and_an_odd_shell_is_a_warning() {
    let p = Patient::new();
    p.0.write("../home/.bashrc", "[ -n \"$OKAMI_JOB\" ] || exec cat");
    let report = p.examine("unset OKAMI_JOB; SHELL=/nowhere doctor");
    report.passes().has("warning", "shell", "set SHELL").has("ok", "bash", "(the default)");
    p.examine("SHELL=/bin/cat doctor").passes().has("warning", "cat", "no hooks");
}

#[test]
fn damaged_records_lost_jobs_and_silent_keepers_are_named() {
    let p = Patient::new();
    let s = &p.0;
    let [damaged, lost, stopped, cut_off] =
        ["true", "sleep 300", "sleep 300", "sleep 300"].map(|cmd| s.start(json!({"cmd": cmd})));
    s.exited(&damaged);
    s.kill_keeper(&lost);
    p.examine("doctor").passes().has("warning", "records", &format!("okami process kill {lost}"));

    let keeper = number(&s.poll(&stopped)["keeper_pid"]);
    signal(keeper, Signal::SIGSTOP);
    std::fs::remove_file(s.folder_of(&cut_off).join("keeper.sock")).unwrap();
    s.write(&format!(".okami/processes/{damaged}/record.json"), "{");
    std::fs::write(s.store().join("graph.json"), "{").unwrap();
    s.write(&format!(".okami/processes/{lost}/keeper.log"), "it had trouble\n");
    p.examine("doctor")
        .has("broken", "records", &format!("{damaged} cannot be read"))
        .has("broken", "records", &format!("kill -CONT {keeper}"))
        .has("broken", "records", "does not answer")
        .has("ok", "records", &format!("{lost}/keeper.log"))
        .has("broken", "store", "graph.json");
}

#[test]
fn a_store_that_is_full_locked_or_open_is_found_out() {
    let p = Patient::new();
    let full =
        "mount -t tmpfs -o size=1m,mode=700 none ~/.local; cat /dev/zero >~/.local/fill; doctor";
    p.examine(&format!("unshare -rm bash -c '{full}'")).has("broken", "store", "full disk");
    let lock = "$OKAMI graph add agent a >/dev/null; chmod 505 .okami/processes/{,../..}";
    p.examine(&format!("{lock}; doctor unshare --map-user=1000 --map-group=1000"))
        .has("broken", "store", "chmod u+rwx")
        .has("warning", "store", "chmod 700");
    p.run("chmod 700 .okami/processes/{,../..}");
}

#[test]
fn an_old_kernel_is_a_warning() {
    Patient::new().examine("doctor setarch --uname-2.6").has("warning", "kernel", "5.11");
}

#[test]
fn a_backend_that_cannot_start_is_broken_only_if_the_settings_ask_for_it() {
    let p = Patient::new();
    let no_namespaces = "unshare -r bash -c 'echo 0 >/proc/sys/user/max_user_namespaces; doctor'";
    p.examine(no_namespaces).passes().has("skipped", "masked", "user namespaces");
    p.0.write("okami.yaml", "sandbox: {backend: masked}");
    p.examine(no_namespaces).has("broken", "masked", "user.max_user_namespaces");

    p.0.write("okami.yaml", "sandbox: {backend: docker}");
    let _never_answers = UnixListener::bind(p.0.root().with_file_name("socket")).unwrap();
    p.examine("doctor").has("broken", "docker", "sandbox.backend");
}

#[test]
fn docker_needs_its_image_and_then_runs_a_job() {
    let Ok(image) = std::env::var("OKAMI_TEST_IMAGE") else {
        let note = "*** SKIPPED the doctor on docker: no engine; scripts/test starts one ***";
        return writeln!(std::io::stderr(), "{note}").unwrap();
    };
    let p = Patient::new();
    p.0.write("okami.yaml", "sandbox: {backend: docker, image: absent}");
    p.examine("DOCKER_HOST=$engine doctor").has("broken", "docker", "docker pull absent");
    p.0.write("okami.yaml", format!("sandbox: {{backend: docker, image: {image}}}"));
    p.examine("DOCKER_HOST=$engine doctor").passes().has("ok", "docker", &image);
}
