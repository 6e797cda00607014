//! Committed copies of the files that are needed in two places.
//!
//! A packaged crate holds only its own folder, and a Windows checkout turns a link into a text file. The copies
//! are committed so that a clean clone installs without running anything first.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Each place that holds only copies, with the files or folders that fill it. `.gitattributes` lists them too.
const STAGED: &[Place] = &[
    Place { path: "host/runtime/wit", sources: &[("wit", "")] },
    Place { path: "sdk-guest/rust/wit", sources: &[("wit", "")] },
    Place {
        path: "sdk-guest/staged/rust",
        sources: &[
            ("sdk-guest/rust/Cargo.toml", "Cargo.toml.in"),
            ("sdk-guest/rust/src", "src"),
            ("wit", "wit"),
        ],
    },
    Place { path: "plugins/examples/c/plugin.toml", sources: EXAMPLE_MANIFEST },
    Place { path: "plugins/examples/c/tests", sources: EXAMPLE_TESTS },
    Place { path: "plugins/examples/python/plugin.toml", sources: EXAMPLE_MANIFEST },
    Place { path: "plugins/examples/python/tests", sources: EXAMPLE_TESTS },
    Place { path: "plugins/examples/rust/plugin.toml", sources: EXAMPLE_MANIFEST },
    Place { path: "plugins/examples/rust/tests", sources: EXAMPLE_TESTS },
    Place { path: "plugins/examples/ts/plugin.toml", sources: EXAMPLE_MANIFEST },
    Place { path: "plugins/examples/ts/tests", sources: EXAMPLE_TESTS },
];
const EXAMPLE_MANIFEST: &[(&str, &str)] = &[("plugins/examples/shared/plugin.toml", "")];
const EXAMPLE_TESTS: &[(&str, &str)] = &[("plugins/examples/shared/tests", "")];

struct Place {
    path: &'static str,
    /// A source, and its name in the place. An empty name stands for the place itself.
    sources: &'static [(&'static str, &'static str)],
}

/// Paths here are relative to the repository.
#[derive(Debug, PartialEq)]
enum Fault {
    Stray(PathBuf),
    Outdated { copy: PathBuf, source: PathBuf },
}

pub fn update(root: &Path) -> Result<()> {
    STAGED.iter().try_for_each(|place| place.update(root))
}

pub fn problems(root: &Path) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for place in STAGED {
        problems.extend(place.faults(root)?.iter().map(Fault::describe));
    }
    for link in committed_links(root)? {
        problems
            .push(format!("{link} is a link, which a Windows checkout breaks. Depend on it, or stage it."));
    }
    Ok(problems)
}

impl Fault {
    fn describe(&self) -> String {
        match self {
            Self::Stray(file) => {
                format!("{} is not a copy of anything. Run `cargo xtask stage`.", file.display())
            }
            Self::Outdated { copy, source } => format!(
                "{} is missing or differs from {}. Make any edit in the latter, and run `cargo xtask stage`.",
                copy.display(),
                source.display()
            ),
        }
    }
}

impl Place {
    fn update(&self, root: &Path) -> Result<()> {
        for fault in self.faults(root)? {
            match fault {
                Fault::Stray(file) => {
                    fs::remove_file(root.join(&file))
                        .with_context(|| format!("cannot remove {}", file.display()))?;
                }
                Fault::Outdated { copy, source } => {
                    copy_file(&root.join(source), &root.join(&copy))
                        .with_context(|| format!("cannot write {}", copy.display()))?;
                }
            }
        }
        Ok(())
    }

    /// Strays come first, so that a link is removed before anything is written through it.
    fn faults(&self, root: &Path) -> Result<Vec<Fault>> {
        let wanted = self.sources_by_copy(root)?;
        let (present, strays): (BTreeSet<PathBuf>, BTreeSet<PathBuf>) = files_at(root, Path::new(self.path))?
            .into_iter()
            .partition(|file| wanted.contains_key(file) && !root.join(file).is_symlink());

        let mut faults: Vec<Fault> = strays.into_iter().map(Fault::Stray).collect();
        for (copy, source) in wanted {
            if !present.contains(&copy) || read(&root.join(&copy))? != read(&root.join(&source))? {
                faults.push(Fault::Outdated { copy, source });
            }
        }
        Ok(faults)
    }

