use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const IDLE: Evidence =
    Evidence { reading: true, secret: false, bare_prompt: false, caught_up: false };

fn after(method: Method, keys: &str) -> Verdict {
    let mut arbiter = Arbiter::new(method);
    arbiter.moved(ShellPhase::Prompt);
    for byte in keys.bytes() {
        arbiter.keys(&[byte], false);
    }
    arbiter.verdict(IDLE)
}

#[test]
fn the_editor_is_asked_only_when_that_is_needed_and_harmless() {
    for keys in [
        "git comm",
        " ",
        "ab\x7f",
        "\x12",
        "\x1b",
        "\x1bk",
        "\x18",
        "\x1b[200~a\r",
        "a\r",
        "\x1b[A",
        "\x1b[200~a\x1b[201~\x03",
    ] {
        assert_eq!(after(Method::Widget, keys), Verdict::HumanTyping, "{keys:?}");
    }
    for keys in ["a\x7f", "a b\x17", "ab\x15", "ab\x01", "\x12a\x03", "\x1b[200~a\r\x1b[201~"] {
        assert_eq!(after(Method::Widget, keys), Verdict::Ask, "{keys:?}");
    }
    for reports in ["", "\x1b[I\x1b[O", "\x1b[12;40R", "\x1b[?62;4c", "\x1b[<0;3;4M"] {
        assert_eq!(after(Method::Widget, reports), Verdict::Free, "{reports:?}");
    }
}

#[test]
fn without_a_widget_only_counted_keys_prove_a_line_empty() {
    for keys in ["é\x7f", "ab cd \x17\x17", "a/b\x15"] {
        assert_eq!(after(Method::Typed, keys), Verdict::Free, "{keys:?}");
    }
    for keys in ["a/b\x17", "ab\x01\x15", "a\t\x15", "a\x04\x15"] {
        assert_eq!(after(Method::Typed, keys), Verdict::HumanTyping, "{keys:?}");
    }
}

/// A shell, with keys on their way to it and marks on their way back.
#[derive(Debug, Default)]
struct Model {
    queue: VecDeque<u8>,
    marks: VecDeque<ShellPhase>,
    line: Vec<u8>,
    cursor: usize,
    searching: bool,
    quoting: bool,
    continued: bool,
    /// A command runs, and whether it reads the terminal.
    command: Option<bool>,
}

impl Model {
    fn prompt(&mut self) {
        *self = Model {
            queue: std::mem::take(&mut self.queue),
            marks: std::mem::take(&mut self.marks),
            ..Model::default()
        };
        self.marks.push_back(ShellPhase::Prompt);
    }

    fn is_blocked(&self) -> bool {
        self.queue.is_empty() && self.command != Some(false)
    }

    fn read(&mut self, marks_commands: bool) {
        let Some(byte) = self.queue.pop_front_if(|_| self.command != Some(false)) else { return };
        match byte {
            _ if self.command.is_some() => {}
            _ if std::mem::take(&mut self.quoting) => self.insert(byte),
            b'\r' if self.line.contains(&b'"') => {
                (self.line, self.cursor, self.searching, self.continued) =
                    (Vec::new(), 0, false, true);
                self.marks.push_back(ShellPhase::Continuation);
            }
            b'\r' if self.line.is_empty() => self.prompt(),
            b'\r' => {
                // One that reads may be a builtin, so that the shell itself is what blocks.
                self.command = Some(self.line.contains(&b'r'));
                self.marks.extend(marks_commands.then_some(ShellPhase::Command));
            }
            0x7f if self.cursor > 0 => {
                self.cursor -= 1;
                self.line.remove(self.cursor);
            }
            0x7f => {}
            0x15 => drop(self.line.drain(..std::mem::take(&mut self.cursor))),
            0x01 => self.cursor = 0,
            0x10 => self.insert(b'h'),
            0x12 => self.searching = true,
            0x16 => self.quoting = true,
            _ => self.insert(byte),
        }
    }

    fn insert(&mut self, byte: u8) {
        self.line.insert(self.cursor, byte);
        self.cursor += 1;
    }
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Key(u8),
    ShellReads,
    CommandEnds,
    MarkArrives,
    Request,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => prop::sample::select(&b"aar \"\r\r\r\r\x7f\x7f\x15\x15\x03\x03\x01\x10\x12\x16"[..]).prop_map(Step::Key),
        8 => Just(Step::ShellReads),
        2 => Just(Step::CommandEnds),
        2 => Just(Step::MarkArrives),
        4 => Just(Step::Request),
    ]
}

/// Plays `steps`, checks each request that gets through, and returns how many did.
fn play(method: Method, steps: &[Step]) -> usize {
    let (mut shell, mut arbiter, mut admitted) = (Model::default(), Arbiter::new(method), 0);
    shell.prompt();
    for &step in steps {
        match step {
            Step::Key(byte) => {
                shell.marks.drain(..).for_each(|phase| arbiter.moved(phase));
                let blocked = shell.is_blocked();
                arbiter.keys(&[byte], blocked);
                // A command that is blocked in a read gets the key before it can end.
                shell.queue.extend((!blocked || shell.command.is_none()).then_some(byte));
                if byte == 0x03 {
                    shell.queue.clear();
                    shell.prompt();
                }
            }
            Step::ShellReads => shell.read(method == Method::Widget),
            Step::CommandEnds if shell.command.is_some() => shell.prompt(),
            Step::CommandEnds => {}
            Step::MarkArrives => {
                shell.marks.pop_front().into_iter().for_each(|phase| arbiter.moved(phase))
            }
            Step::Request => {
                shell.marks.drain(..).for_each(|phase| arbiter.moved(phase));
                let bare_prompt = !shell.searching && shell.cursor == 0;
                let verdict =
                    arbiter.verdict(Evidence { reading: shell.is_blocked(), bare_prompt, ..IDLE });
                if matches!(verdict, Verdict::Free | Verdict::Ask) {
                    let at_plain_prompt = shell.command.is_none()
                        && !(shell.searching || shell.quoting || shell.continued);
                    assert!(at_plain_prompt && shell.queue.is_empty(), "{shell:?}");
                    assert!(shell.line.is_empty() || verdict == Verdict::Ask, "{shell:?}");
                    if shell.line.is_empty() {
                        arbiter.command_started();
                        shell.command = Some(admitted % 2 == 0);
                        admitted += 1;
                    } else {
                        arbiter.editor_answered(false);
                    }
                }
            }
        }
    }
    admitted
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_goes_in_unless_the_prompt_is_free_and_ctrl_c_always_frees_it(steps in prop::collection::vec(step(), 0..60)) {
        for method in [Method::Widget, Method::Typed] {
            let then_freed = [&steps[..], &[Step::Key(0x03), Step::Request]].concat();
            prop_assert_eq!(play(method, &then_freed), play(method, &steps) + 1);
        }
    }
}

#[test]
fn a_quoted_enter_typed_ahead_does_not_close_a_search() {
    let keys = b"\ra\x12\x16\r".map(Step::Key);
    assert_eq!(
        play(Method::Widget, &[&keys[..], &[Step::ShellReads; 5], &[Step::Request]].concat()),
        0
    );
}
