//! A tool's whole result in a few words: only what is not the default.

use serde_json::Value;

use crate::model::Highlight;
use crate::workspace::text::clip;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Reads "1 line" or "2 lines".
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a command, on one line.
pub(super) fn brief(cmd: &str, most: usize) -> String {
    let (start, cut) = clip(cmd, most);
    format!("{:?}", if cut > 0 { format!("{start}…") } else { start.to_owned() })
}

/// A line that gives the place and the start of each, if there are any.
pub(super) fn highlights(label: &str, all: &[Highlight]) -> Option<String> {
    let each = all.iter().map(|Highlight { row, col, text }| {
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        format!("{row},{col} {}", brief(&words, 40))
    });
    (!all.is_empty()).then(|| format!("{label}: {}", Vec::from_iter(each).join(" ")))
}

/// Whether a process or a command has ended.
pub(super) fn has_ended(result: &Value) -> bool {
    !matches!(text(&result["state"]), "running" | "stopped")
}

/// Where a process or a command is in its life.
pub(super) fn state(result: &Value) -> String {
    let exit = match (result["exit_code"].as_i64(), result["signal"].as_str()) {
        (Some(code), Some(signal)) => format!("exit {code} ({signal})"),
        (Some(code), None) => format!("exit {code}"),
        (None, _) => "exit code unknown".to_owned(),
    };
    match (text(&result["state"]), text(&result["killed_by"])) {
        (alive @ ("running" | "stopped"), _) => alive.to_owned(),
        (end @ ("lost" | "cancelled"), _) => format!("{end}, {exit}"),
        (_, "") => exit,
        (_, "request") => format!("killed, {exit}"),
        (_, cause) => format!("killed by {cause}, {exit}"),
    }
}

/// Its state, why the wait for it ended, and what else is unusual. A match is left to the caller.
pub(super) fn job(result: &Value) -> Vec<String> {
    let mut parts = vec![state(result)];
    match text(&result["reason"]) {
        "" | "exited" | "matched" | "input" => {}
        "timeout" => parts.push("timed out".to_owned()),
        other => parts.push(other.to_owned()),
    }
    let flags = [
        ("waiting_for_input", "waiting for input"),
        ("needs_person", "asking for a secret"),
        ("human_input", "the person typed"),
        ("subshell", "ran in a subshell"),
        ("remote", "in the shared remote shell"),
    ];
    let set = flags.into_iter().filter(|(name, _)| result[name] == true);
    parts.extend(set.map(|(_, words)| words.to_owned()));
    if let Some(survivors @ 1..) = result["survivors"].as_u64() {
        parts.push(format!("{} still running", count(survivors, "descendant")));
    }
    parts
}

/// Who has a terminal's input, and what else is unusual.
pub(super) fn terminal(result: &Value) -> Vec<String> {
    if has_ended(result) {
        return vec![if result["state"] == "lost" { "lost" } else { "closed" }.to_owned()];
    }
    let mut parts = vec![match (text(&result["input"]), result["foreground"].as_str()) {
        ("busy", Some(program)) => format!("busy with {program:?}"),
        ("secret", _) => "asking for a password".to_owned(),
        ("unknown", _) => "input unknown".to_owned(),
        (input, _) => input.to_owned(),
    }];
    let flags = [
        (result["state"] == "stopped", "stopped"),
        (result["attached"].as_u64() > Some(0), "the person is attached"),
        (result["shared"] == true, "in a shared remote shell"),
        (result["restart_pending"] == true, "needs a restart for new variables"),
    ];
    parts.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, it)| it.to_owned()));
    parts.extend(items(&result["queued"]).map(|owner| format!("queued: {}", text(owner))));
    parts.extend(items(&result["warnings"]).map(|warning| format!("warning: {}", text(warning))));
    parts
}

/// The path variables of a terminal.
pub(super) fn variables(result: &Value) -> impl Iterator<Item = String> {
    let all = result["variables"].as_object().into_iter().flatten();
    all.map(|(name, path)| format!("${name} is {:?}", text(path)))
}

/// The number and text of each line of a page.
pub(super) fn page_lines(result: &Value) -> Vec<(u64, &str)> {
    let (first, lines) = (result["offset"].as_u64().unwrap_or(0), text(&result["text"]));
    match result["line_numbers"].as_array() {
        Some(numbers) => numbers.iter().filter_map(Value::as_u64).zip(lines.split('\n')).collect(),
        None if lines.is_empty() && result["next_offset"] == first => Vec::new(),
        None => (first..).zip(lines.split('\n')).collect(),
    }
}

/// Where a page is in the log and what it lacks, and its text.
pub(super) fn page(result: &Value) -> (Vec<String>, String) {
    let number = |name: &str| result[name].as_u64().unwrap_or(0);
    let (lines, total, is_search) =
        (page_lines(result), number("total_lines"), result["line_numbers"].is_array());
    let after = lines.last().map_or(number("offset"), |&(last, _)| last + 1);
    let mut parts = vec![match lines.first() {
        _ if is_search => format!("{} of {total}", count(lines.len() as u64, "line")),
        Some((first, _)) if number("omitted_lines") > 0 => format!("lines {first} on, of {total}"),
        Some((first, _)) => format!("lines {first}-{} of {total}", after - 1),
        None => format!("no lines here, of {total}"),
    }];
    let next = number("next_offset");
    // The last line may be unfinished, and then `next_offset` stays at it.
    if next < total && next >= after && !(is_search && next + 1 == total && lines.is_empty()) {
        parts.push(format!("next offset {next}"));
    }
    if let (Some(column), Some((line, _))) = (result["next_column"].as_u64(), lines.last()) {
        parts.push(format!("line {line} goes on at column {column}"));
    }
    if number("dropped_lines") > 0 {
        parts.push(format!("the log has dropped {}", count(number("dropped_lines"), "line")));
    }
    parts.extend(cuts(result));
    let body = match is_search {
        true => Vec::from_iter(lines.iter().map(|(at, line)| format!("{at}: {line}"))).join("\n"),
        false => text(&result["text"]).to_owned(),
    };
    (parts, body)
}

