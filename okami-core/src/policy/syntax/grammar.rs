//! Tokens to a tree, by brush-parser's grammar for bash.
//!
//! The grammar sees a word only as `#` and its index, so nothing that a command holds can slow it.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand};
use brush_parser::{ParserOptions, SourceSpan};

use super::tree::{Redirect, Statement, Token, Word};

/// The grammar takes hundreds of bytes a token.
const MAX_TOKENS: usize = 20_000;

pub(super) fn parse(tokens: &[Token]) -> Option<ast::Program> {
    if tokens.len() > MAX_TOKENS {
        return None;
    }
    let span = SourceSpan::default();
    let operator = |text: &str| brush_parser::Token::Operator(text.into(), span.clone());
    let word = |text: String| brush_parser::Token::Word(text, span.clone());
    let mut input = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Keyword(keyword) => input.push(word(keyword.to_string())),
            Token::Operator("()") => input.extend([operator("("), operator(")")]),
            // Without the newline, two subshells that open together would be taken for arithmetic.
            Token::Operator("(") if matches!(tokens.get(index + 1), Some(Token::Operator("("))) => {
                input.extend([operator("("), operator("\n")]);
            }
            Token::Operator(text) => input.push(operator(text)),
            Token::Word(_) => input.push(word(format!("#{index}"))),
            Token::Redirect(_) => input.extend([operator("<<<"), word(format!("#{index}"))]),
        }
    }
    brush_parser::parse_tokens(&input, &ParserOptions::default()).ok()
}

/// Puts the tokens' words into what [`parse`] made of them.
pub(super) fn tree(program: &ast::Program, tokens: Vec<Token>) -> Statement {
    Builder(tokens.into_iter().map(Some).collect()).lists(&program.complete_commands)
}

struct Builder(Vec<Option<Token>>);

impl Builder {
    fn take(&mut self, index: &str) -> Option<Token> {
        self.0.get_mut(index.strip_prefix('#')?.parse::<usize>().ok()?)?.take()
    }

    fn word(&mut self, index: &str) -> Word {
        match self.take(index) {
            Some(Token::Word(word)) => word,
            _ => Word::default(),
        }
    }

    fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a ast::Word>) -> Vec<Word> {
        words.into_iter().map(|word| self.word(&word.value)).collect()
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Option<Redirect> {
        let ast::IoRedirect::HereString(_, index) = redirect else { return None };
        match self.take(&index.value)? {
            Token::Redirect(redirect) => Some(redirect),
            _ => None,
        }
    }

    fn lists<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) -> Statement {
        let mut nodes = Vec::new();
        for item in lists.into_iter().flat_map(|list| &list.0) {
            let first = self.pipeline(&item.0.first);
            let rest = item.0.additional.iter().map(|next| match next {
                ast::AndOr::And(pipeline) => (true, self.pipeline(pipeline)),
                ast::AndOr::Or(pipeline) => (false, self.pipeline(pipeline)),
            });
            let rest: Vec<_> = rest.collect();
            let node =
                if rest.is_empty() { first } else { Statement::AndOr(Box::new(first), rest) };
            nodes.push(match item.1 {
                ast::SeparatorOperator::Sequence => node,
                ast::SeparatorOperator::Async => Statement::Subshell(Box::new(node)),
            });
        }
        Statement::Sequence(nodes)
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Statement {
        match &pipeline.seq[..] {
            [only] => self.command(only),
            all => Statement::Pipeline(all.iter().map(|command| self.command(command)).collect()),
        }
    }

    fn command(&mut self, command: &ast::Command) -> Statement {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => self.compound(compound, redirects),
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                let name = self.word(&fname.value).written.to_string();
                Statement::Function(name, Rc::new(self.compound(&body.0, &body.1)))
            }
            // The lexer makes a simple command of `[[ ]]`.
            ast::Command::ExtendedTest(..) => Statement::Text(Vec::new()),
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Statement {
        let (mut words, mut redirects) = (self.words(&simple.word_or_name), Vec::new());
        let before = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        for item in before.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                Item::Word(word) => words.push(self.word(&word.value)),
                Item::IoRedirect(redirect) => redirects.extend(self.redirect(redirect)),
                // To the lexer both are words.
                Item::AssignmentWord(..) | Item::ProcessSubstitution(..) => {}
            }
        }
        Statement::Simple(words).redirected(redirects)
    }

    fn compound(
        &mut self,
        compound: &CompoundCommand,
        redirects: &Option<ast::RedirectList>,
    ) -> Statement {
        let node = match compound {
            CompoundCommand::BraceGroup(group) => self.lists([&group.list]),
            CompoundCommand::Subshell(group) => {
                Statement::Subshell(Box::new(self.lists([&group.list])))
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.lists([&clause.0, &clause.1.list])
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten();
                let others = others.flat_map(|other| other.condition.iter().chain([&other.body]));
                let parts = [
                    self.lists([&clause.condition]),
                    self.lists([&clause.then]),
                    self.lists(others),
                ];
                Statement::Branches(Box::new(Statement::If(Box::new(parts))))
            }
            CompoundCommand::ForClause(clause) => Statement::For {
                name: self.word(&clause.variable_name).written.to_string(),
                values: self.words(clause.values.iter().flatten()),
                body: Box::new(self.lists([&clause.body.list])),
            },
            CompoundCommand::CaseClause(clause) => {
                let patterns = clause.cases.iter().flat_map(|case| &case.patterns);
                let words =
                    Statement::Text(self.words([&clause.value].into_iter().chain(patterns)));
                let lists = self.lists(clause.cases.iter().flat_map(|case| &case.cmd));
                Statement::Sequence(vec![words, Statement::Branches(Box::new(lists))])
            }
            // The lexer makes plain words of `((..))` and `coproc`.
            CompoundCommand::Arithmetic(_)
            | CompoundCommand::ArithmeticForClause(_)
            | CompoundCommand::Coprocess(_) => Statement::Text(Vec::new()),
        };
        let redirects = redirects.iter().flat_map(|list| &list.0);
        node.redirected(redirects.filter_map(|redirect| self.redirect(redirect)).collect())
    }
}
