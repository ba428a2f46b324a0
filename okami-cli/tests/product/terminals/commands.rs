//! A command's start, end, code and output come from marks.

use super::*;

on_shells!([bash, bash44, bash53, zsh, fish, fish4, dash]:
    awkward_commands_run_as_one_with_their_own_output,
    a_syntax_error_finishes_and_frees_the_prompt,
    what_a_command_sets_lasts_for_the_person_too,
    exit_and_errexit_do_not_end_the_shell,
    a_command_that_could_exit_still_changes_the_folder_and_the_exports,
    a_sourced_file_that_exits_ends_only_its_command,
    output_that_looks_like_an_end_is_not_one,
    an_agent_gets_no_pager_and_the_person_does,
    a_cancel_ends_the_whole_line_and_nothing_else,
    a_wait_ends_early_only_on_a_real_prompt,
    input_that_a_command_leaves_is_not_run_by_the_shell,
    a_write_never_costs_what_the_person_typed_ahead,
    the_person_sees_the_command_and_not_its_wrapper,
);
on_shells!([bash, bash44, bash53, zsh]: aliases_and_options_do_not_reach_the_hooks);
on_shells!([bash, bash53, zsh]:
    a_plain_name_that_changes_the_shell_still_gets_its_guards,
    what_a_key_or_a_prompt_hook_exports_between_plain_commands_is_learned,
    a_builtin_that_blocks_takes_no_input_and_can_be_cancelled,
);
on_shells!([bash, bash44, bash53, zsh, fish, fish4]: the_persons_history_has_only_their_own, a_busy_rc_file_changes_nothing);

fn awkward_commands_run_as_one_with_their_own_output(shell: &'static str) {
    let d = Desk::open(shell);
    let long = "x".repeat(20_000);
    let cases = [
        ("echo a\necho b\nfalse", 1, "a\nb"),
        (d.or_fish("cat <<'E'\n$x 'q' \\\nE", r"echo '$x \'q\' \\'"), 0, "$x 'q' \\"),
        ("echo a # comment", 0, "a"),
        ("echo \"hi!\" '!!'", 0, "hi! !!"),
        ("printf '%s\\n' 'a\tb'", 0, "a\tb"),
        (&format!("echo {long}"), 0, &long),
        ("echo 日本語 é", 0, "日本語 é"),
        ("printf 'no newline'", 0, "no newline"),
        ("printf 'a\\n\\n\\n'", 0, "a\n\n"),
        ("true", 0, ""),
        ("sh -c 'exit 42'", 42, ""),
        (d.or_fish("x=1", "set x 1"), 0, ""),
        ("echo a; clear; echo b", 0, "a\nb"),
        ("seq 3000", 0, &(1..=3000).map(|n| n.to_string()).collect::<Vec<_>>().join("\n")),
    ];
    for (cmd, code, output) in cases {
        let ran = d.call("run", json!({"cmd": cmd, "max_chars": 30_000, "timeout": 60}));
        assert_eq!(
            fields(&ran, "state exit_code output subshell"),
            json!(["finished", code, output, false]),
            "{cmd}"
        );
        let in_buffer = d.call(
            "read",
            json!({"view": "buffer", "offset": ran["first_line"], "limit": 1, "max_chars": 30_000}),
        );
        assert!(output.is_empty() || in_buffer["text"] == output.lines().next().unwrap());
    }
    assert_eq!(d.result("sleep 60 &")[0], 0);
    assert_eq!(d.result("echo still"), json!([0, "still"]));
}

fn a_syntax_error_finishes_and_frees_the_prompt(shell: &'static str) {
    let d = Desk::open(shell);
    for cmd in ["echo \"unclosed", "if true", "--nothing", ")"] {
        let result = d.result(cmd);
        assert!(number(&result[0]) > 0 && result[1] != "", "{cmd}: {result}");
        assert_eq!(d.info()["input"], "free");
    }
}

