//! Looks into jars, and writes them.

use super::cache::{Stamp, cached};
use super::class_source::files_below;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct JarContent {
    /// A class that the job file names.
    pub has_named_class: bool,
    /// Some of Hadoop's own classes, of any version.
    pub has_hadoop: bool,
    /// The MapReduce client of Hadoop 2 or later.
    pub has_client: bool,
    pub has_avro: bool,
    pub has_hbase: bool,
}

/// One answer for each jar. Opening them all takes longer than a case, so that is cached too.
pub(super) fn look_into(jars: &[PathBuf], class_names: &[&str]) -> Result<Vec<JarContent>> {
    if jars.is_empty() {
        return Ok(Vec::new());
    }
    let entry = cached(
        "jars",
        &Stamp::default().times(jars).add(class_names),
        |_| true,
        |entry| {
            let contents = jars.iter().map(|jar| look_into_one(jar, class_names)).collect::<Result<Vec<_>>>()?;
            Ok(std::fs::write(entry.join("contents.json"), serde_json::to_vec(&contents)?)?)
        },
    )?;
    Ok(serde_json::from_slice(&std::fs::read(entry.join("contents.json"))?)?)
}

fn look_into_one(jar: &Path, class_names: &[&str]) -> Result<JarContent> {
    let open = || anyhow::Ok(ZipArchive::new(BufReader::new(File::open(jar)?))?);
    let archive = open().with_context(|| format!("`{}` cannot be read as a jar", jar.display()))?;
    let has = |class: &str| archive.index_for_name(&format!("{}.class", class.replace('.', "/"))).is_some();
    // A nested class may be named with a dot, and is in the jar of its outer class.
    let has_it_or_its_outer = |name: &&str| has(name) || name.match_indices('.').any(|(dot, _)| has(&name[..dot]));
    let has_hadoop = has("org.apache.hadoop.mapreduce.Job") || has("org.apache.hadoop.conf.Configuration");
    let is_hadoops = |name: &&str| name.starts_with("org.apache.") && !name.starts_with("org.apache.hadoop.examples.");
    Ok(JarContent {
        has_named_class: class_names
            .iter()
            .copied()
            .filter(|name| !is_hadoops(name))
            .any(|name| has_it_or_its_outer(&name)),
        has_hadoop,
        has_client: has("org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"),
        has_avro: has("org.apache.avro.mapred.AvroWrapper"),
        has_hbase: has("org.apache.hadoop.hbase.CellUtil"),
    })
}

/// Packs the files below some folders, less those that `keep` refuses by their names in the jar.
pub(super) fn write_jar(jar: &Path, folders: &[PathBuf], keep: impl Fn(&str) -> bool) -> Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(File::create(jar)?));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut written = foldhash::HashSet::default();
    for folder in folders {
        for file in files_below(folder) {
            let name = file.strip_prefix(folder)?.to_string_lossy().into_owned();
            if keep(&name) && written.insert(name.clone()) {
                writer.start_file(name, options)?;
                std::io::copy(&mut File::open(file)?, &mut writer)?;
            }
        }
    }
    writer.finish()?.into_inner()?;
    Ok(())
}
