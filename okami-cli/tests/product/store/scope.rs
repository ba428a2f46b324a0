//! Keepers outlast the systemd service that started them.

use std::path::PathBuf;

use super::skip;
use crate::support::*;

/// Starts a user manager that sees only the test's own processes, folders and control group.
const MANAGER: &str = r#"
mount -t tmpfs none /run; mkdir -p /run/systemd/system; mkdir -m 700 /run/test
mount -t tmpfs none /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup
export HOME=$PWD XDG_RUNTIME_DIR=/run/test XDG_CONFIG_HOME=$PWD/config SYSTEMD_UNIT_PATH=$PWD/units
unset DBUS_SESSION_BUS_ADDRESS
mkdir /sys/fs/cgroup/manager
(echo 0 >/sys/fs/cgroup/manager/cgroup.procs; exec /lib/systemd/systemd --user) >manager.log 2>&1 &
manager=$!
await() { for _ in {1..3000}; do "$@" >/dev/null 2>&1 && return; sleep 0.02; done; cat manager.log; exit 1; }
await busctl --user status org.freedesktop.systemd1
"#;

const UNITS: [(&str, &str); 3] = [
    ("default.target", "[Unit]\nDefaultDependencies=no\nWants=dbus.socket dbus.service"),
    ("dbus.socket", "[Unit]\nDefaultDependencies=no\n[Socket]\nListenStream=%t/bus"),
    (
        "dbus.service",
        "[Unit]\nDefaultDependencies=no\nRequires=dbus.socket\nAfter=dbus.socket\n[Service]\n\
         ExecStart=dbus-daemon --session --address=systemd: --nofork --nopidfile --systemd-activation",
    ),
];

/// A control group below this process's own, which is removed once it is empty.
struct ControlGroup(PathBuf);

impl ControlGroup {
    fn new(s: &Scratch) -> Option<ControlGroup> {
        let find = "echo $(findmnt -fno TARGET -t cgroup2)$(sed -n s/^0:://p /proc/self/cgroup)";
        let own = PathBuf::from(s.bash(find).out.trim());
        let path = own.join(format!("okami-test-{}", fastrand::u32(..)));
        let is_made = own.join("cgroup.procs").exists() && std::fs::create_dir(&path).is_ok();
        is_made.then(|| ControlGroup(path))
    }
}

impl Drop for ControlGroup {
    fn drop(&mut self) {
        let mut remove = std::process::Command::new("find");
        remove.arg(&self.0).args(["-type", "d", "-delete"]);
        until("the control group is removed", || run(&mut remove).code == 0);
    }
}

#[test]
fn a_job_outlasts_the_service_that_started_it() {
    let s = Scratch::new();
    let Some(group) = ControlGroup::new(&s) else { return skip("it cannot make a control group") };
    UNITS.iter().for_each(|(name, unit)| s.write(&format!("units/{name}"), unit));
    s.write("host", "$OKAMI process start --name job -- 'until [ -e go ]; do sleep 0.01; done; exit 7'; exec sleep 300");
    s.write(
        "scenario",
        format!(
            r#"{MANAGER}
            systemd-run --user -q -u host -d -p DefaultDependencies=no -E OKAMI -E XDG_STATE_HOME sh host
            await $OKAMI process log job
            systemctl --user stop host
            systemctl --user list-units --plain --no-legend 'okami-*.scope' | grep -c running
            touch go; $OKAMI process wait job >/dev/null || echo $?
            await sh -c '! systemctl --user list-units --all | grep okami-'
            # A manager that has gone keeps no job from starting.
            kill -KILL $manager; wait
            $OKAMI process wait $($OKAMI process start -- 'exit 8') >/dev/null || echo $?"#
        ),
    );
    let isolate = "unshare --user --map-root-user --mount-proc --pid --kill-child --cgroup --net";
    let ran =
        s.bash(&format!("echo 0 >{:?}/cgroup.procs && exec {isolate} bash -e scenario", group.0));
    assert_eq!(ran.out, "1\n7\n8\n", "{}", ran.err);
}
