use okami_screen::{Link, Screen};

use crate::fed;

fn linked(url: &str, text: &str) -> String {
    format!("\x1b]8;id=1;{url}\x1b\\{text}\x1b]8;;\x07")
}

fn spans(links: Option<Vec<Link>>) -> String {
    let spans = links.unwrap().into_iter().map(|it| format!("{}..{} {}", it.start, it.end, it.url));
    spans.collect::<Vec<_>>().join(", ")
}

#[test]
fn link_covers_its_cells_whatever_their_style() {
    let screen =
        fed(20, 1, &format!("a{}b{}", linked("x:1;2", "日\x1b[1mc\x1b[md"), linked("y:", "e")));
    assert_eq!(screen.text(), "a日cdbe");
    assert_eq!(spans(screen.row_links(0)), "1..4 x:1;2, 5..6 y:");
    assert_eq!(screen.row_links(1), None);
}

#[test]
fn link_goes_where_its_cells_go() {
    let after = |edit: &str| spans(fed(9, 1, &(linked("x:", "abc") + edit)).row_links(0));
    assert_eq!(after("\x1b[2Gz"), "0..1 x:, 2..3 x:");
    assert_eq!(after("\r\x1b[2@"), "2..5 x:");
    assert_eq!(after("\r\x1b[2P"), "0..1 x:");
    assert_eq!(after("\rnew text"), "");
    assert_eq!(after("\r\n"), "");
}

#[test]
fn link_outlasts_wrapping_history_a_resize_and_a_dump() {
    let mut screen = fed(4, 3, &format!("a{}b", linked("x:", "0123456")));
    let mut copy = Screen::new(4, 3).unwrap();
    copy.feed(&screen.dump());
    screen.resize(3, 2).unwrap();
    screen.feed(&b"\r\n".repeat(600));
    assert_eq!(spans(screen.line_links(0)), "1..8 x:");
    assert_eq!(spans(copy.line_links(0)), "1..8 x:");
}

#[test]
fn address_has_no_control_characters() {
    assert_eq!(spans(fed(4, 1, &linked("x:\u{9c}\u{9b}2J\x7f", "a")).row_links(0)), "0..1 x:2J");
}

#[test]
fn row_links_to_four_kibibytes_of_addresses() {
    let input: String = (0..9).map(|n| linked(&n.to_string().repeat(1024), "ab")).collect();
    let screen = fed(20, 1, &input);
    assert_eq!((screen.row_links(0).unwrap().len(), screen.text().len()), (4, 18));
}

#[test]
fn link_that_is_cut_in_pieces_counts_for_each_and_one_opened_again_does_not() {
    let url = "x".repeat(1000);
    let screen = fed(99, 1, &(linked(&url, "a\x1b[98b") + "\r" + &"\x1b[C-".repeat(40)));
    assert_eq!(screen.row_links(0).unwrap().len(), 4);
    assert!(screen.dump().len() < 6000);
    let screen = fed(99, 1, &linked(&url, "a").repeat(60));
    assert_eq!(spans(screen.row_links(0)), format!("0..60 {url}"));
}

#[test]
fn mark_joins_a_cell_and_leaves_its_link() {
    for mode in ["", "\x1b[?2027h"] {
        let screen = fed(9, 1, &format!("{mode}{}\u{301}", linked("x:", "e")));
        assert_eq!(spans(screen.row_links(0)), "0..1 x:");
    }
}
