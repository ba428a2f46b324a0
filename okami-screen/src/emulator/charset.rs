//! The character sets that ASCII can stand in for.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Charset {
    #[default]
    Ascii,
    British,
    LineDrawing,
}

/// What the DEC special graphics set shows for `_` to `~`.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─',
    '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

/// The sets G0 to G3, and which of them is in use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Charsets {
    sets: [Charset; 4],
    active: u8,
    /// The set for the next character only.
    single_shift: Option<u8>,
    /// Follows from the rest. Every run of text asks for it.
    translating: bool,
}

impl Charsets {
    /// Puts the set called `name` in `slot`. A set that is not known counts as ASCII.
    pub(super) fn designate(&mut self, slot: u8, name: u8) {
        self.sets[usize::from(slot)] = match name {
            b'0' => Charset::LineDrawing,
            b'A' => Charset::British,
            _ => Charset::Ascii,
        };
        self.refresh();
    }

    pub(super) fn shift(&mut self, slot: u8) {
        (self.active, self.single_shift) = (slot, None);
        self.refresh();
    }

    pub(super) fn shift_once(&mut self, slot: u8) {
        self.single_shift = Some(slot);
        self.refresh();
    }

    /// Whether the next character has to go through [`Charsets::translate`].
    #[inline(always)]
    pub(super) fn translating(&self) -> bool {
        self.translating
    }

    pub(super) fn translate(&mut self, c: char) -> char {
        let slot = self.single_shift.take().unwrap_or(self.active);
        self.refresh();
        match (self.sets[usize::from(slot)], c) {
            (Charset::British, '#') => '£',
            (Charset::LineDrawing, '_'..='~') => LINE_DRAWING[c as usize - '_' as usize],
            _ => c,
        }
    }

    fn refresh(&mut self) {
        self.translating =
            self.single_shift.is_some() || self.sets[usize::from(self.active)] != Charset::Ascii;
    }

    /// The sequences that bring a terminal to this state.
    pub(crate) fn sequences(&self) -> String {
        let mut out = String::new();
        for (slot, set) in ['(', ')', '*', '+'].into_iter().zip(self.sets) {
            let name = match set {
                Charset::Ascii => 'B',
                Charset::British => 'A',
                Charset::LineDrawing => '0',
            };
            out.extend(['\x1b', slot, name]);
        }
        out += ["\x0f", "\x0e", "\x1bn", "\x1bo"][usize::from(self.active)];
        out += self.single_shift.map_or("", |slot| if slot == 2 { "\x1bN" } else { "\x1bO" });
        out
    }
}
