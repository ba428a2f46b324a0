//! Making calls: on the library's threads, or at once for those that never wait.

use napi::bindgen_prelude::{External, ExternalRef, FnArgs, Function, FunctionCallContext, Object};
use napi::threadsafe_function::{ThreadsafeCallContext, ThreadsafeFunctionCallMode};
use napi::{Result, Unknown};
use okami_core::operations::{Arguments, Handle, Reply, catching, find};
use okami_core::{CallId, Error, Pending};

use crate::handle::Held;
use crate::outcome::outcome;

type Calls = okami_core::Calls<Reply>;

/// The first four arguments of `compute` and `submit`.
struct Call {
    on: Handle,
    operation: String,
    /// JSON text.
    arguments: String,
    data: Vec<u8>,
}

impl Call {
    fn read(given: &FunctionCallContext) -> Result<Call> {
        Ok(Call {
            on: given.get::<ExternalRef<Held>>(0)?.borrow().clone(),
            operation: given.get(1)?,
            arguments: given.get(2)?,
            data: given.get::<&[u8]>(3)?.to_vec(),
        })
    }

    fn begin(self) -> Pending<Reply> {
        let Call { on, operation, arguments, data } = self;
        let arguments = serde_json::from_str(&arguments).map(Arguments::new).map_err(|error| {
            Error::invalid(format!("{operation} cannot read its arguments: {error}"))
        });
        let begun =
            find(&on, &operation).and_then(|it| Ok(it.begin(&on, arguments?.with_bytes(&data))));
        begun.unwrap_or_else(|error| Pending::ready(Err(error)))
    }
}

/// Runs an operation on this thread.
pub(crate) fn compute(given: FunctionCallContext) -> Result<Object<'static>> {
    let call = Call::read(&given)?;
    outcome(given.env, catching(|| call.begin().wait()))
}

/// The calls of one event loop, with a function that gets each one's id and outcome on that loop.
/// They do not keep the loop alive, and its end cancels them.
pub(crate) fn new(given: FunctionCallContext) -> Result<External<Calls>> {
    let on_finish: Function<Unknown, ()> = given.get(0)?;
    let deliver = on_finish.build_threadsafe_function().weak::<true>().build_callback(
        |finished: ThreadsafeCallContext<(CallId, okami_core::Result<Reply>)>| {
            let (CallId(id), result) = finished.value;
            Ok(FnArgs::from((id.cast_signed(), outcome(&finished.env, result)?)))
        },
    )?;
    // Its queue has no limit, so this fails only once the loop has gone.
    let calls = Calls::new(move |id, result| {
        deliver.call((id, result), ThreadsafeFunctionCallMode::NonBlocking);
    });
    calls.map(External::new).map_err(|error| napi::Error::from_reason(error.to_string()))
}

/// Begins a call, and returns its id at once.
pub(crate) fn submit(given: FunctionCallContext) -> Result<i64> {
    let call = Call::read(&given)?;
    let CallId(id) = given.get::<ExternalRef<Calls>>(4)?.submit(|| call.begin());
    Ok(id.cast_signed())
}

/// Ends a call's waiting.
pub(crate) fn cancel(given: FunctionCallContext) -> Result<()> {
    let id = CallId(given.get::<i64>(0)?.cast_unsigned());
    given.get::<ExternalRef<Calls>>(1)?.cancel(id);
    Ok(())
}
