//! The hooks get into a shell whatever its rc files do, or an error says why not.

use std::os::unix::fs::PermissionsExt;

use super::*;

on_shells!([bash, bash44, bash53, zsh, fish, fish4, dash]:
    the_hooks_follow_an_exec_at_the_prompt,
    the_hooks_follow_the_rc_files_into_this_shell,
    the_owner_answers_a_question_of_the_rc_files,
    without_rc_none_of_the_persons_files_is_read_or_changed,
);
on_shells!([bash, bash44, bash50, bash51, bash53, zsh]: variables_that_are_read_only_stop_no_command);

fn assert_works(d: &Desk) {
    let ran = d.call("run", json!({"cmd": "echo in; sh -c 'exit 3'", "timeout": 60}));
    assert_eq!(fields(&ran, "exit_code output remote"), json!([3, "in", false]));
}

fn the_hooks_follow_an_exec_at_the_prompt(shell: &'static str) {
    let d =
        Desk::with_rc(shell, if shell == "zsh" { "autoload -U compinit; compinit -u" } else { "" });
    let (person, again) = (d.person(), format!("exec {}", program(shell)));
    for round in 0..2 {
        d.s.write("script", format!("echo {round} > started"));
        person.types(&format!("sh script; {again}\r"));
        d.until_file("started", &format!("{round}\n"));
        d.until_input("free");
        assert_works(&d);
    }
    person.types("echo half");
    d.until_input("human_typing");
    person.types("\x15exit\r");
    person.session.wait(DEADLINE);
    let history = d.s.bash("cat .bash_history .zsh_history .local/share/fish/fish_history").out;
    let shown = d.call("read", json!({"view": "buffer"}));
    assert!(
        !history.contains("__okami") && !text(&shown["text"]).contains("__okami"),
        "{history}{shown}"
    );
}

#[test]
fn nothing_is_typed_into_a_line_that_the_person_has_begun_in_a_new_shell() {
    let d = Desk::with_rc("bash", &format!("[ ! -e again ] || {}", gate("go")));
    let person = d.person();
    person.types("touch again; exec bash\r");
    person.sees_last("exec bash");
    d.until_file("again", "");
    person.types("echo 'open\r");
    person.sees("'open");
    d.s.write("go", "");
    person.sees_last("'open\n>");
    let error = d.attempt("run", json!({"cmd": "true"})).unwrap_err();
    assert!(error.message().contains("Ctrl-C"), "{error}");
    person.types("' > mine\r");
    d.until_file("mine", "open\n\n");
    person.sees_last("P>");
    person.types("\x03");
    d.until_input("free");
    assert_works(&d);
}

fn the_hooks_follow_the_rc_files_into_this_shell(shell: &'static str) {
    let outer = if shell == "bash" { "zsh" } else { "bash" };
    for exec in ["exec", ""] {
        let d = Desk::with_rc(outer, &format!("export FROM=rc; {exec} {}", program(shell)));
        assert_eq!(fields(&d.info(), "input foreground"), json!(["free", shell]));
        assert_works(&d);
        assert_eq!(d.result("cd /usr; echo $FROM"), json!([0, "rc"]));
        assert_eq!(d.info()["cwd"], "/usr");
        let id = d.start("sh -c 'echo up; exec sleep 60'");
        assert_eq!(d.call("cancel", json!({"command": id}))["state"], "cancelled");
        if exec.is_empty() {
            let person = d.person();
            d.until_input("free");
            person.types("exit\r");
            until("the first shell is back", || d.info()["foreground"] == outer);
            d.until_input("free");
            assert_works(&d);
        }
        d.call("close", json!({}));
    }
}

#[test]
fn the_hooks_get_past_a_system_file_that_sets_zdotdir() {
    for set in ["export ZDOTDIR=~/dots", ": ${ZDOTDIR:=~/dots}"] {
        let d = Desk::closed("zsh", "");
        d.s.write("dots/.zshrc", "mine() { echo dots }");
        d.s.write("zshenv", format!("skip_global_compinit=1; {set}"));
        let ran = d.s.bash(
            "unset ZDOTDIR; HOME=$PWD unshare -rm sh -c 'mount --bind zshenv /etc/zsh/zshenv && \
             $OKAMI terminal open t -d --shell zsh >&2 && $OKAMI terminal run t mine'",
        );
        assert_eq!(ran.out, "dots\n", "{set}: {}", ran.err);
    }
}

#[test]
fn an_rc_file_that_starts_tmux_gets_an_error_with_a_way_out() {
    for exec in ["exec", ""] {
        let d = Desk::with_rc("bash", &format!("{exec} tmux -S socket -f /dev/null new sleep 600"));
        let info = d.info();
        assert!(text(&info["warnings"][0]).contains("tmux"), "{}", info["warnings"]);
        let error = d.attempt("run", json!({"cmd": "true"})).unwrap_err();
        assert!(
            error.message().contains("tmux") && error.message().contains("rc: false"),
            "{error}"
        );
        d.call("close", json!({}));
        d.s.agent.open_terminal(d.opening().rc(false)).unwrap();
        assert_works(&d);
    }
}