fn what_a_command_sets_lasts_for_the_person_too(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.write("sub/activate", d.or_fish("PS1=\"(v) $PS1\"; export C=3", "set -gx C 3"));
    d.result(d.or_fish(
        "cd sub; export A=1; B=2; f() { echo $A$B$C$OKAMI_AGENT; }",
        "cd sub; set -x A 1; set B 2; function f; echo \"$A$B$C$OKAMI_AGENT\"; end",
    ));
    d.result(d.or_fish(". ./activate", "source activate"));
    assert_eq!(d.result("f"), json!([0, "123agent"]));
    assert_eq!(d.info()["cwd"], json!(d.s.root().join("sub")));
    let person = d.person();
    person.types("f > ../seen; echo $PAGER >> ../seen\r");
    d.until_file("seen", "123\nless\n");
}

fn exit_and_errexit_do_not_end_the_shell(shell: &'static str) {
    let d = Desk::open(shell);
    let pid = d.info()["pid"].clone();
    let mut cases = vec![("exit 3", 3, false), ("exec sh -c 'exit 4'", 4, true)];
    cases.push(match shell {
        "fish" => ("false; or exit 1; echo no", 1, false),
        "dash" => ("set -eu; false; echo no", 1, true),
        _ => ("set -euo pipefail; false; echo no", 1, true),
    });
    for (cmd, code, subshell) in cases {
        assert_eq!(
            fields(&d.run(cmd), "state exit_code output subshell"),
            json!(["finished", code, "", subshell]),
            "{cmd}"
        );
    }
    d.s.write("strict", d.or_fish("set -e", ""));
    d.result(d.or_fish(". ./strict", "true"));
    assert_eq!(d.result("false")[0], 1);
    assert_eq!(d.result("reset")[0], 0);
    assert_eq!(d.result("echo alive"), json!([0, "alive"]));
    assert_eq!(d.info()["pid"], pid);
}

fn a_command_that_could_exit_still_changes_the_folder_and_the_exports(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.write("web/it's/file", "");
    assert_eq!(d.result("cd web || exit 1"), json!([0, ""]));
    assert_eq!(d.result("cd absent 2>/dev/null || exit 7; echo no")[0], 7);
    assert_eq!(d.info()["cwd"], json!(d.s.root().join("web")));
    if shell != "fish" {
        d.result("set -a");
        assert_eq!(d.result("set -eu; cd \"it's\"; export A='1 $x'; false"), json!([1, ""]));
        assert_eq!(d.result("echo \"$A\" *; (exit 4); echo $?"), json!([0, "1 $x file\n4"]));
        let person = d.person();
        person.types("echo $PAGER ${OKAMI_AGENT-none} >~/seen; exit 5\r");
        d.until_file("seen", "less none\n");
        until("the person's exit has worked", || d.info()["exit_code"] == 5);
    }
}

fn a_sourced_file_that_exits_ends_only_its_command(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    d.s.write("sub/file", "");
    d.result(d.or_fish("cd sub; export A='1 $x'; B=2", "cd sub; set -x A '1 $x'; set B 2"));
    let mut files = vec![
        (d.or_fish("f() { exit 3; }; if f; then :; fi", "function f; exit 3; end; f"), 3, true),
        ("sh -c 'exit 4'; exit", 4, true),
    ];
    if shell != "fish" {
        files.push(("set -e; f() { sh -c 'exit 5'; echo no; }; f", 5, shell != "dash"));
        files.push((d.or_dash("builtin exit 6", "command exit 6"), 6, false));
    }
    files.push(("exec sh -c 'exit 7'", 7, false));
    let mut kept = "2";
    for (file, code, keeps_shell) in files {
        d.s.write("setup", format!("echo up\n{file}\necho no\n"));
        let (pid, result) =
            (d.info()["pid"].clone(), d.result(d.or_fish(". ../setup", "source ../setup")));
        assert!(result[0] == code && text(&result[1]).starts_with("up"), "{file}: {result}");
        assert!(!text(&result[1]).contains("no"), "{file}: {result}");
        assert_eq!(d.info()["pid"] == pid, keeps_shell, "{file}");
        kept = if keeps_shell { kept } else { "" };
        assert_eq!(
            d.result("false; echo \"$A$B\" *"),
            json!([0, format!("1 $x{kept} file")]),
            "{file}"
        );
    }
    person.types("echo \"$A\" $PAGER > ../seen\r");
    d.until_file("seen", "1 $x less\n");
}

