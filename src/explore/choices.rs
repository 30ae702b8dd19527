//! The ways to vary one dimension of one step.

use super::cost;
use crate::compare::CaseExpectations;
use crate::engine::{Combine, Order, PlannedStep, Schedule, Splits, StepFacts};

use crate::task::{Stage, guarded};

/// Giving lines in turn to so many tasks separates any two lines whose distance is not a multiple of that number.
/// These are primes, so several of them separate any two that are closer than their product.
const ROUND_ROBINS: [usize; 7] = [7, 11, 13, 17, 19, 23, 29];
const MOST_REDUCERS: usize = 32;
const MOST_REDUCER_COUNTS: usize = 5;
/// For `ordered`, every two of so many keys are parted, and not only neighbours.
const KEYS_PARTED_FROM_ALL: usize = 64;

/// Each list has the most telling first.
#[derive(Default)]
pub(super) struct Choices {
    /// These run whatever they cost.
    pub essential: Vec<Schedule>,
    /// These run as far as the budget goes.
    pub further: Vec<Schedule>,
}

impl Choices {
    pub fn all(&self) -> impl Iterator<Item = &Schedule> {
        self.essential.iter().chain(&self.further)
    }

    fn add_essential(&mut self, schedule: Schedule) {
        if !self.all().any(|known| *known == schedule) {
            self.essential.push(schedule);
        }
    }

    fn add_further(&mut self, schedule: Schedule) {
        if !self.all().any(|known| *known == schedule) {
            self.further.push(schedule);
        }
    }
}

/// Each choice needs so many values for one key. With fewer, it would do the same as an earlier choice.
pub(super) fn combiners(step: &PlannedStep, facts: &StepFacts) -> Choices {
    if !step.outline().combines {
        return Choices::default();
    }
    let values = facts.most_in_a_task;
    let with = |combiner| Schedule { combiner, ..Schedule::default() };
    let essential = [
        (values >= 1).then_some(Combine::Never),
        (values >= 2).then_some(Combine::FirstApart),
        (values >= 1).then_some(Combine::Twice),
        (values >= 2).then_some(Combine::AllButLast),
        (values >= 3 && facts.values_differ).then_some(Combine::RepeatsApart),
    ];
    let further = [
        (values >= 3).then_some(Combine::LastApart),
        (values >= 3 && facts.emitted <= cost::most_tasks(step.runtime.task_cost())).then_some(Combine::Each),
        (values >= 2).then_some(Combine::Nested),
        (values >= 4).then_some(Combine::Halves),
        (values >= 2).then_some(Combine::AllButFirst),
    ];
    Choices {
        essential: essential.into_iter().flatten().map(with).collect(),
        further: further.into_iter().flatten().map(with).collect(),
    }
}

/// Each choice stands with the number of values that it needs for one key. With fewer, it would repeat an earlier one.
pub(super) fn orders(step: &PlannedStep, facts: &StepFacts, may_skip_combiner: bool) -> Choices {
    use Order::*;
    let combines = step.outline().combines;
    let can_matter = facts.values_differ || combines && facts.files > 1;
    let useful = |choices: &[(Order, usize)]| {
        let useful = choices.iter().filter(|(_, least)| can_matter && facts.most_in_all_tasks >= *least);
        useful.map(|&(order, _)| Schedule { order, ..Schedule::default() }).collect()
    };
    let mut choices = Choices {
        essential: useful(&[(Reversed, 2), (Interleaved, 3), (FirstLast, 3)]),
        further: useful(&[
            (Sorted, 4),
            (Shuffled(1), 4),
            (LastFirst, 3),
            (Swapped, 3),
            (Shuffled(2), 4),
            (Shuffled(3), 4),
        ]),
    };
    // A combiner that sorts its values would hide their order from the reducer.
    if combines && may_skip_combiner && facts.values_differ && facts.most_in_all_tasks >= 2 {
        choices.add_essential(Schedule { order: Reversed, combiner: Combine::Never, ..Schedule::default() });
    }
    choices
}

