//! Making a host's calls, and keeping the streams, viewers and toolboxes that they give.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use crate::model::{Actor, ProcessId};
use crate::operations::{Effect, Handle, Reply, catching, served};
use crate::os::signal::spawn_without_signals;
use crate::os::{log_failure, poll};
use crate::pending::{CallId, Calls, Pending};
use crate::remote::channel::Parts;
use crate::remote::message::{self, Call, Item, Request, Response, Scope, Target, session_ended};
use crate::workspace::context::Context;
use crate::workspace::sandbox;
use crate::workspace::terminal::reference::TerminalRef;
use crate::{Error, Result, interrupt};

/// The items of an answer, and the object that the host is to have.
type Answer = (Vec<Item>, Option<Handle>);

pub(super) struct Dispatcher {
    context: Context,
    calls: Calls<Answer>,
    table: Arc<Mutex<Table>>,
    respond: Arc<dyn Fn(Response) + Send + Sync>,
    /// The way to each viewer's thread. Its keys keep their order, and may have to wait for room.
    viewers: HashMap<u64, Sender<(Call, Vec<u8>)>>,
    /// Lives as long as work that the host has cancelled, or that it has not waited for.
    unfinished: Vec<Weak<()>>,
}

#[derive(Default)]
struct Table {
    numbers: HashMap<CallId, u64>,
    under_way: HashMap<u64, (CallId, Weak<()>)>,
    objects: HashMap<u64, Handle>,
}

impl Dispatcher {
    pub(super) fn new(
        context: Context,
        respond: impl Fn(Response) + Send + Sync + 'static,
    ) -> Result<Dispatcher> {
        let (table, respond) = (Arc::new(Mutex::new(Table::default())), Arc::new(respond));
        let (known, answer) = (Arc::clone(&table), Arc::clone(&respond));
        let calls = Calls::new(move |id, result: Result<Answer>| {
            let mut table = known.lock();
            let Some(number) = table.numbers.remove(&id) else { return };
            table.under_way.remove(&number);
            let items = result.map(|(items, object)| {
                table.objects.extend(object.map(|object| (number, object)));
                items
            });
            drop(table);
            answer(Response { number, items });
        })?;
        Ok(Dispatcher {
            context,
            calls,
            table,
            respond,
            viewers: HashMap::new(),
            unfinished: Vec::new(),
        })
    }

    pub(super) fn take(&mut self, parts: Parts) {
        let mut parts = parts.into_iter();
        let (header, bytes) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match message::parse(&header) {
            Ok(Request::Call(number, call)) => self.call(number, call, bytes, false),
            Ok(Request::Repeat(number, call)) => self.call(number, call, bytes, true),
            Ok(Request::Notice(call)) => {
                _ = log_failure("follow a notice", catching(|| self.notice(call, bytes)))
            }
            Ok(Request::Pull { number, object }) => {
                let object = self.object(object);
                self.submit(number, move || {
                    Ok(served::pull(&object?).map(|items| Ok((items, None))))
                });
            }
            Ok(Request::Forget(number)) => self.forget(number),
            Err(error) => match message::number_of_call(&header) {
                Some(number) => (self.respond)(Response { number, items: Err(error) }),
                None => log::warn!("{error}"),
            },
        }
    }

    fn call(&mut self, number: u64, call: Call, bytes: Vec<u8>, is_repeat: bool) {
        let on = self.handle(&call.scope, &call.on);
        self.submit(number, move || {
            let on = on?;
            let effect = served::find(&on, &call.operation)?.effect;
            if is_repeat && !matches!(effect, Effect::Reads | Effect::Computes) {
                return Err(session_ended());
            }
            Ok(begin(&on, call, &bytes)
                .map(|reply| served::item(reply).map(|it| (vec![it.0], it.1))))
        });
    }

    fn submit(
        &self,
        number: u64,
        begin: impl FnOnce() -> Result<Pending<Answer>> + Send + 'static,
    ) {
        let (mut table, alive) = (self.table.lock(), Arc::new(()));
        let is_alive = Arc::downgrade(&alive);
        let id = self.calls.submit(move || {
            Pending::begin(begin).map(move |answer| {
                drop(alive);
                Ok(answer)
            })
        });
        table.numbers.insert(id, number);
        table.under_way.insert(number, (id, is_alive));
    }

