//! Puts a case's input where Hadoop can read it.

use super::session::Session;
use crate::backend::hadoop::wire;
use crate::format::InputFile;
use crate::support::Compression;
use anyhow::{Result, ensure};
use std::fs;
use std::fs::File;
use std::path::{Component, Path, PathBuf};

/// Writes the files under the session's scratch folder, and gives the patterns that find them once they are uploaded.
pub(super) fn stage(session: &Session, files: &[InputFile]) -> Result<Vec<String>> {
    // Hadoop starts no task for a job with no file.
    let one_empty_file = [InputFile::inline_text("")];
    let files = if files.is_empty() { &one_empty_file } else { files };
    let mut patterns = Vec::new();
    for (index, file) in files.iter().enumerate() {
        ensure!(!file.name.contains(':'), "Hadoop cannot read `{}`, since its name holds a colon", file.name);
        let parts = Path::new(&*file.name).components();
        let name: PathBuf = parts.filter(|part| matches!(part, Component::Normal(_))).collect();
        let folder = format!("{}/{index}", wire::STAGED);
        write_file(file, &session.scratch.path().join(&folder).join(&name))?;
        // Hadoop takes a path for a list of globs. The file is alone in its folder, so a wildcard is exact.
        let pattern = name.to_string_lossy().replace(['*', '[', ']', '{', '}', ',', '\\'], "?");
        patterns.push(session.work(&format!("{folder}/{pattern}")));
    }
    Ok(patterns)
}

fn write_file(file: &InputFile, path: &Path) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if let Some(records) = file.as_records() {
        let mut text = Vec::new();
        for (key, value) in records.iter() {
            wire::pack(None, key, value, &mut text);
            text.push(b'\n');
        }
        return Ok(fs::write(path, text)?);
    }
    match (file.in_memory(), file.compression) {
        // Packed anew, since Hadoop does not take the padding that mrspec reads past.
        (Some(text), None | Some(Compression::Gzip)) => file.write_packed(text, File::create(path)?)?,
        _ => {
            fs::copy(file.path.as_deref().unwrap_or(Path::new(&*file.name)), path)?;
        }
    }
    Ok(())
}
