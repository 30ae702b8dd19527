//! Runs a driver whose jobs go to real Hadoop. RealCluster.java is the other side.

use super::build::Built;
use super::driver_call::DriverCall;
use super::emitted::{Item, NOT_A_FILE, add_counter, items};
use super::java_job::JavaJob;
use super::launch::{Launcher, World};
use super::layout::Layout;
use super::link::{Link, Scene};
use super::playground::Playground;
use super::protocol::{Message, Reader};
use super::result_files::{ShownOutput, shown_records};
use crate::config::{ShippedPath, SideFile, SideInput};
use crate::record::Records;
use crate::runtime::{DriverReport, DriverSetup, HadoopFiles, HadoopRun};
use crate::task::{CounterLimits, Fault, FaultKind, PartName, Stage, TaskReport};
use anyhow::Result;
use regex::Regex;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(super) fn run_on_hadoop(
    job: &JavaJob,
    built: &Built,
    setup: &DriverSetup,
    run: HadoopRun,
    report: &mut DriverReport,
) -> Result<()> {
    let world =
        if matches!(run.files, HadoopFiles::OfCase { work: None, .. }) { World::LocalRunner } else { World::Real };
    let (built, shipped_jars) = built.on(run.hadoop)?;
    let launcher = Launcher::new(&built, setup.purpose, world, &job.env, "hadoop")?;
    let given_jars = setup
        .side_inputs
        .iter()
        .filter_map(|side| if let SideInput::Jar(jar) = side { Some(jar.path.clone()) } else { None });
    let given_jars: Vec<_> = given_jars.collect();
    let link = Link::new(launcher, built.own.iter().chain(&given_jars), setup.limits)?;
    let (playground, layout, as_driver_sees_it) = lay_out(job, setup, run)?;
    let captures = playground.locate("/.captures");
    let mut for_hadoop = Message::default();
    let as_text = |path: &PathBuf| path.to_string_lossy().into_owned();
    for_hadoop.chunk(as_text(&built.job_jar()?)).chunks(shipped_jars.iter().chain(&given_jars).map(as_text));
    let work = if let HadoopFiles::OfCase { work: Some(work), .. } = run.files { work } else { "" };
    for_hadoop.chunk(work).chunk(as_text(&captures));

    let scene = Scene { context: run.context, playground: &playground, job: None };
    let call = DriverCall { job, setup, link: &link, scene, layout: &as_driver_sees_it, is_rehearsal: false };
    let printed = RefCell::new(TaskReport::default());
    let mut shown = ShownOutput::default();
    let mut failure = None;
    let end = call.run(&for_hadoop, &printed, &mut |about, _| {
        let diagnostics = note_end_of_job(about, &mut shown, report)?;
        failure = failure.take().or(diagnostics);
        Ok(())
    });
    report.tasks.absorb(&printed.borrow(), CounterLimits::NONE)?;
    if let Some(diagnostics) = failure {
        return Err(failure_of_job(&diagnostics, &printed.borrow()).into());
    }
    end?;
    let HadoopFiles::OfCase { destination, .. } = run.files else { return Ok(()) };
    read_captures(&captures, &mut shown)?;
    shown.deliver(layout.result(job), &link, scene, destination)
}

