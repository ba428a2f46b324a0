//! One operation, and the macro that defines them.

use schemars::SchemaGenerator;
use serde::Serialize;
use serde_json::Value;

use super::arguments::{Arguments, Checked};
use super::handle::{Handle, Reply};
use super::parameter::{Parameter, unwrap_lines};
use crate::Result;
use crate::pending::Pending;

/// What an operation can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It only works on memory, and never waits.
    Computes,
    /// It reads or waits.
    Reads,
    /// It changes something, and neither starts nor ends a program.
    Changes,
    /// It ends or removes something.
    Ends,
    /// It can do whatever a command can.
    Runs,
}

/// One thing that a kind of [`Handle`] can do.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Operation {
    /// The [kind](Handle::kind) of handle that it is called on.
    pub on: &'static str,
    /// Its name among the operations of that kind.
    pub name: &'static str,
    /// What it can do.
    pub effect: Effect,
    /// The name of the bytes that it takes beside its parameters, if it takes any.
    pub bytes: Option<&'static str>,
    pub(super) docs: &'static str,
    pub(super) parameters: fn() -> &'static [Parameter],
    pub(super) result: fn(&mut SchemaGenerator) -> Value,
    pub(super) run: fn(&Handle, Checked, &[u8]) -> Result<Pending<Reply>>,
}

impl Operation {
    /// Its docs, with a paragraph on each line.
    pub fn description(&self) -> String {
        unwrap_lines(self.docs)
    }

    /// The arguments that it takes.
    pub fn parameters(&self) -> &'static [Parameter] {
        (self.parameters)()
    }

    /// Begins a call. It fails with `invalid_argument` for an unknown, missing or bad argument.
    pub fn begin(&self, on: &Handle, arguments: Arguments) -> Pending<Reply> {
        let bytes = arguments.bytes;
        let checked = arguments.check(self.name, self.parameters(), false);
        Pending::begin(|| match on.remote().filter(|_| on.kind() == self.on) {
            Some((remote, forward)) => forward(remote, self.name, checked?, bytes),
            None => (self.run)(on, checked?, bytes),
        })
    }
}

/// What an operation's body gives: its result, or a call that is under way.
pub(super) trait IntoPending<T> {
    fn into_pending(self) -> Pending<T>;
}

impl<T: Send + 'static> IntoPending<T> for Result<T> {
    fn into_pending(self) -> Pending<T> {
        Pending::ready(self)
    }
}

impl<T> IntoPending<T> for Pending<T> {
    fn into_pending(self) -> Pending<T> {
        self
    }
}

/// Defines a table of operations on one kind of object, which each body has as an `Arc`.
///
/// ```text
/// /// The docs.
/// Effect fn name(parameter: Type = default) with(request: Struct) without(field) bytes(data) -> Result { … }
/// ```
///
/// Each field of a struct after `with` is a parameter too, but for those after `without`.
macro_rules! operations {
    ($table:ident on $this:ident: $object:ty; $(
        $(#[doc = $docs:literal])+
        $effect:ident fn $name:ident(
            $($(#[doc = $about:literal])* $parameter:ident: $type:ty $(= $default:expr)?),* $(,)?
        )
        $(with($($request:ident: $fields:ty),+))? $(without($($omitted:ident),+))?
        $(bytes($bytes:ident))? -> $result:ty $body:block
    )+) => {
        // The same code serves every shape of operation.
        #[allow(unused_mut, unused_variables, clippy::vec_init_then_push)]
        pub(super) static $table: &[$crate::operations::operation::Operation] = {
            use $crate::operations::handle::{IntoReply, Object};
            use $crate::operations::operation::{Effect, IntoPending, Operation};
            use $crate::operations::parameter::Parameter;
            &[$(Operation {
                on: <$object as Object>::KIND,
                name: stringify!($name),
                effect: Effect::$effect,
                bytes: [$(Some(stringify!($bytes)),)? None][0],
                docs: concat!($($docs, "\n"),+),
                parameters: || {
                    static ALL: std::sync::OnceLock<Vec<Parameter>> = std::sync::OnceLock::new();
                    ALL.get_or_init(|| {
                        let mut all = Vec::new();
                        $(all.push(Parameter::of::<$type>(
                            stringify!($parameter),
                            concat!($($about, "\n"),*),
                            None$(.or(Some(serde_json::json!($default))))?,
                        ));)*
                        $($(all.extend(Parameter::fields_of::<$fields>());)+)?
                        $($(all.retain(|one| one.name != stringify!($omitted));)+)?
                        all
                    })
                },
                result: <$result as IntoReply>::describe,
                run: |handle, mut arguments, bytes| {
                    let $this = handle.object::<$object>()?;
                    $(let $parameter: $type =
                        arguments.one(stringify!($parameter), None$(.or(Some($default)))?)?;)*
                    $($(let $request: $fields = arguments.fields()?;)+)?
                    $(let $bytes = bytes;)?
                    Ok(IntoPending::<$result>::into_pending($body).map(IntoReply::into_reply))
                },
            }),+]
        };
    };
}

pub(super) use operations;
