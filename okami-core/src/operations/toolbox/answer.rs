//! Turning a tool's whole result into the text for a model, by what that model has been told.

use serde::Deserialize;
use serde_json::Value;

use super::memory::{Cursors, Fact, Memory, Receipt};
use super::news::{Item, News, Room};
use super::status::{self, count};
use crate::Result;
use crate::model::{Highlight, ProcessId};
use crate::operations::arguments::Checked;
use crate::operations::tools::ToolSet;
use crate::workspace::context::Context;
use crate::workspace::text::MAX_CHARS;
use crate::workspace::unseen::{Look, Origin, ScreenChange, Seen, Unseen};

/// What may be added to a result that is about something else.
const MEANWHILE: Room = Room { items: 10, chars: 4000 };

const HIGHLIGHTED: &str = "highlighted at row,col";

/// A tool's call that has succeeded.
pub(super) struct Outcome {
    pub tool: &'static str,
    pub arguments: Checked,
    pub result: Value,
}

/// What a result does with the output of the process or command that it is about.
#[derive(PartialEq)]
pub(super) enum Use {
    Shows,
    /// It says how many lines are unread.
    Counts,
    /// It has the terminal's screen, on which some of those lines are.
    HasScreen,
    None,
}

impl Outcome {
    /// The process or command that it is about.
    pub(super) fn origin(&self, memory: &Memory) -> Option<Origin> {
        let text = |name: &str| self.result[name].as_str();
        match (text("terminal"), text("command")) {
            (Some(terminal), Some(id)) => {
                Some(Origin::Command(terminal.to_owned(), id.parse().ok()?))
            }
            _ if self.tool.starts_with("terminal_") => {
                let name = text("name")?;
                memory.last_command(name).map(|id| Origin::Command(name.to_owned(), id))
            }
            _ => ProcessId::parse(text("id")?).map(Origin::Process),
        }
    }

    pub(super) fn use_of_output(&self) -> Use {
        match self.tool {
            "process_kill" => Use::Counts,
            "terminal_read" if self.result["cursor"].is_object() => Use::HasScreen,
            _ if self.result["output"].is_string() => Use::Shows,
            _ => Use::None,
        }
    }
}

/// The text, as it is put together. The memory changes with it.
pub(super) struct Answer<'a> {
    context: &'a Context,
    tools: ToolSet,
    memory: &'a mut Memory,
    receipt: Receipt,
    /// The parts of the first line.
    status: Vec<String>,
    /// The further lines of the status.
    notes: Vec<String>,
    body: Option<String>,
}

/// How a look at the output has gone.
pub(super) enum Looked {
    /// With when it began.
    At(Box<Look>, u64),
    /// None was needed, or another call has shown a later one.
    Not,
    Failed(crate::Error),
}

