//! Everyday tools under the default confinement, each from a home in which it has never run.

use std::net::TcpListener;
use std::os::fd::OwnedFd;

use super::user::User;
use super::*;
use crate::terminals::remote::Server;

const A_COMMIT: &str = "git init -q; echo 1 >a; git add a; git commit -qm one";

fn in_target(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("target").join(name)
}

/// With pnpm and uv, which `scripts/install-tools` has fetched.
fn with_tools() -> User {
    let user = User::new();
    user.provide(&in_target("tools"), "tools");
    user
}

#[track_caller]
fn assert_no_complaint(output: &str) {
    let complaints =
        regex::Regex::new("(?i)denied|error|warn|unable|can ?not|can't|failed").unwrap();
    assert!(!complaints.is_match(output), "{output}");
}

#[test]
fn git_commits_rebases_stashes_and_makes_worktrees() {
    let output = User::new().works(&format!(
        "{A_COMMIT}; git switch -qc topic; echo 2 >b; git add b; git commit -qm two
         git switch -q main; echo 3 >c; git add c; git commit -qm three
         git switch -q topic; GIT_SEQUENCE_EDITOR=true git rebase -qi main
         echo 4 >a; touch d; git stash -qu; git stash pop -q; git gc -q
         tree=$(mktemp -d); git worktree add -q $tree main; git -C $tree commit -q --allow-empty -m four
         git worktree remove $tree; git log --format=%s topic"
    ));
    assert_eq!(output, "two\nthree\none");
}

#[test]
fn git_pushes_over_ssh_and_to_a_local_server() {
    let (user, s) = (User::new(), Scratch::new());
    let (sshd, listener) = (Server::start(&s), TcpListener::bind("127.0.0.1:0").unwrap());
    let login = s.bash("git init -q --bare one.git; git init -q --bare two.git; id -un").out;
    let key = std::fs::read_to_string(s.root().join("user")).unwrap();
    user.sh(&format!("umask 77; mkdir ~/.ssh; echo '{key}' >~/.ssh/key; {A_COMMIT}"));
    user.works(&format!(
        "export GIT_SSH_COMMAND='ssh -F none -i ~/.ssh/key -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=$HOME/.ssh/known_hosts'
         export GIT_SSH_COMMAND=${{GIT_SSH_COMMAND/\\~/$HOME}}
         git push -q ssh://{}@127.0.0.1:{}{}/one.git main",
        login.trim(),
        sshd.port,
        s.root().display()
    ));

    let push = format!("git push -q git://{}/two.git main", listener.local_addr().unwrap());
    let mut daemon = s.command("git");
    daemon.args(["daemon", "--inetd", "--export-all", "--enable=receive-pack", "--base-path=."]);
    let served = std::thread::spawn(move || {
        let client = listener.accept().unwrap().0;
        daemon
            .stdin(OwnedFd::from(client.try_clone().unwrap()))
            .stdout(OwnedFd::from(client))
            .status()
    });
    user.works(&push);
    assert!(served.join().unwrap().unwrap().success());
    assert_eq!(
        s.bash("for one in *.git; do git -C $one log --format=%s main; done").out,
        "one\none\n"
    );
}

#[test]
fn npm_and_pnpm_install_a_package_and_run_a_dev_server() {
    let user = with_tools();
    user.works(
        r#"mkdir lib; cd lib; echo '{"name": "lib", "version": "1.0.0"}' >package.json; echo 'module.exports = 42' >index.js; npm pack"#,
    );
    for tool in ["npm", "pnpm"] {
        let output = user.works(&format!(
            r#"mkdir {tool}; cd {tool}; echo '{{"name": "app", "scripts": {{"dev": "node server.js"}}}}' >package.json
            echo 'const server = require("http").createServer((_, out) => out.end("" + require("lib")))
                  server.listen(0, "127.0.0.1", () => console.log("on", server.address().port))' >server.js
            {tool} install --offline ../lib/lib-1.0.0.tgz"#
        ));
        assert_no_complaint(&output);
        let server =
            user.ask("process_start", json!({"cmd": format!("{tool} run dev"), "cwd": tool}));
        let up =
            user.ask("process_wait", json!({"id": server["id"], "pattern": "^on ", "timeout": 60}));
        let fetch = format!(
            "node -e 'fetch(\"http://127.0.0.1:{}\").then(it => it.text()).then(console.log)'",
            &text(&up["line"])[3..]
        );
        assert_eq!(user.works(&fetch), "42");
    }
    // With another store, the person's next install would be refused.
    assert_eq!(user.works("cd pnpm; pnpm store path"), user.sh("cd pnpm; pnpm store path"));
}

#[test]
fn pip_and_uv_install_into_a_virtual_environment() {
    let output = with_tools().works(
        r#"mkdir lib-1.dist-info; echo 'answer = 42' >lib.py; touch lib-1.dist-info/RECORD
        printf 'Metadata-Version: 2.1\nName: lib\nVersion: 1\n' >lib-1.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >lib-1.dist-info/WHEEL
        python3 -m zipfile -c lib-1-py3-none-any.whl lib.py lib-1.dist-info; rm lib.py
        python3 -m venv one; one/bin/pip install -q --no-index lib-1-py3-none-any.whl
        uv venv -q two; uv pip install -q --offline -p two lib-1-py3-none-any.whl
        for venv in one two; do $venv/bin/python -c 'import lib; print(lib.answer)'; done"#,
    );
    assert_eq!(output, "42\n42");
}

