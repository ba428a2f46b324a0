//! Jobs whose keepers have been killed.

use serde_json::json;

use crate::support::*;

#[test]
fn a_job_with_no_keeper_and_a_damaged_record_is_kept_by_clean_and_can_be_killed() {
    for damaged in [&["status.json"][..], &["record.json"], &["status.json", "record.json"]] {
        let s = Scratch::new();
        let job = s.call("process_start", json!({"cmd": "echo up; exec env -i sleep 300"}));
        let (id, pid) = (text(&job["id"]), number(&job["pid"]));
        s.matched(id, "up");
        s.kill_keeper(id);
        damaged.iter().for_each(|name| std::fs::write(s.folder_of(id).join(name), "{").unwrap());
        let clean = || s.okami(&["process", "clean", "--ttl-hours", "0", "--json"]).json();
        assert_eq!(clean()["removed"], json!([]), "{damaged:?}");
        s.okami(&["process", "kill", id]);
        assert!(!is_alive(pid), "{damaged:?}");
        assert_eq!(clean()["removed"][0]["id"], id);
    }
}

#[test]
fn a_job_past_its_max_runtime_is_ended_by_the_next_call() {
    let s = Scratch::new();
    let start =
        |limit: u64| s.call("process_start", json!({"cmd": "sleep 300", "max_runtime": limit}));
    let (early, late) = (start(3000), start(3000));
    [&early, &late].iter().for_each(|job| s.kill_keeper(text(&job["id"])));
    // As if one had been started long ago.
    let path = s.folder_of(text(&late["id"])).join("record.json");
    let mut record: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    record["started_at"] = "2020-01-01T00:00:00Z".into();
    std::fs::write(path, record.to_string()).unwrap();

    assert_eq!(s.okami(&["graph"]).code, 0);
    assert!(is_alive(number(&early["pid"])) && !is_alive(number(&late["pid"])));
    let polled = s.poll(text(&late["id"]));
    assert_eq!(fields(&polled, "state killed_by survivors"), json!(["lost", "max_runtime", 0]));
}

#[test]
fn an_ephemeral_job_with_no_keeper_and_no_host_is_ended_by_the_next_call() {
    let s = Scratch::new();
    let mut server = s.command(OKAMI);
    let server = server.args(["mcp", "--full"]).stdin(std::process::Stdio::piped());
    let mut host = Owned(server.stdout(std::process::Stdio::piped()).spawn().unwrap());
    let job =
        mcp_client(&mut host)("process_start", json!({"cmd": "sleep 300", "ephemeral": true}));
    s.kill_keeper(text(&job["id"]));
    assert!(s.okami(&["ps"]).code == 0 && is_alive(number(&job["pid"])));
    drop(host);
    assert!(s.okami(&["ps"]).code == 0 && !is_alive(number(&job["pid"])));
    assert_eq!(s.poll(text(&job["id"]))["killed_by"], "host_gone");
}
