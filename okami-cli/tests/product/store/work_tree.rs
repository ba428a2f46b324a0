//! What happens to a work tree or a home does not happen to the jobs, their logs or the graph.

use std::os::unix::fs::{MetadataExt, chown};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

const NOBODY: u32 = 65534;

/// A user who is not root, with a scratch home. Scripts start in the workspace `$W`, within it.
struct User {
    home: PathBuf,
    is_root: bool,
    _folder: tempfile::TempDir,
}

impl User {
    fn new() -> User {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let is_root = home.metadata().unwrap().uid() == 0;
        // The build's own folder may be closed to other users.
        let install = r#"mkdir "$1/bin" && { ln "$0" "$1/bin/okami" || cp "$0" "$1/bin/okami"; }"#;
        assert_eq!(run(Command::new("sh").args(["-c", install, OKAMI]).arg(&home)).code, 0);
        if is_root {
            chown(&home, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let user = User { home, is_root, _folder: folder };
        user.run("mkdir $W; echo \"PS1='$ '\" >~/.bashrc");
        user
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("setpriv");
        if self.is_root {
            command.args([
                &format!("--reuid={NOBODY}"),
                &format!("--regid={NOBODY}"),
                "--clear-groups",
            ]);
        }
        command.args(["bash", "--norc", "-ec", &format!("[ ! -d $W ] || cd $W; {script}")]);
        command.current_dir(&self.home).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", self.home.display()));
        command.env("HOME", &self.home).env("W", self.home.join("w"));
        command
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let ran = run(&mut self.command(script));
        assert_eq!(ran.code, 0, "{script}: {}{}", ran.out, ran.err);
        ran.out.trim().to_owned()
    }

    /// What it prints, which may be an error.
    #[track_caller]
    fn json(&self, script: &str) -> Value {
        run(&mut self.command(script)).json()
    }

    /// Starts the job `job`, which ends with 7 once there is a file `~/go`. Returns its description.
    fn start_job(&self) -> Value {
        let cmd = format!("echo first-$((6 * 7)); {}; echo last; exit 7", gate("~/go"));
        self.run(&format!("okami process start --as agent --name job --notify -- '{cmd}'"));
        self.run("okami process wait job --pattern first -t 60");
        self.json(r#"okami call process_poll '{"id": "job"}'"#)
    }

    /// Lets it end, and demands its exit code and all its output.
    #[track_caller]
    fn finish_job(&self, workspace: &str) {
        let wait = r#"call process_wait '{"id": "job", "timeout": 60}'"#;
        let waited = self.json(&format!("touch ~/go; okami -w {workspace} {wait}"));
        assert_eq!(fields(&waited, "exit_code output"), json!([7, "first-42\nlast"]));
    }

    /// Opens the terminal `main`, which the agent `reviewer` may only read.
    fn open_guarded_terminal(&self) {
        self.run(
            "okami terminal open main -d --shell bash; okami graph add agent reviewer
             okami graph connect reviewer main --guardrail terminal_read_only",
        );
    }

    #[track_caller]
    fn assert_guarded(&self) {
        let refused = self.json("okami terminal run main --as reviewer --json -- true");
        assert_eq!(refused["error"]["code"], "read_only", "{refused}");
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let end = "chmod -R u+w ~/w*; touch ~/go; for w in ~/w*; do okami -w $w terminal close main || :; done";
        let _ = self.command(end).output();
    }
}

#[test]
fn git_clean_takes_no_job_terminal_log_or_graph() {
    let user = User::new();
    user.run("git init -q $W; mkdir $W/sub; touch $W/sub/kept; git add sub");
    let job = user.start_job();
    user.open_guarded_terminal();
    user.run("okami terminal run main -- 'kept=yes'");
    // A job whose record is deleted ends after some seconds, so this one's end shows that they have passed.
    let doomed = user.json(r#"okami call process_start '{"cmd": "sleep 300"}'"#);
    let record = user.run(&format!("realpath .okami/processes/{}", text(&doomed["id"])));
    user.run(&format!("git -C $W clean -qfdx; [ ! -e .okami ]; rm -r {record}"));
    until("the doomed job has ended", || !is_alive(number(&doomed["keeper_pid"])));

    assert_eq!(user.run("cd sub; okami terminal run main -- 'echo $kept'"), "yes");
    user.assert_guarded();
    let log = format!("cat .okami/processes/{}/log/*.txt; git status --short", text(&job["id"]));
    assert_eq!(user.run(&log), "first-42\nA  sub/kept");
    user.finish_job("$W");
}

#[test]
fn a_copy_has_the_graph_and_cannot_touch_the_originals_jobs() {
    let user = User::new();
    let job = user.start_job();
    user.open_guarded_terminal();
    // The second time, the original is not where its store last saw it.
    for (copy, more) in [("~/w1", ":"), ("~/w2", "mv $W ~/w-moved")] {
        user.run(&format!("cp -a $W {copy}; {more}"));
        let killed =
            user.json(&format!("okami -w {copy} process kill {} --json", text(&job["id"])));
        assert_eq!(killed["error"]["code"], "not_found");
        assert!(user.run(&format!("okami -w {copy} graph")).contains("terminal_read_only"));
        user.run(&format!("okami -w {copy} process start --name job -- true"));
    }
    user.finish_job("~/w-moved");
}

#[test]
fn a_wait_for_events_and_an_mcp_server_go_on_after_a_move() {
    let user = User::new();
    user.start_job();
    let spawn = |script| {
        Owned(user.command(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    };
    let mut waiter = spawn(r#"exec okami call --as agent events_wait '{"timeout": 60}'"#);
    let mut server = spawn("exec okami mcp --full");
    let mut call = mcp_client(&mut server);
    assert_eq!(call("process_list", json!({}))["processes"][0]["name"], "job");
    until("it waits", || is_watching(waiter.0.id()));

    user.run("mv $W ~/w-moved; mkdir $W");
    assert_eq!(call("process_list", json!({}))["processes"][0]["name"], "job");
    let moved = user.home.join("w-moved");
    assert_eq!(call("run_shell", json!({"cmd": "pwd -P"}))["output"], moved.to_str().unwrap());
    user.finish_job("~/w-moved");
    let page: Value = serde_json::from_reader(waiter.0.stdout.take().unwrap()).unwrap();
    assert_eq!(fields(&page["events"][0], "kind exit_code"), json!(["exit", 7]));
    assert_eq!(user.json("okami ps --json")["processes"], json!([]));
}

#[test]
fn a_workspace_that_is_copied_away_and_removed_keeps_its_records() {
    let user = User::new();
    user.start_job();
    user.finish_job("$W");
    // As `mv` does it between two file systems.
    user.run("cp -a $W ~/w-moved; cd; rm -r $W");
    user.finish_job("~/w-moved");
    user.run("rm -r ~/w-moved/.okami");
    user.finish_job("~/w-moved");
}

#[test]
fn a_read_only_work_tree_costs_no_exit_code_and_grep_finds_no_log() {
    let user = User::new();
    user.start_job();
    user.run("chmod -R a-w $W");
    user.finish_job("$W");
    assert_eq!(user.run("grep -r first-42 $W || echo none"), "none");
    let fresh = r#"mkdir -m 500 ~/w1; okami -w ~/w1 call run_shell '{"cmd": "exit 3"}'"#;
    assert_eq!(user.json(fresh)["exit_code"], 3);
    assert_eq!(user.json("okami -w ~/w1 ps --json")["processes"][0]["exit_code"], 3);
}

#[test]
fn with_a_read_only_home_the_store_goes_to_var_tmp() {
    let user = User::new();
    let script = r#"mount --bind ~/shared /var/tmp; mount -t tmpfs -o ro none ~/locked; HOME=~/locked
        okami process start --name job -- "exit 7" >/dev/null; okami process wait job >/dev/null || echo $?
        readlink .okami/processes"#;
    let out = user.run(&format!("mkdir ~/shared ~/locked; unshare -Urm bash -ec '{script}'"));
    assert!(out.starts_with("7\n/var/tmp/okami-0/"), "{out}");
}

#[test]
fn a_host_with_another_home_finds_the_same_store() {
    let user = User::new();
    user.start_job();
    let listed = user.json("mkdir ~/other; HOME=~/other okami ps --json");
    assert_eq!(fields(&listed["processes"][0], "name state"), json!(["job", "running"]));
    user.finish_job("$W");
}

#[test]
fn the_graph_outlasts_a_home_that_is_thrown_away() {
    let user = User::new();
    user.open_guarded_terminal();
    user.run("okami terminal close main");
    until("it is removed", || run(&mut user.command("rm -r ~/.local/state")).code == 0);
    user.run("okami terminal open main -d --shell bash");
    user.assert_guarded();
}

#[test]
fn the_graph_lies_outside_all_that_a_job_needs_to_write() {
    let user = User::new();
    user.open_guarded_terminal();
    user.run("echo '{\"format\": 1, \"nodes\": [], \"connections\": []}' >$W/.okami/graph.json");
    user.assert_guarded();
    let store = user.run("realpath $W/.okami/processes/../..");
    user.run(&format!("chmod a-w {store} {store}/*.* {store}/.. $W/.okami"));
    user.start_job();
    user.finish_job("$W");
    let events = user.json("okami call --as agent events_wait");
    let edited = user.json("okami graph add agent intruder --json");
    user.run(&format!("chmod u+w {store} {store}/.."));
    assert_eq!(
        (&events["events"][0]["exit_code"], &edited["error"]["code"]),
        (&json!(7), &json!("io"))
    );
}

#[test]
fn the_policy_refuses_to_change_the_store() {
    let user = User::new();
    user.open_guarded_terminal();
    let store = user.run("realpath $W/.okami/processes/../..");
    let rule = |cmd: &str| {
        user.json(&format!("okami policy check --json -- '{cmd}'"))["error"]["rule"].take()
    };
    for cmd in
        [&format!("echo >{store}/graph.json"), &format!("rm -r {store}/jobs"), "rm -rf ~/.local"]
    {
        assert_eq!(rule(cmd), "okami_files", "{cmd}");
    }
    for cmd in [&format!("cat {store}/graph.json"), "rm -rf ~/.local/state/other", "touch ~/.local"]
    {
        assert_eq!(rule(cmd), Value::Null, "{cmd}");
    }
}

#[test]
fn the_store_of_a_workspace_that_is_gone_is_removed_in_time() {
    let user = User::new();
    let make = |name: &str| {
        let start =
            format!("mkdir ~/{name}; cd ~/{name}; okami call run_shell '{{\"cmd\": \"true\"}}'");
        let keeper = number(&user.json(&start)["keeper_pid"]);
        until("its keeper has gone", || !is_alive(keeper));
        user.run(&format!("realpath ~/{name}/.okami/processes/../.."))
    };
    let (gone, back) = (make("w1"), make("w2"));
    user.run("rm -r ~/w1; mv ~/w2 ~/w3");
    let removed = || user.json("okami clean --json")["removed"].take();
    assert_eq!(removed(), json!([]));
    user.run(&format!("touch -d '40 days ago' {gone}/missed {back}/missed; okami -w ~/w3 ps"));
    let removed = removed();
    assert_eq!(fields(&removed[0], "kind path"), json!(["abandoned_store", gone]));
    assert_eq!(removed.as_array().unwrap().len(), 1);
    user.run(&format!("[ ! -e {gone} ]; [ ! -e {back}/missed ]"));
}
