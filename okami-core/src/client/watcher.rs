//! Snapshots of a process as it changes. Its keeper pushes them; with none, the disk is read.

use std::io;
use std::time::{Duration, Instant};

use super::connection::{Call, LATE};
use super::link::{Link, RETRY};
use super::reader::Reader;
use crate::Result;
use crate::pending::Pending;
use crate::policy::Pins;
use crate::protocol::Message;
use crate::session::{Request, Snapshot, Submission, Watch};

#[derive(Debug)]
pub(crate) struct Watcher {
    pub link: Link,
    /// The newest.
    pub snapshot: Snapshot,
    options: Watch,
    call: Option<Call>,
}

impl Watcher {
    /// Finishes with a first snapshot.
    pub(crate) fn start(link: Link, options: Watch) -> Pending<Watcher> {
        let options = Watch { command: link.command, first_after: Duration::ZERO, ..options };
        let with =
            move |call| move |(link, snapshot)| Ok(Watcher { link, snapshot, options, call });
        if !link.has_keeper() {
            return Pending::ready(
                link.with_disk().and_then(with(None)).and_then(Watcher::checked),
            );
        }
        link.ask(&Message::Request(Request::Watch(options)), LATE)
            .then(move |answer| {
                Ok(match answer {
                    Ok((call, snapshot)) => Pending::ready(with(Some(call))((link, snapshot?))),
                    Err(error) => link.fall_back(&error).map(with(None)),
                })
            })
            .map(Watcher::checked)
    }

    /// Runs a command, and finishes with the first snapshot of that.
    pub(crate) fn run(
        link: Link,
        submission: Submission,
        pins: Pins,
        options: Watch,
    ) -> Pending<Watcher> {
        let message =
            Message::Run { submission: Box::new(submission), watch: options, pins: Box::new(pins) };
        link.begin(&message, Duration::MAX).map(move |(mut link, call, snapshot)| {
            link.command = snapshot.command.as_ref().map(|command| command.id);
            Watcher { link, snapshot, options, call: Some(call) }.checked()
        })
    }

    /// Finishes with the next snapshot, which is taken at `until` if none has come. It may finish
    /// with nothing new.
    pub(crate) fn next(self, until: Instant) -> Pending<Watcher> {
        let Watcher { link, options, call, .. } = self;
        let with =
            move |call| move |(link, snapshot)| Ok(Watcher { link, snapshot, options, call });
        let Some(call) = call.filter(|call| call.send(&Message::More).is_ok()) else {
            let pause = RETRY.min(until.saturating_duration_since(Instant::now()));
            return link.reload(pause).then(move |link| Ok(Watcher::start(link, options)));
        };
        let next = call.answer(until, None).then(move |(call, answer)| {
            Ok(match answer {
                Ok(snapshot) => Pending::ready(with(Some(call))((link, snapshot?))),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    link.look(options.probe).map(with(Some(call)))
                }
                Err(error) => link.fall_back(&error).map(with(None)),
            })
        });
        next.map(Watcher::checked)
    }

    /// Refuses an agent that has lost its way to the terminal meanwhile.
    fn checked(self) -> Result<Watcher> {
        self.link.reader.iter().try_for_each(Reader::check).map(|()| self)
    }

    /// The caller of [`Watcher::run`] has the command's end, which so needs no event.
    pub(crate) fn confirm(&mut self) {
        self.call.take().into_iter().for_each(|call| call.finish(Some(&Message::Confirm)));
    }
}
