//! Jobs that are right on one machine and wrong on a cluster.

use crate::toy::{SUM, Task, Toy, numbers, sum, total};
use crate::{fails, passes, pasted_case, run, yaml};
use mrspec::Status;

/// `lines` show the fault. Among a thousand, the others are `filler` with a key of their own.
fn finds(dimension: &str, lines: &str, filler: &str, toy: Toy) {
    let registry = toy.registry();
    let spec = |lines: &[String], more: &str| {
        Some(format!("job: toy\n{more}\ninput: {}\nexpect: {}\n", yaml(lines), yaml(toy.on_one_machine(lines)?)))
    };
    let (lines, verdict) = (lines.split(", ").map(String::from).collect::<Vec<_>>(), format!("(varied: {dimension})"));
    passes(&registry, &spec(&lines, "vary: []").unwrap());
    fails(&registry, &spec(&lines, &format!("vary: [{dimension}]")).unwrap(), &[&verdict]);
    let reports = ["seed: 0", "seed: 81", "name: other"]
        .map(|more| fails(&registry, &spec(&lines, more).unwrap(), &[&verdict, "Likely cause", "Cure"]).message);
    assert!(reports.iter().all(|report| pasted_case(report).lines().last() == pasted_case(&reports[0]).lines().last()));

    let mut hidden: Vec<_> = (lines.len()..1000).map(|number| format!("f{number} {filler}")).collect();
    for (index, line) in lines.iter().enumerate() {
        hidden.insert(if lines[0].starts_with("header") { index * 300 } else { 613 + index }, line.clone());
    }
    let case = pasted_case(&fails(&registry, &spec(&hidden, "").unwrap(), &[&verdict]).message);
    fails(&registry, &case, &["its own schedule"]);
    let smallest: Vec<String> =
        serde_json::from_str(case.lines().find_map(|line| line.strip_prefix("input: ")).unwrap()).unwrap();
    for gone in 0..smallest.len() {
        let result = spec(&[&smallest[..gone], &smallest[gone + 1..]].concat(), "").map(|spec| run(&registry, &spec));
        assert!(
            result.is_none_or(|result| result.status == Status::Passed),
            "{smallest:?} still fails without line {gone}"
        );
    }
}

macro_rules! faults {
    ($($dimension:literal { $($name:ident($lines:literal, $filler:literal) = $toy:expr;)* })*) => {$($(
        #[test]
        fn $name() {
            finds($dimension, $lines, $filler, $toy);
        }
    )*)*};
}

fn mean(task: &mut Task, key: &str, values: Vec<String>) {
    task.emit(key, values.iter().map(|value| value.parse::<f64>().unwrap()).sum::<f64>() / values.len() as f64);
}

fn median(task: &mut Task, key: &str, values: Vec<String>) {
    let mut numbers = numbers(&values);
    numbers.sort();
    task.emit(key, numbers[numbers.len() / 2]);
}

fn keep_sum(task: &mut Task, key: &str, values: Vec<String>) {
    task.kept.push((key.into(), total(&values).to_string()));
}

fn emit_largest(task: &mut Task) {
    let largest = task.kept.iter().max_by_key(|(key, value)| (value.parse::<i64>().unwrap(), key)).cloned();
    largest.into_iter().for_each(|(key, value)| task.emit(key, value));
}