fn the_owner_answers_a_question_of_the_rc_files(shell: &'static str) {
    let question = match shell {
        "bash" => "read -n1 -p 'Upgrade? [y/N] ' answer",
        "zsh" => "read -k1 'answer?Upgrade? [y/N] '",
        "fish" => "read -P 'Upgrade? [y/N] ' answer",
        _ => "printf 'Upgrade? [y/N] '; read answer",
    };
    // Also in a shell that has yet to be given the hooks.
    for (first, rc) in [(shell, ""), ("bash", &*format!("exec {}", program(shell)))] {
        let d = Desk::closed(shell, &format!("{question}; echo $answer > answer"));
        if first != shell {
            d.s.write(".bashrc", rc);
        }
        d.s.agent.open_terminal(d.opening().shell(program(first))).unwrap();
        let error = d.attempt("run", json!({"cmd": "true"})).unwrap_err();
        assert!(
            error.message().contains("Upgrade?") && error.message().contains("terminal_write"),
            "{error}"
        );
        let other = d.s.human.agent("other").unwrap();
        assert!(other.call("terminal_write", json!({"terminal": "t", "data": "y"})).is_err());
        d.call("write", json!({"data": "n"}));
        d.until_file("answer", "n\n");
        d.until_input("free");
        assert_works(&d);
    }
}

fn without_rc_none_of_the_persons_files_is_read_or_changed(shell: &'static str) {
    let d = Desk::closed(shell, "touch read");
    let history = "echo mine\n".repeat(2000);
    d.s.write(".bash_history", &history);
    d.s.write(".zshenv", "touch read");
    let okami = |arguments: &[&str]| run(d.s.command(OKAMI).envs(d.variables()).args(arguments));
    okami(&["terminal", "open", "t", "-d", "--no-rc", "--shell", &program(shell)]);
    assert_works(&d);
    assert_eq!(okami(&["terminal", "restart", "t"]).code, 0);
    assert_works(&d);
    okami(&["terminal", "close", "t"]);
    assert!(!d.s.root().join("read").exists() && d.read(".bash_history") == history);
}

#[test]
fn a_question_in_zshs_editor_is_not_taken_for_its_prompt() {
    let d = Desk::with_rc("zsh", "vared -c -p 'Name: ' name");
    d.call("write", json!({"data": "mine"}));
    assert_eq!(d.result("echo $name"), json!([0, "mine"]));
}

#[test]
fn options_and_traps_of_the_persons_show_nothing_of_the_hooks() {
    for (shell, rc) in [
        ("bash", "set -o posix"),
        ("bash", "trap 'echo failed >> traps' ERR"),
        (
            "bash",
            "trap 'echo returned >> ~/traps' RETURN; PROMPT_COMMAND='rm -f traps; PROMPT_COMMAND='",
        ),
        ("zsh", "TRAPZERR() { echo failed >> traps }"),
        ("zsh", "setopt ignore_braces"),
        ("zsh", "emulate sh; alias eval=false"),
    ] {
        let d = Desk::with_rc(shell, rc);
        let person = d.person();
        person.types("false\r");
        person.sees_last("false\nP>");
        person.types("echo mine\r");
        person.sees_last("mine\nP>");
        d.until_input("free");
        assert_eq!(d.read("traps"), if rc.contains("failed") { "failed\n" } else { "" }, "{rc}");
        assert_eq!(d.result("echo in"), json!([0, "in"]), "{rc}");
        person.until(rc, |screen| {
            screen == "P> false\nP> echo mine\nmine\nP> [agent] echo in\nin\nP>"
        });
    }
}

#[test]
fn the_tool_takes_rc_false() {
    let d = Desk::closed("bash", "touch read");
    let open = json!({"name": "t", "shell": "bash", "rc": false}).to_string();
    let opened = run(d.s.command(OKAMI).envs(d.variables()).args(["call", "terminal_open", &open]));
    assert!(opened.json()["input"] == "free" && !d.s.root().join("read").exists());
}

fn variables_that_are_read_only_stop_no_command(shell: &'static str) {
    let rc = match shell {
        "zsh" => {
            "audit() { echo >> audit }; precmd_functions=(audit); typeset -r PAGER precmd_functions preexec_functions"
        }
        _ => {
            "PROMPT_COMMAND='echo >> audit'; readonly PROMPT_COMMAND HISTCONTROL HISTIGNORE PS2 PAGER"
        }
    };
    let d = Desk::with_rc(shell, rc);
    let person = d.person();
    person.types("echo mine\r");
    person.sees_last("mine\nP>");
    assert_works(&d);
    let id = d.start("sh -c 'echo up; exec sleep 60'");
    assert_eq!(d.call("cancel", json!({"command": id}))["exit_code"], 130);
    assert_works(&d);
    d.until_input("free");
    person.types("\x1b[A");
    person.sees_last("P> echo mine");
    let screen = d.screen();
    assert!(screen.starts_with("P> echo mine\nmine\nP> [agent] echo in"), "{screen}");
    assert!(!screen.contains("only") && d.read("audit").len() >= 4, "{screen}");
}

#[test]
fn commands_run_in_a_shell_that_the_kernel_lets_nobody_inspect() {
    let d = Desk::closed("bash", "");
    let bash = d.s.root().join("bash");
    std::fs::copy("/bin/bash", &bash).unwrap();
    std::fs::set_permissions(&bash, std::fs::Permissions::from_mode(0o111)).unwrap();
    d.s.write("private/file", "");
    d.s.write("okami.yaml", "sandbox:\n  protect: [private/file]\n");
    // Root may read any file, so it gives up its capabilities.
    let ran = d.s.bash(
        "[ $EUID != 0 ] || drop='setpriv --bounding-set=-all --inh-caps=-all'
         HOME=$PWD $drop sh -c 'pid=$($OKAMI terminal open t --json --shell ./bash | grep -o \"\\\"pid\\\": *[0-9]*\")
           cat /proc/${pid##*[: ]}/syscall 2>/dev/null
           $OKAMI terminal run t \"cd private; echo in\"; $OKAMI terminal run t \"cat file\"'",
    );
    assert!(ran.out == "in\n" && ran.err.contains("protected"), "{}{}", ran.out, ran.err);
}
