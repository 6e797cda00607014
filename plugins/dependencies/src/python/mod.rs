//! pip, uv, pipx and Poetry: how they name a package, and their manifests.

mod commands;
mod grammars;
mod indexes;

use serde_json::Value;
use tenter_sdk::Result;
use tenter_sdk::shell::Word;

pub use commands::read_command;
pub use indexes::private_names;

use crate::install::{Install, entries, items, strings, table};
use crate::options::{Grammar, grammar};
use crate::package::{Ecosystem, Package};

const INDEX_OPTIONS: &[&str] = &[
    "-i",
    "-f",
    "--index-url",
    "--extra-index-url",
    "--find-links",
    "--index",
    "--default-index",
    "--no-index",
];
const LIST_OPTIONS: &[&str] = &["-r", "--requirement", "--requirements", "--with-requirements"];
const CONSTRAINT_OPTIONS: &[&str] = &["-c", "--constraint", "--constraints"];
/// The options in a requirements file: those of all three lists above.
const REQUIREMENTS_FILE: Grammar = grammar(INDEX_OPTIONS).with_extra_values(&[
    "-r",
    "--requirement",
    "--requirements",
    "--with-requirements",
    "-c",
    "--constraint",
    "--constraints",
]);

/// How many requirements files one call may draw in.
const MOST_LISTS: usize = 50;

/// A PEP 508 requirement, or the `name@version` of Poetry and uvx. None for a path, an archive or a URL.
fn requirement(text: &str) -> Option<Package> {
    let text = text.split(';').next()?.trim();
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter));
    let (name, rest) = text.split_at_checked(end.unwrap_or(text.len()))?;
    let is_archive =
        [".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz"].iter().any(|end| name.ends_with(end));
    let rest = rest.trim_start();
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
    let rest = rest.trim_matches([' ', '\t', '(', ')']);
    if is_archive
        || !name.starts_with(|first: char| first.is_ascii_alphanumeric())
        || rest.contains(['/', ':'])
    {
        return None;
    }
    let specifiers = match rest.strip_prefix('@').map(str::trim) {
        Some("latest") => String::new(),
        Some(version)
            if version.starts_with(|first: char| first.is_ascii_digit() || "^~<>=!*".contains(first)) =>
        {
            from_poetry(version)
        }
        None if rest.is_empty() || rest.starts_with(['=', '<', '>', '!', '~', '^']) => from_poetry(rest),
        _ => return None,
    };
    Some(package(name, &specifiers))
}

fn package(name: &str, specifiers: &str) -> Package {
    Package::new(Ecosystem::Python, &Ecosystem::Python.normalise(name), specifiers)
}

/// Rewrites Poetry's carets, tildes and bare versions as PEP 440, which passes through unchanged.
fn from_poetry(constraint: &str) -> String {
    let clause = |clause: &str| {
        let clause = clause.trim();
        let version = clause.trim_start_matches(['^', '~']).trim();
        let numbers: Vec<u64> = version.split('.').map_while(|part| part.parse().ok()).collect();
        let fixed = match clause.chars().next() {
            None | Some('*') => return None,
            Some('^') => {
                numbers.iter().position(|number| *number != 0).map_or(numbers.len(), |index| index + 1)
            }
            Some('~') if !clause.starts_with("~=") => 2,
            Some('0'..='9') => return Some(format!("=={clause}")),
            Some(_) => return Some(clause.replace(' ', "")),
        };
        let prefix: Vec<String> = numbers.iter().take(fixed).map(u64::to_string).collect();
        Some(format!(">={version},=={}.*", prefix.join(".")))
    };
    let alternative =
        |alternative: &str| alternative.split(',').filter_map(clause).collect::<Vec<_>>().join(",");
    constraint.split("||").map(alternative).collect::<Vec<_>>().join("||")
}

pub fn read_project(text: &str) -> Vec<Package> {
    let project = table(text).unwrap_or_default();
    let mut lists = vec![
        &project["project"]["dependencies"],
        &project["build-system"]["requires"],
        &project["tool"]["uv"]["dev-dependencies"],
    ];
    for groups in [&project["project"]["optional-dependencies"], &project["dependency-groups"]] {
        lists.extend(entries(groups).map(|(_, list)| list));
    }
    let mut packages: Vec<Package> =
        lists.into_iter().flat_map(strings).filter_map(|text| requirement(&text)).collect();
    for (name, entry) in poetry_dependencies(&project) {
        if name != "python" && !has_own_source(entry) {
            let constraint = entry.as_str().or(entry["version"].as_str()).unwrap_or_default();
            packages.push(package(name, &from_poetry(constraint)));
        }
    }
    packages
}

