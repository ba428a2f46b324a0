//! What a model sees: short results that repeat nothing and skip nothing.

use std::time::Duration;

use okami_core::{Calls, ErrorCode, Tool, ToolFormat, ToolSet, Toolbox};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::*;

/// A shell function that waits until the test has made that file.
const AT: &str = "at() { until [ -e $1 ]; do sleep 0.01; done; }";

struct Model {
    s: Scratch,
    toolbox: Toolbox,
}

impl Model {
    fn new() -> Model {
        Model::with(ToolSet::All)
    }

    fn with(tools: ToolSet) -> Model {
        let s = Scratch::new();
        Model { toolbox: s.agent.toolbox(tools), s }
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> String {
        self.toolbox.call(tool, arguments).unwrap()
    }

    /// Starts a script under the name `job`, and gives its id.
    fn start(&self, script: &str, mut more: Value) -> String {
        (more["cmd"], more["name"]) = (format!("{AT}; {script}").into(), "job".into());
        id_in(&self.call("process_start", more))
    }

    /// Lets the job pass `at gate`, and waits until it has printed `text`, unseen by the model.
    fn pass(&self, gate: &str, text: &str) {
        self.s.write(gate, "");
        until("the job has printed", || {
            // The result's `cmd` may have that text too.
            let polled = self.s.poll("job");
            json!([polled["output"], polled["screen"]]).to_string().contains(text)
        });
    }

    fn poll(&self) -> String {
        self.call("process_poll", json!({"id": "job"}))
    }

    fn open(&self) -> String {
        self.call("terminal_open", json!({"name": "t", "shell": "bash", "rc": false}))
    }

    fn run(&self, cmd: &str) -> String {
        self.call("terminal_run", json!({"terminal": "t", "cmd": cmd, "wait_for_prompt": 60}))
    }
}

#[track_caller]
fn id_in(text: &str) -> String {
    Regex::new(r"\bid ([0-9a-f]{8})\b").unwrap().captures(text).expect(text)[1].to_owned()
}

fn output(text: &str) -> &str {
    text.split_once("\n\n").unwrap_or_default().1
}

#[test]
fn a_result_is_the_output_and_what_is_not_the_default() {
    let m = Model::new();
    let run = |cmd: &str| m.call("run_shell", json!({"cmd": cmd}));
    assert_eq!(run("echo hi"), "exit 0\n\nhi");
    assert_eq!(run("true"), "exit 0");
    assert_eq!(run("echo 'exit 0'; exit 3"), "exit 3\n\nexit 0");
    assert_eq!(run("kill -KILL $$"), "exit 137 (KILL)");
    let left = run("sleep 300 &");
    assert_eq!(left, format!("exit 0, 1 descendant still running, id {}", id_in(&left)));
    assert_eq!(m.open(), "free");
    assert_eq!(m.run("echo hi"), "exit 0\n\nhi");
    assert_eq!(m.run("false"), "exit 1");
    assert_eq!(m.call("terminal_list", json!({})), "1 listed\n\nt: free");
    assert!(m.call("graph_read", json!({})).contains("terminal t, "));
    assert!(m.call("process_list", json!({})).contains("\"echo 'exit 0'; exit 3\": exit 3"));
    assert_eq!(m.call("terminal_close", json!({"terminal": "t"})), "closed");
    let refusal = m.toolbox.call("run_shell", json!({"cmd": "cat .env"})).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::PolicyDenied);
}

#[test]
fn a_lost_job_is_never_a_success() {
    let m = Model::new();
    m.start("sleep 300", json!({}));
    m.s.kill_keeper("job");
    assert!(m.poll().starts_with("lost, exit code unknown"));
}

