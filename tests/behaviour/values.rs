//! How what a spec says is matched with what a job gives.

use crate::run;
use mrspec::{Context, Data, Job, Registry, Status};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

/// Each of `right` matches the value, and none of `wrong`. They are what follows `k:` in an `expect`.
#[track_caller]
fn check<V: Data + Send + Sync>(value: V, more: &str, right: &[&str], wrong: &[&str]) {
    let registry = Registry::new()
        .with("one", Job::generate(move |out: &mut Context<String, V>| Ok(out.emit::<str, V>("k", &value))));
    for (texts, status) in [(right, Status::Passed), (wrong, Status::Failed)] {
        for text in texts {
            let result = run(&registry, &format!("job: one\n{more}\nexpect:\n  k: {text}\n"));
            assert_eq!(result.status, status, "{text}\n{}", result.message);
        }
    }
}

#[test]
fn text_matches_the_characters_that_were_typed() {
    check("1.10".to_owned(), "", &["1.10", "'1.10'"], &["1.1", "'1.10 '", "[1.10]"]);
    check("007".to_owned(), "", &["007"], &["7", "0x7"]);
    check("null".to_owned(), "", &["null"], &["~", ""]);
    check(String::new(), "", &["", "''"], &["~", "null", "' '"]);
    check("a\nb\n".to_owned(), "", &["|\n    a\n    b"], &["|-\n    a\n    b"]);
}

#[test]
fn an_integer_matches_exactly() {
    check(
        9_007_199_254_740_993u64,
        "tolerance: 5",
        &["9007199254740993", "'9007199254740993'"],
        &["9007199254740992", "9007199254740993.0"],
    );
    check(u128::MAX, "", &[&u128::MAX.to_string()], &[&(u128::MAX - 1).to_string()]);
    check(-31i8, "", &["-31", "-0x1F"], &["31", "-3.1e1"]);
}

#[test]
fn a_float_matches_closely() {
    check(0.1f64 + 0.2, "", &["0.3"], &["0.30000001", "x"]);
    check(0.1f32, "", &["0.1", "0.10000005"], &["0.100001"]);
    check(1e-13, "", &["0"], &["1e-14"]);
    check(f64::NAN, "", &["NaN", ".nan"], &["0"]);
    check(f64::INFINITY, "tolerance: 1", &[".inf", "Infinity"], &["-.inf", "1e308"]);
    check(5.0, "", &["5"], &[".inf"]);
    check(10.334, "tolerance: 0.001", &["10.333", "10.335"], &["10.3329"]);
    check(0.1f64 + 0.2, "tolerance: 0", &["0.30000000000000004"], &["0.3"]);
    check("2.5004".to_owned(), "tolerance: 0.001", &["2.5"], &["2.6"]);
}

#[test]
fn booleans_and_nothing() {
    check(true, "", &["true", "TRUE"], &["yes", "1", "false"]);
    check(None::<u8>, "", &["null", "~", ""], &["0", "'null'", "''"]);
    check((), "", &["null", ""], &["[]"]);
}

#[test]
fn in_untyped_json_yaml_decides() {
    check(
        json!({"n": 1, "t": "1", "7": null}),
        "",
        &["{n: 1, t: '1', 7: ~}"],
        &["{n: '1', t: '1', 7: ~}", "{n: 1, t: 1, 7: ~}"],
    );
    check(vec![json!("true")], "", &["['true']"], &["[true]"]);
}

#[test]
fn structs_enums_and_maps() {
    #[derive(Serialize, Deserialize)]
    enum Shape {
        Dot,
        Circle { radius: f64, label: Option<String> },
    }
    let right =
        ["[Dot, {Circle: {label: 1950, radius: 2}}]", "[Dot, {Circle: {$fields: {radius: {$between: [1, 2]}}}}]"];
    let wrong = [
        "[Dot, {Circle: {radius: 2}}]",
        "[{Circle: {label: 1950, radius: 2}}, Dot]",
        "[Dot]",
        "[Dot, {Circle: {$fields: {size: 2}}}]",
    ];
    check(vec![Shape::Dot, Shape::Circle { radius: 2.0, label: Some("1950".into()) }], "", &right, &wrong);
    check(BTreeMap::from([("$ref".to_owned(), 1)]), "", &["{$$ref: 1}"], &["{$$$ref: 1}"]);
}

