//! Finds what looks like a project's own job of some name. A demonstration job must not pass in its place.

use super::discover::{has_top_level_key, yaml_stem};
use super::keys::JobKind;
use super::project::files_of_project;
use crate::support::fold;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const PROGRAM_ENDINGS: [&str; 11] = ["py", "sh", "bash", "awk", "rb", "pl", "js", "php", "r", "java", "scala"];

/// For each of `names` that has one, the first such file below `root`.
pub(super) fn namesakes<'a>(root: &Path, names: impl Iterator<Item = &'a String>) -> BTreeMap<String, PathBuf> {
    let manifest = std::fs::read_to_string(root.join("Cargo.toml")).ok();
    // In mrspec's own source, the files of those names are the demonstrations.
    let of_job_folder = std::fs::read_to_string(root.join("../Cargo.toml")).ok().filter(|_| root.ends_with("jobs"));
    if manifest.iter().chain(&of_job_folder).any(|text| text.lines().any(|line| line == r#"name = "mrspec""#)) {
        return BTreeMap::new();
    }
    let by_folded_name: BTreeMap<_, _> = names.map(|name| (fold(name), name)).collect();
    let mut found = BTreeMap::new();
    for path in files_of_project(root) {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut note = |name: &String| _ = found.entry(name.clone()).or_insert_with(|| path.clone());
        if ending == "rs" && manifest.is_some() {
            let code = std::fs::read_to_string(&path).unwrap_or_default();
            for name in by_folded_name.values().filter(|name| code.contains(&format!("\"{name}\""))) {
                note(name);
            }
            continue;
        }
        let own_name = fold(&path.file_prefix().unwrap_or_default().to_string_lossy());
        let folder = path.strip_prefix(root).ok().and_then(|below| below.parent()?.file_name()).unwrap_or_default();
        let spellings =
            [own_name.trim_start_matches("mr").trim_end_matches("job"), &own_name, &fold(&folder.to_string_lossy())];
        if let Some(name) = spellings.iter().find_map(|spelling| by_folded_name.get(*spelling))
            && (PROGRAM_ENDINGS.contains(&&*ending) || looks_like_job_file(&path))
        {
            note(name);
        }
    }
    found
}

fn looks_like_job_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_among_jobs = path.ancestors().any(|folder| folder.ends_with("jobs")) && yaml_stem(path).is_some();
    let has_job_files_name = name.contains(".job") || is_among_jobs;
    // A job file that lacks its mapper is still somebody's job.
    let job_keys: Vec<_> = JobKind::ALL.iter().map(|kind| kind.marker()).chain(["reducer"]).collect();
    has_top_level_key(path, &job_keys) || (has_job_files_name && !has_top_level_key(path, &["job", "cases"]))
}
