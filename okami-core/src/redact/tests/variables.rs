//! Variables, in the environment, a command line, a `.env` file and a shell's list.

use std::process::Command;

use super::*;

#[test]
fn a_value_counts_if_its_name_is_a_secrets_and_it_is_no_default_or_path() {
    let value = made_up(ALNUM, 24, 0);
    for name in [
        "API_KEY",
        "GITHUB_TOKEN",
        "PGPASSWORD",
        "db_pass",
        "MYSQL_PWD",
        "SECRET_KEY_BASE",
        "npm_config__authToken",
        "apiKey",
        "DBPASS",
        "STRIPEKEY",
        "SLACK_WEBHOOK_URL",
        "TOKEN_2",
        "GPG_KEY",
    ] {
        assert_eq!(held_by([(name, &value)]), [&*value], "{name}");
    }
    for name in [
        "PWD",
        "OLDPWD",
        "GIT_AUTHOR_NAME",
        "KEYBOARD",
        "SSH_ASKPASS",
        "CACHE_BYPASS",
        "TOKENIZERS_PARALLELISM",
        "GIT_CONFIG_KEY_0",
        "STRIPE_PUBLIC_KEY",
        "AUTH_DOMAIN",
        "PASSWORD_FILE",
        "PATH",
    ] {
        assert_eq!(held_by([(name, &value)]), [""; 0], "{name}");
    }
    for value in [
        "abc",
        "postgres",
        "ChangeMe",
        "change_me",
        "/tmp/ssh-XXXXabcd/agent.4711",
        "/run/secrets/key",
        "~/keys/a.json",
        "./certs/server",
        "config/service.json",
        "server2.key",
        "/dashboard",
        "certs/server",
    ] {
        assert_eq!(held_by([("SSH_AUTH_SOCK", value), ("API_KEY", value)]), [""; 0], "{value}");
    }
    for form in ["env 'C_TOKEN=§' x", "export \"C_TOKEN=§\"", "sh -c \"C_TOKEN=§ x\"", "my_token=§"]
    {
        assert_eq!(assigned_in(&form.replace('§', &value)), [&*value], "{form}");
    }
    assert_eq!(assigned_in("grep 'A_TOKEN=' some-long-file 'x'; sorted(key=itemgetter)"), [""; 0]);
    let slashed = format!("/{value}/+{value}");
    assert_eq!(held_by([("AWS_SECRET_ACCESS_KEY", &slashed)]), [&*slashed]);
    assert_eq!(held_by([("DATABASE_URL", format!("postgres://u:{value}@db/x"))]), [&*value]);
    assert_eq!(
        assigned_in(&format!(
            "A=1 API_TOKEN={value} x; export B_KEY='{value} $' C_KEY=\"$OTHER_VALUE\""
        )),
        [value.clone(), value + " $"]
    );
}

#[test]
fn an_env_file_gives_the_same_value_however_it_is_written() {
    let forms = [
        "K=§",
        "K=§\r\nL=1",
        "A=1\rK=§\r",
        "export K=§",
        "EXPORT\tK = § ",
        "K=\"§\"",
        "K='§' # note",
        "K=`§`",
        "K=§ # it's a note",
        "K=§\t# note",
        "\n\n# a 'note\nK=§",
        "# K=§",
        "K: §",
        "declare -x K=\"§\"",
        "export K=$'a\\n§'",
        "K=\"§",
        "A=\"open\nK=\"§\"",
        "A=\"two\nlines\"\nK=§",
        "K=\"first\\n§\"",
        "K=\"first\n§\nlast\"",
        "K=\"§\";",
        "K=§;",
        "export A=1 K=§",
        "A=1; K='§'; export K",
        "K=${OTHER:-§}",
        "K=\"${OTHER-${THIRD:-§}}\"",
        "BASE=§\nK=$BASE",
        "K=${UNKNOWN}§",
        "A=it's\nK=§\nB=it's",
    ];
    let value = made_up(ALNUM, 24, 0);
    for form in forms {
        let mut redactor = Redactor::default();
        redactor.learn(listed_in(&form.replace('K', "API_KEY").replace('§', &value)));
        assert_eq!(redactor.redact(&format!("<\"{value}\">")), format!("<\"{MASK}\">"), "{form:?}");
    }
}

