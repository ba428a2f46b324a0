//! Generates terminal input that is dense in edge cases.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Mostly tiny, so that everything happens at an edge, and at times wider than a vector block.
pub(super) fn size() -> impl Strategy<Value = (u16, u16)> {
    (prop_oneof![4 => 1..12u16, 1 => 30..150u16], 1..7u16)
}

pub(super) fn stream() -> impl Strategy<Value = Vec<u8>> {
    vec(token(), 0..60).prop_map(|tokens| tokens.concat())
}

/// Streams with frames of synchronised output among them.
pub(super) fn framed_stream() -> impl Strategy<Value = Vec<u8>> {
    let edge = "[hl]".prop_map(|action| format!("\x1b[?2026{action}").into_bytes());
    vec(prop_oneof![12 => token(), 1 => edge], 0..60).prop_map(|tokens| tokens.concat())
}

/// Printable text, tabs and line ends.
pub(super) fn lines() -> impl Strategy<Value = String> {
    vec(prop_oneof![4 => text(), 1 => Just("\t".into()), 2 => Just("\r\n".into())], 0..20)
        .prop_map(|pieces| pieces.concat())
}

fn text() -> impl Strategy<Value = String> {
    let pieces = &[
        "a",
        " ",
        "word ",
        "é",
        "ß",
        "日",
        "語",
        "🚀",
        "\u{301}",
        "e\u{301}",
        "\u{200d}",
        "\u{ad}",
        "\u{17d8}",
        "─",
        "████████",
        "◽",
        "🏽",
        "🇳",
        "❤\u{fe0f}",
        "👨\u{200d}👩",
        "\u{20000}",
        "\u{e0067}",
        "\u{304}\u{304}\u{304}\u{304}\u{304}",
    ];
    prop_oneof![
        3 => "[ -~]{1,6}",
        1 => "[ -~]{20,90}",
        3 => vec(select(pieces), 1..5).prop_map(|pieces| pieces.concat()),
        1 => vec(select(pieces), 20..60).prop_map(|pieces| pieces.concat()),
    ]
}

fn token() -> impl Strategy<Value = Vec<u8>> {
    let controls = &["\r", "\n", "\r\n", "\t", "\x08", "\x0e", "\x0f", "\x18", "\x7f", "\u{85}"];
    let escapes = &[
        "6", "7", "8", "9", "=", ">", "D", "E", "H", "M", "N", "O", "c", "n", "#8", "(0", "(B",
        ")0", "*A", "\\", "", "[", "[1;", "[1?m", "[1\n;2H", "P1$qm", "_é", "]2;", "]133;",
    ];
    let strings =
        &["0;one", "2;tw;é", "4;3;?", "10;?;?", "133;A", "133;D;0", "8;;x", "8;id=1;y", "8;;", ""];
    let renditions = &[
        "",
        "0",
        "1;31",
        "44",
        "7;4",
        "4:3",
        "2;3;5;8;9;53",
        "22;24;39",
        "38;5;200",
        "48;2;1;2;3",
        "38:2::9:8:7;1",
        "58;5;1",
        "38;5",
        "38;2;255;128;0;48;5;17",
        "48;5;256",
        "38;2;1;2",
        "38;3;1;2;3",
        "38;1",
        "1;38",
        "0031",
        "38;5;1;1",
        "92;103",
    ];
    let modes = &[
        1, 3, 5, 6, 7, 9, 25, 45, 47, 69, 69, 2027, 2027, 1002, 1004, 1006, 1015, 1047, 1048, 1049,
        2004,
    ];
    let others = &[
        "4h",
        "4l",
        "20h",
        "20l",
        "!p",
        "1\"q",
        "0\"q",
        "?J",
        "?1K",
        "?2J",
        "5 q",
        ">4;2m",
        "2 @",
        " A",
        "'}",
        "2'~",
        "22t",
        "23t",
        "18t",
        "6n",
        "?7$p",
        "2J",
        "3J",
        "K",
        "H",
        "?5W",
        "?69h\x1b[2;4s",
        "?69h\x1b[3s",
    ];
    let number = prop_oneof![2 => Just(String::new()), 8 => "[0-6]", 1 => "[0-9]{2,6}"];
    let sequence = prop_oneof![
        10 => text(),
        2 => text().prop_map(|text| format!("\r{text}")),
        1 => vec(prop_oneof![9 => "[ -~]{0,9}", 1 => "[ -~]{20,160}"], 5..40)
            .prop_map(|lines| format!("\x1b[m{}", lines.join("\r\n"))),
        6 => select(controls).prop_map(String::from),
        3 => select(escapes).prop_map(|rest| format!("\x1b{rest}")),
        3 => select(renditions).prop_map(|codes| format!("\x1b[{codes}m")),
        3 => (select(modes), "[hl]").prop_map(|(mode, action)| format!("\x1b[?{mode}{action}")),
        3 => select(others).prop_map(|rest| format!("\x1b[{rest}")),
        8 => (vec(number, 1..3), "[@A-MPSTXZ`abdefgrsu]")
            .prop_map(|(numbers, action)| format!("\x1b[{}{action}", numbers.join(";"))),
        1 => (select(strings), select(&["\x07", "\x1b\\"]))
            .prop_map(|(string, end)| format!("\x1b]{string}{end}")),
        1 => (28..36usize, "[;:]").prop_map(|(count, sep)| {
            format!("\x1b[{}1m", format!("3{sep}").repeat(count))
        }),
    ];
    // `vte` ends a DCS string at the byte 0x9c, even within a character. The screen does not.
    let noise = vec(any::<u8>().prop_filter("not ST", |&byte| byte != 0x9c), 1..5);
    prop_oneof![20 => sequence.prop_map(String::into_bytes), 1 => noise]
}
