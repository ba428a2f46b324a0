//! `okami render`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use okami_core::{ErrorCode, Screen};
use serde_json::json;

use crate::args::{Render, View};
use crate::failure::{Failure, Result};
use crate::output;

pub(super) fn run(given: &Render, json: bool) -> Result<()> {
    let mut screen = Screen::new(given.cols, given.rows)?;
    let path = given.file.as_deref().filter(|path| *path != "-");
    let fed = match path {
        Some(path) => File::open(path).and_then(|file| feed(&mut screen, file)),
        None => feed(&mut screen, io::stdin()),
    };
    fed.map_err(|error| {
        let source = path.map_or("standard input".into(), |path| path.to_string_lossy());
        Failure::new(ErrorCode::Io, format_args!("cannot read {source}: {error}"))
    })?;
    screen.end_frame();
    let text = match given.view {
        View::Screen => screen.text(),
        View::Buffer => screen.buffer(0, usize::MAX).text,
    };
    match given.view {
        _ if json => output::print_json(&json!({"text": text})),
        View::Buffer if text.is_empty() => Ok(()),
        _ => output::print_lines(&text),
    }
}

fn feed(screen: &mut Screen, source: impl Read) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(64 << 10, source);
    while let bytes @ [_, ..] = reader.fill_buf()? {
        screen.feed(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(())
}
