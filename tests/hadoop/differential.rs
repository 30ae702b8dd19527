//! Seeded streaming jobs give the same part files on both engines, up to the order of a key's values.
//!
//! `MRSPEC_TEST_SEEDS=100..200` tries other jobs.

use crate::engines::{Files, Program::Stock, files};
use crate::support::Project;
use serde_json::{Value, json};

const WORDS: [&str; 10] = ["a", "b", "ab", "B", "é", "日本", "😀", "10", "9", "x y"];
const NUMBERS: [&str; 8] = ["0", "1", "2", "10", "-3", "-20", "100", "7"];
const AWKWARD: [&[u8]; 12] =
    [b"", b" ", b"\t", b"\t\t", b"\ta", b"a\t", b"a", b"a\rb", b"a\r", b"\xff\xfe", b"a\0b\t1", b"\xef\xbb\xbfa"];
const SUM: &str = r#"BEGIN { FS = OFS = "\t" }
NR > 1 && $1 "" != key { print key, sum; sum = 0 }
{ key = $1 ""; sum += $2 }
END { print key, sum }"#;

/// Makes a job of one kind, and its input.
type Family = fn(&mut Case);

const FAMILIES: [(&str, Family); 8] = [
    ("separators", separators),
    ("partitioner", partitioner),
    ("comparator", comparator),
    ("combiner", combiner),
    ("aggregate", aggregate),
    ("map_only", map_only),
    ("input_keys", input_keys),
    ("idle_reducers", idle_reducers),
];

pub fn all() -> Vec<libtest_mimic::Trial> {
    let seeds = std::env::var("MRSPEC_TEST_SEEDS").unwrap_or_else(|_| "0..24".into());
    let (first, end) = seeds.split_once("..").expect("MRSPEC_TEST_SEEDS is a range such as 100..200");
    let trial = |seed: usize| {
        let (name, family) = FAMILIES[seed % FAMILIES.len()];
        crate::trial(module_path!(), &format!("{name}_{seed}"), move || compare(seed, family))
    };
    (first.parse().unwrap()..end.parse().unwrap()).map(trial).collect()
}

struct Case {
    random: u64,
    /// Counts the family's cases, so that a few of them cover its main choices.
    turn: usize,
    job: Value,
    separator: &'static str,
    /// Output lines that agree in so many fields may come in any order. With None, all order counts.
    tied_fields: Option<usize>,
    lines: Vec<Vec<u8>>,
}

