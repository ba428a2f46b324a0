//! The grammar that processes and terminals share: waiting, typing and searching.

use std::time::Duration;

use clap::Args;
use okami_core::{Input, Log, Since, Until, Wait};

use super::values::{cell, seconds};

#[derive(Debug, Args)]
pub(crate) struct Stops {
    /// Also stop at a line that matches this regular expression
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pub pattern: Option<String>,
    /// Also stop after this many seconds without output
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    quiet: Option<Duration>,
}

impl Stops {
    fn wait(&self) -> Wait {
        let wait = self.pattern.iter().fold(Wait::new(), Wait::pattern);
        self.quiet.into_iter().fold(wait, Wait::quiet)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Waiting {
    /// Give up after this many seconds, or never with inf
    #[arg(short, long, default_value = "60", value_name = "SECONDS", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    pub stops: Stops,
    /// Search and print from this line on, or with "now" only what is to come
    #[arg(long, value_name = "LINE")]
    since: Option<Since>,
    /// With "input", also stop when it waits for input
    #[arg(long, value_name = "WHAT", default_value = "exit")]
    until: Until,
}

impl Waiting {
    pub(crate) fn wait(&self) -> Wait {
        let wait = self.stops.wait().timeout(self.timeout).until(self.until);
        self.since.into_iter().fold(wait, Wait::since)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Typing {
    /// Do not press Enter after the text
    #[arg(long)]
    no_submit: bool,
    /// In place of Enter, press this key, such as C-c or Up, or type text:ABC; may be repeated
    #[arg(long)]
    key: Vec<String>,
    /// First click this cell, counted from 0 at the top left
    #[arg(long, value_name = "ROW,COL", value_parser = cell)]
    click: Option<(u16, u16)>,
    /// First turn the wheel down, or up if negative
    #[arg(long, value_name = "STEPS", allow_negative_numbers = true)]
    scroll: Option<i32>,
    /// Before all else, give the terminal this width
    #[arg(long, requires = "rows")]
    cols: Option<u16>,
    /// And this height
    #[arg(long, requires = "cols")]
    rows: Option<u16>,
    /// Then wait this long for the answer, and print it
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wait: Option<Duration>,
    #[command(flatten)]
    pub stops: Stops,
}

impl Typing {
    pub(crate) fn input(&self, text: Option<String>) -> Input {
        let size = self.cols.zip(self.rows);
        let input = size.map_or_else(Input::default, |(cols, rows)| Input::resize(cols, rows));
        let input = self.click.into_iter().fold(input, |it, (row, col)| it.then_click(row, col));
        let submits = text.is_some() && !self.no_submit && self.key.is_empty();
        let input =
            text.into_iter().fold(input.then_scroll(self.scroll.unwrap_or(0)), Input::then_text);
        input.then_keys(submits.then_some("Enter")).then_keys(&self.key)
    }

    /// `None` if the write is not to wait.
    pub(crate) fn wait(&self) -> Option<Wait> {
        let Stops { pattern, quiet } = &self.stops;
        let wait = self.stops.wait().timeout(self.wait.unwrap_or(Duration::from_secs(60)));
        (self.wait.is_some() || pattern.is_some() || quiet.is_some())
            .then(|| wait.max_chars(usize::MAX))
    }
}

#[derive(Debug, Args)]
pub(crate) struct Grep {
    /// Search all output, and print the lines that match this regular expression
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Print this many lines before and after each
    #[arg(short = 'C', long, value_name = "LINES", requires = "grep")]
    context: Option<usize>,
}

impl Grep {
    /// `None` if there is nothing to search for.
    pub(crate) fn log(&self) -> Option<Log> {
        Some(Log::new().grep(self.grep.as_ref()?).context(self.context.unwrap_or(0)))
    }
}
