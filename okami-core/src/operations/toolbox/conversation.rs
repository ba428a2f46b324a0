//! A toolbox's calls, in the workspace's own process.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::answer::{self, Answer, Looked, Outcome, Use};
use super::memory::{Cursors, Fact, Job, Memory};
use super::news::{News, Room};
use super::status;
use crate::model::{EventCursor, ProcessId};
use crate::operations::arguments::Checked;
use crate::operations::handle;
use crate::operations::process::ProcessRef;
use crate::operations::tools::{Tool, ToolSet};
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::store::{EventWatch, Stored};
use crate::workspace::context::Context;
use crate::workspace::events::{self, Events};
use crate::workspace::lookup;
use crate::workspace::text::MAX_CHARS;
use crate::workspace::unseen::{self, Origin};
use crate::{Error, ErrorCode, Result, interrupt};

/// A job that was started without `notify` gives no event, so a wait looks this often for its end.
const LOOK_FOR_ENDS: Duration = Duration::from_millis(250);
/// The same while the model has no job, since another call can start one.
const LOOK_FOR_JOBS: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub(super) struct Conversation {
    context: Arc<Context>,
    tools: ToolSet,
    memory: Arc<Mutex<Memory>>,
    /// How far `begin_news` has got, and the ends of jobs that it has given.
    announced: Arc<Mutex<(EventCursor, HashSet<Fact>)>>,
}

/// A job whose call has not answered yet. If that is dropped, a later result gives the job's id.
struct Unanswered(Conversation, ProcessId);

impl Drop for Unanswered {
    fn drop(&mut self) {
        self.0.memory.lock().jobs.entry(self.1.clone()).and_modify(|job| job.is_awaited = false);
    }
}

/// A call on its way from its result to its text.
struct Reply {
    outcome: Outcome,
    origin: Option<Origin>,
    call_id: Option<String>,
    /// When the tool gave its result.
    done_at: u64,
    _job: Option<Unanswered>,
}

impl Conversation {
    pub(super) fn new(context: Arc<Context>, tools: ToolSet) -> Conversation {
        let now = Events::new().cursor(EventCursor::NOW).timeout(Duration::ZERO);
        // The first call says what is wrong with a store that cannot be read.
        let now = events::events(&context, now).wait().map_or(EventCursor::OLDEST, |it| it.cursor);
        let (memory, announced) = (Mutex::new(Memory::new(now)), Mutex::new((now, HashSet::new())));
        Conversation { context, tools, memory: Arc::new(memory), announced: Arc::new(announced) }
    }

    pub(super) fn begin_call(
        &self,
        name: &str,
        arguments: Value,
        limit: Duration,
        call_id: Option<String>,
    ) -> Pending<String> {
        let Conversation { context, tools, .. } = self.clone();
        let call = interrupt::within(limit, || {
            Pending::begin(|| {
                let tool = tools.tool(name)?;
                let arguments = tool.check(arguments)?;
                match tool.name() {
                    "events_wait" => self.clone().wait_for_events(&arguments, call_id),
                    _ => self.clone().run(tool, arguments, call_id),
                }
            })
        });
        call.map_err(move |error| {
            context.redact_error(error).with_text(|text| answer::reword(tools, text))
        })
    }

    pub(super) fn retract(&self, call_id: &str) {
        self.memory.lock().retract(call_id);
    }

    pub(super) fn begin_news(&self) -> Pending<Vec<String>> {
        self.clone().await_news(deadline(Duration::MAX), None, |toolbox, _| {
            let (memory, mut announced) = (toolbox.memory.lock(), toolbox.announced.lock());
            let (cursor, given) = &mut *announced;
            let is_known = |fact: &Fact| memory.has_told(fact) || given.contains(fact);
            let room = Room { items: usize::MAX, chars: MAX_CHARS };
            let news = News::gather(&toolbox.context, &memory, *cursor, room, &is_known)?;
            *cursor = news.cursor;
            given.extend(news.items.iter().flat_map(|item| item.facts.clone()));
            given.retain(|fact| match fact {
                Fact::Started(id) | Fact::Ended(Origin::Process(id)) => {
                    memory.jobs.contains_key(id)
                }
                _ => false,
            });
            let lines = Vec::from_iter(news.items.into_iter().map(|item| item.line));
            Ok(if lines.is_empty() { Err(news.cursor) } else { Ok(lines) })
        })
    }