    fn sources_by_copy(&self, root: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let mut sources = BTreeMap::new();
        for &(source, name) in self.sources {
            let files = files_at(root, Path::new(source))?;
            ensure!(!files.is_empty(), "{source} is missing, and {} is copied from it", self.path);
            for file in files {
                let copy = Path::new(self.path).join(name).join(file.strip_prefix(source)?);
                // Joining an empty name leaves a final slash, which the components do not have.
                let copy: PathBuf = copy.components().collect();
                sources.insert(copy, file);
            }
        }
        Ok(sources)
    }
}

/// The path itself, or every file under it if it is a folder. Links count as files.
fn files_at(root: &Path, path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(metadata) = root.join(path).symlink_metadata() else { return Ok(Vec::new()) };
    if !metadata.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(path)).with_context(|| format!("cannot list {}", path.display()))? {
        files.extend(files_at(root, &path.join(entry?.file_name()))?);
    }
    Ok(files)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

/// Not `fs::copy`, which on some systems keeps the source's time, so that cargo would miss the change.
fn copy_file(source: &Path, copy: &Path) -> Result<()> {
    if let Some(folder) = copy.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(fs::write(copy, read(source)?)?)
}

/// Asks git, because a checkout without links shows them as plain files.
fn committed_links(root: &Path) -> Result<Vec<String>> {
    const LINK_MODE: &str = "120000 ";
    let git = Command::new("git").args(["ls-files", "--stage", "-z"]).current_dir(root).output();
    let git = git.context("cannot run git")?;
    ensure!(git.status.success(), "git ls-files failed: {}", String::from_utf8_lossy(&git.stderr));
    let listing = String::from_utf8_lossy(&git.stdout);
    let links = listing.split('\0').filter_map(|entry| entry.strip_prefix(LINK_MODE)?.split_once('\t'));
    Ok(links.map(|(_, path)| path.to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch::folder_with;

    const FOLDER: Place = Place { path: "copy", sources: &[("source", ""), ("single", "renamed")] };

    fn outdated(copy: &str, source: &str) -> Fault {
        Fault::Outdated { copy: copy.into(), source: source.into() }
    }

    #[test]
    fn missing_different_and_stray_files_are_found_and_mended() {
        let root = folder_with(&[
            ("single", "new"),
            ("source/deep/missing", "text"),
            ("source/same", "text"),
            ("copy/renamed", "old"),
            ("copy/same", "text"),
            ("copy/stray", "text"),
        ]);
        let expected = [
            Fault::Stray("copy/stray".into()),
            outdated("copy/deep/missing", "source/deep/missing"),
            outdated("copy/renamed", "single"),
        ];
        assert_eq!(FOLDER.faults(root.path()).unwrap(), expected);
        FOLDER.update(root.path()).unwrap();
        assert!(FOLDER.faults(root.path()).unwrap().is_empty());
    }

    #[test]
    fn a_missing_source_is_an_error_and_its_copies_stay() {
        let root = folder_with(&[("copy/kept", "text")]);
        assert!(FOLDER.update(root.path()).is_err());
        assert!(root.path().join("copy/kept").exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_reported_and_becomes_a_copy() {
        let root = folder_with(&[("source", "text")]);
        std::os::unix::fs::symlink("source", root.path().join("copy")).unwrap();
        for arguments in [["init", "--quiet"], ["add", "--all"]] {
            assert!(Command::new("git").args(arguments).current_dir(root.path()).status().unwrap().success());
        }
        assert_eq!(committed_links(root.path()).unwrap(), ["copy"]);

        Place { path: "copy", sources: &[("source", "")] }.update(root.path()).unwrap();
        assert!(!root.path().join("copy").is_symlink());
        assert_eq!(read(&root.path().join("copy")).unwrap(), b"text");
    }
}
