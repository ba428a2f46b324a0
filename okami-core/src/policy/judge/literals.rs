//! The string literals of a program in any of the usual scripting languages.

const NEARBY_BYTES: usize = 40;

pub(super) struct Literal<'a> {
    pub text: &'a str,
    /// A little of the code on each side, less the blanks and the `f` or `r` before the quote.
    pub before: &'a str,
    pub after: &'a str,
    /// A little of the code up to and with the bracket that it is in.
    pub opening: &'a str,
}

pub(super) struct Literals<'a> {
    code: &'a str,
    at: usize,
    /// Where each open bracket ends.
    brackets: Vec<usize>,
}

impl<'a> Literals<'a> {
    pub(super) fn new(code: &'a str) -> Literals<'a> {
        Literals { code, at: 0, brackets: Vec::new() }
    }

    fn up_to(&self, end: usize) -> &'a str {
        &self.code[self.code.ceil_char_boundary(end.saturating_sub(NEARBY_BYTES))..end]
    }

    /// A stray quote, as in a regular expression, spoils only its own line.
    fn literal(&mut self, start: usize) -> Option<Literal<'a>> {
        let rest = &self.code[start..];
        let is_triple = rest.starts_with("'''") || rest.starts_with("\"\"\"");
        let (quote, body) = rest.split_at(if is_triple { 3 } else { 1 });
        let spans_lines = is_triple || quote == "`";
        let mut is_escaped = false;
        let (length, _) = body.char_indices().find(|&(at, one)| {
            let ends =
                !is_escaped && (body[at..].starts_with(quote) || one == '\n' && !spans_lines);
            is_escaped = !is_escaped && one == '\\';
            ends
        })?;
        self.at = start + 2 * quote.len() + length;
        Some(Literal {
            text: &body[..length],
            before: self.up_to(start).trim_end_matches(['b', 'f', 'r']).trim_end(),
            after: &self.code[self.at..self.code.floor_char_boundary(self.at + NEARBY_BYTES)],
            opening: self.brackets.last().map_or("", |&end| self.up_to(end)),
        })
    }
}

impl<'a> Iterator for Literals<'a> {
    type Item = Literal<'a>;

    fn next(&mut self) -> Option<Literal<'a>> {
        loop {
            let start = self.at;
            let (done, rest) = self.code.split_at(start);
            let next = rest.chars().next()?;
            self.at += next.len_utf8();
            let starts_comment = (next == '#' || rest.starts_with("//"))
                && done.chars().next_back().is_none_or(char::is_whitespace);
            match next {
                '\'' | '"' | '`' => return self.literal(start),
                '(' | '[' | '{' => self.brackets.push(self.at),
                ')' | ']' | '}' => drop(self.brackets.pop()),
                _ if starts_comment => self.at = start + rest.find('\n')?,
                _ => {}
            }
        }
    }
}
