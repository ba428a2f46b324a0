//! One child inside the host, with no files and no keeper.

use std::collections::BTreeMap;

use okami_core::{Input, SessionBuilder, State};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::args::{Text, cells, need, seconds, with};
use crate::boundary::{answer, free, give, give_optional, run};
use crate::bytes::Bytes;
use crate::cancel::{self, Cancel};
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::screen::Screen;

/// One child of the host itself, with no files, no keeper, no policy and no redaction.
pub struct Session(okami_core::Session);

pub(crate) fn spawned(session: Option<&Session>) -> Fallible<&okami_core::Session> {
    Ok(&need(session, "session")?.0)
}

fn described(session: &okami_core::Session, state: &State) -> Value {
    let mut described = json!(state);
    described["pid"] = session.pid().into();
    described["waiting_for_input"] = session.waiting_for_input().into();
    described
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SpawnOptions {
    cwd: Option<String>,
    env: BTreeMap<String, String>,
    cols: Option<u32>,
    rows: Option<u32>,
    pipes: bool,
}

/// Runs a shell line on a terminal. Options: `cwd`, `env`, `cols`, `rows`, and `pipes` for none.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_spawn(
    cmd: Text,
    options: Text,
    out: Option<&mut *mut Session>,
) -> Option<Box<Error>> {
    give(out, || {
        let options: SpawnOptions = options.parse("options")?;
        let builder = okami_core::Session::builder(cmd.required("cmd")?)
            .size(options.cols.map_or(120, cells), options.rows.map_or(40, cells));
        let builder = with(builder, options.cwd, SessionBuilder::cwd);
        let builder =
            options.env.into_iter().fold(builder, |all, (name, value)| all.env(name, value));
        Ok(Session(if options.pipes { builder.pipes() } else { builder }.spawn()?))
    })
}

/// Waits for its end, and gives its `state`, `exit_code`, `signal`, `pid` and `waiting_for_input`
/// then or at the timeout. A timeout of 0 only asks.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_wait(
    session: Option<&Session>,
    timeout: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (session, timeout) = (spawned(session)?, seconds(timeout, "timeout")?);
        let state =
            cancel::in_slices(cancel, timeout, |slice| Ok(session.wait(slice)), State::has_ended)?;
        Ok(described(session, &state))
    })
}

/// Waits for a line that matches `pattern`, after the last write. It gives NULL if the child ends
/// or the time runs out first.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_wait_for(
    session: Option<&Session>,
    timeout: f64,
    pattern: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give_optional(out, || {
        let (session, pattern) = (spawned(session)?, pattern.required("pattern")?);
        let timeout = seconds(timeout, "timeout")?;
        let line = cancel::under(cancel, || session.wait_for(pattern, timeout))?;
        Ok(line.map(Bytes::new))
    })
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WriteOptions {
    submit: Option<bool>,
    keys: Vec<String>,
    eof: bool,
}

/// Types the optional `text`, then Enter. Options: `submit`, `keys`, `eof`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_write(
    session: Option<&Session>,
    text: Text,
    options: Text,
) -> Option<Box<Error>> {
    run(|| {
        let options: WriteOptions = options.parse("options")?;
        let input = match text.optional("text")? {
            Some(text) if options.submit != Some(false) => Input::line(text),
            text => Input::text(text.unwrap_or_default()),
        };
        let input = input.then_keys(options.keys);
        Ok(spawned(session)?.write(if options.eof { input.then_eof() } else { input })?)
    })
}

/// Its last `lines` lines of output, as plain text.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_tail(
    session: Option<&Session>,
    lines: usize,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(spawned(session)?.tail(lines))))
}

/// A copy of its screen as it is now, less the history. NULL on pipes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_screen(
    session: Option<&Session>,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    give_optional(out, || Ok(spawned(session)?.screen().map(|copy| Screen(copy.into()))))
}

/// Changes the size of its terminal.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_resize(
    session: Option<&Session>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    run(|| Ok(spawned(session)?.resize(cells(cols), cells(rows))?))
}

/// As `okami_process_signal`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_signal(
    session: Option<&Session>,
    name: Text,
) -> Option<Box<Error>> {
    run(|| Ok(spawned(session)?.signal(name.required("name")?.parse()?)?))
}

/// As `okami_process_kill`, with the result of `okami_session_wait`. Once it has begun, `cancel`
/// does not end it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_kill(
    session: Option<&Session>,
    grace: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (session, grace) = (spawned(session)?, seconds(grace, "grace")?);
        Ok(described(session, &cancel::under(cancel, || session.kill(grace))?))
    })
}

/// Kills the child and its descendants, and frees the session.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_free(session: Option<Box<Session>>) {
    free(session);
}
