//! Clicks and turns of the wheel, as the bytes that the program has asked for.

use crate::os::pty::CELL_PIXELS;
use crate::{Error, Modes, MouseEncoding, MouseTracking, Result, Screen};

// As xterm numbers them.
const LEFT: u32 = 0;
const RELEASED: u32 = 3;
const WHEEL_UP: u32 = 64;
const WHEEL_DOWN: u32 = 65;
/// The older encodings add this to each number, to keep clear of the control characters.
const OFFSET: u32 = 32;

pub(super) struct Mouse {
    modes: Modes,
    /// Columns and rows.
    size: (u16, u16),
    /// Row and column.
    at: (u16, u16),
}

impl Mouse {
    /// On `screen`, once that has `size`. It starts at the cursor, which is in the pane that has the
    /// focus, or in the middle if that is hidden.
    pub(super) fn new(screen: &Screen, size: Option<(u16, u16)>) -> Mouse {
        let ((cols, rows), cursor) =
            (size.unwrap_or((screen.cols(), screen.rows())), screen.cursor());
        let at = match cursor.visible && cursor.row < rows && cursor.col < cols {
            true => (cursor.row, cursor.col),
            false => (rows / 2, cols / 2),
        };
        Mouse { modes: screen.modes(), size: (cols, rows), at }
    }

    /// Moves there, and presses and releases the left button.
    pub(super) fn click(&mut self, row: u16, col: u16) -> Result<Vec<u8>> {
        let (cols, rows) = self.size;
        if row >= rows || col >= cols {
            return Err(Error::invalid(format!(
                "the click is off the screen, which has rows 0 to {} and columns 0 to {}",
                rows - 1,
                cols - 1
            )));
        }
        self.at = (row, col);
        match self.modes.mouse_tracking {
            None => Err(Error::invalid(
                "the program has not asked for the mouse, so it cannot be clicked; use keys",
            )),
            Some(MouseTracking::Press) => self.report(LEFT, true),
            Some(_) => Ok([self.report(LEFT, true)?, self.report(LEFT, false)?].concat()),
        }
    }

    /// Turns the wheel down, or up if `steps` is negative.
    pub(super) fn scroll(&self, steps: i32) -> Result<Vec<u8>> {
        let (button, arrow) = if steps < 0 { (WHEEL_UP, b'A') } else { (WHEEL_DOWN, b'B') };
        let step = match self.modes.mouse_tracking {
            // The oldest mode knows of no wheel.
            Some(tracking) if tracking != MouseTracking::Press => self.report(button, true)?,
            _ if self.modes.alternate_screen => {
                vec![0x1b, if self.modes.application_cursor { b'O' } else { b'[' }, arrow]
            }
            _ => {
                return Err(Error::invalid(
                    "the program has neither a full screen nor asked for the wheel, so it cannot be scrolled; read its earlier output instead",
                ));
            }
        };
        Ok(step.repeat(steps.unsigned_abs() as usize))
    }

    fn report(&self, button: u32, is_press: bool) -> Result<Vec<u8>> {
        let (x, y) = (u32::from(self.at.1) + 1, u32::from(self.at.0) + 1);
        let (code, end) = if is_press { (button, 'M') } else { (RELEASED, 'm') };
        let numbers = [code, x, y].map(|number| number + OFFSET);
        let text = match self.modes.mouse_encoding {
            MouseEncoding::Sgr => format!("\x1b[<{button};{x};{y}{end}"),
            MouseEncoding::SgrPixels => {
                let middle =
                    |cell: u32, pixels: u16| cell * u32::from(pixels) - u32::from(pixels / 2);
                let (x, y) = (middle(x, CELL_PIXELS.0), middle(y, CELL_PIXELS.1));
                format!("\x1b[<{button};{x};{y}{end}")
            }
            MouseEncoding::Urxvt => format!("\x1b[{};{x};{y}M", code + OFFSET),
            MouseEncoding::Utf8 => {
                "\x1b[M".chars().chain(numbers.into_iter().filter_map(char::from_u32)).collect()
            }
            _ => {
                let [Ok(code), Ok(x), Ok(y)] = numbers.map(u8::try_from) else {
                    return Err(Error::invalid(
                        "the program's mouse encoding has no row or column past 222; make the screen smaller, or use keys",
                    ));
                };
                return Ok(vec![0x1b, b'[', b'M', code, x, y]);
            }
        };
        Ok(text.into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mouse(modes: &str) -> Mouse {
        let mut screen = Screen::new(300, 20).unwrap();
        screen.feed(format!("\x1b[?{modes}h\x1b[3;5H").as_bytes());
        Mouse::new(&screen, None)
    }

    #[test]
    fn a_click_is_sent_as_xterm_sends_it() {
        let cases: [(&str, u16, &[u8]); 9] = [
            ("9", 4, b"\x1b[M %\""),
            ("1000", 4, b"\x1b[M %\"\x1b[M#%\""),
            ("1002", 222, b"\x1b[M \xff\"\x1b[M#\xff\""),
            ("1003;1005", 4, b"\x1b[M %\"\x1b[M#%\""),
            ("1000;1005", 299, "\x1b[M \u{14c}\"\x1b[M#\u{14c}\"".as_bytes()),
            ("9;1006", 4, b"\x1b[<0;5;2M"),
            ("1000;1006", 299, b"\x1b[<0;300;2M\x1b[<0;300;2m"),
            ("1000;1015", 4, b"\x1b[32;5;2M\x1b[35;5;2M"),
            ("1000;1016", 4, b"\x1b[<0;45;30M\x1b[<0;45;30m"),
        ];
        for (modes, col, bytes) in cases {
            assert_eq!(mouse(modes).click(1, col).unwrap(), bytes, "{modes}");
        }
        let refusal = |modes, row, col| mouse(modes).click(row, col).unwrap_err().to_string();
        assert!(refusal("1000", 1, 223).contains("past 222"));
        assert!(refusal("1000;1006", 20, 0).contains("rows 0 to 19"));
        assert!(refusal("1049;1006", 1, 1).contains("not asked for the mouse"));
    }

    #[test]
    fn the_wheel_turns_at_the_cursor_or_gives_arrow_keys() {
        let cases: [(&str, i32, &[u8]); 6] = [
            ("1000;1006", 2, b"\x1b[<65;5;3M\x1b[<65;5;3M"),
            ("1000", -1, b"\x1b[M`%#"),
            ("1002;1015", 1, b"\x1b[97;5;3M"),
            ("1049", 2, b"\x1b[B\x1b[B"),
            ("1049;1", -1, b"\x1bOA"),
            ("1049;9", 1, b"\x1b[B"),
        ];
        for (modes, steps, bytes) in cases {
            assert_eq!(mouse(modes).scroll(steps).unwrap(), bytes, "{modes}");
        }
        assert!(mouse("2004").scroll(1).is_err());
    }
}
