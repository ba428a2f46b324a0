//! A workspace's way to its store, which outlasts a move and the loss of `.okami`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::abandoned::{self, AbandonedStore};
use super::approvals::Approvals;
use super::events::{self, EventReader};
use super::folder::{Folder, LoadError, Stored};
use super::history::{self, HistoryLine, Sought};
use super::index::Index;
use super::journal::Topic;
use super::layout::Layout;
use super::sweep::{self, Leftover};
use super::watch::EventWatch;
use super::workspace_folder::{Inode, WorkspaceFolder};
use super::writer::Draft;
use super::{
    accepted, canvas, files, graph, isolation_files, links, locate, migrate, orphans,
    schedule_events,
};
use crate::graph::{Access, Document, Placement};
use crate::model::{Actor, Event, EventCursor, EventKind, ProcessId};
use crate::os::lock;
use crate::os::log_failure;
use crate::schedule::{Ledger, Schedule};
use crate::settings::Settings;
use crate::{Error, Result, pending};

/// How long to wait for another process that is making or migrating the store.
const SETUP_TIMEOUT: Duration = Duration::from_secs(60);

/// The store of one workspace, which need not exist yet. It is cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Store(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    workspace: WorkspaceFolder,
    states: Vec<PathBuf>,
    /// A keeper only finds the store. It never writes to the workspace, which may be on its way out.
    is_keeper: bool,
    /// The store, and where the workspace was when it was found.
    found: Mutex<Option<(Layout, PathBuf, Inode)>>,
    /// When to look for dead keepers next.
    next_settling: Mutex<Instant>,
    graph: graph::Cache,
}

impl Store {
    /// For a host. `workspace` has no link in it.
    pub(crate) fn open(workspace: &Path) -> io::Result<Store> {
        Store::new(workspace, locate::state_folders(), false)
    }

    /// For a host, with the store in `state` and not in the user's own folder.
    pub(crate) fn open_in(workspace: &Path, state: PathBuf) -> io::Result<Store> {
        Store::new(workspace, vec![state], false)
    }

    /// For a keeper, whose host has called [`Store::prepare`]. It makes the workspace this
    /// process's working folder, by which others tell a workspace that has moved from its copy.
    pub(crate) fn for_keeper(workspace: &Path) -> Result<Store> {
        let failed = |error| Error::io(format_args!("open {}", workspace.display()), error);
        std::env::set_current_dir(workspace).map_err(failed)?;
        Store::new(workspace, locate::state_folders(), true).map_err(failed)
    }

    fn new(workspace: &Path, states: Vec<PathBuf>, is_keeper: bool) -> io::Result<Store> {
        Ok(Store(Arc::new(Shared {
            workspace: WorkspaceFolder::open(workspace)?,
            states,
            is_keeper,
            found: Mutex::default(),
            next_settling: Mutex::new(Instant::now()),
            graph: graph::Cache::default(),
        })))
    }

    /// Whether `folder` has a store, though its `.okami` may have been deleted.
    pub(crate) fn is_in_use(folder: &Path) -> bool {
        folder.join(links::NAME).join("processes").symlink_metadata().is_ok()
            || matches!(locate::find(folder, &locate::state_folders()), Ok(Some(_)))
    }

    /// Where the workspace is now or, if it has been deleted, where it last was.
    pub(crate) fn workspace(&self) -> &Path {
        self.position().map_or_else(|| self.0.workspace.last_path(), |(path, _)| path)
    }

    pub(super) fn workspace_is_deleted(&self) -> bool {
        self.position().is_none()
    }

    /// A deleted workspace is followed by the folder that took over its store, as after a move across
    /// file systems. For a host, it is else followed by a new folder at the same path.
    fn position(&self) -> Option<(&Path, Inode)> {
        let folder = &self.0.workspace;
        folder.now().or_else(|| {
            let layout = self.last_found();
            let heir = locate::describe(&layout).ok().flatten();
            let heir = heir.and_then(|description| locate::workspace_of(&layout, &description));
            folder.replace(heir.or((!self.0.is_keeper).then(|| folder.last_path().to_owned()))?)
        })
    }

    fn last_found(&self) -> Layout {
        self.0.found.lock().as_ref().map_or_else(Layout::absent, |found| found.0.clone())
    }

    /// The store as it was last found, for the many reads of one call.
    fn known(&self) -> io::Result<Layout> {
        Some(self.last_found())
            .filter(|known| !known.is_absent())
            .map_or_else(|| self.locate(false), Ok)
    }

