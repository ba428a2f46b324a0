//! All that a session asks of the operating system, or has it do at once.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::time::Instant;

use crate::os::Identity;
use crate::os::pty::{Activity, Discipline, Program, Termios};
use crate::os::signal::OsSignal;

/// No method blocks or touches the disk. Work that would is a [`Task`](super::Task).
///
/// The gate's proofs rest on the order of these calls, so they cannot be effects for later. On
/// pipes, only reading and signalling mean anything.
pub(crate) trait Kernel {
    /// The job's next output: 0 bytes if there is none now, and `None` once there never will be.
    fn read(&self, buffer: &mut [u8]) -> Option<usize>;
    /// Adds to the terminal's input.
    fn write(&self, bytes: &[u8]) -> io::Result<usize>;

    fn resize(&self, cols: u16, rows: u16);
    fn discipline(&self) -> Discipline;
    fn settings(&self) -> Option<Termios>;
    fn restore(&self, settings: Termios);
    /// Whether input is queued that a read would return. In doubt, there is.
    fn has_unread_input(&self) -> bool;
    fn discard_input(&self);
    /// Lets output flow again, if Ctrl-S or a program has stopped it.
    fn resume_output(&self);

    fn foreground_group(&self) -> Option<i32>;
    /// What the foreground group is doing.
    fn activity(&self) -> Activity;
    /// The processes on the terminal, oldest first.
    fn programs(&self) -> Vec<Program>;
    /// Whether `shell`, which leads the foreground group, is blocked on the terminal.
    fn shell_is_reading(&self, shell: i32) -> bool;
    /// Whether `shell` is known to be in the middle of a file.
    fn is_reading_script(&self, shell: i32) -> bool;
    /// Whether `shell` has a job that was started with none of `assignments`.
    fn has_job_without(&self, shell: i32, assignments: &[String]) -> bool;
    /// The processes that may pass on the output of `shell`, as `tee` does, and have work to do.
    /// `None` if there is no other process to look at.
    fn relays_at_work(&self, shell: i32) -> Option<Vec<i32>>;
    /// How many of the job's processes are alive.
    fn count_processes(&self) -> Option<usize>;

    /// Whoever has `pid` now.
    fn identity(&self, pid: i32) -> Option<Identity>;
    /// The name of the program that it runs, unless it has gone.
    fn program(&self, process: &Identity) -> Option<String>;
    /// What differs after each `exec`.
    fn image(&self, process: &Identity) -> Vec<u8>;
    fn arguments(&self, process: &Identity) -> Vec<String>;
    fn environment(&self, process: &Identity) -> HashMap<String, String>;
    fn working_folder(&self, pid: i32) -> Option<PathBuf>;
    fn is_stopped(&self, process: &Identity) -> bool;
    /// The living members of `group` that started after `since`.
    fn recent_in_group(&self, group: i32, since: Instant) -> Vec<Identity>;
    fn signal(&self, process: &Identity, signal: OsSignal);
    fn signal_group(&self, group: i32, signal: OsSignal) -> io::Result<()>;

    /// Fills the private file from which a shell takes its next script.
    fn set_script(&self, script: &str) -> io::Result<()>;
    /// The private file in which a shell lists its folder and its exported variables.
    fn exports(&self) -> Vec<u8>;
    fn set_exports(&self, script: &str);
    /// Lets a shell that waits for the keeper go on, with this line.
    fn answer_shell(&self, line: &str);
}
