//! The person learns that they are needed, and the agent that it must wait for them.

use std::time::Duration;

use super::*;

const ASK: &str = "python3 -c 'import getpass; print(len(getpass.getpass()))'";

on_shells!([bash, zsh, fish, dash]:
    a_password_prompt_needs_the_person_and_a_wait_can_outlast_it,
    someone_who_is_typing_sees_that_an_agent_waits,
);

/// A viewer of the person's, which has had its first picture.
fn viewer(s: &Scratch, name: &str) -> Viewer {
    let viewer = s.human.process(name).unwrap().attach(Attach::new(80, 24)).unwrap();
    viewer.read().unwrap();
    viewer
}

#[track_caller]
fn rings(viewer: &Viewer) {
    until("it rings", || viewer.read_timeout(Duration::from_millis(20)).unwrap().contains(&7));
}

fn a_password_prompt_needs_the_person_and_a_wait_can_outlast_it(shell: &'static str) {
    let d = Desk::open(shell);
    let watching = viewer(&d.s, "t");
    let asked = d.run(ASK);
    assert_eq!(fields(&asked, "reason needs_person"), json!(["input", true]));
    assert!(text(&asked["hint"]).contains("the person's to answer"));
    rings(&watching);
    assert!(d.s.okami(&["ps"]).out.contains("needs you"));
    let top = Person::running(&d.s, "exec $OKAMI top");
    top.until("its title and its row", |screen| screen.matches("needs you").count() >= 2);

    let waited = d.call("wait", json!({"until": "exit", "timeout": 0.2}));
    assert_eq!(fields(&waited, "reason needs_person"), json!(["timeout", true]));
    watching.send_keys(b"made-up\r").unwrap();
    let ended = d.call("wait", json!({"until": "EXIT", "timeout": 60}));
    assert_eq!(fields(&ended, "reason exit_code"), json!(["exited", 0]));
    assert_eq!((ended.get("needs_person"), ended.get("hint")), (None, None));
    assert!(text(&ended["output"]).ends_with('7'));
    assert!(!d.s.okami(&["ps"]).out.contains("needs you"));
}

#[test]
fn a_prompt_or_an_approval_elsewhere_rings_too() {
    let d = Desk::open("bash");
    let (person, watching) = (d.person(), viewer(&d.s, "t"));
    let toolbox = d.s.agent.toolbox(Default::default());
    d.s.start(json!({"cmd": ASK, "name": "job", "interactive": true}));
    let told = toolbox.call("process_wait", json!({"id": "job", "timeout": 60})).unwrap();
    assert!(told.contains("asking for a secret") && told.contains("until: exit"), "{told}");
    rings(&watching);
    until("it says why", || person.whole_screen().contains("an agent needs you"));
    person.types(" \x7f");
    until("the notice has gone", || person.whole_screen().trim_end() == "P>");
    d.s.call("process_kill", json!({"id": "job"}));

    let error = d.s.refusal("run_shell", json!({"cmd": "id", "escalate": true}));
    rings(&watching);
    let (listed, id) = (d.s.okami(&["ps"]).out, error.approval().unwrap());
    assert!(listed.lines().any(|row| row.starts_with(id) && row.contains("needs you")), "{listed}");
    assert_eq!(d.s.okami(&["ps", "--json"]).json()["approvals"][0]["id"], id);
    d.s.human.deny(id).unwrap();
    assert!(!d.s.okami(&["ps"]).out.contains("needs you"));
}

#[test]
fn only_a_prompt_for_a_secret_needs_the_person() {
    let s = Scratch::new();
    for (cmd, needs_person) in [
        ("read -p 'Name: '", false),
        ("stty raw -echo; printf '>>> '; head -c1", false),
        ("printf 'Password: '; sleep 300", false),
        ("stty raw -echo; printf 'API key: '; head -c1", true),
        ("read -sp 'Say it: '", true),
    ] {
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        s.matched(&id, "[:>]");
        assert_eq!(s.poll(&id)["needs_person"] == true, needs_person, "{cmd}");
    }
    let refusal =
        s.refusal("process_wait", json!({"id": s.start(json!({"cmd": "true"})), "until": "dawn"}));
    assert!(refusal.message().contains("use exit or input"), "{refusal}");
}

fn someone_who_is_typing_sees_that_an_agent_waits(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    person.types("echo mi");
    d.until_input("human_typing");
    std::thread::scope(|scope| {
        let agent = scope.spawn(|| d.result("echo after"));
        until("it shows", || person.whole_screen().contains("agent is waiting for the prompt"));
        assert!(!d.screen().contains("waiting"));
        person.types("ne\r");
        assert_eq!(agent.join().unwrap(), json!([0, "after"]));
    });
    person.until("both have run", |it| it.contains("\nmine\n") && it.ends_with("after\nP>"));
    assert!(!person.whole_screen().contains("waiting"), "{}", person.whole_screen());
}

#[test]
fn a_notice_comes_and_goes_with_no_repaint_and_covers_no_text() {
    let d = Desk::open("bash");
    d.run("printf '%079d\\n' 0");
    let watching = d.s.human.process("t").unwrap().attach(Attach::new(80, 24)).unwrap();
    let mut screen = Screen::new(80, 24).unwrap();
    screen.feed(&watching.read().unwrap());
    let mut shows = |what: &str, holds: &dyn Fn(&str) -> bool| {
        until(what, || {
            let bytes = watching.read_timeout(Duration::from_millis(20)).unwrap();
            assert!(!String::from_utf8_lossy(&bytes).contains("[2J"));
            screen.feed(&bytes);
            holds(&screen.text())
        })
    };
    // A run returns before the next prompt is drawn, and the kernel would echo the keys ahead of it.
    shows("the prompt", &|it| it.trim_end().ends_with("\nP>"));
    watching.send_keys(b"half").unwrap();
    shows("the echo", &|it| it.contains("half"));
    let before = d.screen();
    let mut agent = d.s.command(OKAMI);
    let agent =
        agent.args(["terminal", "run", "t", "--as", "b", "--wait-for-prompt", "60", "true"]);
    let agent = Owned(agent.spawn().unwrap());
    shows("the notice", &|it| it.contains("b is waiting") && it.contains(&"0".repeat(79)));
    drop(agent);
    shows("no notice", &|it| it.trim_end() == before.trim_end());
}
