//! Who reaches a terminal, and who may only read it.

use okami_core::{Connection, Guardrail, Tool, Workspace};

use super::*;

impl Desk {
    fn agent(&self, name: &str) -> Workspace {
        self.s.human.agent(name).unwrap()
    }

    /// Runs `okami graph` with each line, as the person.
    #[track_caller]
    pub(super) fn graph(&self, lines: &[&str]) {
        for line in lines {
            let ran = self.s.bash(&format!("$OKAMI graph {line}"));
            assert_eq!(ran.code, 0, "{line}: {}", ran.err);
        }
    }

    /// A specification, two agents, the terminal `t` and a file.
    fn picture() -> Desk {
        let d = Desk::open("bash");
        d.s.write("plan.md", "");
        d.s.write("check.sql", "");
        d.graph(&[
            "add spec plan plan.md",
            "add agent maintainer",
            "add agent reviewer",
            "add file check check.sql",
            "connect plan maintainer",
            "connect maintainer reviewer",
            "connect maintainer t",
            "connect t check --env CHECK_SQL",
        ]);
        d
    }

    fn run_as(&self, agent: &str, terminal: &str) -> Result<Value, ErrorCode> {
        let arguments =
            json!({"terminal": terminal, "cmd": "true", "wait_for_prompt": 60, "timeout": 60});
        self.agent(agent)
            .call("terminal_run", arguments)
            .map(|ran| ran["exit_code"].clone())
            .map_err(|error| error.code())
    }

    /// The names in what `graph_read`, `terminal_list` and `process_list` give an agent.
    fn seen_by(&self, agent: &str) -> [String; 3] {
        [("graph_read", "nodes"), ("terminal_list", "terminals"), ("process_list", "processes")]
            .map(|(tool, list)| {
                let result = self.agent(agent).call(tool, json!({})).unwrap();
                let mut names: Vec<&str> =
                    result[list].as_array().unwrap().iter().map(|one| text(&one["name"])).collect();
                names.sort_unstable();
                names.join(" ")
            })
    }
}

#[test]
fn every_agent_reaches_every_terminal_until_one_is_declared() {
    let d = Desk::open("bash");
    assert_eq!(
        (d.run_as("anyone", "t"), d.seen_by("anyone")),
        (Ok(json!(0)), ["t", "t", "t"].map(String::from))
    );

    d.s.write("notes", "");
    d.graph(&["add agent builder", "add file notes notes", "connect notes t"]);
    for stranger in ["anyone", "builder", "notes", "t"] {
        assert_eq!(
            (d.run_as(stranger, "t"), &*d.seen_by(stranger)[1..].concat()),
            (Err(ErrorCode::Unreachable), "")
        );
    }
    // It keeps the terminal that it opened, and gains nothing through that.
    assert_eq!((d.run_as("agent", "t"), &*d.seen_by("agent")[0]), (Ok(json!(0)), "t"));
    d.agent("anyone").open_terminal(OpenTerminal::new("own").shell("dash")).unwrap();
    assert_eq!(
        (d.run_as("anyone", "own"), d.run_as("agent", "own")),
        (Ok(json!(0)), Err(ErrorCode::Unreachable))
    );

    d.agent("anyone").terminal("own").unwrap().close().unwrap();
    assert_eq!(
        d.s.refusal("process_start", json!({"cmd": "true", "name": "own"})).code(),
        ErrorCode::InvalidArgument
    );

    d.graph(&["connect builder notes"]);
    assert_eq!(
        (d.run_as("builder", "t"), d.seen_by("builder")),
        (Ok(json!(0)), ["builder notes t", "t", "t"].map(String::from))
    );
    d.graph(&["remove builder"]);
    assert_eq!(d.run_as("anyone", "t"), Ok(json!(0)));
}