fn output_that_looks_like_an_end_is_not_one(shell: &'static str) {
    let d = Desk::open(shell);
    // A recording of the terminal's own marks, with its true nonce.
    let names = d.result(match shell {
        "fish" => "functions -a",
        "dash" => "echo \"$__okami_b\" | tr '=' _ | sed s/okami/__okami/",
        _ => "typeset -f | grep -o '__okami_[0-9a-f]*' | sort -u",
    });
    let found =
        regex::Regex::new("__okami_([0-9a-f]{10})").unwrap().captures(text(&names[1])).unwrap()[1]
            .to_owned();
    let marks = ["A;1;0;w", "C", "S;1", "E;1;0", "A;2;0;w", "P", "F", "H;bash", "W;1"]
        .map(|mark| format!("\x1b]133;{mark};okami={found}\x07"))
        .concat();
    d.s.write("replay", format!("{marks}\x1b]133;D;0\x07\x1b]133;A\x07exit code 0\nup\nP> "));
    let id = d.start(&format!("cat replay; sh -c '{}; exit 5'", gate("go")));
    assert_eq!(
        fields(&d.call("wait", json!({"command": id, "timeout": 0.3})), "reason state"),
        json!(["timeout", "running"])
    );
    assert_eq!(
        d.call("wait", json!({"command": id, "timeout": 0, "pattern": "replay"}))["reason"],
        "timeout"
    );
    assert_eq!(d.info()["input"], "busy");
    d.s.write("go", "");
    assert_eq!(d.ended(&id)["exit_code"], 5);
    until("its event has come", || !d.s.events().is_empty());
    let events: Vec<_> =
        d.s.events().iter().map(|event| fields(event, "kind terminal command exit_code")).collect();
    assert_eq!(events, [json!(["command", "t", id, 5])]);
}

fn an_agent_gets_no_pager_and_the_person_does(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.bash("git init -q; for n in $(seq 60); do git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m $n; done");
    assert_eq!(text(&d.result("git log --oneline")[1]).lines().count(), 60);
    let person = d.person();
    person.types("git log\r");
    person.sees_last("\n:");
    assert_eq!(d.info()["input"], "busy");
}

fn a_cancel_ends_the_whole_line_and_nothing_else(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    person.types("sh -c 'echo $$ > job; exec sleep 300' &\r");
    until("the person's job runs", || {
        std::fs::read_to_string(d.s.root().join("job")).is_ok_and(|pid| pid.ends_with('\n'))
    });
    let commands = [
        "sh -c 'echo up; exec sleep 99'; echo after",
        d.or_fish(
            "echo up; while true; do sleep 1; done; echo after",
            "echo up; while true; sleep 1; end; echo after",
        ),
        d.or_fish(
            "echo up; while true; do :; done; echo after",
            "echo up; while true; end; echo after",
        ),
        "sh -c 'trap \"exit 0\" INT; echo up; while :; do :; done'; echo after",
        "sh -c 'trap \"\" INT; echo up; sleep 99'; echo after",
        "echo $(sh -c 'trap \"\" INT; echo up >&2; exec sleep 99'); echo after",
        "sh -c 'trap \"\" INT; stty raw -echo; printf \"up\\033[?1000h\"; sleep 99'",
        d.or_fish(
            "set -e; sh -c 'trap \"exit 0\" INT; echo up; while :; do :; done'; echo after",
            "sh -c 'echo up; sleep 99'",
        ),
    ];
    let mut id = Value::Null;
    for cmd in commands {
        id = d.start(cmd);
        let cancelled =
            d.s.okami(&[
                "call",
                "terminal_cancel",
                &json!({"terminal": "t", "command": id}).to_string(),
            ])
            .json();
        assert!(
            cancelled["state"] == "cancelled"
                && !text(&cancelled["output"]).lines().any(|line| line == "after"),
            "{cmd}: {cancelled}"
        );
        assert_eq!(d.result("echo $PAGER"), json!([0, "cat"]));
    }
    assert!(person.session.with_screen(|screen| screen.modes().mouse_tracking.is_none()).unwrap());
    person.types(&format!("sh -c 'echo $PAGER > mine; {}; echo done > mine'\r", gate("go")));
    d.until_file("mine", "less\n");
    assert_eq!(d.call("cancel", json!({"command": id}))["state"], "cancelled");
    d.s.write("go", "");
    d.until_file("mine", "done\n");
    assert!(is_alive(
        std::fs::read_to_string(d.s.root().join("job")).unwrap().trim().parse().unwrap()
    ));
}

