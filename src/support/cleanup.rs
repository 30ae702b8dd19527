//! Scratch folders and child processes that go away when dropped, and also on Ctrl-C.

use super::lock;
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, Once};
use std::{fs, io};

struct Live {
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { groups: Vec::new(), folders: Vec::new() });

fn live() -> MutexGuard<'static, Live> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        let ignored = ignored_signals();
        let fatal = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal) else { return };
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            // Held to the end, so that nothing new starts meanwhile.
            let _live = clear();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    });
    lock(&LIVE)
}

/// A bit for each signal. To catch one of them would undo `nohup`.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

fn clear() -> MutexGuard<'static, Live> {
    let live = lock(&LIVE);
    live.groups.iter().copied().for_each(kill);
    live.folders.iter().for_each(|folder| remove(folder));
    live
}

/// For the end of the program: a job that hung never drops what it holds.
pub(crate) fn clear_all() {
    drop(clear());
}

fn kill(group: Pid) {
    let _ = kill_process_group(group, Signal::KILL);
}

/// Tries again, since a dying task may still be adding files.
fn remove(folder: &Path) {
    for _ in 0..20 {
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => unlock(folder),
            _ => return,
        }
    }
}

/// A task may have made its folders read-only.
fn unlock(folder: &Path) {
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        let _ = fs::set_permissions(entry.path(), PermissionsExt::from_mode(0o700));
    }
}

#[derive(Debug)]
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir(), "mrspec-")
    }

    pub fn inside(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut live = live();
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(std::path::absolute(parent)?)?.keep();
        live.folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives the folder its final name in one step. Fails if something has that name.
    pub fn publish(self, destination: &Path) -> io::Result<()> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        let _no_cleanup_meanwhile = live();
        match renameat_with(CWD, &self.0, CWD, destination, RenameFlags::NOREPLACE) {
            // NFS and others lack the flag. Claiming the name first keeps the promise there.
            Err(rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS) => {
                fs::create_dir(destination).and_then(|()| fs::rename(&self.0, destination))
            }
            result => Ok(result?),
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
        live().folders.retain(|folder| *folder != self.0);
    }
}

/// A child process with everything that it starts.
pub(crate) struct ProcessGroup(pub Child);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut live = live();
        let child = command.process_group(0).spawn()?;
        live.groups.push(Pid::from_child(&child));
        Ok(Self(child))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.0);
        kill(group);
        let _ = self.0.wait();
        live().groups.retain(|&other| other != group);
    }
}

/// Runs `write` while no child starts. A child would inherit the open file for a moment,
/// and a program that is open for writing cannot be run.
pub(crate) fn between_spawns<T>(write: impl FnOnce() -> T) -> T {
    let _no_spawn_meanwhile = live();
    write()
}
