//! The files that specs and job files name. They are read off the YAML, so a case that is skipped or invalid counts too.

use super::discover::{files_under, is_job_file, is_spec, yaml_stem};
use super::fields::one_or_many;
use super::project::files_of_project;
use crate::config::local_path;
use crate::format::{input_glob_reaches, listed_patterns};
use crate::runtime::jvm::ClassSource;
use crate::runtime::streaming::{Program, environment};
use crate::spec::keys::{self, Holds};
use crate::support::{expand_glob, is_glob, real_path};
use crate::yaml::{Node, YamlFile, parse};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A file, folder or glob that something reads.
#[derive(Clone)]
pub(crate) struct Use {
    /// Whole, and with links followed as far as it is no glob.
    pub path: PathBuf,
    /// The real path of the spec or job file that names it.
    pub by: PathBuf,
    /// Where the case begins in that file.
    pub case_start: u32,
    pub purpose: Purpose,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Purpose {
    Input,
    /// The expected records of the main output, or of a named one.
    Expected(Option<String>),
    /// A file that cannot be read as YAML holds this word.
    Unknown,
}

impl Use {
    /// Whether reading it would read `file`, whose path is real, also if that is not there yet.
    pub fn reaches(&self, file: &Path) -> bool {
        file.starts_with(&self.path) || (self.is_glob() && input_glob_reaches(&self.path, file))
    }

    pub fn is_glob(&self) -> bool {
        is_glob(&self.path.to_string_lossy()) && !self.path.exists()
    }
}

/// The specs and job files below `root`.
pub(crate) fn specs_and_job_files(root: &Path) -> BTreeSet<PathBuf> {
    // In these two folders mrspec follows links, and looks into folders of any name.
    let where_sought = ["specs", "jobs"].into_iter().flat_map(|name| files_under(&root.join(name)).unwrap_or_default());
    let files: BTreeSet<_> = files_of_project(root).chain(where_sought).collect();
    files.into_iter().filter(|path| is_spec(path) || is_job_file(path)).collect()
}

pub(crate) fn uses_in(path: &Path) -> Vec<Use> {
    // A file in the wrong encoding is refused, but its text still names files.
    let source = YamlFile::read(path).unwrap_or_else(|problem| problem.source);
    let mut finder = Finder { folder: source.folder(), by: path, case_start: 0, uses: Vec::new() };
    match parse(&source, keys::is_known) {
        Ok(tree) if is_job_file(path) => tree.documents.iter().for_each(|job| finder.job(job)),
        Ok(tree) => tree.documents.iter().for_each(|document| finder.document(document)),
        Err(_) if yaml_stem(path).is_some() => finder.words(&source.text, &Purpose::Unknown),
        Err(_) => {}
    }
    finder.uses
}

struct Finder<'a> {
    folder: &'a Path,
    by: &'a Path,
    case_start: u32,
    uses: Vec<Use>,
}

