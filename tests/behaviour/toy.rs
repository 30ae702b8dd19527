//! Small jobs as plain functions, which can run both in mrspec and in a naive model of one machine.

use mrspec::{Context, Job, Mapper, Reducer, Registry, Result, Values};
use std::collections::BTreeMap;

pub type Record = (String, String);
pub type Reduce = fn(&mut Task, &str, Vec<String>);

/// What one task remembers, and what it has emitted.
#[derive(Clone, Default)]
pub struct Task {
    pub count: i64,
    pub last: String,
    pub kept: Vec<Record>,
    out: Vec<Record>,
}

impl Task {
    pub fn emit(&mut self, key: impl ToString, value: impl ToString) {
        self.out.push((key.to_string(), value.to_string()));
    }

    fn flush(&mut self, out: &mut Context<String, String>) -> Result<()> {
        self.out.drain(..).for_each(|(key, value)| out.emit(&key, &value));
        Ok(())
    }
}

/// Its lines are a key, a space and a value.
#[derive(Clone, Copy)]
pub struct Toy {
    pub map: fn(&mut Task, &str, &str),
    pub map_end: fn(&mut Task),
    pub combine: Option<Reduce>,
    pub reduce: Reduce,
    pub reduce_end: fn(&mut Task),
    pub partition: Option<fn(&String, usize) -> usize>,
}

pub fn numbers(values: &[String]) -> Vec<i64> {
    values.iter().map(|value| value.parse().unwrap()).collect()
}

pub fn total(values: &[String]) -> i64 {
    numbers(values).iter().sum()
}

pub fn sum(task: &mut Task, key: &str, values: Vec<String>) {
    task.emit(key, total(&values));
}

pub const SUM: Toy = Toy {
    map: |task, key, value| task.emit(key, value),
    map_end: |_| (),
    combine: None,
    reduce: sum,
    reduce_end: |_| (),
    partition: None,
};

impl Toy {
    fn map_line(&self, task: &mut Task, line: &str) {
        let (key, value) = line.split_once(' ').unwrap_or((line, ""));
        (self.map)(task, key, value);
    }

    /// One mapper, the combiner once, and one reducer. None if the job panics.
    pub fn on_one_machine(&self, lines: &[String]) -> Option<Vec<Record>> {
        let grouped = |reduce: Reduce, records: Vec<Record>| {
            let (mut groups, mut task) = (BTreeMap::<_, Vec<_>>::new(), Task::default());
            records.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
            groups.into_iter().for_each(|(key, values)| reduce(&mut task, &key, values));
            task
        };
        let run = || {
            let mut task = Task::default();
            lines.iter().for_each(|line| self.map_line(&mut task, line));
            (self.map_end)(&mut task);
            let combined = if let Some(combine) = self.combine { grouped(combine, task.out).out } else { task.out };
            let mut task = grouped(self.reduce, combined);
            (self.reduce_end)(&mut task);
            task.out
        };
        std::panic::catch_unwind(run).ok()
    }

    pub fn registry(self) -> Registry {
        let mut job = Job::map(ToyMapper(self, Task::default()));
        if let Some(combine) = self.combine {
            job = job.combine(ToyReducer(combine, |_| (), Task::default()));
        }
        if let Some(partition) = self.partition {
            job = job.partition(partition);
        }
        Registry::new().with("toy", job.reduce(ToyReducer(self.reduce, self.reduce_end, Task::default())))
    }
}

#[derive(Clone)]
struct ToyMapper(Toy, Task);

impl Mapper<String, String> for ToyMapper {
    fn map(&mut self, line: &str, out: &mut Context<String, String>) -> Result<()> {
        self.0.map_line(&mut self.1, line);
        self.1.flush(out)
    }

    fn cleanup(&mut self, out: &mut Context<String, String>) -> Result<()> {
        (self.0.map_end)(&mut self.1);
        self.1.flush(out)
    }
}

#[derive(Clone)]
struct ToyReducer(Reduce, fn(&mut Task), Task);

impl Reducer<String, String> for ToyReducer {
    fn reduce(&mut self, key: &String, values: Values<String>, out: &mut Context<String, String>) -> Result<()> {
        (self.0)(&mut self.2, key, values.collect());
        self.2.flush(out)
    }

    fn cleanup(&mut self, out: &mut Context<String, String>) -> Result<()> {
        (self.1)(&mut self.2);
        self.2.flush(out)
    }
}