    fn run(
        self,
        tool: &'static Tool,
        arguments: Checked,
        call_id: Option<String>,
    ) -> Result<Pending<String>> {
        let (name, context, mut given) =
            (tool.name(), Arc::clone(&self.context), arguments.clone());
        let result = match name {
            "process_start" | "run_shell" => self.clone().start(name, given)?,
            // A page does not say whose it is, and a name can pass to another process meanwhile.
            "process_log" => {
                let id = json!(lookup::process(&context, &given.one::<String>("id", None)?)?);
                tool.run(context, given.with("id", id.clone()))?.map(|page| {
                    let mut page = parse(&page)?;
                    page["id"] = id;
                    Ok((page, None))
                })
            }
            _ => tool.run(context, given)?.map(|result| Ok((parse(&result)?, None))),
        };
        Ok(result.then(move |(result, job)| {
            let (outcome, mut memory) =
                (Outcome { tool: name, arguments, result }, self.memory.lock());
            let (origin, done_at) = (outcome.origin(&memory), memory.tick());
            drop(memory);
            Ok(self.reply(Reply { outcome, origin, call_id, done_at, _job: job }))
        }))
    }

    /// Starts a job, and for `run_shell` waits. So the job is known though the wait is cancelled.
    fn start(
        self,
        tool: &'static str,
        arguments: Checked,
    ) -> Result<Pending<(Value, Option<Unanswered>)>> {
        let context = Arc::clone(&self.context);
        let asked = arguments.clone().with("one_shot", json!(tool == "run_shell"));
        let started = ToolSet::All.tool("process_start")?.begin(context, asked)?;
        Ok(started.then(move |started| {
            let handle::Reply::Handle(process) = started else {
                return Err(Error::new(ErrorCode::Internal, "a start gave no process"));
            };
            let id = process.object::<ProcessRef>()?.id.clone();
            let job = Some(self.note_start(&id));
            if tool == "process_start" {
                return Ok(Pending::ready(Ok((json!({"id": id}), job))));
            }
            let wait = ToolSet::All.tool("process_wait")?;
            let timeout = json!(arguments.get("timeout").unwrap_or(TIMEOUT));
            let asked = wait.check(json!({"id": id, "since": 0}))?.with("timeout", timeout);
            let waited = wait.run(self.context, asked)?.map(|result| Ok((parse(&result)?, job)));
            Ok(waited.map_err(move |error| error.about(format_args!("process {id}"))))
        }))
    }

    fn note_start(&self, id: &ProcessId) -> Unanswered {
        // The record has the command with its secrets hidden.
        let label =
            self.context.store.load(id).map_or(id.to_string(), |Stored { record, .. }| {
                record.name.unwrap_or_else(|| format!("{id} {}", status::brief(&record.cmd, 40)))
            });
        let mut memory = self.memory.lock();
        memory.begin_output(Origin::Process(id.clone()));
        memory.jobs.insert(id.clone(), Job { label, is_awaited: true });
        Unanswered(self.clone(), id.clone())
    }

