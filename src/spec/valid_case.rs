//! One case's keys, with the defaults beside them, read and checked so that it is ready to run.

use super::case_plan::read_plan;
use super::case_settings::{read_args, read_settings};
use super::catalog::{Catalog, FoundJob};
use super::defaults::CaseFields;
use super::expectations::{Blanks, ExpectationReader};
use super::fields::{Field, Fields};
use super::inputs::{CaseInput, read_input, read_side_files};
use super::typed_schedule::read_schedule;
use crate::api::Job;
use crate::compare::CaseExpectations;
use crate::config::{GenericOptions, SideInput};
use crate::engine::{Plan, Schedule};
use crate::task::{InputKind, Stage};
use crate::yaml::{Node, Problems, Span};
use std::time::{Duration, SystemTime};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// 2000-01-01T00:00:00Z.
pub(crate) const DEFAULT_NOW: Duration = Duration::from_secs(946_684_800);
/// The keys that change how a case's input is read.
const KEYS_THAT_AFFECT_INPUT: [&str; 4] = ["stage", "step", "config", "args"];

/// Something that a cluster decides, and that the cluster check therefore varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dimension {
    Combiner,
    Order,
    Splits,
    Reducers,
}

impl Dimension {
    pub const ALL: [Self; 4] = [Self::Combiner, Self::Order, Self::Splits, Self::Reducers];

    pub fn name(self) -> &'static str {
        match self {
            Self::Combiner => "combiner",
            Self::Order => "order",
            Self::Splits => "splits",
            Self::Reducers => "reducers",
        }
    }
}

/// All that is needed to run a case and to judge it.
#[derive(Clone)]
pub(crate) struct ValidCase {
    pub found_job: FoundJob,
    pub plan: Plan,
    pub input: CaseInput,
    pub side_inputs: Vec<SideInput>,
    /// The case's `args`.
    pub generic_options: GenericOptions,
    pub seed: u64,
    pub now: SystemTime,
    pub expected: CaseExpectations,
    /// What the cluster check may vary.
    pub vary: Vec<Dimension>,
    /// The case's `schedule`. With one, the job runs only that way.
    pub fixed_schedule: Option<Schedule>,
    pub timeout: Duration,
    /// The command line's `-D` settings that the job takes.
    pub overrides: Vec<(String, String)>,
}

/// Reads the cases of one file, in order.
pub(super) struct ValidCaseReader<'a> {
    catalog: &'a Catalog,
    /// `-D` on the command line.
    overrides: &'a [(String, String)],
    blanks: Blanks,
    last_input: Option<SharedInput>,
}

/// Cases that differ only in what they expect share one copy of a default input.
struct SharedInput {
    /// Where its `input` or `input_files` key stands.
    input_key: Span,
    /// Where the `job` key stands that it was read for.
    job_key: Span,
    input: CaseInput,
}

impl<'a> ValidCaseReader<'a> {
    pub fn new(catalog: &'a Catalog, overrides: &'a [(String, String)], blanks: Blanks) -> Self {
        Self { catalog, overrides, blanks, last_input: None }
    }

    /// Reads on after a mistake, so that all of a case's mistakes are told at once.
    pub fn read(&mut self, case: &CaseFields, problems: &mut Problems) -> Option<ValidCase> {
        let fields = &case.merged;
        let found = self.find_job(case, problems);
        let job = found.as_ref().map(|found| &*found.job);
        let generic = read_args(fields, problems);
        let overrides = job.map(|job| self.overrides_for(job)).unwrap_or_default();
        let settings = read_settings(job, case, &generic, &overrides, problems);
        let mut plan = job.and_then(|job| read_plan(job, &settings, case, problems));

        let input = self.input(case, plan.as_ref(), problems);
        if let (Some(plan), Some(CaseInput::Files(files))) = (&mut plan, &input) {
            plan.scale_output_limit_to(files);
        }
        if let Some(plan) = plan.as_mut().filter(|plan| plan.driver.is_some()) {
            plan.typed_for_driver = generic.defined.iter().map(|(name, _)| name.clone()).collect();
        }
        let mut side = SideInput::from_options(&generic);
        if let Some(field) = fields.field("side_files") {
            side.extend(read_side_files(field, problems));
        }

        let expectations =
            ExpectationReader { problems, plan: plan.as_ref(), blanks: self.blanks }.read(fields, case.span);
        let now = fields.node("now").and_then(|node| read_now(node, problems));
        let timeout = fields.node("timeout").and_then(|node| read_timeout(node, problems));
        let schedule = fields.field("schedule").map(|field| read_schedule_for(plan.as_ref(), field, problems));
        Some(ValidCase {
            found_job: found?,
            plan: plan?,
            input: input?,
            side_inputs: side,
            generic_options: generic,
            seed: fields.get("seed").unwrap_or(0),
            now: now.unwrap_or(SystemTime::UNIX_EPOCH + DEFAULT_NOW),
            expected: expectations,
            vary: read_vary(fields),
            fixed_schedule: schedule,
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            overrides,
        })
    }