#[test]
fn a_value_that_is_put_together_is_hidden_whole_and_its_template_is_not() {
    let base = made_up(ALNUM, 24, 0);
    let file =
        format!("BASE={base}\nAPP=bookstore\nA_TOKEN=${{BASE}}-suffix\nB_TOKEN=${{APP}}-k3Zq9");
    let shown = learning(listed_in(&file))
        .redact(&format!("{base}-suffix bookstore-k3Zq9\n{file}"))
        .into_owned();
    assert!(
        shown.starts_with(&format!(
            "{MASK} {MASK}\nBASE={MASK}\nAPP=bookstore\nA_TOKEN=${{BASE}}-suffix\n"
        )),
        "{shown}"
    );
}

#[test]
fn settings_with_a_secrets_word_in_their_names_hide_nothing() {
    let file = "SORT_KEY=created_at\nAUTH_SERVER=http://localhost:8080\nAUTH_SCOPES=openid profile\n\
        TOKEN_MAX_AGE=31536000\nAUTH_SERVICE=auth.example.test\nCACHE_KEY=app:sessions:v2\n\
        API_KEY=your-key-goes-here\nDB_PASSWORD=postgres\nA_TOKEN=${B_TOKEN}\nC_TOKEN=$(cat token)\n\
        DATABASE_URL=postgres://postgres:postgres@localhost\nUSE_AUTH=true\n";
    let text = format!("{file}ORDER BY created_at, listening on http://localhost:8080");
    assert_eq!(learning(listed_in(file)).redact(&text), text);
}

#[test]
fn what_a_command_gives_in_an_option_is_known_afterwards() {
    let value = made_up(ALNUM, 24, 0);
    for form in
        ["tool --password=§", "curl -u dev:§ host", "git clone https://§@host/a", "A_TOKEN=\"§\" x"]
    {
        assert_eq!(assigned_in(&form.replace('§', &value)), [&*value], "{form}");
    }
    for cmd in [
        "sort --key=name",
        "tool --password=$PASSWORD",
        "A_TOKEN=$(cat token) x",
        "curl -u \"dev:$A\" host",
    ] {
        assert_eq!(assigned_in(cmd), [""; 0], "{cmd}");
    }
}

#[test]
fn lines_that_double_a_value_or_open_quotes_take_little_memory_and_time() {
    let doubling =
        format!("A_KEY={}\n{}", made_up(ALNUM, 24, 0), "A_KEY=$A_KEY$A_KEY\n".repeat(2000));
    assert!(listed_in(&doubling).concat().len() < 32 << 20);
    for line in ["A='\n", "A=\"${B:-\n", "A=${\n", "A=$'\\\n", "A='\"'\"\n"] {
        assert_eq!(listed_in(&line.repeat(50_000)), [""; 0]);
    }
}

#[test]
fn each_shells_list_of_exports_gives_the_exact_values() {
    let specials = [
        "`", "'", "\\", "\"", "$x", " ", "' ", "\\ ", "\\\\ ", "''", "#", " #", ";", "!", "é",
        "é ", "*?[", "${x}", "$(x)", "\\n", "\n", "\t", "'\n\\",
    ];
    let values = specials.iter().zip(0..).flat_map(|(special, seed)| {
        let [one, other] = [seed, seed + 50].map(|seed| randoms(12, seed + 1).last().unwrap());
        [format!("{one}{special}{other}"), format!("{}{special}", other.to_uppercase())]
    });
    let values = Vec::from_iter(values);
    let shells: [&[&str]; 6] = [
        &["bash", "-c", "export -p"],
        &["bash", "--posix", "-c", "export -p"],
        &["dash", "-c", "export -p"],
        &["zsh", "-fc", "export -p"],
        &["zsh", "-fc", "setopt rcquotes; export -p"],
        &["fish", "--no-config", "-c", "set -xL | string replace ' ' ="],
    ];
    for (shell, locale) in shells.iter().flat_map(|shell| [(shell, "C"), (shell, "C.UTF-8")]) {
        // There fish takes each byte of UTF-8 for a character, in all that it prints.
        let is_garbled = |value: &str| shell[0] == "fish" && locale == "C" && !value.is_ascii();
        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new(shell[0]);
        command.args(&shell[1..]).env_clear().env("HOME", home.path()).env("LC_ALL", locale);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(values.iter().enumerate().map(|(at, value)| (format!("A{at}_TOKEN"), value)));
        let listing = String::from_utf8_lossy(&command.output().unwrap().stdout).into_owned();
        let redactor = learning(listed_in(&listing));
        for line in values.iter().flat_map(|value| value.split(char::is_control)).map(str::trim) {
            assert!(
                line.len() < 8 || is_garbled(line) || redactor.redact(line) == MASK,
                "{shell:?} in {locale}: {line}"
            );
        }
    }
}
