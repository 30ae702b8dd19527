//! What a failure says.

use crate::fails;
use crate::jobs::registry;
use crate::toy::SUM;

#[test]
fn a_changed_record_is_marked_with_its_line_and_its_sources() {
    let spec = "job: max_temperature\ninput: [1950-12-04 9999, 1951-01-01 5, 1950-01-01 2]\nexpect:\n  1951: 5\n  1950: 9998\n";
    let result = fails(
        &registry(),
        spec,
        &["a.yaml:5", "input line 3: 1950-01-01 2", "the reducer got: [9999]", "To run it again: mrspec test"],
    );
    assert!(
        result.message.contains(
            "  changed     - 1950: 9998   (line 5)\n              + 1950: 9999\n                         ^\n"
        ),
        "{}",
        result.message
    );
    assert_eq!(result.line, 5);
}

#[test]
fn every_mismatch_shows_at_once() {
    let spec = "{job: word_count, input: cat hat rat, expect: {cat: 2, dog: 1, rat: 1}, expect_count: 1, expect_counters: {a: {b: 1}}}";
    fails(
        &registry(),
        spec,
        &[
            "1 changed, 1 missing, 1 unexpected, 1 right",
            "missing - dog: 1",
            "unexpected + hat: 1",
            "has 3 records",
            "`a/b`",
        ],
    );
}

#[test]
fn the_field_that_differs_is_named() {
    let spec = "{job: dns_random_label, stage: reduce, input: {0: [{average: 2, count: 3}]}, expect: {0: {count: 4, average: 2}}}";
    fails(&registry(), spec, &["- 0: {average: 2.0, count: 4}", "^ in count"]);
}

#[test]
fn invisible_differences_are_made_visible() {
    fails(&registry(), "{job: word_count, input: cat, expect: {'cat ': 1}}", &["\"cat␣\""]);
    fails(&registry(), "{job: word_count, input: \"e\\u0301\\u200b\", expect: {é: 1}}", &["\"e\\u0301\\u200B\""]);
}

#[test]
fn order_alone_is_said_so() {
    fails(
        &registry(),
        "{job: word_count, input: b a, reducers: 1, ordered: true, expect: [b: 1, a: 1]}",
        &["only the order differs"],
    );
    fails(
        &registry(),
        "{job: word_count, input: b a c, ordered: true, expect: [a: 1, b: 1, c: 1]}",
        &["varied: reducers", "`reducers: 1`"],
    );
}

#[test]
fn long_runs_and_long_values_are_elided() {
    let lines: Vec<_> = (0..5000).map(|number| format!("k{number} 1")).collect();
    let result = fails(
        &SUM.registry(),
        &format!("{{job: toy, input: [{}], expect: []}}", lines.join(", ")),
        &["5000 unexpected", "and 4988 more"],
    );
    assert!(result.message.lines().count() < 50);
    let long = |middle| format!("{0}{middle}{0}", "x".repeat(5000));
    let echo = crate::toy::Toy { reduce: |task, key, values| task.emit(key, &values[0]), ..SUM };
    let result = fails(
        &echo.registry(),
        &format!("job: toy\ninput: k {}\nexpect: {{k: {}}}", long("A"), long("B")),
        &["xAx", "xBx"],
    );
    assert!(result.message.len() < 2000, "{}", result.message);
}