#[test]
fn the_shell_set_can_wait_for_read_and_kill_what_times_out() {
    let m = Model::with(ToolSet::Shell);
    let cmd = format!("{AT}; at a; echo one; at never");
    let ran = m.call("run_shell", json!({"cmd": cmd, "timeout": 0.05}));
    let id = id_in(&ran);
    assert_eq!(ran, format!("running, timed out, id {id}"));
    m.s.write("a", "");
    let waited = m.call("process_wait", json!({"id": id, "pattern": "one"}));
    assert_eq!(waited, "running, matched\n\none");
    assert_eq!(m.call("process_log", json!({"id": id})), "lines 0-0 of 1\n\none");
    assert_eq!(m.call("process_kill", json!({"id": id})), "killed, exit 143 (TERM)");
    let refusal = m.toolbox.call("process_start", json!({"cmd": "true"})).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::NotFound);
}

#[test]
fn each_line_is_shown_once_and_a_line_that_grows_only_by_its_end() {
    let m = Model::new();
    m.start(
        "at a; seq 50; printf wait; at b; printf ing; at c; echo ' done'; echo 1; at z",
        json!({}),
    );
    m.pass("a", "50\\nwait");
    let numbers = Vec::from_iter((1..=50).map(|number| number.to_string())).join("\n");
    assert_eq!(m.poll(), format!("running\n\n{numbers}\nwait"));
    assert_eq!(m.poll(), "running");
    m.pass("b", "50\\nwaiting");
    assert_eq!(m.poll(), "running\n\n…ing");
    m.pass("c", "done\\n1");
    assert_eq!(m.poll(), "running\n\n… done\n1");
    let old = m.call("process_wait", json!({"id": "job", "pattern": "^37$"}));
    assert_eq!(old, "running, matched a line shown earlier");
    let again = m.call("process_poll", json!({"id": "job", "since": 49}));
    assert_eq!(again, "running\n\n50\nwaiting done\n1");

    let late = m.s.agent.toolbox(ToolSet::All).call("process_poll", json!({"id": "job"})).unwrap();
    assert!(late.starts_with("running\ncut lines 0-31: see process_log\n\n[cut]\n33\n"), "{late}");
}

#[test]
fn what_is_cut_is_named_and_the_log_has_it() {
    let m = Model::new();
    let ran = m.call("run_shell", json!({"cmd": "seq 0 999", "max_chars": 20}));
    let id = id_in(&ran);
    let status = format!("exit 0, id {id}\ncut lines 6-997: see process_log");
    assert_eq!(ran, format!("{status}\n\n0\n1\n2\n3\n4\n5\n[cut]\n998\n999"));
    let page = m.call("process_log", json!({"id": id, "offset": 5, "limit": 2}));
    assert_eq!(page, "lines 5-6 of 1000, next offset 7\n\n5\n6");
    let found = m.call("process_log", json!({"id": id, "grep": "^77$"}));
    assert_eq!(found, "1 line of 1000\n\n77: 77");
    let long = m.call("run_shell", json!({"cmd": "printf %0100d 7", "max_chars": 11}));
    assert!(long.ends_with("cut 90 characters: see process_log\n\n00000…00007"), "{long}");

    m.open();
    let ran = m.call("terminal_run", json!({"terminal": "t", "cmd": "seq 0 999", "max_chars": 20}));
    let first =
        &Regex::new(r"cut lines (\d+)-\d+: see terminal_read").unwrap().captures(&ran).unwrap()[1];
    let page = json!({"terminal": "t", "view": "buffer", "offset": first, "limit": 2});
    assert_eq!(output(&m.call("terminal_read", page)), "6\n7");
}

#[test]
fn a_wait_leaves_out_what_a_page_has_shown_and_a_kill_counts_what_is_unread() {
    let m = Model::new();
    m.start("at a; seq 11 16; at b; seq 21 23; at z", json!({}));
    m.pass("a", "15\\n16");
    m.call("process_log", json!({"id": "job", "limit": 2}));
    m.call("process_log", json!({"id": "job", "grep": "14"}));
    assert_eq!(m.poll(), "running\n\n13\n[1 as before]\n15\n16");
    m.pass("b", "22\\n23");
    let killed = m.call("process_kill", json!({"id": "job"}));
    assert_eq!(killed, "killed, exit 143 (TERM), 3 lines unread");
    assert_eq!(output(&m.poll()), "21\n22\n23");
}

