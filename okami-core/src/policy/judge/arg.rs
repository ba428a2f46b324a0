//! One argument of a program, after expansion.

use std::rc::Rc;

use crate::policy::paths::UNKNOWN;

#[derive(Clone, Default)]
pub(super) struct Arg {
    pub text: Rc<str>,
    /// The word that it came from.
    pub written: Rc<str>,
    /// It was matched by a pattern such as `*`, which asks for a whole folder and names no file.
    pub is_from_star: bool,
    /// For `<(..)`, what would be read from it.
    pub content: Option<Rc<str>>,
    /// It is all that some program prints, which could be nothing.
    pub may_be_empty: bool,
}

impl Arg {
    pub(super) fn plain(text: &str) -> Arg {
        let text: Rc<str> = text.into();
        Arg { written: text.clone(), text, ..Arg::default() }
    }

    pub(super) fn unknown() -> Arg {
        Arg::plain(UNKNOWN)
    }

    pub(super) fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

pub(super) fn joined(args: &[Arg], separator: &str) -> String {
    args.iter().map(|arg| &*arg.text).collect::<Vec<_>>().join(separator)
}

pub(super) fn lines<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    args.into_iter().flat_map(|arg| [&*arg.text, "\n"]).collect()
}

/// Whether nothing is known of some output, not even that there is any.
pub(super) fn is_all_unknown(text: &str) -> bool {
    !text.is_empty() && text.split('\n').all(|line| line == UNKNOWN)
}