#[test]
fn reach_goes_through_another_agent_and_its_loss_ends_what_is_under_way() {
    let d = Desk::picture();
    assert_eq!(d.run_as("reviewer", "t"), Ok(json!(0)));
    let graph = d.agent("reviewer").call("graph_read", json!({})).unwrap();
    let check = json!({"name": "check", "kind": "file", "path": d.s.root().join("check.sql"), "missing": false});
    assert!(graph["nodes"].as_array().unwrap().contains(&check), "{graph}");
    assert_eq!(
        graph["connections"][3],
        json!({"a": "t", "b": "check", "env": "CHECK_SQL", "guardrail": null})
    );

    let (command, reviewer) =
        (d.start(&format!("echo up; {}; echo evidence", gate("go"))), d.agent("reviewer"));
    let (id, keeper) = (d.info()["id"].clone(), number(&d.info()["keeper_pid"]));
    let viewer =
        reviewer.terminal("t").unwrap().attach(Attach::new(80, 24).read_only(true)).unwrap();
    assert!(viewer.read().is_some());
    let mut follow = reviewer.process(text(&id)).unwrap().follow(0).unwrap();
    let calls = [
        ("terminal_wait", json!({"terminal": "t", "command": command, "timeout": 600})),
        ("process_wait", json!({"id": id, "pattern": "^evidence", "timeout": 600})),
        ("terminal_run", json!({"terminal": "t", "cmd": "touch ran", "wait_for_prompt": 600})),
    ];
    // A workspace that is new has no connection yet.
    let reviewer = okami_core::Workspace::open(d.s.root()).unwrap().agent("reviewer").unwrap();
    // Asking makes a connection too.
    assert_eq!(queued(&d.s), 0);
    let before = clients_of(keeper);
    std::thread::scope(|scope| {
        let waits = calls.map(|(tool, arguments)| {
            scope.spawn(|| reviewer.call(tool, arguments).unwrap_err().code())
        });
        until("all are waiting", || clients_of(keeper) == before + 3 && queued(&d.s) == 1);
        d.graph(&["disconnect reviewer maintainer"]);
        assert_eq!(waits.map(|wait| wait.join().unwrap()), [ErrorCode::Unreachable; 3]);
    });
    d.s.write("go", "");
    assert_eq!(d.ended(&command)["output"], "up\nevidence");
    assert_eq!(follow.find_map(Result::err).unwrap().code(), ErrorCode::Unreachable);
    assert_eq!(viewer.read(), None);
    assert_eq!(d.result("ls ran 2>/dev/null")[1], "");
}

#[test]
fn every_tool_asks_the_graph_by_name_and_by_id() {
    const READS: [&str; 5] =
        ["process_poll", "process_wait", "process_log", "terminal_read", "terminal_wait"];
    const LISTS: [&str; 5] =
        ["process_list", "terminal_list", "graph_read", "events_wait", "history"];
    const STARTS: [&str; 2] = ["process_start", "run_shell"];

    // The read-only agent owns the terminal and its command, and has another path to it too.
    let d = Desk::picture();
    let command = d.start("echo up; cat");
    d.graph(&[
        "add agent agent",
        "add agent outsider",
        "connect agent maintainer",
        "connect agent t --guardrail terminal_read_only",
    ]);
    let id = text(&d.info()["id"]).to_owned();
    for tool in Tool::all() {
        let has = |argument: &str| tool.schema()["properties"].get(argument).is_some();
        let target = ["terminal", "id"].into_iter().find(|&argument| has(argument));
        let target = target.or((tool.name() == "terminal_open").then_some("name"));
        let usual = [
            ("cmd", json!("touch ran")),
            ("data", json!("x")),
            ("command", command.clone()),
            ("timeout", json!(0)),
        ];
        let mut arguments: Value = usual.into_iter().filter(|(name, _)| has(name)).collect();
        let Some(target) = target else {
            assert!(
                LISTS.contains(&tool.name()) || STARTS.contains(&tool.name()),
                "say what {} is",
                tool.name()
            );
            if LISTS.contains(&tool.name()) {
                // The history has the outsider's own attempts.
                let agent = if tool.name() == "history" { "bystander" } else { "outsider" };
                let shown = d.agent(agent).call(tool.name(), arguments).unwrap().to_string();
                assert!(!shown.contains(&id) && !shown.contains("\"t\""), "{shown}");
            }
            continue;
        };
        for reference in ["t", &id, &id[..6]].into_iter().take(if target == "name" { 1 } else { 3 })
        {
            arguments[target] = reference.into();
            let ask = |agent| {
                d.agent(agent).call(tool.name(), arguments.clone()).err().map(|error| error.code())
            };
            let for_reader = (!READS.contains(&tool.name())).then_some(ErrorCode::ReadOnly);
            let answers = [ask("outsider"), ask("undeclared"), ask("agent")];
            assert_eq!(
                answers,
                [Some(ErrorCode::Unreachable), Some(ErrorCode::Unreachable), for_reader],
                "{} {arguments}",
                tool.name()
            );
        }
    }
    assert_eq!(
        fields(&d.call("wait", json!({"command": command, "timeout": 0})), "state output"),
        json!(["running", "up"])
    );
}

