//! A user who is not root, with a scratch home that lies in no temporary folder.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::*;

const NOBODY: &str = "65534";

/// Runs a program for which the system calls named by `DENIED` fail, as on another kernel.
const WITHOUT: &str = r#"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    int denied[] = {DENIED};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (unsigned at = 0; at < sizeof denied / sizeof *denied; at++) {
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, denied[at], 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps})) return 1;
    }
    return execvp(words[1], words + 1);
}
"#;

/// Works in `~/project`, which has `~/sibling` beside it.
pub(super) struct User {
    /// It has the home, and `bin` with the programs that the user could not reach otherwise.
    folder: tempfile::TempDir,
}

impl User {
    pub(super) fn new() -> User {
        let is_root = nix::unistd::geteuid().is_root();
        let above = if is_root { "/home".into() } else { std::env::home_dir().unwrap() };
        let folder = tempfile::Builder::new().prefix("okami-test-").tempdir_in(above).unwrap();
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
        let user = User { folder };
        std::fs::create_dir_all(user.path("../bin")).unwrap();
        user.provide(OKAMI.as_ref(), "bin/okami");
        if is_root {
            std::os::unix::fs::chown(user.path(""), NOBODY.parse().ok(), NOBODY.parse().ok())
                .unwrap();
        }
        user.sh(r#"mkdir ~/project ~/sibling; echo mine >~/sibling/notes; echo 'PS1="P> "' >~/.bashrc
            printf '[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n' >~/.gitconfig"#);
        user
    }

    /// A path that starts at the home.
    pub(super) fn path(&self, below: &str) -> PathBuf {
        self.folder.path().join("home").join(below)
    }

    pub(super) fn read(&self, below: &str) -> String {
        std::fs::read_to_string(self.path(below)).unwrap_or_default()
    }

    /// Puts a file or a folder beside the home.
    pub(super) fn provide(&self, source: &Path, name: &str) {
        let copy = r#"cp -al "$0" "$1" 2>/dev/null || { rm -rf "$1"; cp -a "$0" "$1"; }"#;
        let target = self.folder.path().join(name);
        assert_eq!(run(Command::new("sh").args(["-c", copy]).arg(source).arg(target)).code, 0);
    }

    /// From now on, the kernel lacks these system calls.
    pub(super) fn without(self, calls: &str) -> User {
        let bin = self.path("../bin");
        std::fs::write(bin.join("without.c"), WITHOUT).unwrap();
        let mut compile = Command::new("cc");
        compile.args([&format!("-DDENIED={calls}"), "-o", "without", "without.c"]).current_dir(bin);
        assert_eq!(run(&mut compile).err, "");
        self
    }

    pub(super) fn command(&self, program: &str) -> Command {
        let (home, top) = (self.folder.path().join("home"), self.folder.path().display());
        let mut command = Command::new("setpriv");
        if nix::unistd::geteuid().is_root() {
            command.args(["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]);
        }
        command.args(self.path("../bin/without").exists().then_some("without")).arg(program);
        let path = format!("{top}/bin:{top}/rust/bin:{top}/tools/bin:/usr/local/bin:/usr/bin:/bin");
        command.env_clear().env("PATH", path).env("HOME", &home).env("SHELL", "bash");
        let project = home.join("project");
        command.current_dir(if project.exists() { project } else { home }).stdin(Stdio::null());
        command
    }

    /// Runs a script as the person, outside Okami, and returns its output.
    #[track_caller]
    pub(super) fn sh(&self, script: &str) -> String {
        let ran = run(self.command("bash").args(["-ec", script]));
        assert_eq!(ran.code, 0, "{script}\n{}{}", ran.out, ran.err);
        ran.out.trim_end().to_owned()
    }

    pub(super) fn okami(&self, args: &[&str]) -> Ran {
        run(self.command("okami").args(args))
    }

    /// Writes the section `sandbox`, and trusts it.
    pub(super) fn settle_on(&self, sandbox: &str) {
        self.sh(&format!("echo 'sandbox: {sandbox}' >okami.yaml; okami policy trust"));
    }

    /// An agent's call, with its result or its error.
    pub(super) fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.okami(&["call", tool, &arguments.to_string()]).json()
    }

    /// An agent runs `script` from a file, where no policy sees it, with `-e`.
    pub(super) fn script(&self, script: &str) -> Value {
        self.script_in("~/project", script)
    }

    pub(super) fn script_in(&self, workspace: &str, script: &str) -> Value {
        let file = self.path("../bin/script");
        std::fs::write(&file, script).unwrap();
        let arguments = json!({"cmd": format!("bash -e {}", file.display()), "timeout": 300});
        let call = format!("cd {workspace}; okami -w . call run_shell '{arguments}'");
        run(self.command("bash").args(["-c", &call])).json()
    }

    /// The same, which must succeed. Returns its output.
    #[track_caller]
    pub(super) fn works(&self, script: &str) -> String {
        let ran = self.script(script);
        assert_eq!(
            ran["exit_code"],
            0,
            "{script}\n{}",
            ran["output"].as_str().unwrap_or(&ran.to_string())
        );
        text(&ran["output"]).to_owned()
    }

    /// An agent runs `cmd` in the terminal `t`.
    pub(super) fn in_terminal(&self, cmd: &str) -> Value {
        self.ask(
            "terminal_run",
            json!({"terminal": "t", "cmd": cmd, "timeout": 60, "wait_for_prompt": 60}),
        )
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let listed =
            serde_json::from_str::<Value>(&self.okami(&["ps", "--json"]).out).unwrap_or_default();
        for one in listed["processes"].as_array().into_iter().flatten() {
            if one["ended_at"].is_null() || one["survivors"] != 0 {
                self.okami(&["process", "kill", "--grace", "0", text(&one["id"])]);
            }
        }
        // Go leaves its modules read-only.
        run(self.command("chmod").args(["-R", "u+w"]).arg(self.path("")));
    }
}
