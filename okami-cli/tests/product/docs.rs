//! The `console` examples in the docs do what they show.

use std::path::Path;

use regex::Regex;

use crate::support::*;

/// Ids and numbers may differ, space is space, and `…` is any text.
fn expectation(shown: &str) -> Regex {
    let varying = Regex::new(r"(?<id>\b[a-f][0-9a-f]{7}\b)|(?<amount>\b\d+s\b|[\d.]+ k?B\b|\b\d{5}\b)|(?<any>…)|(?<space>\s+)|.").unwrap();
    let pattern = varying.replace_all(shown.trim(), |part: &regex::Captures| {
        let kinds = [
            ("id", "[0-9a-f]{8}"),
            ("amount", r"[\d.]+ ?[a-zA-Z]*"),
            ("any", "(?s:.*)"),
            ("space", r"\s+"),
        ];
        let kind = kinds.into_iter().find(|(name, _)| part.name(name).is_some());
        kind.map_or_else(|| regex::escape(&part[0]), |(_, pattern)| pattern.to_owned())
    });
    Regex::new(&format!("^{pattern}$")).unwrap()
}

#[test]
fn every_console_example_prints_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]).filter(|path| path.is_file()) {
        let s = Scratch::new();
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let ran = s.bash(&format!(
                "export HOME=$PWD SHELL=bash PATH=${{OKAMI%/*}}:$PATH; exec 2>&1; {command}"
            ));
            assert!(
                expectation(shown).is_match(ran.out.trim()),
                "{}: {command}\n{}",
                page.display(),
                ran.out
            );
            count += 1;
        }
    }
    assert!(count > 10);
}
