//! The section `sandbox`, and `.env` files, as people save them.

use super::*;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn settings_give_the_same_policy_however_they_are_saved() {
    let host = Host::new(
        "sandbox:\n  mode: read-only\n  backend: docker\n  network: true\n  protect: [a]\n",
    );
    let clean = host.okami(&["policy", "--json"]).json();
    assert_eq!(
        fields(&clean, "mode backend network protect"),
        json!(["read-only", "docker", true, ["a"]])
    );
    let saved = [
        "\u{feff}sandbox:\r\n  mode: \"Read-Only\"  # for now\r\n\r\n  backend: 'DOCKER'\r\n  network: Yes\r\n  protect: a".into(),
        "# ours\n---\nother: {mode: yolo}\nSandbox: {Mode: READ_ONLY, backend: ' docker', network: 'true', protect: [a], allow: }\n".into(),
        utf16("sandbox:\r\n  mode: readonly\r\n  backend: docker\r\n  network: on\r\n  protect:\r\n  - a\r\n"),
    ];
    for text in saved {
        host.s.write("okami.yaml", &text);
        let ran = host.okami(&["policy", "--json"]);
        assert_eq!(
            (ran.json(), &*ran.err),
            (clean.clone(), ""),
            "{}",
            String::from_utf8_lossy(&text)
        );
    }
    host.s.write("okami.local.yaml", "sandbox: {mode: Workspace-Write, protect: [b], moed: yolo}");
    host.okami(&["policy", "trust"]);
    let ran = host.okami(&["policy", "--json"]);
    assert_eq!(
        fields(&ran.json(), "mode backend protect"),
        json!(["normal", "docker", ["a", "b"]])
    );
    assert!(ran.err.contains("sandbox.moed is unknown"), "{}", ran.err);
    for slip in [&b"sandbox:\nmode: yolo # caf\xe9"[..], b"sandbox.mode: yolo"] {
        host.s.write("okami.local.yaml", slip);
        assert!(host.okami(&["policy"]).err.contains("mode is at the top level"));
    }
}

#[test]
fn a_bad_value_names_its_file_and_key_and_nothing_starts_or_runs() {
    let host = Host::new("");
    host.call("terminal_open", json!({"name": "t"}));
    let bad = [
        ("{mode: readonyl}", "sandbox.mode"),
        ("{mode: false}", "sandbox.mode"),
        ("{mode: [yolo]}", "sandbox.mode"),
        ("{mode: normal, mode: yolo}", "sandbox.mode"),
        ("{backend: vm}", "sandbox.backend"),
        ("{image: --privileged}", "sandbox.image"),
        ("{network: host}", "sandbox.network"),
        ("{memory_mb: 1}", "sandbox.memory_mb"),
        ("{protect: ['[a']}", "sandbox.protect"),
        ("{allow: {a: b}}", "sandbox.allow"),
        ("read-only", "sandbox"),
    ];
    for (section, key) in bad {
        host.s.write("okami.yaml", format!("sandbox: {section}"));
        for result in [
            host.ask("run_shell", json!({"cmd": "touch ran"})),
            host.ask("terminal_run", json!({"terminal": "t", "cmd": "touch ran"})),
            host.okami(&["--sandbox", "yolo", "--json", "process", "start", "--", "touch ran"])
                .json(),
        ] {
            let message = result["error"]["message"].to_string();
            assert!(
                result["error"]["code"] == "invalid_config"
                    && message.contains("okami.yaml")
                    && message.contains(key),
                "{section}: {result}"
            );
        }
    }
    assert!(!host.s.root().join("ran").exists());
    assert_eq!(host.call("terminal_close", json!({"terminal": "t"}))["state"], "exited");
}

#[test]
fn settings_protect_and_allow_paths_from_their_own_folder() {
    let host = Host::within(
        "a [b]",
        "sandbox: {protect: ['*.tfstate', secrets/prod, ~/notes], allow: [.env.test, ./fixtures/]}",
    );
    host.s.write("sub/secrets/prod", "");
    let verdicts = [
        ("cat sub/x.tfstate", 1),
        ("cat secrets/prod/db", 1),
        ("cat ~/notes", 1),
        ("cat .env", 1),
        ("cat sub/secrets/prod", 0),
        ("cat .env.test", 0),
        ("cat fixtures/server.key", 0),
    ];
    for (cmd, code) in verdicts {
        assert_eq!(host.okami(&["policy", "check", "--", cmd]).code, code, "{cmd}");
    }
}

#[test]
fn an_env_file_gives_the_same_secrets_however_it_is_saved() {
    let (one, two) = (made_up(16), made_up(16));
    let saved = [
        format!("API_KEY={one}\nDB_PASSWORD={two}\nNAME=plain-value\n").into_bytes(),
        format!("\u{feff}API_KEY=\"{one}\"\r\n\r\n# note\r\nexport DB_PASSWORD='{two}' # old\r\nNAME=plain-value").into_bytes(),
        utf16(&format!("api_key = {one}\r\nDB_PASSWORD={two} \r\nNAME=plain-value\r\n")),
        [b"# caf\xe9\nAPI_KEY=", one.as_bytes(), b"\nnot a setting\nDB_PASSWORD=", two.as_bytes()].concat(),
    ];
    for text in saved {
        let host = Host::new("");
        host.s.write(".env", &text);
        host.s.write("out", format!("<{one}> '{two}' plain-value"));
        assert_eq!(host.shell("cat out"), json!([0, format!("<{MASK}> '{MASK}' plain-value")]));
    }
}
