//! Finds Hadoop, and runs its programs.

use crate::config::{HadoopLocation, Settings, read_conf, settings};
use crate::runtime::streaming::environment;
use crate::support::{LineCutter, Pipes, expand_glob, pump};
use crate::task::{Fault, Monitor};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// How the names of the variables start that Hadoop's launchers and its JVM read.
const CLIENT_VARIABLES: [&str; 8] = ["HADOOP_", "YARN_", "MAPRED_", "JAVA_", "_JAVA_", "JDK_", "KRB5", "CLASSPATH"];

/// The client's log is the only news of a job. Bare jars have none set up, and an installation may have any layout.
const LOGGING: &str = "log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Streaming,
    Fs,
    Logs,
}

#[derive(Default)]
pub(super) struct Client {
    /// None for the client of a dry run, if there is no Hadoop.
    pub(super) location: Option<HadoopLocation>,
    classpath: Option<String>,
    /// The folder of `hadoop`, `mapred` and `yarn`.
    bin: PathBuf,
    streaming_jar: Option<PathBuf>,
    /// What its own configuration says.
    pub(super) site: Settings,
    /// Why some of that could not be read.
    site_error: Option<String>,
    /// What Hadoop itself answered: whether its default file system is this machine's.
    answer: OnceLock<Option<bool>>,
}

/// How to start one of Hadoop's programs.
#[derive(Clone, Copy)]
pub(super) struct Launch<'a> {
    pub scratch: &'a Path,
    pub monitor: &'a Monitor,
    /// It lives for seconds, so its JVM should start fast.
    pub is_brief: bool,
    /// A spec's tasks will run inside it, and must find a node's environment.
    pub plays_a_node: bool,
}

impl Client {
    pub fn find() -> Result<Self> {
        let location = HadoopLocation::find()?.context(
            "Hadoop was not found. Install Hadoop 3 from hadoop.apache.org and set HADOOP_HOME, or put `hadoop` on the PATH. \
             Or fetch org.apache.hadoop:hadoop-streaming and hadoop-client with Maven, and list the jars in MRSPEC_HADOOP_CLASSPATH",
        )?;
        let program = match &location {
            HadoopLocation::Program(program) => program.clone(),
            HadoopLocation::ClassPath(entries) => {
                let classpath = Some(std::env::join_paths(entries)?.to_string_lossy().into_owned());
                return Ok(Self { classpath, location: Some(location.clone()), ..Self::configured_by(entries) });
            }
        };
        let home = program.canonicalize()?.ancestors().nth(2).map(Path::to_owned).unwrap_or_default();
        let streaming_jar =
            expand_glob(&home, "share/hadoop/tools/lib/hadoop-streaming*.jar")?.pop().map(|jar| home.join(jar));
        let folders: Vec<_> = std::env::var("HADOOP_CONF_DIR")
            .ok()
            .filter(|folder| !folder.trim().is_empty())
            .map(PathBuf::from)
            .into_iter()
            .chain([home.join("etc/hadoop"), "/etc/hadoop/conf".into()])
            .collect();
        Ok(Self {
            bin: program.with_file_name(""),
            streaming_jar,
            location: Some(location),
            ..Self::configured_by(&folders)
        })
    }