faults! {
    "order" {
        first_value_wins("a 1, a 2", "1") = Toy { reduce: |task, key, values| task.emit(key, &values[0]), ..SUM };
        last_value_wins("a 1, b 5, a 2", "1") = Toy { reduce: |task, key, values| task.emit(key, values.last().unwrap()), combine: Some(|task, key, values| task.emit(key, values.last().unwrap())), ..SUM };
        no_tie_break("a 3x, a 9y, a 1z, a 9w", "1x") = Toy { reduce: |task, key, values| task.emit(key, values.iter().max_by_key(|value| &value[..1]).unwrap()), ..SUM };
        first_n_for_top_n("a 9, a 7, a 1", "1") = Toy { reduce: |task, key, values| task.emit(key, total(&values[..values.len().min(2)])), ..SUM };
        ordered_concatenation("a x, a y", "z") = Toy { reduce: |task, key, values| task.emit(key, values.concat()), ..SUM };
        join_expects_one_side_first("1 Ada, 1 30", "Bob") = Toy { reduce: |task, _, values| task.emit(&values[0], total(&values[1..])), ..SUM };
        deltas_assume_time_order("a 10, a 15, a 17", "1") = Toy { reduce: |task, key, values| task.emit(key, numbers(&values).windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<i64>()), ..SUM };
        only_adjacent_duplicates_dropped("a y, a x, a x", "x") = Toy { reduce: |task, key, values| task.emit(key, values.chunk_by(PartialEq::eq).count()), ..SUM };
        clamped_running_balance("a 5, a -3, a 4", "1") = Toy { reduce: |task, key, values| task.emit(key, numbers(&values).iter().fold(0, |balance, change| 0.max(balance + change))), ..SUM };
    }
    "combiner" {
        mean_of_means("a 10, a 20, a 60", "1") = Toy { combine: Some(mean), reduce: mean, ..SUM };
        median_of_partials("a 1, a 2, a 9, a 4, a 3", "1") = Toy { combine: Some(median), reduce: median, ..SUM };
        distinct_count_of_partials("a y, a x, a x, a z", "x") = Toy {
            combine: Some(|task, key, values| task.emit(key, format!("#{}", values.iter().collect::<std::collections::BTreeSet<_>>().len()))),
            reduce: |task, key, values| task.emit(key, values.iter().collect::<std::collections::BTreeSet<_>>().iter().map(|value| value.strip_prefix('#').map_or(1, |count| count.parse().unwrap())).sum::<i64>()),
            ..SUM
        };
        threshold_in_the_combiner("a 50, a 1, a 60", "20") = Toy { combine: Some(|task, key, values| if total(&values) >= 10 { sum(task, key, values) }), ..SUM };
        reducer_expects_one_value("a 1, a 2", "1") = Toy { combine: Some(sum), reduce: |task, key, values| task.emit(key, &values[0]), ..SUM };
        rewritten_key("A 1", "1") = Toy { combine: Some(|task, key, values| task.emit(key.to_lowercase(), total(&values))), ..SUM };
        counts_values_in_place_of_adding("a 1, a 1", "1") = Toy { combine: Some(|task, key, values| task.emit(key, values.len())), ..SUM };
        fee_in_the_combiner("a 200", "1") = Toy { combine: Some(|task, key, values| task.emit(key, total(&values) - total(&values) / 100)), ..SUM };
        square_in_the_combiner("a 3", "1") = Toy { combine: Some(|task, key, values| task.emit(key, numbers(&values).iter().map(|number| number * number).sum::<i64>())), ..SUM };
        format_only_the_combiner_writes("a 3", "1") = Toy {
            combine: Some(|task, key, values| task.emit(key, format!("sum={}", total(&values)))),
            reduce: |task, key, values| task.emit(key, values[0].strip_prefix("sum=").unwrap()),
            ..SUM
        };
    }
    "splits" {
        first_line_is_the_header("header 0, a 1, b 2", "1") = Toy { map: |task, key, value| { task.count += 1; if task.count > 1 { task.emit(key, value) } }, ..SUM };
        state_carried_between_lines("a 1, ditto 2", "1") = Toy { map: |task, key, value| { if key != "ditto" { task.last = key.into() } task.emit(task.last.clone(), value) }, ..SUM };
        ids_counted_per_task("a 1, b 1", "1") = Toy { map: |task, key, _| { task.count += 1; task.emit(key, task.count) }, ..SUM };
        distinct_set_per_mapper("a 1, a 1", "1") = Toy { map: |task, key, _| if task.kept.iter().all(|(seen, _)| seen != key) { task.kept.push((key.into(), String::new())); task.emit(key, 1) }, ..SUM };
        top_k_per_mapper("a 5, b 3", "1") = Toy { map: |task, key, value| task.kept.push((key.into(), value.into())), map_end: emit_largest, ..SUM };
        total_per_mapper("a 1, b 2", "0") = Toy { map: |task, _, value| task.count += value.parse::<i64>().unwrap(), map_end: |task| task.emit("total", task.count), reduce: |task, key, values| task.emit(key, numbers(&values).iter().max().unwrap()), ..SUM };
        crash_on_a_split_with_no_usable_line("a 1", "1") = Toy { map: |task, key, value| { task.count += 1; task.emit(key, value) }, map_end: |task| assert!(task.count > 0), ..SUM };
    }
    "reducers" {
        global_total("a 1, b 2", "0") = Toy { reduce: |task, _, values| task.count += total(&values), reduce_end: |task| if task.count > 0 { task.emit("total", task.count) }, ..SUM };
        global_top_n("a 5, c 3", "1") = Toy { reduce: keep_sum, reduce_end: emit_largest, ..SUM };
        global_rank("a 1, g 1", "1") = Toy { reduce: |task, key, _| { task.count += 1; task.emit(key, task.count) }, ..SUM };
        secondary_sort_partitioned_on_the_whole_key("u 1, u 7", "1") = Toy {
            map: |task, key, value| task.emit(format!("{key}|{value}"), ""),
            reduce: |task, key, _| { let (user, first) = key.split_once('|').unwrap(); if user != task.last { task.last = user.into(); task.emit(user, first) } },
            ..SUM
        };
        marginal_parted_from_its_pairs("u x", "") = Toy {
            map: |task, key, value| if !value.is_empty() { task.emit(format!("{key}|*"), 1); task.emit(format!("{key}|{value}"), 1) },
            reduce: |task, key, values| if key.ends_with('*') { task.count = total(&values) } else { task.emit(key, format!("{}/{}", total(&values), task.count)) },
            ..SUM
        };
        crash_on_an_empty_partition("a 1, b 1, c 1, d 1, e 1, f 1", "1") = Toy { reduce: |task, key, values| { task.count += 1; sum(task, key, values) }, reduce_end: |task| assert!(task.count > 0), ..SUM };
        partitioner_out_of_range("z 1", "1") = Toy { partition: Some(|key, _| if key == "z" { 2 } else { 0 }), ..SUM };
    }
}

