use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use okami_core::{Error, List, Session, Workspace};
use serde_json::{Value, json};

pub(crate) const OKAMI: &str = env!("CARGO_BIN_EXE_okami");
pub(crate) const DEADLINE: Duration = Duration::from_secs(60);

/// A workspace of its own, in which nothing is left running.
pub(crate) struct Scratch {
    pub(crate) human: Workspace,
    pub(crate) agent: Workspace,
    _folder: tempfile::TempDir,
}

pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

pub(crate) fn run(command: &mut Command) -> Ran {
    let done = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: done.status.code().unwrap_or(-1), out: text(done.stdout), err: text(done.stderr) }
}

impl Scratch {
    pub(crate) fn new() -> Scratch {
        Scratch::within("w")
    }

    /// With `OKAMI_TEST_REMOTE`, the start of an address that leads to this machine, its handles are
    /// remote ones.
    pub(crate) fn within(subfolder: &str) -> Scratch {
        let mut s = Scratch::local(subfolder);
        if let Ok(host) = std::env::var("OKAMI_TEST_REMOTE") {
            s.human = Workspace::remote(&format!("{host}{}", s.root().display())).unwrap();
            s.agent = s.human.agent("agent").unwrap();
        }
        s
    }

    pub(crate) fn local(subfolder: &str) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join(subfolder);
        std::fs::create_dir_all(&root).unwrap();
        let human = Workspace::open(root).unwrap().with_keeper(OKAMI);
        Scratch { agent: human.agent("agent").unwrap(), human, _folder: folder }
    }

    pub(crate) fn root(&self) -> &Path {
        self.human.root()
    }

    pub(crate) fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.root().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Writes `okami.yaml`, and trusts it if that loosens anything.
    pub(crate) fn settle_on(&self, settings: impl AsRef<[u8]>) {
        self.write("okami.yaml", settings);
        if self.human.settings().is_ok_and(|settings| !settings.untrusted.is_empty()) {
            self.human.trust_settings().unwrap();
        }
    }

    pub(crate) fn folder_of(&self, id: &str) -> PathBuf {
        self.root().join(".okami/processes").join(id)
    }

    /// The store's folder, once there is one.
    pub(crate) fn store(&self) -> PathBuf {
        store_of(self.root()).unwrap()
    }

    /// A program to run in the workspace, knowing nothing of any Okami that the tests run under.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("OKAMI", OKAMI).stdin(Stdio::null());
        for name in
            ["OKAMI_AGENT", "OKAMI_SANDBOX", "OKAMI_WORKSPACE", "OKAMI_KEEPER", "CLICOLOR_FORCE"]
        {
            command.env_remove(name);
        }
        command
    }

    pub(crate) fn okami(&self, args: &[&str]) -> Ran {
        run(self.command(OKAMI).args(args))
    }

    /// Runs a bash script, in which `$OKAMI` is the binary.
    pub(crate) fn bash(&self, script: &str) -> Ran {
        run(self.command("bash").args(["-c", script]))
    }

    /// Runs a bash script on a terminal of 80 by 24.
    pub(crate) fn terminal(&self, script: &str) -> Session {
        let script = format!("unset OKAMI_AGENT OKAMI_WORKSPACE NO_COLOR; {script}");
        Session::builder(script).cwd(self.root()).env("OKAMI", OKAMI).size(80, 24).spawn().unwrap()
    }

    #[track_caller]
    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Value {
        self.agent.call(tool, arguments).unwrap()
    }

    #[track_caller]
    pub(crate) fn refusal(&self, tool: &str, arguments: Value) -> Error {
        self.agent.call(tool, arguments).unwrap_err()
    }

    #[track_caller]
    pub(crate) fn start(&self, arguments: Value) -> String {
        text(&self.call("process_start", arguments)["id"]).to_owned()
    }

    #[track_caller]
    pub(crate) fn poll(&self, id: &str) -> Value {
        self.call("process_poll", json!({"id": id}))
    }

    /// Waits, and demands that the wait ends for this `reason`.
    #[track_caller]
    pub(crate) fn wait(&self, id: &str, reason: &str, mut more: Value) -> Value {
        (more["id"], more["timeout"]) = (id.into(), DEADLINE.as_secs().into());
        let result = self.call("process_wait", more);
        assert_eq!(result["reason"], reason, "{result}");
        result
    }

    #[track_caller]
    pub(crate) fn exited(&self, id: &str) -> Value {
        self.wait(id, "exited", json!({}))
    }

    /// The line that matched.
    #[track_caller]
    pub(crate) fn matched(&self, id: &str, pattern: &str) -> String {
        text(&self.wait(id, "matched", json!({"pattern": pattern}))["line"]).to_owned()
    }

    pub(crate) fn log(&self, id: &str) -> String {
        let page =
            self.call("process_log", json!({"id": id, "limit": 1 << 30, "max_chars": 1 << 30}));
        text(&page["text"]).to_owned()
    }

    /// The agent's events so far.
    pub(crate) fn events(&self) -> Vec<Value> {
        let page =
            self.call("events_wait", json!({"timeout": 0, "limit": 10_000, "max_chars": 1 << 30}));
        page["events"].as_array().unwrap().clone()
    }

    /// Kills the keeper of a process that this test started, and waits until it is gone.
    pub(crate) fn kill_keeper(&self, id: &str) {
        let keeper = number(&self.poll(id)["keeper_pid"]);
        signal(keeper, Signal::SIGKILL);
        until("the keeper has gone", || !is_alive(keeper));
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        for one in
            self.human.list(List::new().limit(usize::MAX)).into_iter().flat_map(|all| all.processes)
        {
            let _ = self.human.process(&one.id).and_then(|process| process.kill(Duration::ZERO));
        }
        let _ = store_of(self.root()).map(std::fs::remove_dir_all);
    }
}

