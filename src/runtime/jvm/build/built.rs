//! A job's classes, compiled, with all that they need to run.

use super::adapter::Adapter;
use super::cache::{Stamp, cached};
use super::class_source::{ClassSource, files_below, files_ending};
use super::hadoop_jars::{class_path_of, hadoop_jars};
use super::jars::{JarContent, look_into, write_jar};
use super::jdk::{Compilation, Jdk};
use super::project::Project;
use super::{gradle, maven};
use crate::config::HadoopLocation;
use crate::task::Fault;
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(in crate::runtime::jvm) struct Built {
    pub jdk: Jdk,
    pub adapter: Adapter,
    /// The job's own folders and jars. Each task loads them anew.
    pub own: Vec<PathBuf>,
    /// Hadoop's jars and all others. A worker loads them once.
    pub libraries: Vec<PathBuf>,
    /// Those of the libraries that the job's project names.
    of_project: Vec<PathBuf>,
    /// Changes with any file that a worker may have read, and whose path stays the same.
    pub stamp: u64,
}

/// `class_names` are those that the job file names.
pub(in crate::runtime::jvm) fn build(sources: &[ClassSource], class_names: &[&str]) -> Result<Built> {
    let jdk = Jdk::find()?;
    let project = project_of(sources)?;
    let contents = look_into(&project.jars, class_names)?;
    let jars_where = |test: &dyn Fn(&JarContent) -> bool| -> Vec<PathBuf> {
        project.jars.iter().zip(&contents).filter(|(_, content)| test(content)).map(|(jar, _)| jar.clone()).collect()
    };
    let own_jars = jars_where(&|jar| jar.has_named_class);
    let libraries_have = |test: fn(&JarContent) -> bool| contents.iter().any(|jar| !jar.has_named_class && test(jar));
    let brings_hadoop = libraries_have(|jar| jar.has_client);
    // Hadoop 1's jar is left out. Jobs that were written for it compile against today's.
    let of_project = jars_where(&|jar| !jar.has_named_class && (brings_hadoop || !jar.has_hadoop));
    let libraries = if brings_hadoop { of_project.clone() } else { [hadoop_jars()?, of_project.clone()].concat() };

    let binaries = [project.class_folders.clone(), own_jars].concat();
    let binary_files: Vec<_> = binaries.iter().flat_map(|binary| files_below(binary)).collect();
    let of_libraries = jdk.stamp().times(&libraries);
    let stamp = of_libraries.clone().times(&binary_files);
    let (has_avro, has_hbase) = (libraries_have(|jar| jar.has_avro), libraries_have(|jar| jar.has_hbase));
    let (classes, adapter) = std::thread::scope(|scope| {
        let adapter = scope.spawn(|| Adapter::compiled(&jdk, &libraries, of_libraries, has_avro, has_hbase));
        let classes = compile(&jdk, &project, &[&binaries[..], &libraries].concat(), stamp.clone());
        (classes, adapter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let resources = project.resources.into_iter().filter(|folder| folder.is_dir());
    let own = classes?.into_iter().chain(binaries).chain(resources).collect();
    Ok(Built { jdk, adapter: adapter?, own, libraries, of_project, stamp: stamp.value() })
}

fn project_of(sources: &[ClassSource]) -> Result<Project> {
    let mut project = Project::default();
    for source in sources {
        project.absorb(match source {
            ClassSource::Pom(pom) => maven::project_of(pom)?,
            ClassSource::GradleFile(file) => gradle::project_of(file)?,
            ClassSource::Sources(folder) => Project::of_sources(folder),
            ClassSource::ClassFolder(folder) => Project { class_folders: vec![folder.clone()], ..Project::default() },
            ClassSource::Jar(jar) => Project { jars: vec![jar.clone()], ..Project::default() },
        });
    }
    Ok(project)
}

/// The folder of classes. None if there are no sources.
fn compile(jdk: &Jdk, project: &Project, class_path: &[PathBuf], stamp: Stamp) -> Result<Option<PathBuf>> {
    let sources = project.sources.iter().flat_map(|folder| files_ending(folder, "java"));
    let sources: Vec<_> = sources.filter(|file| !file.ends_with("module-info.java")).collect();
    if sources.is_empty() {
        return Ok(None);
    }
    let encoding = project.encoding.as_deref().unwrap_or("UTF-8");
    let compilation = Compilation { sources: &sources, class_path, encoding, runs_annotation_processors: true };
    let compile_into = |classes: &Path| {
        let help = "Mend that. If the job needs only some of the sources, `java` in the job file can list just those.";
        jdk.compile(&compilation, classes)?
            .or_else("javac", Fault::setup("its sources do not compile").help(help))
            .map(drop)
    };
    cached("classes", &stamp.add(encoding).contents(&sources), |_| true, compile_into).map(Some)
}

impl Built {
    /// The same job with this Hadoop in place of its own, and the jars that a cluster must be sent.
    pub fn on(&self, hadoop: &HadoopLocation) -> Result<(Self, Vec<PathBuf>)> {
        let installed = class_path_of(hadoop)?;
        let is_needed = |jar: &&PathBuf| {
            let is_hadoops = jar.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"hadoop-"));
            !is_hadoops && !installed.iter().any(|known| known.file_name() == jar.file_name())
        };
        let needed: Vec<_> = self.of_project.iter().filter(is_needed).cloned().collect();
        let own_jars = self.own.iter().filter(|entry| entry.is_file()).cloned();
        let shipped = own_jars.chain(self.adapter.jars(false)).chain(needed.iter().cloned()).collect();
        Ok((Self { libraries: [installed, needed].concat(), ..self.clone() }, shipped))
    }

    /// The job's own folders as one jar.
    pub fn job_jar(&self) -> Result<PathBuf> {
        let folders: Vec<_> = self.own.iter().filter(|entry| entry.is_dir()).cloned().collect();
        let files: Vec<_> = folders.iter().flat_map(|folder| files_below(folder)).collect();
        let write = |entry: &Path| write_jar(&entry.join("job.jar"), &folders, |name| !name.ends_with(".java"));
        Ok(cached("jar", &Stamp::default().times(&files), |_| true, write)?.join("job.jar"))
    }
}