#[test]
fn matchers() {
    check(
        "ab12".to_owned(),
        "",
        &["{$any: true}", "{$matches: '[a-z]+\\d+'}", "{$one_of: [x, {$matches: 'a.*'}]}"],
        &["{$matches: ab}", "{$matches: 'a|2'}", "{$between: [0, 99]}"],
    );
    check("12.5".to_owned(), "", &["{$between: [12.5, 13]}"], &["{$between: [12, 12.4]}"]);
    check(
        9_007_199_254_740_993u64,
        "",
        &["{$between: [0, 9007199254740993]}"],
        &["{$between: [0, 9007199254740992]}", "{$matches: '.*'}"],
    );
    check(
        vec![1, 2, 2],
        "",
        &["{$unordered: [2, 1, 2]}", "{$unordered: [{$any: true}, 1, 2]}"],
        &["{$unordered: [1, 1, 2]}", "{$unordered: [1, 2]}"],
    );
}

#[test]
fn the_other_expectations() {
    let rows = [
        ("expect_contains: {a: 2}", true),
        ("expect_contains: [a: 2, a: 2]", false),
        ("expect_absent: [c, A]", true),
        ("expect_absent: [b]", false),
        ("expect_absent: [{$matches: '[bc]'}]", false),
        ("expect_count: 2", true),
        ("expect_count: 3", false),
        ("expect_unique_keys: true", true),
        ("expect_unique_keys: true, stage: map", false),
        ("expect_each: {value: {$between: [1, 2]}}", true),
        ("expect_each: {key: a}", false),
        ("expect: {a: 2, b: 1}, tolerance: 5, expect_count: 3", false),
        ("expect: \"b\\t1\\na\\t2\"", true),
        ("expect_counters: {TaskCounter: {MAP_OUTPUT_RECORDS: 3, COMBINE_OUTPUT_RECORDS: 2}}", true),
        ("expect_counters: {words: {seen: 1}}", false),
        ("expect_error: a", false),
        ("reducers: 0, ordered: true, expect: [a: 1, b: 1, a: 1]", true),
    ];
    for (keys, is_right) in rows {
        let result = run(&crate::jobs::registry(), &format!("{{job: word_count, input: a b a, {keys}}}"));
        assert_eq!(result.status, if is_right { Status::Passed } else { Status::Failed }, "{keys}\n{}", result.message);
    }
    let counted = "{job: max_temperature, input: x, expect_absent: [x], expect_counters: {records: {malformed: 1}}}";
    crate::passes(&crate::jobs::registry(), counted);
    for keys in ["expect_absent: [a]", "expect_unique_keys: true", "expect_each: {value: 1}"] {
        crate::fails(
            &crate::jobs::registry(),
            &format!("{{job: word_count, input: [], {keys}}}"),
            &["no output to check"],
        );
    }
}

#[test]
fn float_keys_pair_up_and_take_no_tolerance() {
    let registry = Registry::new().with(
        "one",
        Job::generate(|out: &mut Context<f64, u8>| Ok([0.1 + 0.2, 7.0].iter().for_each(|key| out.emit(key, &1)))),
    );
    crate::passes(&registry, "{job: one, expect: {7: 1, 0.3: 1}}");
    crate::fails(&registry, "{job: one, tolerance: 1, expect: {7: 1, 0.31: 1}}", &["1 missing, 1 unexpected"]);
    crate::fails(&registry, "{job: one, expect_absent: [0.3]}", &["should be absent"]);
}
