//! `--update`: writes a job's actual output into its specs.
//!
//! Nothing is written before the new text has been parsed, compared with the old, and run with the cluster check.

mod alignment;
mod editor;
mod expect_file;
mod propose;
mod records;

use crate::compare::{Actual, Expectations, Matcher, Pairing, Pattern, Rules};
use crate::report::{Doc, Role};
use crate::runner::{Hook, Options, Verdict, run_case};
use crate::spec::{Case, Loader, Source, Target};
use crate::support::{in_parallel, lock, replace_file};
use crate::trial::{Ran, Trial};
use anyhow::{Context, Result, ensure};
use propose::{Proposal, propose};
use std::fs::File;
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const UPDATED_KEYS: [&str; 3] = ["expect", "expect_counters", "outputs"];
const SHOWN_LINES: usize = 40;

/// Updates the chosen cases, and says for each file what was changed or why it was not.
pub(crate) fn update(
    loader: &mut Loader,
    targets: &[Target],
    is_chosen: &(dyn Fn(&Case) -> bool + Sync),
    threads: usize,
) -> Vec<Doc> {
    loader.allow_blanks = true;
    let update_one = |index: usize, _| {
        let (mut doc, target) = (Doc::default(), &targets[index]);
        if let Err(error) = update_file(loader, target, is_chosen, (threads / targets.len()).max(1), &mut doc) {
            doc.gap()
                .put(Role::Failed, "not updated: ")
                .put(Role::Plain, format!("{}: {error:#}", target.path.display()));
        }
        Ok::<_, std::convert::Infallible>(doc)
    };
    let Ok(docs) = in_parallel(targets.len(), threads, update_one);
    loader.allow_blanks = false;
    docs.into_iter().filter(|doc| !doc.headline().is_empty()).collect()
}

/// Waits for any other mrspec that is updating the file. That one replaces it, so the lock is then taken anew.
fn lock_file(path: &Path) -> Result<File> {
    loop {
        let file = File::open(path)?;
        file.lock()?;
        if file.metadata()?.ino() == path.metadata()?.ino() {
            return Ok(file);
        }
    }
}

fn update_file(
    loader: &Loader,
    target: &Target,
    is_chosen: &(dyn Fn(&Case) -> bool + Sync),
    threads: usize,
    doc: &mut Doc,
) -> Result<()> {
    let _only_updater = lock_file(&target.path)?;
    let Ok(source) = Source::read(&target.path) else { return Ok(()) };
    let cases: Vec<_> = loader.load(&source, None).into_iter().map(Arc::new).collect();
    let is_named = |case: &Case| {
        target
            .cases
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| case.name == format!("{}::{name}", source.name)))
    };
    let proposals = in_parallel(cases.len(), threads, |index, _| {
        let proposal =
            (is_named(&cases[index]) && is_chosen(&cases[index])).then(|| proposal_for(&cases[index])).flatten();
        proposal.transpose().map(|proposal| proposal.map(|proposal| (index, proposal)))
    });
    let mut proposals: Vec<_> = proposals?.into_iter().flatten().collect();
    let edited = loop {
        if proposals.is_empty() {
            return Ok(());
        }
        let edited = source.edited(editor::apply(
            &source.text,
            proposals.iter().flat_map(|(_, proposal)| proposal.edits.clone()).collect(),
        ));
        let refusals = verify(loader, &edited, &cases, &proposals, threads)?;
        if refusals.is_empty() {
            break edited;
        }
        for (index, reason) in &refusals {
            doc.line().put(Role::Failed, "not updated: ").put(Role::Plain, format!("{}: {reason}", cases[*index].name));
        }
        proposals.retain(|(index, _)| refusals.binary_search_by_key(index, |(refused, _)| *refused).is_err());
    };

    let mut files: Vec<_> = proposals.into_iter().flat_map(|(_, proposal)| proposal.files).collect();
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files.dedup_by(|left, right| left.path == right.path);
    files.push(expect_file::Rewrite { path: source.path.clone(), old: source.bytes(), new: edited.bytes() });
    files.retain(|file| file.old != file.new || !file.path.exists());
    for file in &files {
        let now = if file.path.exists() { std::fs::read(&file.path)? } else { Vec::new() };
        ensure!(now == file.old, "`{}` changed while the job ran; run the update again", file.path.display());
    }
    for file in &files {
        replace_file(&file.path, &file.new).with_context(|| format!("cannot write `{}`", file.path.display()))?;
        show_change(
            doc.line().put(Role::Passed, "updated ").put(Role::Plain, file.path.to_string_lossy()),
            &file.old,
            &file.new,
        );
    }
    Ok(())
}

fn with_hook(case: &Arc<Case>, hook: Arc<Hook>) -> Verdict {
    run_case(case, &Options { before_judging: Some(hook), ..Options::default() }).verdict
}

/// None if there is nothing to change, or nothing that may be recorded.
fn proposal_for(case: &Arc<Case>) -> Option<Result<Proposal>> {
    let slot = Arc::new(Mutex::new(None));
    let filled = slot.clone();
    let hook = move |case: &Case, trial: &mut Trial, ran: &Ran| {
        *lock(&filled) =
            (ran.execution.error.is_none() && trial.wanted.error.is_none()).then(|| propose(case, trial, ran));
        ControlFlow::Break(())
    };
    with_hook(case, Arc::new(hook));
    lock(&slot).take().filter(|proposal| !proposal.as_ref().is_ok_and(Proposal::is_empty))
}