/// A name appears once for each of its constraints.
fn poetry_dependencies(project: &Value) -> Vec<(&String, &Value)> {
    let poetry = &project["tool"]["poetry"];
    let mut tables = vec![&poetry["dependencies"], &poetry["dev-dependencies"]];
    tables.extend(entries(&poetry["group"]).map(|(_, group)| &group["dependencies"]));
    let declared = tables.into_iter().flat_map(entries);
    declared.flat_map(|(name, entry)| items(entry).iter().map(move |entry| (name, entry))).collect()
}

fn has_own_source(entry: &Value) -> bool {
    ["git", "path", "url", "file"].iter().any(|key| !entry[*key].is_null())
        || entry["source"].as_str().is_some_and(|source| !source.eq_ignore_ascii_case("pypi"))
}

/// What a requirements file holds.
#[derive(Default)]
struct List {
    packages: Vec<Package>,
    indexes: Vec<String>,
    included: Vec<String>,
    constraints: Vec<String>,
}

fn parse_list(text: &str) -> List {
    let mut list = List::default();
    for line in text.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
        let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        if words.first().is_some_and(|first| first.starts_with('-')) {
            let words: Vec<Word> =
                words.iter().map(|word| Word::literal(word.trim_matches(['"', '\'']))).collect();
            let options = REQUIREMENTS_FILE.parse(&words);
            list.indexes.extend(options.texts(INDEX_OPTIONS));
            list.included.extend(options.texts(LIST_OPTIONS));
            list.constraints.extend(options.texts(CONSTRAINT_OPTIONS));
        } else {
            let words: Vec<&str> = words.into_iter().take_while(|word| !word.starts_with("--")).collect();
            list.packages.extend(requirement(&words.join(" ")));
        }
    }
    list
}

/// The packages of a list and of the files that it includes, narrowed by its constraints files. The indexes
/// that any of them names are noted in `install`.
fn expand(list: List, install: &mut Install) -> Result<Vec<Package>> {
    let mut packages: Vec<Package> = Vec::new();
    let mut constraints: Vec<Package> = Vec::new();
    let mut seen = Vec::new();
    let mut pending = vec![(list, install.folder.clone(), false)];
    while let Some((list, folder, constrains)) = pending.pop() {
        install.registries.extend(list.indexes);
        let target = if constrains { &mut constraints } else { &mut packages };
        target.extend(list.packages);
        let included = list.included.into_iter().map(|path| (path, constrains));
        for (path, constrains) in included.chain(list.constraints.into_iter().map(|path| (path, true))) {
            if path.contains("://") {
                if constrains {
                    continue;
                }
                return Err("a requirements file at a URL cannot be read".into());
            }
            let path = tenter_sdk::paths::resolve(&path, Some(&folder)).path;
            if seen.contains(&path) {
                continue;
            }
            if seen.len() == MOST_LISTS {
                return Err(format!("it includes more than {MOST_LISTS} requirements files").into());
            }
            if let Some(text) = install.read(&path)? {
                let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                pending.push((parse_list(&text), folder.to_owned(), constrains));
            }
            seen.push(path);
        }
    }
    for package in &mut packages {
        let narrowing = constraints.iter().filter(|constraint| constraint.name == package.name);
        let mut parts = vec![package.requirement.as_str()];
        parts.extend(narrowing.map(|constraint| constraint.requirement.as_str()));
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        package.requirement = parts.join(",");
    }
    Ok(packages)
}

/// The packages that a requirements file itself names.
pub fn read_list(text: &str) -> Vec<Package> {
    parse_list(text).packages
}

/// The packages of an edited requirements file. Those in the files that it includes are not new.
pub fn read_edited_list(text: &str, install: &mut Install) -> Result<Vec<Package>> {
    let mut list = parse_list(text);
    let included = std::mem::take(&mut list.included);
    list.constraints.extend(included);
    expand(list, install)
}