    /// Finds the store anew if anything has changed. With `create`, it makes one if there is none.
    fn locate(&self, create: bool) -> io::Result<Layout> {
        let Some((path, inode)) = self.position() else {
            let deleted = io::Error::new(io::ErrorKind::NotFound, "the workspace has been deleted");
            return if create { Err(deleted) } else { Ok(self.last_found()) };
        };
        let known = self.0.found.lock().clone();
        let known = known
            .filter(|(layout, at, was)| (&**at, *was) == (path, inode) && locate::exists(layout));
        let layout = match known {
            Some((layout, ..)) if self.0.is_keeper || links::lead_to(path, &layout) => {
                return Ok(layout);
            }
            Some((layout, ..)) => Some(layout),
            None => locate::find(path, &self.0.states)?,
        };
        let layout = match layout {
            layout if self.0.is_keeper => layout,
            Some(layout) if links::lead_to(path, &layout) => Some(layout),
            None if !create && !links::folder(path).is_some_and(|own| migrate::is_due(&own)) => {
                None
            }
            layout => Some(self.set_up(path, layout)?),
        };
        *self.0.found.lock() = layout.clone().map(|layout| (layout, path.to_owned(), inode));
        Ok(layout.unwrap_or_else(Layout::absent))
    }

    /// Makes the store if none was `found`, moves what `.okami` holds into it, and leaves the links.
    fn set_up(&self, path: &Path, found: Option<Layout>) -> io::Result<Layout> {
        let (states, writable) = (&self.0.states, links::writable_folder(path));
        let lock = writable.as_ref().map(|own| {
            links::ignore_in_git(own).and_then(|()| files::open_or_create(&own.join("lock")))
        });
        // The workspace's own lock is the one that hosts with different homes share.
        let lock = lock.and_then(|lock| log_failure("write to .okami", lock));
        let writable = writable.filter(|_| lock.is_some());
        let own = links::folder(path);
        let lock = match (lock, found) {
            (Some(lock), _) => lock,
            (None, Some(found))
                if found.migrated().exists()
                    || !own.as_deref().is_some_and(migrate::has_records) =>
            {
                return Ok(found);
            }
            (None, _) => files::open_or_create(&locate::writable_state(states)?.join("lock"))?,
        };
        let locked = lock::lock(&lock, lock::LockMode::Exclusive, SETUP_TIMEOUT)?;
        let locked = locked.ok_or_else(|| io::Error::other("another process is setting it up"))?;
        let (layout, made_in) = match locate::find(path, states)? {
            Some(layout) => (layout, None),
            None => {
                let state = locate::writable_state(states)?;
                (locate::create(path, &state)?, Some(state))
            }
        };
        own.map_or(Ok(()), |own| migrate::run(&own, &layout, writable.is_some()))?;
        if let Some(own) = writable {
            log_failure("restore the links in .okami", links::restore(&own, &layout));
        }
        drop(locked);
        if let Some(state) = made_in {
            log_failure("remove abandoned stores", abandoned::prune(&state));
        }
        Ok(layout)
    }

    /// What every call begins with: it finds the store, restores the links, and sees to the jobs
    /// of keepers that have died.
    fn enter(&self, create: bool) -> io::Result<Layout> {
        let layout = self.locate(create)?;
        if !self.0.is_keeper
            && !layout.is_absent()
            && Instant::now() >= *self.0.next_settling.lock()
        {
            self.settle(&layout)?;
        }
        Ok(layout)
    }

    fn settle(&self, layout: &Layout) -> io::Result<()> {
        let started = Instant::now();
        let workspace = self.0.workspace.last_path();
        if migrate::has_waiting(&workspace.join(links::NAME))
            && let Some(own) = links::writable_folder(workspace)
        {
            log_failure("move records out of .okami", migrate::collect(&own, layout));
        }
        orphans::settle(layout, &mut Index::open(layout)?)?;
        // So a host that calls without pause spends a fiftieth of its time on this at most.
        let pause = (started.elapsed() * 50).min(Duration::from_millis(100));
        *self.0.next_settling.lock() = started + pause;
        Ok(())
    }

    /// Begins a call that only loads records by their ids.
    pub(crate) fn refresh(&self) -> io::Result<()> {
        self.enter(false).map(drop)
    }

    /// Makes the store, if there is none.
    pub(crate) fn prepare(&self) -> io::Result<()> {
        let layout = self.enter(true)?;
        log_failure("link to the store", locate::anchor(&layout, self.workspace(), &self.0.states));
        Ok(())
    }

    /// The store's folder, if it has been made.
    pub(crate) fn path(&self) -> Option<PathBuf> {
        Some(self.last_found()).filter(|found| !found.is_absent()).map(|found| found.root().into())
    }

    /// The folders in which a store is looked for or made, best first.
    pub(crate) fn state_folders(&self) -> &[PathBuf] {
        &self.0.states
    }

    pub(crate) fn error(&self, cause: io::Error) -> Error {
        match self.path() {
            Some(path) => Error::io(format_args!("use the store {}", path.display()), cause),
            None => {
                Error::io(format_args!("use the store of {}", self.workspace().display()), cause)
            }
        }
    }