#[test]
fn of_a_redrawn_menu_only_what_has_changed_is_shown() {
    let m = Model::new();
    let script = r"at a; printf 'Pick\n* a\n  b\n  c\nend\n'
        at b; printf '\e[4A  a\n  b\n* c\nend\n'
        at c; printf '\e[5A\e[JPicked: c\n'; at z";
    m.start(script, json!({"interactive": true}));
    m.pass("a", "  c\\nend");
    assert_eq!(m.poll(), "running\n\nPick\n* a\n  b\n  c\nend");
    m.pass("b", "  b\\n* c\\nend\"");
    assert_eq!(m.poll(), "running, 2 lines redrawn\n\n  a\n[1 as before]\n* c");
    m.pass("c", "\"Picked: c\"");
    assert_eq!(m.poll(), "running, 1 line redrawn, 4 lines erased\n\nPicked: c");
}

#[test]
fn of_a_full_screen_only_the_rows_that_have_changed_are_shown() {
    let m = Model::new();
    let script = r"at a; printf '\e[?1049h\e[Htitle\none\ntwo'; at b; printf '\e[2HONE'
        at c; printf '\e[?1049lback\n'; at z";
    m.start(script, json!({"interactive": true}));
    m.pass("a", "one\\ntwo\"");
    assert_eq!(m.poll(), "running, full screen\n\ntitle\none\ntwo");
    assert_eq!(m.poll(), "running, full screen unchanged");
    m.pass("b", "ONE\\ntwo");
    assert_eq!(m.poll(), "running, full screen, changed rows\n\n1: ONE");
    m.pass("c", "\"back\"");
    assert_eq!(m.poll(), "running, full screen closed\n\nback");
}

#[test]
fn calls_at_once_show_each_line_to_one_of_them() {
    let m = Model::new();
    m.start("at a; for n in $(seq 300); do echo $n; sleep 0.001; done", json!({}));
    m.s.write("a", "");
    let poll_to_the_end = || {
        let mut shown = Vec::new();
        loop {
            let text = m.poll();
            shown.extend(output(&text).lines().map(|line| line.parse::<u32>().expect(&text)));
            if text.starts_with("exit 0") {
                return shown;
            }
        }
    };
    let mut shown = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(poll_to_the_end)).map(|one| one.join().unwrap()).concat()
    });
    shown.sort_unstable();
    assert_eq!(shown, Vec::from_iter(1..=300));
}

#[test]
fn what_a_retracted_call_had_is_shown_again() {
    let m = Model::new();
    let call = |tool, arguments, id: &str| {
        m.toolbox.begin_call(tool, arguments, Duration::MAX, Some(id.into())).wait().unwrap()
    };
    m.start("at a; echo one; at b; echo two; at z", json!({"watch": "one"}));
    m.pass("a", "\"one\"");
    until("there is an event", || !m.s.events().is_empty());
    let first = call("process_poll", json!({"id": "job"}), "1");
    assert_eq!(first, "running\nmeanwhile: job: watch matched line 0, which you have seen\n\none");
    m.pass("b", "one\\ntwo");
    call("process_poll", json!({"id": "job"}), "2");
    // The third is retracted before it ends.
    ["1", "2", "3"].into_iter().for_each(|id| m.toolbox.retract(id));
    call("process_poll", json!({"id": "job"}), "3");
    assert_eq!(m.poll(), format!("{first}\ntwo"));

    let id = id_in(&call("process_start", json!({"cmd": "sleep 300", "name": "other"}), "4"));
    m.toolbox.retract("4");
    assert_eq!(m.poll(), format!("running\nmeanwhile: a cancelled call started other, id {id}"));
    assert_eq!(m.poll(), "running");
}