/// What the cap on text has cut from a page or a screen.
pub(super) fn cuts(result: &Value) -> impl Iterator<Item = String> {
    let kinds = [("omitted_lines", "line"), ("omitted_chars", "character")].into_iter();
    kinds.filter_map(|(name, noun)| {
        Some(format!("cut {}", count(result[name].as_u64().filter(|&cut| cut > 0)?, noun)))
    })
}

/// How many processes there are, and a line for each. `me` owns them unless it says otherwise.
pub(super) fn processes(result: &Value, me: &str) -> (Vec<String>, String) {
    let line = |one: &Value| {
        let mut parts = job(one);
        parts.extend((one["kind"] == "terminal").then(|| "a terminal".to_owned()));
        parts.extend(one["running"]["cmd"].as_str().map(|cmd| format!("with {}", brief(cmd, 60))));
        parts.extend(owner(one, me));
        let name = one["name"].as_str().map(|name| format!(" {name}")).unwrap_or_default();
        format!(
            "{}{name} {}: {}",
            text(&one["id"]),
            brief(text(&one["cmd"]), 120),
            parts.join(", ")
        )
    };
    let mut lines = Vec::from_iter(items(&result["processes"]).map(line));
    let mut parts = vec![format!("{} listed", lines.len())];
    if let Some(more @ 1..) = result["omitted"].as_u64() {
        parts.push(format!("{more} more past the limit"));
    }
    let damaged =
        |one: &Value| format!("{} unreadable: {:?}", text(&one["id"]), text(&one["message"]));
    lines.extend(items(&result["unreadable"]).map(damaged));
    (parts, lines.join("\n"))
}

/// The same for terminals, which are in `root` unless it says otherwise.
pub(super) fn terminals(result: &Value, me: &str, root: &str) -> (Vec<String>, String) {
    let line = |one: &Value| {
        let mut parts = terminal(one);
        parts.extend((one["cwd"] != root).then(|| format!("cwd {:?}", text(&one["cwd"]))));
        parts.extend(owner(one, me));
        one_line(&format!("{}: {}", text(&one["name"]), parts.join(", ")))
    };
    let lines = Vec::from_iter(items(&result["terminals"]).map(line));
    (vec![format!("{} listed", lines.len())], lines.join("\n"))
}

fn owner(result: &Value, me: &str) -> Option<String> {
    (result["owner"] != me).then(|| format!("owner {}", text(&result["owner"])))
}

/// How many entries a page of the history has, and a line for each.
pub(super) fn history(result: &Value) -> (Vec<String>, String) {
    let line = |one: &Value| {
        let mut parts = vec![text(&one["outcome"]).to_owned()];
        parts
            .extend(one["exit_code"].as_i64().filter(|&it| it != 0).map(|it| format!("exit {it}")));
        parts.extend(
            one["duration"].as_f64().filter(|&it| it >= 1.0).map(|it| format!("{it:.0} s")),
        );
        parts.extend(one["reason"].as_str().map(|reason| brief(reason, 120)));
        let place = [&one["where"], &one["command"]].map(Value::as_str).into_iter().flatten();
        let (at, cmd) = (clip(text(&one["at"]), 19).0, brief(text(&one["cmd"]), 120));
        let who = Vec::from_iter([text(&one["owner"])].into_iter().chain(place)).join(" ");
        one_line(&format!("{at}Z {who} {cmd}: {}", parts.join(", ")))
    };
    let lines = Vec::from_iter(items(&result["entries"]).map(line));
    let older = result["before"].as_str().map(|before| format!("older ones are before {before:?}"));
    ([format!("{} listed", lines.len())].into_iter().chain(older).collect(), lines.join("\n"))
}

/// How large a graph is, and a line for each node and connection.
pub(super) fn graph(result: &Value) -> (Vec<String>, String) {
    let details = |one: &Value, known: [&str; 2]| -> String {
        let fields = one.as_object().into_iter().flatten();
        let set =
            fields.filter(|(name, value)| !known.contains(&name.as_str()) && !value.is_null());
        let set = set.filter(|&(name, value)| name != "missing" || value == true);
        set.map(|(name, value)| format!(", {name} {value}")).collect()
    };
    let nodes = Vec::from_iter(items(&result["nodes"]).map(|one| {
        format!("{} {}{}", text(&one["kind"]), text(&one["name"]), details(one, ["kind", "name"]))
    }));
    let connections = Vec::from_iter(items(&result["connections"]).map(|one| {
        format!("{} -- {}{}", text(&one["a"]), text(&one["b"]), details(one, ["a", "b"]))
    }));
    let parts =
        vec![count(nodes.len() as u64, "node"), count(connections.len() as u64, "connection")];
    (parts, [nodes, connections].concat().join("\n"))
}

/// No text that a program can choose may end a line of the status.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), " ")
}
