//! The keys of a Java job.

use super::common_keys::{CommonKeys, JobFileReader};
use crate::api::Job;
use crate::config::{Shipping, SideFile, settings};
use crate::runtime::Step;
use crate::runtime::jvm::{ClassSource, Entry, INPUT, JavaDriver, JavaJob, OUTPUT};
use crate::runtime::streaming::environment::expand_env_variables;
use crate::spec::fields::Fields;
use crate::spec::keys;
use crate::support::nearest;
use crate::yaml::Node;
use anyhow::{Context, Result, bail, ensure};
use std::sync::Arc;

pub(super) fn read_java(reader: &mut JobFileReader, top: &Fields, common: CommonKeys) -> Option<Job> {
    let CommonKeys { mut settings, mut files, env, splittable } = common;
    let classes = read_class_sources(reader, top);
    let class_keys: Vec<_> = keys::JAVA_CLASSES.iter().map(|key| key.name).collect();
    top.refuse_together(&["driver"], &class_keys, "A driver names the job's classes by itself.", &mut reader.problems);
    let entry = match top.node("driver") {
        Some(driver) => {
            let words = reader.problems.check(driver.span, words_of_driver(driver.text()?))?;
            ship_named_files(reader, &words, &mut files);
            Entry::Driver(words)
        }
        None => Entry::Classes(read_classes(reader, top)?),
    };
    if top.text("reducer").is_some_and(is_none) {
        settings.set(settings::REDUCERS, "0");
    }
    let path = |key| top.text(key).map(|path| path.trim().to_owned());
    let job = JavaJob { classes, entry, input_path: path("input_path"), output_path: path("output_path"), files, env };
    let driver = Arc::new(JavaDriver::new(job));
    Some(Job { splittable, driver: Some(driver.clone()), ..Job::of_steps(vec![Step { definition: driver, settings }]) })
}

fn is_none(reducer: &str) -> bool {
    reducer.trim() == "NONE"
}

fn read_class_sources(reader: &mut JobFileReader, top: &Fields) -> Vec<ClassSource> {
    if let Some(field) = top.field("java").filter(|_| top.items("java").is_empty()) {
        reader.problems.add(
            field.span(),
            "`java` lists nothing",
            "Name a pom.xml, a Gradle build file, a folder of sources, or jars.",
        );
    }
    let mut find = |node: &Node| {
        let found = expand_env_variables(node.text()?).and_then(|typed| ClassSource::find(&reader.folder, &typed));
        match found {
            Ok(found) => Some(found),
            Err(error) => reader.problems.refuse(
                node.span,
                format!("{error:#}"),
                "Paths are relative to the job file's own folder.",
            ),
        }
    };
    top.items("java").iter().filter_map(&mut find).flatten().collect()
}

fn words_of_driver(line: &str) -> Result<Vec<String>> {
    let words = shlex::split(line).filter(|words| !words.is_empty());
    let words = words.with_context(|| format!("a quote in `{line}` is never closed"))?;
    ensure!(
        !["hadoop", "yarn", "java"].contains(&words[0].as_str()) && !words[0].ends_with(".jar"),
        "`driver` starts with the class that has `main`. Leave out `hadoop jar` and the jar"
    );
    ensure!(
        !words[0].contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()),
        "`driver` has a no-break space, or another that is not plain. Type its spaces again"
    );
    for word in &words {
        let in_braces = word.split_inclusive('}').filter_map(|part| Some(&part[part.rfind('{')?..]));
        for typed in in_braces.filter(|typed| ![INPUT, OUTPUT].contains(typed)) {
            if let Some(meant) = nearest(typed, [INPUT, OUTPUT]) {
                bail!("`{typed}` stands for nothing. Did you mean `{meant}`?");
            }
        }
    }
    Ok(words)
}

/// A file beside the job file that the driver is given by name, as in `-conf site.xml` or `-files a.txt,b.txt#c`.
fn ship_named_files(reader: &JobFileReader, words: &[String], files: &mut Vec<SideFile>) {
    let names =
        words[1..].iter().flat_map(|word| word.split([',', '='])).filter_map(|path| path.split(['#', '/']).next());
    let beside = names.filter(|name| !name.is_empty() && !name.starts_with('.') && reader.folder.join(name).exists());
    for file in beside.filter_map(|name| reader.ship(name, Shipping::AsItIs).ok()) {
        if files.iter().all(|known| known.name != file.name) {
            files.push(file);
        }
    }
}

fn read_classes(reader: &mut JobFileReader, top: &Fields) -> Option<Vec<(&'static str, String)>> {
    for field in ["input_path", "output_path"].into_iter().filter_map(|name| top.field(name)) {
        reader.problems.add(field.span(), format!("`{}` is only for a job with a `driver`", field.name), "Remove it.");
    }
    let named = keys::JAVA_CLASSES.iter().filter_map(|key| Some((key.name, top.text(key.name)?.trim().to_owned())));
    let named: Vec<_> = named.filter(|(key, class)| *key != "reducer" || !is_none(class)).collect();
    let has_mistakes = top.has_unknown || top.all.iter().any(|field| top.is_malformed(field.name));
    if !has_mistakes && !named.iter().any(|(key, _)| ["mapper", "reducer"].contains(key)) {
        let help = "Add `driver`, as in `driver: com.example.WordCount {input} {output}`. Or name its classes under `mapper` and `reducer`.";
        return reader.problems.refuse(
            top.field("java")?.span(),
            "the job has neither a `driver` nor a `mapper`",
            help,
        );
    }
    Some(named)
}