    /// The folder of the files that isolated jobs are shown.
    pub(crate) fn isolation_files(&self) -> io::Result<PathBuf> {
        isolation_files::ensure(&self.known()?)
    }

    /// The folders in which no confined job may write: the one that has this store, and the user's own.
    pub(crate) fn protected_folders(&self) -> Vec<PathBuf> {
        let own = self.0.states.iter().filter(|state| !locate::is_shared(state));
        let around = self.path().and_then(|store| Some(store.parent()?.to_owned()));
        own.filter_map(|state| state.canonicalize().ok()).chain(around).collect()
    }

    /// What the files say, less all that is looser than the person has accepted. With `remember`,
    /// whatever they have tightened goes on holding once they no longer say so.
    pub(crate) fn settings(&self, remember: bool) -> Result<Settings> {
        let (workspace, layout) = (self.workspace(), self.known().map_err(|it| self.error(it))?);
        let files = Settings::load(workspace)?;
        let accepted = accepted::read(&layout, workspace)?;
        let settings = files.hold_to(&accepted);
        if remember && settings.sandbox != accepted {
            let saved = self.layout(true).and_then(|layout| accepted::tighten(&layout, workspace));
            log_failure("remember the settings", saved);
        }
        Ok(settings)
    }

    /// Accepts what the files say, and returns what that has loosened.
    pub(crate) fn trust_settings(&self) -> Result<Vec<String>> {
        accepted::trust(&self.layout(true)?, self.workspace())
    }

    /// With `create`, it makes the store if there is none.
    pub(crate) fn approvals(&self, create: bool) -> Result<Approvals> {
        self.layout(create).map(Approvals)
    }

    pub(crate) fn index(&self) -> io::Result<Index> {
        Index::open(&self.enter(false)?)
    }

    /// Every record's id, in no order. It takes longer the more there are.
    pub(crate) fn ids(&self) -> io::Result<Vec<ProcessId>> {
        self.enter(false)?.ids()
    }

    pub(crate) fn folder(&self, id: &ProcessId) -> Folder {
        self.known().unwrap_or_else(|_| Layout::absent()).folder(id)
    }

    pub(crate) fn load(&self, id: &ProcessId) -> Result<Stored, LoadError> {
        self.known()?.load(id)
    }

    /// The outer error is this process's, and says nothing of the record, which must not be passed over.
    pub(crate) fn try_load(&self, id: &ProcessId) -> io::Result<Result<Stored, LoadError>> {
        self.known()?.try_load(id)
    }

    /// The first step of making a record. It refuses a name that a running process has.
    pub(crate) fn draft(&self, name: Option<&str>) -> Result<Draft> {
        let layout = self.locate(false).map_err(|error| self.error(error))?;
        match layout.is_absent() {
            true => Err(self.error(io::Error::other("it has been deleted"))),
            false => Draft::new(layout, name),
        }
    }

    /// Removes a process in one step, as readers see it. `false` if someone else was first.
    pub(crate) fn remove(&self, id: &ProcessId) -> io::Result<bool> {
        sweep::remove(&self.known()?, id)
    }

    /// Takes the records that have been removed out of the index and the journal.
    pub(crate) fn forget_removed(&self) -> io::Result<()> {
        let layout = self.known()?;
        Index::mark_stale(&layout)?;
        Index::open(&layout).and_then(|_| events::compact(&layout))
    }

    pub(crate) fn leftovers(&self) -> io::Result<Vec<Leftover>> {
        sweep::leftovers(&self.enter(false)?)
    }