impl<'a> Answer<'a> {
    pub(super) fn new(context: &'a Context, tools: ToolSet, memory: &'a mut Memory) -> Answer<'a> {
        let (status, notes, receipt) = Default::default();
        Answer { context, tools, memory, receipt, status, notes, body: None }
    }

    pub(super) fn describe(&mut self, outcome: &Outcome, origin: Option<&Origin>, looked: Looked) {
        let (result, me) = (&outcome.result, self.context.actor.name());
        match (outcome.tool, origin) {
            ("process_list", _) => self.set(status::processes(result, me)),
            ("terminal_list", _) => self.set(status::terminals(result, me, &self.root())),
            ("history", _) => self.set(status::history(result)),
            ("graph_read", _) => self.set(status::graph(result)),
            ("process_log" | "terminal_read", _) => self.page(outcome, origin, &looked),
            ("process_start", Some(Origin::Process(id))) => {
                self.status.push(format!("started, id {id}"));
                self.memory.tell(Fact::Started(id.clone()), &mut self.receipt);
            }
            (_, Some(origin)) if !result["input"].is_string() => self.job(outcome, origin, looked),
            _ => self.status = status::terminal(result),
        }
        if outcome.tool == "terminal_open" {
            self.notes.extend(status::variables(result));
        }
        let terminal = result["terminal"].as_str().or(result["name"].as_str());
        if let (Some(terminal), Some(cwd)) = (terminal, result["cwd"].as_str())
            && outcome.tool.starts_with("terminal_")
            && !self.is_superseded(origin)
            && !(result["input"].is_string() && status::has_ended(result))
            && self.memory.move_terminal(terminal, (cwd, &self.root()), &mut self.receipt)
        {
            self.status.push(format!("cwd now {cwd:?}"));
        }
    }

    /// Whether it is a command that the model knows a later one than, so that its folder is old.
    fn is_superseded(&self, origin: Option<&Origin>) -> bool {
        matches!(origin, Some(Origin::Command(terminal, id)) if self.memory.last_command(terminal) > Some(*id))
    }

    fn root(&self) -> String {
        self.context.root().to_string_lossy().into_owned()
    }

    fn set(&mut self, (status, body): (Vec<String>, String)) {
        self.status.extend(status);
        self.body = Some(body).filter(|body| !body.is_empty());
    }

    fn seen(&self, origin: &Origin) -> Seen {
        self.memory.shown(origin).map(|shown| Seen::clone(&shown.seen)).unwrap_or_default()
    }

    /// What was asked for by name is given whole, and a later wait leaves it out.
    fn page(&mut self, outcome: &Outcome, origin: Option<&Origin>, looked: &Looked) {
        let (result, mut seen) = (&outcome.result, origin.map(|origin| self.seen(origin)));
        let text = result["text"].as_str().unwrap_or_default();
        if outcome.tool == "terminal_read" {
            self.status = status::terminal(result);
        }
        if outcome.use_of_output() == Use::HasScreen {
            let Value::Object(cursor) = &result["cursor"] else { return };
            let cursor = format!("cursor at row {} col {}", cursor["row"], cursor["col"]);
            self.set(([cursor].into_iter().chain(status::cuts(result)).collect(), text.to_owned()));
            let highlights: Vec<Highlight> =
                Vec::deserialize(&result["highlights"]).unwrap_or_default();
            self.notes.extend(status::highlights(HIGHLIGHTED, &highlights));
            if let (Some(seen), Looked::At(look, _)) = (&mut seen, looked) {
                seen.add_screen(
                    look,
                    text,
                    highlights,
                    result["total_lines"].as_u64().unwrap_or(0),
                );
            }
        } else {
            self.set(status::page(result));
            let is_whole = status::cuts(result).next().is_none()
                && outcome.arguments.get::<usize>("column").unwrap_or(0) == 0;
            // A tail has no mark where the log has dropped lines.
            let is_numbered = outcome.tool == "process_log" || result["dropped_lines"] == 0;
            if let Some(seen) = seen.as_mut().filter(|_| is_whole && is_numbered) {
                seen.add(status::page_lines(result));
            }
        }
        if let Some((origin, seen)) = origin.zip(seen) {
            self.memory.show(origin, seen, None, &mut self.receipt);
        }
    }

    fn job(&mut self, outcome: &Outcome, origin: &Origin, looked: Looked) {
        let (result, mut seen) = (&outcome.result, self.seen(origin));
        let is_new = self.memory.shown(origin).is_none();
        self.status = status::job(result);
        let matched = result["line"].as_str().filter(|_| result["reason"] == "matched");
        let was_shown = matched.is_some_and(|line| seen.has_text(line));
        let (mut is_cut, mut is_shown) = (false, false);
        match (looked, outcome.use_of_output()) {
            (Looked::At(look, _), Use::Counts) if seen.unread(&look) > 0 => {
                self.status.push(format!("{} unread", count(seen.unread(&look), "line")));
            }
            (Looked::At(look, asked_at), Use::Shows) => {
                let max_chars = outcome.arguments.get("max_chars").unwrap_or(MAX_CHARS);
                match seen.advance(&look, since(&outcome.arguments), max_chars) {
                    Ok(unseen) => {
                        is_cut = !unseen.cut.is_empty() || unseen.cut_chars > 0;
                        self.output(unseen, origin);
                        is_shown = matched.is_some_and(|line| self.has_in_body(line));
                        self.memory.show(origin, seen, Some(asked_at), &mut self.receipt);
                    }
                    Err(error) => self.notes.push(format!("the output is missing: {error}")),
                }
            }
            (Looked::Failed(error), Use::Shows) => {
                self.notes.push(format!("the output is missing: {error}"));
            }
            _ => {}
        }
        match matched {
            Some(_) if is_shown => self.status.insert(1, "matched".to_owned()),
            Some(_) if was_shown => {
                self.status.insert(1, "matched a line shown earlier".to_owned())
            }
            Some(line) => self.status.insert(1, format!("matched {}", status::brief(line, 500))),
            None => {}
        }
        let goes_on = !status::has_ended(result) || result["survivors"].as_u64() > Some(0);
        match origin {
            Origin::Process(id) if outcome.tool == "run_shell" => {
                self.status.extend((goes_on || is_cut).then(|| format!("id {id}")));
                self.memory.tell(Fact::Started(id.clone()), &mut self.receipt);
            }
            Origin::Command(_, id) if goes_on && outcome.tool == "terminal_run" => {
                self.status.push(format!("command {id}"));
            }
            // The latest command, which is not one that the model knows.
            Origin::Command(_, id) if is_new && outcome.tool != "terminal_run" => {
                let cmd = status::brief(result["cmd"].as_str().unwrap_or_default(), 40);
                let owner = result["owner"].as_str().unwrap_or_default();
                self.status.push(format!("command {id} {cmd} of {owner}"));
            }
            _ => {}
        }
        let fact = Fact::Ended(origin.clone());
        if status::has_ended(result) && (self.body.is_some() || !self.memory.has_told(&fact)) {
            self.memory.tell(fact, &mut self.receipt);
            self.notes.extend(result["hint"].as_str().map(|hint| reword(self.tools, hint)));
        } else if result["needs_person"] == true {
            self.notes.extend(result["hint"].as_str().map(str::to_owned));
        }
    }

    fn has_in_body(&self, line: &str) -> bool {
        let mut shown = self.body.iter().flat_map(|body| body.lines());
        shown.any(|shown| {
            let rest = shown.strip_prefix('…');
            let row = shown.split_once(": ").filter(|(number, _)| number.parse::<u16>().is_ok());
            [shown, row.map_or(shown, |(_, row)| row)]
                .iter()
                .any(|it| it.trim_end() == line.trim_end())
                || rest.is_some_and(|it| line.ends_with(it))
        })
    }

    fn output(&mut self, unseen: Unseen, origin: &Origin) {
        let Unseen {
            mut lines,
            redrawn,
            erased,
            cut,
            cut_chars,
            screen,
            highlights,
            only_new_highlights,
            unhighlighted,
        } = unseen;
        for (number, change) in [(redrawn, "redrawn"), (erased, "erased")] {
            self.status
                .extend((number > 0).then(|| format!("{} {change}", count(number as u64, "line"))));
        }
        let mut cuts =
            Vec::from_iter(cut.iter().map(|it| format!("lines {}-{}", it.start, it.end - 1)));
        cuts.extend((cut_chars > 0).then(|| count(cut_chars, "character")));
        if !cuts.is_empty() {
            let reader = match origin {
                Origin::Process(_) => "process_log",
                Origin::Command(..) => "terminal_read with view buffer",
            };
            self.notes.push(format!("cut {}: see {reader}", cuts.join(" and ")));
        }
        let label = if only_new_highlights { "newly highlighted" } else { HIGHLIGHTED };
        self.notes.extend(status::highlights(label, &highlights));
        self.notes.extend(status::highlights("no longer highlighted", &unhighlighted));
        let (words, rows) = match screen {
            Some(ScreenChange::Whole(rows)) => (Some("full screen"), Some(rows)),
            Some(ScreenChange::Rows(rows)) => (Some("full screen, changed rows"), Some(rows)),
            Some(ScreenChange::Same) if !highlights.is_empty() || !unhighlighted.is_empty() => {
                (Some("full screen, changed highlights"), None)
            }
            Some(ScreenChange::Same) => (Some("full screen unchanged"), None),
            Some(ScreenChange::Closed) => (Some("full screen closed"), None),
            None => (None, None),
        };
        self.status.extend(words.map(str::to_owned));
        if let Some(rows) = rows {
            lines.extend((!lines.is_empty()).then(|| "[screen]".to_owned()));
            lines.push(rows);
        }
        self.body = (!lines.is_empty()).then(|| lines.join("\n"));
    }

    /// The result of `events_wait`.
    pub(super) fn events(&mut self, news: News, cursors: Cursors) {
        self.memory.move_cursors(cursors, &mut self.receipt);
        self.status.push(match news.items.len() {
            0 => "no events, timed out".to_owned(),
            number => count(number as u64, "event"),
        });
        self.status.extend(news.has_more.then(|| "more wait".to_owned()));
        self.tell(news, "");
    }

    /// Adds what else has happened. What `is_for_later` waits for another result.
    pub(super) fn add_news(&mut self, is_for_later: impl Fn(&Item) -> bool) {
        match self.gather(is_for_later) {
            Ok((news, cursor)) => {
                self.memory.move_cursors(cursor, &mut self.receipt);
                let more = news.has_more.then(|| "meanwhile: more, in the next result".to_owned());
                self.tell(news, "meanwhile: ");
                self.notes.extend(more);
            }
            Err(error) => log::warn!("cannot read events: {error}"),
        }
    }

    fn gather(&self, is_for_later: impl Fn(&Item) -> bool) -> Result<(News, Cursors)> {
        let (memory, cursors) = (&*self.memory, self.memory.cursors);
        let is_known = |fact: &Fact| memory.has_told(fact);
        let mut news = News::gather(self.context, memory, cursors.unasked, MEANWHILE, &is_known)?;
        let all = news.items.len();
        news.items.retain(|item| !is_for_later(item));
        let unasked = if news.items.len() == all { news.cursor } else { cursors.unasked };
        Ok((news, Cursors { unasked, ..cursors }))
    }

    fn tell(&mut self, news: News, prefix: &str) {
        for item in news.items {
            self.notes.push(format!("{prefix}{}", item.line));
            item.facts.into_iter().for_each(|fact| self.memory.tell(fact, &mut self.receipt));
        }
    }

    /// The status is the lines before the first empty one, and so no output can add to it.
    pub(super) fn finish(self, call_id: Option<&str>) -> String {
        self.memory.file(call_id, self.receipt);
        let lines = [self.status.join(", ")].into_iter().chain(self.notes);
        let status = Vec::from_iter(lines.map(|line| status::one_line(&line))).join("\n");
        match self.body {
            Some(body) => format!("{status}\n\n{body}"),
            None => status,
        }
    }
}

/// The line that a call asks to be shown everything from.
pub(super) fn since(arguments: &Checked) -> Option<u64> {
    arguments.get("since").or_else(|| arguments.get::<String>("since")?.trim().parse().ok())
}

/// A hint or a refusal, with no way out that these tools lack.
pub(super) fn reword(tools: ToolSet, text: &str) -> String {
    match tools {
        ToolSet::Terminals => text
            .replace("give it to run_shell with", "run it in another terminal, opened with")
            .replace("with run_shell, or with terminal_open", "with terminal_open"),
        ToolSet::Shell => text
            .replace("wait for the approval event, and repeat", "and once they have, repeat")
            .replace(
                "list the processes to see their ids and names",
                "use an id that a result gave",
            ),
        _ => text.to_owned(),
    }
}