#[test]
fn the_id_of_a_cancelled_run_comes_with_a_later_result() {
    let m = Model::with(ToolSet::Shell);
    let (calls, toolbox) = (Calls::new(|_, _| {}).unwrap(), m.toolbox.clone());
    let arguments = json!({"cmd": "echo up; touch up; sleep 300", "timeout": 300});
    let call =
        calls.submit(move || toolbox.begin_call("run_shell", arguments, Duration::MAX, None));
    until("it runs", || m.s.root().join("up").exists());
    calls.cancel(call);
    let mut told = String::new();
    until("it is told", || {
        told = m.call("run_shell", json!({"cmd": "true"}));
        told.contains("a cancelled call started")
    });
    let waited = m.call("process_wait", json!({"id": id_in(&told), "timeout": 0}));
    assert_eq!(waited, "running, timed out\n\nup");
}

#[test]
fn a_terminal_says_when_its_folder_has_changed() {
    let m = Model::new();
    m.open();
    assert_eq!(m.run("cd /usr"), "exit 0, cwd now \"/usr\"");
    assert_eq!(m.run("pwd"), "exit 0\n\n/usr");
    m.s.human.call("terminal_run", json!({"terminal": "t", "cmd": "cd /etc"})).unwrap();
    assert_eq!(m.run("true"), "exit 0, cwd now \"/etc\"");
    assert_eq!(m.call("terminal_wait", json!({"terminal": "t", "command": "c1"})), "exit 0");
    let odd = m.s.root().join("a\n\nexit 0");
    std::fs::create_dir(&odd).unwrap();
    let moved = m.run(&format!("cd {}/a*; false", m.s.root().display()));
    assert!(moved.starts_with("exit 1, cwd now ") && !moved.contains('\n'), "{moved}");
}

#[test]
fn a_write_that_waits_shows_only_the_answer() {
    let m = Model::new();
    m.open();
    let ran = m.run("echo old; read -p 'name? ' n; echo hi $n");
    assert_eq!(ran.trim_end(), "running, waiting for input, command c1\n\nold\nname?");
    let answered = m.call("terminal_write", json!({"terminal": "t", "data": "Ada", "wait": 60}));
    assert_eq!(answered.replace("… ", "…"), "exit 0\n\n…Ada\nhi Ada");
    assert_eq!(m.run("true"), "exit 0");
}

#[test]
fn what_happened_meanwhile_is_told_once() {
    let m = Model::new();
    let next = || m.call("run_shell", json!({"cmd": "true"}));
    m.start("at a; echo 'oops \"x\"'; exit 4", json!({"watch": "oops"}));
    m.s.write("a", "");
    m.s.exited("job");
    let watch = r#"meanwhile: job: watch matched line 0: "oops \"x\"""#;
    assert_eq!(next(), format!("exit 0\n{watch}\nmeanwhile: job: exit 4"));
    assert_eq!(next(), "exit 0");

    m.start("at b; exit 5", json!({"notify": true}));
    m.s.write("b", "");
    m.s.exited("job");
    assert_eq!(next(), "exit 0\nmeanwhile: job: exit 5");
    m.start("at c; exit 6", json!({"notify": true}));
    m.s.write("c", "");
    assert_eq!(m.call("process_wait", json!({"id": "job"})), "exit 6");

    let asked = m.toolbox.call("run_shell", json!({"cmd": "true", "escalate": true})).unwrap_err();
    let approval = asked.approval().unwrap();
    m.s.human.deny(approval).unwrap();
    assert_eq!(next(), format!("exit 0\nmeanwhile: approval {approval}: denied"));

    m.open();
    m.call("terminal_run", json!({"terminal": "t", "cmd": format!("{AT}; at d"), "timeout": 0}));
    m.s.write("d", "");
    until("its end is an event", || m.s.events().iter().any(|event| event["kind"] == "command"));
    assert_eq!(next(), "exit 0\nmeanwhile: c1 in terminal t: exit 0");
    assert_eq!(m.call("events_wait", json!({"timeout": 0})), "no events, timed out");
}

