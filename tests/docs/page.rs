//! A Markdown page, cut into prose and fenced blocks.

use crate::support::repository;
use std::ops::Range;
use std::path::PathBuf;

pub struct Page {
    pub name: String,
    pub text: String,
    pub blocks: Vec<Block>,
    /// The lines outside the blocks.
    pub prose: Vec<String>,
}

pub struct Block {
    /// The page and line, for messages.
    pub place: String,
    /// What follows the opening fence: the language, then any `name=value` words.
    info: String,
    pub range: Range<usize>,
    pub body: String,
}

impl Block {
    pub fn language(&self) -> &str {
        self.info.split(' ').next().unwrap()
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.info.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

impl Page {
    pub fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(repository().join(name)).unwrap();
        let (mut blocks, mut prose, mut open, mut offset) = (Vec::new(), Vec::new(), None, 0);
        for (index, line) in text.split_inclusive('\n').enumerate() {
            match (line.strip_prefix("```"), &open) {
                (Some(info), None) => open = Some((index + 1, info.trim().to_owned(), offset + line.len())),
                (Some(_), Some(_)) => {
                    let (number, info, start) = open.take().unwrap();
                    let (place, body) = (format!("{name}:{number}"), text[start..offset].into());
                    blocks.push(Block { place, info, range: start..offset, body });
                }
                (None, None) => prose.push(line.trim_end().into()),
                (None, Some(_)) => {}
            }
            offset += line.len();
        }
        assert!(open.is_none(), "{name} has a block that is never closed");
        Self { name: name.into(), text, blocks, prose }
    }

    pub fn all() -> Vec<Self> {
        let manual = repository().join("docs").read_dir().unwrap();
        let manual = manual.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
        let names = manual.filter(|name| name.ends_with(".md")).chain(["README.md".into(), "CHANGELOG.md".into()]);
        names.map(|name| Self::read(&name)).collect()
    }

    pub fn path(&self) -> PathBuf {
        repository().join(&self.name)
    }

    /// The headings, as GitHub names them in a link.
    pub fn anchors(&self) -> Vec<String> {
        let headings = self.prose.iter().filter(|line| line.starts_with('#'));
        let anchor = |line: &String| {
            let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        headings.map(anchor).collect()
    }
}
