import pytest

import okami
from support import draw_until


def test_a_screen_takes_any_bytes_cut_anywhere():
    screen = okami.Screen(cols=10, rows=2)
    for chunk in (b"h\xc3", bytearray(b"\xa9"), memoryview(b"!")):
        screen.feed(chunk)
    assert screen.text() == "hé!\n"


@pytest.mark.parametrize("data", ["text", 5, None])
def test_feed_takes_only_bytes(data):
    with pytest.raises(TypeError, match="feed takes bytes"):
        okami.Screen().feed(data)


def test_a_size_has_limits():
    with pytest.raises(okami.LimitExceeded):
        okami.Screen(cols=1001)


def test_history_is_paged_and_bounded():
    screen = okami.Screen(20, 5, history=100)
    screen.feed(b"".join(b"%d\r\n" % line for line in range(100_000)))
    assert screen.tail(2) == "99998\n99999"
    assert screen.buffer(99_990, 2).text == "99990\n99991"
    assert screen.buffer().dropped_lines > 99_000
    assert screen.line_cells(0) is None


def test_cells_carry_their_style():
    screen = okami.Screen(4, 1)
    screen.feed("\x1b[1;4:3;31;48;2;1;2;3m完\x1b[mx".encode())
    wide, plain, _ = screen.row_cells(0)
    assert (wide.text, wide.width, wide.bold, wide.underline) == ("完", 2, True, "curly")
    assert (wide.foreground, wide.background, plain.foreground) == (1, (1, 2, 3), None)


def test_a_cell_has_every_attribute_and_equals_one_made_by_hand():
    screen = okami.Screen(3, 1)
    screen.feed(b"\x1b[1;2;3;5;7;8;9;53ma\x1b[maa")
    names = "bold dim italic blink inverse hidden strikethrough overline"
    styled = okami.Cell(text="a", width=1, **dict.fromkeys(names.split(), True))
    assert screen.row_cells(0) == [styled, *[okami.Cell(text="a", width=1)] * 2]
    assert screen.row_cells(1) is None


def test_state_shows_and_replays_from_a_dump():
    screen, copy = okami.Screen(), okami.Screen(30, 4)
    screen.resize(30, 4)
    screen.feed(b"\x1b]2;name\x07\x1b[?1002;1016h\x1b[5 qab\x1b[6n")
    assert screen.take_replies() == b"\x1b[1;3R"
    copy.feed(screen.dump())
    for one in (screen, copy):
        assert (one.cols, one.rows, one.title) == (30, 4, "name")
        assert one.cursor == okami.Cursor(row=0, col=2, visible=True, style="blinking_bar")
        assert (one.modes.mouse_tracking, one.modes.mouse_encoding) == ("drag", "sgr_pixels")


def test_a_session_talks_to_a_child_and_writes_no_files(person):
    with okami.Session('read; echo "got $REPLY"; sleep 300', cols=30, rows=4) as session:
        assert session.wait_for("never", 0.05) is None
        session.write("it")
        assert session.wait_for("^got") == "got it"
        session.resize(40, 4)
        assert (session.screen().cols, session.screen().text()) == (40, "it\ngot it\n\n")
        draw_until(session.attach(), "got it")
        assert session.wait(0).state == "running"
    assert session.state().signal == "TERM"
    assert list(person.root.iterdir()) == []


def test_a_session_on_pipes_has_no_screen():
    session = okami.Session("echo $WORD; exit 2", env={"WORD": "hi"}, pipes=True)
    assert session.wait_for("never", None) is None
    assert (session.wait().exit_code, session.tail(), session.screen()) == (2, "hi", None)


def test_a_frame_is_held_back_and_changed_rows_are_told():
    screen = okami.Screen(10, 3)
    assert screen.take_changed_rows() == [0, 1, 2]
    screen.feed(b"\x1b[?2026h\nhalf")
    assert (screen.frame, screen.take_changed_rows()) == (0, [])
    screen.end_frame()
    assert (screen.frame, screen.take_changed_rows()) == (None, [1])
    assert b">half<" in screen.screenshot("svg")


def test_links_are_among_the_cells():
    screen = okami.Screen(10, 1)
    screen.feed(b"a\x1b]8;;file:///b\x07bb\x1b]8;;\x07c")
    link = okami.Link(start=1, end=3, url="file:///b")
    assert (screen.row_links(0), screen.line_links(0)) == ([link], [link])
    assert screen.row_links(1) is None
