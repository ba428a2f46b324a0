//! Which words are keywords, and which compound commands are open.

/// Past these the grammar is not asked: it recurses at each level, and can read a `case` twice.
const MAX_DEPTH: usize = 12;
const MAX_CASE_DEPTH: usize = 2;

const KEYWORDS: &[&str] = &[
    "{", "}", "begin", "case", "do", "done", "elif", "else", "end", "esac", "fi", "for",
    "function", "if", "select", "switch", "then", "until", "while",
];

/// Words after which a command starts.
const PREFIXES: &[&str] = &["!", "and", "coproc", "not", "or", "time"];

#[derive(Default)]
pub(super) struct Nesting {
    open: Vec<&'static str>,
    /// The keyword or operator before this command, and the number of words since.
    last: &'static str,
    words: usize,
    is_irregular: bool,
}

impl Nesting {
    pub(super) fn suits_the_grammar(&self) -> bool {
        !self.is_irregular && self.open.is_empty()
    }

    pub(super) fn wants_more(&self) -> bool {
        !self.open.is_empty() || self.words == 0 && matches!(self.last, "|" | "&&" | "||" | "()")
    }

    pub(super) fn is_at_command(&self) -> bool {
        self.words == 0
    }

    /// Whether a `)` here belongs to this script, rather than ending it.
    pub(super) fn takes_parenthesis(&self) -> bool {
        matches!(self.top(), "(" | "case")
    }

    /// Notes a word, and gives it back if it is a keyword here.
    pub(super) fn word(&mut self, bare: Option<&str>) -> Option<&'static str> {
        let word = bare.unwrap_or_default();
        let keyword = match (self.last, self.words, word) {
            ("for" | "select" | "case", 1, "in") => Some("in"),
            ("for", 1, "do") => Some("do"),
            ("function", 1, "{") => Some("{"),
            ("in", ..) if self.top() != "case" => None,
            ("for" | "select" | "case" | "function", ..) => None,
            (_, 0, "case") if self.top() == "switch" => None,
            (_, 0, _) => KEYWORDS.iter().copied().find(|one| *one == word),
            _ => None,
        };
        match keyword {
            Some(keyword) => self.mark(keyword),
            None if self.words == 0 && PREFIXES.contains(&word) => self.last = "",
            None => self.words += 1,
        }
        keyword
    }

    /// Notes a keyword or an operator.
    pub(super) fn mark(&mut self, mark: &'static str) {
        if mark == "\n" && self.words == 0 && matches!(self.last, "|" | "&&" | "||" | "()") {
            return;
        }
        if matches!(mark, "{" | "()") && self.top() == "function" {
            self.open.pop();
        }
        match (mark, self.top()) {
            ("if", _) if self.last == "else" => self.open.push("else if"),
            ("(" | "{" | "if" | "case" | "begin" | "switch" | "function", _) => {
                self.open.push(mark)
            }
            ("for" | "select" | "while" | "until", _) => self.open.push("loop"),
            (")", "(")
            | ("}", "{")
            | ("fi", "if" | "else if")
            | ("esac", "case")
            | ("done", "loop") => {
                self.open.pop();
            }
            (")", "case") => {}
            (")" | "}" | "fi" | "esac" | "done", _) => self.is_irregular = true,
            // In fish one `end` closes an `if` with all its `else if`s.
            ("end", _) => while self.open.pop() == Some("else if") {},
            _ => {}
        }
        self.is_irregular |= self.open.len() > MAX_DEPTH
            || matches!(mark, "begin" | "switch" | "end" | "select")
            || self.open.iter().filter(|&&open| open == "case").count() > MAX_CASE_DEPTH;
        (self.last, self.words) = (mark, 0);
    }

    fn top(&self) -> &'static str {
        self.open.last().copied().unwrap_or_default()
    }
}
