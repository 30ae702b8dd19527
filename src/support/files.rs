//! Finding, reading and replacing files.

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_8};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MOST_ALTERNATIVES: usize = 10_000;

pub(crate) fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// The files and folders that `pattern` matches, relative to `base` and sorted.
///
/// Walks from the pattern's literal prefix: `glob::glob` has no braces, follows symlink loops,
/// and takes a `[` in a folder's name for a pattern. Wildcards do not match hidden names.
pub(crate) fn expand_glob(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for pattern in expand_braces(base, pattern)? {
        let mut parts = Path::new(&pattern).components().peekable();
        let mut root = PathBuf::new();
        while let Some(part) =
            parts.next_if(|part| !is_glob(&part.as_os_str().to_string_lossy()) || base.join(&root).join(part).exists())
        {
            root.push(part);
        }
        let rest = parts.collect::<PathBuf>();
        let start = base.join(&root);
        let start = if start.as_os_str().is_empty() { ".".into() } else { start };
        if !start.exists() {
            continue;
        }
        if rest.as_os_str().is_empty() {
            found.push(root);
            continue;
        }
        let text = rest.to_string_lossy();
        let matcher = glob::Pattern::new(&text).with_context(|| format!("`{pattern}` is not a valid pattern"))?;
        let options = glob::MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            case_sensitive: true,
        };
        let depth = if text.contains("**") { usize::MAX } else { rest.components().count() };
        let wants_hidden = text.starts_with('.') || text.contains("/.");
        let walk = walkdir::WalkDir::new(&start).follow_links(true).min_depth(1).max_depth(depth).into_iter();
        for entry in walk.filter_entry(|entry| {
            wants_hidden || entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) if error.loop_ancestor().is_some() => continue,
                // A broken link is still a match, so that whoever opens it can say so.
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(link) => link.to_owned(),
                    None => return Err(error.into()),
                },
            };
            let relative = path.strip_prefix(&start)?;
            if matcher.matches_with(&relative.to_string_lossy(), options) {
                found.push(root.join(relative));
            }
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}

fn expand_braces(base: &Path, pattern: &str) -> Result<Vec<String>> {
    let (mut pending, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(pattern) = pending.pop() {
        let innermost = pattern.match_indices('}').find_map(|(close, _)| {
            let open = pattern[..close].rfind('{').filter(|&open| !pattern[open..close].contains('}'))?;
            let name_end = pattern[close..].find('/').map_or(pattern.len(), |slash| close + slash);
            (!base.join(&pattern[..name_end]).exists()).then_some((open, close))
        });
        match innermost {
            Some((open, close)) => pending.extend(
                pattern[open + 1..close]
                    .split(',')
                    .map(|choice| format!("{}{choice}{}", &pattern[..open], &pattern[close + 1..])),
            ),
            None => done.push(pattern),
        }
        if pending.len() + done.len() > MOST_ALTERNATIVES {
            bail!("the braces in this pattern make more than {MOST_ALTERNATIVES} paths");
        }
    }
    Ok(done)
}

/// Decodes UTF-8, or UTF-16 after a byte order mark. Also gives the encoding and whether all decoded.
pub(crate) fn read_text(bytes: &[u8]) -> (String, &'static Encoding, bool) {
    let (text, encoding, damaged) = UTF_8.decode(bytes);
    (text.into_owned(), encoding, !damaged)
}

/// The other way: in the encoding that the file's byte order mark named, and with that mark.
pub(crate) fn write_text(text: &str, marked: Option<&'static Encoding>) -> Vec<u8> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match marked {
        Some(encoding) if encoding == encoding_rs::UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
        Some(encoding) if encoding == encoding_rs::UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
        Some(_) => format!("\u{feff}{text}").into(),
        None => text.into(),
    }
}

/// Takes standard output for our own use, and sends whatever a job prints there to standard error.
pub(crate) fn claim_stdout() -> io::Result<fs::File> {
    let own = rustix::io::fcntl_dupfd_cloexec(io::stdout(), 3)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(own.into())
}

/// Writes a whole new file and then gives it the old one's name, so that a failure loses nothing.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, content);
    }
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut new = tempfile::Builder::new()
        .prefix(".mrspec-")
        .permissions(PermissionsExt::from_mode(0o666))
        .tempfile_in(folder)?;
    new.write_all(content)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
        new.as_file().sync_data()?;
    }
    new.persist(&path)?;
    Ok(())
}