    /// Looks at the output, where the result needs that, and gives the text.
    fn reply(self, reply: Reply) -> Pending<String> {
        let asked_at = self.memory.lock().tick();
        let origin = reply.origin.as_ref().filter(|_| reply.outcome.use_of_output() != Use::None);
        let look = match origin {
            Some(origin) => unseen::look(&self.context, origin).map(|look| Ok(Some(look))),
            None => Pending::ready(Ok(None)),
        };
        look.and(move |look| {
            let (Reply { outcome, origin, call_id, .. }, mut memory) = (&reply, self.memory.lock());
            let shown = origin.as_ref().and_then(|origin| memory.shown(origin));
            // Another call has shown a look meanwhile, which may be newer than this one.
            let other = shown.filter(|shown| shown.changed_at > asked_at).map(|it| it.asked_at);
            let is_covered =
                answer::since(&outcome.arguments).is_none() && other > Some(reply.done_at);
            let looked = match look {
                Err(error) if error.code() == ErrorCode::Interrupted => return Err(error),
                Err(error) => Looked::Failed(self.context.redact_error(error)),
                Ok(Some(_)) if is_covered && outcome.use_of_output() == Use::Shows => Looked::Not,
                Ok(Some(_)) if other.is_some() => {
                    drop(memory);
                    return Ok(self.reply(reply));
                }
                Ok(Some(look)) => Looked::At(Box::new(look), asked_at),
                Ok(None) => Looked::Not,
            };
            let mut answer = Answer::new(&self.context, self.tools, &mut memory);
            answer.describe(outcome, origin.as_ref(), looked);
            // Whether a job has printed within its start is a matter of luck. And a result that
            // says `running` must not also tell of the end.
            answer.add_news(|item| match (origin, outcome.tool) {
                (Some(_), "process_start") => item.origin == *origin,
                (Some(origin), _) if outcome.use_of_output() == Use::Shows => {
                    item.facts.contains(&Fact::Ended(origin.clone()))
                }
                _ => false,
            });
            let text = answer.finish(call_id.as_deref());
            drop(memory);
            Ok(Pending::ready(Ok(text)))
        })
    }

    fn wait_for_events(self, asked: &Checked, call_id: Option<String>) -> Result<Pending<String>> {
        let until = deadline(interrupt::capped(asked.get("timeout").unwrap_or(TIMEOUT)));
        let (items, chars) = (asked.get("limit"), asked.get("max_chars"));
        let room = Room { items: items.unwrap_or(100), chars: chars.unwrap_or(MAX_CHARS) };
        let cursor: Option<EventCursor> =
            asked.get::<String>("cursor").map(|it| it.parse()).transpose()?;
        Ok(self.await_news(until, None, move |toolbox, is_late| {
            let mut memory = toolbox.memory.lock();
            let Cursors { asked, unasked } = memory.cursors;
            let (from, repeats) = match cursor {
                Some(EventCursor::NOW) => (unasked, false),
                Some(cursor) => (cursor, true),
                None => (asked, false),
            };
            let is_known = |fact: &Fact| {
                memory.has_told(fact) && (!repeats || matches!(fact, Fact::Started(_)))
            };
            let news = News::gather(&toolbox.context, &memory, from, room, &is_known)?;
            if news.items.is_empty() && !is_late {
                return Ok(Err(news.cursor));
            }
            let cursors = match repeats {
                true => memory.cursors,
                false => Cursors { asked: news.cursor, unasked: unasked.max(news.cursor) },
            };
            let mut answer = Answer::new(&toolbox.context, toolbox.tools, &mut memory);
            answer.events(news, cursors);
            Ok(Ok(answer.finish(call_id.as_deref())))
        }))
    }

    /// Has `ask` look until it gives a result, as it must when it is told that the time is up.
    /// Else it gives the cursor after which an event would be news.
    fn await_news<T: Send + 'static>(
        self,
        until: Instant,
        watch: Option<Arc<EventWatch>>,
        ask: impl Fn(&Conversation, bool) -> Result<Result<T, EventCursor>> + Send + 'static,
    ) -> Pending<T> {
        Pending::begin(|| {
            let left = until.saturating_duration_since(Instant::now());
            let cursor = match ask(&self, left.is_zero())? {
                Ok(result) => return Ok(Pending::ready(Ok(result))),
                Err(cursor) => cursor,
            };
            let has_jobs = !self.memory.lock().jobs.is_empty();
            let pause = left.min(if has_jobs { LOOK_FOR_ENDS } else { LOOK_FOR_JOBS });
            let store = &self.context.store;
            // A wait for events would make the store.
            if store.path().is_none() {
                let slept = Pending::blocked(None, deadline(pause), || false);
                return Ok(slept.then(move |()| Ok(self.await_news(until, None, ask))));
            }
            // Held from one pause to the next, since closing a watch takes the kernel milliseconds.
            let watch = store.watch(watch).map_err(|error| store.error(error))?;
            let woken = events::events(&self.context, Events::new().cursor(cursor).timeout(pause));
            Ok(woken.then(move |_| Ok(self.await_news(until, watch, ask))))
        })
    }
}

fn parse(result: &str) -> Result<Value> {
    serde_json::from_str(result).map_err(|error| Error::io("read the result", error))
}
