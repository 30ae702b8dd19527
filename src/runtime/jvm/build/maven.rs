//! Asks Maven for a project's sources and libraries.
//!
//! Maven generates sources, and does not compile them. javac alone is faster, leaves nothing stale, and takes the old
//! projects whose language level today's JDKs refuse.

use super::cache::{Stamp, cached};
use super::jars::write_jar;
use super::jdk::Jdk;
use super::project::{Project, keep_copies};
use super::tool::{ToolOutput, run_tool, tell_a_person};
use crate::config::find_program;
use crate::task::Fault;
use anyhow::{Context, Result};
use regex::{NoExpand, Regex};
use roxmltree::Node;
use std::path::{Path, PathBuf};
use std::process::Command;

const EFFECTIVE_POM: &str = "org.apache.maven.plugins:maven-help-plugin:3.4.0:effective-pom";
const BUILD_CLASS_PATH: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
/// In each module's build folder.
const CLASS_PATH_FILE: &str = "mrspec-class-path.txt";
const TOOLS_JAR: &str = "no-tools.jar";

pub(super) fn project_of(pom: &Path) -> Result<Project> {
    let top = top_pom(pom);
    Project::as_tool_says("maven", pom, &top.with_file_name(""), |entry| {
        tell_a_person(&format!("Asking Maven about {}", pom.display()));
        let effective = entry.join("effective.xml");
        let mut maven = command(&top)?;
        // Modules can depend on each other only in a build that reaches this phase.
        let has_modules = top != pom || std::fs::read_to_string(pom)?.contains("<module>");
        maven.args(if has_modules { &["compile", "-Dmaven.main.skip=true"][..] } else { &["process-resources"] });
        if top != pom {
            maven
                .arg("--projects")
                .arg(pom.with_file_name("").strip_prefix(top.with_file_name(""))?)
                .arg("--also-make");
        }
        maven.args(class_path_goal()).arg(EFFECTIVE_POM).arg(format!("-Doutput={}", effective.display()));

        let mut output = run_tool(&mut maven)?;
        if !output.has_succeeded && output.stdout.contains("tools.jar") && stands_alone(pom, &top) {
            output = resolve_without_tools_jar(pom, &effective, entry)?;
        }
        output.or_no_class_path("Maven")?;
        read_effective(&std::fs::read_to_string(&effective)?, entry)
    })
}

/// Hadoop before 2.5 and HBase 1 depend on a `tools.jar`, which no JDK since 8 has and no job needs. So the libraries
/// are resolved for a copy of the pom, in which an empty jar stands for it.
fn resolve_without_tools_jar(pom: &Path, effective: &Path, entry: &Path) -> Result<ToolOutput> {
    let written = run_tool(command(pom)?.arg(EFFECTIVE_POM).arg(format!("-Doutput={}", effective.display())))?;
    if !written.has_succeeded {
        return Ok(written);
    }
    let empty_jar = entry.join(TOOLS_JAR);
    write_jar(&empty_jar, &[], |_| true)?;
    let place = format!("<systemPath>${{project.basedir}}/{TOOLS_JAR}</systemPath>");
    let stand_in = |(group, name)| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>1</version><scope>system</scope>{place}</dependency>"
        )
    };
    let stand_ins = [("jdk.tools", "jdk.tools"), ("com.sun", "tools")].map(stand_in).concat();
    let text = std::fs::read_to_string(effective)?;
    let replace = |text: &str, pattern, with: &str| {
        anyhow::Ok(Regex::new(pattern)?.replace_all(text, NoExpand(with)).into_owned())
    };
    let text = replace(&text, r"(?s)<parent>.*?</parent>", "")?;
    let text = replace(&text, r"<systemPath>[^<]*tools\.jar</systemPath>", &place)?;
    let managed = format!("<dependencyManagement><dependencies>{stand_ins}");
    let text = match text.contains("<dependencyManagement>") {
        true => replace(&text, r"<dependencyManagement>\s*<dependencies>", &managed)?,
        false => {
            replace(&text, r"</project>\s*$", &format!("{managed}</dependencies></dependencyManagement></project>"))?
        }
    };
    std::fs::write(entry.join("pom.xml"), text)?;
    run_tool(command(&entry.join("pom.xml"))?.args(class_path_goal()))
}

fn class_path_goal() -> [String; 2] {
    [BUILD_CLASS_PATH.into(), format!("-Dmdep.outputFile=${{project.build.directory}}/{CLASS_PATH_FILE}")]
}

/// The libraries of a project that is only a pom.
pub(super) fn resolve(pom_text: &str) -> Result<Vec<PathBuf>> {
    let stamp = Stamp::default().add(pom_text);
    let jars = |entry: &Path| read_class_path(&entry.join(CLASS_PATH_FILE));
    let has_its_jars = |entry: &Path| jars(entry).is_ok_and(|jars| jars.iter().all(|jar| jar.exists()));
    let entry = cached("maven", &stamp, has_its_jars, |entry| {
        tell_a_person("Fetching Hadoop with Maven, once");
        std::fs::write(entry.join("pom.xml"), pom_text)?;
        let mut maven = command(&entry.join("pom.xml"))?;
        maven.arg(BUILD_CLASS_PATH).arg(format!("-Dmdep.outputFile={CLASS_PATH_FILE}"));
        let help = "Mend that. Or list Hadoop's jars under `java` in the job file, or set HADOOP_HOME.";
        run_tool(&mut maven)?.or_else("Maven", Fault::setup("Maven could not fetch Hadoop").help(help)).map(drop)
    })?;
    jars(&entry)
}