    fn notice(&mut self, call: Call, bytes: Vec<u8>) -> Result<()> {
        let on = self.handle(&call.scope, &call.on)?;
        let Target::Object(number) = call.on else {
            return begin(&on, call, &bytes).wait().map(drop);
        };
        if !self.viewers.contains_key(&number) {
            let ((sender, notices), alive) =
                (crossbeam_channel::unbounded::<(Call, Vec<u8>)>(), Arc::new(()));
            self.unfinished.push(Arc::downgrade(&alive));
            let follow = move || {
                // One fails only once the process has ended, which the viewer's output tells.
                notices.into_iter().for_each(|(call, bytes)| _ = begin(&on, call, &bytes).wait());
                drop(alive);
            };
            spawn_without_signals("okami-keys", follow)
                .map_err(|error| Error::io("start a thread", error))?;
            self.viewers.insert(number, sender);
        }
        self.viewers.get(&number).map(|viewer| viewer.send((call, bytes)).ok());
        Ok(())
    }

    fn forget(&mut self, number: u64) {
        let mut table = self.table.lock();
        let (call, object) = (table.under_way.remove(&number), table.objects.remove(&number));
        call.iter().for_each(|(id, _)| _ = table.numbers.remove(id));
        drop(table);
        drop((object, self.viewers.remove(&number)));
        self.unfinished.retain(|work| work.strong_count() > 0);
        if let Some((id, is_alive)) = call {
            self.calls.cancel(id);
            self.unfinished.push(is_alive);
        }
    }

    fn object(&self, number: u64) -> Result<Handle> {
        self.table.lock().objects.get(&number).cloned().ok_or_else(session_ended)
    }

    fn handle(&self, scope: &Scope, on: &Target) -> Result<Handle> {
        let context = || self.context_of(scope).map(Arc::new);
        let checked = |id: &ProcessId| ProcessId::parse(id).ok_or_else(message::not_understood);
        Ok(match on {
            Target::Workspace => served::workspace(context()?),
            Target::Process(id) => served::process(context()?, checked(id)?),
            Target::Terminal { name, id } => {
                served::terminal(TerminalRef::known(context()?, name.clone(), checked(id)?))
            }
            Target::Toolbox { number, .. } if let Ok(toolbox) = self.object(*number) => toolbox,
            Target::Toolbox { number, tools } => {
                let toolbox = served::toolbox(context()?, tools.parse()?);
                self.table.lock().objects.insert(*number, toolbox.clone());
                toolbox
            }
            Target::Object(number) => self.object(*number)?,
        })
    }

    /// It is never more than what the session was started as.
    fn context_of(
        &self,
        Scope { actor, pins, keeper, allows_ephemeral }: &Scope,
    ) -> Result<Context> {
        let mut context = match actor {
            Actor::Agent(name) => self.context.agent(name)?,
            Actor::Human => self.context.clone(),
        };
        // A keeper is not confined.
        context.keeper = keeper.clone().filter(|_| self.context.actor == Actor::Human);
        context.leases.take_if(|_| !allows_ephemeral);
        context.pins.inherited = context.pins.inherited.or_else(|| pins.inherited.clone());
        pins.pinned.iter().cloned().try_fold(context, sandbox::pin)
    }

    /// Lets what the host did last take effect. Calls that it has left are not cancelled, since a
    /// host that dies cancels none.
    pub(super) fn finish(mut self) {
        self.viewers.clear();
        let until = poll::deadline(Duration::from_secs(5));
        while self.unfinished.iter().any(|work| work.strong_count() > 0) && Instant::now() < until {
            std::thread::sleep(Duration::from_millis(2));
        }
        std::mem::forget(self);
    }
}

fn begin(
    on: &Handle,
    Call { operation, arguments, limit, .. }: Call,
    bytes: &[u8],
) -> Pending<Reply> {
    let begin =
        || Pending::begin(|| served::begin(served::find(on, &operation)?, on, arguments, bytes));
    interrupt::within(limit.unwrap_or(Duration::MAX), begin)
}
