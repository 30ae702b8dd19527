//! Finds a job by name, among the Rust jobs and the job files.

use super::discover::{files_under, is_job_file, job_name};
use super::namesakes::namesakes;
use super::project::project_root;
use crate::api::{Job, Registry};
use crate::config::LocalSideFiles;
use crate::spec::job_file::{LoadedJob, read_job_file};
use crate::support::{Refusal, lock, nearest, suggest};
use crate::yaml::{Problem, Span, YamlFile};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    Rust,
    Demonstration,
    File { path: PathBuf, hides_demonstration: bool },
}

#[derive(Clone)]
pub(crate) struct FoundJob {
    pub name: Arc<str>,
    pub job: Arc<Job>,
    pub origin: Origin,
    /// Keeps the job's unpacked archives.
    _archives: Option<Arc<LocalSideFiles>>,
}

pub(crate) enum JobNotFound {
    Name(Refusal),
    /// Its job file has mistakes.
    Broken(Vec<Problem>),
}

impl JobNotFound {
    pub fn at(self, source: &Arc<YamlFile>, span: Span) -> Vec<Problem> {
        match self {
            Self::Name(Refusal { cause, cure }) => vec![source.problem(span, cause, cure)],
            Self::Broken(problems) => problems,
        }
    }
}

/// The job files of one name. More than one is a mistake.
#[derive(Default)]
struct JobFile {
    paths: Vec<PathBuf>,
    loaded: OnceLock<Result<LoadedJob, Vec<Problem>>>,
}

/// For a demonstration job's name, the file that looks like the project's own job of that name.
type Namesakes = BTreeMap<String, PathBuf>;
/// The job files by name, or why the folder cannot be read.
type JobFolder = Result<BTreeMap<String, JobFile>, String>;

/// What is known of folders. Many folders of specs share one project, so each answer is kept under both.
struct FolderCache<T> {
    by_spec_folder: HashMap<PathBuf, Arc<T>>,
    by_source: HashMap<Option<PathBuf>, Arc<T>>,
}

impl<T> FolderCache<T> {
    fn shared() -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { by_spec_folder: HashMap::default(), by_source: HashMap::default() }))
    }

    /// `source_of` gives the folder that the answer for `spec_folder` is read from, and `read` reads it.
    fn get(
        &mut self,
        spec_folder: &Path,
        source_of: impl FnOnce() -> Option<PathBuf>,
        read: impl FnOnce(&Path) -> T,
        empty: T,
    ) -> Arc<T> {
        if let Some(known) = self.by_spec_folder.get(spec_folder) {
            return known.clone();
        }
        let answer = self
            .by_source
            .entry(source_of())
            .or_insert_with_key(|source| Arc::new(source.as_deref().map_or(empty, read)))
            .clone();
        self.by_spec_folder.insert(spec_folder.into(), answer.clone());
        answer
    }
}

#[derive(Clone)]
pub(crate) struct Catalog {
    registry: Registry,
    job_dir: Option<PathBuf>,
    job_files: Arc<Mutex<FolderCache<JobFolder>>>,
    namesakes: Arc<Mutex<FolderCache<Namesakes>>>,
}

fn read_job_folder(jobs: &Path) -> JobFolder {
    let mut by_name = BTreeMap::<_, JobFile>::new();
    for path in files_under(jobs).map_err(|error| format!("the job folder cannot be read: {error}"))? {
        if let Some(name) = job_name(&path)
            && is_job_file(&path)
        {
            by_name.entry(name).or_default().paths.push(path);
        }
    }
    Ok(by_name)
}

/// Relative to the current folder, if it lies below that.
fn short_path(path: &Path) -> &Path {
    let below = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    below.filter(|below| below.file_name().is_some()).unwrap_or(path)
}

fn nearest_jobs<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<PathBuf> {
    folders.map(|folder| folder.join("jobs")).find(|jobs| jobs.is_dir())
}

impl Catalog {
    pub fn new(registry: Registry, job_dir: Option<PathBuf>) -> Self {
        Self { registry, job_dir, job_files: FolderCache::shared(), namesakes: FolderCache::shared() }
    }

    /// The nearest `jobs` at or above `folder`, as a short path.
    pub fn job_folder(&self, folder: &Path) -> Option<PathBuf> {
        if self.job_dir.is_some() {
            return self.job_dir.clone();
        }
        let folder = Path::new(".").join(folder).canonicalize().ok()?;
        Some(short_path(&nearest_jobs(folder.ancestors())?).into())
    }

