//! The connections that a workspace keeps open between its calls.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::os;
use crate::protocol::FrameReader;

const MOST_IDLE: usize = 8;

#[derive(Debug, Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<Vec<Idle>>>);

/// A connection with no request under way.
#[derive(Debug)]
pub(super) struct Idle {
    /// That of the keeper's record.
    pub folder: PathBuf,
    /// [`os::forks`] when it was made. A fork's copy would hide this process's death from the keeper.
    pub forks: u64,
    pub socket: Arc<UnixStream>,
    pub frames: FrameReader,
    pub last_request: u64,
}

impl Pool {
    pub(super) fn take(&self, folder: &Path) -> Option<Idle> {
        // In a fork, the lock may be held for good.
        let mut idle = self.0.try_lock()?;
        idle.retain(|one| one.forks == os::forks());
        idle.extract_if(.., |one| one.folder == folder).next()
    }

    pub(super) fn put(&self, connection: Idle) {
        let Some(mut idle) = self.0.try_lock() else { return };
        if idle.len() == MOST_IDLE {
            idle.remove(0);
        }
        idle.push(connection);
    }
}
