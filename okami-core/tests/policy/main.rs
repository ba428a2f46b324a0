//! The mode `normal`, through `SandboxPolicy::check`, on made-up files in a scratch folder.
//!
//! The tables are the `.txt` files: a command a line, with `⏎` for a newline. A line `[rule]` says
//! which rule refuses the commands below it.

mod hostile;
mod uses;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use okami_core::{Error, ErrorCode, SandboxMode, SandboxPolicy};
use tempfile::TempDir;

const PRIVATE: &str = "-----BEGIN PRIVATE KEY-----\nmade up\n-----END PRIVATE KEY-----\n";
const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nmade up\n-----END CERTIFICATE-----\n";

/// A home folder, with a project in it.
struct Scratch {
    _folder: TempDir,
    home: PathBuf,
    project: PathBuf,
    policy: SandboxPolicy,
}

impl Scratch {
    fn bare() -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let (project, policy) = (home.join("project"), SandboxPolicy::new(SandboxMode::Normal));
        let scratch = Scratch { _folder: folder, home, project, policy };
        scratch.write("src/main.rs README.md okami.yaml .git/HEAD build/out.o", "");
        scratch
    }

    fn with_secrets() -> Scratch {
        let scratch = Scratch::bare();
        scratch.write(".env .env.local .env.example config/.env.production credentials", "A=1");
        scratch.write("config/credentials.json src/credentials.py server.key id.pub", "made up");
        scratch.write("../.ssh/id_ed25519 ../.ssh/config ../.aws/credentials ../.netrc", "made up");
        scratch.write("okami.local.yaml .okami/lock tools/.env/bin/activate", "");
        scratch.write("key.pem certs/site.pem", PRIVATE);
        scratch.write("ca.pem public/chain.pem", CERTIFICATE);
        fs::create_dir(scratch.project.join("my app")).unwrap();
        for (target, link) in [(".env", "notes"), ("../.ssh", "keys"), ("gone/.env", "dangling")] {
            symlink(target, scratch.project.join(link)).unwrap();
        }
        scratch
    }

    fn write(&self, names: &str, content: &str) {
        for path in names.split(' ').map(|name| self.project.join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    fn check_in(&self, cmd: &str, cwd: &Path) -> Result<(), Error> {
        self.policy.check(&format!("HOME={}\n{cmd}", self.home.display()), cwd)
    }

    fn check(&self, cmd: &str) -> Result<(), Error> {
        self.check_in(cmd, &self.project)
    }

    fn rule(&self, cmd: &str) -> Option<String> {
        self.check(cmd).err().map(|error| error.rule().unwrap().into())
    }

    /// Checks a table, and gives its size.
    fn check_table(&self, table: &str) -> usize {
        let (mut wanted, mut size, mut wrong) = (None, 0, Vec::new());
        for line in table.lines().filter(|line| !line.is_empty()) {
            if line.starts_with('[') && !line.contains(' ') {
                wanted = Some(line.trim_matches(['[', ']']));
                continue;
            }
            size += 1;
            let refusal = self.check(&line.replace('⏎', "\n")).err();
            if refusal.as_ref().and_then(Error::rule) != wanted {
                wrong.push(format!(
                    "{line}\n    wanted {wanted:?}, got {:?}",
                    refusal.as_ref().map(Error::message)
                ));
            }
        }
        assert!(wrong.is_empty(), "{} of {size} are wrong:\n{}", wrong.len(), wrong.join("\n"));
        size
    }
}

#[test]
fn everyday_commands_pass_among_secrets() {
    assert!(Scratch::with_secrets().check_table(include_str!("everyday.txt")) >= 330);
}

#[test]
fn everyday_commands_pass_in_a_bare_folder() {
    Scratch::bare().check_table(include_str!("everyday.txt"));
}

#[test]
fn protected_names_are_refused_whether_or_not_they_exist() {
    for scratch in [Scratch::with_secrets(), Scratch::bare()] {
        assert!(scratch.check_table(include_str!("named.txt")) >= 200);
    }
}

#[test]
fn globs_links_and_doubtful_names_are_refused_by_what_is_there() {
    assert!(Scratch::with_secrets().check_table(include_str!("existing.txt")) >= 20);
}

#[test]
fn own_files_can_be_read_and_not_changed() {
    for scratch in [Scratch::with_secrets(), Scratch::bare()] {
        assert!(scratch.check_table(include_str!("own_files.txt")) >= 100);
    }
}

#[test]
fn refusal_names_rule_path_and_way_out_but_not_the_command() {
    let scratch = Scratch::with_secrets();
    for (cmd, path, parts) in [
        (
            "cat ./a/../.env.local",
            ".env.local",
            ["env_file", "./a/../.env.local", ". ./.env.local;"],
        ),
        ("cat notes", ".env", ["\"notes\"", "project/.env\"", "sandbox.allow"]),
        ("cd certs && cat *.pem", "certs/site.pem", ["private_key", "*.pem", "site.pem"]),
        ("git clean -fdx", ".okami", ["okami_files", ".okami", "-e .okami"]),
        ("git clean -fdX", ".okami", ["okami_files", "-e '!/.okami'", "-e '!/.okami/**'"]),
        ("cat '\x1b/.env'", "\x1b/.env", ["env_file", "\\u{1b}", "okami.yaml"]),
    ] {
        let error = scratch.check(&format!("echo unrelated; {cmd}")).unwrap_err();
        assert_eq!(error.code(), ErrorCode::PolicyDenied);
        assert_eq!(error.path(), Some(&*scratch.project.join(path)), "{cmd}");
        assert!(parts.iter().all(|part| error.message().contains(part)), "{error}");
        assert!(!error.message().contains("unrelated"), "{error}");
    }
}

#[test]
fn shell_inside_ssh_can_only_leave() {
    let scratch = Scratch::with_secrets();
    for cwd in [scratch.home.join(".ssh"), scratch.project.join("keys")] {
        for cmd in ["ls", "cat config", "make", "cd . && ls", "(cd ..); ls", "echo $(< config)"] {
            assert_eq!(scratch.check_in(cmd, &cwd).unwrap_err().rule(), Some("ssh"), "{cmd}");
        }
        for cmd in ["cd ..", "cd", "cd -", "cd ~/project && make", "pwd", "exit"] {
            assert_eq!(scratch.check_in(cmd, &cwd), Ok(()), "{cmd}");
        }
    }
}

#[test]
fn public_key_in_ssh_can_be_read_and_not_changed() {
    let mut scratch = Scratch::with_secrets();
    scratch.write("../.ssh/work.pub", "ssh-ed25519 made up");
    scratch.check_table(
        "cat ~/.ssh/work.pub\ncat ~/.ssh/*.pub\nssh-copy-id -i ~/.ssh/work.pub host\ncp keys/work.pub .
[ssh]\ncat ~/.ssh/*\ncat ~/.ssh/work.pub ~/.ssh/id_ed25519\nF=~/.ssh/work.pub; cat ${F%.pub}
rm ~/.ssh/work.pub\ncp id.pub ~/.ssh/work.pub\necho >> ~/.ssh/work.pub\ncat ~/.ssh/missing.pub",
    );
    scratch.write("../.ssh/misnamed.pub", PRIVATE);
    symlink("id_ed25519", scratch.home.join(".ssh/link.pub")).unwrap();
    scratch.policy = scratch.policy.clone().protect("work.*");
    scratch.check_table("[ssh]\ncat ~/.ssh/misnamed.pub\ncat ~/.ssh/link.pub\ncat ~/.ssh/work.pub");
}

#[test]
fn folder_named_env_is_a_virtual_environment() {
    let scratch = Scratch::bare();
    scratch.write(".env/bin/activate credentials/mod.rs", "");
    for cmd in ["rm -rf .env", "cp -r .env /tmp/x", "cat .env/pyvenv.cfg", "grep -r x credentials"]
    {
        assert_eq!(scratch.rule(cmd), None, "{cmd}");
    }
}

#[test]
fn fifo_named_pem_is_refused_without_being_opened() {
    let scratch = Scratch::bare();
    nix::unistd::mkfifo(&scratch.project.join("ca.pem"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    assert_eq!(scratch.rule("cat ca.pem").as_deref(), Some("private_key"));
}

#[test]
fn protect_covers_matches_and_all_below_them() {
    let mut scratch = Scratch::with_secrets();
    scratch.write("vault/a/b.txt state/prod.tfstate ../private/diary", "");
    let anchored = format!("{}/private", scratch.home.display());
    scratch.policy =
        scratch.policy.clone().protect("*.tfstate").protect("vault/").protect(anchored);
    scratch.check_table(
        "cat state/other.json\ncat private/diary\necho a.tfstate\nls state\ncd src; cargo test vault
[protected]
cat a.tfstate\nterraform show state/prod.tfstate\ncat state/*\ncat vault/a/b.txt\ncd vault
tar cf x.tar vault\ncat src/vault/new\ncat ~/private/diary\nls ../private",
    );
}

#[test]
fn allow_exempts_all_but_own_files() {
    let mut scratch = Scratch::with_secrets();
    let patterns = [".env.local", "certs", ".ssh/config", "test.db", "okami.yaml", "notes"];
    scratch.policy =
        patterns.into_iter().fold(scratch.policy.clone().protect("*.db"), SandboxPolicy::allow);
    scratch.check_table(
        "cat .env.local\ncat certs/*\ncat ~/.ssh/config\ncat test.db
[env_file]\ncat .env\ncat notes\n[ssh]\ncat ~/.ssh/*\n[protected]\ncat a.db\n[okami_files]\nrm okami.yaml",
    );
}

#[test]
fn bad_glob_is_an_invalid_argument_that_names_it() {
    let error = SandboxPolicy::default().protect("a[").check("true", "/").unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidArgument);
    assert!(error.message().contains("\"a[\""), "{error}");
}
