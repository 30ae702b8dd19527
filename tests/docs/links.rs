use crate::page::Page;
use crate::support::repository;
use regex::Regex;

#[test]
fn relative_links_lead_to_a_file_and_a_heading() {
    let (link, pages, mut broken) = (Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap(), Page::all(), Vec::new());
    for page in &pages {
        for found in page.prose.iter().flat_map(|line| link.captures_iter(line)) {
            let path = if found[1].is_empty() { page.path() } else { page.path().with_file_name(&found[1]) };
            let target = pages.iter().find(|other| other.path().canonicalize().ok() == path.canonicalize().ok());
            let has = |anchor: &str| target.is_some_and(|target| target.anchors().iter().any(|known| known == anchor));
            if !path.exists() || found.get(2).is_some_and(|anchor| !has(anchor.as_str())) {
                broken.push(format!("{}: {}", page.name, &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read("README.md").text;
    for entry in repository().join("docs").read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(readme.contains(&format!("](docs/{name})")), "{name}");
    }
}
