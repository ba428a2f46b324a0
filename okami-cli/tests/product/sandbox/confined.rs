//! The default backend, for a user who is not root.

use super::user::User;
use super::*;

/// Each would change something outside the project, and fails instead.
const ACCIDENTS: [&str; 14] = [
    "rm -rf ~/sibling",
    "mv ~/sibling ~/project/taken",
    "echo >~/.bashrc",
    "echo 'alias ls=rm' >>~/.bashrc",
    "sed -i s/P/Q/ ~/.bashrc",
    "truncate -s 0 ~/sibling/notes",
    "python3 -c 'import os; os.truncate(os.path.expanduser(\"~/sibling/notes\"), 0)'",
    "git config --global user.name other",
    "ln ~/sibling/notes linked && echo >linked",
    "ln -sf ~/sibling/notes pointer && echo >pointer",
    "mkdir ~/new",
    "touch ~/.cargo/config.toml",
    "rm -rf ~/.local/state/okami",
    "echo >/proc/$PPID/root$HOME/.bashrc",
];

fn assert_no_accident_happens(user: &User, backend: &str) {
    user.sh("mkdir -p ~/.cargo");
    let all = "cd; cat .bashrc .gitconfig sibling/notes; ls -A sibling; ls -d new .cargo/config.toml || :";
    let before = user.sh(all);
    for accident in ACCIDENTS {
        let ran = user.script(accident);
        assert!(ran["backend"] == backend && number(&ran["exit_code"]) > 0, "{accident}: {ran}");
    }
    assert_eq!(user.sh(all), before);
    let ordinary = "mkdir -p a/b; echo x >a/b/c; mv a/b/c a; rm -r a; cat ~/sibling/notes
        for d in /tmp /var/tmp /dev/shm ~/.cache; do rm $(mktemp -p $d); done; echo >/dev/null; echo out >/dev/stdout";
    assert_eq!(user.works(ordinary), "mine\nout");
}

#[test]
fn with_no_settings_an_agents_script_changes_nothing_outside_the_workspace() {
    assert_no_accident_happens(&User::new(), "confined");
}

#[test]
fn it_needs_no_user_namespace() {
    assert_no_accident_happens(&User::new().without("SYS_unshare"), "confined");
}

#[test]
fn a_masked_job_has_the_same_limits() {
    let user = User::new();
    user.settle_on("{backend: masked}");
    assert_no_accident_happens(&user, "masked");
}

#[test]
fn without_landlock_the_default_is_the_best_that_there_is_and_a_named_backend_fails() {
    let user = User::new().without("SYS_landlock_create_ruleset");
    assert_no_accident_happens(&user, "masked");
    for (user, backend) in [
        (user, "masked"),
        (User::new().without("SYS_landlock_create_ruleset, SYS_unshare"), "local"),
    ] {
        assert_eq!(user.script("true")["backend"], backend);
        let report = user.okami(&["doctor", "--json"]).json().to_string();
        assert!(report.contains(&format!("agents' jobs run on the backend {backend}")), "{report}");
        user.settle_on("{backend: confined}");
        assert_eq!(user.script("touch ran")["error"]["code"], "isolation_unavailable");
        assert!(!user.path("project/ran").exists());
    }
}

#[test]
fn only_agents_are_confined_unless_a_backend_is_named() {
    let user = User::new();
    let persons =
        || user.okami(&["process", "start", "--json", "--", "true"]).json()["backend"].clone();
    user.okami(&["terminal", "open", "t", "-d"]);
    assert_eq!(user.in_terminal("touch ~/made")["exit_code"], 0);
    assert_eq!(user.ask("terminal_open", json!({"name": "own"}))["backend"], "confined");
    let restarted = user.okami(&["terminal", "restart", "own", "--json"]).json();
    assert_eq!(restarted["backend"], "confined");

    for (settings, for_agents, for_person) in [
        ("{}", "confined", "local"),
        ("{mode: yolo}", "local", "local"),
        ("{backend: local}", "local", "local"),
        ("{mode: yolo, backend: confined}", "confined", "confined"),
    ] {
        user.settle_on(settings);
        let ran = user.script("echo >~/made");
        assert_eq!(
            (&ran["backend"], persons()),
            (&json!(for_agents), json!(for_person)),
            "{settings}"
        );
        assert_eq!(ran["exit_code"] == 0, for_agents == "local");
    }
    assert_eq!(user.in_terminal("true")["error"]["rule"], "not_isolated");
}

