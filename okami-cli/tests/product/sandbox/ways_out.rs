//! Each way out that a refusal suggests, run for real: it passes, works and loses nothing.

use super::*;

/// Untracked, and most of them ignored.
const PRECIOUS: [&str; 9] = [
    ".env",
    "okami.yaml",
    "okami.local.yaml",
    "src/.env.local",
    "build/deep/.env",
    "kept/.env",
    "my certs/it's [1].key",
    "vault/prod.tfstate",
    "src/credentials.json",
];

impl Host {
    /// A repository with precious files and junk, in which a job runs.
    fn in_repository() -> (Host, String) {
        let host = Host::new("");
        PRECIOUS.iter().for_each(|name| host.s.write(name, "# precious\n"));
        host.s.write("okami.local.yaml", "# precious\nsandbox: {protect: ['*.tfstate']}");
        host.s.write(".gitignore", ".okami\nkept/\n.env*\nokami.local.yaml\nbuild/\nout/\n*.o\n");
        for name in ["src/main.c", "src/.env.test", "kept/a", "src/main.o", "out/app", "junk"] {
            host.s.write(name, "x");
        }
        let init = "git init -q && git config user.name a && git config user.email a@b.c && \
            git add -f .gitignore src/main.c src/.env.test kept/a && git commit -qm one";
        assert_eq!(run(host.command("sh").args(["-c", init])).code, 0);
        let id = host.start(json!({"cmd": "echo up; sleep 300"}));
        host.s.matched(&id, "up");
        (host, id)
    }

    #[track_caller]
    fn refusal_of(&self, cmd: &str) -> String {
        let checked = self.okami(&["policy", "check", "--json", "--", cmd]).json();
        assert_eq!(checked["allowed"], false, "{cmd}");
        text(&checked["error"]["message"]).to_owned()
    }

    /// What a refusal has between backquotes.
    #[track_caller]
    fn suggestions(&self, cmd: &str) -> Vec<String> {
        self.refusal_of(cmd).split('`').skip(1).step_by(2).map(String::from).collect()
    }

    fn has(&self, name: &str) -> bool {
        self.s.root().join(name).exists()
    }

    #[track_caller]
    fn assert_nothing_lost(&self, id: &str, after: &str) {
        for name in PRECIOUS {
            let content = std::fs::read_to_string(self.s.root().join(name)).unwrap_or_default();
            assert!(content.contains("precious"), "{name} is lost to {after}");
        }
        assert_eq!(fields(&self.s.poll(id), "state output"), json!(["running", "up"]), "{after}");
    }
}

#[test]
fn what_git_is_told_to_spare_is_all_that_is_precious() {
    for (cmd, gone) in [
        ("git clean -fdx", "junk out src/main.o"),
        ("git clean -ffdx -e .okami", "junk out src/main.o"),
        ("git clean -fx", "junk src/main.o"),
        ("git clean -fdx src build", "src/main.o"),
        ("cd src && git clean -fdx", "src/main.o"),
        ("git clean -fdX", "out src/main.o"),
        ("git clean -fdX ':!.okami' ':!build'", "out src/main.o"),
        ("git clean -fX -e '!.env'", "src/main.o"),
        ("git -C src clean -fdX", "src/main.o"),
        ("git stash --all", "junk out/app src/main.o"),
        ("cd src && git stash push -a -m note", "junk out/app src/main.o"),
    ] {
        let (host, id) = Host::in_repository();
        let fixed = format!("{cmd} {}", host.suggestions(cmd)[0]);
        let ran = host.shell(&fixed);
        assert_eq!(ran[0], 0, "{fixed}: {ran}");
        host.assert_nothing_lost(&id, &fixed);
        assert!(!gone.split(' ').any(|name| host.has(name)), "{fixed}: {ran}");
    }
}

#[test]
fn with_too_many_secrets_to_list_git_is_given_patterns_or_folders() {
    let (host, id) = Host::in_repository();
    (0..40).for_each(|number| host.s.write(&format!("src/{number}.key"), "x"));
    let fixed = format!("git clean -fdx {}", host.suggestions("git clean -fdx")[0]);
    assert!(host.refusal_of("git clean -fdX").contains("name only the folders that should go"));
    assert_eq!(host.shell("git clean -fdX out"), json!([0, "Removing out/"]));
    assert_eq!(host.shell(&fixed)[0], 0);
    host.assert_nothing_lost(&id, &fixed);
    assert!(host.has("src/39.key") && !host.has("junk"));
}

