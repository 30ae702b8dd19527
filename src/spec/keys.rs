//! The keys of specs and job files. The loader, the JSON Schema and the search for the files that a job reads all follow
//! from these tables.

use crate::runtime::streaming::classes;
use crate::yaml::Node;
use std::collections::HashSet;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    pub name: &'static str,
    pub holds: Holds,
    pub about: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Holds {
    Text,
    /// Text that names a job.
    Job,
    /// Text whose words may name files.
    Command,
    /// A command whose first word is a script. The script may name further files.
    Script,
    /// A list of files, or one.
    Paths,
    /// The same, of what holds Java classes or makes them.
    ClassSources,
    Flag,
    /// A whole number from this one up.
    Whole(u64),
    Number,
    Choice(&'static [&'static str]),
    /// A list of texts, or one; if choices are given, of those.
    Texts(&'static [&'static str]),
    /// `name: value` entries.
    Entries,
    /// More of these keys.
    Group(&'static [Key]),
    /// A list of cases or steps.
    Nested,
    /// `name: {expect…}`.
    Outputs,
    /// One of several forms, which its own reader checks.
    Data,
}

use Holds::*;

const fn key(name: &'static str, holds: Holds, about: &'static str) -> Key {
    Key { name, holds, about }
}

/// How many of [`CASE`]'s first keys apply to one output.
const OUTPUT_KEYS: usize = 9;

pub(crate) const OUTPUT: &[Key] = CASE.split_at(OUTPUT_KEYS).0;

pub(crate) const CASE: &[Key] = &[
    key("expect", Data, "All the output records, in any order. `[]` means no output."),
    key("expect_file", Text, "All the output records, from a part file or a folder of them."),
    key("expect_contains", Data, "Records that must be among the output."),
    key("expect_absent", Data, "Keys that must not be in the output."),
    key("expect_count", Data, "How many records the output has."),
    key("expect_unique_keys", Flag, "With `true`, no key may repeat."),
    key("expect_each", Group(EACH), "A key and a value that every record must match."),
    key("ordered", Flag, "With `true`, the order of the records counts too."),
    key(
        "tolerance",
        Number,
        "How far a number with a fraction, or numeric text, may be from the expected value. Two integers must be equal.",
    ),
    key("expect_counters", Entries, "Counters, as `group: {name: number}`."),
    key("strict_counters", Flag, "With `true`, no other counter of the job's own may exist."),
    key("expect_error", Data, "The job must fail, with a message that contains this text."),
    key("outputs", Outputs, "What is expected of named outputs, as `name: {expect: …}`."),
    key("job", Job, "The name of the job to test."),
    key("cases", Nested, "Several cases. The keys beside this one are defaults for them."),
    key("name", Text, "The name of the case."),
    key("description", Text, "A note for people."),
    key("tags", Texts(&[]), "Words to select cases by, with `--tag`."),
    key("stage", Choice(&["map", "combine", "reduce"]), "Runs only this part of the job."),
    key("step", Whole(1), "In a job of several steps, runs only this one."),
    key("input", Data, "The input: text, a list of lines, or records."),
    key("input_files", Data, "A list of files, folders and globs; or `name: content` for files written here."),
    key("side_files", Data, "Files that tasks may open: a list, or `name: content`. `path#alias` renames."),
    key("config", Entries, "The job's options and Hadoop settings, as `name: value`."),
    key("args", Text, "Hadoop's generic options, such as `-D name=value -conf site.xml`."),
    key("reducers", Whole(0), "Fixes the number of reducers. 0 makes the job map-only."),
    key("seed", Whole(0), "The seed for the job's random numbers."),
    key("now", Text, "The job's clock, such as `2024-01-02T03:04:05Z`."),
    key(
        "vary",
        Texts(&["splits", "reducers", "combiner", "order"]),
        "What the cluster check varies. `[]` turns it off.",
    ),
    key("schedule", Group(SCHEDULE), "Runs exactly one schedule, as a failure prints it."),
    key("skip", Text, "A reason to skip the case."),
    key("timeout", Text, "How long one run of the job may take, such as `500ms` or `2m`."),
];

/// Whether it is a key of specs or of job files.
pub(crate) fn is_known(name: &str) -> bool {
    CASE.iter().chain(&*JOB).any(|key| key.name == name)
}

/// Whether this key of a case says what must come out.
pub(crate) fn is_expectation(name: &str) -> bool {
    name.starts_with("expect") || name == "outputs"
}

pub(crate) const EACH: &[Key] =
    &[key("key", Data, "What every key must match."), key("value", Data, "What every value must match.")];

pub(crate) const SCHEDULE: &[Key] = &[
    key("step", Whole(1), "The one step that runs this way."),
    key("splits", Data, "Lines for each map task, or a list of the lines after which a new one starts."),
    key("empty_split", Flag, "One more map task, with no line."),
    key("combiner", Data, "How the combiner runs."),
    key("reducers", Whole(1), "The number of reducers."),
    key("idle_reducer", Flag, "One more reducer, with no key."),
    key("order", Data, "The order of a key's values, or a number that shuffles them."),
    key("reversed_parts", Choice(&["map", "reduce"]), "The part files of these tasks are read last first."),
];

