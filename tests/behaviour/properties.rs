//! Seeded properties of the engine and of comparing.

use crate::toy::{SUM, Task, Toy};
use crate::{fails, passes, seeded, yaml};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::collections::BTreeMap;

/// Keeps every value, so that one that is lost or doubled shows.
fn gather(task: &mut Task, key: &str, values: Vec<String>) {
    let mut values: Vec<_> = values.iter().flat_map(|value| value.split('+')).collect();
    values.sort();
    task.emit(key, values.join("+"));
}

fn schedule() -> impl Strategy<Value = String> {
    let splits = prop_oneof![
        (1..5usize).prop_map(|lines| lines.to_string()),
        vec(1..30usize, 0..6).prop_map(|cuts| format!("{cuts:?}"))
    ];
    let combiner = select(
        &[
            "never",
            "once",
            "twice",
            "first_apart",
            "last_apart",
            "halves",
            "repeats_apart",
            "each",
            "all_but_last",
            "all_but_first",
            "nested",
        ][..],
    );
    let order = select(&["input", "reversed", "interleaved", "first_last", "last_first", "swapped", "sorted", "7"][..]);
    (splits, combiner, order, any::<[bool; 2]>()).prop_map(|(splits, combiner, order, [empty, idle])| {
        format!("splits: {splits}, combiner: {combiner}, order: {order}, empty_split: {empty}, idle_reducer: {idle}")
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_engine_agrees_with_a_naive_model(
        files in vec(vec(("[ab\u{0}\u{1}é😀]{0,3}|samesamesame[xy]", "[0-9]", select(&["\n", "\r\n", "\r"][..])), 0..12), 1..4),
        reducers in 1..6usize,
        schedule in schedule(),
    ) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (key, value, _) in files.iter().flatten() {
            let hash = key.bytes().fold(1i32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte as i8 as i32));
            groups.entry(((hash & i32::MAX) as usize % reducers, key)).or_default().push(value.as_str());
        }
        groups.values_mut().for_each(|values| values.sort());
        let expect: Vec<_> = groups.iter().map(|((_, key), values)| (key, values.join("+"))).collect();
        let text = |lines: &Vec<(String, String, &str)>| lines.iter().map(|(key, value, end)| format!("{key} {value}{end}")).collect::<String>();
        let input: BTreeMap<_, _> = files.iter().enumerate().map(|(number, lines)| (number, text(lines))).collect();
        let counters = format!("{{TaskCounter: {{MAP_INPUT_RECORDS: {}, REDUCE_INPUT_GROUPS: {}}}}}", files.iter().flatten().count(), expect.len());
        let spec = format!("job: toy\ninput_files: {}\nschedule: {{{schedule}, reducers: {reducers}}}\nordered: true\nexpect: {}\nexpect_counters: {counters}", yaml(input), yaml(expect));
        passes(&Toy { combine: Some(gather), reduce: gather, ..SUM }.registry(), &spec);
    }

    #[test]
    fn any_one_change_to_a_right_expectation_fails_it(
        records in vec(("[a1.0]{1,3}", "[a1.0 ]{0,3}"), 1..8).prop_shuffle(),
        which in any::<Index>(),
        change in 0..7,
        as_text in any::<bool>(),
    ) {
        let registry = Toy { reduce: |task, key, values| values.iter().for_each(|value| task.emit(key, value)), ..SUM }.registry();
        let input = yaml(records.iter().map(|(key, value)| format!("{key} {value}")).collect::<Vec<_>>());
        let spec = |records: &[(String, String)]| {
            let lines = yaml(records.iter().map(|(key, value)| format!("{key}\t{value}\n")).collect::<String>());
            format!("{{job: toy, vary: [], input: {input}, expect: {}}}", if as_text && !records.is_empty() { lines } else { yaml(records) })
        };
        passes(&registry, &spec(&records));
        let (mut changed, at) = (records.clone(), which.index(records.len()));
        match change {
            0 => drop(changed.remove(at)),
            1 => changed.push(records[at].clone()),
            2 => changed[at].0.push('0'),
            3 => changed[at].1.push('0'),
            4 => changed[at].0.insert(0, '0'),
            5 => changed[at].1.insert(0, ' '),
            _ => changed[at].1.push(' '),
        }
        fails(&registry, &spec(&changed), &["is not as expected"]);
    }

    #[test]
    fn matchers_pair_up_whenever_any_pairing_exists(choices in vec(vec(0..5u8, 1..4), 5)) {
        fn can_pair(choices: &[Vec<u8>], taken: u8) -> bool {
            choices.split_first().is_none_or(|(first, rest)| first.iter().any(|choice| taken >> choice & 1 == 0 && can_pair(rest, taken | 1 << choice)))
        }
        let registry = Toy { reduce: |task, key, values| values.iter().for_each(|value| task.emit(key, value)), ..SUM }.registry();
        let expect: Vec<_> = choices.iter().map(|choices| format!("k: {{$one_of: {choices:?}}}")).collect();
        let spec = format!("{{job: toy, vary: [], input: [k 0, k 1, k 2, k 3, k 4], expect: [{}]}}", expect.join(", "));
        if can_pair(&choices, 0) { passes(&registry, &spec) } else { fails(&registry, &spec, &[]) };
    }
}

/// Large enough for many spills, with keys that repeat and keys that do not.
#[test]
fn a_run_that_spills_agrees_with_a_naive_count() {
    let (project, mut counts, mut text) = (crate::support::Project::new(), BTreeMap::<_, u64>::new(), String::new());
    for number in 0..900_000u64 {
        let word = if (300_000..400_000).contains(&number) {
            format!("w{}", number % 50)
        } else {
            format!("word-{:x}", number * 2_654_435_761 % 700_001)
        };
        text.extend([word.as_str(), if number % 9 == 0 { "\n" } else { " " }]);
        *counts.entry(word).or_default() += 1;
    }
    project.write("in.txt", text).mrspec(&["run", "word_count", "in.txt", "out"]).exits(0);
    assert!(
        project.read("out/part-r-00000")
            == counts.iter().map(|(word, count)| format!("{word}\t{count}\n")).collect::<String>()
    );
}