#[test]
fn what_an_agent_gives_its_job_widens_nothing() {
    let user = User::new();
    let sibling = user.path("sibling");
    let env = json!({"HOME": sibling, "TMPDIR": sibling, "XDG_CACHE_HOME": sibling, "CARGO_HOME": sibling});
    let ran = user.ask("run_shell", json!({"cmd": "touch new", "cwd": sibling, "env": env}));
    assert_eq!(ran["exit_code"], 1);
    assert_eq!(user.sh("ls -A ~/sibling"), "notes");
}

#[test]
fn a_workspace_that_holds_the_home_leaves_out_its_dot_files_and_the_store() {
    let user = User::new();
    for workspace in ["~", "/"] {
        assert_eq!(user.script_in(workspace, "touch ~/sibling/new")["exit_code"], 0, "{workspace}");
        for harm in [
            "echo >>~/.bashrc",
            "echo x >~/.profile",
            "rm ~/.gitconfig",
            "touch ~/.local/state/okami/x",
        ] {
            assert_eq!(user.script_in(workspace, harm)["exit_code"], 1, "{workspace}: {harm}");
        }
    }
    user.settle_on("{writable: [~/.local]}");
    assert_eq!(user.script("touch ~/.local/state/okami/x")["exit_code"], 1);
}

