//! Short forms of text, times and amounts.

use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

/// `text` in at most `width` columns, with `…` if it was cut.
pub(crate) fn fit(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    // A few characters a cell is enough, and bounds the work on a text of zero-width ones.
    let starts = text.char_indices().take(width * 4).map(|(at, _)| &text[..at]);
    let start = starts.take_while(|start| start.width() < width).last();
    start.map(|start| format!("{start}…")).unwrap_or_default()
}

/// How long ago `time` was.
pub(crate) fn age(time: Timestamp) -> String {
    whole_units(Timestamp::now().duration_since(time).as_secs().try_into().unwrap_or(0))
}

/// How long something took.
pub(crate) fn duration(time: std::time::Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        1..10 => format!("{:.1}s", time.as_secs_f64()),
        seconds => whole_units(seconds),
    }
}

fn whole_units(seconds: u64) -> String {
    match seconds {
        ..100 => format!("{seconds}s"),
        100..6000 => format!("{}m", seconds / 60),
        6000..172_800 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86_400),
    }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// `1 line`, `2 lines`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