fn a_wait_ends_early_only_on_a_real_prompt(shell: &'static str) {
    let d = Desk::open(shell);
    let builtin = d.or_fish("read x; echo got $x", "sh -c 'read x; echo got $x'");
    for cmd in [builtin, "python3 -c 'print(\"got\", input())'", "head -1 | sed 's/^/got /'"] {
        let asked = d.run(cmd);
        assert_eq!(
            fields(&asked, "reason state waiting_for_input"),
            json!(["input", "running", true]),
            "{cmd}"
        );
        d.call("write", json!({"data": "it"}));
        assert_eq!(
            fields(&d.ended(&asked["command"]), "exit_code output human_input"),
            json!([0, "it\ngot it", false])
        );
    }
    for cmd in ["sleep 9", "sleep 9 | cat", "sh -c 'while :; do :; done'"] {
        let ran = d.call("run", json!({"cmd": cmd, "timeout": 0.3}));
        assert_eq!(fields(&ran, "reason waiting_for_input"), json!(["timeout", false]), "{cmd}");
        d.call("cancel", json!({"command": ran["command"]}));
    }
    d.until_input("free");
    assert_eq!(d.refusal("write", json!({"data": "ls"})), ErrorCode::NotRunning);
}

fn input_that_a_command_leaves_is_not_run_by_the_shell(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    let id = d.start(&format!("sh -c 'echo up; {}'", gate("go")));
    d.call("write", json!({"data": "touch ran\ntouch ra", "submit": false}));
    person.types("mistake\x15echo mine > mine");
    person.sees("mine > mine");
    d.s.write("go", "");
    d.ended(&id);
    person.types("\r");
    d.until_file("mine", "mine\n");
    assert!(!d.s.root().join("ran").exists());
}

fn a_write_never_costs_what_the_person_typed_ahead(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    let id = d.start(&format!("sh -c 'echo up; {}'", gate("go")));
    person.types("echo mine > mine\r");
    person.sees("mine > mine");
    assert_eq!(d.refusal("write", json!({"keys": "C-c"})), ErrorCode::HumanTyping);
    d.s.write("go", "");
    d.ended(&id);
    d.until_file("mine", "mine\n");
}

fn aliases_and_options_do_not_reach_the_hooks(shell: &'static str) {
    let d = Desk::with_rc(
        shell,
        if shell == "zsh" { "alias .=pwd; alias -g C='| wc' N='| wc'" } else { "alias .=pwd" },
    );
    d.run("set -xu; false");
    assert_eq!(d.result("echo $? ok$unset"), json!([0, "1 ok"]));
    let person = d.person();
    person.types(": kept\r");
    person.sees_last("kept\nP>");
    person.types("echo $_ > last\x02");
    person.sees("last");
    d.until_input("human_typing");
    person.types("\r");
    if shell == "bash" {
        d.until_file("last", "kept\n");
    }
    d.until_input("free");
}

fn the_person_sees_the_command_and_not_its_wrapper(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    d.run("echo one");
    d.run("printf two # \x1b[2J");
    let expected = "P> [agent] echo one\none\nP> [agent] printf two # \\u{1b}[2J\ntwo\nP>";
    person.types("\x7f");
    person.until(expected, |screen| screen == expected);
    assert_eq!(d.screen(), expected);
}

fn the_persons_history_has_only_their_own(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    person.types("echo mine >> ran\r");
    d.until_file("ran", "mine\n");
    d.run("echo agent >> ran");
    d.until_input("free");
    person.types("\x1b[A");
    person.sees_last("P> echo mine >> ran");
    person.types("\rexit\r");
    assert_eq!(person.session.wait(DEADLINE).exit_code(), Some(0));
    d.until_file("ran", "mine\nagent\nmine\n");
    let history = d.s.bash("cat .bash_history .zsh_history .local/share/fish/fish_history").out;
    assert!(
        history.contains("echo mine") && !history.contains("okami") && !history.contains("agent"),
        "{history}"
    );
}