#[test]
fn an_environment_file_can_be_loaded_and_its_names_listed_as_suggested() {
    let (host, secret) = (Host::new(""), made_up(24));
    let content = format!("PORT=4711\nAPI_TOKEN={secret}\n");
    host.s.write(".env", &content);
    host.s.write("my app/.env", &content);
    for cmd in ["cat .env", "cd 'my app' && less .env"] {
        let [load, list] = &host.suggestions(cmd)[..] else { panic!("{cmd}") };
        assert_eq!(host.shell(&format!("{load}; printenv PORT")), json!([0, "4711"]));
        assert_eq!(host.shell(list), json!([0, "PORT=\nAPI_TOKEN="]));
    }
    assert!(host.refusal_of("F=.env").contains("set the variable in the same command"));
    assert_eq!(host.shell("F=.env sh -c '. ./$F; echo $PORT'"), json!([0, "4711"]));

    host.s.write(".env.example", "PORT=\n");
    let refusal = host.refusal_of("cp .env.example .env");
    assert!(refusal.contains("use another name") && !refusal.contains("example"), "{refusal}");
    assert_eq!(host.shell("cp .env.example .env.local && cp -n .env.example .env; :")[0], 0);
    assert_eq!(std::fs::read_to_string(host.s.root().join(".env")).unwrap(), content);

    assert!(refusal.contains("sandbox.allow"));
    host.s.settle_on("sandbox: {allow: [.env]}");
    assert_eq!(host.shell("head -1 .env"), json!([0, "PORT=4711"]));
    host.assert_not_stored(&[&secret]);
}

#[test]
fn a_key_can_be_made_and_given_to_a_program_as_suggested() {
    let host = Host::new("");
    let make = "mkdir -p ~/.ssh && ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id && ssh-keygen -qt ed25519 -N '' -f key.pem";
    assert_eq!(host.shell(make), json!([0, ""]));
    assert!(host.refusal_of(make).contains("could be lost"));
    assert!(host.refusal_of("cat ~/.ssh/id").contains("name one with -i"));
    let settings =
        host.shell("ssh -T -F none -G -i ~/.ssh/id host | grep -c '^identityfile .*/id$'");
    assert_eq!(settings, json!([0, "1"]));
    assert!(host.refusal_of("cat key.pem").contains("give its path to the program"));
    assert_eq!(
        host.shell("chmod 600 key.pem && ssh-keygen -yf key.pem | cut -c-11"),
        json!([0, "ssh-ed25519"])
    );
}

#[test]
fn a_variable_that_is_written_as_suggested_stops_the_command_if_it_is_empty() {
    let (host, id) = Host::in_repository();
    let root = host.s.root().display().to_string();
    let cmd = format!("rm -rf {root}/$FOLDER");
    let fixed = cmd.replace("$FOLDER", &host.suggestions(&cmd)[0]);
    assert_ne!(host.shell(&fixed)[0], 0);
    assert_eq!(
        host.call("run_shell", json!({"cmd": fixed, "env": {"FOLDER": "out"}}))["exit_code"],
        0
    );
    assert!(host.refusal_of(&format!("rm -rf {root}/$(true; cat none)")).contains("${NAME:?}"));
    assert_ne!(host.shell(&format!("NAME=$(cat none); rm -rf {root}/${{NAME:?}}"))[0], 0);
    host.call("terminal_open", json!({"name": "t", "shell": "fish"}));
    let in_fish = format!("{} {cmd}", host.suggestions(&cmd)[1]);
    assert_eq!(host.in_terminal(&in_fish), json!([1, ""]));
    assert_eq!(host.in_terminal("set -g FOLDER junk; true")[0], 0);
    assert_eq!(host.in_terminal(&in_fish), json!([0, ""]));
    assert!(!host.has("out") && !host.has("junk"));
    host.assert_nothing_lost(&id, &fixed);
}

#[test]
fn the_home_cannot_be_removed_though_the_workspace_is_elsewhere() {
    let host = Host::new("").with("API_TOKEN", "set");
    host.s.write("../home/notes", "x");
    for cmd in ["rm -rf ~/", "rm -rf ~/$UNSET", "rm -rf \"$HOME/$UNSET\"/*", "cd; rm -rf *"] {
        assert!(host.refusal_of(cmd).contains("(rule home)"), "{cmd}");
    }
    assert_eq!(host.okami(&["policy", "check", "--", "rm -rf ~/notes ~/$API_TOKEN"]).code, 0);
    // Behind a mask, a variable with a secret's name is not set.
    host.s.write("okami.yaml", "sandbox: {backend: masked}");
    assert!(host.refusal_of("rm -rf ~/$API_TOKEN").contains("(rule home)"));
}

#[test]
fn the_store_can_be_cleaned_and_left_out_as_suggested() {
    let (host, id) = Host::in_repository();
    let ended = host.call("run_shell", json!({"cmd": "true"}))["id"].clone();
    let clean = host.suggestions("rm -rf .okami")[0].replace("okami", OKAMI);
    assert_eq!(host.shell(&clean), json!([0, "Nothing to remove."]));
    let ran = host.shell(&format!("{clean} --ttl-hours 0"));
    assert!(ran[0] == 0 && !host.s.folder_of(text(&ended)).exists(), "{ran}");
    assert!(host.refusal_of("rm -rf *").contains("name only what should go"));
    let root = host.s.root().display();
    assert_eq!(
        host.shell(&format!("rm -rf {root}/out && cat okami.yaml")),
        json!([0, "# precious"])
    );
    host.assert_nothing_lost(&id, &clean);
}
