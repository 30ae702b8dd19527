//! Shows typed JSON, a secondary sort, and a check across all of the input.
//!
//! Each path's actions reach the reducer newest first, so the first one decides whether the file is live.

use mrspec::{Context, Descending, Job, Mapper, Opt, Reducer, Result, Values, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const VERSION: Opt<Option<u64>> =
    Opt::optional("delta.version", "The version to travel back to, in place of the latest.");
const ACTIONS: Opt<bool> = Opt::with_default("delta.actions", "false", "Give each live file's whole add action too.");

/// No file has this path, so it can gather the versions of all commits in one reducer.
const ALL_COMMITS: &str = "";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Add {
    path: String,
    partition_values: BTreeMap<String, Option<String>>,
    size: u64,
    modification_time: i64,
    data_change: bool,
    /// JSON inside JSON, kept as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remove {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    deletion_timestamp: Option<i64>,
    data_change: bool,
}

/// One line of a commit. Other kinds of action are of no concern here.
#[derive(Deserialize)]
struct Line {
    add: Option<Add>,
    remove: Option<Remove>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Add(Add),
    Remove(Remove),
    Commit,
}

/// Newest first; within a commit, an add before a remove, and of two alike the later line.
type Order = Descending<(u64, bool, u64)>;

#[derive(Serialize, Deserialize)]
struct Live {
    size: u64,
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    add: Option<Add>,
}

pub fn job() -> impl Into<Job> {
    Job::map(Actions::default())
        .secondary_sort()
        .reduce(Replay::default())
        .option(&VERSION)
        .option(&ACTIONS)
        .describe("Lists a Delta table's live files, from its _delta_log/*.json.")
}

#[derive(Clone, Default)]
struct Actions {
    /// None for a commit after the version that is wanted.
    version: Option<u64>,
}

impl Mapper<(String, Order), Action> for Actions {
    fn setup(&mut self, out: &mut Context<(String, Order), Action>) -> Result<()> {
        let name = out.file().rsplit('/').next().unwrap_or_default();
        let version = name.strip_suffix(".json").and_then(|digits| digits.parse().ok());
        let version =
            version.ok_or_else(|| anyhow!("`{name}` is not a commit, whose name is its version and `.json`"))?;
        self.version = out.option(&VERSION)?.is_none_or(|wanted| version <= wanted).then_some(version);
        out.emit(&(ALL_COMMITS.into(), Descending((version, false, 0))), &Action::Commit);
        Ok(())
    }

    fn map(&mut self, line: &str, out: &mut Context<(String, Order), Action>) -> Result<()> {
        let Some(version) = self.version.filter(|_| !line.trim().is_empty()) else { return Ok(()) };
        let Line { add, remove } = serde_json::from_str(line)?;
        let (add, remove) = (
            add.map(|add| (add.path.clone(), Action::Add(add))),
            remove.map(|remove| (remove.path.clone(), Action::Remove(remove))),
        );
        for (path, action) in add.into_iter().chain(remove) {
            ensure!(!path.is_empty(), "an action has an empty path");
            out.emit(&(path, Descending((version, matches!(action, Action::Add(_)), out.offset()))), &action);
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Replay {
    with_actions: bool,
}

impl Reducer<String, (Order, Action), String, Live> for Replay {
    fn setup(&mut self, out: &mut Context<String, Live>) -> Result<()> {
        self.with_actions = out.option(&ACTIONS)?;
        Ok(())
    }

    fn reduce(
        &mut self,
        path: &String,
        mut actions: Values<(Order, Action)>,
        out: &mut Context<String, Live>,
    ) -> Result<()> {
        if path == ALL_COMMITS {
            return check_versions(
                actions.map(|(Descending((version, ..)), _)| version).collect(),
                out.option(&VERSION)?,
            );
        }
        if let Some((Descending((version, ..)), Action::Add(add))) = actions.next() {
            out.emit(path, &Live { size: add.size, version, add: self.with_actions.then_some(add) });
        }
        Ok(())
    }
}

/// `versions` come newest first, once for each map task of their commit.
fn check_versions(mut versions: Vec<u64>, wanted: Option<u64>) -> Result<()> {
    versions.dedup();
    versions.reverse();
    let missing = (0..).zip(&versions).find(|(expected, version)| expected != *version).map(|(expected, _)| expected);
    ensure!(
        missing.is_none(),
        "versions must run from 0 without a gap, and version {} is missing",
        missing.unwrap_or(0)
    );
    ensure!(
        wanted.is_none_or(|wanted| wanted < versions.len() as u64),
        "the latest version is {}, so there is none to travel to",
        versions.len() - 1
    );
    Ok(())
}