#[test]
fn a_changed_key_is_named_as_the_cause() {
    let toy = Toy { combine: Some(|task, key, values| task.emit(key.to_lowercase(), total(&values))), ..SUM };
    fails(&toy.registry(), "{job: toy, input: [A 1], expect: {a: 1}}", &["The combiner changed a key"]);
}

#[test]
fn a_fault_in_a_later_step_is_found_there() {
    use mrspec::{Context, Job, Registry, Sum, Values};
    let words = |line: &str, out: &mut Context<String, u64>| Ok(line.split(' ').for_each(|word| out.emit(word, &1)));
    let by_count = |word: String, count: u64, out: &mut Context<u64, String>| Ok(out.emit(&count, &word));
    let first = |count: &u64, mut words: Values<String>, out: &mut Context<u64, String>| {
        Ok(out.emit(count, &words.next().unwrap()))
    };
    let registry = Registry::new().with("steps", Job::map(words).reduce(Sum).then(by_count).reduce(first));
    fails(
        &registry,
        "{job: steps, input: [a, b, c c], expect: {1: a, 2: c}}",
        &["(varied: order, in step 2)", "(2 lines)"],
    );
}

#[test]
fn a_matcher_keeps_the_cases_own_input_unless_another_key_shows_the_fault() {
    let toy = Toy { reduce: |task, key, values| task.emit(key, &values[0]), ..SUM };
    let loose = fails(
        &toy.registry(),
        "{job: toy, input: [a 1, a 2, a 3], expect: {a: {$one_of: [1, 2]}}}",
        &["varied: order"],
    );
    assert!(pasted_case(&loose.message).contains("input: [a 1, a 2, a 3]"), "{}", loose.message);
    fails(&toy.registry(), &pasted_case(&loose.message), &[]);
    fails(
        &toy.registry(),
        "{job: toy, input: [a 1, a 2, b 1, b 2], expect: {a: {$one_of: [1, 2]}, b: 1}}",
        &["| b 1 | b 2 On one machine"],
    );
}

#[test]
fn a_job_that_disagrees_with_itself_is_not_repeatable() {
    use std::sync::atomic::{AtomicI64, Ordering};
    static CALLS: AtomicI64 = AtomicI64::new(0);
    let toy = Toy { reduce: |task, key, _| task.emit(key, CALLS.fetch_add(1, Ordering::SeqCst)), ..SUM };
    let result = fails(&toy.registry(), "{job: toy, input: [a 1], expect: {a: 0}}", &["not repeatable"]);
    assert!(!result.message.contains("cluster"), "{}", result.message);
}
