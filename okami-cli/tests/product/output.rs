//! What a job's bytes become, and how the result is cut and paged.

use serde_json::json;

use crate::support::*;

/// The log of `cmd`, which must be the same on pipes and on a terminal.
#[track_caller]
fn log_of(cmd: &str) -> String {
    let s = Scratch::new();
    let [piped, on_terminal] = [false, true].map(|interactive| {
        let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
        s.exited(&id);
        s.log(&id)
    });
    assert_eq!(piped, on_terminal);
    piped
}

#[test]
fn a_progress_bar_is_one_line_without_escapes() {
    let cmd = r"for n in $(seq 10000); do printf '\r\033[32m%d\033[0m done' $n; done; printf '\r\na\tb\r\n'";
    assert_eq!(log_of(cmd), "10000 done\na\tb");
}

#[test]
fn output_split_anywhere_reads_as_if_it_were_not() {
    let s = Scratch::new();
    let script = r"import os, time
for byte in 'é\x1b[31m日本\x1b[0m ready now\n'.encode() + b'a\xff\0b\nend':
    os.write(1, bytes([byte])); time.sleep(0.002)";
    s.write("split.py", script);
    for interactive in [false, true] {
        let id = s.start(
            json!({"cmd": "python3 split.py", "watch": "ready now", "interactive": interactive}),
        );
        assert_eq!(s.exited(&id)["output"], "é日本 ready now\na\u{fffd}b\nend");
        assert_eq!(s.events().iter().filter(|event| event["id"] == id).count(), 1);
    }
}

#[test]
fn a_wide_line_is_one_line_and_survives_clear() {
    let s = Scratch::new();
    let wide = "0123456789".repeat(50);
    let id = s.start(
        json!({"cmd": format!("echo {wide}; clear; echo after; read"), "interactive": true}),
    );
    s.wait(&id, "input", json!({}));
    assert_eq!(s.log(&id), format!("{wide}\nafter"));
}

#[test]
fn blank_lines_and_a_missing_final_newline_are_kept() {
    assert_eq!(log_of(r"printf '\na\n\n\nb  '"), "\na\n\n\nb  ");
    assert_eq!(log_of("true"), "");
}

#[test]
fn a_flood_stays_under_the_cap_with_flat_memory_and_an_exact_count() {
    let s = Scratch::new();
    s.write("okami.yaml", "retention: {processes: {max_log_mb: 2}}");
    for interactive in [false, true] {
        let id = s.start(json!({"cmd": "seq 999999999999", "interactive": interactive}));
        let page =
            |offset: i64| s.call("process_log", json!({"id": id, "offset": offset, "limit": 3}));
        until("many times the cap has passed", || number(&page(0)["total_lines"]) > 4_000_000);
        let keeper = format!("/proc/{}", s.poll(&id)["keeper_pid"]);
        assert!(status_field(keeper, "RssAnon").unwrap() < 16_000);
        s.call("process_kill", json!({"id": id}));

        let size: u64 =
            s.bash(&format!("cat .okami/processes/{id}/log/* | wc -c")).out.trim().parse().unwrap();
        // Half of so small a cap is left for a tail of long lines, and whole segments are dropped.
        assert!((460_000..2_000_000).contains(&size), "{size}");
        let total = number(&page(0)["total_lines"]);
        let (mut offset, mut kept) = (0, 0);
        while offset < total {
            let page = s.call(
                "process_log",
                json!({"id": id, "offset": offset, "limit": 1 << 20, "max_chars": 1 << 30}),
            );
            for (line, at) in text(&page["text"]).lines().zip(number(&page["offset"])..) {
                assert!(line == (at + 1).to_string() || at + 1 == total, "line {at} is {line}");
                kept += 1;
            }
            offset = number(&page["next_offset"]);
        }
        assert_eq!(fields(&page(0), "text dropped_lines"), json!(["1\n2\n3", total - kept]));
        let printed = s.okami(&["process", "log", &id, "-n", "999999999"]);
        assert_eq!(printed.out.lines().count() as u64, kept);
        assert!(
            printed.err.contains(&format!("dropped {} lines", total - kept)),
            "{}",
            printed.err
        );
    }
}

#[test]
fn a_pipe_is_wide_only_during_a_flood() {
    let s = Scratch::new();
    s.write("okami.yaml", "retention: {processes: {max_log_mb: 2}}");
    let script = "import fcntl, os, time
size = lambda: fcntl.fcntl(1, fcntl.F_GETPIPE_SZ)
usual = size()
while size() == usual: os.write(1, b'0123456789abcde\\n' * 8192)
while size() != usual: time.sleep(0.01); os.write(1, b'drip\\n')";
    s.write("flood.py", script);
    assert_eq!(s.exited(&s.start(json!({"cmd": "python3 flood.py"})))["exit_code"], 0);
}

