//! Finds Hadoop, and runs its programs.

use super::conf_file::read_conf;
use crate::job::{Fault, Settings, Watch};
use crate::support::{LineCutter, Pipes, expand_glob, pump};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Bare jars have no logging set up, and the client's log is the only news of a job.
const LOGGING: &str = "log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
";

#[derive(Clone, Copy)]
pub(super) enum Tool {
    Streaming,
    Fs,
    Logs,
}

#[derive(Default)]
pub(crate) struct Client {
    classpath: Option<String>,
    /// The folder of `hadoop`, `mapred` and `yarn`.
    bin: PathBuf,
    streaming_jar: Option<PathBuf>,
    /// What its own configuration says.
    pub(super) site: Settings,
}

impl Client {
    pub fn find() -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        if let Some(classpath) = variable("MRSPEC_HADOOP_CLASSPATH") {
            // The client runs in a scratch folder, so relative entries would be lost.
            let entries: Vec<_> =
                std::env::split_paths(classpath.trim()).filter_map(|entry| std::path::absolute(entry).ok()).collect();
            let classpath = std::env::join_paths(&entries)?.to_string_lossy().into_owned();
            return Ok(Self { classpath: Some(classpath), site: read_site(&entries), ..Self::default() });
        }
        let program = match variable("HADOOP_HOME").map(|home| Path::new(&home).join("bin/hadoop")) {
            Some(program) if !program.is_file() => bail!("HADOOP_HOME is set, and there is no `{}`", program.display()),
            Some(program) => Some(program),
            None => std::env::split_paths(&variable("PATH").unwrap_or_default())
                .map(|folder| folder.join("hadoop"))
                .find(|program| program.is_file()),
        };
        let program = std::path::absolute(program.context(
            "Hadoop was not found. Install Hadoop 3 from hadoop.apache.org and set HADOOP_HOME, or put `hadoop` on the PATH. \
             Or fetch org.apache.hadoop:hadoop-streaming and hadoop-client with Maven, and list the jars in MRSPEC_HADOOP_CLASSPATH",
        )?)?;
        let home = program.canonicalize()?.ancestors().nth(2).map(Path::to_owned).unwrap_or_default();
        let streaming_jar =
            expand_glob(&home, "share/hadoop/tools/lib/hadoop-streaming*.jar")?.pop().map(|jar| home.join(jar));
        let folders: Vec<_> = variable("HADOOP_CONF_DIR")
            .map(PathBuf::from)
            .into_iter()
            .chain([home.join("etc/hadoop"), "/etc/hadoop/conf".into()])
            .collect();
        Ok(Self { classpath: None, bin: program.with_file_name(""), streaming_jar, site: read_site(&folders) })
    }

    /// The words that start a tool.
    pub(super) fn words(&self, tool: Tool) -> Vec<String> {
        let program = |name| self.bin.join(name).to_string_lossy().into_owned();
        let class = ["streaming.HadoopStreaming", "fs.FsShell", "yarn.client.cli.LogsCLI"][tool as usize];
        match (&self.classpath, tool, &self.streaming_jar) {
            (Some(classpath), ..) => {
                vec![java(), "-cp".into(), classpath.clone(), format!("org.apache.hadoop.{class}")]
            }
            (_, Tool::Streaming, Some(jar)) => vec![program("hadoop"), "jar".into(), jar.to_string_lossy().into()],
            (_, Tool::Streaming, None) => vec![program("mapred"), "streaming".into()],
            (_, Tool::Fs, _) => vec![program("hadoop"), "fs".into()],
            (_, Tool::Logs, _) => vec![program("yarn"), "logs".into()],
        }
    }

    /// Runs `words` in an empty folder under `scratch`, and gives `each` every line that it prints.
    pub(super) fn run(
        &self,
        words: &[String],
        scratch: &Path,
        is_brief: bool,
        watch: &Watch,
        each: &mut dyn FnMut(&str),
    ) -> Result<bool> {
        // The local runner links shipped files into the client's folder.
        let folder = tempfile::tempdir_in(scratch)?;
        let mut command = Command::new(&words[0]);
        if self.classpath.is_some() {
            let logging = scratch.join("log4j.properties");
            std::fs::write(&logging, LOGGING)?;
            command
                .arg(format!("-Dlog4j.configuration=file:{}", logging.display()))
                .args(is_brief.then_some("-XX:TieredStopAtLevel=1"));
        }
        // Under a plain C locale, Java turns other scripts in arguments into question marks.
        command
            .args(&words[1..])
            .current_dir(folder.path())
            .env("HADOOP_ROOT_LOGGER", "INFO,console")
            .env("LC_ALL", "C.UTF-8");
        let exit = pump(&mut command, &mut Printed { cutters: Default::default(), watch, each });
        Ok(exit
            .map_err(|error| {
                Fault::setup(format!("`{}` cannot start: {error}", words[0]))
                    .help("Hadoop needs Java 17; set JAVA_HOME, or put `java` on the PATH.")
            })??
            .status
            .success())
    }
}

fn java() -> String {
    let in_home = std::env::var("JAVA_HOME").ok().map(|home| format!("{home}/bin/java"));
    in_home.filter(|java| Path::new(java).is_file()).unwrap_or_else(|| "java".into())
}

/// Only to learn where files are. What cannot be read here, Hadoop will complain of itself.
fn read_site(folders: &[PathBuf]) -> Settings {
    let mut site = Settings::default();
    for name in ["core-site.xml", "mapred-site.xml"] {
        let file = folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
        file.into_iter().for_each(|file| _ = read_conf(&file, &mut site, &mut Default::default()));
    }
    site
}

struct Printed<'a> {
    cutters: [LineCutter; 2],
    watch: &'a Watch,
    each: &'a mut dyn FnMut(&str),
}

impl Printed<'_> {
    fn take(&mut self, stream: usize, piece: &[u8]) -> Result<()> {
        self.cutters[stream].cut(piece, |line| {
            (self.each)(&String::from_utf8_lossy(line));
            Ok(())
        })
    }
}

impl Pipes for Printed<'_> {
    fn stdout(&mut self, piece: &[u8]) -> Result<()> {
        self.take(0, piece)
    }

    fn stderr(&mut self, piece: &[u8]) -> Result<()> {
        self.take(1, piece)
    }

    fn check(&mut self) -> Result<()> {
        self.watch.check()
    }
}
