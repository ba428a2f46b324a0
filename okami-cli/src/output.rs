//! Printing, so that nobody's text can act on the person's terminal.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use okami_core::ErrorCode;
use serde::Serialize;

use crate::failure::{Failure, Result};

/// Writes `text` to stdout as it is.
pub(crate) fn print(text: &str) -> Result<()> {
    write(&mut io::stdout().lock(), text.as_bytes())
}

pub(crate) fn write(out: &mut impl Write, bytes: &[u8]) -> Result<()> {
    out.write_all(bytes).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::new(ErrorCode::Io, format_args!("cannot write the output: {error}")),
    })
}

/// Writes `text` and a newline, with control characters made visible.
pub(crate) fn print_lines(text: &str) -> Result<()> {
    print(&format!("{}\n", inert(text)))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(|error| Failure::new(ErrorCode::Io, error))?;
    // JSON itself escapes only the controls below a space.
    let json = escape(&json, char::is_control, |c| format!("\\u{:04x}", u32::from(c)));
    print(&format!("{json}\n"))
}

/// Prints a result as JSON, or else the line that sums it up.
pub(crate) fn report(json: bool, result: &impl Serialize, summary: &str) -> Result<()> {
    if json { print_json(result) } else { print_lines(summary) }
}

/// For a command whose exit status is the answer, whether or not anyone reads its output.
pub(crate) fn unless_closed(printed: Result<()>) -> Result<()> {
    if matches!(printed, Err(Failure::OutputClosed)) { Ok(()) } else { printed }
}

pub(crate) fn warn(text: impl std::fmt::Display) {
    note(&format!("warning: {text}"));
}

/// Tells the person something on stderr.
pub(crate) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "okami: {}", inert(text));
}

/// `text` with every control character but newline and tab written as an escape.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    escape(text, |c| c.is_control() && c != '\n' && c != '\t', |c| c.escape_default().to_string())
}

/// `text` as one line that cannot disturb the cells beside it, nor reverse their direction.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    let disturbs =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    escape(text, disturbs, |c| c.escape_default().to_string())
}

fn escape(
    text: &str,
    needs: impl Fn(char) -> bool,
    write: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&needs) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if needs(c) { escaped += &write(c) } else { escaped.push(c) }
    }
    escaped.into()
}

pub(crate) fn takes_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// `text` in `style`, if stdout takes colour.
pub(crate) fn paint(text: &str, style: Style) -> String {
    if takes_colour() { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// The width of the terminal on stdout, if it is one.
pub(crate) fn terminal_width() -> Option<usize> {
    let width =
        terminal_size::terminal_size_of(io::stdout()).map_or(80, |(width, _)| width.0.into());
    io::stdout().is_terminal().then_some(width)
}
