//! Seeing and driving full-screen programs: highlights, screenshots, the mouse, sizes and frames.

use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use okami_core::{Attach, ErrorCode, Input, Session, ToolSet};
use serde_json::{Value, json};

use crate::support::*;

/// A menu whose selection shows by colour alone. `j` moves it, and any other key is ignored.
const MENU: &str = r#"stty -echo -icanon; printf '\e[?1049h'; n=0
    while :; do i=0 out=
        for it in apple banana cherry; do out+="\e[$((i == n ? 7 : 0))m $it \e[m\n"; i=$((i + 1)); done
        printf "\e[H${out}Choose one of these three kinds of fruit"; read -n1 key; [ $key != j ] || n=$((n + 1))
    done"#;

/// A program that sets these private `modes`, and shows all that it is sent.
fn listener(modes: &str) -> String {
    format!(r"stty raw -echo; printf '\e[?{modes}hready\r\n'; exec cat -v")
}

/// Starts `cmd` under the name `app`, on a terminal of this size.
#[track_caller]
fn start_at(s: &Scratch, cmd: &str, cols: u16, rows: u16) {
    let env = json!({"HOME": s.root(), "XDG_CONFIG_HOME": s.root()});
    s.start(
        json!({"cmd": cmd, "name": "app", "interactive": true, "cols": cols, "rows": rows, "env": env}),
    );
}

/// Starts it at 80 by 24, and waits until it shows `pattern`.
#[track_caller]
fn start(s: &Scratch, cmd: &str, pattern: &str) -> Value {
    start_at(s, cmd, 80, 24);
    s.wait("app", "matched", json!({"pattern": pattern, "until": "exit"}))
}

#[track_caller]
fn write(s: &Scratch, mut arguments: Value) -> Value {
    arguments["id"] = "app".into();
    s.call("process_write", arguments)
}

#[track_caller]
fn refusal(s: &Scratch, mut arguments: Value) -> okami_core::Error {
    arguments["id"] = "app".into();
    s.refusal("process_write", arguments)
}