impl Finder<'_> {
    fn add(&mut self, name: &str, purpose: &Purpose) {
        // A `#` may begin an alias, or be part of the name.
        if let Some((path, _)) = name.rsplit_once('#')
            && !self.folder.join(name).exists()
        {
            self.add_whole(path, purpose);
        }
        self.add_whole(name, purpose);
    }

    fn add_whole(&mut self, name: &str, purpose: &Purpose) {
        let name = environment::expand_env_variables(name).unwrap_or_default();
        if let Some(name) = local_path(&name).filter(|name| !name.is_empty()) {
            let path = real_path(&self.folder.join(name));
            let by = real_path(self.by);
            self.uses.push(Use { path, by, case_start: self.case_start, purpose: purpose.clone() });
        }
    }

    fn paths(&mut self, node: Option<&Node>, purpose: &Purpose) {
        for list in node.map_or(&[][..], one_or_many).iter().filter_map(Node::text) {
            for name in listed_patterns(self.folder, list) {
                self.add(name, purpose);
            }
        }
    }

    /// Their globs are a shell's, in which `**` goes to any depth. That of a [`Use`] is Hadoop's.
    fn side_files(&mut self, node: Option<&Node>) {
        self.paths(node, &Purpose::Input);
        for glob in node.map_or(&[][..], one_or_many).iter().filter_map(Node::text).filter(|name| is_glob(name)) {
            for path in expand_glob(self.folder, glob).unwrap_or_default() {
                self.add(&path.to_string_lossy(), &Purpose::Input);
            }
        }
    }

    fn class_sources(&mut self, node: &Node) {
        for typed in one_or_many(node).iter().filter_map(Node::text) {
            let sources = ClassSource::find(self.folder, &environment::expand_env_variables(typed).unwrap_or_default());
            for path in sources.iter().flatten().flat_map(ClassSource::watched) {
                self.add_whole(&path.to_string_lossy(), &Purpose::Input);
            }
        }
    }

    /// A program in a folder is shipped with all of that folder.
    fn command(&mut self, text: &str) {
        self.words(text, &Purpose::Input);
        for shipped in Program::parse(text).iter().flat_map(|program| program.files_beside(self.folder)) {
            self.add(&shipped.name, &Purpose::Input);
        }
    }

    /// Whatever in a command or a script could be the name of a file, or of a folder that is not above it.
    fn words(&mut self, text: &str, purpose: &Purpose) {
        let quoted = text.split(['"', '\'']);
        for word in text.split(|c: char| c.is_whitespace() || "\"',;|<>&=[]{}()".contains(c)).chain(quoted) {
            let Some(name) = local_path(word.split('#').next().unwrap_or_default()) else { continue };
            let path = self.folder.join(name);
            if word.len() < 1000 && path.exists() && !real_path(self.by).starts_with(real_path(&path)) {
                self.add(word, purpose);
            }
        }
    }

    /// The files that a script or an XML file names in quotes.
    fn quoted_in(&mut self, name: &str) {
        let path = self.folder.join(name);
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let mut finder = Finder { folder: path.parent().unwrap_or(self.folder), uses: Vec::new(), ..*self };
        for quoted in text.split(['"', '\'']).filter(|piece| !piece.contains(char::is_whitespace)) {
            finder.words(quoted, &Purpose::Input);
        }
        self.uses.append(&mut finder.uses);
    }

    fn document(&mut self, document: &Node) {
        let cases = document.get("cases").and_then(Node::items).unwrap_or(std::slice::from_ref(document));
        for case in cases {
            self.case_start = case.span.start;
            let get = |name| case.get(name).or(document.get(name));
            if case.get("input").is_none() {
                self.paths(get("input_files"), &Purpose::Input);
            }
            self.side_files(get("side_files"));
            let arguments = get("args").and_then(Node::text).unwrap_or_default();
            self.words(arguments, &Purpose::Input);
            for [_, conf] in
                shlex::split(arguments).unwrap_or_default().array_windows().filter(|[flag, _]| flag == "-conf")
            {
                self.quoted_in(conf);
            }
            if case.get("expect_error").is_some() {
                continue;
            }
            if case.get("expect").is_none() {
                self.paths(get("expect_file"), &Purpose::Expected(None));
            }
            for (name, output) in get("outputs").and_then(Node::entries).unwrap_or_default() {
                self.paths(output.get("expect_file"), &Purpose::Expected(name.text().map(Into::into)));
            }
        }
    }

    fn job(&mut self, job: &Node) {
        for key in keys::of_job_file(job) {
            let Some(value) = job.get(key.name) else { continue };
            let text = value.text().unwrap_or_default();
            match key.holds {
                Holds::Paths => self.paths(Some(value), &Purpose::Input),
                Holds::ClassSources => self.class_sources(value),
                Holds::Command => self.command(text),
                Holds::Script => {
                    self.words(text, &Purpose::Input);
                    if let Some(script) = shlex::split(text).unwrap_or_default().first() {
                        self.quoted_in(script);
                    }
                }
                Holds::Nested => value.items().unwrap_or_default().iter().for_each(|step| self.job(step)),
                _ => {}
            }
        }
    }
}
