//! What a job starts with: its shell's arguments, its editor and its locale.

use std::os::unix::process::ExitStatusExt;

use serde_json::{Value, json};

use crate::support::*;

/// A word that is in no other process's arguments.
fn unique() -> String {
    format!("absent{}", fastrand::u64(..))
}

/// The exit code and the output of `run_shell`, from a host that has only these variables.
fn from_host(s: &Scratch, variables: &[(&str, &str)], mut arguments: Value) -> (u64, String) {
    arguments["timeout"] = 30.into();
    let mut host = s.command(OKAMI);
    host.env_clear().env("PATH", std::env::var("PATH").unwrap()).env("HOME", s.root());
    host.env("TERM", "xterm").envs(variables.iter().copied());
    let ran = run(host.args(["call", "run_shell", &arguments.to_string()])).json();
    assert_eq!(ran["reason"], "exited", "{arguments}: {ran}");
    (number(&ran["exit_code"]), text(&ran["output"]).to_owned())
}

#[test]
fn pgrep_finds_neither_the_jobs_shell_nor_the_okami_that_waits() {
    for backend in ["local", "masked"] {
        let (s, word) = (Scratch::new(), unique());
        s.write("okami.yaml", format!("sandbox: {{backend: {backend}}}"));
        for cmd in [
            format!("pgrep -f {word}; echo $?"),
            format!("pgrep -f {word} | cat; /bin/echo 1 # {word}"),
            format!("(pgrep -f {word}); {word}=$? printenv {word}"),
            format!("pgrep -f {word}; echo $? # {}", "x".repeat(200_000)),
        ] {
            for interactive in [false, true] {
                let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
                assert_eq!(s.exited(&id)["output"], "1", "{cmd:.80}");
            }
        }
        let cmd = format!("pgrep -f {word}; echo $?");
        assert_eq!(from_host(&s, &[], json!({"cmd": cmd})), (0, "1".into()));
        s.call("terminal_open", json!({"name": "t", "shell": "sh"}));
        assert_eq!(s.okami(&["terminal", "run", "t", "--", &cmd]).out, "1\n");
    }
}

#[test]
fn no_child_inherits_the_command_or_a_descriptor() {
    let (s, word) = (Scratch::new(), unique());
    for cmd in [
        "env",
        "env; :",
        "(p=$BASHPID; tr '\\0' ' ' </proc/$p/environ; :)",
        "set -a; A=1 env",
        "sh -c 'cat /proc/$$/environ' | tr '\\0' ' '",
    ] {
        let ran =
            s.call("run_shell", json!({"cmd": format!("{cmd} # {word}"), "max_chars": 1 << 20}));
        let output = text(&ran["output"]);
        assert!(output.contains("PATH="), "{output}");
        assert!(![&word, "OKAMI_CMD", "__okami"].iter().any(|it| output.contains(it)), "{output}");
    }
    assert_eq!(s.call("run_shell", json!({"cmd": "ls /proc/$$/fd; :"}))["output"], "0\n1\n2");
}

