//! A workspace, process, terminal or other object on the far side, and calls on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::address::is_address;
use super::link::{Link, Ticket};
use super::message::{Call, Item, Request, Scope, Target, not_understood};
use crate::model::Actor;
use crate::os::poll::deadline;
use crate::pending::{Pending, oneshot};
use crate::policy::{Pins, SandboxPolicy};
use crate::redact::Redactor;
use crate::workspace::locate;
use crate::workspace::secrets::Secrets;
use crate::{Error, ErrorCode, Result, interrupt};

/// What a public handle holds: the thing itself, or the way to it.
#[derive(Debug, Clone)]
pub(crate) enum Side<T> {
    Local(T),
    Remote(Remote),
}

#[derive(Debug, Clone)]
pub(crate) struct Remote {
    pub(super) link: Arc<Link>,
    root: Arc<Path>,
    scope: Arc<Scope>,
    /// The host's own copy of what it has registered.
    secrets: Secrets,
    pub on: Target,
    /// Keeps the far side's object.
    _object: Option<Arc<Ticket>>,
}

/// The address that `folder`, or else `$OKAMI_WORKSPACE`, is.
pub(crate) fn address_in(folder: Option<&Path>) -> Option<String> {
    locate::named(folder)?.into_os_string().into_string().ok().filter(|text| is_address(text))
}

impl Remote {
    pub(crate) fn open(address: &str) -> Pending<Remote> {
        Pending::begin(|| Link::open(address.parse()?)).map(|(link, welcome)| {
            let scope = Scope {
                actor: welcome.actor,
                pins: Pins::default(),
                keeper: None,
                allows_ephemeral: true,
            };
            let (root, scope, secrets) =
                (Path::new(&welcome.root).into(), scope.into(), Secrets::default());
            Ok(Remote { link, root, scope, secrets, on: Target::Workspace, _object: None })
        })
    }

    /// Inside an agent's process it acts as that agent, under a policy that is no looser.
    pub(crate) fn discover(address: &str) -> Pending<Remote> {
        Remote::open(address).map(|remote| match locate::inherited(None)? {
            Some((name, pins)) => remote.with(|scope| scope.pins = pins).agent(&name),
            None => Ok(remote),
        })
    }