#[test]
fn cargo_fetches_a_dependency_and_builds() {
    let user = User::new();
    let sysroot = run(Command::new("rustc").args(["--print", "sysroot"])).out;
    std::fs::create_dir(user.path("../rust")).unwrap();
    for part in ["bin", "lib"] {
        user.provide(&Path::new(sysroot.trim()).join(part), &format!("rust/{part}"));
    }
    let output = user.works(
        r#"cargo new -q --lib helper; git -C helper add .; git -C helper commit -qm one
        cargo new -q app; cd app; echo "helper = { git = 'file://$HOME/project/helper' }" >>Cargo.toml
        cargo run; ls ~/.cargo/git/db"#,
    );
    assert_no_complaint(&output);
    assert!(output.contains("Hello, world!\nhelper-"), "{output}");
}

#[test]
fn go_fetches_a_module_and_builds() {
    let output = User::new().works(
        r#"lib=example.com/lib; mkdir -p src/$lib@v1.0.0 proxy/$lib/@v app
        echo "module $lib" | tee src/$lib@v1.0.0/go.mod >proxy/$lib/@v/v1.0.0.mod
        echo 'package lib; const Answer = 42' >src/$lib@v1.0.0/lib.go
        echo '{"Version": "v1.0.0"}' >proxy/$lib/@v/v1.0.0.info; echo v1.0.0 >proxy/$lib/@v/list
        (cd src; python3 -c "import glob, zipfile
with zipfile.ZipFile('../proxy/$lib/@v/v1.0.0.zip', 'w') as all: [all.write(one) for one in glob.glob('$lib@*/*')]")
        export GOPROXY=file://$PWD/proxy GONOSUMDB=example.com GOFLAGS=-mod=mod GOSUMDB=off
        cd app; go mod init app; echo "package main; import \"$lib\"; func main() { println(lib.Answer) }" >main.go
        go get $lib@v1.0.0; go run ."#,
    );
    assert!(output.ends_with("\n42"), "{output}");
}

#[test]
fn make_builds_a_c_program() {
    let script = r#"echo 'int puts(const char *); int main() { puts("built"); }' >app.c; make -s -j2 app; ./app"#;
    assert_eq!(User::new().works(script), "built");
}

#[test]
fn vim_reads_the_users_settings_and_saves_with_no_question() {
    let user = User::new();
    user.sh("echo 'iabbrev hi hello' >~/.vimrc; echo '# old' >~/.viminfo");
    let id =
        user.ask("process_start", json!({"cmd": "vim notes", "interactive": true}))["id"].clone();
    until("vim shows", || {
        user.ask("process_poll", json!({"id": id}))["screen"].to_string().contains("notes")
    });
    user.ask("process_write", json!({"id": id, "data": "ihi \x1b:wq"}));
    let ended = user.ask("process_wait", json!({"id": id, "pattern": "ENTER", "timeout": 60}));
    until("vim has ended", || {
        let now = user.ask("process_poll", json!({"id": id}));
        assert_no_complaint(&format!("{} {}", now["output"], now["screen"]));
        now["exit_code"] == 0
    });
    assert_eq!(user.read("project/notes"), "hello \n", "{ended}");
}

#[test]
fn shells_read_their_rc_files_and_print_no_error_for_history_or_caches() {
    let fish4 = Some(in_target("shells/fish4/bin/fish")).filter(|path| path.exists());
    for (shell, is_newer) in [("bash", false), ("zsh", false), ("fish", false), ("fish", true)] {
        let user = User::new();
        match (is_newer, &fish4) {
            (true, Some(path)) => user.provide(path.ancestors().nth(2).unwrap(), "tools"),
            (true, None) => continue,
            _ => {}
        }
        user.sh(r#"cd; mkdir -p .config/fish; seq 3 | tee .bash_history >.zsh_history
            echo 'shopt -s histappend; PROMPT_COMMAND="history -a"; alias own="echo mine"' >>.bashrc
            echo 'PS1="P> " HISTFILE=~/.zsh_history SAVEHIST=9; setopt share_history; autoload -U compinit; compinit -u; alias own="echo mine"' >.zshrc
            echo 'set -U fish_greeting; function fish_prompt; printf "P> "; end; alias own "echo mine"' >.config/fish/config.fish"#);
        let opened = user.ask("terminal_open", json!({"name": "t", "shell": shell}));
        assert_eq!(fields(&opened, "backend input"), json!(["confined", "free"]), "{shell}");
        let ran = user.in_terminal("own; env | grep -c '^XDG_'");
        assert_eq!(ran["output"], "mine\n0", "{shell}: {ran}");
        user.ask("terminal_close", json!({"terminal": "t"}));
        assert_no_complaint(text(
            &user.ask("terminal_read", json!({"terminal": "t", "view": "buffer"}))["text"],
        ));

        let id =
            user.ask("process_start", json!({"cmd": shell, "interactive": true}))["id"].clone();
        let sees = |pattern| {
            until(pattern, || {
                user.ask("process_wait", json!({"id": id, "pattern": pattern}))["reason"]
                    == "matched"
            })
        };
        sees("P>");
        user.ask("process_write", json!({"id": id, "data": "own"}));
        sees("^mine");
        user.ask("process_write", json!({"id": id, "data": "exit"}));
        until("it has ended", || user.ask("process_poll", json!({"id": id}))["exit_code"] == 0);
        assert_no_complaint(text(&user.ask("process_log", json!({"id": id}))["text"]));
    }
}