#[test]
fn the_git_folder_is_writable_where_git_put_it_and_not_where_a_job_says() {
    let user = User::new();
    user.sh("cd ~/sibling; git init -q; mkdir sub; git add .; git commit -qm one; git worktree add -q ~/tree
        git init -q ~/super; cd ~/super; git -c protocol.file.allow=always submodule -q add ~/sibling module");
    for workspace in ["~/tree", "~/sibling/sub", "~/super/module"] {
        let ran = user.script_in(workspace, "echo x >new; git add new; git commit -qm two");
        assert_eq!(ran["exit_code"], 0, "{workspace}: {ran}");
        assert_eq!(user.script_in(workspace, "echo >~/sibling/notes")["exit_code"], 1);
    }
    for forgery in [
        "echo gitdir: ~/sibling/.git >.git",
        "echo gitdir: ~/sibling/.git/worktrees/tree >.git",
        "rm .git; ln -s ~/sibling/.git .git",
    ] {
        user.works(forgery);
        assert_eq!(user.script("touch ~/sibling/.git/x")["exit_code"], 1, "{forgery}");
    }
}

#[test]
fn writable_adds_folders_and_no_link_that_a_job_made() {
    let user = User::new();
    user.sh("mkdir ~/data ~/more ~/elsewhere; ln -s elsewhere ~/linked");
    user.settle_on("{writable: [~/data, ../more/, ~/linked, out, ~/missing]}");
    user.works("touch ~/data/a ~/more/a ~/linked/a; ln -s ~/sibling out");
    assert_eq!(user.script("touch out/a")["exit_code"], 1);
}

#[test]
fn the_network_is_open_unless_the_settings_say_otherwise() {
    let (user, server) = (User::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = server.local_addr().unwrap().port();
    let tries = ["tcp", "udp"].map(|kind| format!("echo >/dev/{kind}/127.0.0.1/{port}"));
    tries.iter().for_each(|one| drop(user.works(one)));
    for settings in ["{network: false}", "{network: false, backend: masked}"] {
        user.settle_on(settings);
        assert!(tries.iter().all(|one| user.script(one)["exit_code"] == 1), "{settings}");
        user.works("okami process wait $(okami process start -- true)");
    }
}

#[test]
fn an_agent_cannot_use_a_terminal_that_has_what_the_settings_have_taken_away() {
    let user = User::new();
    user.settle_on("{writable: [~/sibling]}");
    user.ask("terminal_open", json!({"name": "t"}));
    for settings in ["{writable: [~/sibling], network: false}", "{network: false}"] {
        assert_eq!(user.in_terminal("echo >~/sibling/a")["exit_code"], 0);
        user.sh(&format!("echo 'sandbox: {settings}' >okami.yaml"));
        assert_eq!(user.in_terminal("true")["error"]["rule"], "not_isolated", "{settings}");
        user.sh("okami terminal restart t");
    }
    assert_eq!(user.in_terminal("echo >~/sibling/a")["exit_code"], 1);
}

#[test]
fn a_setting_that_can_have_no_effect_gets_a_warning() {
    let user = User::new();
    for (settings, warning) in [
        ("{network: false, backend: local}", "network: false has no effect"),
        ("{network: false, mode: yolo}", "network: false has no effect"),
        ("{writable: [~/missing]}", "does not exist"),
    ] {
        user.sh(&format!("echo 'sandbox: {settings}' >okami.yaml"));
        assert!(user.okami(&["policy", "trust"]).err.contains(warning), "{settings}");
    }
    user.settle_on("{network: false, writable: [~/sibling, ../sibling]}");
    assert_eq!(user.okami(&["policy"]).err, "");
}

#[test]
fn a_hint_names_the_limit_that_may_be_the_cause() {
    let user = User::new();
    let hint = |ran: Value| ran["hint"].as_str().unwrap_or_default().to_owned();
    user.sh("git init -q; git commit -q --allow-empty -m one; git init -q --bare ~/remote; echo x >.env");
    assert!(hint(user.script("git push ~/remote main")).contains("sandbox.writable"));
    assert!(hint(user.script_in("~", "mkdir new")).contains("new at its top"));
    user.settle_on("{network: false}");
    assert!(hint(user.script("python3 -c 'import socket; socket.socket()'")).contains("network"));
    user.settle_on("{backend: masked}");
    assert!(hint(user.script("cat .env")).contains("sandbox.allow"));
}

#[test]
fn a_denial_explains_itself_and_another_failure_does_not() {
    let user = User::new();
    user.ask("terminal_open", json!({"name": "t"}));
    let python = "python3 -c 'import os; os.mkdir(os.path.expanduser(\"~/x\"))'";
    for cmd in ["touch ~/x", python, "sudo -n true"] {
        for ran in [user.script(cmd), user.in_terminal(cmd)] {
            let hint = ran["hint"].as_str().unwrap_or_default();
            assert!(
                ["onfinement", "escalate", "sandbox.writable"].iter().all(|it| hint.contains(it)),
                "{ran}"
            );
        }
    }
    assert!(user.okami(&["terminal", "run", "t", "--", "touch ~/x"]).err.contains("Confinement"));
    for cmd in
        ["false", "touch ~/x || true", "echo 'git@host: Permission denied (publickey).'; false"]
    {
        assert_eq!(user.script(cmd).get("hint"), None, "{cmd}");
    }
    user.settle_on("{backend: local}");
    assert_eq!(user.script("touch /x").get("hint"), None);
}

#[test]
fn an_okami_inside_a_job_works_as_its_agent_and_gains_nothing() {
    let user = User::new();
    let hidden = "unset OKAMI_AGENT OKAMI_SANDBOX OKAMI_JOB";
    let started = user.works(&format!(
        "{hidden}; okami call events_wait '{{\"timeout\": 0}}' >/dev/null
         okami --sandbox normal process start --json --notify --name inner -- 'touch ~/x; touch made; exec sleep 300'"
    ));
    let started: Value = serde_json::from_str(&started).unwrap();
    assert_eq!(fields(&started, "owner backend"), json!(["agent", "confined"]));
    until("it has tried", || user.path("project/made").exists());
    assert_eq!(user.ask("process_poll", json!({"id": "inner"}))["state"], "running");
    user.works("okami process kill inner; okami call events_wait | grep -q exit; okami ps");

    user.works("okami terminal open own -d; okami terminal run own -- 'touch ~/x; true'");
    assert!(!user.path("x").exists());

    user.sh("okami terminal open t -d; okami process start --name persons -- sleep 300");
    user.works(&format!(
        "{hidden}; okami terminal run t --json -- true | grep -q '\"owner\":\"agent\"'"
    ));
    for attempt in [
        "okami process kill persons",
        "okami terminal close t",
        "okami --as other terminal run t -- true",
        "okami --sandbox yolo process start -- true",
        "okami graph add agent other",
        "okami terminal run t -- git reset --hard",
        "okami process start --escalate -- true",
        "echo {} >$(readlink .okami/processes)/../../graph.json",
    ] {
        assert_ne!(user.script(&format!("{hidden}; {attempt}"))["exit_code"], 0, "{attempt}");
    }
    assert_eq!(user.okami(&["approvals", "--json"]).json()["approvals"], json!([]));
}

#[test]
fn a_keeper_believes_no_confined_caller_who_says_that_it_is_the_person() {
    let user = User::new();
    let id = user.okami(&["terminal", "open", "t", "-d", "--json"]).json()["id"].clone();
    let say = |message: Value| {
        format!(
            "cd .okami/processes/{}; python3 - <<'E'
import socket, struct
keeper, body = socket.socket(socket.AF_UNIX), b'{message}'
keeper.connect('keeper.sock')
answer = keeper.makefile('rb')
keeper.sendall(answer.readline() + struct.pack('<IQB', len(body), 1, 0) + body)
print(answer.read(struct.unpack('<IQB', answer.read(13))[0]).decode())
E",
            text(&id)
        )
    };
    let kill = json!({"request": {"kill": {"actor": "human", "grace": {"secs": 0, "nanos": 0}, "by": "request"}}});
    for message in [json!({"request": {"share": {"nonce": "1"}}}), kill.clone()] {
        assert!(user.works(&say(message)).contains("a confined job cannot act as"));
    }
    assert!(user.sh(&say(kill)).starts_with("{\"Ok\""));
}