fn a_busy_rc_file_changes_nothing(shell: &'static str) {
    let (rc, again) = match shell {
        "bash" => (
            "set -u; echo banner; sleep 1; alias hi='echo hello'; theme() { PS1=\"$? P> \"; PS2=; }; PROMPT_COMMAND=(theme)",
            ". ~/.bashrc",
        ),
        "zsh" => (
            "set -u; echo banner; sleep 1; alias hi='echo hello'; theme() { PS1='%? P> ' }; precmd_functions=(theme) preexec_functions=()",
            ". ~/.zshrc",
        ),
        _ => (
            "echo banner; sleep 1; alias hi='echo hello'; function fish_prompt; printf '%s P> ' $status; end",
            "source ~/.config/fish/config.fish",
        ),
    };
    let d = Desk::with_rc(shell, rc);
    let files = || d.s.bash("cat .bashrc .zshrc .zshenv .config/fish/config.fish").out;
    let before = files();
    assert_eq!(d.screen(), "banner\n0 P>");
    let person = d.person();
    for round in 0..3 {
        assert_eq!(d.result("hi; sh -c 'exit 7'"), json!([7, "hello"]));
        person.sees_last("hello\n7 P>");
        if round == 0 {
            d.run(again);
        } else {
            person.types(&format!("{again}\r"));
            person.sees_last("banner\n0 P>");
        }
    }
    assert_eq!(files(), before);
}

fn a_plain_name_that_changes_the_shell_still_gets_its_guards(shell: &'static str) {
    let rc = "leave() { export MY_TOKEN=$(cat made-up); exit 3; }; alias quit='exit 4'";
    let d = Desk::with_rc(shell, rc);
    d.s.write("made-up", made_up());
    let pid = d.info()["pid"].clone();
    assert_eq!(d.result("true"), json!([0, ""]));
    assert_eq!(d.result("true && leave"), json!([3, ""]));
    assert_eq!(d.result("cat made-up"), json!([0, "[redacted]"]));
    assert_eq!(d.result("quit"), json!([4, ""]));
    assert_eq!(d.result("false"), json!([1, ""]));
    assert_eq!(d.result("echo $?"), json!([0, "1"]));
    assert_eq!(d.info()["pid"], pid);
}

fn what_a_key_or_a_prompt_hook_exports_between_plain_commands_is_learned(shell: &'static str) {
    let (bind, hook) = match shell {
        "bash" => (r#"bind -x '"\C-b": load'"#, "PROMPT_COMMAND=load"),
        _ => ("zle -N load; bindkey '^B' load", "precmd_functions+=(load)"),
    };
    let load = "load() { export MY_TOKEN=$(cat made-up); : >loaded; }";
    let d = Desk::with_rc(shell, &format!("{load}; {bind}"));
    let person = d.person();
    d.s.write("made-up", made_up());
    d.result("true");
    person.types("\x02");
    d.until_file("loaded", "");
    d.result("true");
    assert_eq!(d.result("cat made-up"), json!([0, "[redacted]"]));

    d.result(hook);
    d.s.write("next", made_up());
    d.result("mv next made-up");
    assert_eq!(d.result("cat made-up"), json!([0, "[redacted]"]));
}

fn a_builtin_that_blocks_takes_no_input_and_can_be_cancelled(shell: &'static str) {
    let d = Desk::open(shell);
    d.result("mkfifo pipe");
    let id = d.call("run", json!({"cmd": "echo up; echo >pipe", "timeout": 0}))["command"].clone();
    d.call("wait", json!({"command": id, "pattern": "^up", "timeout": 60}));
    assert_eq!(d.refusal("write", json!({"data": "touch ran"})), ErrorCode::NotRunning);
    assert_eq!(d.call("cancel", json!({"command": id}))["state"], "cancelled");
    assert_eq!(d.result("ls pipe ran 2>/dev/null")[1], "pipe");
}

fn made_up() -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(24).collect()
}