    fn job_files(&self, folder: &Path) -> Arc<JobFolder> {
        lock(&self.job_files).get(folder, || self.job_folder(folder), read_job_folder, Ok(BTreeMap::new()))
    }

    fn namesakes(&self, folder: &Path) -> Arc<Namesakes> {
        let search = |root: &Path| {
            let mut found = namesakes(root, self.registry.jobs.keys());
            // A job folder that was named, or lies above the project, is the project's too.
            for jobs in [self.job_dir.clone(), nearest_jobs(root.ancestors().skip(1))].into_iter().flatten() {
                found.append(&mut namesakes(&jobs, self.registry.jobs.keys()));
            }
            found
        };
        lock(&self.namesakes).get(folder, || Some(project_root(folder)), search, Namesakes::new())
    }

    /// The same, having forgotten the job files that it read.
    pub fn afresh(&self) -> Self {
        Self::new(self.registry.clone(), self.job_dir.clone())
    }

    pub fn rust_names(&self) -> Vec<String> {
        self.registry.jobs.keys().cloned().collect()
    }

    pub fn rust_job(&self, name: &str) -> Option<Arc<Job>> {
        self.registry.jobs.get(name).cloned()
    }

    /// The jobs that a spec in `folder` can name, sorted.
    pub fn names(&self, folder: &Path) -> Vec<String> {
        let files = self.job_files(folder);
        let names = self.registry.jobs.keys().chain(files.iter().flat_map(BTreeMap::keys)).cloned();
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn not_the_demonstration(&self, name: &str, own: &Path, folder: &Path) -> JobNotFound {
        let jobs = self.job_folder(folder).unwrap_or_else(|| "jobs".into());
        let cure = if own.extension().is_some_and(|ending| ending == "rs") {
            "A Rust job runs only in its own crate's program: use `cargo test`, or `cargo run -- test`.".into()
        } else {
            format!("To test your own, give it the job file `{}`.", jobs.join(format!("{name}.job.yaml")).display())
        };
        let own = short_path(own);
        let cause = format!(
            "`{}` looks like your own job `{name}`, and only mrspec's demonstration job of that name would run",
            own.display()
        );
        JobNotFound::Name(Refusal { cause, cure })
    }

    /// The job that a spec in `folder` means by `name`.
    pub fn find(&self, name: &str, folder: &Path) -> Result<FoundJob, JobNotFound> {
        let files = self.job_files(folder);
        let files = (*files).as_ref().map_err(|error| JobNotFound::Name(Refusal::new(error, "")))?;
        if let Some(file) = files.get(name) {
            return self.load_job_file(name, file);
        }
        let Some(job) = self.rust_job(name) else { return Err(self.unknown(name, folder)) };
        let origin = if self.registry.demonstrations { Origin::Demonstration } else { Origin::Rust };
        if origin == Origin::Demonstration
            && let Some(own) = self.namesakes(folder).get(name)
        {
            return Err(self.not_the_demonstration(name, own, folder));
        }
        Ok(FoundJob { name: name.into(), job, origin, _archives: None })
    }

    fn load_job_file(&self, name: &str, file: &JobFile) -> Result<FoundJob, JobNotFound> {
        let clash = |first: &dyn std::fmt::Display, second: &Path| {
            let cause = format!("two jobs are named `{name}`: {first} and {}", second.display());
            JobNotFound::Name(Refusal::new(cause, "Rename one."))
        };
        let path = &file.paths[0];
        let is_in_rust_too = self.registry.jobs.contains_key(name);
        if let Some(second) = file.paths.get(1) {
            return Err(clash(&path.display(), second));
        }
        if is_in_rust_too && !self.registry.demonstrations {
            return Err(clash(&"one in Rust", path));
        }
        let LoadedJob { job, archives } =
            file.loaded.get_or_init(|| read_job_file(path)).clone().map_err(JobNotFound::Broken)?;
        let origin = Origin::File { path: path.clone(), hides_demonstration: is_in_rust_too };
        Ok(FoundJob { name: name.into(), job, origin, _archives: Some(archives) })
    }

    fn unknown(&self, name: &str, folder: &Path) -> JobNotFound {
        let names = self.names(folder);
        let known = || names.iter().map(String::as_str);
        let mut cure = suggest(name, known());
        if nearest(name, known()).is_none() {
            cure += &format!(" A Java or streaming job needs the file `jobs/{name}.job.yaml`.");
        }
        JobNotFound::Name(Refusal::new(format!("unknown job `{name}`"), cure))
    }
}
