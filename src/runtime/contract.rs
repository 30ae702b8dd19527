//! The runtime contract: how a step's tasks run, and what one costs.

use crate::record::Records;
use crate::runtime::streaming::Commands;
use crate::task::{Groups, InputRecords, Task, TaskOutput};
use anyhow::Result;

/// Runs one step's tasks, over bytes. `map`, `combine` and `reduce` are each called once for a task.
///
/// The engine sorts and groups the keys that `map` emits as plain bytes, so a runtime emits them in a form that sorts
/// as the job wants.
pub(crate) trait Runtime: Send + Sync {
    fn map(&self, task: &Task, input: &mut dyn InputRecords, out: &mut TaskOutput) -> Result<()>;

    fn combine(&self, task: &Task, groups: &mut dyn Groups, out: &mut TaskOutput) -> Result<()>;

    fn reduce(&self, task: &Task, groups: &mut dyn Groups, out: &mut TaskOutput) -> Result<()>;

    /// The reducer for a key, given one of its values. Not called when there is one reducer.
    fn partition(&self, key: &[u8], value: &[u8], reducers: usize) -> Result<usize>;

    /// The reducers that these shuffled records would go to, if there were so many.
    fn partitions(&self, records: &Records, reducers: usize) -> Result<Vec<usize>> {
        records.iter().map(|(key, value)| self.partition(key, value, reducers)).collect()
    }

    fn task_cost(&self) -> TaskCost;

    /// Whether its tasks count the records that they take and give. If not, the engine does.
    fn counts_own_records(&self) -> bool {
        false
    }

    /// Whether the job reads this input file by itself, so that the engine's records of it are only places to cut.
    fn reads_by_itself(&self, _file: usize) -> bool {
        false
    }

    /// Whether it is known, when a record is emitted, which input record the job is working on.
    fn knows_current_record(&self) -> bool;

    /// Whether its keys are text, which Hadoop's key-field partitioner and comparator can work on.
    fn has_text_keys(&self) -> bool;

    /// None for a kind of job that only the local engine runs.
    fn on_hadoop(&self) -> Option<HadoopForm<'_>> {
        None
    }

    /// A likely slip in how the step is set up, to mention when a case fails.
    fn setup_note(&self) -> Option<&str> {
        None
    }
}

/// What it takes to start one task. The cluster check spends its budget by this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TaskCost {
    /// A function call: microseconds.
    Call,
    /// A request to a process that is running already: a tenth of a millisecond.
    Request,
    /// A new process: milliseconds.
    Process,
}

/// What real Hadoop is given to run for a step.
#[derive(Clone, Copy)]
pub(crate) enum HadoopForm<'a> {
    /// This program, which Hadoop Streaming starts as `mrspec task`.
    ThisProgram,
    /// The job's own commands.
    Streaming(&'a Commands),
}
