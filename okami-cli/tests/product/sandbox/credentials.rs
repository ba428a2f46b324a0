//! Everyday commands that print a credential, and those that print none.

use super::*;

/// The policy is not what is tested here.
const YOLO: &str = "sandbox: {mode: yolo}";

impl Host {
    /// Runs `cmd` on a pipe and on a terminal, and returns the output that both gave.
    #[track_caller]
    fn both_ways(&self, cmd: &str, secrets: &[&str]) -> String {
        let [piped, drawn] = [false, true].map(|interactive| {
            let id = self.start(json!({"cmd": cmd, "interactive": interactive}));
            assert_eq!(self.s.exited(&id)["exit_code"], 0, "{}", self.s.log(&id));
            self.assert_hidden(&id, secrets);
            self.s.log(&id)
        });
        assert_eq!(piped, drawn);
        piped
    }
}

#[test]
fn the_values_in_credential_files_are_hidden_however_they_are_printed() {
    let files = [
        ("../home/.docker/config.json", r#"{"auths": {"r": {"auth": "§"}}}"#),
        ("../home/.kube/config", "users:\n- user:\n    token: §\n"),
        ("../home/.pgpass", "db:5432:*:app:§\n"),
        ("../home/.pypirc", "[pypi]\npassword = §\n"),
        ("../home/.npmrc", "//r.example.test/:_authToken=§\n"),
        ("../home/.aws/credentials", "[default]\naws_session_token = §\n"),
        ("../home/.git-credentials", "https://dev:§@git.example.test\n"),
        ("prod.env", "DB_PASS=§\n"),
        (".envrc", "export A=1 DB_PASSWORD=§;\n"),
        ("apps/web/.env", "API_TOKEN=${GIVEN:-§}\n"),
    ];
    let (host, values) = (Host::new(YOLO), files.map(|_| made_up(24)));
    for ((path, form), value) in files.iter().zip(&values) {
        host.s.write(path, form.replace('§', value));
    }
    (0..600)
        .for_each(|at| std::fs::create_dir_all(host.s.root().join(format!("data/{at}"))).unwrap());
    host.s.write("bare", values.join("\n") + "\n");
    let secrets = values.each_ref().map(String::as_str);

    let cmd = format!("cat bare; : {}", values.join(" "));
    assert_eq!(host.both_ways(&cmd, &secrets), [MASK; 10].join("\n"));
    let cmd = "cd; grep -rn aws_ .aws; cut -d: -f5 .pgpass; \
        echo url=https://git.example.test | git -c credential.helper=store credential fill | tail -1";
    assert_eq!(
        host.both_ways(cmd, &secrets),
        format!(".aws/credentials:2:aws_session_token = {MASK}\n{MASK}\npassword={MASK}")
    );
}

#[test]
fn a_value_in_an_option_is_hidden_in_the_command_and_where_it_is_echoed() {
    let (host, values) = (Host::new(""), [(); 3].map(|()| made_up(20)));
    let form = |[a, b, c]: [&str; 3]| {
        format!("set -- --password={a} -u dev:{b} https://{c}@host; echo ${{1#*=}} ${{3#*:}} $4")
    };
    let secrets = values.each_ref().map(String::as_str);
    let expected = json!([form([MASK; 3]), format!("{MASK} {MASK} https://{MASK}@host")]);
    let ran = host.call("run_shell", json!({"cmd": form(secrets)}));
    assert_eq!(fields(&ran, "cmd output"), expected);

    host.call("terminal_open", json!({"name": "t"}));
    let ran = host.call(
        "terminal_run",
        json!({"terminal": "t", "cmd": form(secrets), "wait_for_prompt": 60}),
    );
    assert_eq!(fields(&ran, "cmd output"), expected);
    host.assert_hidden_in_terminal(&secrets);
}

#[test]
fn a_value_with_quotes_and_backslashes_is_hidden_as_python_prints_it() {
    let (host, parts) = (Host::new(YOLO), [(); 2].map(|()| made_up(10)));
    let value = parts.join("\\\"é");
    host.s.write(".env", format!("DB_PASSWORD='{value}'\n"));
    host.s.write("bare", value);
    let cmd = "python3 -X utf8 -c 'import json; v = open(\"bare\").read(); print(json.dumps(v), repr(v))'";
    assert_eq!(host.both_ways(cmd, &[&parts[0], &parts[1]]), format!("\"{MASK}\" '{MASK}'"));
}

#[test]
fn any_part_of_a_known_key_and_the_tail_of_any_other_is_hidden() {
    let [known, other] = [(); 2].map(|()| [70, 70, 70, 24].map(made_up));
    let host = Host::new(YOLO);
    host.s.write("../home/.ssh/id_ed25519", private_key(&known));
    host.s.write("../elsewhere/deploy", private_key(&other));
    let secrets = Vec::from_iter(known.iter().chain(&other).map(String::as_str));
    let shown =
        host.both_ways("sed -n 3p ~/.ssh/id_ed25519; tail -n 4 ../elsewhere/deploy", &secrets);
    assert!(shown.starts_with(&format!("{}\n-----END", [MASK; 4].join("\n"))), "{shown}");
}

#[test]
fn an_export_with_any_special_character_is_hidden_in_each_shell() {
    for shell in ["bash", "zsh", "fish", "dash"] {
        let (host, parts) = (Host::new(""), [(); 3].map(|()| made_up(12)));
        host.call("terminal_open", json!({"name": "t", "shell": shell}));
        for (at, (part, special)) in parts.iter().zip(["`", "'", "\\"]).enumerate() {
            host.s.write("made", format!("{part}{special}a9"));
            assert_eq!(host.in_terminal(&format!("export A{at}_TOKEN=\"$(cat made)\""))[0], 0);
        }
        let shown = host.in_terminal("printenv A0_TOKEN A1_TOKEN A2_TOKEN");
        assert_eq!(shown, json!([0, ([MASK; 3].join("\n"))]), "{shell}");
        host.assert_hidden_in_terminal(&parts.each_ref().map(String::as_str));
    }
}

#[test]
fn code_comes_back_unchanged_whatever_words_the_env_file_has() {
    let host = Host::new(YOLO).with("PGPASSWORD", "inventory");
    host.s.write(
        ".env",
        "DB_PASSWORD=bookstore\nSORT_KEY=created_at\nAUTH_SERVER=http://localhost:8080\n",
    );
    let code = "import bookstore.models, inventory\n/srv/bookstore/app.py\nORDER BY created_at\n\
        listening on http://localhost:8080\nauthorization: req.headers.authorization\n\
        'x-api-key': process.env.ANTHROPIC_API_KEY\nAuthorization: Bearer test-token\n\
        postgres://postgres:postgres@localhost";
    host.s.write("code", code);
    assert_eq!(host.both_ways("cat code", &[]), code);
    assert_eq!(
        host.both_ways("head -1 .env; env | grep ^PGPASS; echo pg://app:bookstore@db", &[]),
        format!("DB_PASSWORD={MASK}\nPGPASSWORD={MASK}\npg://app:{MASK}@db")
    );
    host.call("terminal_open", json!({"name": "t"}));
    assert_eq!(host.in_terminal("cat code"), json!([0, code]));
}
