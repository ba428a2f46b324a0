//! The `okami` command as a person meets it.

use okami_core::{Color, Input};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::*;

#[test]
fn one_word_is_a_shell_line_and_several_are_kept_word_for_word() {
    let s = Scratch::new();
    let output = |cmd: &[&str]| {
        let id = s.okami(&[&["process", "start", "--"], cmd].concat()).out;
        s.okami(&["process", "wait", id.trim()]).out
    };
    assert_eq!(output(&["echo a | tr a b"]), "b\n");
    assert_eq!(
        output(&["printf", "[%s]", "$HOME *", "", "it's", "a\nb", "--json"]),
        "[$HOME *][][it's][a\nb][--json]\n"
    );
    assert!(output(&["A=1", "true"]).contains("not found"));
}

#[test]
fn escapes_in_a_command_or_its_output_never_reach_the_terminal() {
    let s = Scratch::new();
    let cmd = "printf 'a\x1b]0;owned\x07\x1b[2J\u{9b}31mb\\n' # \r\u{202e}";
    let id = s.okami(&["process", "start", cmd]).out.trim().to_owned();
    s.exited(&id);
    let tampered = s.call("run_shell", json!({"cmd": "echo 12345"}));
    let tampered = text(&tampered["id"]);
    s.write(&format!(".okami/processes/{tampered}/log/0000000000000000.txt"), "\x1b[2J!\n");
    let commands: [&[&str]; 7] = [
        &["ps"],
        &["ps", "--json"],
        &["process", "log", &id],
        &["process", "wait", &id],
        &["process", "log", tampered],
        &["process", "log", "\x1b[2J"],
        &["-w", "\x1b[2J", "ps"],
    ];
    for args in commands {
        let ran = s.okami(args);
        let all = ran.out + &ran.err;
        assert!(
            !all.is_empty() && !all.contains(|c: char| c.is_control() && c != '\n'),
            "{args:?}: {all:?}"
        );
    }
    assert_eq!(s.okami(&["process", "log", &id]).out, "a31mb\n");
}

#[test]
fn the_table_fits_80_columns_and_has_colour_only_on_a_terminal() {
    let s = Scratch::new();
    let long = format!("sleep 300 # {}", "日本語".repeat(40));
    s.okami(&[
        "--as",
        "a-long-name-of-an-agent",
        "process",
        "start",
        "--name",
        &"n".repeat(60),
        &long,
    ]);
    for _ in 0..12 {
        s.exited(&s.start(json!({"cmd": "kill -9 $$"})));
    }
    let table = s.okami(&["process"]).out;
    assert!(table.lines().all(|line| line.width() <= 80) && !table.contains('\x1b'), "{table}");
    assert!(
        table.contains("exited 137 (KILL)")
            && table.ends_with("And 2 more that finished; --all lists them.\n")
    );
    assert_eq!(s.okami(&["ps", "--all"]).out.lines().count(), 14);
    assert_eq!(s.okami(&["ps", "--json"]).json()["processes"].as_array().unwrap().len(), 13);

    let terminal = s.terminal("$OKAMI ps");
    assert_eq!(terminal.wait(DEADLINE).exit_code(), Some(0));
    let (shown, cells) =
        terminal.with_screen(|screen| (screen.text(), screen.row_cells(1).unwrap())).unwrap();
    assert_eq!(shown.trim_end().lines().count(), 13);
    assert!(cells.iter().any(|cell| cell.style().foreground() == Color::Indexed(2)));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "seq 200000; sleep 300"}));
    s.matched(&id, "^200000$");
    for args in ["-n 200000", "-n 1 -f", "-n 200000 --json"] {
        let ran = s.bash(&format!("set -o pipefail; $OKAMI process log {id} {args} | head -c 1"));
        assert_eq!((ran.code, ran.out.len(), ran.err.as_str()), (0, 1, ""));
    }
}

#[test]
fn following_shows_a_prompt_and_redraws_a_progress_line() {
    let s = Scratch::new();
    let cmd =
        r"stty -echo; printf 'step 1%100s'; read; printf '\r\033[Kstep 2'; read; echo ' done'";
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    let terminal = s.terminal(&format!("$OKAMI process log {id} -f"));
    for step in ["^step 1 +$", "^step 2$"] {
        assert!(terminal.wait_for(step, DEADLINE).unwrap().is_some());
        s.agent.process(&id).unwrap().write(Input::line("")).unwrap();
    }
    assert_eq!(terminal.wait(DEADLINE).exit_code(), Some(0));
    assert_eq!(terminal.tail(9), format!("step 2 done\nokami: {id}: exited 0"));
}

#[test]
fn following_into_a_pipe_leaves_out_a_bar_that_will_be_drawn_over() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": r"printf 'Building\r'; sleep 0.5; printf '\033[KFinished\n'", "interactive": true}));
    assert_eq!(s.okami(&["process", "log", &id, "-f"]).out, "Finished\n");
}