#[test]
fn a_command_does_what_it_does_under_bash_c() {
    let s = Scratch::new();
    s.write("args", "echo \"$# $*\"");
    // Says whether the program took the place of the shell.
    s.write(
        "own",
        "[ $$ = \"$SHELL_PID\" ] && echo same \"$A\" \"$@\" || echo child \"$A\" \"$@\"",
    );
    let bash = s.bash("command -v bash").out;
    let own = "export SHELL_PID=$$\n";
    let last = [
        "sh own a 'b  c' {d,e} ow*",
        "true && A=1 A=${A}2 sh own;",
        "false || A=~/x sh \\\n own $? # note\n",
        "false; A=$? sh own | cat",
        "cat <<E\nsh own\nE\nsh own",
        "true; true && sh own",
        "true &&\nsh own\n",
        "command sh own",
        "sh own 2>&1",
        "2>&1 sh own",
        "echo x |\nsh own",
        "sh own >/dev/stdout",
        "! sh own",
        "trap 'echo bye' EXIT; sh own",
        "P=sh; $P own $(exit 3)",
        "set -e; A=$(exit 3) sh own",
        "set -- x y; sh own \"$@\"",
        "false | true; sh own ${PIPESTATUS[0]}",
        ": x; sh own $_",
        "f() { sh own \"$@\"; return 4; }; f 1",
    ];
    let others = [
        "echo \"$0 $# $? $-\"; cat",
        "sh -c 'kill -SEGV $$'",
        "cd . && sh -c 'kill -TERM $$'",
        "kill -TERM $$",
        "false && sh own",
        "(exit 7) && sh own",
        "set -e; false && sh own",
        "set -e; false; echo no",
        "set -u; echo $NOT_SET; echo no",
        "set -u; sh own $NOT_SET",
        "echo ${NOT_SET:?why}; echo no",
        "echo $((1/0)); echo same line\necho next",
        "trap 'echo trapped' ERR; false",
        "true\n\nno-such-program a",
        "no-such-program\necho $LINENO",
        ". ./args",
        "cat <(echo a)",
        "shopt -s expand_aliases; alias hi='echo hi'\nhi",
        "shopt -s extglob\nls @(own|args)",
        "a=(1 2); printenv a",
        "$(exit 5)",
        "((0))",
        "[[ a < b && a ]]",
        "echo a\\",
        "/bin/echo é a\\",
        "-x",
        "printf %s '\x01\x7f é\\' | od -c",
        "# only a comment",
    ];
    let last = last.map(|cmd| format!("{own}{cmd}"));
    for cmd in last.iter().map(String::as_str).chain(others) {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut plain = s.command(bash.trim());
        plain.args(["-c", "--", cmd]).stdout(writer.try_clone().unwrap()).stderr(writer);
        let status = plain.status().unwrap();
        drop(plain);
        let output = std::io::read_to_string(&mut reader).unwrap();
        let code = status.code().or(status.signal().map(|signal| 128 + signal));
        let ran = s.call("run_shell", json!({"cmd": cmd}));
        assert_eq!(
            fields(&ran, "exit_code output"),
            json!([code, output.trim_end_matches('\n')]),
            "{cmd}"
        );
        assert_eq!(ran["signal"].is_null(), status.signal().is_none(), "{cmd}");
    }
}

#[test]
fn a_server_that_handles_term_gives_its_own_exit_code() {
    let s = Scratch::new();
    s.write("serve", "trap 'exit 0' TERM; echo up $$; while :; do sleep 0.01; done");
    let id = s.start(json!({"cmd": "cd . && PORT=1 sh serve"}));
    assert_eq!(s.matched(&id, "^up"), format!("up {}", s.poll(&id)["pid"]));
    s.call("process_signal", json!({"id": id}));
    assert_eq!(fields(&s.exited(&id), "exit_code signal"), json!([0, null]));
}

const REPOSITORY: &str = "git init -q && git config user.name a && git config user.email a@b.c && \
    git commit -q --allow-empty -m one && git commit -q --allow-empty -m two";

#[test]
fn an_editor_fails_at_once_on_pipes_and_says_why() {
    let s = Scratch::new();
    assert_eq!(s.bash(REPOSITORY).code, 0);
    let commit = "git commit --allow-empty";
    let cases: [(&[(&str, &str)], Value); 12] = [
        (&[("EDITOR", "vim")], json!({"cmd": commit})),
        (&[("VISUAL", "/usr/bin/vim -f")], json!({"cmd": "git tag -a v1"})),
        (&[("GIT_EDITOR", "my-own-editor")], json!({"cmd": commit})),
        (&[("GIT_SEQUENCE_EDITOR", "vim")], json!({"cmd": "git rebase -i HEAD~1"})),
        (&[], json!({"cmd": commit})),
        (&[], json!({"cmd": commit, "env": {"EDITOR": "vim"}})),
        (&[], json!({"cmd": format!("EDITOR=vim {commit}")})),
        (&[], json!({"cmd": format!("GIT_EDITOR=vim {commit}")})),
        (&[], json!({"cmd": "git -c core.editor=vim commit --amend --allow-empty"})),
        (&[], json!({"cmd": "git -c sequence.editor=vim rebase -i HEAD~1"})),
        (&[("EDITOR", "vim")], json!({"cmd": "sh -c \"$EDITOR notes\""})),
        (&[], json!({"cmd": "vim -f +3 notes"})),
    ];
    for (variables, arguments) in cases {
        let (code, output) = from_host(&s, variables, arguments.clone());
        assert!(code != 0 && output.contains("needs a terminal"), "{arguments}: {output}");
    }
    assert_eq!(s.bash("find . -name '*.sw?'; git log --format=%s").out, "two\none\n");
}

