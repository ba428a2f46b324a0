//! The operations of a session.

use std::sync::Arc;

use okami_core::{Session, SessionBuilder, State};

use crate::arguments::{Arguments, With};
use crate::failure::Result;
use crate::handle::{Object, Reply, json, object, unknown};
use crate::screen;
use crate::stop::Stop;

pub(crate) fn spawn(given: &Arguments) -> Result<Reply> {
    let builder = Session::builder(given.cmd()?)
        .size(given.get("cols")?, given.get("rows")?)
        .with(given.given("cwd", Arguments::text)?, SessionBuilder::cwd);
    let builder = given.env()?.fold(builder, |builder, (name, value)| builder.env(name, value));
    let builder = if given.get("pipes")? { builder.pipes() } else { builder };
    object(Object::Session(builder.spawn()?.into()))
}

pub(crate) fn call(
    session: &Arc<Session>,
    operation: &str,
    given: &Arguments,
    stop: &Stop,
) -> Result<Reply> {
    match operation {
        "pid" => json(session.pid()),
        "state" => json(session.state()),
        "waiting_for_input" => json(session.waiting_for_input()),
        "tail" => json(session.tail(given.get("lines")?)),
        "resize" => json(session.resize(given.get("cols")?, given.get("rows")?)?),
        "signal" => json(session.signal(given.parse("signal")?)?),
        "attach" => object(Object::Viewer(session.attach(given.attach()?)?.into())),
        "write" => {
            let (session, input) = (Arc::clone(session), given.input()?);
            json(stop.aside(move || session.write(input))?)
        }
        "kill" => {
            let (session, grace) = (Arc::clone(session), given.seconds("grace")?);
            json(stop.aside(move || session.kill(grace))?)
        }
        "wait" => {
            let ended = |slice| Ok(Some(session.wait(slice)).filter(State::has_ended));
            json(stop.in_slices(given.timeout()?, ended)?.unwrap_or_else(|| session.state()))
        }
        "wait_for" => json(session.wait_for(&given.text("pattern")?, given.timeout()?)?),
        "screen" => session.screen().map_or_else(|| json(()), screen::reply),
        _ => unknown(operation),
    }
}