pub(crate) fn store_of(workspace: &Path) -> Option<PathBuf> {
    let processes = std::fs::read_link(workspace.join(".okami/processes")).ok()?;
    processes.ancestors().nth(2).map(Path::to_owned)
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
pub(crate) fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// Some fields of an object, in order.
pub(crate) fn fields(value: &Value, names: &str) -> Value {
    names
        .split(' ')
        .map(|name| value.get(name).unwrap_or_else(|| panic!("no {name} in {value}")).clone())
        .collect()
}

#[track_caller]
pub(crate) fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < DEADLINE, "timed out until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether any thread of `pid` is more than a zombie.
pub(crate) fn is_alive(pid: u64) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let mut stats =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
    stats.any(|stat| !stat.rsplit_once(") ").unwrap().1.starts_with(['Z', 'X']))
}

/// A field of `/proc/PID/status` or of a thread's, as a number.
pub(crate) fn status_field(folder: impl AsRef<Path>, name: &str) -> Option<u64> {
    let status = std::fs::read_to_string(folder.as_ref().join("status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().nth(1)?.parse().ok())
}

pub(crate) fn signal(pid: u64, signal: Signal) {
    assert!((2..1 << 22).contains(&pid));
    kill(Pid::from_raw(pid as i32), signal).unwrap();
}

/// A child that is killed when the test ends.
pub(crate) struct Owned(pub(crate) std::process::Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A shell loop that ends once the test has made the file `name`.
pub(crate) fn gate(name: &str) -> String {
    format!("until [ -e {name} ]; do sleep 0.01; done")
}

/// How many connections a keeper has taken, idle ones included.
pub(crate) fn clients_of(keeper: u64) -> usize {
    let open = std::fs::read_dir(format!("/proc/{keeper}/fd")).unwrap().flatten();
    let open = Vec::from_iter(open.filter_map(|fd| std::fs::read_link(fd.path()).ok()));
    let sockets = std::fs::read_to_string("/proc/net/unix").unwrap();
    let is_taken = |line: &&str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [.., "03", inode, path] => {
            path.ends_with("keeper.sock") && open.contains(&format!("socket:[{inode}]").into())
        }
        _ => false,
    };
    sockets.lines().filter(is_taken).collect::<std::collections::HashSet<_>>().len()
}

/// How many commands wait for the prompt of terminal `t`.
pub(crate) fn queued(s: &Scratch) -> usize {
    s.human.terminal("t").unwrap().info().unwrap().queued.len()
}

/// Leaves `pid` no descriptor to open, until it is called again with `false`.
pub(crate) fn starve(s: &Scratch, pid: u64, starved: bool) {
    let most = if starved { 3 } else { 1024 };
    assert_eq!(s.bash(&format!("prlimit --pid {pid} --nofile={most}:")).code, 0);
}

/// Whether `pid` has the kernel watch a file for it, as a wait for events does.
pub(crate) fn is_watching(pid: u32) -> bool {
    let open = std::fs::read_dir(format!("/proc/{pid}/fdinfo")).into_iter().flatten().flatten();
    let mut details = open.filter_map(|fd| std::fs::read_to_string(fd.path()).ok());
    details.any(|text| text.contains("inotify wd:"))
}

/// Calls the tools of an `okami mcp` whose stdin and stdout are pipes.
pub(crate) fn mcp_client(server: &mut Owned) -> impl FnMut(&str, Value) -> Value {
    let mut call = mcp_results(server);
    move |tool, arguments| call(tool, arguments)["structuredContent"].take()
}

/// The same, with all that each result has.
pub(crate) fn mcp_results(server: &mut Owned) -> impl FnMut(&str, Value) -> Value {
    let mut replies = BufReader::new(server.0.stdout.as_mut().unwrap()).lines();
    let requests = server.0.stdin.as_mut().unwrap();
    let mut ask = move |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(requests, "{request}").unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    move |tool, arguments| ask("tools/call", json!({"name": tool, "arguments": arguments}))
}