#[test]
fn one_endless_line_is_split_and_costs_no_memory() {
    let s = Scratch::new();
    s.write("okami.yaml", "retention: {processes: {max_log_mb: 9}}");
    for (interactive, mebibytes) in [(false, 100), (true, 20)] {
        let cmd = format!(
            "printf start; head -c {mebibytes}M /dev/zero | tr '\\0' x; echo end; sleep 300"
        );
        let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
        assert_eq!(s.matched(&id, "end$"), "xxxxxend");
        assert!(
            status_field(format!("/proc/{}", s.poll(&id)["keeper_pid"]), "RssAnon").unwrap()
                < 32_000
        );
        let first = s.call("process_log", json!({"id": id, "max_chars": 7}));
        assert_eq!(
            fields(&first, "text omitted_chars total_lines"),
            json!(["startxx", (1 << 20) - 7, mebibytes + 1])
        );
    }
}

#[test]
fn poll_gives_the_last_twenty_lines_or_those_since() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "seq 0 99"}));
    let last = s.exited(&id);
    assert!(text(&last["output"]).starts_with("80\n"));
    assert_eq!(fields(&last, "omitted_lines next_offset"), json!([80, 100]));
    let since = |line| {
        fields(
            &s.call("process_poll", json!({"id": id, "since": line})),
            "output omitted_lines next_offset",
        )
    };
    assert_eq!(since(98), json!(["98\n99", 0, 100]));
    assert_eq!(since(500), json!(["", 0, 100]));
}

#[test]
fn a_cut_keeps_the_start_and_the_end_and_counts_the_rest() {
    let s = Scratch::new();
    let cut = |cmd, most| {
        let done = s.call("run_shell", json!({"cmd": cmd, "max_chars": most}));
        fields(&done, "output omitted_lines omitted_chars")
    };
    assert_eq!(cut("seq 1000 9999", 19), json!(["1000\n1001\n9998\n9999", 8996, 0]));
    assert_eq!(cut("seq 1000 1003", 19), json!(["1000\n1001\n1002\n1003", 0, 0]));
    assert_eq!(cut("echo ééééééééé", 4), json!(["éé…é", 0, 6]));
    assert_eq!(cut("echo a; echo 0123456789", 6), json!(["a\n01…9", 0, 7]));
    assert_eq!(cut("echo a; echo 0123456789; echo z", 6), json!(["a\n01\nz", 0, 8]));
    assert_eq!(cut("yes '' | head -100", 3), json!(["\n\n\n", 96, 0]));
    let usual = s.call("run_shell", json!({"cmd": "seq 100000"}));
    let shown: Vec<&str> = text(&usual["output"]).lines().collect();
    assert!((15_900..=16_000).contains(&text(&usual["output"]).len()));
    assert_eq!(shown.len() as u64 + number(&usual["omitted_lines"]), 100_000);
    let gap = number(&usual["omitted_from"]) as usize;
    assert!(shown[gap - 1] == gap.to_string() && shown[gap] != (gap + 1).to_string());
}

#[test]
fn a_log_is_paged_searched_and_read_along_a_long_line() {
    let s = Scratch::new();
    let id =
        s.call("run_shell", json!({"cmd": "seq 0 999; echo aébcdéfghi; echo last"}))["id"].clone();
    let page = |mut asked: serde_json::Value, names| {
        asked["id"] = id.clone();
        fields(&s.call("process_log", asked), names)
    };
    assert_eq!(
        page(json!({}), "offset next_offset total_lines dropped_lines"),
        json!([0, 200, 1002, 0])
    );
    assert_eq!(page(json!({"offset": -1}), "text offset next_offset"), json!(["last", 1001, 1002]));
    assert_eq!(page(json!({"offset": -5000, "limit": 1}), "text"), json!(["0"]));
    assert_eq!(page(json!({"offset": 5000}), "text next_offset"), json!(["", 1002]));
    assert_eq!(
        page(json!({"offset": 100, "max_chars": 9}), "text next_offset"),
        json!(["100\n101", 102])
    );
    assert_eq!(
        page(json!({"grep": "^.77$", "limit": 2}), "text line_numbers next_offset"),
        json!(["177\n277", [177, 277], 278])
    );
    let along = "text omitted_chars next_offset";
    assert_eq!(
        page(json!({"offset": 1000, "max_chars": 4}), "text omitted_chars next_column"),
        json!(["aébc", 6, 4])
    );
    assert_eq!(
        page(json!({"offset": 1000, "max_chars": 4, "column": 4}), along),
        json!(["défg", 2, 1001])
    );
    assert_eq!(
        page(json!({"offset": 1000, "max_chars": 4, "column": 8}), along),
        json!(["hi", 0, 1001])
    );
}

