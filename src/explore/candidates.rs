//! Which schedules are worth trying on a given input, most telling first.

use super::cost::{self, Budget};
use crate::engine::{Combine, Facts, InputFile, Order, PlannedStep, Schedule, Splits};
use crate::job::{Random, guarded};
use crate::spec::Dimension;
use crate::trial::Trial;

/// A small Rust case gets at least this many, where it has so many.
const ENOUGH: usize = 16;
const MIXED: usize = 3;

pub(super) struct Candidates {
    /// At least one for each dimension that can vary.
    essential: Vec<Schedule>,
    further: Vec<Schedule>,
    facts: Vec<Facts>,
}

impl Candidates {
    /// `observed` is what the plain run showed of each step, as far as it came.
    pub fn new(trial: &Trial, inputs: &[InputFile], observed: &[Facts], vary: &[Dimension]) -> Self {
        let plan = trial.plan;
        let facts: Vec<_> = (0..plan.steps.len())
            .map(|step| {
                observed.get(step).cloned().unwrap_or_else(|| cost::guess(&plan.steps[step], inputs, step == 0))
            })
            .collect();
        // Dealing lines out changes their order, which must then be free to change.
        let may_probe = vary.contains(&Dimension::Order)
            && trial.wanted.error.is_none()
            && trial.wanted.each_output().all(|(_, output)| !output.ordered);
        let mut lists = Vec::new();
        for (index, (step, facts)) in plan.steps.iter().zip(&facts).enumerate() {
            for &dimension in vary {
                let mut list = match dimension {
                    Dimension::Splits => splits(step, facts, may_probe && index == 0),
                    _ if step.reducers == Some(0) => Vec::new(),
                    Dimension::Combiner => combiners(step, facts),
                    Dimension::Order => orders(step, facts),
                    Dimension::Reducers => reducers(step, facts),
                };
                list.iter_mut().for_each(|schedule| schedule.step = (plan.steps.len() > 1).then_some(step.number));
                lists.extend((!list.is_empty()).then_some((dimension, list)));
            }
        }
        // A fault in the combiner or the order also shows when splits or reducers change, so those two go first.
        lists.sort_by_key(|(dimension, _)| *dimension);
        let essentials = |dimension| if dimension == Dimension::Combiner { 2 } else { 1 };
        let essential: Vec<_> =
            lists.iter().flat_map(|(dimension, list)| list.iter().take(essentials(*dimension))).cloned().collect();
        let longest = lists.iter().map(|(_, list)| list.len()).max().unwrap_or(0);
        let round = |round| lists.iter().filter_map(move |(dimension, list)| list.get(round + essentials(*dimension)));
        let mut further: Vec<_> = (0..longest).flat_map(round).cloned().collect();

        let (mut random, singles) = (Random::new(0), essential.len() + further.len());
        for _ in 0..if lists.len() > 1 { 4 * ENOUGH } else { 0 } {
            let mut pick = |list: &[Schedule]| {
                list.get(random.below(list.len() as u64 + 1) as usize)
                    .filter(|pick| !matches!(pick.splits, Splits::Dealt(_)))
                    .cloned()
            };
            let mixed = mix(lists.iter().filter_map(|(_, list)| pick(list)));
            if dimensions(&mixed).len() > 1 && !further.contains(&mixed) {
                further.push(mixed);
            }
            if essential.len() + further.len() >= ENOUGH.max(singles + MIXED) {
                break;
            }
        }
        Self { essential, further, facts }
    }

    /// As many as the input's size allows. The number never follows from the clock.
    pub fn affordable(self, trial: &Trial) -> impl Iterator<Item = Schedule> {
        let Self { mut essential, mut further, facts } = self;
        let budget = Budget::of(trial, &facts);
        let starts = move |schedule: &Schedule| cost::process_starts(trial.plan, &facts, schedule);
        if trial.process_starts() + essential.iter().map(&starts).sum::<usize>() > budget.starts {
            // One run varies everything a little, and the single ones get what it leaves.
            let mut all_at_once = mix(essential.iter().cloned());
            all_at_once.splits =
                if all_at_once.splits == Splits::Files { Splits::Files } else { Splits::After(vec![1]) };
            all_at_once.reducers = all_at_once.reducers.min(Some(2));
            further.splice(..0, std::mem::replace(&mut essential, vec![all_at_once]));
        }
        let room = budget.runs.saturating_sub(essential.len());
        essential.into_iter().chain(
            further
                .into_iter()
                .filter(move |schedule| trial.process_starts() + starts(schedule) <= budget.starts)
                .take(room),
        )
    }

    pub fn all(self) -> impl Iterator<Item = Schedule> {
        self.essential.into_iter().chain(self.further).filter(|schedule| !matches!(schedule.splits, Splits::Dealt(_)))
    }
}

/// What a schedule changes.
pub(super) fn dimensions(schedule: &Schedule) -> Vec<Dimension> {
    Dimension::ALL.into_iter().filter(|&dimension| without(schedule, dimension) != *schedule).collect()
}

pub(super) fn without(schedule: &Schedule, dimension: Dimension) -> Schedule {
    let schedule = schedule.clone();
    match dimension {
        Dimension::Combiner => Schedule { combiner: Combine::Once, ..schedule },
        Dimension::Order => Schedule { order: Order::Input, ..schedule },
        Dimension::Splits => Schedule { splits: Splits::Files, empty_split: false, ..schedule },
        Dimension::Reducers => Schedule { reducers: None, idle_reducer: false, ..schedule },
    }
}

