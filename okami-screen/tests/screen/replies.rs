use crate::fed;

fn reply(input: &str) -> String {
    String::from_utf8(fed(10, 5, input).take_replies()).unwrap()
}

#[test]
fn terminal_says_what_it_is() {
    assert_eq!(reply("\x1b[c\x1b[>c"), "\x1b[?62;6;22c\x1b[>1;10;0c");
    assert_eq!(reply("\x1b[>q"), format!("\x1bP>|okami({})\x1b\\", env!("CARGO_PKG_VERSION")));
    assert_eq!(reply("\x1b[5n\x1b[18t"), "\x1b[0n\x1b[8;5;10t");
}

#[test]
fn cursor_is_reported_as_the_program_addresses_it() {
    assert_eq!(reply("\n0123456789\x1b[6n"), "\x1b[2;10R");
    assert_eq!(reply("\x1b[3;5r\x1b[?6h\n\x1b[6n"), "\x1b[2;1R");
}

#[test]
fn modes_are_reported_as_set_reset_or_unknown() {
    assert_eq!(reply("\x1b[?7$p\x1b[4$p\x1b[?9999$p"), "\x1b[?7;1$y\x1b[4;2$y\x1b[?9999;0$y");
    assert_eq!(reply("\x1b[?47h\x1b[?1049$p"), "\x1b[?1049;1$y");
    assert_eq!(
        reply("\x1b[?2027h\x1b[?69$p\x1b[?2026$p\x1b[?2027$p"),
        "\x1b[?69;2$y\x1b[?2026;2$y\x1b[?2027;1$y"
    );
}

#[test]
fn colours_are_reported_with_the_terminator_of_the_question() {
    assert_eq!(reply("\x1b]11;?\x07"), "\x1b]11;rgb:0000/0000/0000\x07");
    assert_eq!(reply("\x1b]10;?\x1b\\"), "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\");
    assert_eq!(
        reply("\x1b]4;110;?;255;?\x07"),
        "\x1b]4;110;rgb:8787/afaf/d7d7\x07\x1b]4;255;rgb:eeee/eeee/eeee\x07"
    );
}

#[test]
fn keyboard_protocol_title_and_clipboard_get_no_answer() {
    assert_eq!(reply("\x1b[?u\x1b]2;rm -r\x07\x1b[21t\x1b]52;c;?\x07"), "");
}

#[test]
fn replies_are_bounded_whole_and_taken_once() {
    let mut screen = fed(10, 5, &"\x1b[6n".repeat(10_000));
    assert_eq!(screen.take_replies(), b"\x1b[1;1R".repeat((16 << 10) / 6));
    assert_eq!(screen.take_replies(), b"");
}