#[test]
fn a_guardrail_binds_one_pair_and_only_the_person_lifts_it() {
    let d = Desk::picture();
    d.graph(&["connect reviewer t --guardrail terminal_read_only", "connect t reviewer"]);
    let reviewer = d.agent("reviewer");
    assert_eq!(
        (d.run_as("reviewer", "t"), d.run_as("maintainer", "t")),
        (Err(ErrorCode::ReadOnly), Ok(json!(0)))
    );
    for view in ["screen", "tail", "buffer"] {
        let read = reviewer.call("terminal_read", json!({"terminal": "t", "view": view})).unwrap();
        assert!(text(&read["text"]).contains("[maintainer] true"));
    }
    let terminal = reviewer.terminal("t").unwrap();
    let refusals = [
        terminal.restart().err(),
        terminal.share().err(),
        terminal.attach(Attach::new(9, 9)).err(),
    ];
    assert_eq!(refusals.map(|error| error.unwrap().code()), [ErrorCode::ReadOnly; 3]);
    reviewer.open_terminal(OpenTerminal::new("own").shell("dash")).unwrap();
    assert_eq!(d.run_as("reviewer", "own"), Ok(json!(0)));

    assert_eq!(reviewer.disconnect("reviewer", "t").unwrap_err().code(), ErrorCode::NotOwner);
    let before = d.s.human.graph().unwrap();
    for line in [
        "graph disconnect reviewer t",
        "graph remove reviewer",
        "graph add agent x",
        "schedule add s --terminal t --every 1s -- true",
        "terminal run t -- true",
    ] {
        let ran =
            reviewer.call("run_shell", json!({"cmd": format!("{OKAMI} --json {line}")})).unwrap();
        assert!(
            ["\"not_owner\"", "\"read_only\""]
                .iter()
                .any(|code| text(&ran["output"]).contains(code)),
            "{ran}"
        );
    }
    assert_eq!(d.s.human.graph().unwrap(), before);
    assert_eq!(d.s.okami(&["terminal", "run", "t", "--", "true"]).code, 0);
    d.graph(&["disconnect t reviewer"]);
    assert_eq!(d.run_as("reviewer", "t"), Ok(json!(0)));
}

#[test]
fn a_closed_terminal_stays_a_node_with_its_owner_even_once_it_is_cleaned_away() {
    let d = Desk::picture();
    d.s.human
        .connect(Connection::new("reviewer", "t").with_guardrail(Guardrail::TerminalReadOnly))
        .unwrap();
    let open = |agent| d.agent(agent).call("terminal_open", json!({"name": "t", "shell": "dash"}));
    for clean in [false, true] {
        d.s.human.terminal("t").unwrap().close().unwrap();
        if clean {
            assert_eq!(d.s.okami(&["process", "clean", "--ttl-hours", "0"]).code, 0);
            assert_eq!(d.s.human.terminals().unwrap(), []);
        }
        assert_eq!(
            ["outsider", "reviewer"].map(|agent| open(agent).unwrap_err().code()),
            [ErrorCode::Unreachable, ErrorCode::ReadOnly]
        );
        assert_eq!(
            d.s.refusal("process_start", json!({"cmd": "true", "name": "t"})).code(),
            ErrorCode::InvalidArgument
        );
        assert_eq!(open("maintainer").unwrap()["owner"], "agent");
    }
    assert_eq!(d.s.human.remove_node("t").unwrap_err().code(), ErrorCode::Busy);
    d.s.human.terminal("t").unwrap().close().unwrap();
    d.graph(&["remove t", "add agent t", "connect t maintainer"]);
    assert_eq!(d.seen_by("maintainer"), ["maintainer plan reviewer t", "", ""]);
    assert_eq!(
        d.s.human.open_terminal(OpenTerminal::new("plan")).unwrap_err().code(),
        ErrorCode::InvalidArgument
    );
}

#[test]
fn edits_at_the_same_time_all_take_effect() {
    let s = Scratch::new();
    let script = "$OKAMI graph add agent hub; for n in $(seq 30); do ($OKAMI graph add agent a$n && $OKAMI graph connect a$n hub; $OKAMI graph add agent twin && echo won) & done; wait";
    assert_eq!(s.bash(script).out, "won\n");
    let graph = s.human.graph().unwrap();
    assert_eq!((graph.nodes.len(), graph.connections.len()), (32, 30));
}

#[test]
fn a_graph_that_cannot_be_read_locks_out_agents_and_not_the_person() {
    let d = Desk::picture();
    for (stored, cause) in [
        ("{\"format\": 1, \"nodes\": [{\"na", "damaged"),
        ("{\"format\": 2, \"nodes\": 7}", "upgrade"),
    ] {
        std::fs::write(d.s.store().join("graph.json"), stored).unwrap();
        assert_eq!(d.run_as("maintainer", "t"), Err(ErrorCode::Io));
        let refused = d.s.okami(&["graph", "add", "agent", "x"]);
        assert!(
            refused.err.contains("graph.json") && refused.err.contains(cause),
            "{}",
            refused.err
        );
        assert_eq!(std::fs::read_to_string(d.s.store().join("graph.json")).unwrap(), stored);
        assert_eq!(d.s.okami(&["terminal", "run", "t", "--", "true"]).code, 0);
    }
    let opened = d.s.okami(&["terminal", "open", "new", "-d", "--shell", "dash"]);
    assert!(opened.code == 0 && opened.err.contains("graph.json"));
}
