//! The README and the manual are true: their specs pass, their output is real, and their links lead somewhere.

mod follow;
mod links;
#[path = "../../src/cli/starter/lib.rs"]
mod my_jobs;
#[expect(dead_code, reason = "it only has to compile")]
mod my_jobs_specs;
mod page;
mod reference;
#[path = "../support/mod.rs"]
mod support;

use page::Page;
use support::{Project, repository};

#[test]
fn the_readme_can_be_followed() {
    follow::follow("README.md");
}

#[test]
fn the_guide_can_be_followed() {
    follow::follow("docs/guide.md");
}

#[test]
fn the_reference_pages_can_be_followed() {
    for page in ["specs", "commands", "jobs", "cluster-check", "ci", "limits"] {
        follow::follow(&format!("docs/{page}.md"));
    }
}

#[test]
fn the_workflows_command_writes_its_reports() {
    let page = Page::read("docs/ci.md");
    let workflow: serde_yaml::Value = serde_yaml::from_str(&page.blocks[0].body).unwrap();
    let steps = workflow["jobs"]["specs"]["steps"].as_sequence().unwrap();
    let command = steps.iter().find_map(|step| step["run"].as_str()?.strip_prefix("mrspec ")).unwrap();
    let command = command.replace("${{ matrix.shard }}", "1");
    let project = Project::new();
    project.write("specs/a.yaml", "{job: word_count, input: a, expect: {a: 1}}");
    project.mrspec(&command.split(' ').collect::<Vec<_>>()).exits(0).says("1 passed");
    assert_eq!(project.list("reports"), ["index.html", "junit.xml"]);
}

#[test]
fn the_readmes_rust_job_passes_its_spec() {
    let page = Page::read("README.md");
    let spec = page.blocks.iter().find(|block| block.attribute("file") == Some("specs/count_words.yaml")).unwrap();
    let cases = Project::new().cases(&my_jobs::registry(), &spec.body);
    assert_eq!(cases[0].status, mrspec::Status::Passed, "{}", cases[0].message);
}

#[test]
fn rust_examples_come_from_files_that_are_compiled() {
    for block in Page::all().iter().flat_map(|page| &page.blocks).filter(|block| block.language() == "rust") {
        let file = block.attribute("from").unwrap_or_else(|| panic!("{} needs `from=FILE`", block.place));
        let source = std::fs::read_to_string(repository().join(file)).unwrap();
        assert!(source.contains(&block.body), "{} is not in {file}", block.place);
    }
}