    fn find_job(&self, case: &CaseFields, problems: &mut Problems) -> Option<FoundJob> {
        let Some(name) = case.merged.node("job") else {
            if !case.merged.has("job") && !case.merged.has_unknown {
                let help = "Add a line such as `job: word_count`. `mrspec jobs` lists them.";
                problems.add(case.span, "this case names no job", help);
            }
            return None;
        };
        match self.catalog.find(name.text()?, problems.source.folder()) {
            Ok(found) => Some(found),
            Err(not_found) => {
                problems.list.extend(not_found.at(&problems.source, name.span));
                None
            }
        }
    }

    fn overrides_for(&self, job: &Job) -> Vec<(String, String)> {
        self.overrides.iter().filter(|(name, _)| job.refuses_name(name).is_none()).cloned().collect()
    }

    fn input(&mut self, case: &CaseFields, plan: Option<&Plan>, problems: &mut Problems) -> Option<CaseInput> {
        let field = case.merged.field("input").or(case.merged.field("input_files"));
        if plan.is_some_and(takes_no_input) {
            if let Some(field) = field
                && field.value.items().is_none_or(|items| !items.is_empty())
            {
                let mut help = format!("Remove `{}`.", field.name);
                if plan.is_some_and(|plan| plan.driver.is_some()) {
                    help += " Or in the job file, put `{input}` among the driver's arguments, or set `input_path` to where it looks.";
                }
                return problems.refuse(field.span(), "this job takes no input", help);
            }
            return Some(CaseInput::Files(Vec::new()));
        }
        match field {
            Some(field) => self.read_or_share_input(field, case, plan, problems),
            None if plan.is_none() || case.merged.has_unknown => None,
            None => problems.refuse(
                case.span,
                "this case has no input",
                "Add `input` or `input_files`. For an empty input, write `input: []`.",
            ),
        }
    }

    fn read_or_share_input(
        &mut self,
        field: Field,
        case: &CaseFields,
        plan: Option<&Plan>,
        problems: &mut Problems,
    ) -> Option<CaseInput> {
        let can_share = !KEYS_THAT_AFFECT_INPUT.iter().any(|name| case.own.has(name));
        let input_key = field.span();
        let job_key = case.merged.field("job").map(|job| job.span()).unwrap_or_default();
        if can_share
            && !field.key.aliased
            && let Some(last) = &self.last_input
            && last.input_key == input_key
            && last.job_key == job_key
        {
            return Some(last.input.clone());
        }
        self.last_input = None;
        let problems_before = problems.list.len();
        let input = read_input(field, plan, problems)?;
        if can_share && problems.list.len() == problems_before {
            self.last_input = Some(SharedInput { input_key, job_key, input: input.clone() });
        }
        Some(input)
    }
}

fn takes_no_input(plan: &Plan) -> bool {
    plan.takes() == InputKind::Nothing
        && plan.only_step.is_none_or(|step| step == 0 || plan.driver.is_none())
        && matches!(plan.stage, None | Some(Stage::Map))
}

fn read_now(node: &Node, problems: &mut Problems) -> Option<SystemTime> {
    if let Ok(timestamp) = node.text()?.parse::<jiff::Timestamp>()
        && let Ok(time) = SystemTime::try_from(timestamp)
    {
        return Some(time);
    }
    problems.refuse(
        node.span,
        format!("{} is not a date and time with its zone", node.in_words()),
        "Write it as in `2024-01-02T03:04:05Z`.",
    )
}

fn read_timeout(node: &Node, problems: &mut Problems) -> Option<Duration> {
    if let Ok(signed) = node.text()?.parse::<jiff::SignedDuration>()
        && let Ok(timeout) = Duration::try_from(signed)
        && !timeout.is_zero()
    {
        return Some(timeout);
    }
    problems.refuse(
        node.span,
        format!("{} is not a length of time", node.in_words()),
        "Write it with its unit, as in `500ms`, `10s` or `2m`.",
    )
}

fn read_schedule_for(plan: Option<&Plan>, field: Field, problems: &mut Problems) -> Schedule {
    let schedule = read_schedule(field.value, problems);
    if let Some(plan) = plan {
        let has_any_step = plan.driver.is_some() && plan.only_step.is_none();
        let its_step_runs =
            has_any_step || schedule.step.is_none_or(|number| plan.steps.iter().any(|step| step.number == number));
        if plan.stage.is_some() || !its_step_runs {
            problems.add(
                field.span(),
                "this schedule does not apply to the part of the job that the case runs",
                "A `stage` runs as one task, and a schedule's `step` must be one that runs.",
            );
        }
    }
    schedule
}

fn read_vary(fields: &Fields) -> Vec<Dimension> {
    if !fields.has("vary") {
        return Dimension::ALL.into();
    }
    let is_listed =
        |dimension: &Dimension| fields.items("vary").iter().any(|item| item.text() == Some(dimension.name()));
    Dimension::ALL.into_iter().filter(is_listed).collect()
}
