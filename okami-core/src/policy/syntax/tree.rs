//! The tokens of a command, and the tree that they make.

use std::rc::Rc;

pub(super) enum Token {
    Keyword(&'static str),
    Operator(&'static str),
    Word(Word),
    Redirect(Redirect),
}

pub(in crate::policy) enum Statement {
    Simple(Vec<Word>),
    /// Words that are expanded and not run, such as the patterns of a `case`.
    Text(Vec<Word>),
    Redirected(Box<Statement>, Vec<Redirect>),
    Sequence(Vec<Statement>),
    /// Each runs if what came before it succeeded, for `&&`, or failed, for `||`.
    AndOr(Box<Statement>, Vec<(bool, Statement)>),
    /// A condition, what runs if it holds, and what runs if it does not.
    If(Box<[Statement; 3]>),
    /// All the parts of an `if` or a `case`, any of which may run.
    Branches(Box<Statement>),
    Pipeline(Vec<Statement>),
    Subshell(Box<Statement>),
    For {
        name: String,
        values: Vec<Word>,
        body: Box<Statement>,
    },
    Function(String, Rc<Statement>),
}

pub(in crate::policy) enum Redirect {
    Read(Word),
    Write(Word),
    Append(Word),
    /// A here-document or a here-string.
    Feed(Word),
}

#[derive(Default)]
pub(in crate::policy) struct Word {
    /// The start of its source, for messages.
    pub written: Rc<str>,
    pub pieces: Vec<WordPart>,
    /// How many bytes of the text were left at its start, and at its end.
    pub from_end: (usize, usize),
}

pub(in crate::policy) enum WordPart {
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name<operator>operand}`. The operator `/` stands for any that is not followed.
    Variable {
        name: String,
        operator: &'static str,
        operand: Vec<WordPart>,
        is_quoted: bool,
    },
    Output {
        of: Statement,
        is_quoted: bool,
    },
    /// Expanded for its effects, to a value that cannot be known: arithmetic, or `<(..)`.
    Opaque(Vec<WordPart>),
    /// The `(..)` of an array's assignment.
    List(Vec<Word>),
}

impl Word {
    /// Its text, if nothing in it is quoted or expanded.
    pub(in crate::policy) fn bare(&self) -> Option<&str> {
        match &self.pieces[..] {
            [WordPart::Bare(text)] => Some(text),
            _ => None,
        }
    }

    /// Its text without what is expanded.
    pub(super) fn literal(&self) -> String {
        let parts = self.pieces.iter().map(|piece| match piece {
            WordPart::Bare(text) | WordPart::Quoted(text) => text,
            _ => "",
        });
        parts.collect()
    }
}

impl Statement {
    pub(super) fn redirected(self, redirects: Vec<Redirect>) -> Statement {
        if redirects.is_empty() { self } else { Statement::Redirected(Box::new(self), redirects) }
    }
}
