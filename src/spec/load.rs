//! A spec file to its cases.

use super::case::{Test, read_test};
use super::expectations::OF_RESULTS;
use super::fields::Fields;
use super::lints::lint;
use super::source::{Problems, tidy};
use super::{Catalog, Problem, Source, Target, Tree, keys, parse};
use crate::record::{Node, Span};
use crate::support::{cores, in_parallel};
use std::sync::Arc;

/// Keys of which a case's own replaces a default of the other side.
const RIVALS: [(&[&str], &[&str], &str); 3] = [
    (
        &["input"],
        &["input_files"],
        "Keep one. Under `input_files`, a file can also be written in place, as `name: content`.",
    ),
    (&["expect"], &["expect_file"], "Keep one: each holds all the records."),
    (&["expect_error"], &OF_RESULTS, "A job that fails has no output to check. Make it two cases."),
];

pub(crate) struct Loader {
    pub catalog: Catalog,
    /// `-D` on the command line.
    pub overrides: Vec<(String, String)>,
    /// For `--update`.
    pub allow_blanks: bool,
}

/// One test. A file that is broken as a whole is one case.
pub(crate) struct Case {
    pub name: String,
    pub source: Arc<Source>,
    /// Where it begins.
    pub span: Span,
    /// None if they could not be read.
    pub tags: Option<Vec<String>>,
    pub description: Option<String>,
    pub skip: Option<String>,
    pub test: Result<Test, Vec<Problem>>,
    /// The file's tree, the document, and the case's place in that document's `cases`.
    place: Option<(Arc<Tree>, usize, Option<usize>)>,
}

impl Case {
    fn broken(source: &Arc<Source>, problems: Vec<Problem>) -> Self {
        let problems = tidy(problems);
        let span = problems
            .iter()
            .find(|problem| Arc::ptr_eq(&problem.source, source))
            .map(|problem| problem.span)
            .unwrap_or_default();
        Self {
            name: source.name.clone(),
            source: source.clone(),
            span,
            tags: None,
            description: None,
            skip: None,
            test: Err(problems),
            place: None,
        }
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.place.as_ref().map(|(tree, ..)| &**tree)
    }

    /// The mapping that holds the case's own keys.
    pub fn own(&self) -> Option<&Node> {
        let (tree, document, index) = self.place.as_ref()?;
        let document = &tree.documents[*document];
        index.map_or(Some(document), |index| document.get("cases")?.items()?.get(index))
    }

    /// The case's keys and values, with the defaults that apply. `config` may come twice, the weaker first.
    pub fn entries(&self) -> Vec<(&'static str, &Node)> {
        let (Some((tree, document, index)), Some(own)) = (&self.place, self.own()) else { return Vec::new() };
        let read = |node| Fields::read(node, keys::CASE, &mut Problems::new(&self.source));
        let (defaults, own) = (index.map(|_| read(&tree.documents[*document])).unwrap_or_default(), read(own));
        let weaker = defaults.field("config").filter(|_| own.has("config"));
        weaker.into_iter().chain(merge(&defaults, &own).all).map(|field| (field.name, field.value)).collect()
    }
}

impl Loader {
    /// The cases of all the targets, in their order.
    pub fn load_all(&self, targets: &[Target]) -> Vec<Case> {
        let load = |index: usize, _| {
            let Target { path, cases } = &targets[index];
            Ok::<_, std::convert::Infallible>(match Source::read(path) {
                Ok(source) => self.load(&source, cases.as_deref()),
                Err(problem) => vec![Case::broken(&problem.source.clone(), vec![problem])],
            })
        };
        let Ok(files) = in_parallel(targets.len(), if targets.len() > 32 { cores() } else { 1 }, load);
        files.into_iter().flatten().collect()
    }