/// All the changes at once, in every step.
fn mix(schedules: impl Iterator<Item = Schedule>) -> Schedule {
    schedules.fold(Schedule::default(), |mixed, more| Schedule {
        step: None,
        splits: if more.splits == Splits::Files { mixed.splits } else { more.splits },
        empty_split: mixed.empty_split || more.empty_split,
        combiner: if more.combiner == Combine::Once { mixed.combiner } else { more.combiner },
        reducers: more.reducers.or(mixed.reducers),
        idle_reducer: mixed.idle_reducer || more.idle_reducer,
        order: if more.order == Order::Input { mixed.order } else { more.order },
    })
}

/// Each choice comes with the number of values below which it is the same as an earlier one.
fn combiners(step: &PlannedStep, facts: &Facts) -> Vec<Schedule> {
    use Combine::*;
    let each = if facts.emitted <= cost::MOST_SMALL_TASKS { 3 } else { usize::MAX };
    let repeats = if facts.values_differ { 3 } else { usize::MAX };
    let choices = [
        (Never, 1),
        (FirstApart, 2),
        (Twice, 1),
        (AllButLast, 2),
        (RepeatsApart, repeats),
        (LastApart, 3),
        (Each, each),
        (Nested, 2),
        (Halves, 4),
        (AllButFirst, 2),
    ];
    let useful =
        choices.into_iter().filter(|(_, least)| step.tasks.outline().combines && facts.most_in_a_task >= *least);
    useful.map(|(combiner, _)| Schedule { combiner, ..Schedule::default() }).collect()
}

fn orders(step: &PlannedStep, facts: &Facts) -> Vec<Schedule> {
    use Order::*;
    let choices = [
        (Reversed, 2),
        (Interleaved, 3),
        (FirstLast, 3),
        (Sorted, 4),
        (Shuffled(1), 4),
        (LastFirst, 3),
        (Swapped, 3),
        (Shuffled(2), 4),
        (Shuffled(3), 4),
    ];
    let can_matter = facts.values_differ || step.tasks.outline().combines && facts.files > 1;
    let useful = choices.into_iter().filter(|(_, least)| can_matter && facts.most_values >= *least);
    useful.map(|(order, _)| Schedule { order, ..Schedule::default() }).collect()
}

fn splits(step: &PlannedStep, facts: &Facts, may_probe: bool) -> Vec<Schedule> {
    if !facts.cuttable {
        return Vec::new();
    }
    let (lines, outline) = (facts.lines, step.tasks.outline());
    let after = |cuts: &[usize]| {
        let mut cuts: Vec<_> = cuts.iter().copied().filter(|cut| (1..lines).contains(cut)).collect();
        cuts.dedup();
        if cuts.len() + 1 >= lines { Splits::Every(1) } else { Splits::After(cuts) }
    };
    let uneven = after(&[1, lines / 3, lines * 3 / 4, lines.saturating_sub(1)]);
    let mut choices =
        match lines * (1 + usize::from(outline.combines)) <= if outline.spawns { 16 } else { cost::MOST_SMALL_TASKS } {
            true => vec![
                Splits::Every(1),
                after(&[1]),
                after(&[lines.saturating_sub(1)]),
                after(&[lines / 2]),
                Splits::Every(2),
                uneven,
            ],
            // With no room for a task a line, dealing parts all neighbours at the price of a few tasks.
            false => vec![
                uneven,
                Splits::Dealt(if lines > 100 { 7 } else { 3 }),
                after(&[lines / 2]),
                // For lines whose distance is a multiple of the first number.
                Splits::Dealt(if lines > 100 { 11 } else { 2 }),
                after(&[2, lines / 5, lines * 2 / 3]),
                Splits::Every(lines.div_ceil(8)),
            ],
        };
    choices.retain(|splits| match splits {
        Splits::Dealt(_) => may_probe,
        Splits::Every(2) => lines > 4,
        _ => lines > facts.files,
    });
    let mut schedules: Vec<Schedule> = Vec::new();
    for splits in choices {
        schedules
            .extend(Some(Schedule { splits, ..Schedule::default() }).filter(|schedule| !schedules.contains(schedule)));
    }
    schedules.insert(schedules.len().min(1), Schedule { empty_split: true, ..Schedule::default() });
    schedules
}

/// Counts that, between them, part each key from its neighbour.
fn reducers(step: &PlannedStep, facts: &Facts) -> Vec<Schedule> {
    if step.reducers.is_some() {
        return Vec::new();
    }
    let (spawns, keys) = (step.tasks.outline().spawns, facts.keys.iter().collect::<Vec<_>>());
    let (mut together, mut counts): (Vec<_>, _) = ((1..keys.len()).collect(), Vec::new());
    for count in 2..=if spawns { 7 } else { 32 } {
        let before = together.len();
        let partitions = guarded(|| {
            keys.iter().map(|(key, value)| step.tasks.partition(key, value, count)).collect::<anyhow::Result<Vec<_>>>()
        });
        match &partitions {
            Ok(partitions) => together.retain(|&key| partitions[key - 1] == partitions[key]),
            Err(_) => counts.insert(0, count),
        }
        counts.extend((together.len() < before).then_some(count));
        if partitions.is_err() || together.is_empty() && count >= 3 || counts.len() == 5 {
            break;
        }
    }
    let usual: Vec<_> = [2, 3].into_iter().filter(|count| !counts.contains(count)).collect();
    let mut schedules: Vec<_> = counts
        .into_iter()
        .chain(usual)
        .map(|count| Schedule { reducers: Some(count), ..Schedule::default() })
        .collect();
    schedules.insert(1, Schedule { idle_reducer: true, ..Schedule::default() });
    schedules
}
