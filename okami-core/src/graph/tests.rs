use super::*;
use crate::model::Actor;

fn node(name: &str, kind: NodeKind) -> Node {
    Node { name: name.into(), kind }
}

fn picture() -> Graph {
    let terminal = |open| NodeKind::Terminal { owner: Actor::Human, open };
    let nodes = vec![
        node("db", terminal(true)),
        node("maintainer", NodeKind::Agent),
        node("reviewer", NodeKind::Agent),
        node("check", NodeKind::File { path: "/w/check.sql".into(), missing: true }),
        node("plan", NodeKind::Spec { path: "/w/plan.md".into(), missing: false }),
        node("spare", terminal(false)),
    ];
    let connections = vec![
        Connection::new("plan", "maintainer"),
        Connection::new("maintainer", "reviewer"),
        Connection::new("db", "maintainer"),
        Connection::new("db", "check").with_env("CHECK_SQL"),
        Connection::new("db", "reviewer").with_guardrail(Guardrail::TerminalReadOnly),
    ];
    Graph { nodes, connections }
}

#[test]
fn the_drawing_has_a_tree_for_each_component_and_every_connection_once() {
    let drawn = "\
spec plan  (/w/plan.md)
└── agent maintainer
    ├── agent reviewer
    │   └── also terminal db  [terminal_read_only]
    └── terminal db  (open)
        └── file check  [$CHECK_SQL]  (/w/check.sql, missing)

terminal spare  (closed)
";
    assert_eq!(picture().to_string(), drawn);
}

#[test]
fn a_name_is_only_text_in_a_drawing() {
    let name = "a\"]]; click n0 <b>`_x_` %% #\u{202e}";
    let nodes = vec![node(name, NodeKind::File { path: "/w/\x1b[2J\n".into(), missing: false })];
    let graph = Graph { nodes, connections: Vec::new() };
    assert_eq!(
        graph.to_string(),
        "file a\"]]; click n0 <b>`_x_` %% #\\u{202e}  (/w/\\u{1b}[2J\\n)\n"
    );
    let label =
        "a#34;#93;#93;#59; click n0 #60;b#62;#96;#95;x#95;#96; #37;#37; #35;#92;u#123;202e#125;";
    assert_eq!(graph.to_mermaid(), format!("flowchart LR\n    n0[/\"file {label}\"/]\n"));
    assert!(
        picture()
            .to_mermaid()
            .ends_with("    n0 ---|\"#36;CHECK_SQL\"| n3\n    n0 -.-|\"terminal_read_only\"| n2\n")
    );
}

#[test]
fn the_longest_chain_is_reached_and_drawn_and_one_node_more_is_refused() {
    let (mut document, name) = (Document::default(), |index: usize| format!("a{index}"));
    document.add(&name(0), NodeData::Terminal { owner: Actor::Human }).unwrap();
    for index in 1..crate::limits::NODES {
        document.add(&name(index), NodeData::Agent).unwrap();
        document.connect(Connection::new(name(index), name(index - 1))).unwrap();
    }
    assert_eq!(
        document.add("more", NodeData::Agent).unwrap_err().code(),
        crate::ErrorCode::LimitExceeded
    );
    let last = Actor::Agent(name(crate::limits::NODES - 1));
    assert_eq!(document.reach(&last).admit("a0", &Actor::Human, Access::Change), Ok(()));

    let nodes = document.nodes.iter().map(|one| node(&one.name, NodeKind::Agent)).collect();
    let drawn = Graph { nodes, connections: document.connections }.to_string();
    assert!(
        drawn.lines().count() == crate::limits::NODES
            && drawn.lines().all(|line| line.chars().count() < 80)
    );
}
