//! Keeps what was built, in a folder whose name follows from all that it was built from.

use crate::support::Scratch;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// An entry that has not been used for so long is removed when another is made.
const UNUSED_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

/// A hash of what something is built from.
#[derive(Clone, Default)]
pub(super) struct Stamp(DefaultHasher);

impl Stamp {
    pub fn add(mut self, value: impl Hash) -> Self {
        value.hash(&mut self.0);
        self
    }

    /// For files that people edit, whose times prove nothing.
    pub fn contents<'a>(self, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        files.into_iter().fold(self, |stamp, file| stamp.add((file, fs::read(file).ok())))
    }

    /// For large files that tools write. Every write moves the time of a file's last change of status.
    pub fn times<'a>(self, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        use std::os::unix::fs::MetadataExt;
        let times = |file: &Path| file.metadata().ok().map(|about| (about.len(), about.ctime(), about.ctime_nsec()));
        files.into_iter().fold(self, |stamp, file| stamp.add((file, times(file))))
    }

    pub fn value(&self) -> u64 {
        self.0.finish()
    }
}

fn cache_folder() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let of_user = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = variable("MRSPEC_CACHE").or_else(|| Some(of_user()?.join("mrspec")));
    Ok(std::path::absolute(folder.context("there is no home folder to keep compiled classes in; set MRSPEC_CACHE")?)?
        .join("java"))
}

/// The folder for this stamp. If there is none that `is_usable`, `make` fills a new one, which then appears whole.
pub(super) fn cached(
    kind: &str,
    stamp: &Stamp,
    is_usable: impl Fn(&Path) -> bool,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let cache = cache_folder()?;
    let entry = cache.join(format!("{kind}-{:016x}", stamp.clone().add(env!("CARGO_PKG_VERSION")).value()));
    let is_ready = || entry.is_dir() && is_usable(&entry);
    if is_ready() {
        let _only_for_pruning = File::open(&entry).and_then(|folder| folder.set_modified(SystemTime::now()));
        return Ok(entry);
    }
    let unwritable = || format!("cannot write to `{}`; set MRSPEC_CACHE to another folder", cache.display());
    fs::create_dir_all(&cache).with_context(unwritable)?;
    // One lock for each kind: others wait for this very entry, and Maven's repository does not take two writers.
    let lock = File::create(cache.join(format!("{kind}.lock"))).with_context(unwritable)?;
    lock.lock()?;
    if !is_ready() {
        let scratch = Scratch::inside(&cache, "making-")?;
        let new = scratch.path().join("entry");
        fs::create_dir(&new)?;
        make(&new)?;
        let _unusable_or_absent = fs::remove_dir_all(&entry);
        scratch.publish(&new, &entry)?;
        prune(&cache);
    }
    Ok(entry)
}

fn prune(cache: &Path) {
    for entry in cache.read_dir().into_iter().flatten().flatten() {
        let unused_for = entry.metadata().and_then(|about| about.modified()).ok().and_then(|used| used.elapsed().ok());
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours =
            name.rsplit_once('-').is_some_and(|(_, stamp)| stamp.len() == 16 && u64::from_str_radix(stamp, 16).is_ok());
        if is_ours && unused_for.is_some_and(|time| time > UNUSED_FOR) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
