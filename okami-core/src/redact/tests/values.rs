//! Values that are known.

use super::*;

#[test]
fn the_shortest_value_is_found_at_every_place() {
    let redactor = knowing(&["k3y-v4l8"]);
    for (before, after) in (0..11).flat_map(|before| (0..11).map(move |after| (before, after))) {
        let around = |middle: &str| format!("{}{middle}{}", " ".repeat(before), " ".repeat(after));
        assert_eq!(redactor.redact(&around("k3y-v4l8")), around(MASK));
    }
}

#[test]
fn long_and_overlapping_values_are_hidden_whole() {
    for length in 50..200 {
        let long: String = (0..length).map(|number| format!("{number}é")).collect();
        assert_eq!(knowing(&[&long]).redact(&format!("<{long}>")), format!("<{MASK}>"));
    }
    assert_eq!(
        knowing(&["abcdefgh1234", "efgh1234wxyz"]).redact("<abcdefgh1234wxyz>"),
        format!("<{MASK}>")
    );
}

#[test]
fn a_word_is_hidden_only_beside_a_secrets_name_or_as_a_urls_password() {
    for word in ["bookstore", "acme_shop_dev", "my-inventory", "BookStore", "x9K2m"] {
        let redactor = learning(listed_in(&format!("DB_PASSWORD={word}")));
        for form in
            ["DB_PASSWORD=§", "  POSTGRES_PASSWORD: §", "{\"password\": \"§\"}", "pg://app:§@db"]
        {
            assert_eq!(redactor.redact(&form.replace('§', word)), form.replace('§', MASK));
        }
        for form in ["import §.models", "/srv/§/app", "DB_NAME=§", "password = §.read()", "key: §"]
        {
            assert_eq!(redactor.redact(&form.replace('§', word)), form.replace('§', word));
        }
    }
    assert_eq!(knowing(&["bookstore"]).redact("import bookstore"), format!("import {MASK}"));
}

#[test]
fn what_a_person_makes_up_is_hidden_anywhere() {
    for value in ["Summer2024!", "hunter2hunter", "correct-horse-battery-staple", "open sesame now"]
    {
        let redactor = learning(held_by([("DB_PASSWORD", value)]));
        assert_eq!(redactor.redact(&format!("<{value}>")), format!("<{MASK}>"));
    }
}

#[test]
fn a_value_is_hidden_however_it_is_escaped() {
    let redactor = knowing(&[r#"k3\Z"q'é$/&9"#]);
    for printed in [
        r#"k3\\Z\"q'é$/&9"#,
        r#"k3\\Z\"q'\u00e9$/&9"#,
        r#"k3\\Z\"q'é$/\u00269"#,
        r#"k3\\\\Z\\\"q'é$/&9"#,
        r#"k3\\Z"q\'é$/&9"#,
        r#"k3\\Z\"q'é\$/&9"#,
        r#"k3\Z"q'\''é$/&9"#,
        "k3%5CZ%22q%27%C3%A9%24%2F%269",
    ] {
        assert_eq!(redactor.redact(&format!("<{printed}>")), format!("<{MASK}>"));
    }
}