/// The essential ones part every two lines of a file, and make tasks of unequal size.
pub(super) fn splits(step: &PlannedStep, facts: &StepFacts, is_order_checked: bool) -> Choices {
    let lines = facts.lines;
    let mut choices = Choices::default();
    let cut = |splits| Schedule { splits, ..Schedule::default() };
    let after = |cuts: &[usize]| {
        let mut cuts: Vec<_> = cuts.iter().copied().filter(|cut| (1..lines).contains(cut)).collect();
        cuts.sort_unstable();
        cuts.dedup();
        cut(if cuts.len() + 1 >= lines { Splits::Every(1) } else { Splits::After(cuts) })
    };
    let has_lines_to_part = facts.cuttable && lines > facts.files_with_lines;
    if has_lines_to_part {
        let uneven = after(&[1, lines / 3, lines * 3 / 4, lines - 1]);
        let round_robins = round_robins_that_separate_all(lines);
        let is_cheap = lines <= cost::most_cheap_tasks(step.runtime.task_cost());
        let round_robin_tasks = facts.files * round_robins.iter().sum::<usize>().max(ROUND_ROBINS[0] + ROUND_ROBINS[1]);
        if is_cheap || lines <= round_robin_tasks.max(cost::MOST_UNSUSPECTED_PROCESS_TASKS) {
            choices.add_essential(cut(Splits::Every(1)));
            choices.add_essential(after(&[1]));
            choices.add_essential(uneven);
        } else {
            choices.add_essential(uneven);
            for &tasks in round_robins {
                choices.add_essential(cut(Splits::RoundRobin(tasks)));
            }
        }
        // The cuts above are counted through all the files, and may miss most of them.
        if facts.files > 1 {
            choices.add_essential(cut(Splits::Every((lines / facts.files * 2 / 3).max(2))));
        }
        choices.add_further(after(&[lines - 1]));
        choices.add_further(after(&[lines / 2]));
        if lines > 4 {
            choices.add_further(cut(Splits::Every(if is_cheap { 2 } else { lines.div_ceil(8).max(2) })));
        }
    }
    if facts.cuttable {
        choices.add_essential(Schedule { empty_split: true, ..Schedule::default() });
    }
    if is_order_checked && (has_lines_to_part || facts.files > 1) {
        let parted = if has_lines_to_part { after(&[1, lines / 2, lines - 1]) } else { Schedule::default() };
        choices.add_essential(Schedule { reversed_parts: Some(Stage::Map), ..parted });
    }
    choices
}

fn round_robins_that_separate_all(lines: usize) -> &'static [usize] {
    let enough = (1..ROUND_ROBINS.len()).find(|&count| ROUND_ROBINS[..count].iter().product::<usize>() >= lines);
    &ROUND_ROBINS[..enough.unwrap_or(ROUND_ROBINS.len())]
}

/// Counts that, between them, part each key from its neighbour.
pub(super) fn reducers(step: &PlannedStep, facts: &StepFacts, is_order_checked: bool) -> Choices {
    let mut choices = Choices::default();
    if step.reducers.is_some() {
        return choices;
    }
    let with = |count| Schedule { reducers: Some(count), ..Schedule::default() };
    let counts = parting_counts(step, facts, is_order_checked);
    for &count in &counts {
        choices.add_essential(with(count));
    }
    choices.add_essential(with(2));
    choices.add_essential(Schedule { idle_reducer: true, ..Schedule::default() });
    choices.add_further(with(3));
    if is_order_checked {
        let unsorting =
            (2..=MOST_REDUCERS).find(|&count| partitions(step, facts, count).is_some_and(|all| !all.is_sorted()));
        if let Some(count) = unsorting {
            choices.add_essential(with(count));
        }
        // Which part a hash chooses is luck, so the order must also hold with the parts the other way round.
        if !step.outline().has_own_partitioner {
            for count in counts {
                choices.add_essential(Schedule { reversed_parts: Some(Stage::Reduce), ..with(count) });
            }
        }
    }
    choices
}

/// The reducer of each key. None if the partitioner fails.
fn partitions(step: &PlannedStep, facts: &StepFacts, count: usize) -> Option<Vec<usize>> {
    guarded(|| step.runtime.partitions(&facts.keys, count)).ok()
}

/// The least reducer counts that each separate some keys which no smaller one did. A count that fails comes first.
fn parting_counts(step: &PlannedStep, facts: &StepFacts, is_order_checked: bool) -> Vec<usize> {
    // Pairs of keys that every count so far sends to one reducer.
    let mut together: Vec<_> = (1..facts.keys.len()).map(|key| (key - 1, key)).collect();
    if is_order_checked {
        let keys = facts.keys.len().min(KEYS_PARTED_FROM_ALL);
        together.extend((0..keys).flat_map(|key| (key + 2..keys).map(move |other| (key, other))));
    }
    let mut counts = Vec::new();
    for count in 2..=MOST_REDUCERS {
        let Some(partitions) = partitions(step, facts, count) else {
            counts.insert(0, count);
            break;
        };
        let before = together.len();
        together.retain(|&(key, other)| partitions[key] == partitions[other]);
        if together.len() < before {
            counts.push(count);
        }
        let has_enough = counts.len() == MOST_REDUCER_COUNTS && !is_order_checked;
        if has_enough || (together.is_empty() && count >= 3) {
            break;
        }
    }
    counts
}

/// Whether the order of some output follows from that of the parts which this stage of the step writes.
pub(super) fn is_order_checked(expected: &CaseExpectations, writes_main_output: bool) -> bool {
    expected.main.ordered && writes_main_output || expected.outputs.iter().any(|(_, output)| output.ordered)
}