    /// With `only`, just the cases of those names.
    pub fn load(&self, source: &Arc<Source>, only: Option<&[String]>) -> Vec<Case> {
        let tree = match parse(source) {
            Ok(tree) => Arc::new(tree),
            Err(problem) => return vec![Case::broken(source, vec![problem])],
        };
        let mut shared = Problems { source: source.clone(), list: tree.problems.clone() };
        if lint(&tree, &mut shared) {
            return vec![Case::broken(source, shared.list)];
        }
        let mut lints = tidy(std::mem::take(&mut shared.list)).into_iter().peekable();
        if tree.documents.is_empty() {
            shared.add(
                Span::default(),
                "the file is empty",
                "A spec needs at least `job`, `input` and `expect`. `mrspec new JOB` writes one to start from.",
            );
        }
        let (mut cases, mut names) = (Vec::new(), foldhash::HashMap::default());
        for (number, document) in tree.documents.iter().enumerate() {
            let top = read_fields(document, &mut shared);
            let (listed, no_defaults, mut input) = (top.has("cases"), Fields::default(), None);
            if let Some(field) = top.field("cases").filter(|field| field.value.items().is_some_and(<[_]>::is_empty)) {
                shared.add(
                    field.span(),
                    "there are no cases",
                    "List at least one under `cases:`, starting with `- name:`.",
                );
            }
            for (index, node) in
                if listed { top.items("cases") } else { std::slice::from_ref(document) }.iter().enumerate()
            {
                let mut problems = Problems::new(source);
                let is_alone = !listed && tree.documents.len() == 1;
                let region = Span { end: source.line_at(node.span.end).end, ..node.span };
                while let Some(lint) = lints.next_if(|lint| lint.span.start <= region.end) {
                    if lint.span.start >= region.start { &mut problems } else { &mut shared }.list.push(lint);
                }
                let own = if listed { read_fields(node, &mut problems) } else { top.clone() };
                let span = own
                    .all
                    .first()
                    .filter(|field| !field.key.aliased)
                    .map_or(Span { end: node.span.start, ..node.span }, |field| field.span());
                if let Some(field) = own.all.iter().find(|field| listed && field.name == "cases") {
                    problems.add(field.span(), "a case cannot hold more cases", "Move them up into the one list.");
                }
                let title = match own.text("name") {
                    Some(name) => {
                        Some(name.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "?"))
                    }
                    None if listed && !own.has("name") && !own.has_unknown => problems
                        .refuse(
                            span,
                            "this case has no name",
                            "Start it with `- name:` and a few words on what it checks.",
                        )
                        .or(Some(format!("case {}", index + 1))),
                    None if listed => Some(format!("case {}", index + 1)),
                    None => (!is_alone).then(|| format!("document {}", number + 1)),
                };
                if let Some(first) = names.insert(title.clone(), span) {
                    let message = format!("the case on line {} has the same name", source.line_of(first.start));
                    shared.add(
                        own.node("name").map_or(span, |name| name.span),
                        message,
                        "Give each case its own name.",
                    );
                }
                if only.is_some_and(|only| title.as_ref().is_none_or(|title| !only.contains(title))) {
                    continue;
                }
                let defaults = if listed { &top } else { &no_defaults };
                let fields = merge(defaults, &own);
                let is_well_formed = problems.list.is_empty();
                let test = read_test(self, &[defaults, &own], &fields, span, &mut input, &mut problems);
                // A case may be skipped because its job or its data is not there yet, but it must be well formed.
                let skip = fields
                    .text("skip")
                    .filter(|reason| is_well_formed && !reason.eq_ignore_ascii_case("false"))
                    .map(Into::into);
                if skip.is_none() && listed {
                    let is_own_job = own.has("job");
                    shared.list.extend(problems.list.extract_if(.., |problem| {
                        match Arc::ptr_eq(&problem.source, source) {
                            true => {
                                !region.contains(problem.span)
                                    && top
                                        .all
                                        .iter()
                                        .any(|field| field.name == "job" && field.value.span == problem.span)
                            }
                            false => !is_own_job,
                        }
                    }));
                }
                if test.is_none() && problems.list.is_empty() && shared.list.is_empty() {
                    problems.add(span, "this case cannot be read", "");
                }
                cases.push(Case {
                    name: title.map_or_else(|| source.name.clone(), |title| format!("{}::{title}", source.name)),
                    source: source.clone(),
                    span,
                    tags: (!fields.has_unknown && fields.has("tags") == fields.field("tags").is_some())
                        .then(|| fields.items("tags").iter().filter_map(Node::text).map(Into::into).collect()),
                    description: fields.text("description").map(Into::into),
                    skip,
                    test: test.filter(|_| problems.list.is_empty()).ok_or_else(|| tidy(problems.list)),
                    place: Some((tree.clone(), number, listed.then_some(index))),
                });
            }
        }
        shared.list.extend(lints);
        if shared.list.is_empty() {
            return cases;
        }
        let of_cases =
            cases.into_iter().filter(|case| case.skip.is_none()).filter_map(|case| case.test.err()).flatten();
        vec![Case::broken(source, of_cases.chain(shared.list).collect())]
    }
}

fn read_fields<'a>(node: &'a Node, problems: &mut Problems) -> Fields<'a> {
    let fields = Fields::read(node, keys::CASE, problems);
    RIVALS.iter().for_each(|(left, right, help)| fields.exclude(left, right, help, problems));
    fields
}

fn merge<'a>(defaults: &Fields<'a>, own: &Fields<'a>) -> Fields<'a> {
    let has_any = |names: &[&str]| names.iter().any(|name| own.has(name));
    let is_replaced = |name| {
        own.has(name)
            || RIVALS.iter().any(|(left, right, _)| {
                left.contains(&name) && has_any(right) || right.contains(&name) && has_any(left)
            })
    };
    let inherited =
        defaults.all.iter().filter(|field| !["cases", "name"].contains(&field.name) && !is_replaced(field.name));
    Fields { all: inherited.chain(&own.all).copied().collect(), has_unknown: defaults.has_unknown || own.has_unknown }
}
