//! An agent's command goes in only at a free prompt.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use super::*;

on_shells!([bash, zsh, fish, dash]:
    a_command_waits_for_a_half_typed_line,
    a_line_that_is_cleared_frees_the_prompt,
    what_the_person_runs_is_beyond_any_agent,
    the_persons_keys_reach_an_agents_command,
    two_agents_take_turns_in_order,
    keys_in_a_pager_do_not_count_against_the_next_prompt,
    a_thousand_commands_and_a_typing_person_lose_and_mix_nothing,
);
on_shells!([bash, bash44, bash53, zsh, fish, fish4]: no_state_of_the_editor_is_written_over, vi_command_mode_is_not_written_over, a_search_or_a_completion_that_is_left_frees_the_prompt);

#[test]
fn a_queued_command_is_judged_when_it_goes_in() {
    let d = Desk::open("bash");
    for (n, settings) in ["mode: read-only", "protect: [ran]"].into_iter().enumerate() {
        d.s.settle_on("");
        d.start(&format!("echo up; {}", gate(&format!("go{n}"))));
        std::thread::scope(|scope| {
            let run = json!({"cmd": "touch ran", "wait_for_prompt": 60});
            let waiting = scope.spawn(|| d.refusal("run", run));
            until("it waits its turn", || queued(&d.s) == 1);
            d.s.write("okami.yaml", format!("sandbox:\n  {settings}\n"));
            d.s.write(&format!("go{n}"), "");
            assert_eq!(waiting.join().unwrap(), ErrorCode::PolicyDenied);
        });
    }
    assert!(!d.s.root().join("ran").exists());
}

#[test]
fn a_refusal_says_whose_command_runs_and_what_to_do() {
    let d = Desk::open("bash");
    let id = d.start("echo up; sleep 60");
    let (other, run) = (d.s.human.agent("other").unwrap(), json!({"terminal": "t", "cmd": "true"}));
    for (who, way_out) in [(&d.s.agent, "terminal_cancel"), (&other, "wait_for_prompt")] {
        let error = who.call("terminal_run", run.clone()).unwrap_err();
        for part in [&format!("command {} of \"agent\"", text(&id)), "sleep 60", way_out] {
            assert!(error.message().contains(part), "{error}");
        }
    }
    d.call("cancel", json!({"command": id}));
    let person = d.person();
    person.types("sleep 60\r");
    until("the person's command is named", || {
        d.attempt("run", json!({"cmd": "true"}))
            .is_err_and(|error| error.message().contains("of the person's (sleep)"))
    });
}

#[test]
fn a_prompt_mark_that_crosses_the_private_key_neither_repeats_nor_loses_a_command() {
    let d = Desk::open("zsh");
    d.run(
        "functions[plain_key]=$functions[__okami_key]; __okami_key() { __okami_prompt; plain_key }",
    );
    for n in 0..20 {
        let ran = d.call("run", json!({"cmd": format!("echo {n} >> once"), "timeout": 60}));
        assert_eq!(fields(&ran, "state exit_code"), json!(["finished", 0]), "{ran}");
    }
    d.until_file("once", &(0..20).map(|n| format!("{n}\n")).collect::<String>());
}

