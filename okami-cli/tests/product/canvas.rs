//! What the library gives `okami web`. The page and its server are tested in `page/tests`.

use std::net::{SocketAddr, TcpListener, TcpStream};

use okami_core::{
    Backend, Connection, ErrorCode, Exposure, Guardrail, Placement, SandboxMode, SandboxPolicy,
    Visitor,
};
use serde_json::json;

use crate::support::*;

/// A maintainer with the terminals `db` and `prod`, and a reviewer with none.
fn two_terminals() -> Scratch {
    let s = Scratch::new();
    for agent in ["maintainer", "reviewer"] {
        s.human.add_agent(agent).unwrap();
    }
    for terminal in ["db", "prod"] {
        s.human.add_terminal(terminal).unwrap();
        assert_eq!(s.human.connect(Connection::new("maintainer", terminal)).unwrap().gains, []);
    }
    s
}

fn reads_db() -> Connection {
    Connection::new("reviewer", "db").with_guardrail(Guardrail::TerminalReadOnly)
}

#[test]
fn a_connection_names_each_terminal_that_an_agent_gains_besides() {
    let s = two_terminals();
    let (before, gains) =
        (s.human.graph().unwrap(), json!([{"agent": "reviewer", "terminals": ["prod"]}]));
    assert_eq!(json!(s.human.check_connection(reads_db()).unwrap().gains), gains);
    assert_eq!(s.human.graph().unwrap(), before);
    assert_eq!(s.agent.check_connection(reads_db()).unwrap_err().code(), ErrorCode::NotOwner);

    let connect = "$OKAMI graph connect reviewer db --guardrail terminal_read_only --json";
    let ran = s.bash(connect);
    assert_eq!(ran.err, "okami: \"reviewer\" also gains terminal \"prod\", with no guardrail\n");
    assert_eq!(ran.json()["gains"], gains);
    assert_eq!(s.bash(connect).err, "");

    // The agents at the far end gain too, by way of a file as well, though never their own terminal.
    let reviewer = s.human.agent("reviewer").unwrap();
    reviewer.call("terminal_open", json!({"name": "own", "shell": "dash"})).unwrap();
    s.human.add_file("folder", ".").unwrap();
    s.human.connect(Connection::new("own", "folder")).unwrap();
    let connected = s.human.connect(Connection::new("folder", "prod")).unwrap();
    assert_eq!(json!(connected.gains), json!([{"agent": "maintainer", "terminals": ["own"]}]));
}

#[test]
fn permissions_have_what_an_agent_reaches_and_where_it_writes() {
    let s = two_terminals();
    s.human.connect(reads_db()).unwrap();
    let permissions = s.human.permissions("reviewer").unwrap();
    let terminals = permissions.terminals.iter().map(|one| (&*one.name, one.read_only));
    assert_eq!(Vec::from_iter(terminals), [("db", true), ("prod", false)]);
    assert_eq!(permissions.backend, Backend::Confined);
    let writable = permissions.writable.unwrap();
    let covers = |path: &std::path::Path| writable.iter().any(|folder| path.starts_with(folder));
    assert!(covers(s.root()) && !covers("/usr".as_ref()), "{writable:?}");

    assert_eq!(s.human.permissions("stranger").unwrap().nodes, [""; 0]);
    assert_eq!(s.agent.permissions("reviewer").unwrap_err().code(), ErrorCode::InvalidArgument);
    let under = |mode| {
        let pinned = s.human.clone().with_policy(SandboxPolicy::new(mode)).unwrap();
        let permissions = pinned.permissions("maintainer").unwrap();
        (permissions.writable, permissions.terminals[0].read_only)
    };
    assert_eq!(under(SandboxMode::Yolo), (None, false));
    assert_eq!(under(SandboxMode::ReadOnly), (Some(Vec::new()), true));
}

#[test]
fn the_layout_is_the_persons_goes_with_its_nodes_and_outlasts_damage() {
    let s = two_terminals();
    let (at, placed) = (Placement::new(-40, 8, 600, 400), || s.human.layout().unwrap());
    for name in ["db", "prod"] {
        s.human.place(name, at).unwrap();
    }
    s.human.remove_node("prod").unwrap();
    assert_eq!(placed(), [("db".to_owned(), at)].into());
    assert!(s.agent.layout().unwrap().is_empty());

    let refusals = [
        s.agent.place("db", at),
        s.human.place("prod", at),
        s.human.place("db", Placement::new(i32::MIN, 0, 1, 1)),
        s.human.place("db", Placement::new(0, 0, 0, 1)),
    ];
    let invalid = ErrorCode::InvalidArgument;
    let codes = [ErrorCode::NotOwner, ErrorCode::NotFound, invalid, invalid];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().code()), codes);

    std::fs::write(s.store().join("canvas.json"), "{\"nodes\": [").unwrap();
    assert!(placed().is_empty());
    s.human.place("db", at).unwrap();
    assert_eq!(placed()["db"], at);
}

#[test]
fn a_connection_whose_process_is_hidden_gets_in_only_with_a_private_code() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (Ok(SocketAddr::V4(client)), Ok(SocketAddr::V4(server))) =
        (stream.local_addr(), stream.peer_addr())
    else {
        unreachable!()
    };
    // No socket leads from the server to itself.
    let (seen, hidden) = (Visitor::of(client, server), Visitor::of(server, server));
    let s = Scratch::new();
    let door = s.human.door().unwrap();

    let readable = door.new_code(Exposure::Readable).unwrap();
    assert_eq!(door.trade(&readable, hidden).unwrap_err().code(), ErrorCode::NotOwner);
    for exposure in [Exposure::Readable, Exposure::Private] {
        // Whatever its code was, the token of a browser on this machine lies in a file.
        let token = door.trade(&door.new_code(exposure).unwrap(), seen).unwrap();
        assert_eq!(door.admit(&token, seen), Ok(()));
        assert_eq!(door.admit(&token, hidden).unwrap_err().code(), ErrorCode::NotOwner);
    }
    let token = door.trade(&door.new_code(Exposure::Private).unwrap(), hidden).unwrap();
    assert_eq!(door.admit(&token, hidden), Ok(()));
}
