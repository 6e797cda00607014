//! Finds how a project checks itself, for `tenter init` to record. It only reads files.

mod builders;
mod runners;
mod scripts;
mod tasks;

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::json;
use tenter_sdk::{Result, files};

use crate::folders::{ancestors, file_name, join, matching, parent, text_of, working};

/// Projects in these are not the project.
const ASIDE: [&str; 22] = [
    "bench",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "example",
    "examples",
    "external",
    "fixtures",
    "fuzz",
    "node_modules",
    "sample",
    "samples",
    "scripts",
    "test",
    "testdata",
    "tests",
    "third_party",
    "tools",
    "vendor",
    "website",
];

/// One command that checks a project.
#[derive(Clone, Default)]
pub struct Found {
    /// Such as `test` or `lint`.
    pub name: String,
    pub run: Vec<String>,
    folder: String,
    env: Vec<(String, String)>,
    like: Vec<&'static str>,
    replaces: Vec<&'static str>,
    /// It checks prose too.
    reads_everything: bool,
    fixes: bool,
    /// Its work is done by a daemon, which cannot be shown the project as it was.
    runs_elsewhere: bool,
    /// The command that it is a later part of.
    after: Option<String>,
    /// Where it was found, for people.
    source: String,
}

/// A folder that may hold a project.
struct Place<'a> {
    folder: &'a str,
}

impl Found {
    fn new(name: &str, line: &[&str], source: &str) -> Self {
        Self {
            name: name.into(),
            run: line.iter().map(ToString::to_string).collect(),
            source: source.into(),
            ..Self::default()
        }
    }

    #[must_use]
    fn like(mut self, tool: &'static str, replaces: &[&'static str]) -> Self {
        self.like.push(tool);
        self.replaces.extend(replaces);
        self
    }

    fn as_toml(&self) -> String {
        let list = |items: &[&str]| {
            format!("[{}]", items.iter().map(|item| json!(item).to_string()).collect::<Vec<_>>().join(", "))
        };
        let run: Vec<_> = self.run.iter().map(String::as_str).collect();
        let variables: Vec<_> =
            self.env.iter().map(|(name, value)| format!("{name} = {}", json!(value))).collect();
        let keys = [
            ("run", Some(list(&run))),
            ("folder", working(&self.folder).map(|folder| json!(folder).to_string())),
            ("env", (!variables.is_empty()).then(|| format!("{{ {} }}", variables.join(", ")))),
            (
                "like",
                (!self.like.is_empty()).then(|| {
                    if let [one] = self.like[..] { json!(one).to_string() } else { list(&self.like) }
                }),
            ),
            ("replaces", (!self.replaces.is_empty()).then(|| list(&self.replaces))),
            ("files", self.reads_everything.then(|| list(&["**"]))),
            ("fixes", self.fixes.then(|| "true".into())),
            ("after", self.after.as_ref().map(|name| json!(name).to_string())),
            ("old-failures", self.runs_elsewhere.then(|| "\"hold\"".into())),
        ];
        let line = run.join(" ");
        let when = self.after.as_ref().map(|name| format!(", if an old failure stops `{name}` before it"));
        let (line, when) = (line.trim_end_matches(" --"), when.unwrap_or_default());
        let remark = format!("The gate runs `{line}`, from {}{when}.", self.source);
        let mut text =
            format!("# {}\n[settings.checks.project.{}]\n", remark.replace(char::is_control, " "), self.name);
        for (key, value) in keys.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            writeln!(text, "{key} = {value}").ok();
        }
        text
    }
}

impl Place<'_> {
    /// The first of these files that is there.
    fn first<'name>(&self, names: &[&'name str]) -> Option<&'name str> {
        names.iter().copied().find(|name| self.has(name))
    }

    fn has(&self, name: &str) -> bool {
        !matching(self.folder, name).is_empty()
    }

    fn has_at_or_above(&self, name: &str) -> bool {
        ancestors(self.folder).any(|folder| Place { folder }.has(name))
    }

    fn text(&self, name: &str) -> String {
        text_of(&join(self.folder, name))
    }
}

pub fn find() -> Result<Vec<Found>> {
    let mut folders = BTreeSet::from([String::new()]);
    for path in files::find("{*/*,*/*/*}")? {
        let is_aside = ancestors(parent(&path))
            .any(|folder| ASIDE.contains(&file_name(folder)) || file_name(folder).starts_with('.'));
        if !is_aside && builders::MARKERS.contains(&file_name(&path)) {
            folders.insert(parent(&path).to_owned());
        }
    }
    let mut all: Vec<Found> = Vec::new();
    for folder in &folders {
        let place = Place { folder };
        // A project inside one of its own kind is a part of that.
        let is_part = |marker: &&str| {
            place.has(marker) && ancestors(folder).skip(1).any(|folder| Place { folder }.has(marker))
        };
        let tested_above =
            all.iter().any(|found| found.name == "test" && found.folder.is_empty() && found.like.len() != 1);
        if builders::MARKERS.iter().any(is_part) || tested_above {
            continue;
        }
        for mut found in in_place(&place)? {
            let prefix = working(folder).map(|folder| format!("{folder}-")).unwrap_or_default();
            let in_full = |name: &str| {
                format!("{prefix}{name}").replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
            };
            (found.name, found.after) = (in_full(&found.name), found.after.as_deref().map(in_full));
            if all.iter().any(|other| other.name == found.name) {
                found.name = format!("{}-{}", found.name, found.like.first().copied().unwrap_or("more"));
            }
            (found.folder, found.source) = (folder.clone(), join(folder, &found.source));
            all.extend(all.iter().all(|other| other.name != found.name).then_some(found));
        }
    }
    Ok(all)
}

fn in_place(place: &Place) -> Result<Vec<Found>> {
    let mut found = tasks::find(place)?;
    let ctest = builders::ctest(place);
    // A Makefile beside a CMake project is the lesser way to build it.
    found.retain(|task| task.name != "test" || ctest.is_none() || task.like.contains(&"cmake"));
    let (task_count, mut others) = (found.len(), scripts::find(place)?);
    others.extend(ctest.into_iter().chain(builders::find(place)));
    for other in others {
        // A task has the say over whatever it does too, and over everything if that cannot be seen.
        let is_taken = found.iter().take(task_count).any(|task| {
            let overlaps = task.replaces.iter().any(|step| other.replaces.contains(step));
            overlaps
                || (task.name == other.name && other.replaces.is_empty())
                || other.after.as_ref() == Some(&task.name)
        });
        found.extend((!is_taken).then_some(other));
    }
    if place.folder.is_empty()
        && place.has(".pre-commit-config.yaml")
        && !found.iter().any(|task| task.like.contains(&"pre-commit"))
    {
        let hooks = Found::new(
            "pre-commit",
            &["pre-commit", "run", "--color=never", "--files", "{files}"],
            ".pre-commit-config.yaml",
        );
        found.push(Found { fixes: true, reads_everything: true, ..hooks.like("pre-commit", &[]) });
    }
    Ok(found)
}

/// The TOML for `tenter init`.
pub fn propose() -> Result<String> {
    Ok(find()?.iter().map(Found::as_toml).collect::<Vec<_>>().join("\n"))
}