fn a_command_waits_for_a_half_typed_line(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    person.types("echo git comm");
    person.sees("git comm");
    let written = || {
        std::fs::read_to_string(format!("/proc/{}/io", d.info()["pid"]))
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    d.until_input("human_typing");
    let before = written();
    assert_eq!(d.refusal("run", json!({"cmd": "touch early"})), ErrorCode::HumanTyping);
    // fish also reads from pipes of its own.
    assert!(written() == before || shell == "fish");
    std::thread::scope(|scope| {
        let agent = scope.spawn(|| d.result("cat order"));
        person.types("it > order\r");
        assert_eq!(agent.join().unwrap(), json!([0, "git commit"]));
    });
    assert!(!d.s.root().join("early").exists());
}

fn no_state_of_the_editor_is_written_over(shell: &'static str) {
    let d = Desk::open(shell);
    let mut person = d.person();
    person.types("echo earlier\r");
    person.sees("earlier\nP>");
    let states = [
        "   ",
        "\x1b[A",
        "\x12",
        "\x12ear",
        "echo x\x01",
        "echo 'open\r",
        "true\recho 'open\r",
        "sleep 0.2\recho ahead",
        "\x1b[200~echo pasted",
        "x\x16",
    ];
    for keys in states {
        d.until_input("free");
        person.types(keys);
        d.until_input("human_typing");
        let refused = d.refusal("run", json!({"cmd": "touch ran", "wait_for_prompt": 0.4}));
        assert_eq!(refused, ErrorCode::HumanTyping, "{keys:?}");
        if keys.starts_with("\x1b[200~") {
            person.types("\x1b[201~!");
            person.sees("!");
        }
        press_ctrl_c_until_free(&d, &person);
    }
    person.types("echo left > left\x1c");
    assert_eq!(person.session.wait(DEADLINE).exit_code(), Some(0));
    d.until_input("human_typing");
    person = d.person();
    person.types("\r");
    d.until_file("left", "left\n");
    assert!(!d.s.root().join("ran").exists());
}

fn vi_command_mode_is_not_written_over(shell: &'static str) {
    let rc = if shell == "fish" {
        "fish_vi_key_bindings; function fish_mode_prompt; end"
    } else {
        "set -o vi"
    };
    let d = Desk::with_rc(shell, rc);
    assert_eq!(d.result("echo vi"), json!([0, "vi"]));
    let person = d.person();
    person.types("echo x > typed\x1b");
    d.until_input("human_typing");
    assert_eq!(
        d.refusal("run", json!({"cmd": "true", "wait_for_prompt": 0.6})),
        ErrorCode::HumanTyping
    );
    person.types("\r");
    assert_eq!(d.result("cat typed"), json!([0, "x"]));
}

/// Once may not do: fish 3 overlooks a SIGINT that comes while it is not in `select`.
fn press_ctrl_c_until_free(d: &Desk, person: &Person) {
    until("Ctrl-C has cleared the line", || {
        person.types("\x03");
        d.attempt("run", json!({"cmd": "true", "wait_for_prompt": 0.5})).is_ok()
    });
}

fn a_line_that_is_cleared_frees_the_prompt(shell: &'static str) {
    let d = Desk::with_rc(
        shell,
        match shell {
            "zsh" => "RPS1=right; hint() { POSTDISPLAY=suggestion }; zle -N zle-line-init hint",
            "fish" => "function fish_right_prompt; printf right; end",
            _ => "",
        },
    );
    let person = d.person();
    for clear in ["\x7f\x7f\x7f", "\x17", "\x15", "\x03", "\x15\r"] {
        d.until_input("free");
        person.types("abc");
        person.until("the line", |screen| screen.lines().last().unwrap().starts_with("P> abc"));
        d.until_input("human_typing");
        match (shell, clear) {
            ("fish", "\x03") => press_ctrl_c_until_free(&d, &person),
            _ => person.types(clear),
        }
        d.until_input("free");
        assert_eq!(d.call("run", json!({"cmd": "echo in"}))["output"], "in", "{clear:?}");
    }
    person.types("\x1b[O\x1b[I");
    person.keyboard.resize(70, 20).unwrap();
    until("the terminal has the new size", || d.info()["cols"] == 70);
    assert_eq!(d.call("run", json!({"cmd": "stty size"}))["output"], "20 70");
}

fn a_search_or_a_completion_that_is_left_frees_the_prompt(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.write("unique-name", "");
    let person = d.person();
    person.types("ls uniq\t");
    person.sees("unique-name");
    d.until_input("human_typing");
    person.types("\x15");
    d.until_input("free");
    if shell != "fish" {
        person.types("\x12");
        person.sees("search");
        person.types("\x07");
        person.until("the search has gone", |screen| !screen.contains("search"));
    }
    assert_eq!(d.result("echo in"), json!([0, "in"]));
}

fn keys_in_a_pager_do_not_count_against_the_next_prompt(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.write("long", (1..200).map(|n| format!("row {n}\n")).collect::<String>());
    let person = d.person();
    person.types("LESS= less long\r");
    person.sees("row 23");
    person.types("\x1b[6~");
    person.sees("row 40");
    person.types("\x1bOB\x1bOBq");
    person.sees_last("P>");
    if shell == "dash" {
        // With no editor to ask, the last keys may be at the prompt.
        person.types("\x03");
    }
    d.until_input("free");
}

fn what_the_person_runs_is_beyond_any_agent(shell: &'static str) {
    let d = Desk::open(shell);
    let earlier = d.run("true")["command"].clone();
    let person = d.person();
    let id = d.info()["id"].clone();
    let all_refused = |code| {
        assert_eq!(d.refusal("close", json!({})), code);
        for tool in ["process_signal", "process_kill"] {
            assert_eq!(d.s.refusal(tool, json!({"id": id})).code(), code);
        }
    };
    for (program, shows, leave) in [
        ("vim -u NONE -n", "~\n~", ":q\r"),
        ("python3 -q", ">>>", "\x04"),
        ("sh -c 'echo a$?; sleep 60'", "a0", "\x03"),
    ] {
        person.types(&format!("{program}\r"));
        person.sees(shows);
        assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::Busy);
        assert_eq!(d.refusal("write", json!({"data": "x"})), ErrorCode::Busy);
        assert_eq!(
            d.s.refusal("process_write", json!({"id": id, "data": "x"})).code(),
            ErrorCode::InvalidArgument
        );
        assert_eq!(d.call("cancel", json!({"command": earlier}))["state"], "finished");
        all_refused(ErrorCode::Busy);
        assert_eq!(d.info()["input"], "busy");
        person.types(leave);
        person.sees_last("P>");
        if shell == "dash" {
            // It drops a line that comes with the interrupt.
            let prompts = person.screen().matches("P>").count();
            person.types("\x03");
            person.until("another prompt", |screen| screen.matches("P>").count() > prompts);
        }
        d.until_input("free");
    }
    person.types("sleep 60 &");
    d.until_input("human_typing");
    all_refused(ErrorCode::HumanTyping);
    person.types("\r");
    d.until_input("free");
    all_refused(ErrorCode::Busy);
}

