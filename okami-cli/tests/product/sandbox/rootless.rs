//! The backend `docker` on engines that a user who is not root runs.

use std::io::Write;

use super::user::User;
use super::*;

/// In a mount namespace, gives the user more numbers to map, and takes docker away unless it is `$0`.
const PREPARE: &str = r#"echo nobody:100000:65536 >"$HOME/../subordinates"
for file in subuid subgid; do mount --bind "$HOME/../subordinates" /etc/$file; done
[ "$0" = docker ] || for file in $(which -a docker); do mount --bind /dev/null "$file"; done
mount --make-rshared /; exec "$@""#;

const WORK: &str = r#"
echo 'sandbox: {backend: docker, image: okami-test}' >okami.yaml
mkdir .ssh; echo made-up | tee .env >.ssh/id
echo 'echo new >made; cat .env .ssh/id 2>/dev/null || echo hidden; exit 3' >script
for name in first second; do okami call process_start '{"cmd": "sleep 300", "name": "'$name'"}' >/dev/null; done
okami call terminal_open '{"name": "t"}' >/dev/null
okami call process_kill '{"id": "first"}'
okami call run_shell '{"cmd": "sh script", "timeout": 60}'
okami call terminal_run '{"terminal": "t", "cmd": "cat made; (exit 4)", "wait_for_prompt": 60}'
okami call process_signal '{"id": "second", "signal": "INT"}' >/dev/null
okami call process_wait '{"id": "second", "timeout": 60}'
okami call terminal_close '{"terminal": "t"}'
"#;

/// Runs `start`, which must give the command `engine` the image, and then some work. All of it is in
/// a pid namespace, which ends the engine too.
fn works_on(engine: &str, start: &str) {
    let archives = std::env::var("OKAMI_TEST_ARCHIVES");
    let Some(archives) = archives.ok().filter(|_| nix::unistd::geteuid().is_root()) else {
        // Past the capture of its output.
        let skipped = format!("*** SKIPPED rootless {engine}: it takes root ***\n");
        return std::io::stderr().write_all(skipped.as_bytes()).unwrap();
    };
    let user = User::new();
    user.provide(&Path::new(&archives).join("latest.tar"), "image.tar");
    let script = format!(
        "export XDG_RUNTIME_DIR=~/run; mkdir ~/run; {{ {start}\n}} >&2 {WORK} {engine} ps --all --quiet"
    );
    let inner = user.command("bash");
    let mut outer = Command::new("unshare");
    outer.args(["--net", "--pid", "--kill-child", "--mount-proc", "sh", "-ec", PREPARE]);
    outer.arg(engine).arg(inner.get_program()).args(inner.get_args()).args(["-ec", &script]);
    outer.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let ran = run(outer.current_dir(user.path("project")));
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);

    let results = ran.out.lines().map(|line| serde_json::from_str(line).expect(line));
    let [killed, job, command, signalled, closed]: [Value; 5] =
        Vec::from_iter(results).try_into().unwrap();
    assert_eq!(
        fields(&job, "exit_code output backend survivors"),
        json!([3, "hidden", "docker", 0])
    );
    assert_eq!(fields(&command, "exit_code output"), json!([4, "new"]));
    assert_eq!(fields(&killed, "state signal survivors"), json!(["exited", "TERM", 0]));
    assert_eq!(fields(&signalled, "state signal"), json!(["exited", "INT"]));
    assert_eq!(fields(&closed, "state survivors"), json!(["exited", 0]));
    assert_eq!(user.sh("stat -c %u made"), user.sh("id -u"));
}

#[test]
fn rootless_docker_can_write_the_workspace() {
    works_on(
        "docker",
        r#"export DOCKER_HOST=unix://$HOME/run/socket PATH=$PATH:/usr/sbin
        rootlesskit --net=host --copy-up=/etc --copy-up=/run sh -c 'rm -f /run/docker /run/containerd
            exec dockerd -H "$DOCKER_HOST" --bridge=none --iptables=false --ip-forward=false' &
        until docker info >/dev/null 2>&1; do ((SECONDS < 60)); sleep 0.1; done
        docker import ~/../image.tar okami-test"#,
    );
}

/// podman leaves a process that holds its namespaces. `migrate` ends it, so the first job starts it.
#[test]
fn rootless_podman_can_write_the_workspace() {
    works_on(
        "podman",
        r#"mkdir -p ~/.config/containers
        printf '[engine]\nruntime = "runc"\n' >~/.config/containers/containers.conf
        podman import ~/../image.tar okami-test; podman system migrate"#,
    );
}
