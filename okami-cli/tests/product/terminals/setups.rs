//! People's real set-ups behave as they do in a plain shell, and agents' commands work in them.

use super::*;

on_shells!([bash, bash44, bash50, bash51, bash53, zsh, fish, fish4]: a_shell_with_the_usual_plugins_is_as_it_was);
on_shells!([bash, bash44, bash50, bash51, bash53]: a_debug_trap_sees_the_persons_commands_and_none_of_ours);

/// An rc file that loads the plugins, and writes what its hooks see to the file `hooks`.
fn plugins(shell: &str) -> Option<String> {
    let (tools, preexec) = (installed("tools/bin")?, installed("bash-preexec.sh")?);
    let (tools, preexec) = (tools.display(), preexec.display());
    Some(match shell {
        "bash" => format!(
            r#"PATH={tools}:$PATH HISTCONTROL=ignoredups
            . {preexec}
            preexec() {{ echo "run $1" >> ~/hooks; }}
            precmd() {{ echo "status $? ${{BP_PIPESTATUS[*]}}" >> ~/hooks; }}
            eval "$(fzf --bash)"
            eval "$(starship init bash)"
            eval "$(direnv hook bash)""#
        ),
        "zsh" => format!(
            r#"PATH={tools}:$PATH
            preexec() {{ echo "run $1" >> ~/hooks }}
            precmd() {{ echo "status $? $pipestatus" >> ~/hooks }}
            source <(fzf --zsh)
            eval "$(starship init zsh)"
            eval "$(direnv hook zsh)"
            source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh
            source /usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh"#
        ),
        _ => format!(
            r#"set -x PATH {tools} (dirname (status fish-path)) $PATH
            function before --on-event fish_preexec; echo "run $argv" >> ~/hooks; end
            function after --on-event fish_postexec; echo "status $status $pipestatus" >> ~/hooks; end
            fzf --fish | source
            starship init fish | source
            direnv hook fish | source"#
        ),
    })
}

fn home_with(shell: &'static str, rc: &str) -> Desk {
    let d = Desk::closed(shell, rc);
    d.s.write(".config/starship.toml", "add_newline = false\nformat = '$status\\[$cmd_duration\\]P> '\n[status]\ndisabled = false\nformat = '$status'\n");
    let whitelist = format!("[whitelist]\nprefix = [{:?}]\n", d.s.root());
    d.s.write(".config/direnv/direnv.toml", whitelist);
    d.s.write("first", "");
    d.s.write("project/.envrc", "export FROM_DIRENV=loaded DEPLOY_TOKEN=$(cat ../made-up)");
    d.s.write(
        "made-up",
        std::iter::repeat_with(fastrand::alphanumeric).take(24).collect::<String>(),
    );
    d
}

/// Types the same lines, with `between` after each, and returns what the hooks saw of them.
fn work(d: &Desk, person: &Person, between: impl Fn(&Desk)) -> Vec<String> {
    let mut seen = Vec::new();
    person.sees("P>");
    // The history that fish 4 gives to fzf lacks the last second, so there it picks a file.
    let fzf = d.or_fish("\x12", "echo \x14");
    for keys in ["echo first", "sh -c 'exit 4' | false", "echo second", "\x1b[A", fzf] {
        let before = d.read("hooks").len();
        person.types(keys);
        if keys == fzf {
            person.until("fzf", |screen| screen.contains("──"));
            person.types("first$");
            person.sees(" 1/");
            person.types("\r");
            person
                .until("the choice", |screen| !screen.contains("──") && screen.ends_with("first"));
        } else if keys == "\x1b[A" {
            person.sees_last("P> echo second");
        }
        person.types("\r");
        until("the hooks have run", || d.read("hooks")[before..].contains("status"));
        person.sees_last("P>");
        seen.push(d.read("hooks")[before..].to_owned());
        between(d);
    }
    seen
}

/// What `work` gives in a plain shell, and then in a terminal where an agent works too.
fn compare(shell: &'static str, rc: &str) -> (Desk, Person) {
    let plain = home_with(shell, rc);
    let variables = plain.variables().into_iter().map(|(name, value)| format!("{name}={value} "));
    let start = format!("{} exec {} -i", variables.collect::<String>(), program(shell));
    let expected = work(&plain, &Person::running(&plain.s, &start), |_| {});

    let d = home_with(shell, rc);
    d.s.agent.open_terminal(d.opening()).unwrap();
    let person = d.person();
    let seen = work(&d, &person, |d| {
        let before = d.read("hooks").len();
        assert_eq!(d.result("echo agent; sh -c 'exit 7'"), json!([7, "agent"]));
        d.until_input("free");
        // Hooks that are given a line get a blank one or one with a leading space, and never the person's again.
        let told = d.read("hooks")[before..].to_owned();
        assert!(
            told.lines().all(|line| line.starts_with("status")
                || line.starts_with("run  ")
                || line == "run "),
            "{told}"
        );
    });
    assert_eq!(seen, expected);
    (d, person)
}

fn a_shell_with_the_usual_plugins_is_as_it_was(shell: &'static str) {
    let Some(rc) = plugins(shell) else { return eprintln!("the plugins are not installed") };
    let (d, person) = compare(shell, &rc);
    d.result("cd project");
    assert_eq!(d.result("echo $FROM_DIRENV $DEPLOY_TOKEN"), json!([0, "loaded [redacted]"]));
    d.result("cd ..");
    let again = match shell {
        "bash" => ". ~/.bashrc",
        "zsh" => ". ~/.zshrc",
        _ => "source ~/.config/fish/config.fish",
    };
    assert_eq!(d.result(again)[0], 0);
    assert_eq!(d.result("echo in; false"), json!([1, "in"]));
    person.sees_last("in\n1[]P>");
    arbitration::race(&d, &person, 40);
    d.until_input("free");
    person.types("exit\r");
    person.session.wait(DEADLINE);
    let history = d.s.bash("cat .bash_history .zsh_history .local/share/fish/fish_history").out;
    assert!(history.contains("echo person") && !history.contains("okami"), "{history}");
}

fn a_debug_trap_sees_the_persons_commands_and_none_of_ours(shell: &'static str) {
    let Some(tools) = installed("tools/bin") else { return eprintln!("fzf is not installed") };
    // It fires once after each prompt, as that of bash-preexec 0.6 does.
    let rc = format!(
        r#"PATH={}:$PATH; eval "$(fzf --bash)"
        before() {{ [[ $armed && ! $READLINE_POINT ]] || return 0; armed=; [[ $BASH_COMMAND == after ]] || echo "run $BASH_COMMAND" >> ~/hooks; }}
        after() {{ echo "status $? ${{PIPESTATUS[*]}}" >> ~/hooks; armed=yes; }}
        PROMPT_COMMAND=after; trap before DEBUG"#,
        tools.display()
    );
    compare(shell, &rc);
}
