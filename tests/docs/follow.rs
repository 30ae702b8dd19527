//! Does what a page says, from top to bottom, in an empty folder.
//!
//! | Block | What is done |
//! |---|---|
//! | any with `file=PATH` | It is saved there. |
//! | other `yaml` | It is a spec, and must pass. |
//! | `console` | Each `$` line is run, and must print what follows it. A line of `...` stands for any lines. |
//!
//! `UPDATE_DOCS=1` writes the real output into a `console` block that differs.

use crate::page::{Block, Page};
use crate::support::{MRSPEC, Project, Run};
use regex::Regex;
use std::path::{Path, PathBuf};

struct Reader {
    project: Project,
    folder: PathBuf,
}

pub fn follow(name: &str) {
    let (page, mut reader) = (Page::read(name), Reader { project: Project::new(), folder: PathBuf::new() });
    let (mut outdated, mut checked) = (Vec::new(), 0);
    for block in &page.blocks {
        match (block.language(), block.attribute("file")) {
            (_, Some(file)) => reader.save(file, &block.body),
            ("yaml", None) => {
                reader.save("specs/example.yaml", &block.body);
                let run = reader.run("mrspec test specs/example.yaml && rm specs/example.yaml");
                assert_eq!(run.code, Some(0), "{}\n{}", block.place, run.all());
                checked += 1;
            }
            ("console", None) => {
                let actual = reader.transcript(block);
                outdated.extend((!shows(&block.body, &actual)).then_some((block, actual)));
                checked += 1;
            }
            _ => {}
        }
    }
    assert!(checked > 0, "{name} has nothing to run");
    if std::env::var_os("UPDATE_DOCS").is_some() && !outdated.is_empty() {
        let mut text = page.text.clone();
        outdated.iter().rev().for_each(|(block, actual)| text.replace_range(block.range.clone(), actual));
        std::fs::write(page.path(), text).unwrap();
    } else if let Some((block, actual)) = outdated.first() {
        let diff = similar::TextDiff::from_lines(&block.body, actual).unified_diff().to_string();
        panic!("{} shows other output than the real one. UPDATE_DOCS=1 rewrites it.\n{diff}", block.place);
    }
}

impl Reader {
    fn save(&self, name: &str, content: &str) {
        self.project.write(self.folder.join(name).to_str().unwrap(), content);
    }

    fn run(&self, command: &str) -> Run {
        let path = format!("{}:{}", Path::new(MRSPEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = self.project.program("sh");
        shell.current_dir(self.project.path("").join(&self.folder)).env("PATH", path);
        Run::of(shell.args(["-c", &format!("exec 2>&1; {command}")]))
    }

    fn transcript(&mut self, block: &Block) -> String {
        let mut transcript = String::new();
        for command in block.body.lines().filter_map(|line| line.strip_prefix("$ ")) {
            let run = self.run(command);
            self.folder.extend(command.strip_prefix("cd "));
            let has_failed = ["FAILED ", "INVALID ", "error: "].iter().any(|word| run.stdout.contains(word));
            assert_eq!(run.code != Some(0), has_failed, "{}: {command}\n{}", block.place, run.all());
            transcript += &format!("$ {command}\n");
            transcript.extend(run.stdout.trim_matches('\n').lines().map(|line| format!("{line}\n")));
        }
        transcript
    }
}

fn shows(shown: &str, actual: &str) -> bool {
    let time = Regex::new(r#" in \d+\.\d+s|"seconds": [^,]+"#).unwrap();
    let line = |line: &str| if line == "..." { "(?:.*\n)*".into() } else { regex::escape(line) + "\n" };
    let pattern: String = time.replace_all(shown, "").lines().map(line).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&time.replace_all(actual, ""))
}

#[test]
fn shown_output_may_differ_only_in_times_and_marked_gaps() {
    assert!(shows("a\n...\n1 passed in 0.01s\n", "a\nb\nc\n1 passed in 2.50s\n"));
    assert!(!shows("a\n", "a\nb\n"));
    assert!(!shows("a\n...\n1 passed\n", "a\nb\n2 passed\n"));
}
