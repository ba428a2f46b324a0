//! The redactor. An input is a byte for the width (even is a pipe) and one for the chunking, then
//! text in which each of the bytes 1 to 7 stands for a made-up secret of another kind.

#![no_main]

use std::hash::{DefaultHasher, Hash, Hasher};

use libfuzzer_sys::fuzz_target;
use okami_core::Screen;
use okami_core::fuzzing::{Output, redactor_of};
use okami_fuzz::chunks;

/// Short enough that some inputs have a line handed on in parts.
const LONGEST_LINE: usize = 600;

fuzz_target!(|input: &[u8]| {
    let [width, chunking, pattern @ ..] = input else { return };
    let pattern = String::from_utf8_lossy(pattern);
    let [known, shaped] = [0, 1].map(|salt| made_up(input, salt));
    let text = plant(&pattern, &known, &shaped);
    let check = |shown: &str, what: &str| {
        for secret in [&known, &shaped] {
            let mut parts = [0, 12, 24].map(|at| &secret[at..at + 8]).into_iter();
            assert!(!parts.any(|part| shown.contains(part)), "{what} has {secret}: {shown:?}");
        }
    };

    // The input is a `.env` file too, so that secrets of its choosing overlap the planted ones.
    let redactor = redactor_of(&format!("API_TOKEN={known}\n{pattern}"));
    let redacted = redactor.redact(&text);
    check(&redacted, "the text");
    assert_eq!(redacted.matches('\n').count(), text.matches('\n').count());

    let screen = (width % 2 == 1).then(|| Screen::new(2 + u16::from(width / 2), 4).unwrap());
    let is_pipe = screen.is_none();
    let mut output = Output::new(screen, LONGEST_LINE, Some(redactor.clone()));
    let joined =
        |lines: &[(u64, String)]| lines.iter().map(|(_, line)| &**line).collect::<String>();
    let bytes = text.replace('\n', "\r\n").into_bytes();
    let pause = bytes.len() * usize::from(*chunking) / 256;
    for part in [&bytes[..pause], &bytes[pause..]] {
        chunks(part, *chunking).for_each(|chunk| output.feed(chunk));
        check(&joined(&output.live()), "a live line");
        check(&output.screen_text().unwrap_or_default().replace('\n', ""), "the screen");
    }
    let lines = output.finish(false).lines;
    check(&joined(&lines), "the log");

    let is_short = |text: &str| text.lines().all(|line| line.len() < LONGEST_LINE / 2);
    if is_pipe && is_short(&text) && is_short(&redacted) {
        let lines: Vec<&str> = lines.iter().map(|(_, line)| &**line).collect();
        assert_eq!(lines, redacted.lines().collect::<Vec<_>>(), "chunking changed the result");
    }
});

/// 35 letters and digits that depend on all of `input`, so that no input can hold them itself.
fn made_up(input: &[u8], salt: u8) -> String {
    let mut hasher = DefaultHasher::new();
    (input, salt).hash(&mut hasher);
    let first = hasher.finish();
    first.hash(&mut hasher);
    format!("{first:016x}{:016X}zZ9", hasher.finish())
}

/// Other controls are left out, since they could draw over a secret's start and so change it.
fn plant(pattern: &str, known: &str, shaped: &str) -> String {
    let marker = |word| format!("\n-----{word} PRIVATE KEY-----\n");
    let parts = pattern.chars().map(|one| match one {
        '\x01' => known.to_owned(),
        '\x02' => format!("ghp_{shaped}"),
        '\x03' => format!(" redis://app:{shaped}@db "),
        '\x04' => format!("\nAuthorization: Bearer {shaped} "),
        '\x05' => format!(" S3_ACCESS_KEY={shaped} "),
        '\x06' => format!("{}{shaped}\n{shaped}{}", marker("BEGIN"), marker("END")),
        '\x07' => format!("\n{{\"access_token\": \"{shaped}\"}} "),
        _ if one.is_control() && one != '\n' => String::new(),
        _ => one.into(),
    });
    parts.collect()
}