fn log_on_terminal(cmd: &str) -> String {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.exited(&id);
    s.log(&id)
}

#[test]
fn a_redraw_on_the_top_row_is_no_clear() {
    for (frame, last) in [
        (r"\r\033[Jstep $n", "step 100"),
        (r"\033[1G\033[0Jstep $n", "step 100"),
        (r"\033[99D\033[Jstep $n", "step 100"),
        (r"\0338\033[Jstep $n", "step 100"),
        (r"\033[2A\033[Jstep $n\nof 100\n", "step 100\nof 100"),
    ] {
        let cmd =
            format!(r#"printf '\033[H\0337'; for n in $(seq 100); do printf "{frame}"; done"#);
        assert_eq!(log_on_terminal(&cmd), last, "{frame}");
    }
}

#[test]
fn an_unterminated_sequence_swallows_nothing_past_its_line() {
    for start in ["]", "P", "_", "^", "X", "["] {
        assert_eq!(log_of(&format!(r"printf 'a\033{start}'; seq 3")), "a\n2\n3", "{start}");
    }
}

#[test]
fn output_after_a_killed_full_screen_program_is_logged() {
    for count in [100, 5000] {
        let s = Scratch::new();
        let cmd = format!(
            "echo before; seq -f 'page %g' 99 > f; sh -c 'echo $$ > pid; LESS= exec less f'; echo; seq {count}; {}",
            gate("go")
        );
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        s.matched(&id, "page 30");
        let pager = std::fs::read_to_string(s.root().join("pid")).unwrap();
        signal(pager.trim().parse().unwrap(), nix::sys::signal::Signal::SIGKILL);
        s.matched(&id, &format!("^{count}$"));
        let early = s.log(&id);
        assert_eq!(early.contains("\n50\n"), count > 1000);
        s.write("go", "");
        s.exited(&id);
        let (log, all) = (s.log(&id), (1..=count).map(|n| format!("\n{n}")).collect::<String>());
        assert!(log.starts_with("before\n") && log.starts_with(&early) && log.ends_with(&all));
    }
}

#[test]
fn paging_through_a_file_is_not_logged() {
    let s = Scratch::new();
    let cmd = "echo before; seq 999 > f; LESS= less f; echo after";
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.matched(&id, "^30$");
    s.call("process_write", json!({"id": id, "data": "fffff", "submit": false}));
    s.matched(&id, "^220$");
    s.call("process_write", json!({"id": id, "keys": "q"}));
    assert_eq!(s.exited(&id)["output"], "before\nafter");
}

#[test]
fn a_long_line_is_cut_to_the_room_that_is_left_wherever_it_is() {
    let s = Scratch::new();
    let long = format!("{}END", "b".repeat(40_000));
    for (before, after) in [("a\n", "\nc"), ("", "\nc"), ("a\n", ""), ("", "")] {
        let all = format!("{before}{long}{after}");
        s.write("f", &all);
        let done = s.call("run_shell", json!({"cmd": "cat f"}));
        let output = text(&done["output"]);
        assert_eq!((output.chars().count(), number(&done["omitted_lines"])), (16_000, 0));
        assert!(output.starts_with(&format!("{before}bbb")));
        assert!(output.ends_with(if after.is_empty() { "bEND" } else { "b\nc" }));
        let kept = output.replace('…', "").len() as u64;
        assert_eq!(kept + number(&done["omitted_chars"]), all.len() as u64);
    }
}

#[test]
fn a_cut_of_any_size_stays_within_it_and_accounts_for_every_line() {
    let s = Scratch::new();
    for lengths in [[30, 1, 1, 30], [1, 30, 30, 1], [5, 5, 5, 5], [30, 30, 1, 2]] {
        s.write("f", lengths.map(|length| "é".repeat(length) + "\n").concat());
        let id = s.call("run_shell", json!({"cmd": "cat f"}))["id"].clone();
        for most in 1..70 {
            let cut = s.call("process_poll", json!({"id": id, "since": 0, "max_chars": most}));
            let output = text(&cut["output"]);
            assert!(output.chars().count() <= most, "{cut}");
            assert_eq!(output.lines().count() as u64 + number(&cut["omitted_lines"]), 4, "{cut}");
        }
    }
}