impl Case {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.random >> 33) as usize % choices.len()]
    }

    fn in_turn<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.turn % choices.len()]
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.job["config"][name] = value.to_string().into();
    }

    fn cut_keys(&mut self, separator: &'static str, fields: usize) {
        (self.separator, self.tied_fields) = (separator, Some(fields));
        self.set("stream.map.output.field.separator", separator);
        self.set("stream.num.map.output.key.fields", fields);
        self.set("mapreduce.map.output.key.field.separator", separator);
    }

    fn add_rows(&mut self, columns: &[&[&'static str]]) {
        for _ in 0..60 {
            let row: Vec<_> = columns.iter().map(|column| self.pick(column)).collect();
            self.lines.push(row.join(self.separator).into());
        }
    }

    fn add_awkward_lines(&mut self) {
        self.lines.extend(AWKWARD.map(Vec::from));
        self.lines.extend([1, 2, 3].map(|count| self.separator.repeat(count).into()));
    }

    fn normalized(&self, files: Files) -> Vec<(String, Vec<String>)> {
        let normalize = |text: String| {
            let mut lines: Vec<_> = text.split("\\n").map(String::from).collect();
            if let Some(fields) = self.tied_fields {
                let key = |line: &str| {
                    let line = line.replace(self.separator, "\\t").replace('=', "\\t");
                    line.split("\\t").take(fields).map(String::from).collect::<Vec<_>>()
                };
                lines.chunk_by_mut(|left, right| key(left) == key(right)).for_each(<[_]>::sort);
            }
            lines
        };
        files.into_iter().map(|(name, text)| (name, normalize(text))).collect()
    }
}

fn separators(case: &mut Case) {
    let (separator, fields) = (case.in_turn(&[".", "::", "\t"]), case.pick(&[1, 2, 3]));
    case.cut_keys(separator, fields);
    let reduce_fields = case.pick(&[1, 2, 4]);
    case.job["reducer"] = "cat".into();
    case.set("stream.reduce.input.field.separator", separator);
    case.set("stream.reduce.output.field.separator", separator);
    case.set("stream.num.reduce.output.key.fields", reduce_fields);
    case.set("mapreduce.output.textoutputformat.separator", case.in_turn(&["\t", "="]));
    case.add_rows(&[&WORDS, &NUMBERS, &WORDS, &WORDS]);
    case.add_awkward_lines();
}

fn partitioner(case: &mut Case) {
    let separator = case.pick(&["\t", ".", ","]);
    case.cut_keys(separator, 3);
    case.job["partitioner"] = "KeyFieldBasedPartitioner".into();
    case.job["reducers"] = case.pick(&[2, 3, 5]).into();
    let options = case.pick(&["-k1,1", "-k2", "-k1.2,2.1", "-k3,3 -k1,1"]);
    match case.turn % 3 {
        0 => case.set("mapreduce.partition.keypartitioner.options", options),
        1 => case.set("num.key.fields.for.partition", 2),
        _ => {}
    }
    case.add_rows(&[&WORDS, &NUMBERS, &WORDS, &WORDS]);
    case.add_awkward_lines();
}

/// With no awkward lines, on which Hadoop's comparator is no ordering.
fn comparator(case: &mut Case) {
    let separator = case.pick(&["\t", ","]);
    case.cut_keys(separator, 2);
    let (options, tied_fields) = case.in_turn(&[("-k2,2nr -k1,1", 2), ("-k1,1r", 1), ("-r -k1,1 -k2,2n", 2)]);
    case.tied_fields = Some(tied_fields);
    case.set("mapreduce.job.output.key.comparator.class", "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator");
    case.set("mapreduce.partition.keycomparator.options", options);
    if case.pick(&[true, false]) {
        case.job["reducer"] = "cat".into();
    }
    case.add_rows(&[&WORDS, &NUMBERS, &WORDS]);
}

fn combiner(case: &mut Case) {
    case.add_rows(&[&WORDS, &NUMBERS, &NUMBERS]);
    if case.turn % 3 == 2 {
        // The combiner's lines are cut by the reducer's settings, so keys shrink to one field.
        case.cut_keys("\t", 2);
        case.job["combiner"] = "cat".into();
        case.job["reducers"] = 1.into();
        case.tied_fields = Some(1);
    } else {
        case.job["combiner"] = "awk -f sum.awk".into();
        case.job["reducer"] = "awk -f sum.awk".into();
        case.lines.extend(["", "\t5", "a"].map(Vec::from));
    }
}

fn aggregate(case: &mut Case) {
    case.job["reducer"] = "aggregate".into();
    let functions: [(&str, &[&str]); 9] = [
        ("LongValueSum", &NUMBERS),
        ("LongValueMax", &NUMBERS),
        ("LongValueMin", &NUMBERS),
        ("DoubleValueSum", &["0.5", "-2.25", "3", "1e7"]),
        ("StringValueMax", &WORDS),
        ("StringValueMin", &WORDS),
        ("UniqValueCount", &WORDS),
        ("ValueHistogram", &WORDS),
        ("ValueHistogram", &["a\t3", "b\t10", "a", "x\ty\t2"]),
    ];
    for (function, values) in functions.repeat(12) {
        let line = format!("{function}:{}\t{}", case.pick(&["a", "é", "b:c"]), case.pick(values));
        case.lines.push(line.into());
    }
}

fn map_only(case: &mut Case) {
    let (separator, fields) = (case.in_turn(&["\t", ".", "::"]), case.pick(&[1, 2]));
    case.cut_keys(separator, fields);
    case.tied_fields = None;
    case.job["reducers"] = 0.into();
    case.job["reducer"] = case.in_turn(&["NONE", "cat", "NONE"]).into();
    if case.turn % 3 == 2 {
        case.set("stream.map.output", "keyonlytext");
    }
    case.add_rows(&[&WORDS, &NUMBERS, &WORDS]);
    case.add_awkward_lines();
}

fn input_keys(case: &mut Case) {
    case.tied_fields = Some(1);
    match case.turn % 3 {
        0 => case.job["inputformat"] = "KeyValueTextInputFormat".into(),
        1 => case.set("stream.map.input.ignoreKey", false),
        _ => case.set("textinputformat.record.delimiter", "b"),
    }
    case.add_rows(&[&WORDS, &NUMBERS]);
    case.add_awkward_lines();
}

/// Programs that print something even when they read nothing.
fn idle_reducers(case: &mut Case) {
    case.job["mapper"] = case.in_turn(&["cat", "cat", "awk 'END { print NR }'"]).into();
    case.job["reducer"] = "awk 'END { print NR }'".into();
    case.job["reducers"] = 4.into();
    case.lines.extend(case.in_turn(&[&["a", "a", ""][..], &[], &[]]).iter().map(|&line| line.into()));
}

fn compare(seed: usize, family: Family) {
    let (job, turn) = (json!({"mapper": "cat"}), seed / FAMILIES.len());
    let mut case = Case { random: seed as u64, turn, job, separator: "\t", tied_fields: None, lines: Vec::new() };
    case.job["reducers"] = case.pick(&[1, 2, 3, 7]).into();
    family(&mut case);

    let project = Project::new();
    let job = serde_yaml::to_string(&case.job).unwrap();
    let line_end = case.pick(&["\n", "\r\n"]).as_bytes();
    // Hadoop numbers map tasks by size, largest first.
    let (few, most) = case.lines.split_at(case.lines.len() / 5);
    project.write("input/1", most.join(line_end)).write("input/2", few.join(line_end));
    project.write("jobs/a.job.yaml", &job).write("jobs/sum.awk", SUM);
    let [local, hadoop] = ["local", "hadoop"].map(|engine| {
        Stock.run(&project, engine, &["a", "input"]).exits(0);
        case.normalized(files(&project, engine))
    });
    assert!(local.len() > 1, "there is a part file beside _SUCCESS");
    assert_eq!(local.len(), hadoop.len(), "{job}");
    local.iter().zip(&hadoop).for_each(|(local, hadoop)| assert_eq!(local, hadoop, "local, then Hadoop, for:\n{job}"));
}
