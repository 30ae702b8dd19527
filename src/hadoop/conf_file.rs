//! Hadoop's XML configuration files.

use crate::job::{Settings, settings};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::Path;

/// Adds the file's properties to `into`, but for those that an earlier one made final.
pub(super) fn read_conf(path: &Path, into: &mut Settings, finals: &mut BTreeSet<String>) -> Result<()> {
    let (text, _, whole) = crate::support::read_text(&std::fs::read(path)?);
    ensure!(whole, "it is not valid UTF-8");
    let document = roxmltree::Document::parse(text.trim_start()).context("it is not valid XML")?;
    ensure!(document.root_element().has_tag_name("configuration"), "its outermost element must be `<configuration>`");
    for element in document.root_element().descendants().filter(roxmltree::Node::is_element) {
        let line = || document.text_pos_at(element.range().start).row;
        ensure!(
            !element.has_tag_name("include"),
            "line {} includes another file; give that one its own `-conf`",
            line()
        );
        if !element.parent().is_some_and(|parent| parent.has_tag_name("configuration"))
            || element.has_tag_name("configuration")
        {
            continue;
        }
        ensure!(
            element.has_tag_name("property"),
            "line {} has `<{}>` where `<property>` belongs",
            line(),
            element.tag_name().name()
        );
        let field = |name| {
            let child = element.children().find(|child| child.has_tag_name(name));
            let text = child.map(|child| {
                child.children().filter(roxmltree::Node::is_text).filter_map(|text| text.text()).collect::<String>()
            });
            text.or_else(|| element.attribute(name).map(Into::into)).filter(|text| !text.is_empty())
        };
        let name = field("name").with_context(|| format!("the property on line {} has no `<name>`", line()))?;
        let name = settings::canonical(name.trim());
        if let Some(value) = field("value").filter(|_| !finals.contains(name)) {
            into.set(name, value);
        }
        if field("final").is_some_and(|text| text == "true") {
            finals.insert(name.into());
        }
    }
    Ok(())
}