/// The kinds of job that a job file can define, in the order of [`Self::ALL`].
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum JobKind {
    Java,
    Mrjob,
    Steps,
    Streaming,
}

impl JobKind {
    /// A file with the markers of several kinds is taken for the first of them.
    pub const ALL: &[Self] = &[Self::Java, Self::Mrjob, Self::Steps, Self::Streaming];

    /// The keys that it takes besides [`OF_EVERY_JOB`]. The first is its marker.
    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Java => JAVA,
            Self::Mrjob => MRJOB,
            Self::Steps => STEPS,
            Self::Streaming => STREAMING,
        }
    }

    /// The key that every job file of this kind has.
    pub fn marker(self) -> &'static str {
        self.keys()[0].name
    }

    /// What to tell someone who gave one of its keys to another kind of job.
    pub fn help_for_a_stray_key(self) -> &'static str {
        match self {
            Self::Java => "Add `java`, with the place of the job's classes, or remove this.",
            Self::Mrjob => "Name the interpreter in each command instead.",
            Self::Steps => "An mrjob script has its own steps.",
            Self::Streaming => "Commands belong inside each step, and an mrjob script has its own.",
        }
    }
}

/// The keys of a job file with `java`, whose `mapper` and the like name classes and not commands.
pub(crate) static JAVA_JOB: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let others = JOB.iter().filter(|key| JAVA.iter().all(|own| own.name != key.name));
    JAVA.iter().chain(others).copied().collect()
});

/// The keys that may stand at the top of this job file.
pub(crate) fn of_job_file(document: &Node) -> &'static [Key] {
    if document.get(JobKind::Java.marker()).is_some() { &JAVA_JOB } else { &JOB }
}

/// All that may stand at the top of a job file.
pub(crate) static JOB: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let of_kinds = JobKind::ALL.iter().rev().flat_map(|kind| kind.keys());
    let mut seen = HashSet::new();
    of_kinds.chain(OF_EVERY_JOB).filter(|key| seen.insert(key.name)).copied().collect()
});

/// All that may stand in an item of `steps`.
pub(crate) static STEP: LazyLock<Vec<Key>> = LazyLock::new(|| [STREAMING, OF_EVERY_JOB].concat());

const OF_EVERY_JOB: &[Key] = &[
    key("reducers", Whole(0), "Fixes the number of reducers."),
    key("config", Entries, "Hadoop settings, as `name: value`."),
    key("description", Text, "What the job does."),
    key("files", Paths, "Files to ship with each task. `path#alias` renames."),
    key("archives", Paths, "Archives that each task finds unpacked. `path#alias` renames."),
    key("env", Entries, "Environment variables for each task, as `NAME: value`."),
    key("splittable", Flag, "With `false`, a file is never cut."),
];

const STREAMING: &[Key] = &[
    key("mapper", Command, "The mapper's command. There is no shell."),
    key("combiner", Command, "The combiner's command."),
    key("reducer", Command, "The reducer's command, `aggregate`, or `NONE` for a map-only job."),
    key(
        "partitioner",
        Choice(&[
            "KeyFieldBasedPartitioner",
            "HashPartitioner",
            classes::KEY_FIELD_PARTITIONER,
            classes::HASH_PARTITIONER,
        ]),
        "`KeyFieldBasedPartitioner` partitions by fields of the key, and not by all of it.",
    ),
    key(
        "inputformat",
        Choice(&["KeyValueTextInputFormat", "TextInputFormat", classes::KEY_VALUE_INPUT, classes::TEXT_INPUT]),
        "`KeyValueTextInputFormat` gives the mapper each line as a key, a tab and a value.",
    ),
    key("outputformat", Choice(&["TextOutputFormat", classes::TEXT_OUTPUT]), "Output is lines of text."),
];

const STEPS: &[Key] = &[key("steps", Nested, "A list of such jobs. Each reads the output of the one before.")];

/// How many of [`JAVA`]'s first keys do not name one of the job's classes.
const JAVA_KEYS_OF_DRIVERS: usize = 4;

pub(crate) const JAVA_CLASSES: &[Key] = JAVA.split_at(JAVA_KEYS_OF_DRIVERS).1;

const JAVA: &[Key] = &[
    key(
        "java",
        ClassSources,
        "Where a Java job's classes are: a pom.xml, a Gradle build file, a folder of sources, or jars.",
    ),
    key(
        "driver",
        Command,
        "The class with `main`, and its arguments. `{input}` and `{output}` stand for the two paths.",
    ),
    key("input_path", Text, "Where a driver with built-in paths looks for its input."),
    key("output_path", Text, "Where the driver leaves its result."),
    key("mapper", Text, "In place of a driver: the mapper's class."),
    key("combiner", Text, "The combiner's class."),
    key("reducer", Text, "The reducer's class, or `NONE` for a map-only job."),
    key("partitioner", Text, "The partitioner's class."),
    key("sort_comparator", Text, "The class that sorts the keys."),
    key("grouping_comparator", Text, "The class that says which keys go to one call of the reducer."),
    key("inputformat", Text, "The input format's class."),
    key("outputformat", Text, "The output format's class."),
];

const MRJOB: &[Key] = &[
    key("mrjob", Script, "In place of commands: an mrjob script, with any arguments."),
    key("python", Command, "The interpreter for `mrjob`."),
];
