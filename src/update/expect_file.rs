//! Edits the files that `expect_file` names, line by line.

use super::alignment::{Alignment, Fate};
use crate::compare::RecordList;
use crate::support::{read_text, write_text};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

pub(super) struct Rewrite {
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

pub(super) fn rewrite(list: &RecordList, alignment: &Alignment, actual: &[Vec<u8>]) -> Result<Vec<Rewrite>> {
    let (mut rewrites, mut record) = (Vec::new(), 0);
    for (number, expected) in list.files.iter().enumerate() {
        let (file, old) = (&expected.file, expected.file.in_memory().unwrap_or_default());
        let marked = encoding_rs::Encoding::for_bom(old).map(|(encoding, _)| encoding);
        let decoded = marked.map(|_| read_text(old).0);
        let mut rest = decoded.as_ref().map_or(old, String::as_bytes);
        let line_end: &[u8] = if memchr::memmem::find(rest, b"\r\n").is_some() { b"\r\n" } else { b"\n" };
        let mut new = Vec::with_capacity(rest.len());
        let insert = |after, new: &mut Vec<u8>| {
            for insert in alignment.inserts_after(after) {
                let is_unended = new.last().is_some_and(|last| !b"\r\n".contains(last));
                new.extend([if is_unended { line_end } else { b"" }, &actual[insert.actual], line_end].concat());
            }
        };
        if number == 0 {
            insert(None, &mut new);
        }
        while !rest.is_empty() {
            let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let line;
            (line, rest) =
                rest.split_at(rest.len().min(length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 }));
            match alignment.fates.get(record).filter(|_| length > 0) {
                None | Some(Fate::Keep) => new.extend_from_slice(line),
                Some(Fate::Change(changed)) => new.extend(actual[*changed].iter().chain(&line[length..])),
                Some(Fate::Delete) => {}
            }
            if length > 0 {
                insert(Some(record), &mut new);
                record += 1;
            }
        }
        let new = if marked.is_some() { write_text(&String::from_utf8_lossy(&new), marked) } else { new };
        ensure!(file.splittable || new == old, "`{}` is compressed; unpack it to have it updated", file.name);
        rewrites.extend((file.splittable).then_some(Rewrite {
            path: file.path.as_deref().context("the file has no path")?.into(),
            old: old.into(),
            new,
        }));
    }
    Ok(rewrites)
}
