//! Stepping over what can stand between a name and its value.

/// No gap between columns is wider.
const MAX_BLANKS: usize = 80;

/// A place in a text, moved on by what is found there.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(pub &'a [u8], pub usize);

impl Scanner<'_> {
    pub(super) fn rest(&self) -> &[u8] {
        &self.0[self.1..]
    }

    pub(super) fn skip(&mut self, most: usize, belongs: impl Fn(u8) -> bool) -> bool {
        let count = self.rest().iter().take(most).take_while(|&&byte| belongs(byte)).count();
        self.1 += count;
        count > 0
    }

    pub(super) fn blanks(&mut self) -> bool {
        self.skip(MAX_BLANKS, |byte| matches!(byte, b' ' | b'\t' | b'\r'))
    }

    pub(super) fn quotes(&mut self) -> bool {
        self.skip(4, |byte| matches!(byte, b'"' | b'\'' | b'`' | b'\\'))
    }

    pub(super) fn take(&mut self, choices: &[&str]) -> bool {
        let found = choices.iter().find(|choice| self.rest().starts_with(choice.as_bytes()));
        found.inspect(|found| self.1 += found.len()).is_some()
    }

    pub(super) fn is_at_quote(&self) -> bool {
        matches!(self.rest(), [b'"' | b'\'' | b'`', ..] | [b'\\', b'"' | b'\'' | b'\\', ..])
    }

    /// Moves on only if all of `steps` succeed.
    pub(super) fn attempt(&mut self, steps: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut moved = *self;
        steps(&mut moved).then(|| *self = moved).is_some()
    }

    /// Passes `value=`, `"value": `, `<string>` or the like, which follows a name in a list of them.
    pub(super) fn value_field(&mut self) -> bool {
        self.attempt(|at| {
            at.take(&[",", "</key>", "</name>"]);
            at.blanks();
            if at.take(&["<string>", "<value>"]) {
                return true;
            }
            at.quotes();
            let is_value = at.take(&["value", "Value", "content", "default"]);
            at.quotes();
            at.blanks();
            is_value && at.take(&["=>", "=", ":"])
        })
    }

    /// Passes a type and the `=` after it, as in `token: &str = "…"` or `var token string = "…"`.
    pub(super) fn annotation(&mut self) -> bool {
        self.attempt(|at| {
            at.skip(32, |byte| byte.is_ascii_alphanumeric() || b" &'[]<>?|._".contains(&byte))
                && at.take(&["= "])
        })
    }

    /// Passes what wraps a string: `b`, `[`, `String::from(` or `[]byte(`.
    pub(super) fn wrapper(&mut self) -> bool {
        self.attempt(|at| {
            at.take(&["new ", "[]"]);
            let mut name = *at;
            name.skip(32, |byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte));
            if name.take(&["("]) {
                *at = name;
            }
            at.take(&["b", "r", "u", "f", "@", "["]);
            at.is_at_quote()
        })
    }

    /// Passes the end of a line after which a value can come, with a YAML block's header.
    pub(super) fn line_end(&mut self) -> bool {
        self.attempt(|at| {
            at.take(&["|-", ">-", "|", ">", "(", "[", "\\", ",", "</key>", "</name>"]);
            at.blanks();
            at.take(&["\n"])
        })
    }
}
