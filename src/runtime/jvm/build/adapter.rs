//! The adapter's sources, which are compiled against each job's Hadoop on first use.

use super::cache::{Stamp, cached};
use super::jars::write_jar;
use super::jdk::{Compilation, Jdk};
use crate::task::Fault;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};

macro_rules! sources {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../adapter/", $name, ".java")))),*] };
}

const SOURCES: &[(&str, &str)] = sources!(
    "mrspec/AvroValues" "mrspec/BinaryFiles" "mrspec/CacheFiles" "mrspec/Captured" "mrspec/Chance" "mrspec/Channel"
    "mrspec/ClassFile" "mrspec/ClassNames" "mrspec/ClassPath" "mrspec/Committers" "mrspec/DefaultSettings"
    "mrspec/Disarmed" "mrspec/DriverRun" "mrspec/Emitter" "mrspec/Failure" "mrspec/Feed" "mrspec/FreshObjects"
    "mrspec/HbaseValues" "mrspec/In" "mrspec/Interruption" "mrspec/JvmState" "mrspec/KeyPlaces" "mrspec/MapInput"
    "mrspec/NamedClasses" "mrspec/NewApiTask" "mrspec/OldApiGroups" "mrspec/OldApiTask" "mrspec/Optionals"
    "mrspec/Out" "mrspec/OutputFormats" "mrspec/OwnClasses" "mrspec/Partitions" "mrspec/PlayedCluster"
    "mrspec/PlayedFileSystem" "mrspec/Playground" "mrspec/Protocol" "mrspec/RealCluster" "mrspec/Reflection"
    "mrspec/Scene" "mrspec/Shapes" "mrspec/Shuffle" "mrspec/SortedInput" "mrspec/Sources" "mrspec/StandIns"
    "mrspec/Submission" "mrspec/SubmittedJob" "mrspec/Suspicions" "mrspec/Task" "mrspec/TaskConf"
    "mrspec/TaskCounters" "mrspec/TaskFolder" "mrspec/TypedValues" "mrspec/Values" "mrspec/Whereabouts"
    "mrspec/Worker" "org/apache/hadoop/hdfs/DistributedFileSystem"
);
const AVRO: &str = "mrspec/AvroValues";
const HBASE: &str = "mrspec/HbaseValues";

const PROVIDERS: &str = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider";
/// A job's own log is wanted, and Hadoop's only if something is wrong.
const LOGGING: &str = "log4j.rootLogger=INFO,console
log4j.logger.org.apache.hadoop=ERROR
log4j.logger.org.apache.hadoop.examples=INFO
log4j.logger.org.apache.zookeeper=ERROR
log4j.logger.org.apache.commons=ERROR
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%p %c{1}: %m%n
";
/// The local runner tells of a task's failure in no other way.
const LOGGING_ON_HADOOP: &str = "log4j.logger.org.apache.hadoop.mapred.LocalJobRunner=WARN\n";

#[derive(Clone)]
pub(in crate::runtime::jvm) struct Adapter {
    pub folder: PathBuf,
}

impl Adapter {
    pub(super) fn compiled(
        jdk: &Jdk,
        libraries: &[PathBuf],
        stamp: Stamp,
        has_avro: bool,
        has_hbase: bool,
    ) -> Result<Self> {
        let wanted: Vec<_> =
            SOURCES.iter().filter(|(name, _)| (*name != AVRO || has_avro) && (*name != HBASE || has_hbase)).collect();
        let make = |entry: &Path| {
            let classes = entry.join("classes");
            let mut sources = Vec::new();
            for (name, text) in &wanted {
                sources.push(write(entry.join("sources").join(name).with_extension("java"), text)?);
            }
            write(classes.join(PROVIDERS), "mrspec.PlayedCluster\n")?;
            let compilation = Compilation {
                sources: &sources,
                class_path: libraries,
                encoding: "UTF-8",
                runs_annotation_processors: false,
            };
            let unfit = Fault::setup("mrspec's adapter does not compile against its libraries")
                .help("It needs all of `hadoop-client`, in version 2.6 or later.");
            jdk.compile(&compilation, &classes)?.or_else("javac", unfit)?;
            // A JVM archives only the classes that are in jars.
            let folders = [classes];
            write_jar(&entry.join("adapter.jar"), &folders, |name| !name.starts_with("org/"))?;
            write_jar(&entry.join("stand-ins.jar"), &folders, |name| name.starts_with("org/"))?;
            write(entry.join("local.properties"), LOGGING)?;
            write(entry.join("hadoop.properties"), &[LOGGING, LOGGING_ON_HADOOP].concat())?;
            Ok(["classes", "sources"].iter().try_for_each(|name| fs::remove_dir_all(entry.join(name)))?)
        };
        Ok(Self { folder: cached("adapter", &stamp.add((&wanted, LOGGING, LOGGING_ON_HADOOP)), |_| true, make)? })
    }

    /// With `plays_files`, also the jar whose classes take the place of HDFS's.
    pub fn jars(&self, plays_files: bool) -> Vec<PathBuf> {
        ["adapter.jar", "stand-ins.jar"]
            .iter()
            .take(1 + usize::from(plays_files))
            .map(|name| self.folder.join(name))
            .collect()
    }

    pub fn logging(&self, is_on_hadoop: bool) -> PathBuf {
        self.folder.join(if is_on_hadoop { "hadoop.properties" } else { "local.properties" })
    }
}

fn write(path: PathBuf, text: &str) -> Result<PathBuf> {
    fs::create_dir_all(path.with_file_name(""))?;
    fs::write(&path, text)?;
    Ok(path)
}
