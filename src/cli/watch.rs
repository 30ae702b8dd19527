//! `mrspec test --watch`.

use super::Shell;
use super::select::Selection;
use crate::hadoop::SideInput;
use crate::report::{Doc, Role};
use crate::spec::Given;
use crate::support::is_glob;
use anyhow::Result;
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// An editor's save is several events.
const SETTLE: Duration = Duration::from_millis(100);

/// Runs until interrupted. Each round is a new process, so a hung job or a rebuilt program leaves no trace.
pub(super) fn watch(shell: &Shell, selection: &Selection, reports: &[Option<PathBuf>]) -> Result<bool> {
    let (sender, events) = std::sync::mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    let (program, reports) =
        (std::env::current_exe()?, reports.iter().flatten().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?);
    // Output that is sent to a file in a watched folder would start one round after another.
    let logs = [rustix::fs::fstat(&shell.console.stdout)?, rustix::fs::fstat(std::io::stderr())?];
    let is_log = |path: &Path| {
        rustix::fs::stat(path)
            .is_ok_and(|file| logs.iter().any(|log| (log.st_dev, log.st_ino) == (file.st_dev, file.st_ino)))
    };
    let matters = |event: &notify::Result<notify::Event>| {
        let is_source = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !reports.contains(path)
                && !is_log(path)
                && !name.starts_with('.')
                && !name.ends_with('~')
                && !path.iter().any(|part| part == "__pycache__" || part == ".git")
        };
        event
            .as_ref()
            .is_ok_and(|event| !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_source))
    };
    loop {
        for (folder, mode) in folders(shell, selection) {
            let _ = watcher.watch(&folder, mode);
        }
        let arguments = std::env::args_os().skip(1).filter(|word| word != "--watch");
        std::os::unix::process::CommandExt::arg0(
            &mut std::process::Command::new(&program),
            std::env::args_os().next().unwrap_or_default(),
        )
        .args(arguments)
        .stdout(shell.console.stdout.try_clone()?)
        .status()?;
        shell.console.say(Doc::default().put(Role::Faint, "Watching for changes. Press Ctrl-C to stop.").line());
        while !matters(&events.recv()?) {}
        let settled = std::time::Instant::now() + SETTLE;
        while events.recv_timeout(settled.saturating_duration_since(std::time::Instant::now())).is_ok() {}
    }
}

/// Folders, not files, since editors save by replacing the file.
fn folders(shell: &Shell, selection: &Selection) -> BTreeMap<PathBuf, RecursiveMode> {
    let mut folders = BTreeMap::new();
    let mut add = |path: &Path, is_tree: bool| {
        let Ok(path) = std::path::absolute(Path::new(".").join(path)) else { return };
        match is_tree && path.is_dir() {
            true => _ = folders.insert(path, RecursiveMode::Recursive),
            false => _ = folders.entry(path.with_file_name("")).or_insert(RecursiveMode::NonRecursive),
        }
    };
    for pattern in selection.paths.iter().map(Path::new) {
        add(
            pattern.ancestors().find(|start| start.exists() || !is_glob(&start.to_string_lossy())).unwrap_or(pattern),
            true,
        );
    }
    let mut loader = selection.loader(shell);
    loader.catalog = loader.catalog.afresh();
    let cases = loader.load_all(&selection.targets().unwrap_or_default());
    for case in &cases {
        add(&case.source.path, false);
        loader.catalog.job_folder(case.source.folder()).into_iter().for_each(|jobs| add(&jobs, true));
        let Ok(test) = &case.test else { continue };
        let expected = test
            .wanted
            .each_output()
            .flat_map(|(_, output)| &output.all)
            .flat_map(|all| &all.files)
            .map(|expected| &expected.file);
        let inputs = if let Given::Files(files) = &test.given { &files[..] } else { &[] };
        inputs.iter().chain(expected).filter_map(|file| file.path.as_deref()).for_each(|path| add(path, false));
        for side in &test.side {
            if let SideInput::File(file) | SideInput::Archive(file) = side {
                add(&file.path, true);
            }
        }
    }
    folders
}
