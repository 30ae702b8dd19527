//! Checks the counters. One that the job never touched is 0, so a slip in its name would pass for ever.

use super::expected::{CaseExpectations, ExpectedCounter};
use super::mismatch::{MeantCounter, MismatchKind};
use crate::record::Value;
use crate::support::fold;
use crate::task::{Counter, Counters};
use crate::yaml::Span;

impl ExpectedCounter {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.group, self.name)
    }

    pub fn is(&self, counter: &Counter) -> bool {
        Counters::as_kept(&self.group, &self.name) == (&counter.group, &counter.name)
    }
}

impl CaseExpectations {
    pub fn lists_counter(&self, counter: &Counter) -> bool {
        self.counters.iter().any(|expected| expected.is(counter))
    }

    /// How the case writes the group of a Java enum's counter. For `a.Job$Kinds`, that may be `Job.Kinds` or `Kinds`.
    pub fn group_as_written(&self, counter: &Counter) -> Option<&str> {
        let dotted = |group: &str| format!(".{}", group.replace('$', "."));
        let real = dotted(&counter.group);
        let is_of_class = real.rsplit('.').next().is_some_and(|name| name.starts_with(char::is_uppercase));
        let naming_it = self.counters.iter().filter(|expected| is_of_class && real.ends_with(&dotted(&expected.group)));
        naming_it
            .max_by_key(|expected| (expected.name == counter.name, expected.group.len()))
            .map(|expected| &*expected.group)
    }
}

pub(super) fn judge_counters(
    expectations: &CaseExpectations,
    counters: &Counters,
    found: &mut dyn FnMut(Span, MismatchKind),
) {
    for expected in &expectations.counters {
        let actual = counters.get(&expected.group, &expected.name);
        if actual.is_none()
            && let Some(meant) = likely_meant(expected, expectations, counters)
        {
            found(expected.span, MismatchKind::MisnamedCounter { expected: expected.clone(), meant });
        } else if !expected.value.matches_key(&Value::Int(actual.unwrap_or(0))) {
            let known = match actual {
                Some(_) => Vec::new(),
                None => counters.user().iter().map(|Counter { group, name, .. }| format!("{group}/{name}")).collect(),
            };
            found(expected.span, MismatchKind::Counter { expected: expected.clone(), actual, known });
        }
    }
    let Some(span) = expectations.strict_counters else { return };
    for counter in counters.user().iter().filter(|counter| !expectations.lists_counter(counter)) {
        found(span, MismatchKind::ExtraCounter(counter.clone()));
    }
}

/// The counter that `typed` is a near miss of.
fn likely_meant(typed: &ExpectedCounter, expectations: &CaseExpectations, counters: &Counters) -> Option<MeantCounter> {
    // A case that lists both names shows that it knows them to be two counters.
    let unlisted = || counters.user().iter().filter(|counter| !expectations.lists_counter(counter));
    let is_misspelt = |real: &Counter| is_near(&typed.group, &real.group) && is_near(&typed.name, &real.name);
    let is_swapped = |real: &Counter| fold(&typed.group) == fold(&real.name) && fold(&typed.name) == fold(&real.group);
    let mut meant = unlisted().find(|real| is_misspelt(real) || is_swapped(real));
    let (typed_group, typed_name) = Counters::as_kept(&typed.group, &typed.name);
    let group_exists = counters.user().iter().any(|real| real.group == typed_group);
    if meant.is_none() && !group_exists {
        meant = unlisted().find(|real| fold(&real.name) == fold(typed_name));
    }
    match meant {
        Some(real) => Some(MeantCounter::OfJob(real.clone())),
        None => likely_meant_of_hadoop(typed),
    }
}

fn likely_meant_of_hadoop(typed: &ExpectedCounter) -> Option<MeantCounter> {
    if let Some(index) = Counters::hadoop_index(&typed.name) {
        return Some(MeantCounter::OfHadoop(Some(Counters::HADOOP_NAMES[index])));
    }
    let mut hadoop_groups = Counters::HADOOP_GROUP_NAMES.into_iter().chain(Counters::OTHER_HADOOP_GROUPS);
    let is_hadoop_group = typed.group.starts_with("org.apache.hadoop.")
        || hadoop_groups.any(|group| is_misspelling(&fold(&typed.group), &fold(group)));
    is_hadoop_group.then_some(MeantCounter::OfHadoop(None))
}

fn is_near(typed: &str, real: &str) -> bool {
    let typed = fold(typed);
    let real = fold(real);
    // `status_404` is no slip for `status_403`.
    let digits = |name: &str| name.replace(|c: char| !c.is_numeric(), "");
    let is_cut_short = typed.len().min(real.len()) >= 3 && (typed.starts_with(&real) || real.starts_with(&typed));
    digits(&typed) == digits(&real) && (is_cut_short || is_misspelling(&typed, &real))
}

/// Both names have been through [`fold`]. The longer they are, the more edits are taken for a slip.
fn is_misspelling(typed: &str, real: &str) -> bool {
    let allowed = match typed.chars().count().max(real.chars().count()) {
        0..4 => 0,
        4..8 => 1,
        // `unmatched` is no slip for `matched`.
        _ if typed.ends_with(real) || real.ends_with(typed) => 1,
        _ => 2,
    };
    strsim::osa_distance(typed, real) <= allowed
}
