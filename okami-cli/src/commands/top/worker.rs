//! A thread that answers one question at a time, and the pace at which it is asked.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use okami_core::interruptible;

/// A keeper that is later than this is passed over for now.
const TIMEOUT: Duration = Duration::from_millis(500);

/// It does nothing unasked, so nothing piles up while the person is attached elsewhere.
pub(super) struct Worker<Question> {
    questions: Sender<Question>,
    last: Option<Question>,
    /// When the same question is worth asking again. `None` while an answer is awaited.
    due: Option<Instant>,
}

impl<Question: Clone + PartialEq + Send + 'static> Worker<Question> {
    pub(super) fn start<Answer: Send + 'static>(
        answers: &Sender<Answer>,
        mut answer: impl FnMut(Question) -> Answer + Send + 'static,
    ) -> io::Result<Worker<Question>> {
        let ((questions, asked), answers) = (mpsc::channel(), answers.clone());
        thread::Builder::new()
            .spawn(move || asked.iter().try_for_each(|one| answers.send(answer(one))).is_ok())?;
        Ok(Worker { questions, last: None, due: Some(Instant::now()) })
    }

    /// Asks `question` if it is new or due. Returns when to call again, unless an answer comes first.
    pub(super) fn ask_if_due(&mut self, question: Option<Question>) -> Option<Instant> {
        let (question, due) = (question?, self.due?);
        if Instant::now() >= due || self.last.as_ref() != Some(&question) {
            (self.last, self.due) = (Some(question.clone()), None);
            let _ = self.questions.send(question);
        }
        self.due
    }

    /// Says that its answer has come.
    pub(super) fn answered(&mut self, pause: Duration) {
        self.due = Some(Instant::now() + pause);
    }

    /// Says that its last answer is out of date.
    pub(super) fn invalidate(&mut self) {
        self.last = None;
    }
}

/// Runs `ask`, which fails with `interrupted` if it waits long for a keeper.
pub(super) fn with_timeout<T>(ask: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    interruptible(move || started.elapsed() > TIMEOUT, ask)
}
