//! Looking for new secrets in files, before output that may show them is let through.

use std::time::{Duration, Instant};

use crate::redact::{Redactor, SearchScope, SecretFiles};

/// Output of this size is a flood, during which the files are not looked at before each part.
pub(super) const FLOOD_BYTES: usize = 2048;
/// The longest pause between thorough looks, while there is output.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Lookout {
    files: SecretFiles,
    /// When the next thorough look is due. Until there is output, none is.
    next_look: Option<Instant>,
    /// It knows each secret so far, for the streams of an exact job.
    pub redactor: Redactor,
}

impl Lookout {
    pub(super) fn new(files: SecretFiles, redactor: Redactor) -> Lookout {
        Lookout { files, next_look: None, redactor }
    }

    /// The secrets that are new, as far as they are sought before work on this many `bytes`. If it
    /// `has_output`, that may be of a file which has only just been written.
    pub(super) fn news(&mut self, bytes: Option<usize>, has_output: bool) -> Vec<String> {
        let started = Instant::now();
        let is_due = self.next_look.map_or(has_output, |next| started >= next && bytes.is_some());
        if !is_due && (!has_output || bytes >= Some(FLOOD_BYTES)) {
            return Vec::new();
        }
        let secrets =
            self.files.news(if is_due { SearchScope::Thorough } else { SearchScope::Near });
        if is_due {
            // Thorough looks take a fiftieth of the time at most, however many folders there are.
            self.next_look = Some(started + (started.elapsed() * 50).min(LONGEST_PAUSE));
        }
        self.redactor.learn(secrets.clone());
        secrets
    }
}