    /// This user's stores whose workspaces have gone or, with `expired`, went long ago.
    pub(crate) fn abandoned(&self, expired: bool) -> io::Result<Vec<AbandonedStore>> {
        let find = if expired { abandoned::expired } else { abandoned::find };
        let own = self.0.states.iter().filter(|state| locate::is_own(state));
        let found: io::Result<Vec<_>> = own.map(|state| find(state)).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    /// The events of `actor` after `cursor`, and whether a watch would miss some that come later.
    /// With `settle`, it looks for dead keepers however lately that was done.
    pub(crate) fn events(
        &self,
        actor: &Actor,
        cursor: EventCursor,
        settle: bool,
    ) -> io::Result<(EventReader, bool)> {
        let layout = if settle { self.locate(false) } else { self.enter(false) }?;
        if settle && !layout.is_absent() {
            self.settle(&layout)?;
        }
        let must_poll = orphans::collect_events(&layout)? || !crate::os::FileWatch::HEARS_CLOSING;
        Ok((EventReader::new(layout, actor.clone(), cursor), must_poll))
    }

    /// A watch for new events: `known` if that still serves, or one that other calls share. `None`
    /// if the kernel has none left for this user.
    pub(crate) fn watch(
        &self,
        known: Option<Arc<EventWatch>>,
    ) -> io::Result<Option<Arc<EventWatch>>> {
        let layout = self.locate(true)?;
        if let Some(known) = known.filter(|known| known.covers(&layout)) {
            return Ok(Some(known));
        }
        let make = || {
            Index::open(&layout)?.running()?;
            events::ensure_journal(&layout)?;
            EventWatch::new(layout.clone()).map(Arc::new)
        };
        let key = layout.root().to_string_lossy();
        let watch = pending::shared(&key, |watch: &EventWatch| watch.covers(&layout), make);
        Ok(log_failure("watch for events", watch))
    }

    /// Something that this store keeps when its workspace is moved, and that of a copy has not.
    pub(crate) fn fingerprint(&self) -> String {
        self.known().map(|layout| graph::fingerprint(&layout)).unwrap_or_default()
    }

    fn layout(&self, create: bool) -> Result<Layout> {
        self.enter(create).map_err(|error| self.error(error))
    }

    pub(crate) fn graph(&self) -> Result<Document> {
        self.0.graph.read(&self.layout(false)?).map(Arc::unwrap_or_clone)
    }

    /// Refuses what the graph does not let `actor` do in a terminal. The person needs no graph, so
    /// one that is damaged locks out only agents.
    pub(crate) fn admit(
        &self,
        actor: &Actor,
        terminal: &str,
        owner: &Actor,
        access: Access,
    ) -> Result<()> {
        if *actor == Actor::Human {
            return Ok(());
        }
        let layout = self.known().map_err(|error| self.error(error))?;
        self.0.graph.read(&layout)?.reach(actor).admit(terminal, owner, access)
    }

    /// Nothing is stored if `edit` fails.
    pub(crate) fn edit_graph<T>(&self, edit: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
        graph::edit(&self.layout(true)?, self.workspace(), edit)
    }

    pub(crate) fn canvas(&self) -> Result<BTreeMap<String, Placement>> {
        Ok(canvas::read(&self.layout(false)?))
    }

    pub(crate) fn edit_canvas(
        &self,
        edit: impl FnOnce(&mut BTreeMap<String, Placement>),
    ) -> Result<()> {
        canvas::edit(&self.layout(true)?, edit)
    }

    pub(crate) fn ledger(&self, schedule: &Schedule) -> Result<Ledger> {
        graph::ledger(&self.layout(false)?, schedule)
    }

    pub(crate) fn edit_ledger<T>(
        &self,
        schedule: &Schedule,
        edit: impl FnOnce(&mut Ledger) -> T,
    ) -> Result<T> {
        graph::edit_ledger(&self.layout(false)?, schedule, edit)
    }

    /// Gives agents an event of this `kind`. With none, it only wakes those that wait.
    pub(crate) fn add_schedule_event(
        &self,
        schedule: &Schedule,
        kind: Option<EventKind>,
    ) -> Result<()> {
        let (layout, id) = (self.layout(false)?, schedule.short_id());
        let save = |key| {
            let Some(kind) = kind.clone() else { return Ok(()) };
            let (id, at, cursor) = (id.clone(), Timestamp::now(), EventCursor(key));
            let event = Event { kind, id, name: None, at, cursor };
            graph::edit_ledger(&layout, schedule, |it| it.add_event(event))
                .map_err(io::Error::other)
        };
        events::add_elsewhere(&layout, (&id, Topic::Schedule), &Actor::Human, save)
            .map_err(|error| self.error(error))
    }

    /// Says that `agent` waits for events, until the file is closed.
    pub(crate) fn listen(&self, agent: &Actor) -> io::Result<File> {
        schedule_events::listen(&self.known()?, agent)
    }

    pub(crate) fn is_listening(&self, agent: &Actor) -> bool {
        self.known().and_then(|it| schedule_events::is_listening(&it, agent)).unwrap_or(false)
    }

    pub(crate) fn add_history(&self, line: &HistoryLine) -> Result<()> {
        let layout = if self.0.is_keeper { self.known() } else { self.enter(true) };
        layout.and_then(|layout| history::add(&layout, line)).map_err(|error| self.error(error))
    }

    /// The newest lines that are `sought` and that `wanted` accepts, newest first.
    pub(crate) fn history(
        &self,
        sought: &Sought,
        wanted: &dyn Fn(&HistoryLine) -> bool,
    ) -> Result<Vec<HistoryLine>> {
        history::read(&self.layout(false)?, sought, wanted).map_err(|error| self.error(error))
    }

    pub(crate) fn remove_ledger(&self, schedule: &Schedule) {
        let path = graph::ledger_path(&self.last_found(), schedule);
        log_failure("remove a schedule's history", files::remove(&path));
    }
}
