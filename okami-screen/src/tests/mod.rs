//! Tests that need more than the public API. The rest are in `tests/screen`.

mod input;
mod properties;
mod transcript;

use proptest::test_runner::{Config, RngSeed};

use super::Screen;

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(0x0ca1), failure_persistence: None, ..Config::default() }
}

/// A screen with its spool on, and all that has been drained from that.
struct Recorded {
    screen: Screen,
    spooled: String,
}

impl Recorded {
    fn new(cols: u16, rows: u16, history: usize) -> Recorded {
        let mut screen = Screen::with_history(cols, rows, history).unwrap();
        screen.start_spool();
        Recorded { screen, spooled: String::new() }
    }

    fn spool(&mut self) -> &str {
        self.screen.drain_spool(|text| self.spooled += text);
        &self.spooled
    }

    /// The spool and the live text, and the cursor's offset in them.
    fn transcript(&mut self) -> (String, usize) {
        let mut text = self.spool().to_owned();
        let cursor = self.spooled.len() + self.screen.live_text(&mut text);
        (text, cursor)
    }
}