/// The playground, where things are in it, and where the driver finds them.
fn lay_out(job: &JavaJob, setup: &DriverSetup, run: HadoopRun) -> Result<(Playground, Layout, Layout)> {
    let mut files = Vec::new();
    let mut archives = Vec::new();
    for file in job.files.iter().chain(&*run.context.side_files) {
        match &file.archive {
            Some(archive) => archives.push(ShippedPath { path: archive.clone(), name: file.name.clone() }),
            None => files.push(ShippedPath { path: file.path.clone(), name: file.name.clone() }),
        }
    }
    for side in &setup.side_inputs {
        match side {
            SideInput::File(file) => files.push(file.clone()),
            SideInput::Archive(archive) => archives.push(archive.clone()),
            SideInput::Text(..) | SideInput::Jar(_) => {}
        }
    }
    let local = files.iter().filter(|file| !file.is_remote());
    let local: Vec<_> = local.map(|file| SideFile::new(&file.name, file.path.clone())).collect();
    let mut playground = Playground::with_side_files(local.iter(), run.context)?;
    let (layout, as_driver_sees_it) = match run.files {
        HadoopFiles::Real { inputs, output } => (Layout::real(inputs, output), Layout::real(inputs, output)),
        HadoopFiles::OfCase { inputs, work, .. } => {
            let layout = Layout::new(job, inputs);
            playground = playground.completed(&layout, inputs)?;
            (layout, Layout::new(job, inputs).below(work.unwrap_or_default()))
        }
    };
    playground.side_files = uris(&files, |file| Ok(playground.locate(&file.name)))?;
    // Hadoop unpacks them, and knows how by their endings.
    playground.side_archives = uris(&archives, |archive| {
        let link = playground
            .locate(&format!(".archives/{}", archive.name))
            .join(archive.path.file_name().unwrap_or_default());
        std::fs::create_dir_all(link.with_file_name(""))?;
        std::os::unix::fs::symlink(std::path::absolute(&archive.path)?, &link)?;
        Ok(link)
    })?;
    Ok((playground, layout, as_driver_sees_it))
}

/// Each name with the URI that Hadoop is to ship it from. Of two with one name, the later is shipped.
fn uris(shipped: &[ShippedPath], place: impl Fn(&ShippedPath) -> Result<PathBuf>) -> Result<Vec<(String, String)>> {
    let by_name: BTreeMap<_, _> = shipped.iter().map(|file| (&file.name, file)).collect();
    let uri = |file: &ShippedPath| {
        anyhow::Ok(if file.is_remote() {
            file.path.display().to_string()
        } else {
            format!("file:{}", place(file)?.display())
        })
    };
    by_name.into_iter().map(|(name, file)| Ok((name.clone(), uri(file)?))).collect()
}

/// Gives Hadoop's diagnostics, if the job failed.
fn note_end_of_job(mut news: Reader, shown: &mut ShownOutput, report: &mut DriverReport) -> Result<Option<String>> {
    let (has_succeeded, diagnostics) = (news.flag()?, news.text()?);
    shown.end_job(&news.text()?, news.flag()?);
    report.declared_outputs.extend(news.list(Reader::text)?);
    for item in items(news.0) {
        if let Item::Counter { group, name, value } = item? {
            add_counter(&mut report.tasks.counters, &group, &name, value, CounterLimits::NONE)?;
        }
    }
    Ok((!has_succeeded).then_some(diagnostics))
}

/// YARN tells what a task threw. The local runner only logs it.
fn failure_of_job(diagnostics: &str, printed: &TaskReport) -> Fault {
    static THROWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:Error: |Caused by: |java\.lang\.Exception: )(?:[a-z]\w*\.)+(\w+(?:Exception|Error)\b.*)")
            .expect("it is valid")
    });
    let lines = diagnostics.lines().chain(printed.log.iter().map(String::as_str));
    let mut thrown: Vec<_> = lines.filter_map(|line| Some(THROWN.captures(line)?.get(1)?.as_str())).collect();
    thrown.dedup();
    if thrown.is_empty() {
        return Fault::setup(format!("Hadoop says that it failed: {}", diagnostics.trim()));
    }
    let is_of_setup =
        thrown.iter().any(|line| line.starts_with("ClassNotFound") || line.starts_with("NoClassDefFound"));
    Fault::new(if is_of_setup { FaultKind::Setup } else { FaultKind::Job }, thrown.join("\ncaused by "))
}

/// Each job has a folder there, with a file for each output of each task.
fn read_captures(folder: &Path, shown: &mut ShownOutput) -> Result<()> {
    let files = walkdir::WalkDir::new(folder).min_depth(2).sort_by_file_name().into_iter().flatten();
    for (number, file) in files.filter(|file| !crate::format::is_hidden(file.path())).enumerate() {
        let records_by_file: Vec<(String, Records)> = shown_records(&std::fs::read(file.path())?)?;
        for (name, records) in records_by_file {
            let output = name.starts_with(NOT_A_FILE).then_some(name);
            shown.add(PartName { output, step: 0, stage: Stage::Reduce, number }, records);
        }
    }
    Ok(())
}