#[test]
fn a_hint_comes_with_the_output_though_the_end_was_told_before() {
    let m = Model::new();
    m.start("at a; echo 'x: Permission denied'; false", json!({}));
    m.s.write("a", "");
    assert_eq!(m.call("events_wait", json!({"timeout": 60})), "1 event\njob: exit 1");
    assert!(m.poll().starts_with("exit 1\nConfinement may be the cause"));
    assert_eq!(m.poll(), "exit 1");
}

#[test]
fn a_wait_names_a_command_that_the_model_did_not_run() {
    let m = Model::new();
    m.open();
    m.run("false");
    m.s.human.call("terminal_run", json!({"terminal": "t", "cmd": "echo mine"})).unwrap();
    let waited = m.call("terminal_wait", json!({"terminal": "t"}));
    assert_eq!(waited, "exit 0, command c2 \"echo mine\" of human\n\nmine");
}

#[test]
fn a_wait_leaves_out_what_the_terminals_screen_has_shown() {
    let m = Model::new();
    m.open();
    let cmd = format!("{AT}; at a; echo $((6*7)); at b; echo end");
    m.call("terminal_run", json!({"terminal": "t", "cmd": cmd, "timeout": 0}));
    m.s.write("a", "");
    until("it shows", || m.call("terminal_read", json!({"terminal": "t"})).ends_with("\n42"));
    m.s.write("b", "");
    assert_eq!(m.call("terminal_wait", json!({"terminal": "t"})), "exit 0\n\nend");
}

#[test]
fn events_wait_gives_the_past_once_and_the_end_of_any_job() {
    // Only a local call stands still until it is waited for.
    let s = Scratch::local("w");
    s.exited(&s.start(json!({"cmd": "exit 2", "name": "old", "notify": true})));
    let m = Model { toolbox: s.agent.toolbox(ToolSet::Processes), s };
    assert_eq!(m.call("run_shell", json!({"cmd": "true"})), "exit 0");
    assert_eq!(m.call("events_wait", json!({})), "1 event\nold: exit 2");
    m.start("at a; exit 3", json!({}));
    let (waiting, news) = (
        m.toolbox.begin_call("events_wait", json!({"timeout": 60}), Duration::MAX, None),
        m.toolbox.begin_news(),
    );
    m.s.write("a", "");
    assert_eq!(news.wait().unwrap(), ["job: exit 3"]);
    assert_eq!(waiting.wait().unwrap(), "1 event\njob: exit 3");
}

#[test]
fn more_news_than_fits_comes_in_later_results() {
    let m = Model::new();
    let cmd = format!("{AT}; at a");
    let start = |_| id_in(&m.call("process_start", json!({"cmd": cmd, "notify": true})));
    let ids = Vec::from_iter((0..12).map(start));
    m.s.write("a", "");
    ids.iter().for_each(|id| drop(m.s.exited(id)));
    let [first, second] = [(); 2].map(|()| m.call("run_shell", json!({"cmd": "true"})));
    assert!(first.ends_with("meanwhile: more, in the next result"), "{first}");
    assert!(ids.iter().all(|id| first.contains(id) != second.contains(id)), "{first}\n{second}");
}

#[test]
fn definitions_stay_small() {
    // At four characters a token. The benchmark of a working day counts real ones.
    for format in ["mcp", "openai", "openai-responses", "anthropic", "gemini"] {
        let tokens = |set: ToolSet| {
            json!(set.definitions(format.parse().unwrap())).to_string().chars().count() / 4
        };
        let (all, shell) = (tokens(ToolSet::All), tokens(ToolSet::Shell));
        assert!(all <= 2800 && shell < 700, "{format}: {all} and {shell}");
    }
}

