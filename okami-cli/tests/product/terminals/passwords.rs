//! What the person has half typed goes to its own prompt, or nowhere.

use super::*;

on_shells!([bash, bash44, zsh, fish, fish4, dash]:
    no_agent_takes_a_prompt_away_from_a_half_typed_answer,
    the_rest_of_a_password_whose_prompt_has_ended_goes_nowhere,
);

/// Programs that ask, and write their pid and then their answer to files of those names.
const ASK: &str = r#"
import getpass, os, sys, termios, tty
open("pid", "w").write(f"{os.getpid()}\n")
if sys.argv[1] == "hidden":
    answer = getpass.getpass("Passphrase: ")
elif sys.argv[1] == "shown":
    answer = input("Passphrase: ")
else:
    before, answer = termios.tcgetattr(0), ""
    tty.setcbreak(0)
    print("Passphrase: ", end="", flush=True)
    while (key := sys.stdin.read(1)) != "\n":
        answer += key
        print("*", end="", flush=True)
    termios.tcsetattr(0, termios.TCSANOW, before)
open("answer", "w").write(answer)
"#;

fn halves() -> [String; 2] {
    [(); 2].map(|()| std::iter::repeat_with(fastrand::lowercase).take(12).collect())
}

/// Starts asking, and has the person type `half` of an answer.
fn ask(d: &Desk, person: &Person, how: &str, half: &str) -> Value {
    d.s.write("ask.py", ASK);
    let id = d.run(&format!("python3 ask.py {how}"))["command"].clone();
    person.sees_last("Passphrase:");
    person.types(half);
    until("the keys have come", || {
        d.call("wait", json!({"command": id, "timeout": 0}))["human_input"] == true
    });
    id
}

fn no_agent_takes_a_prompt_away_from_a_half_typed_answer(shell: &'static str) {
    let d = Desk::open(shell);
    let (person, process) = (d.person(), d.info()["id"].clone());
    for how in ["hidden", "starred", "shown"] {
        let [first, rest] = halves();
        let id = ask(&d, &person, how, &first);
        for (tool, arguments) in [
            ("cancel", json!({"command": id})),
            ("write", json!({"keys": "C-c"})),
            ("close", json!({})),
        ] {
            assert_eq!(d.refusal(tool, arguments), ErrorCode::HumanTyping, "{how}: {tool}");
        }
        for tool in ["process_signal", "process_kill"] {
            assert_eq!(d.s.refusal(tool, json!({"id": process})).code(), ErrorCode::HumanTyping);
        }
        person.types(&format!("{rest}\r"));
        assert_eq!(d.ended(&id)["exit_code"], 0);
        assert_eq!(d.read("answer"), first + &rest);
    }
}

fn the_rest_of_a_password_whose_prompt_has_ended_goes_nowhere(shell: &'static str) {
    let d = Desk::open(shell);
    let (person, mut typed) = (d.person(), Vec::new());
    for how in ["hidden", "starred"] {
        let [first, rest] = halves();
        let id = ask(&d, &person, how, &first);
        signal(d.read("pid").trim().parse().unwrap(), nix::sys::signal::Signal::SIGKILL);
        d.ended(&id);
        person.until("the notice", |screen| {
            screen.rsplit("Passphrase").next().unwrap().contains("dropped until Enter")
        });
        d.until_input("human_typing");
        person.types(&format!("{rest}\recho {how} > mine\r"));
        d.until_file("mine", &format!("{how}\n"));
        typed.extend([first, rest]);
    }
    assert_eq!(d.result("echo next"), json!([0, "next"]));
    person.types("exit\r");
    person.session.wait(DEADLINE);
    assert_eq!(d.s.bash(&format!("grep -rlE '{}' .", typed.join("|"))).out, "");
}

#[test]
fn a_password_at_the_persons_own_prompt_that_times_out_is_not_run() {
    let d = Desk::open("bash");
    let (person, [first, rest]) = (d.person(), halves());
    person.types("read -st 3 -p Code:\r");
    person.sees_last("\nCode:");
    person.types(&first);
    person.sees("dropped until Enter");
    person.types(&format!("{rest}\rexit\r"));
    person.session.wait(DEADLINE);
    assert_eq!(d.s.bash(&format!("grep -rlE '{first}|{rest}' .")).out, "");
}

