//! What the program has, the manual names.

use crate::page::Page;
use crate::support::Project;
use regex::Regex;

#[test]
fn every_key_is_in_the_manual() {
    let schema: serde_json::Value = serde_json::from_str(&Project::new().mrspec(&["schema"]).stdout).unwrap();
    for (object, page) in [("spec", "specs"), ("spec/properties/schedule", "specs"), ("job", "jobs")] {
        let mut text = Page::read(&format!("docs/{page}.md")).text;
        if object == "job" {
            text += &Page::read("docs/java.md").text;
        }
        for key in schema.pointer(&format!("/definitions/{object}/properties")).unwrap().as_object().unwrap().keys() {
            assert!(text.contains(&format!("`{key}`")), "docs/{page}.md lacks `{key}`");
        }
    }
}

#[test]
fn every_command_and_option_is_in_the_manual() {
    let (project, text) = (Project::new(), Page::read("docs/commands.md").text);
    let all = |pattern: &str, help: &str| {
        let pattern = Regex::new(pattern).unwrap();
        let names = pattern.captures_iter(help).map(|found| found[1].to_owned()).filter(|name| !name.ends_with("help"));
        names.collect::<Vec<_>>()
    };
    let commands = all(r"(?m)^  ([a-z]+)  ", &project.mrspec(&["--help"]).stdout);
    assert!(commands.contains(&"test".into()));
    for command in commands {
        assert!(text.contains(&format!("`mrspec {command}")), "{command}");
        for option in all(r"(?m)^ +(--[a-z-]+)", &project.mrspec(&[&command, "--help"]).stdout) {
            assert!(text.contains(&format!("`{option}")), "{command} {option}");
        }
    }
}