#[test]
fn a_set_names_no_tool_that_it_lacks() {
    let s = Scratch::new();
    for set in ToolSet::names().map(|name| name.parse::<ToolSet>().unwrap()) {
        let toolbox = s.agent.toolbox(set);
        let told = format!("{} {}", toolbox.guide(), json!(toolbox.definitions(ToolFormat::Mcp)));
        for name in Tool::all().iter().map(Tool::name) {
            assert_eq!(told.contains(name), set.tool(name).is_ok(), "{set:?} {name}");
        }
    }
    let m = Model::with(ToolSet::Terminals);
    m.open();
    let hinted = m.run("echo 'x: Permission denied'; false");
    let refused =
        m.toolbox.call("terminal_run", json!({"terminal": "t", "cmd": "true", "escalate": true}));
    for way_out in [hinted, refused.unwrap_err().to_string()] {
        assert!(
            way_out.contains("another terminal") && !way_out.contains("run_shell"),
            "{way_out}"
        );
    }
}

#[test]
fn arguments_in_strict_form_are_taken() {
    let m = Model::new();
    let definition = ToolSet::All.tool("run_shell").unwrap().definition(ToolFormat::OpenAiStrict);
    let names = definition["function"]["parameters"]["required"].as_array().unwrap();
    let mut arguments: Value = names.iter().map(|name| (text(name), Value::Null)).collect();
    (arguments["cmd"], arguments["env"]) = ("echo $A$B".into(), json!(["A=x=y", "B="]));
    assert_eq!(m.call("run_shell", arguments), "exit 0\n\nx=y");
    let refusal = m.s.refusal("run_shell", json!({"cmd": "true", "env": ["A"]}));
    assert!(refusal.message().contains("NAME=value"), "{refusal}");
}

#[test]
fn every_example_in_the_skill_gives_what_it_shows() {
    let m = Model::new();
    let skill = m.s.okami(&["skill"]).out;
    assert!(skill.starts_with("---\nname: okami\ndescription: "));
    // The user's own shell and rc files are not under test.
    m.call("terminal_open", json!({"name": "main", "shell": "bash", "rc": false}));
    let ids = Regex::new(r"\b[a-f][0-9a-f]{7}\b").unwrap();
    let words = |text: &str| {
        Vec::from_iter(ids.replace_all(text, "ID").replace('…', "… ").split_whitespace()).join(" ")
    };
    let blocks = skill.split("```okami").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let examples = Vec::from_iter(blocks.flat_map(|block| block.split("\n> ").skip(1)));
    assert!(examples.len() >= 10);
    for example in examples {
        let (call, shown) = example.split_once('\n').unwrap();
        let (tool, arguments) = call.split_once(' ').unwrap();
        let result = m.call(tool, serde_json::from_str(arguments).unwrap());
        assert_eq!(words(&result), words(shown), "{call}");
    }
    for name in Regex::new(r"\b(process|terminal|events)_[a-z]+").unwrap().find_iter(&skill) {
        ToolSet::All.tool(name.as_str()).unwrap();
    }
}

#[test]
fn the_end_of_a_command_that_another_has_followed_says_what_is_unread() {
    let m = Model::new();
    m.open();
    m.call(
        "terminal_run",
        json!({"terminal": "t", "cmd": format!("{AT}; at a; seq 2"), "timeout": 0}),
    );
    m.s.write("a", "");
    assert_eq!(m.run("true"), "exit 0\nmeanwhile: c1 in terminal t: exit 0, 2 lines unread");
}

#[test]
fn a_match_that_was_cut_is_quoted_though_another_line_ends_alike() {
    let m = Model::new();
    m.start("seq 200; echo ok; seq 200; echo not ok; at end", json!({}));
    m.pass("begin", "not ok");
    let waited = m.call("process_wait", json!({"id": "job", "pattern": "^ok$", "max_chars": 60}));
    assert!(waited.starts_with("running, matched \"ok\""), "{waited}");
}