/// Polls `app` until `find` gives something.
#[track_caller]
fn seen<T>(s: &Scratch, what: &str, find: impl Fn(&Value) -> Option<T>) -> T {
    let started = std::time::Instant::now();
    loop {
        let polled = s.poll("app");
        match find(&polled) {
            Some(found) => return found,
            None => assert!(started.elapsed() < DEADLINE, "never saw {what} in {polled:#}"),
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

#[track_caller]
fn await_text(s: &Scratch, wanted: &str) {
    let has = |it: &Value| it.as_str().is_some_and(|it| it.contains(wanted));
    seen(s, wanted, |it| (has(&it["screen"]) || has(&it["output"])).then_some(()))
}

fn highlight(result: &Value, start: &str) -> Option<Value> {
    result["highlights"].as_array()?.iter().find(|it| text(&it["text"]).starts_with(start)).cloned()
}

/// Where `word` first is on a screen with no wide characters.
fn place(screen: &Value, word: &str) -> Option<Value> {
    screen.as_str()?.lines().enumerate().find_map(|(row, line)| {
        Some(json!({"row": row, "col": line[..line.find(word)?].chars().count()}))
    })
}

fn open_terminal(s: &Scratch) {
    s.call(
        "terminal_open",
        json!({"name": "t", "shell": "bash", "rc": false, "cols": 80, "rows": 24}),
    );
}

#[track_caller]
fn in_terminal(s: &Scratch, tool: &str, mut arguments: Value) -> Value {
    arguments["terminal"] = "t".into();
    s.call(tool, arguments)
}

#[test]
fn an_agent_chooses_from_the_sort_menu_of_htop_by_key_and_by_click() {
    let s = Scratch::new();
    start(&s, "htop -p $$", "F10");
    write(&s, json!({"keys": ["F6"]}));
    let first = seen(&s, "the menu", |it| highlight(it, "PERCENT_CPU"));
    write(&s, json!({"keys": ["Down"]}));
    let second = seen(&s, "the next entry", |it| highlight(it, "PERCENT_MEM"));
    assert_eq!(number(&second["row"]), number(&first["row"]) + 1);
    assert_eq!(highlight(&s.poll("app"), "PERCENT_CPU"), None);
    write(&s, json!({"keys": ["Enter"]}));
    seen(&s, "the sorted column", |it| highlight(it, "MEM%"));

    write(&s, json!({"click": seen(&s, "the button", |it| highlight(it, "SortBy"))}));
    write(&s, json!({"click": seen(&s, "the entry", |it| place(&it["screen"], "M_VIRT"))}));
    seen(&s, "that chosen", |it| highlight(it, "M_VIRT"));
    write(&s, json!({"keys": ["Enter"]}));
    seen(&s, "the sorted column", |it| highlight(it, "VIRT"));
    write(&s, json!({"keys": ["q"]}));
    assert_eq!(s.wait("app", "exited", json!({"until": "exit"}))["exit_code"], 0);
}

#[test]
fn an_agent_picks_in_fzf_by_wheel_click_and_search() {
    let s = Scratch::new();
    let is_on = |name: &str| {
        let on = |it: &Value| text(&it["text"]).ends_with(name);
        seen(&s, name, |it| it["highlights"].as_array()?.iter().any(on).then_some(()))
    };
    start(&s, "printf '%s\\n' apple banana cherry damson elder | fzf --multi", "5/5");
    is_on("apple");
    write(&s, json!({"scroll": -2}));
    is_on("cherry");
    let elder = place(&s.poll("app")["screen"], "elder");
    write(&s, json!({"click": elder}));
    is_on("elder");
    write(&s, json!({"keys": ["Tab", "text:bnn"]}));
    is_on("banana");
    await_text(&s, "1/5");
    write(&s, json!({"keys": ["Tab", "Enter"]}));
    assert_eq!(s.wait("app", "exited", json!({"until": "exit"}))["output"], "elder\nbanana");
}

#[test]
fn an_agent_edits_in_vim_in_a_terminal() {
    let s = Scratch::new();
    s.write("notes", String::from_iter((1..=200).map(|n| format!("line {n} is wrong\n"))));
    open_terminal(&s);
    let send = |mut arguments: Value, pattern: &str| {
        (arguments["pattern"], arguments["wait"]) = (pattern.into(), 60.into());
        let mut result = in_terminal(&s, "terminal_write", arguments);
        if result["reason"] == "input" {
            result = in_terminal(&s, "terminal_wait", json!({"pattern": pattern, "until": "exit"}));
        }
        assert_eq!(result["reason"], "matched", "{result}");
        result
    };
    let cmd = "vim -u NONE -N -n -i NONE --cmd 'set mouse=a ttymouse=sgr' notes";
    in_terminal(&s, "terminal_run", json!({"cmd": cmd, "timeout": 0}));
    in_terminal(&s, "terminal_wait", json!({"pattern": "line 23 ", "until": "exit"}));
    send(json!({"cols": 100, "rows": 30}), "line 29 ");
    let scrolled = send(json!({"scroll": 10}), "line 59 ");
    let line = place(&scrolled["screen"], "line 40 ").unwrap();

    let selected = send(json!({"click": [line["row"], 11], "keys": ["v", "e"]}), "line 40 ");
    assert_eq!(highlight(&selected, "wron").unwrap()["row"], line["row"], "{selected}");
    let keys = ["text:cright", "Escape", "text::wq", "Enter"];
    in_terminal(&s, "terminal_write", json!({"keys": keys}));
    assert_eq!(in_terminal(&s, "terminal_wait", json!({"until": "exit"}))["exit_code"], 0);
    let changed =
        in_terminal(&s, "terminal_run", json!({"cmd": "grep right notes", "wait_for_prompt": 60}));
    assert_eq!((&changed["output"], changed.get("highlights")), (&json!("line 40 is right"), None));
}

#[test]
fn a_selection_that_moves_by_colour_alone_is_news_to_a_wait_and_to_a_model() {
    let s = Scratch::new();
    let shown = start(&s, MENU, "fruit");
    assert_eq!(shown["highlights"], json!([{"row": 0, "col": 1, "text": "apple"}]));
    let toolbox = s.agent.toolbox(ToolSet::All);
    let press = |key: &str| {
        toolbox.call("process_write", json!({"id": "app", "keys": [key], "wait": 60})).unwrap()
    };
    let status = "running, waiting for input, full screen";
    assert!(
        press("x").starts_with(&format!("{status}\nhighlighted at row,col: 0,1 \"apple\"\n\n"))
    );
    assert_eq!(press("x"), format!("{status} unchanged"));
    assert_eq!(
        press("j"),
        format!(
            "{status}, changed highlights\nnewly highlighted: 1,1 \"banana\"\nno longer highlighted: 0,1 \"apple\""
        )
    );

    let moved = write(&s, json!({"keys": ["j"], "pattern": "apple|banana|cherry"}));
    assert_eq!(fields(&moved, "reason line"), json!(["matched", " cherry"]));
    assert_eq!(write(&s, json!({"keys": ["x"], "pattern": "cherry"}))["reason"], "input");
    assert_eq!(
        s.call("process_poll", json!({"id": "app", "max_chars": 3}))["highlights"][0]["text"],
        "che"
    );
    let told = s.okami(&["process", "write", "app", "--key", "x", "--wait", "60"]);
    assert_eq!(told.err, "okami: highlighted at 2,1: cherry\n");
}

#[test]
fn a_menu_among_the_lines_shows_its_selection_and_a_wait_sees_it_move() {
    let s = Scratch::new();
    // With no pointer, only colour tells what is selected.
    let fzf = "printf '%s\\n' apple banana cherry | fzf --height 6 --reverse --pointer ' '";
    start(&s, &format!("echo above; {fzf}; sleep 300"), "3/3");
    let apple = seen(&s, "the first", |it| highlight(it, "apple"));
    assert_eq!(apple, json!({"row": 3, "col": 2, "text": "apple"}));
    let toolbox = s.agent.toolbox(ToolSet::All);
    let told = toolbox.call("process_poll", json!({"id": "app"})).unwrap();
    assert!(told.contains("\nhighlighted at row,col: 3,2 \"apple\"\n\nabove\n"), "{told}");

    let down = json!({"id": "app", "keys": ["Down"], "pattern": "apple|banana", "wait": 60});
    assert_eq!(
        toolbox.call("process_write", down).unwrap(),
        "running, matched \"banana\"\nnewly highlighted: 4,2 \"banana\"\nno longer highlighted: 3,2 \"apple\""
    );
    let again = s.call("process_wait", json!({"id": "app", "pattern": "banana", "quiet": 0.3}));
    assert_eq!((&again["reason"], again.get("screen")), (&json!("quiet"), None));
    let clicked = write(&s, json!({"click": [5, 2], "pattern": "cherry", "wait": 60}));
    assert_eq!(fields(&clicked, "reason line"), json!(["matched", "cherry"]));

    write(&s, json!({"keys": ["Enter"]}));
    let chosen = seen(&s, "the choice", |it| (it["output"] == "above\ncherry").then(|| it.clone()));
    assert_eq!(chosen.get("highlights"), None);
}

#[test]
fn old_output_is_no_selection_and_a_menu_that_has_died_has_none() {
    let (enter, resize) = (json!({"data": ""}), json!({"cols": 60, "rows": 24}));
    for (before, after, mut action) in [
        ("", r"\e[?1000h", enter.clone()),
        (r"\e[?1049h\e[7mfull\e[m", r"\e[?1049l\e[?1000h", enter),
        (r"\e[?1000h", "", resize),
    ] {
        let s = Scratch::new();
        let cmd =
            format!(r"printf '\e[7m%070d FAIL\e[m\n{before}up' 0; read; printf '{after}'; read");
        start(&s, &cmd, "up");
        s.wait("app", "input", json!({}));
        (action["pattern"], action["wait"]) = ("FAIL".into(), 60.into());
        let opened = write(&s, action);
        assert_eq!(opened["reason"], "input", "{cmd}");
        assert!(opened["highlights"].to_string().contains("FAIL"), "{opened}");
        write(&s, json!({"data": "\n"}));
        assert_eq!(s.wait("app", "exited", json!({"until": "exit"})).get("highlights"), None);
    }
}

#[test]
fn the_menu_of_a_command_has_its_own_highlights_and_a_wait_takes_the_new_one() {
    let s = Scratch::new();
    open_terminal(&s);
    in_terminal(&s, "terminal_run", json!({"cmd": r"printf '\e[41mFAIL\e[m\n'"}));
    let cmd = "seq -f item%g 9 | fzf --height 8 --reverse";
    in_terminal(&s, "terminal_run", json!({"cmd": cmd, "timeout": 0, "wait_for_prompt": 60}));
    let look = || in_terminal(&s, "terminal_wait", json!({"timeout": 0}));
    until("it shows", || look()["highlights"][0]["text"] == "> item1");
    let down = json!({"keys": ["Down"], "pattern": r"item\d", "wait": 60});
    assert_eq!(in_terminal(&s, "terminal_write", down)["line"], "> item2");
}

#[test]
fn the_command_line_starts_a_program_at_a_size() {
    let s = Scratch::new();
    let start = |flags: &str| s.bash(&format!("$OKAMI process start {flags} -- stty size"));
    assert_eq!(s.exited(start("-i --cols 91 --rows 17 --as agent").out.trim())["output"], "17 91");
    for (flags, named) in [("", "--interactive"), ("--stdin /dev/null", "--stdin")] {
        let on_pipes = start(&format!("--cols 91 --rows 17 {flags}"));
        assert!(on_pipes.code != 0 && on_pipes.err.contains(named), "{}", on_pipes.err);
    }
}

#[test]
fn the_screen_of_a_terminal_has_highlights_with_no_full_screen() {
    let s = Scratch::new();
    open_terminal(&s);
    in_terminal(&s, "terminal_run", json!({"cmd": r"clear; printf '日本 \e[44mpicked\e[m\n'"}));
    let read = in_terminal(&s, "terminal_read", json!({}));
    assert_eq!(read["highlights"], json!([{"row": 0, "col": 5, "text": "picked"}]));
    assert_eq!(in_terminal(&s, "terminal_read", json!({"view": "tail"})).get("highlights"), None);
}

#[test]
fn a_secret_is_in_no_highlight_and_no_image_however_it_is_drawn() {
    let s = Scratch::new();
    let mut random = fastrand::Rng::new();
    let mut token = || format!("ghp_{}", String::from_iter((0..36).map(|_| random.alphanumeric())));
    let images = [token(), token()].map(|token| {
        let (head, end) = token.split_at(20);
        let striped = token.chars().zip((1..7).cycle()).map(|(c, n)| format!("\x1b[4{n}m{c}"));
        let drawn = [
            format!("\x1b[?1049h\x1b[7mkey {token} here\x1b[m"),
            format!("\x1b[2;60H\x1b[44m{token}\x1b[m"),
            format!("\x1b[5;21H\x1b[7m{end}\x1b[5;1H\x1b[m{head}"),
            format!("\x1b[6H{}\x1b[m", String::from_iter(striped)),
            format!("\x1b[7H\x1b[7;8m{}\x1b[m", &token[30..]),
            format!("\x1b[8H\x1b]8;;https://example.org/{token}\x07link\x1b]8;;\x07"),
            format!("\x1b]2;{token}\x07\x1b[9Hdrawn"),
        ];
        s.write("drawn", drawn.concat());
        let shown = start(&s, "cat drawn; read", "^drawn");
        let texts =
            Vec::from_iter(shown["highlights"].as_array().unwrap().iter().map(|it| &it["text"]));
        assert_eq!(texts, ["key [redacted] here", "[redacted]", "[redacted]"]);
        let copy = s.agent.process("app").unwrap().screen().unwrap();
        assert!(!String::from_utf8(copy.dump()).unwrap().contains(&token[30..]));
        let images = ["a.png", "a.svg"].map(|file| {
            assert_eq!(s.okami(&["screenshot", "app", "-o", file]).code, 0);
            std::fs::read(s.root().join(file)).unwrap()
        });
        s.call("process_kill", json!({"id": "app"}));
        images
    });
    assert!(images[0] == images[1], "an image depends on the secret");
    assert!(String::from_utf8_lossy(&images[0][1]).contains("key [redacted]"));
}

#[test]
fn a_screenshot_is_of_a_terminal_or_a_process_open_or_ended() {
    let s = Scratch::new();
    let svg = |name: &str| s.okami(&["screenshot", name, "-o", "-", "--format", "svg"]);
    open_terminal(&s);
    in_terminal(&s, "terminal_run", json!({"cmd": r"printf '\e[31m%s\e[m\n' '<b>'r''ed"}));
    assert!(svg("t").out.contains(r##"fill="#cd0000">&lt;b&gt;red<"##));
    let written = s.okami(&["screenshot", "t", "-o", "T.PNG", "--json"]).json();
    assert_eq!(written, json!({"path": "T.PNG", "cols": 80, "rows": 24}));
    assert!(std::fs::read(s.root().join("T.PNG")).unwrap().starts_with(b"\x89PNG"));

    start(&s, "seq 100", "100");
    s.exited("app");
    let ended = s.agent.process("app").unwrap().screen().unwrap().text();
    assert!(ended.starts_with("77\n") && ended.ends_with("\n100"), "{ended}");

    s.start(json!({"cmd": "sleep 300", "name": "piped"}));
    s.human.add_agent("agent").unwrap();
    let refusals = [
        (svg("piped"), "no terminal"),
        (svg("nobody"), "no process"),
        (s.okami(&["screenshot", "t", "-o", "t.jpg"]), "neither .png nor .svg"),
        (s.okami(&["screenshot", "t", "-o", "no/t.png"]), "cannot write no/t.png"),
        (s.okami(&["screenshot", "t", "-o", "u.png", "--as", "stranger"]), "no path"),
    ];
    for (ran, cause) in refusals {
        assert!(ran.code == 1 && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
}

#[test]
fn only_mcp_has_the_view_image_and_it_gives_the_screenshot() {
    let s = Scratch::new();
    open_terminal(&s);
    start(&s, MENU, "fruit");
    let mut mcp = s.command(OKAMI);
    let mut server =
        Owned(mcp.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut call = mcp_results(&mut server);
    for (tool, key, name) in [("terminal_read", "terminal", "t"), ("process_poll", "id", "app")] {
        let arguments = json!({key: name, "view": "image"});
        let content = call(tool, arguments.clone())["content"].take();
        assert_eq!(fields(&content[1], "type mimeType"), json!(["image", "image/png"]));
        s.okami(&["screenshot", name, "-o", "a.png"]);
        let image = BASE64_STANDARD.decode(text(&content[1]["data"])).unwrap();
        assert!(image == std::fs::read(s.root().join("a.png")).unwrap());
        assert!(text(&content[0]["text"]).starts_with(if name == "t" {
            "free"
        } else {
            "running"
        }));
        assert!(s.refusal(tool, arguments).message().contains("okami screenshot"));
        let missing = call(tool, json!({key: "nobody", "view": "image"}));
        assert_eq!(missing["structuredContent"]["error"]["code"], "not_found");
    }
}

#[test]
fn the_mouse_reaches_a_program_in_its_own_encoding_and_before_the_keys() {
    let cases = [
        ("1000;1006", "^[[<0;101;3M^[[<0;101;3m^[[<64;101;3Mx"),
        ("1002", "^[[M M-^E#^[[M#M-^E#^[[M`M-^E#x"),
        ("1049;9;1015", "^[[32;101;3M^[[Ax"),
    ];
    for (modes, expected) in cases {
        let s = Scratch::new();
        start(&s, &listener(modes), "ready");
        let click = json!({"row": 2, "col": "100"});
        write(
            &s,
            json!({"cols": 120, "rows": 5, "click": click, "scroll": -1, "data": "", "keys": "x"}),
        );
        await_text(&s, &format!("ready\n{expected}"));
    }
}

#[test]
fn a_write_with_a_bad_click_scroll_or_size_is_refused_whole() {
    let s = Scratch::new();
    start(&s, &listener("2004"), "ready");
    let cases = [
        (json!({"click": {"row": 1, "col": 1}, "cols": 50, "rows": 5}), "not asked for the mouse"),
        (json!({"click": {"row": 24, "col": 0}}), "rows 0 to 23 and columns 0 to 79"),
        (json!({"click": {"row": 0, "col": 1e12}}), "off the screen"),
        (json!({"click": {"row": -1, "col": 0}}), "row and col"),
        (json!({"click": {"row": 1}}), "row and col"),
        (json!({"scroll": 1}), "cannot be scrolled"),
        (json!({"scroll": i64::MIN}), "the limit is 1000"),
        (json!({"cols": 50}), "both cols and rows"),
        (json!({"cols": 0, "rows": 5}), "from 1 to 1000"),
        (json!({"cols": 5, "rows": 1001}), "from 1 to 1000"),
    ];
    for (mut arguments, cause) in cases {
        arguments["data"] = "junk".into();
        let refused = refusal(&s, arguments);
        assert!(refused.message().contains(cause), "{cause}: {refused}");
    }
    assert_eq!(write(&s, json!({"keys": ["z"], "pattern": "z", "wait": 60}))["output"], "z");
    assert_eq!(s.agent.process("app").unwrap().screen().unwrap().cols(), 80);
}

#[test]
fn a_shell_gets_no_mouse_from_modes_that_a_program_has_left_on() {
    let leave_on = r"/usr/bin/printf '\033[?1049;1000;1006hl%s\n' eft";
    for shell in ["bash --norc", "zsh -f", "dash", "busybox sh"] {
        let s = Scratch::new();
        start(&s, &format!("PS1='P> ' {shell}"), "P>");
        write(&s, json!({"data": leave_on}));
        await_text(&s, "left\nP>");
        s.wait("app", "input", json!({}));
        for arguments in [json!({"click": [0, 0]}), json!({"scroll": 1})] {
            assert!(refusal(&s, arguments).message().contains("a shell's prompt"), "{shell}");
        }
        write(&s, json!({"data": format!("bash -c \"{}\"", listener("1000"))}));
        seen(&s, "the program", |it| text(&it["screen"]).ends_with("\nready").then_some(()));
        write(&s, json!({"click": [0, 0]}));
        await_text(&s, "^[[<0;1;1m");
    }
}

#[test]
fn the_mouse_and_a_size_are_arbitrated_as_keys_are() {
    let s = Scratch::new();
    open_terminal(&s);
    let code = |workspace: &okami_core::Workspace, input| {
        workspace.terminal("t").unwrap().write(input).err().map(|error| error.code())
    };
    let all = || [Input::click(1, 1), Input::scroll(1), Input::resize(60, 20)];
    assert_eq!(
        all().map(|it| code(&s.agent, it)),
        [Some(ErrorCode::NotRunning), Some(ErrorCode::NotRunning), None]
    );
    assert_eq!(
        in_terminal(&s, "terminal_run", json!({"cmd": "stty size", "wait_for_prompt": 60}))["output"],
        "20 60"
    );

    let cmd = r"printf '\e[?1000;1006hready\n'; read -r line; echo got $line";
    assert_eq!(in_terminal(&s, "terminal_run", json!({"cmd": cmd}))["reason"], "input");
    s.human.add_agent("other").unwrap();
    s.human.connect(okami_core::Connection::new("other", "t")).unwrap();
    let other = s.human.agent("other").unwrap();
    assert_eq!(all().map(|it| code(&other, it)), [Some(ErrorCode::NotOwner); 3]);
    let read_only = okami_core::SandboxPolicy::new(okami_core::SandboxMode::ReadOnly);
    let read_only = s.agent.clone().with_policy(read_only).unwrap();
    assert_eq!(all().map(|it| code(&read_only, it)), [Some(ErrorCode::PolicyDenied); 3]);

    let person = s.human.terminal("t").unwrap().attach(Attach::new(60, 20)).unwrap();
    assert_eq!(code(&s.agent, Input::resize(70, 20).then_text("lost")), Some(ErrorCode::Busy));
    assert_eq!(code(&s.agent, Input::resize(60, 20).then_click(0, 0)), None);
    let shows = |end: &str| {
        until(end, || text(&in_terminal(&s, "terminal_read", json!({}))["text"]).ends_with(end))
    };
    shows("^[[<0;1;1m");
    person.send_keys(b"half").unwrap();
    shows("half");
    assert_eq!(all().map(|it| code(&s.agent, it))[..2], [Some(ErrorCode::HumanTyping); 2]);
    person.send_keys(b"\r").unwrap();
    let ended = in_terminal(&s, "terminal_wait", json!({"until": "exit"}));
    assert!(text(&ended["output"]).ends_with("got half"), "{ended}");
    assert_eq!(in_terminal(&s, "terminal_read", json!({}))["cols"], 60);
}

#[test]
fn the_command_line_clicks_scrolls_and_resizes() {
    let s = Scratch::new();
    start(&s, &listener("1000;1006"), "ready");
    let flags = ["--cols", "90", "--rows", "9", "--click", "8,89", "--scroll", "-1"];
    assert_eq!(s.okami(&[&["process", "write", "app"][..], &flags].concat()).code, 0);
    await_text(&s, "ready\n^[[<0;90;9M^[[<0;90;9m^[[<64;90;9M");
    for bad in [["--click", "8"], ["--cols", "8"]] {
        assert_eq!(s.okami(&[&["process", "write", "app"][..], &bad].concat()).code, 2);
    }
}

#[test]
fn no_read_sees_half_a_frame() {
    let s = Scratch::new();
    // Each frame is open for nearly all of its time, and well within its second.
    let frames = r"printf '\e[?1049h'; for ((n = 0; ; n++)); do
        printf '\e[?2026h\e[2J\e[H%s\n' $n; read -t 0.02; printf '%s\e[?2026l' $n; done";
    s.start(json!({"cmd": frames, "name": "app", "interactive": true}));
    seen(&s, "twenty frames", |polled| {
        let screen = polled["screen"].as_str().filter(|it| !it.is_empty())?;
        let (top, bottom) = screen.split_once('\n').expect(screen);
        assert_eq!(top, bottom);
        (top.parse::<u32>().unwrap() >= 20).then_some(())
    });
}

#[test]
fn a_frame_that_never_ends_loses_no_output_and_ends_no_wait_early() {
    let s = Scratch::new();
    let asking = r"printf '\e[?2026hName? '; read; printf '\e[?2026h\e[6n'; read -sdR; printf '\e[?2026hbye'";
    let id = s.start(json!({"cmd": asking, "interactive": true}));
    assert_eq!(text(&s.wait(&id, "input", json!({}))["output"]).trim_end(), "Name?");
    s.call("process_write", json!({"id": id, "data": "Ada"}));
    assert!(text(&s.wait(&id, "exited", json!({"until": "exit"}))["output"]).ends_with("bye"));

    open_terminal(&s);
    for word in ["first", "second"] {
        let cmd = format!(r"printf '\e[?2026h{word}'");
        let ran = in_terminal(&s, "terminal_run", json!({"cmd": cmd, "wait_for_prompt": 60}));
        assert_eq!(fields(&ran, "output exit_code"), json!([word, 0]));
    }
    assert_eq!(s.bash(r"printf '\e[?2026hheld' | $OKAMI render --rows 1").out, "held\n");
}

#[test]
fn a_session_tells_which_rows_have_changed() {
    let session = Session::builder(MENU).size(50, 5).spawn().unwrap();
    session.wait_for("fruit", DEADLINE).unwrap().unwrap();
    assert_eq!(session.take_changed_rows(), [0, 1, 2, 3, 4]);
    session.write(Input::keys(["j"])).unwrap();
    session.wait_for("banana", DEADLINE).unwrap().unwrap();
    assert_eq!([(); 2].map(|()| session.take_changed_rows()), [vec![0, 1], vec![]]);
}

/// Writes `notes` with a value that `.env` makes known, and a token that only its shape gives away.
fn write_secret_notes(s: &Scratch) -> [String; 2] {
    let random = |len| String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(len));
    let (value, token) = (format!("z8Q{}", random(45)), random(36));
    s.write(".env", format!("API_TOKEN={value}\n"));
    s.write("notes", format!("the step uses {value} today\nand then with ghp_{token} too\nlast\n"));
    [value, token]
}

#[track_caller]
fn assert_no_piece(secrets: &[String], shown: &Value) {
    let shown = shown.to_string();
    for secret in secrets {
        let piece =
            (8..=secret.len()).map(|end| &secret[end - 8..end]).find(|it| shown.contains(it));
        assert!(piece.is_none() && shown.contains("[redacted]"), "{piece:?} in {shown}");
    }
}

#[test]
fn a_secret_that_an_editor_breaks_in_a_pane_or_after_line_numbers_is_hidden() {
    for layout in
        ["set number | vsplit", "vsplit | set nowrap", "set number showbreak=>", "vsplit | vsplit"]
    {
        let s = Scratch::new();
        let secrets = write_secret_notes(&s);
        let cmd = format!("vim --clean -n -c '{layout}' notes");
        start_at(&s, &cmd, 57, 20);
        write(&s, json!({"data": ":echo 6 * 7000\r"}));
        await_text(&s, "42000");
        assert_no_piece(&secrets, &s.poll("app"));
        // Its last screen then goes to the log.
        s.agent.process("app").unwrap().signal(okami_core::Signal::Kill).unwrap();
        s.wait("app", "exited", json!({"until": "exit"}));
        assert_no_piece(&secrets, &s.call("process_log", json!({"id": "app"})));
    }
}

#[test]
fn a_secret_that_is_broken_before_a_column_for_a_scroll_bar_is_hidden() {
    let s = Scratch::new();
    let secrets = write_secret_notes(&s);
    let cmd = r"printf '\e[?1049h'; sed -E 's/^.{39}/&\n↳ /' notes; exec cat";
    start_at(&s, cmd, 40, 12);
    await_text(&s, "last");
    assert_no_piece(&secrets, &s.poll("app"));
}

#[test]
fn a_secret_stays_hidden_when_its_full_screen_changes_size() {
    let s = Scratch::new();
    let secrets = write_secret_notes(&s);
    let cmd = r"printf '\e[?1049h'; cat notes; exec cat";
    start_at(&s, cmd, 36, 12);
    await_text(&s, "last");
    for cols in [50, 28, 60] {
        write(&s, json!({"cols": cols, "rows": 12}));
        assert_no_piece(&secrets, &s.poll("app"));
    }
    s.call("process_kill", json!({"id": "app"}));
    assert_no_piece(&secrets, &s.call("process_log", json!({"id": "app"})));
}

#[test]
fn a_click_does_not_run_into_the_escape_key_before_it() {
    let s = Scratch::new();
    start(&s, &listener("1000;1006"), "ready");
    let started = std::time::Instant::now();
    write(&s, json!({"keys": ["Escape"]}));
    write(&s, json!({"click": {"row": 0, "col": 0}}));
    assert!(started.elapsed().as_millis() >= 150);
    await_text(&s, "^[^[[<0;1;1M");
}
