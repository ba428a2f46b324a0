//! What `Screen` does, through its public API. Screens are drawn as text, with `|` between rows.

mod bounds;
mod clusters;
mod editing;
mod frames;
mod history;
mod links;
mod margins;
mod modes;
mod printing;
mod reflow;
mod replies;
mod styles;

use okami_screen::Screen;

fn fed(cols: u16, rows: u16, input: &str) -> Screen {
    let mut screen = Screen::new(cols, rows).unwrap();
    screen.feed(input.as_bytes());
    screen
}

fn picture(screen: &Screen) -> String {
    screen.text().replace('\n', "|")
}

fn drawn(cols: u16, rows: u16, input: &str) -> String {
    picture(&fed(cols, rows, input))
}

/// The cursor's row and column.
fn cursor(screen: &Screen) -> (u16, u16) {
    (screen.cursor().row, screen.cursor().col)
}