fn the_persons_keys_reach_an_agents_command(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    let id = d.start("sh -c 'echo up; exec sleep 60'");
    person.types("\x03");
    assert_eq!(
        fields(&d.ended(&id), "state exit_code human_input"),
        json!(["finished", 130, true])
    );

    let password = format!("pw{}", std::process::id());
    let asked = d.run("python3 -c 'import getpass; exit(len(getpass.getpass()))'");
    assert_eq!(fields(&asked, "reason waiting_for_input"), json!(["input", true]));
    assert_eq!(d.info()["input"], "secret");
    assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::SecretInput);
    person.types(&password);
    until("the keys have come", || {
        d.call("wait", json!({"command": asked["command"], "timeout": 0}))["human_input"] == true
    });
    assert_eq!(d.refusal("write", json!({"data": "guess"})), ErrorCode::HumanTyping);
    person.types("\r");
    assert_eq!(
        fields(&d.ended(&asked["command"]), "exit_code output"),
        json!([password.len(), "Password: "])
    );
    assert_eq!(d.result("echo next"), json!([0, "next"]));
    d.s.human.terminal("t").unwrap().close().unwrap();
    assert_eq!(d.s.bash(&format!("grep -rl {password} .okami {:?}", d.s.store())).out, "");
}

fn two_agents_take_turns_in_order(shell: &'static str) {
    let d = Desk::open(shell);
    let first = d.start(&format!("sh -c 'echo up; {}'", gate("go")));
    let other = d.s.human.agent("other").unwrap();
    let ask = |tool: &str, mut arguments: Value| {
        arguments["terminal"] = "t".into();
        other.call(tool, arguments)
    };
    assert_eq!(ask("terminal_run", json!({"cmd": "true"})).unwrap_err().code(), ErrorCode::Busy);
    assert_eq!(
        ask("terminal_cancel", json!({"command": first})).unwrap_err().code(),
        ErrorCode::NotOwner
    );
    assert_eq!(
        ask("terminal_write", json!({"data": "x"})).unwrap_err().code(),
        ErrorCode::NotOwner
    );
    let mut waiting = Vec::new();
    for n in 0..4 {
        let args = [
            "--as",
            "other",
            "terminal",
            "run",
            "t",
            "--wait-for-prompt",
            "60",
            &format!("echo {n} >> order"),
        ];
        waiting.push(Owned(d.s.command(OKAMI).args(args).spawn().unwrap()));
        until("it waits its turn", || queued(&d.s) == n + 1);
    }
    // A caller that has died takes its command along.
    drop(waiting.remove(1));
    assert_eq!(d.info()["queued"].as_array().unwrap().len(), 3);
    d.s.write("go", "");
    assert!(waiting.iter_mut().all(|caller| caller.0.wait().unwrap().success()));
    d.until_file("order", "0\n2\n3\n");
}

fn a_thousand_commands_and_a_typing_person_lose_and_mix_nothing(shell: &'static str) {
    let d = Desk::open(shell);
    race(&d, &d.person(), 1000);
}