    fn configured_by(folders: &[PathBuf]) -> Self {
        let mut client = Self::default();
        let mut finals = BTreeSet::new();
        for name in ["core-site.xml", "hdfs-site.xml", "mapred-site.xml"] {
            if let Some(file) = folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file())
                && let Err(error) = read_conf(&file, &mut client.site, &mut finals)
            {
                client.site_error = Some(format!("cannot read `{}`: {error:#}", file.display()));
            }
        }
        client
    }

    /// Whether a path with no scheme is on this machine.
    ///
    /// To be wrong in saying yes would read and write the wrong files, and an installation's scripts can take their
    /// configuration from anywhere. So Hadoop is asked, unless `launch` is None.
    pub(super) fn is_default_file_system_local(&self, launch: Option<Launch>) -> Result<bool> {
        if !settings::is_local_file_system(self.site.get(settings::FILE_SYSTEM)) {
            return Ok(false);
        }
        let is_in_doubt = self.classpath.is_none() || self.site_error.is_some();
        let answer = match launch {
            Some(launch) if is_in_doubt => *self.answer.get_or_init(|| self.ask_if_local(launch)),
            _ => None,
        };
        match (answer, &self.site_error) {
            (Some(is_local), _) => Ok(is_local),
            (None, Some(error)) => bail!("Hadoop's default file system is not known: {error}. Name it with `-fs`"),
            (None, None) => Ok(true),
        }
    }

    /// Lists the new scratch folder with and without a scheme. None if Hadoop finds it neither way.
    fn ask_if_local(&self, launch: Launch) -> Option<bool> {
        let folder = launch.scratch.to_str()?;
        let arguments = ["-ls", "-d", &format!("file://{folder}"), folder].map(String::from);
        let mut times_found = 0;
        let mut count = |line: &str| times_found += usize::from(line.starts_with("drwx") && line.ends_with(folder));
        self.run(&[self.words(Tool::Fs), arguments.into()].concat(), launch, &mut count).ok()?;
        (times_found > 0).then_some(times_found == 2)
    }

    /// The words that start a tool.
    pub(super) fn words(&self, tool: Tool) -> Vec<String> {
        let program = |name| self.bin.join(name).to_string_lossy().into_owned();
        let class = match tool {
            Tool::Streaming => "streaming.HadoopStreaming",
            Tool::Fs => "fs.FsShell",
            Tool::Logs => "yarn.client.cli.LogsCLI",
        };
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

    /// Runs `words` in an empty scratch folder, and gives `each` every line that it prints.
    pub(super) fn run(&self, words: &[String], launch: Launch, each: &mut dyn FnMut(&str)) -> Result<bool> {
        let Launch { scratch, monitor, is_brief, plays_a_node } = launch;
        // The local runner links shipped files into the client's folder.
        let folder = tempfile::tempdir_in(scratch)?;
        let mut command = Command::new(&words[0]);
        if is_brief && self.classpath.is_some() {
            command.arg("-XX:TieredStopAtLevel=1");
        }
        command.args(&words[1..]).current_dir(folder.path());
        if plays_a_node {
            let is_clients =
                |name: &std::ffi::OsStr| CLIENT_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start));
            command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_clients(name)));
            command.envs(environment::of_node(scratch));
        } else {
            // Under a plain C locale, Java turns other scripts in arguments into question marks.
            command.env("LC_ALL", "C.UTF-8");
        }
        let logging = scratch.join("log4j.properties");
        std::fs::write(&logging, LOGGING)?;
        // Every JVM reads this variable, whatever script starts it.
        let options = std::env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
        command.env("JAVA_TOOL_OPTIONS", format!("{options} \"-Dlog4j.configuration=file:{}\"", logging.display()));
        command.env("HADOOP_ROOT_LOGGER", "INFO,console");
        let mut printed = PrintedLines { stdout: LineCutter::default(), stderr: LineCutter::default(), monitor, each };
        let exit = pump(&mut command, &mut printed).map_err(|error| {
            Fault::setup(format!("`{}` cannot start: {error}", words[0]))
                .help("Hadoop needs Java 17; set JAVA_HOME, or put `java` on the PATH.")
        })??;
        Ok(exit.status.success())
    }
}

fn java() -> String {
    let in_home = std::env::var("JAVA_HOME").ok().map(|home| format!("{home}/bin/java"));
    in_home.filter(|java| Path::new(java).is_file()).unwrap_or_else(|| "java".into())
}

/// Gives `each` the lines of both streams.
struct PrintedLines<'a> {
    stdout: LineCutter,
    stderr: LineCutter,
    monitor: &'a Monitor,
    each: &'a mut dyn FnMut(&str),
}

fn pass_lines(cutter: &mut LineCutter, piece: &[u8], each: &mut dyn FnMut(&str)) -> Result<()> {
    cutter.cut(piece, |line| {
        each(&String::from_utf8_lossy(line));
        Ok(())
    })
}

impl Pipes for PrintedLines<'_> {
    fn stdout(&mut self, piece: &[u8]) -> Result<()> {
        pass_lines(&mut self.stdout, piece, self.each)
    }

    fn stderr(&mut self, piece: &[u8]) -> Result<()> {
        pass_lines(&mut self.stderr, piece, self.each)
    }

    fn check(&mut self) -> Result<()> {
        self.monitor.check()
    }
}
