//! Workspaces in containers that have only busybox, or that and bash.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cuts::{rounds, work_through_cuts};
use super::*;

struct Container(String);

impl Container {
    /// Its first process reaps nobody, as in most images.
    fn start(image: &str, options: &[&str]) -> Container {
        let mut docker = Command::new("docker");
        docker.args(["run", "-d", "--network=none", "--workdir=/work"]).args(options);
        let ran = run(docker.args([image, "sleep", "3600"]));
        assert_eq!(ran.code, 0, "{}", ran.err);
        Container(ran.out.trim().to_owned())
    }

    fn docker(&self, args: &[&str]) -> Ran {
        run(Command::new("docker").args(args).arg(&self.0))
    }

    fn address(&self) -> String {
        format!("docker://{}/work", self.0)
    }

    /// Kills the `docker exec` that this process has started for it, if there is one.
    fn cut(&self) -> bool {
        let (own, script) = (u64::from(std::process::id()), format!("\0{}\0sh\0", self.0));
        let is_ours = |&pid: &u64| {
            status_field(format!("/proc/{pid}"), "PPid") == Some(own)
                && proc_file(pid, "cmdline").contains(&script)
        };
        let kill = |pid| {
            nix::sys::signal::kill(
                nix::unistd::Pid::from_raw(pid as i32),
                nix::sys::signal::SIGKILL,
            )
        };
        pids().find(is_ours).is_some_and(|pid| kill(pid).is_ok())
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        self.docker(&["rm", "-f"]);
    }
}

#[test]
fn the_installed_program_keeps_jobs_in_busybox_and_leaves_no_zombie() {
    let container = Container::start(&needs!("OKAMI_TEST_IMAGE"), &[]);
    let (s, address) = (Scratch::local("w"), container.address());
    assert!(s.okami(&["-w", &address, "ps"]).err.contains("is not installed"));
    assert_eq!(s.okami(&["install", &address]).out, "/usr/local/bin/okami\n");

    let agent =
        Workspace::remote(&format!("docker://{}", container.0)).unwrap().agent("agent").unwrap();
    assert_eq!(agent.root(), "/work");
    (0..20).for_each(|_| assert_eq!(stdout(&agent, "pwd"), "/work\n"));
    until("all is reaped", || !stdout(&agent, "cat /proc/[0-9]*/stat; true").contains(") Z "));
    let terminal = agent.open_terminal(okami_core::OpenTerminal::new("t")).unwrap();
    assert_eq!(terminal.run("echo $((6 * 7))").unwrap().command.output, "42");

    let job = format!("{}; echo done; exit 7", gate("go"));
    assert_eq!(s.okami(&["-w", &address, "process", "start", "--name", "job", "--", &job]).code, 0);
    assert_eq!(s.okami(&["-w", &address, "file", "write", "go"]).code, 0);
    let waited = s.okami(&["-w", &address, "process", "wait", "job"]);
    assert_eq!((waited.code, &*waited.out), (7, "done\n"));

    let job = agent.start(Start::new("sleep 600")).unwrap();
    container.docker(&["kill"]);
    let stopped = job.info().unwrap_err();
    assert!(
        stopped.code() == ErrorCode::Disconnected && stopped.message().contains("is not running"),
        "{stopped}"
    );
    container.docker(&["start"]);
    assert_eq!(json!(job.info().unwrap())["state"], "lost");
}

#[test]
fn a_user_with_no_home_and_a_read_only_image_will_do() {
    let options = ["--user=54321", "--read-only", "--tmpfs=/tmp:exec", "--tmpfs=/work:uid=54321"];
    let container = Container::start(&needs!("OKAMI_TEST_IMAGE"), &options);
    assert_eq!(
        okami_core::install(&container.address(), OKAMI).unwrap(),
        "/tmp/okami-program/okami"
    );
    let agent = Workspace::remote(&container.address()).unwrap().agent("agent").unwrap();
    assert_eq!(stdout(&agent, "id -u | tee made"), "54321\n");
}

#[test]
fn all_is_done_once_though_docker_exec_is_killed_at_random_times() {
    let container = Container::start(&format!("{}:bash", needs!("OKAMI_TEST_IMAGE")), &[]);
    okami_core::install(&container.address(), OKAMI).unwrap();
    let person = Workspace::remote(&container.address()).unwrap();
    let cuts = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(1);
            while cuts.load(Ordering::SeqCst) < rounds(20) {
                std::thread::sleep(Duration::from_millis(random.u64(..500)));
                cuts.fetch_add(container.cut().into(), Ordering::SeqCst);
            }
        });
        work_through_cuts(&person, |round| round < 3 || cuts.load(Ordering::SeqCst) < rounds(20));
    });
}
