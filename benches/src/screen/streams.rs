//! Generates seven kinds of terminal output, the same on every run.

use fastrand::Rng;

use super::{COLS, ROWS};

pub(super) struct Stream {
    pub(super) name: String,
    pub(super) text: String,
}

const LOG_WORDS: &str = "GET POST /api/orders /health 200 404 took retrying connection pool worker \
    started finished cache miss for a to with db::query assets/app.js --release timeout=30s";

const WORLD_WORDS: &str = "über déjà mañana Łódź ошибка готово 完了 数据库 서버 ファイル ✔ 🔥 📦 \
    👋🏼 cafe\u{301} o\u{302}\u{323} a\u{30a} done in and tests";

/// Each stream is whole records, just past `size` bytes in all.
pub(super) fn generate(size: usize) -> Vec<Stream> {
    let stream = |name: &str, start: &str, record: fn(&mut Writer)| {
        let mut writer = Writer {
            rng: Rng::with_seed(1),
            log_words: LOG_WORDS.split(' ').collect(),
            world_words: WORLD_WORDS.split(' ').collect(),
            records: 0,
            out: start.into(),
        };
        while writer.out.len() < size {
            writer.records += 1;
            record(&mut writer);
        }
        Stream { name: name.into(), text: writer.out }
    };
    vec![
        stream("plain", "", Writer::log_line),
        stream("overdraw", "", Writer::overdrawn_bar),
        stream("progress", "", Writer::progress_bar),
        stream("seq", "", |writer| writer.out += &format!("{}\r\n", writer.records)),
        stream("sgr", "", Writer::colored_line),
        stream("tui", "\x1b[?1049h", Writer::frame),
        stream("unicode", "", Writer::world_line),
    ]
}

struct Writer {
    rng: Rng,
    log_words: Vec<&'static str>,
    world_words: Vec<&'static str>,
    records: usize,
    out: String,
}

impl Writer {
    /// Writes words, cut to a length from `shortest` to `longest`, and returns that length.
    fn words(&mut self, shortest: usize, longest: usize) -> usize {
        let len = self.rng.usize(shortest..=longest);
        let end = self.out.len() + len;
        while self.out.len() < end {
            self.out += self.log_words[self.rng.usize(..self.log_words.len())];
            self.out.push(' ');
        }
        self.out.truncate(end);
        len
    }

    /// Sets one of 16 colours half of the time, else one of 256 or a true colour.
    fn color(&mut self) {
        let [r, g, b, _] = self.rng.u32(..).to_le_bytes();
        self.out += &match self.rng.u8(..4) {
            0 => format!("\x1b[38;2;{r};{g};{b}m"),
            1 => format!("\x1b[38;5;{r}m"),
            _ => format!("\x1b[{};3{}m", r % 2, g % 8),
        };
    }

    /// A log line. Three in ten are long enough to wrap.
    fn log_line(&mut self) {
        self.words(20, 160);
        self.out += "\r\n";
    }

    /// A log line that changes colour every few words.
    fn colored_line(&mut self) {
        let mut left = self.rng.usize(20..=160);
        while left > 0 {
            self.color();
            left -= self.words(left.min(4), left.min(32));
        }
        self.out += "\x1b[0m\r\n";
    }

    /// Accents, Cyrillic, wide characters, emoji and combining marks among ASCII.
    fn world_line(&mut self) {
        for _ in 0..self.rng.usize(4..=26) {
            self.out += self.world_words[self.rng.usize(..self.world_words.len())];
            self.out.push(' ');
        }
        self.out += "\r\n";
    }

    /// One line, erased and drawn again until its bar is full.
    fn progress_bar(&mut self) {
        for percent in (0..=100).step_by(self.rng.usize(2..=10)) {
            let bar = "#".repeat(percent / 2);
            self.out += &format!("\r\x1b[Kpart {} |{bar:<50}| {percent:>3}%", self.records);
        }
        self.out += "\r\n";
    }

    /// A bar of block characters, drawn over itself with no erase.
    fn overdrawn_bar(&mut self) {
        for percent in (0..=100).step_by(self.rng.usize(2..=10)) {
            let edge = char::from_u32(0x258f - percent as u32 % 7).expect("it is a block");
            let bar = format!("{}{edge}", "█".repeat(percent / 2));
            self.out += &format!("\rpart {}: {percent:>3}%|{bar:<51}| {percent}/100", self.records);
        }
        self.out += "\r\n";
    }

    /// One frame of a full-screen program, with its status line.
    fn frame(&mut self) {
        self.out += "\x1b[?25l";
        if self.rng.bool() {
            self.scattered_fields();
        } else {
            self.scrolled_pane();
        }
        self.out += &format!("\x1b[{ROWS}H\x1b[0;7m");
        self.words(40, 40);
        self.out += "\x1b[m\x1b[K\x1b[?25h";
    }

    /// As a process monitor draws.
    fn scattered_fields(&mut self) {
        for _ in 0..self.rng.usize(5..=30) {
            let (row, col) = (self.rng.usize(1..=ROWS), self.rng.usize(1..=COLS - 30));
            self.out += &format!("\x1b[{row};{col}H");
            self.color();
            self.words(4, 30);
        }
    }

    /// As an editor draws: a region that scrolls up or down, a line at a time.
    fn scrolled_pane(&mut self) {
        let last = ROWS - 1;
        let step = if self.rng.bool() { format!("\x1b[{last}H\n") } else { "\x1b[2H\x1bM".into() };
        self.out += &format!("\x1b[2;{last}r");
        for _ in 0..self.rng.usize(1..=10) {
            self.out += &step;
            self.color();
            self.words(10, COLS - 1);
            self.out += "\x1b[m\x1b[K";
        }
        self.out += "\x1b[r";
    }
}
