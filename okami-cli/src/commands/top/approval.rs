//! Drawing a call that waits for the person, whole.

use okami_core::Approval;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Text;
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthChar;

/// Draws it from the row `first` on, which is moved up to fill `area`. Returns whether its end shows.
pub(super) fn draw(
    approval: &Approval,
    first: &mut usize,
    area: Rect,
    buffer: &mut Buffer,
) -> bool {
    let rows = rows(&approval.to_string(), area.width.into());
    let last_first = rows.len().saturating_sub(area.height.into());
    *first = last_first.min(*first);
    Text::from_iter(rows.into_iter().skip(*first)).render(area, buffer);
    *first == last_first && !area.is_empty()
}

/// Cut at any character, since wrapping at words would drop the spaces between them.
fn rows(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.lines() {
        let (mut row, mut used) = (String::new(), 0);
        for one in line.chars() {
            let size = one.width().unwrap_or(0);
            if used + size > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(one);
            used += size;
        }
        rows.push(row);
    }
    rows
}