#[test]
fn a_password_that_is_typed_again_is_as_safe_as_the_first_try() {
    let d = Desk::open("bash");
    let (person, [first, rest]) = (d.person(), halves());
    let id = d.run("ssh-keygen -q -t ed25519 -f made")["command"].clone();
    let refused = |keys: &str| {
        person.types(keys);
        until("the keys have come", || {
            d.call("wait", json!({"command": id, "timeout": 0}))["human_input"] == true
        });
        assert_eq!(d.refusal("cancel", json!({"command": id})), ErrorCode::HumanTyping, "{keys:?}");
    };
    refused("typo\x15");
    person.types(&format!("{first}\r"));
    person.sees_last("again:");
    refused("");
    assert_eq!(d.refusal("write", json!({"data": ""})), ErrorCode::HumanTyping);
    person.types(&format!("{first}\r"));
    assert_eq!(d.ended(&id)["exit_code"], 0);

    for keys in ["x\x7f", "x\x13\x11", "x\x04"] {
        let id = ask(&d, &person, "hidden", keys);
        signal(d.read("pid").trim().parse().unwrap(), nix::sys::signal::Signal::SIGKILL);
        d.ended(&id);
        person.types(&format!("\x15{rest}\r"));
    }
    person.types("exit\r");
    person.session.wait(DEADLINE);
    assert_eq!(d.s.bash(&format!("grep -rlE '{first}|{rest}' .")).out, "");
}

#[test]
fn keys_that_are_no_password_are_never_dropped() {
    let d = Desk::open("bash");
    let person = d.person();
    let commands = [
        ("read -rsn1 -p 'up: keep the password? (y/n): '".to_owned(), "y"),
        (format!("stty -echo; echo up; sh -c '{}'; stty echo", gate("go")), ""),
    ];
    for (n, (cmd, answer)) in commands.into_iter().enumerate() {
        let id = d.start(&cmd);
        person.types(if answer.is_empty() { "ec" } else { answer });
        until("the keys have come", || {
            d.call("wait", json!({"command": id, "timeout": 0}))["human_input"] == true
        });
        if answer.is_empty() {
            d.s.write("go", "");
        }
        d.ended(&id);
        person.types(&format!("{}ho {n} > mine\r", if answer.is_empty() { "" } else { "ec" }));
        d.until_file("mine", &format!("{n}\n"));
    }

    let id = ask(&d, &person, "hidden", "half");
    person.types("\x1c");
    person.session.wait(DEADLINE);
    signal(d.read("pid").trim().parse().unwrap(), nix::sys::signal::Signal::SIGKILL);
    d.ended(&id);
    assert_eq!(d.result("echo in"), json!([0, "in"]));
}

#[test]
fn a_cancel_keeps_what_is_typed_ahead_for_the_shell() {
    let d = Desk::open("bash");
    let person = d.person();
    let id = d.start("sh -c 'echo up; exec sleep 60'");
    person.types("echo ahead > mi");
    person.sees("> mi");
    until("it is cancelled", || d.attempt("cancel", json!({"command": id})).is_ok());
    person.types("ne\r");
    d.until_file("mine", "ahead\n");
}

#[test]
fn no_agent_ends_a_process_at_which_the_person_is_typing() {
    let s = Scratch::new();
    s.write("ask.py", ASK);
    let id = s.start(json!({"cmd": "python3 ask.py shown; sleep 60", "interactive": true}));
    let person = Person::running(&s, &format!("exec $OKAMI attach {id}"));
    person.sees("Passphrase:");
    person.types("half");
    person.sees("half");
    for tool in ["process_signal", "process_kill"] {
        assert_eq!(s.refusal(tool, json!({"id": id})).code(), ErrorCode::HumanTyping);
    }
    person.types("\r");
    until("it has its answer", || s.root().join("answer").exists());
    s.call("process_kill", json!({"id": id}));
}