#[test]
fn an_editor_that_is_a_script_still_runs() {
    let s = Scratch::new();
    assert_eq!(s.bash(REPOSITORY).code, 0);
    s.write("fill", "echo filled >\"$1\"");
    let amend = "commit -q --amend --allow-empty && git log -1 --format=%s";
    let vim = [("EDITOR", "vim")];
    for (variables, arguments, subject) in [
        (&vim, json!({"cmd": format!("EDITOR=true git {amend}")}), "two"),
        (&vim, json!({"cmd": "vim fill --not-a-term -c wq >/dev/null 2>&1 && echo ok"}), "ok"),
        (&[("GIT_EDITOR", ":")], json!({"cmd": format!("git {amend}")}), "two"),
        (&vim, json!({"cmd": format!("git -c core.editor='sed -i 1s/two/2/' {amend}")}), "2"),
        (&vim, json!({"cmd": format!("git {amend}"), "env": {"EDITOR": "sh fill"}}), "filled"),
        (&vim, json!({"cmd": format!("EDITOR='vim -es +1s/f/F/ +wq' git {amend}")}), "Filled"),
        (
            &vim,
            json!({"cmd": "GIT_EDITOR=true git rebase -qi HEAD~1 2>/dev/null && echo ok"}),
            "ok",
        ),
    ] {
        assert_eq!(from_host(&s, variables, arguments), (0, subject.into()));
    }
}

#[test]
fn a_job_with_a_terminal_keeps_its_editor_though_a_job_on_pipes_starts_it() {
    let s = Scratch::new();
    let inner = "echo \"$EDITOR/${GIT_EDITOR-}/${VIMINIT-}\"";
    s.write("start", format!("{OKAMI} process wait $({OKAMI} process start -i -- '{inner}')"));
    let (_, output) = from_host(&s, &[("EDITOR", "vim -f")], json!({"cmd": "sh start"}));
    assert_eq!(output.lines().next(), Some("vim -f//"));
}

#[test]
fn text_is_utf8_where_no_locale_is_set() {
    let s = Scratch::new();
    s.write("in/café", "");
    let cmd = json!({"cmd": "ls --quoting-style=shell-escape in; a=é; echo ${#a}"});
    assert_eq!(from_host(&s, &[], cmd.clone()).1, "café\n1");
    assert_eq!(from_host(&s, &[("LANG", "")], cmd.clone()).1, "café\n1");
    for name in ["LANG", "LC_CTYPE", "LC_ALL"] {
        assert_eq!(from_host(&s, &[(name, "C")], cmd.clone()).1, "'caf'$'\\303\\251'\n2");
    }
    let opened = s.bash(
        "unset LANG LC_ALL LC_CTYPE; HOME=$PWD $OKAMI terminal open t -d --shell bash >/dev/null && $OKAMI terminal run t -- ls in",
    );
    assert_eq!(opened.out, "café\n");
}

#[test]
fn a_schedule_takes_the_zone_of_tz_however_that_is_written() {
    let s = Scratch::new();
    s.call("terminal_open", json!({"name": "t", "shell": "sh"}));
    let rule = "CET-1CEST,M3.5.0,M10.5.0/3";
    // The least that a zone's file can hold: one type of time, in both versions, and then its rule.
    let counts = [0, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    let block = [&b"TZif2"[..], &[0; 15], &counts, &3600u32.to_be_bytes(), b"\0\0CET\0"].concat();
    s.write("zone", [&block[..], &block, format!("\n{rule}\n").as_bytes()].concat());
    let file = format!(":{}/zone", s.root().display());
    let add = |name: &str, zone: &str| {
        let arguments =
            ["schedule", "add", name, "--terminal", "t", "--cron", "@daily", "--", "ls"];
        run(s.command(OKAMI).env("TZ", zone).args(arguments))
    };
    for (name, zone, stored) in
        [("a", rule, rule), ("b", &file, rule), ("c", ":Asia/Tokyo", "Asia/Tokyo")]
    {
        assert_eq!(add(name, zone).out, format!("{name}: @daily in {stored}, paused\n"));
    }
    let unknown = add("d", "Mars/Olympus");
    assert!(unknown.code == 1 && unknown.err.contains("Mars/Olympus"), "{}", unknown.err);
}

#[test]
fn call_refuses_arguments_that_are_too_large_to_parse() {
    let s = Scratch::new();
    for (input, limit) in
        [("cat /dev/zero", "8 MiB"), ("echo [; yes 0, | head -n 2000000", "JSON values")]
    {
        let error = &s
            .bash(&format!("ulimit -v 1000000; ({input}) | $OKAMI call run_shell -"))
            .json()["error"];
        assert!(
            error["code"] == "limit_exceeded" && text(&error["message"]).contains(limit),
            "{error}"
        );
    }
}
