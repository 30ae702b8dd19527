//! What the local engine cannot honour. It refuses each, since to ignore one would give another result than Hadoop's.

use crate::config::settings;
use crate::engine::{Plan, PlannedStep};
use crate::runtime::streaming::classes;
use anyhow::{Result, bail, ensure};

/// Settings that change a job's result on Hadoop, each with the values that change nothing.
const UNHONOURED: &[(&str, &[&str])] = &[
    (settings::GROUP_COMPARATOR, &[classes::TEXT_COMPARATOR]),
    ("mapreduce.job.combiner.group.comparator.class", &[classes::TEXT_COMPARATOR]),
    ("mapred.combiner.class", &[classes::IDENTITY_REDUCER]),
    ("mapred.reducer.class", &[classes::IDENTITY_REDUCER]),
    ("mapreduce.input.pathFilter.class", &[]),
    ("mapreduce.input.fileinputformat.inputdir", &[]),
    ("mapreduce.job.map.output.collector.class", &["org.apache.hadoop.mapred.MapTask$MapOutputBuffer"]),
    ("mapreduce.job.cache.files", &[]),
    ("mapreduce.job.cache.archives", &[]),
    ("tmpfiles", &[]),
    ("tmparchives", &[]),
    ("stream.io.identifier.resolver.class", &["org.apache.hadoop.streaming.io.IdentifierResolver"]),
    ("aggregate.max.num.unique.values", &[]),
    ("mapreduce.map.skip.maxrecords", &["0"]),
    ("mapreduce.reduce.skip.maxgroups", &["0"]),
    ("mapreduce.job.counters.counter.name.max", &["64"]),
    ("mapreduce.job.counters.group.name.max", &["128"]),
];

pub(super) fn require_honoured(plan: &Plan) -> Result<()> {
    // A driver's jobs run on Hadoop's own classes, which honour their settings, and every file system is played.
    if plan.driver.is_some() {
        return Ok(());
    }
    let file_system = plan.steps[0].settings.get(settings::FILE_SYSTEM);
    if let Some(name) = file_system
        && !settings::is_local_file_system(file_system)
    {
        bail!(
            "`{name}` is a remote file system (`-fs` or `{}`), and the local engine reads only this machine's files. Use `--engine hadoop`, or `-fs local`",
            settings::FILE_SYSTEM
        );
    }
    plan.steps.iter().filter(|step| !step.settings.is_empty()).try_for_each(require_honoured_settings)
}

fn require_honoured_settings(step: &PlannedStep) -> Result<()> {
    let partitioners: &[&str] = if step.runtime.has_text_keys() {
        &[classes::HASH_PARTITIONER, classes::KEY_FIELD_PARTITIONER]
    } else {
        &[classes::HASH_PARTITIONER]
    };
    for (name, harmless) in UNHONOURED.iter().chain(&[(settings::PARTITIONER, partitioners)]) {
        if let Some(value) = step.settings.get(name).map(str::trim).filter(|value| !harmless.contains(value)) {
            bail!(
                "the setting `{name}` is `{value}`, which changes the result on Hadoop, and the local engine cannot honour it. Remove it, or use `--engine hadoop`"
            );
        }
    }
    ensure!(
        step.runtime.has_text_keys() || step.settings.get(settings::COMPARATOR).is_none(),
        "the setting `{}` cannot sort a Rust job's keys, which sort by their type. Remove it",
        settings::COMPARATOR
    );
    for (name, value) in step.settings.iter().filter(|(name, _)| !settings::is_framework(name)) {
        if let Some(variable) = settings::first_variable(value).filter(|variable| is_hadoops_variable(variable)) {
            bail!(
                "the setting `{name}` uses `${{{variable}}}`, which only Hadoop knows. Set it too, or write out its value"
            );
        }
    }
    Ok(())
}

fn is_hadoops_variable(name: &str) -> bool {
    settings::is_framework(name) || ["java.", "os.", "user.", "file."].iter().any(|start| name.starts_with(start))
}