/// The person types lines while an agent runs this many `commands`.
pub(super) fn race(d: &Desk, person: &Person, commands: usize) {
    let (done, ran) = (AtomicBool::new(false), AtomicUsize::new(0));
    let typed = std::thread::scope(|scope| {
        let typist = scope.spawn(|| {
            let (mut seed, mut count) = (7u64, 0);
            let mut random = |below: u64| {
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                (seed >> 33) % below
            };
            while !done.load(Ordering::Relaxed) {
                let mut line = format!("echo person {count} >> both\r");
                while !line.is_empty() {
                    let rest = line.split_off(line.len().min(1 + random(9) as usize));
                    person.types(&std::mem::replace(&mut line, rest));
                    std::thread::sleep(Duration::from_micros(random(1500)));
                }
                count += 1;
                // A typist who never let the shell catch up would keep every agent out.
                until("the line has run", || {
                    let both = std::fs::read_to_string(d.s.root().join("both")).unwrap_or_default();
                    both.contains(&format!("person {}\n", count - 1))
                });
                std::thread::sleep(Duration::from_micros(random(20_000)));
                // So would one who is always faster than a slow prompt.
                let before = ran.load(Ordering::Relaxed);
                if random(3) == 0 {
                    until("the agent has had a turn", || {
                        ran.load(Ordering::Relaxed) > before || done.load(Ordering::Relaxed)
                    });
                }
            }
            count
        });
        let agent = scope.spawn(|| {
            for n in 0..commands {
                assert_eq!(d.result(&format!("echo agent {n} >> both"))[0], 0);
                ran.store(n + 1, Ordering::Relaxed);
            }
        });
        let outcome = agent.join();
        done.store(true, Ordering::Relaxed);
        outcome.unwrap();
        typist.join().unwrap()
    });
    let both = std::fs::read_to_string(d.s.root().join("both")).unwrap();
    let numbers = |who| {
        both.lines()
            .filter_map(|line| line.strip_prefix(who))
            .map(|n| n.parse().unwrap())
            .collect::<Vec<usize>>()
    };
    assert_eq!(numbers("agent "), Vec::from_iter(0..commands));
    assert_eq!(numbers("person "), Vec::from_iter(0..typed));
    assert!(typed > commands / 200 && both.lines().count() == commands + typed);
}

on_shells!([bash, bash50, zsh, fish, dash]: a_write_after_an_interrupt_never_reaches_the_shell);

fn a_write_after_an_interrupt_never_reaches_the_shell(shell: &'static str) {
    let d = Desk::open(shell);
    // It dies of the interrupt, but only when the test says so.
    let dies =
        format!("trap '{}; trap - INT; kill -INT $$' INT; echo up; {}", gate("go"), gate("never"));
    d.s.write("dies", dies);
    let command = d.call("run", json!({"cmd": "sh dies", "timeout": 0}))["command"].clone();
    d.call("wait", json!({"command": command, "pattern": "^up", "timeout": 60}));
    d.call("write", json!({"keys": ["C-c"]}));
    let refusal = d.s.refusal("terminal_write", json!({"terminal": "t", "data": "touch ran"}));
    assert_eq!(refusal.code(), ErrorCode::Busy);
    d.s.write("go", "");
    assert_eq!(d.result("ls ran 2>/dev/null")[1], "");
}

/// To do so can crash fish 3, whose threads read them with no lock.
#[test]
fn a_command_makes_and_erases_no_global_of_fish() {
    let d = Desk::open("fish");
    let list = "set -gn | string match -r '^(?:__okami.*|fish_history)$'";
    d.person().types(&format!("{list} >before; echo done >done\r"));
    d.until_file("done", "done\n");
    assert_eq!(d.result(list)[1], d.read("before").trim_end());
}

#[test]
fn each_refusal_gives_a_way_out_that_its_own_call_has() {
    let d = Desk::open("bash");
    let person = d.person();
    person.types("echo half");
    d.until_input("human_typing");
    let advice = |tool, arguments| {
        let refusal = d.attempt(tool, arguments).unwrap_err();
        refusal.message().rsplit("; ").next().unwrap().to_owned()
    };
    assert!(advice("run", json!({"cmd": "true"})).starts_with("retry with wait_for_prompt"));
    assert!(advice("write", json!({"data": "y"})).contains("first run one"));

    person.types("; read -s\r");
    d.until_input("secret");
    let shared = d.s.okami(&["terminal", "share", "t"]);
    assert!(shared.err.trim_end().ends_with("answer it, then share"), "{}", shared.err);
}