    pub(crate) fn address(&self) -> &str {
        self.link.address()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn actor(&self) -> &Actor {
        &self.scope.actor
    }

    fn with(&self, change: impl FnOnce(&mut Scope)) -> Remote {
        let mut changed = self.clone();
        change(Arc::make_mut(&mut changed.scope));
        changed
    }

    pub(crate) fn agent(&self, name: &str) -> Result<Remote> {
        self.actor().become_agent(name).map(|actor| self.with(|scope| scope.actor = actor))
    }

    pub(crate) fn with_keeper(&self, program: PathBuf) -> Remote {
        self.with(|scope| scope.keeper = Some(program))
    }

    pub(crate) fn without_ephemeral(&self) -> Remote {
        self.with(|scope| scope.allows_ephemeral = false)
    }

    /// The far side checks at each call that an agent's process does not loosen its policy.
    pub(crate) fn with_policy(&self, policy: SandboxPolicy) -> Result<Remote> {
        policy.protection(None)?;
        Ok(self.with(|scope| scope.pins.pinned = Some(policy)))
    }

    /// It knows the host's secrets. Those of the far side stay there.
    pub(crate) fn redactor(&self) -> Redactor {
        self.secrets.redactor_without_files()
    }

    pub(crate) fn register_secret(&self, value: &str) -> Pending<()> {
        Pending::begin(|| {
            self.secrets.add(value)?;
            let (name, arguments) = ("register_secret", json!({"value": value}));
            self.link.tell_new_sessions(&Request::Notice(self.request(name, &arguments)?))?;
            Ok(self.begin(name, arguments))
        })
    }

    /// A conversation, which begins now.
    pub(crate) fn toolbox(&self, tools: &str) -> Remote {
        // In a fork there is no ticket, and each call says so.
        let ticket = self.link.ticket().ok().map(Arc::new);
        let on = Target::Toolbox {
            number: ticket.as_ref().map_or(0, |it| it.number),
            tools: tools.to_owned(),
        };
        let toolbox = Remote { on, _object: ticket, ..self.clone() };
        toolbox.notify("guide", (), b"");
        toolbox
    }

    fn request(&self, operation: &str, arguments: impl Serialize) -> Result<Call> {
        let arguments =
            serde_json::to_value(arguments).map_err(|error| Error::invalid(error.to_string()))?;
        let limit =
            interrupt::time_limit().map(|end| end.saturating_duration_since(Instant::now()));
        let (scope, on) = (Scope::clone(&self.scope), self.on.clone());
        Ok(Call { scope, on, operation: operation.to_owned(), arguments, limit })
    }

    /// Makes a call, and waits for nothing.
    pub(crate) fn notify(&self, operation: &str, arguments: impl Serialize, bytes: &[u8]) {
        let told = self
            .request(operation, arguments)
            .and_then(|call| self.link.tell(&Request::Notice(call), bytes));
        crate::os::log_failure(operation, told);
    }

    /// Makes a call. Its item comes with the process, terminal, stream or viewer that it speaks of,
    /// or else with this same handle.
    pub(crate) fn call(
        &self,
        operation: &str,
        arguments: impl Serialize,
        bytes: &[u8],
    ) -> Pending<(Item, Remote)> {
        Pending::begin(|| {
            interrupt::check()?;
            let (mut ticket, call) = (self.link.ticket()?, self.request(operation, arguments)?);
            let (answer, answered) = oneshot(deadline(Duration::MAX))?;
            let done = Box::new(move |items| answer.send(items));
            self.link.ask(&ticket, Request::Call(ticket.number, call), bytes, done)?;
            let mut made = self.clone();
            Ok(answered.map(move |items: Option<Result<Vec<Item>>>| {
                let gone = || Error::new(ErrorCode::Internal, "the connection's thread has gone");
                let item = items
                    .ok_or_else(gone)?
                    .and_then(|mut all| all.pop().ok_or_else(not_understood));
                ticket.is_spent = !matches!(item, Ok(Item::Stream(_) | Item::Viewer));
                match &item {
                    Ok(Item::Process(id)) => made.on = Target::Process(id.clone()),
                    Ok(Item::Terminal { name, id }) => {
                        made.on = Target::Terminal { name: name.clone(), id: id.clone() };
                    }
                    _ if !ticket.is_spent => {
                        made.on = Target::Object(ticket.number);
                        made._object = Some(Arc::new(ticket));
                    }
                    _ => {}
                }
                let item = item.map_err(|error| match error.message().contains("`okami ") {
                    true => error.with_note(&format!("That command needs -w {}", made.address())),
                    false => error,
                });
                Ok((item?, made))
            }))
        })
    }

    /// A call whose result is JSON.
    pub(crate) fn begin<T: DeserializeOwned + Send + 'static>(
        &self,
        operation: &str,
        arguments: impl Serialize,
    ) -> Pending<T> {
        self.call(operation, arguments, b"").map(|(item, _)| item.parse())
    }

    /// The same, on this thread.
    pub(crate) fn ask<T: DeserializeOwned + Send + 'static>(
        &self,
        operation: &str,
        arguments: impl Serialize,
    ) -> Result<T> {
        self.begin(operation, arguments).wait()
    }

    /// The same with one argument.
    pub(crate) fn ask_with<T: DeserializeOwned + Send + 'static>(
        &self,
        operation: &str,
        name: &str,
        value: impl Serialize,
    ) -> Result<T> {
        self.ask(operation, std::collections::BTreeMap::from([(name, value)]))
    }

    /// The fields of two structs, as the arguments of one call.
    pub(crate) fn both(first: impl Serialize, second: impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<A, B> {
            #[serde(flatten)]
            first: A,
            #[serde(flatten)]
            second: B,
        }
        Both { first, second }
    }
}
