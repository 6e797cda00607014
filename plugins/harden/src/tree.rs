//! The copy of the project in the scratch folder. Folders are project-relative, and the root is "".

use std::collections::BTreeSet;
use std::fs;

use tenter_sdk::process::Command;
use tenter_sdk::{files, paths};

use crate::budget::Budget;
use crate::problem::{Problem, Step};

/// An ignored file above this size is a dump or a binary rather than generated code.
const LARGEST_IGNORED_FILE: u64 = 50 << 20;

pub struct Tree {
    pub files: BTreeSet<String>,
    scratch: String,
    archives: Vec<&'static str>,
}

impl Tree {
    /// Copies the files that git sees, the ignored ones that sit among them, and the `extra` paths.
    pub fn copy(extra: &[String], budget: Budget) -> Step<Self> {
        let project = paths::project();
        let resolve = |path: &str| paths::resolve(path, Some(project.as_str()));
        let mut entries = files::find("**")?;
        entries.extend(ignored_files(budget)?);
        entries.retain(|path| !is_installed_or_cached(path));
        for path in extra {
            if path.starts_with('/') || path.split('/').any(|part| part == "..") || !resolve(path).exists() {
                return Err(format!(
                    "`{path}`, in `copy` under [settings.harden], is not a path in the project."
                )
                .into());
            }
            entries.push(path.trim_end_matches('/').to_owned());
        }

        // A link to a file becomes a file, or an engine that rewrites it could reach the working tree. In
        // one archive with its target, tar would make the two a hard link.
        let (mut plain, mut links, mut folders) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for path in entries {
            let place = resolve(&path);
            match place.kind.as_str() {
                "file" if place.real == place.path => plain.insert(path),
                "file" => links.insert(path),
                "folder" => folders.insert(path),
                _ => continue,
            };
        }
        let mut archives = Vec::new();
        for (archive, packer, members) in
            [("folders", "pack", &folders), ("files", "pack", &plain), ("links", "pack-link-targets", &links)]
        {
            if !members.is_empty() {
                let list: Vec<String> = members.iter().map(|path| format!("./{path}\0")).collect();
                let pack = Command::new(packer).slot("archive", [archive]).input(list.concat());
                budget.require(pack, "copy the project")?;
                archives.push(archive);
            }
        }
        plain.append(&mut links);
        let tree = Self { files: plain, scratch: files::scratch()?, archives };
        fs::create_dir_all(tree.path(""))?;
        tree.restore()?;
        Ok(tree)
    }

    /// Undoes what a killed engine left in the copy. Later results depend on it, so it has no deadline.
    pub fn restore(&self) -> Step<()> {
        for archive in &self.archives {
            let output = Command::new("unpack").slot("archive", [*archive]).run()?;
            if !output.success() {
                return Err(Problem::failed("copy the project", &output.text()));
            }
        }
        Ok(())
    }

    /// The absolute path of a project file or folder in the copy.
    pub fn path(&self, path: &str) -> String {
        self.beside(&join("tree", path))
    }

    /// The absolute path of a working file in the scratch folder.
    pub fn beside(&self, name: &str) -> String {
        join(&self.scratch, name)
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.files.contains(&join(folder, name))
    }

    pub fn read(&self, path: &str) -> Step<Vec<u8>> {
        Ok(files::read(&self.path(path))?.ok_or_else(|| format!("{path} is missing from the copy."))?)
    }

    pub fn text(&self, path: &str) -> Step<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).into_owned())
    }
}

/// Such as generated code and compiled extensions. Wholly ignored folders are left out.
fn ignored_files(budget: Budget) -> Step<Vec<String>> {
    let listing =
        budget.require(Command::new("ignored-files"), "list the files that git ignores")?.stdout_text();
    let is_large = |path: &str| fs::metadata(path).is_ok_and(|file| file.len() > LARGEST_IGNORED_FILE);
    let wanted = listing.split_terminator('\0').filter(|path| !path.ends_with('/') && !is_large(path));
    Ok(wanted.map(String::from).collect())
}

/// Left out of the copy even where git does not ignore it.
pub fn is_installed_or_cached(path: &str) -> bool {
    path.split('/').any(|part| ["node_modules", "__pycache__", ".venv", "site-packages"].contains(&part))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// The folder and the file name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `path` from `folder`, if it is under that.
pub fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// The folders that hold a file, from the nearest to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(move |(end, _)| &path[..end]).chain([""])
}

/// A folder as people and the host spell it.
pub fn shown(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}
