//! The packages that the project depended on before the call.

use std::collections::BTreeSet;

use crate::install::Install;
use crate::package::{Ecosystem, Package};
use crate::{cargo, npm, python};

type ReadManifest = fn(&str) -> Vec<Package>;
type ReadLock = fn(&str) -> Option<&str>;

/// Normalised. A file that cannot be read vouches for nothing.
pub fn dependency_names(ecosystem: Ecosystem, install: &Install) -> BTreeSet<String> {
    // An edit must not vouch for what it adds.
    let install = Install { proposed: Vec::new(), ..install.clone() };
    let declared = |files: &[&str], read: ReadManifest| -> Vec<String> {
        let texts = files.iter().flat_map(|file| install.project_files(file).unwrap_or_default());
        texts.flat_map(|text| read(&text)).map(|package| package.name).collect()
    };
    let locked = |files: &[&str], read_line: ReadLock| -> Vec<String> {
        let paths = files.iter().flat_map(|file| install.nearby(file));
        let texts: Vec<String> = paths.filter_map(|path| install.read(&path).ok().flatten()).collect();
        texts.iter().flat_map(|text| text.lines()).filter_map(read_line).map(str::to_owned).collect()
    };
    let names = match ecosystem {
        Ecosystem::Npm => vec![
            declared(&["package.json"], npm::read_manifest),
            locked(&["package-lock.json"], installed_path),
            locked(&["pnpm-lock.yaml", "yarn.lock", "bun.lock"], versioned_name),
        ],
        Ecosystem::Python => vec![
            declared(&["pyproject.toml"], python::read_project),
            declared(&["*requirements*.txt", "requirements/*.txt"], python::read_list),
            locked(&["uv.lock", "poetry.lock"], name_key),
        ],
        Ecosystem::Cargo => {
            vec![declared(&["Cargo.toml"], cargo::read_manifest), locked(&["Cargo.lock"], name_key)]
        }
        // Anyone can write a line in go.mod, but Go adds a checksum only for what it has downloaded.
        Ecosystem::Go => vec![locked(&["go.sum", "go.work.sum"], first_word)],
    };
    names.iter().flatten().map(|name| ecosystem.normalise(name)).collect()
}

/// `"node_modules/a/node_modules/NAME": {`
fn installed_path(line: &str) -> Option<&str> {
    let (_, name) = line.trim_end().strip_suffix("\": {")?.rsplit_once("node_modules/")?;
    Some(name)
}

/// `NAME@1.0.0:` with or without quotes, or Bun's `"key": ["NAME@1.0.0", ...`
fn versioned_name(line: &str) -> Option<&str> {
    let entry = line.split_once(": [\"").map_or(line, |(_, entry)| entry);
    let (name, version) = npm::split_name(entry.trim_start_matches([' ', '"', '\'', '/']));
    (!version.is_empty()).then_some(name)
}

/// `name = "NAME"`
fn name_key(line: &str) -> Option<&str> {
    line.strip_prefix("name = \"")?.strip_suffix('"')
}

fn first_word(line: &str) -> Option<&str> {
    line.split_whitespace().next()
}
