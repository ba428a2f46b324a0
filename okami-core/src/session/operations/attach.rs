//! Sending a viewer what it has to draw, until the job ends.

use std::mem::take;
use std::time::{Duration, Instant};

use super::operation::{Context, Operation, Progress};
use crate::session::effect::{Answer, Effect, Repaint};
use crate::session::step::{Step, wait, wait_until};
use crate::session::viewers;

/// A viewer that cannot take the output as it is gets repaints, this often at most.
const FRAME: Duration = Duration::from_millis(40);

#[derive(Default)]
pub(in crate::session) struct Attach {
    next_frame: Option<Instant>,
}

impl Operation for Attach {
    fn is_urgent(&self) -> bool {
        true
    }

    fn step(&mut self, Context { console, caller, mailbox, .. }: &mut Context) -> Step<Progress> {
        let (display, has_ended) = (&mut *console.display, console.status.state.has_ended());
        let (screen_size, cursor) = (display.size().unwrap_or_default(), display.cursor());
        let Some(viewer) = display.viewers.get(caller) else { return wait() };
        let viewers::Attach { size, redacted, .. } = viewer.options;
        // An agent's viewer asks the graph again after each frame.
        viewer.needs_repaint |= take(&mut mailbox.graph_changed) && redacted;
        let has_news = viewer.needs_repaint
            || viewer.needs_bell
            || viewer.notice.is_due
            || !viewer.backlog.is_empty();
        if has_news && (has_ended || !mailbox.is_behind) {
            if redacted || size != screen_size {
                if let Some(at) = self.next_frame.filter(|&at| console.now < at && !has_ended) {
                    return wait_until(at);
                }
                self.next_frame = Some(console.now + FRAME);
            }
            let (caller, backlog) = (caller.clone(), take(&mut viewer.backlog));
            let (screen, is_repaint) = (display.decoder.screen(), take(&mut viewer.needs_repaint));
            let effect = if is_repaint && redacted {
                let live = display.decoder.live_text(true);
                let repaint = Repaint { caller, live, cursor, screen_size, viewer_size: size };
                Effect::Repaint(Box::new(repaint))
            } else {
                let repaint = screen
                    .filter(|_| is_repaint)
                    .map(|it| viewers::fit(it.dump(), screen_size, size));
                // Fitted to another size, the screen's blank cells are elsewhere.
                let mut bytes = viewer.notice.around(
                    repaint.unwrap_or(backlog),
                    screen.filter(|_| size == screen_size),
                    size.0,
                );
                bytes.extend(take(&mut viewer.needs_bell).then_some(b'\x07'));
                Effect::Draw(caller, bytes)
            };
            display.emit(effect);
            mailbox.is_behind = true;
        }
        if has_ended { Ok(Progress::Done(Answer::default())) } else { wait() }
    }

    fn outlives_caller(&self) -> bool {
        false
    }
}