#[test]
fn exit_statuses_tell_done_from_refused_from_misused() {
    let s = Scratch::new();
    s.okami(&["process", "start", "--name", "job", "echo hello"]);
    let cases: [(&[&str], i32); 9] = [
        (&["process", "wait", "job"], 0),
        (&["process", "wait", "job", "--pattern", "hel+o"], 0),
        (&["process", "wait", "job", "--pattern", "absent"], 1),
        (&["process", "wait", "nobody"], 125),
        (&["process", "kill", "nobody"], 1),
        (&["process", "signal", "job", "WINCH"], 1),
        (&["process", "wait", "job", "-t", "soon"], 2),
        (&["process", "start"], 2),
        (&["-w", "missing", "ps"], 1),
    ];
    for (args, code) in cases {
        assert_eq!(s.okami(args).code, code, "{args:?}");
    }
    assert_eq!(
        s.okami(&["process", "kill", "nobody", "--json"]).json()["error"]["code"],
        "not_found"
    );
}

#[test]
fn call_prints_one_json_object_and_refuses_what_would_die_with_it() {
    let s = Scratch::new();
    let done = s
        .bash(
            r#"printf '\357\273\277{"cmd": "echo hi"}\r\n' | $OKAMI call run_shell - --as builder"#,
        )
        .json();
    assert_eq!(fields(&done, "output owner"), json!(["hi", "builder"]));
    for arguments in ["{cmd", r#"{"cmd": "sleep 300", "ephemeral": "true"}"#] {
        let refused = s.okami(&["call", "process_start", arguments]);
        assert_eq!((refused.code, text(&refused.json()["error"]["code"])), (1, "invalid_argument"));
    }
}

#[test]
fn inside_an_agents_process_okami_is_that_agent() {
    let s = Scratch::new();
    s.okami(&["process", "start", "--name", "mine", "sleep 300"]);
    let builder = s.human.agent("builder").unwrap();
    let inside = |args| {
        let call = json!({"cmd": format!("{OKAMI} -w . {args}"), "env": {"OKAMI_AGENT": ""}});
        text(&builder.call("run_shell", call).unwrap()["output"]).to_owned()
    };
    assert!(inside("process kill mine --json").contains("not_owner"));
    assert!(inside("--as other ps").contains("cannot act as"));
    assert!(inside(r#"call run_shell '{"cmd": "true"}'"#).contains(r#""owner":"builder""#));
}

#[test]
fn the_workspace_is_found_by_flag_variable_convention_and_repository() {
    let s = Scratch::new();
    let found = |script: &str| {
        let ran = s.bash(&format!("{script} ps"));
        ran.out.replace(&format!("No processes in {}", s.root().display()), "").trim().to_owned()
    };
    s.bash("mkdir -p .okami/processes repo/.git repo/a/b plain agents/ada");
    assert_eq!(found("cd plain; $OKAMI"), "/plain.");
    assert_eq!(found("cd repo/a/b; $OKAMI"), "/repo/a/b.");
    s.bash("mkdir -p repo/.okami/processes");
    assert_eq!(found("cd repo/a/b; $OKAMI"), "/repo.");
    s.bash("mkdir -p workspaces/default");
    assert_eq!(found("$OKAMI"), "/workspaces/default.");
    assert_eq!(found("OKAMI_WORKSPACE=plain $OKAMI"), "/plain.");
    assert_eq!(found("OKAMI_WORKSPACE=plain $OKAMI -a ada"), "/agents/ada.");

    let started = s.bash("cd plain; $OKAMI process start --json -w .. -- true").json();
    assert_eq!(started["cwd"], json!(s.root().join("plain")));
}

#[test]
fn the_drawing_shortens_only_paths_within_the_workspace() {
    let s = Scratch::new();
    let root = s.root().display();
    let lookalike = format!("../other/({root}/x");
    for (name, path) in [("inner", "sub/a"), ("outer", &lookalike), ("whole", ".")] {
        s.write(&format!("{path}/file"), "");
        assert_eq!(s.okami(&["graph", "add", "file", name, path]).code, 0);
    }
    let drawn = s.okami(&["graph"]).out;
    for part in ["inner  (sub/a)".into(), format!("/other/({root}/x)"), format!("whole  ({root})")]
    {
        assert!(drawn.contains(&part), "{drawn}");
    }
    assert!(s.human.graph().unwrap().to_string().contains(&format!("({root}/sub/a)")));
}

#[test]
fn render_prints_the_screen_or_the_buffer() {
    let s = Scratch::new();
    s.write("bytes", "one\r\n\x1b[1m日本語日本\x1b[m\r\nend  ");
    assert_eq!(
        s.okami(&["render", "--cols", "8", "--rows", "3", "bytes"]).out,
        "日本語日\n本\nend\n"
    );
    assert_eq!(
        s.bash("$OKAMI render --cols 8 --rows 2 --view buffer < bytes").out.trim_end(),
        "one\n日本語日本\nend"
    );
    assert!(s.okami(&["render", "--cols", "1001", "bytes"]).err.contains("1 to 1000"));
    assert!(s.okami(&["render", "missing"]).err.contains("missing"));
}

#[test]
fn every_command_has_help_with_examples_in_80_columns() {
    let s = Scratch::new();
    let mut pending = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(path) = pending.pop() {
        let help = run(s.command(OKAMI).args(&path).arg("--help")).out;
        assert!(
            help.contains("Examples:\n  ") && help.lines().all(|line| line.width() <= 80),
            "{help}"
        );
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter(|line| !line.starts_with("   "))
            .filter_map(|line| line.split_whitespace().next());
        pending.extend(
            names
                .filter(|&name| name != "help")
                .map(|name| [path.clone(), vec![name.to_owned()]].concat()),
        );
        seen += 1;
    }
    assert!(seen >= 14);
}
