//! Private keys.

use super::*;

#[test]
fn a_keys_body_is_hidden_and_its_lines_keep_their_prefixes() {
    for prefix in ["", "+", "web-1  | ", "    "] {
        let (lines, with_prefix) = (key_lines(), |line: &str| format!("{prefix}{line}\n"));
        let shown =
            redact(&(lines.iter().map(|line| with_prefix(line)).collect::<String>() + "after"));
        let body = with_prefix(MASK).replace('+', "").repeat(6);
        assert_eq!(
            shown,
            format!("{}{body}{}after", with_prefix(&lines[0]), with_prefix(&lines[7]))
        );
    }
    for separator in ["\\n", " "] {
        let json = format!("{{\"key\": \"{}\", \"next\": 1}}", key_lines().join(separator));
        assert_eq!(
            redact(&json),
            format!("{{\"key\": \"{}{MASK}{}\", \"next\": 1}}", marker("BEGIN"), marker("END"))
        );
    }
}

#[test]
fn a_key_with_no_end_hides_a_bounded_amount() {
    let prose = format!(
        "a.txt:{}\n{}",
        marker("BEGIN"),
        "test result: ok.\nat 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n".repeat(20)
    );
    assert_eq!(redact(&prose), prose);
    let endless =
        format!("{}\n{}", marker("BEGIN"), format!("{}\n", made_up(ALNUM, 64, 0)).repeat(1000));
    assert!((200..260).contains(&count(&redact(&endless))));
}

#[test]
fn the_tail_of_a_key_is_hidden_in_any_pieces() {
    for (width, prefix) in [(64, ""), (70, ""), (64, "    12\t"), (70, "deploy_key:")] {
        let body = Vec::from_iter(randoms(width, 4).chain(randoms(24, 1)));
        for first in 0..body.len() - usize::from(!prefix.is_empty()) {
            let text = |line: &dyn Fn(&String) -> String| {
                let lines = body[first..].iter().map(line).chain([marker("END")]);
                let lines: String = lines.map(|line| format!("{prefix}{line}\n")).collect();
                format!("$ tail deploy_key\n{lines}done\n")
            };
            for chunk in [1, 50, 1000] {
                let shown = streamed(&Redactor::default(), &text(&String::clone), chunk);
                assert_eq!(shown, text(&|_| MASK.into()));
            }
        }
    }
}

#[test]
fn other_base64_is_unchanged_and_little_of_it_waits() {
    let lines: String = randoms(64, 300).map(|line| line + "\n").collect();
    let text = format!("{lines}-----END CERTIFICATE-----\n{lines}");
    assert_eq!(streamed(&Redactor::default(), &text, 100), text);

    let mut stream = Stream::new(Redactor::default(), 1000);
    stream.push(&lines, |_| {});
    assert_eq!(stream.begun().lines().count(), 100);
    assert_eq!(stream.live(stream.begun(), &mut stream.begun().len()), stream.begun());
}
