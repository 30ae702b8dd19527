//! Asks Gradle for a project's sources and libraries. As with Maven, javac then compiles them.

use super::project::{Project, keep_copies};
use super::tool::{run_tool, tell_a_person};
use crate::config::find_program;
use crate::task::Fault;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

const SETTINGS_FILES: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

pub(super) fn project_of(build_file: &Path) -> Result<Project> {
    let folder = build_file.with_file_name("");
    let root = folder
        .ancestors()
        .find(|above| SETTINGS_FILES.iter().any(|name| above.join(name).is_file()))
        .unwrap_or(&folder);
    Project::as_tool_says("gradle", build_file, root, |entry| {
        tell_a_person(&format!("Asking Gradle about {}", build_file.display()));
        let (script, listing) = (entry.join("list.gradle"), entry.join("listing.txt"));
        std::fs::write(&script, include_str!("list.gradle"))?;
        let wrapper = Some(root.join("gradlew")).filter(|wrapper| wrapper.is_file());
        let missing = Fault::setup("it needs Gradle, and there is neither a `gradlew` nor a `gradle` on the PATH")
            .help(
                "Install Gradle. Or in the job file, give `java` the folder of sources, with any jars that they need.",
            );
        let mut gradle = Command::new(wrapper.or_else(|| find_program("gradle")).ok_or(missing)?);
        // A daemon would be a JVM that is left behind.
        gradle.current_dir(&folder).args(["--no-daemon", "--quiet", "--console=plain", "--init-script"]).arg(script);
        gradle.args(["-Dorg.gradle.configuration-cache=false", "mrspecList"]).env("MRSPEC_LISTING", &listing);

        run_tool(&mut gradle)?.or_no_class_path("Gradle")?;
        read_listing(&std::fs::read_to_string(listing)?, entry)
    })
}

fn read_listing(listing: &str, entry: &Path) -> Result<Project> {
    let mut project = Project::default();
    for (number, (kind, text)) in listing.lines().filter_map(|line| line.split_once(' ')).enumerate() {
        let path = PathBuf::from(text);
        let mut more = Project::default();
        match kind {
            "sources" => more.sources.push(path),
            "generated" => more.sources.push(keep_copies(&path, entry, format!("generated-{number}"), |_| true)?),
            "resources" => more.resources.push(path),
            "encoding" => more.encoding = Some(text.into()),
            _ if path.is_dir() => more.class_folders.push(path),
            _ if path.is_file() => more.jars.push(path),
            _ => {}
        }
        project.absorb(more);
    }
    Ok(project)
}
