//! Drawing a graph: as trees for a terminal, and for Mermaid.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Write};
use std::path::Path;

use super::{Connection, Graph, Node, NodeKind};

/// Deeper branches are indented no further, which keeps a long chain on the screen.
const MAX_DEPTH: usize = 12;

impl NodeKind {
    fn word(&self) -> &'static str {
        match self {
            NodeKind::Agent => "agent",
            NodeKind::Terminal { .. } => "terminal",
            NodeKind::File { .. } => "file",
            NodeKind::Spec { .. } => "spec",
            NodeKind::Schedule { .. } => "schedule",
        }
    }

    /// A path within `folder` is given from there.
    fn detail(&self, folder: Option<&Path>) -> Option<String> {
        Some(match self {
            NodeKind::Agent => return None,
            NodeKind::Terminal { open, .. } => if *open { "open" } else { "closed" }.to_owned(),
            NodeKind::File { path, missing } | NodeKind::Spec { path, missing } => {
                let within = folder.and_then(|folder| path.strip_prefix(folder).ok());
                let path = within.filter(|rest| *rest != "").unwrap_or(path);
                format!("{}{}", path.display(), if *missing { ", missing" } else { "" })
            }
            NodeKind::Schedule { schedule } => {
                let agent = schedule.agent.as_ref().map(|agent| format!(", prompts {agent}"));
                let paused = if schedule.paused { ", paused" } else { "" };
                format!("{}{}{paused}", schedule.timing, agent.unwrap_or_default())
            }
        })
    }
}

fn label(connection: &Connection) -> Option<String> {
    let variable = connection.env.as_ref().map(|name| format!("${name}"));
    variable.or(connection.guardrail.map(|guardrail| guardrail.to_string()))
}

/// Text that stays on its line, and cannot act on a terminal or turn the text beside it around.
fn inert(text: &str) -> String {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Text in which Mermaid finds no syntax, Markdown or HTML.
fn entities(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ,./-".contains(c);
    let chars: Vec<char> = inert(text).chars().collect();
    let within_word = |at: usize| {
        at > 0
            && chars[at - 1].is_alphanumeric()
            && chars.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let shown = |(at, &c): (usize, &char)| match is_plain(c) || (c == '_' && within_word(at)) {
        true => c.into(),
        false => format!("#{};", u32::from(c)),
    };
    chars.iter().enumerate().map(shown).collect()
}

/// A line of the drawing: a node, the connection that leads to it, and whether it is drawn elsewhere.
#[derive(Clone, Copy)]
struct Branch<'a> {
    node: usize,
    by: Option<&'a Connection>,
    again: bool,
}

impl Graph {
    /// Each connection, with the places of its ends among the nodes.
    fn edges(&self) -> impl Iterator<Item = (usize, usize, &Connection)> {
        let places: HashMap<&str, usize> =
            self.nodes.iter().map(|node| &*node.name).zip(0..).collect();
        self.connections
            .iter()
            .filter_map(move |one| Some((*places.get(&*one.a)?, *places.get(&*one.b)?, one)))
    }

    /// The drawing that it displays as, with the paths within `folder` given from there.
    pub fn to_text_from(&self, folder: &Path) -> String {
        fmt::from_fn(|out| self.draw(out, Some(folder))).to_string()
    }

    /// The text of a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut text = String::from("flowchart LR\n");
        for (place, Node { name, kind }) in self.nodes.iter().enumerate() {
            let (open, close) = match kind {
                NodeKind::Agent => ("([", "])"),
                NodeKind::Terminal { .. } => ("[[", "]]"),
                NodeKind::File { .. } | NodeKind::Spec { .. } => ("[/", "/]"),
                NodeKind::Schedule { .. } => ("{{", "}}"),
            };
            let _ =
                writeln!(text, "    n{place}{open}\"{} {}\"{close}", kind.word(), entities(name));
        }
        for (a, b, connection) in self.edges() {
            let line = if connection.guardrail.is_some() { "-.-" } else { "---" };
            let label = label(connection).map(|label| format!("|\"{}\"|", entities(&label)));
            let _ = writeln!(text, "    n{a} {line}{} n{b}", label.unwrap_or_default());
        }
        text
    }

    /// The roots, and each node's branches. Every connection is in it once.
    fn forest(&self) -> (Vec<usize>, Vec<Vec<Branch<'_>>>) {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for (a, b, connection) in self.edges() {
            neighbours[a].push((b, connection));
            neighbours[b].push((a, connection));
        }
        // Work flows from a specification, through agents, to terminals.
        let rank = |&node: &usize| {
            ["spec", "agent", "terminal"]
                .iter()
                .position(|&word| word == self.nodes[node].kind.word())
        };
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|node| rank(node).unwrap_or(usize::MAX));

        let (mut roots, mut branches) = (Vec::new(), vec![Vec::new(); self.nodes.len()]);
        let (mut met, mut done) = (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for root in order {
            let mut pending =
                VecDeque::from_iter((!std::mem::replace(&mut met[root], true)).then_some(root));
            roots.extend(&pending);
            while let Some(from) = pending.pop_front() {
                done[from] = true;
                for &(node, by) in neighbours[from].iter().filter(|(node, _)| !done[*node]) {
                    let again = std::mem::replace(&mut met[node], true);
                    pending.extend((!again).then_some(node));
                    branches[from].push(Branch { node, by: Some(by), again });
                }
            }
        }
        (roots, branches)
    }

    fn draw(&self, out: &mut fmt::Formatter, folder: Option<&Path>) -> fmt::Result {
        let (roots, branches) = self.forest();
        for (index, &node) in roots.iter().enumerate() {
            out.write_str(if index > 0 { "\n" } else { "" })?;
            let mut pending =
                vec![(Branch { node, by: None, again: false }, String::new(), ["", ""])];
            while let Some((Branch { node, by, again }, indent, [corner, below])) = pending.pop() {
                let Node { name, kind } = &self.nodes[node];
                let label = by.and_then(label).map(|label| format!("  [{label}]"));
                let detail =
                    kind.detail(folder).filter(|_| !again).map(|detail| format!("  ({detail})"));
                let line =
                    [name.clone(), label.unwrap_or_default(), detail.unwrap_or_default()].concat();
                writeln!(
                    out,
                    "{indent}{corner}{}{} {}",
                    if again { "also " } else { "" },
                    kind.word(),
                    inert(&line)
                )?;

                let indent =
                    if indent.chars().count() < 4 * MAX_DEPTH { indent + below } else { indent };
                for (from_end, &branch) in
                    branches[node].iter().filter(|_| !again).rev().enumerate()
                {
                    let lines = if from_end == 0 {
                        ["└── ", "    "]
                    } else {
                        ["├── ", "│   "]
                    };
                    pending.push((branch, indent.clone(), lines));
                }
            }
        }
        Ok(())
    }
}

/// One tree for each connected component, so that an agent reaches what is in its tree.
impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.draw(out, None)
    }
}