fn command(pom: &Path) -> Result<Command> {
    let wrapper = Some(pom.with_file_name("mvnw")).filter(|wrapper| wrapper.is_file());
    let missing = Fault::setup("it needs Maven, and there is no `mvn` on the PATH")
        .help("Install Maven. Or list the job's sources and all its jars, Hadoop's too, under `java` in the job file.");
    let mut maven = Command::new(find_program("mvn").or(wrapper).ok_or(missing)?);
    // Poms use this variable, whether or not it is set.
    maven.env("JAVA_HOME", Jdk::find()?.home());
    maven.current_dir(pom.with_file_name("")).args(["--batch-mode", "--quiet", "--file"]).arg(pom);
    Ok(maven)
}

/// That of the outermost project which has this one as a module.
fn top_pom(pom: &Path) -> PathBuf {
    let folder = pom.with_file_name("");
    let lists_it = |above: &&Path| {
        texts_in(&above.join("pom.xml"), &["modules", "module"]).iter().any(|module| above.join(module) == folder)
    };
    folder.ancestors().skip(1).find(lists_it).map_or(pom.into(), |above| top_pom(&above.join("pom.xml")))
}

/// Whether the project has no modules, and needs no other module of the project at `top`.
fn stands_alone(pom: &Path, top: &Path) -> bool {
    let mut modules = texts_in(top, &["modules", "module"]).into_iter();
    let needed = texts_in(pom, &["dependencies", "dependency", "artifactId"]);
    let is_needed = texts_in(top, &["artifactId"]).iter().any(|name| needed.contains(name));
    if top == pom {
        return modules.len() == 0;
    }
    !is_needed && modules.all(|module| stands_alone(pom, &top.with_file_name(module).join("pom.xml")))
}

/// None in a pom that cannot be read, which is for Maven to report.
fn texts_in(pom: &Path, path: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(pom).unwrap_or_default();
    let Ok(document) = roxmltree::Document::parse(&text) else { return Vec::new() };
    texts(document.root_element(), path).into_iter().map(String::from).collect()
}

fn children<'a, 'input>(node: Node<'a, 'input>, path: &[&str]) -> Vec<Node<'a, 'input>> {
    let Some((name, rest)) = path.split_first() else { return vec![node] };
    node.children().filter(|child| child.tag_name().name() == *name).flat_map(|child| children(child, rest)).collect()
}

fn texts<'a>(node: Node<'a, '_>, path: &[&str]) -> Vec<&'a str> {
    children(node, path).iter().filter_map(Node::text).map(str::trim).collect()
}

fn read_class_path(file: &Path) -> Result<Vec<PathBuf>> {
    let listed = std::fs::read_to_string(file).with_context(|| format!("Maven did not write `{}`", file.display()))?;
    Ok(std::env::split_paths(listed.trim())
        .filter(|entry| entry.extension().is_some_and(|ending| ending == "jar") && !entry.ends_with(TOOLS_JAR))
        .collect())
}

fn read_effective(xml: &str, entry: &Path) -> Result<Project> {
    let document = roxmltree::Document::parse(xml).context("Maven's effective pom cannot be read")?;
    let root = document.root_element();
    let modules = if root.tag_name().name() == "project" { vec![root] } else { children(root, &["project"]) };
    let mut project = Project::default();
    // A module comes after those that it needs, and its own choice of versions is to win.
    for (number, module) in modules.into_iter().enumerate().rev() {
        project.absorb(read_module(module, number, entry)?);
    }
    Ok(project)
}

fn read_module(module: Node, number: usize, entry: &Path) -> Result<Project> {
    let folder = |name| {
        texts(module, &["build", name]).first().map(PathBuf::from).context("Maven's effective pom lacks a folder")
    };
    let build = folder("directory")?;
    let mut sources = vec![folder("sourceDirectory")?];
    let added =
        texts(module, &["build", "plugins", "plugin", "executions", "execution", "configuration", "sources", "source"]);
    let added = added.into_iter().map(|source| build.with_file_name(source));
    sources.extend(added.filter(|source| !source.starts_with(&build) && !source.iter().any(|part| part == "test")));
    // javac makes what is in `annotations` again.
    let generated = build.join("generated-sources");
    let is_generated = |file: &Path| !file.starts_with(generated.join("annotations"));
    sources.push(keep_copies(&generated, entry, format!("generated-{number}"), is_generated)?);
    let mut resources = Vec::new();
    for resource in children(module, &["build", "resources", "resource"]) {
        if texts(resource, &["filtering"]) == ["true"] || !texts(resource, &["targetPath"]).is_empty() {
            let is_resource = |file: &Path| file.extension().is_none_or(|ending| ending != "class");
            resources.push(keep_copies(
                &folder("outputDirectory")?,
                entry,
                format!("resources-{number}"),
                is_resource,
            )?);
        } else {
            resources.extend(texts(resource, &["directory"]).into_iter().map(|folder| build.with_file_name(folder)));
        }
    }
    let of_compiler = texts(module, &["build", "plugins", "plugin", "configuration", "encoding"]);
    let encoding = [texts(module, &["properties", "project.build.sourceEncoding"]), of_compiler]
        .concat()
        .first()
        .map(|&name| name.into());
    Ok(Project {
        sources,
        resources,
        jars: read_class_path(&build.join(CLASS_PATH_FILE))?,
        encoding,
        ..Project::default()
    })
}