/// The proposals that must be dropped, in order, each with the reason.
fn verify(
    loader: &Loader,
    edited: &Arc<Source>,
    old: &[Arc<Case>],
    proposals: &[(usize, Proposal)],
    threads: usize,
) -> Result<Vec<(usize, &'static str)>> {
    let mut new = loader.load(edited, None);
    ensure!(
        new.iter().map(|case| &case.name).eq(old.iter().map(|case| &case.name)),
        "the file is laid out in a way that cannot be edited safely"
    );
    let is_updated = |index: &usize| proposals.binary_search_by_key(index, |(updated, _)| *updated).is_ok();
    let is_intact = |index: usize| {
        let [old, new] = [&*old[index], &new[index]].map(|case| {
            case.entries()
                .into_iter()
                .filter(|(name, _)| !is_updated(&index) || !UPDATED_KEYS.contains(name))
                .collect::<Vec<_>>()
        });
        old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| old.1.says(new.1))
    };
    if !(0..old.len()).all(is_intact) {
        let has_anchor =
            |index: &usize| old[*index].own().is_some_and(|own| old[*index].source.slice(own.span).contains('&'));
        let culprits: Vec<_> = proposals.iter().map(|(index, _)| *index).filter(has_anchor).collect();
        ensure!(!culprits.is_empty(), "the edit would change more than the expected records");
        return Ok(culprits
            .into_iter()
            .map(|index| (index, "another case shares its records through an anchor, and would change too"))
            .collect());
    }
    // The files are not written yet, so their new content is put in their place. Of two for one file, the first stands.
    let mut rewrites = std::collections::HashMap::new();
    proposals
        .iter()
        .flat_map(|(_, proposal)| &proposal.files)
        .for_each(|file| _ = rewrites.entry(&file.path).or_insert(&file.new));
    let lists = new
        .iter_mut()
        .flat_map(|case| case.test.iter_mut())
        .flat_map(|test| test.wanted.each_output_mut())
        .filter_map(|(_, output)| output.all.as_mut());
    for expected in lists.flat_map(|list| &mut list.files) {
        if let Some(content) = expected.file.path.as_ref().and_then(|path| rewrites.get(&path.to_path_buf())) {
            expected.file = expected.file.holding(content.to_vec());
        }
    }
    let new: Vec<_> = new.into_iter().map(Arc::new).collect();
    let refusals = in_parallel(proposals.len(), threads, |number, _| {
        let index = proposals[number].0;
        let reason = match with_hook(&new[index], Arc::new(keep_what_is_recorded)) {
            Verdict::Passed => None,
            Verdict::FailedOnCluster(_) => {
                Some("its result fails the cluster check. Type the expected records yourself to see why")
            }
            Verdict::TimedOut { .. } => Some("it timed out"),
            Verdict::NotRepeatable(_) => Some("its result is not repeatable"),
            _ => Some("its result is not repeatable, or cannot be written in this form"),
        };
        anyhow::Ok(reason.map(|reason| (index, reason)))
    });
    Ok(refusals?.into_iter().flatten().collect())
}

/// Drops the expectations that an update leaves alone, so that their failing does not hide the cluster check.
fn keep_what_is_recorded(_: &Case, trial: &mut Trial, ran: &Ran) -> ControlFlow<()> {
    let mut wanted = trial.wanted.clone().into_owned();
    for (output, expectations) in wanted.each_output_mut() {
        let Expectations { mut all, ordered, tolerance, .. } = std::mem::take(expectations);
        if let Some(list) = all.as_mut().filter(|list| list.has_matcher()) {
            let pairing = Pairing::of(
                &list.records,
                &trial.view(ran, false).records(output, false).unwrap_or_default(),
                Rules::within(tolerance),
            );
            let (records, missing) = (Arc::make_mut(&mut list.records), pairing.missing().collect::<Vec<_>>());
            for &(index, _) in &pairing.changed {
                if records[index].0.has_matcher() || records[index].1.has_matcher() {
                    records[index].1 = Pattern::Matcher(Box::new((Matcher::Any, String::new())));
                }
            }
            missing.into_iter().rev().for_each(|index| _ = records.remove(index));
        }
        *expectations = Expectations { all, ordered, tolerance, ..Expectations::default() };
    }
    wanted.counters.retain(|counter| {
        !counter.value.has_matcher() && ran.execution.tally.counters.get(&counter.group, &counter.name).is_some()
    });
    wanted.strict_counters = None;
    trial.wanted = std::borrow::Cow::Owned(wanted);
    ControlFlow::Continue(())
}

fn show_change(doc: &mut Doc, old: &[u8], new: &[u8]) {
    let [old, new] = [old, new].map(|bytes| crate::support::read_text(bytes).0);
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let operations = similar::capture_diff_slices_deadline(
        similar::Algorithm::Myers,
        &old,
        &new,
        Some(Instant::now() + Duration::from_millis(100)),
    );
    let changes =
        operations.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != similar::DiffTag::Equal);
    let mut lines = changes.flat_map(|(_, gone, added)| {
        gone.map(|line| (Role::Expected, '-', line, old[line]))
            .chain(added.map(|line| (Role::Actual, '+', line, new[line])))
    });
    for (role, sign, line, text) in lines.by_ref().take(SHOWN_LINES) {
        doc.line()
            .put(Role::Faint, format!("{:>5} ", line + 1))
            .put(role, format!("{sign} {}", crate::support::shorten(text, 200)));
    }
    doc.elided("      ", lines.count());
}
