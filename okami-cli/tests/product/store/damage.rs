//! The store under crowds, odd paths and damage.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};

use okami_core::ErrorCode;
use serde_json::json;

use crate::support::*;

#[test]
fn fifty_hosts_start_jobs_while_another_cleans() {
    let s = Scratch::new();
    let done = AtomicBool::new(false);
    let ids: HashSet<String> = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let all = okami_core::Clean::deep().ttl(std::time::Duration::ZERO);
                assert_eq!(s.human.clean(all).unwrap().removed.len(), 0);
                assert!(s.call("process_list", json!({"limit": 0})).get("unreadable").is_none());
            }
        });
        let hosts: Vec<_> =
            (0..50).map(|_| scope.spawn(|| s.okami(&["process", "start", "sleep 300"]))).collect();
        let ran: Vec<_> = hosts.into_iter().map(|host| host.join()).collect();
        done.store(true, Ordering::Relaxed);
        ran.into_iter().map(|ran| ran.unwrap().out.trim().to_owned()).collect()
    });
    assert_eq!(ids.len(), 50);
    assert!(ids.iter().all(|id| s.poll(id)["state"] == "running"));
}

#[test]
fn of_many_that_want_one_name_one_gets_it() {
    let s = Scratch::new();
    let start = || s.agent.call("process_start", json!({"cmd": "sleep 300", "name": "web"}));
    let results: Vec<_> = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(start)).map(|one| one.join().unwrap()).into()
    });
    assert_eq!(results.iter().flatten().count(), 1);
    assert!(results.iter().all(|one| {
        one.as_ref().err().is_none_or(|error| error.code() == ErrorCode::InvalidArgument)
    }));
    s.call("process_kill", json!({"id": "web"}));
    assert_eq!(start().unwrap()["id"], s.poll("web")["id"]);
}

#[test]
fn a_long_odd_path_works_and_so_does_a_link_to_it() {
    let s = Scratch::within(&"répertoire très long $x/".repeat(14));
    let elsewhere = Scratch::new();
    std::os::unix::fs::symlink(s.root(), elsewhere.root().join("link")).unwrap();
    let id = s.start(json!({"cmd": "read; echo $REPLY; pwd -P", "interactive": true}));
    assert_eq!(elsewhere.okami(&["-w", "link", "process", "write", &id, "hi"]).code, 0);
    assert_eq!(s.exited(&id)["output"], format!("hi\nhi\n{}", s.root().display()));
}

#[test]
fn a_workspace_can_be_moved_under_a_job() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "read; exit 6", "interactive": true}));
    let moved = s.bash(&format!("mv ../w ../moved; $OKAMI process write {id} go; $OKAMI process wait {id}; e=$?; mv ../moved ../w; exit $e"));
    assert_eq!(moved.code, 6);
}

#[test]
fn the_store_is_private_ignored_by_git_and_free_of_the_environment() {
    let s = Scratch::new();
    assert_eq!(s.okami(&["ps"]).code, 0);
    assert!(!s.root().join(".okami").exists());
    let value = format!("made-up-{}", std::process::id());
    s.call("run_shell", json!({"cmd": "true", "env": {"SOME_VALUE": value}}));
    for folder in [s.root().join(".okami"), s.store()] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
    assert_eq!(
        s.bash(&format!(
            "git init -q && git status --porcelain && grep -rl {value} .okami {:?}",
            s.store()
        ))
        .out,
        ""
    );
}

#[test]
fn a_bad_record_is_named_and_hides_no_other() {
    let s = Scratch::new();
    let [good, cut, newer] =
        [(); 3].map(|()| text(&s.exited(&s.start(json!({"cmd": "true"})))["id"]).to_owned());
    s.call("process_kill", json!({"id": cut}));
    std::fs::write(s.folder_of(&cut).join("record.json"), r#"{"format":1,"id":"#).unwrap();
    std::fs::write(s.folder_of(&newer).join("record.json"), r#"{"format":99}"#).unwrap();

    let listed = s.okami(&["ps"]);
    assert!(
        listed.code == 0
            && listed.out.contains(&good)
            && listed.err.contains(&cut)
            && listed.err.contains(&newer)
    );
    assert_eq!(s.call("process_list", json!({}))["unreadable"].as_array().unwrap().len(), 2);
    assert!(
        s.refusal("process_poll", json!({"id": cut})).message().contains("record.json is damaged")
    );
    assert!(s.refusal("process_poll", json!({"id": newer})).message().contains("upgrade"));

    s.okami(&["clean", "--deep"]);
    assert!(s.folder_of(&cut).exists());
    s.okami(&["process", "clean", "--ttl-hours", "0"]);
    assert!(!s.folder_of(&cut).exists() && s.folder_of(&newer).exists());
}

#[test]
fn a_job_whose_workspace_is_deleted_ends_and_so_does_its_keeper() {
    let s = Scratch::new();
    let job = s.call("process_start", json!({"cmd": "while :; do echo more; sleep 0.01; done"}));
    s.matched(text(&job["id"]), "more");
    until("it is deleted", || std::fs::remove_dir_all(s.root()).is_ok());
    until("both have gone", || {
        !is_alive(number(&job["keeper_pid"])) && !is_alive(number(&job["pid"]))
    });
    assert!(!s.root().exists());
}

#[test]
fn the_person_can_kill_a_job_whose_record_is_damaged() {
    let s = Scratch::new();
    let job = s.call("process_start", json!({"cmd": "sleep 300"}));
    std::fs::write(s.folder_of(text(&job["id"])).join("record.json"), "").unwrap();
    assert!(
        s.refusal("process_kill", json!({"id": job["id"]}))
            .message()
            .contains("the person can still kill")
    );
    assert!(
        s.okami(&["process", "kill", text(&job["id"])])
            .err
            .contains("ended all the same (exited 143 (TERM))")
    );
    assert!(!is_alive(number(&job["pid"])));
}
