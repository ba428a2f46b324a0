//! Commands made to be slow, deep or malformed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Scratch;

/// Just under the limit on a command, with room for the rest of each case.
const SIZE: usize = (1 << 20) - 1000;

fn filled(unit: &str) -> String {
    unit.repeat(SIZE / unit.len())
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

/// On a stack half the size of a spawned thread's.
fn on_small_stack(test: impl FnOnce(Scratch) + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    thread.spawn(|| test(Scratch::with_secrets())).unwrap().join().unwrap();
}

#[test]
fn huge_commands_are_judged_to_their_end() {
    on_small_stack(|scratch| {
        let lists =
            ["a ", "a;", "a|", "cd a;", "x=$x$x.;", "(a);", "a <b;", "ca.pem ", "* ", "~a "];
        let others = [
            format!("cat <<EOF\n{}EOF", filled("a $b 'c\n")),
            format!("python3 <<'EOF'\n{}\nEOF", filled("x='a';")),
            format!("echo {}", filled("{a,b}")),
            format!("echo {}", "{a,b}".repeat(500)),
            format!("find . {}", filled("! ")),
            format!("{}a", filled("sudo ")),
            format!("{}a", "xargs ".repeat(10_000)),
            format!("echo {} {}", "a ".repeat(50_000), "| xargs ".repeat(50_000)),
            format!("{}a", "eval ".repeat(20_000)),
            format!("a -{}", filled("b")),
            nested("for a in 1 2 3 4 5 6 7 8 9; do ", "b", "; done", 11),
            (0..40).map(|n| format!("f{}() {{ f{n}; f{n}; }}\n", n + 1)).collect(),
            "echo {1..99999999} */*/*/*/* **/**/**/x; f() { f | f; }; f".into(),
            "99999999999999999999>x ~99999999999999999999 {1..99999999999999999999}".into(),
        ];
        for cmd in lists.map(|unit| unit.repeat(100_000) + "a").into_iter().chain(others) {
            let rule = scratch.rule(&format!("{cmd}\ncat .env"));
            assert_eq!(rule.as_deref(), Some("env_file"), "{:?}", &cmd[..30]);
        }
    });
}

/// The bytes that it allocates, which grow with its time and are the same on every run.
fn work_to_judge(scratch: &Scratch, cmd: &str) -> u64 {
    allocation_counter::measure(|| drop(scratch.check(cmd))).bytes_total
}

#[test]
fn nothing_around_a_long_list_of_commands_multiplies_its_work() {
    let scratch = Scratch::with_secrets();
    let list = "a;".repeat(100_000);
    let plain = work_to_judge(&scratch, &list);
    let in_loops = nested("for a in 1 2; do ", "a $(§)", "; done", 11);
    let (open, close) = in_loops.split_once('§').unwrap();
    let assignments = format!("a $(if a; then {}fi);", "x=a;".repeat(1000));
    let in_cases = nested("case a in a) ", &list[..2000], "\nesac", 5);
    for cmd in [
        nested(open, &list, close, 5),
        format!("a $({in_cases});").repeat(100),
        format!("cd {}; {list}", "a/".repeat(450)),
        format!("x=/.ssh{}; {}", "/a".repeat(2000), assignments.repeat(50)),
    ] {
        let work = work_to_judge(&scratch, &cmd);
        assert!(work < plain * 4, "{work} against {plain} for {:?}", &cmd[..30]);
    }
}

#[test]
fn deep_nesting_still_shows_the_path() {
    on_small_stack(|scratch| {
        for (open, close) in [
            ("echo $(", ")"),
            ("( ", " )"),
            ("{ ", "; }"),
            ("cat <(", ")"),
            ("if a; then ", "; fi"),
            ("case a in a) ", "\nesac"),
            ("f() { ", "; }"),
            ("eval ", ""),
            ("{ { { { { { { { { { { a $(", "); } } } } } } } } } } }"),
        ] {
            for depth in [3, 11, 17, 100, 10_000] {
                let rule = scratch.rule(&nested(open, "cat .env", close, depth));
                assert_eq!(rule.as_deref(), Some("env_file"), "{open:?} {depth} times");
            }
        }
        for open in ["$(", "(", "${a:-", "\"$(", "$((", "a=(", "`", "<<a\n$(", "[[ ", "{", "<<''"] {
            let _ = scratch.check(&open.repeat(100_000));
        }
    });
}

#[test]
fn no_input_panics() {
    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        " ", " ", " ", "\n", ";", "|", "&", "(", ")", "{", "}", "[", "]", "<", ">", "<<", "$", "${",
        "$(", "$'", "'", "\"", "`", "\\", "#", "%", "*", "?", "~", "/", "..", ",", "=", "-", ":",
        "!", "@", "é", "\0", "1", "a", ".env", "if ", "then ", "fi", "for ", " in ", "do ", "done",
        "case ", "esac", "find ", " -exec ", " -name ", "git ", "clean ", "cp ", "cd ", "xargs ",
        "sh -c ", "python -c ", "jq ", "eval ", "set ", "echo ", "function ", "[[ ", "]]",
    ];
    let scratch = Scratch::with_secrets();
    let config = Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    proptest!(config, |(parts in prop::collection::vec(prop::sample::select(PARTS), 0..24))| {
        let text = parts.concat();
        for cmd in [format!("python3 <<'END'\n{text}\nEND"), text] {
            let _ = scratch.check(&cmd);
        }
    });
}
