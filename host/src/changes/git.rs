//! The questions that tenter asks git. None of them writes to the repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use super::Before;
use crate::error::{Context, Error, Result};
use crate::project::Project;

pub(super) struct Git<'a> {
    root: &'a Path,
}

/// One move of HEAD.
pub(super) struct ReflogEntry {
    pub commit: String,
    /// In seconds since 1970.
    pub time: i64,
    /// Such as `commit: Fix the totals` or `checkout: moving from main to topic`.
    pub action: String,
}

pub(crate) fn is_ignored(project: &Project, path: &Path) -> bool {
    Git::of(project).and_then(|git| git.bytes(&["check-ignore", "--", &path.to_string_lossy()])).is_ok()
}

impl<'a> Git<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        if project.in_git {
            return Ok(Self { root: &project.root });
        }
        let error = Error::new(format_args!(
            "{} is not in a git repository, so there is nothing to compare with",
            project.root.display()
        ));
        Err(error.hint("Run `git init`, or check everything with `tenter gate --all`."))
    }

    fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.arg("--no-optional-locks").args(arguments).current_dir(self.root).stdin(Stdio::null());
        let output = command.output().context("cannot run git")?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Error::new(format_args!(
            "`git {}` failed: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        )))
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    fn names(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.text(arguments)?.split_terminator('\0').map(String::from).collect())
    }

    /// The empty tree before the first commit.
    pub fn head(&self) -> Result<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "HEAD"]).or_else(|_| self.empty_tree())
    }

    pub fn empty_tree(&self) -> Result<String> {
        self.text(&["hash-object", "-t", "tree", "--stdin"])
    }

    pub fn fork_point(&self, revision: &str) -> Result<String> {
        self.text(&["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|_| {
            Error::new(format_args!("git knows no revision `{revision}` that shares history with HEAD"))
                .hint("Check the name. In a shallow clone, fetch more history first.")
        })
    }

    pub fn head_contains(&self, commit: &str) -> bool {
        self.bytes(&["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok()
    }

    /// The files that differ from `base`: in the working tree, or in what `other` names.
    pub fn differences(&self, base: &str, other: &[&str]) -> Result<BTreeMap<String, Before>> {
        let arguments =
            [&["diff", "--name-status", "-z", "--relative", "--find-renames", base], other, &["--"]].concat();
        let mut fields = self.names(&arguments)?.into_iter();
        let mut files = BTreeMap::new();
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            let before = Before::Commit { revision: base.into(), path: path.clone() };
            if status.starts_with(['R', 'C']) {
                files.extend(fields.next().map(|renamed| (renamed, before.clone())));
            }
            files.insert(path, before);
        }
        Ok(files)
    }

    pub fn unstaged(&self) -> Result<Vec<String>> {
        self.names(&["diff", "--name-only", "-z", "--relative"])
    }

    pub fn untracked(&self) -> Result<Vec<String>> {
        self.names(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    pub fn tracked_and_untracked(&self) -> Result<Vec<String>> {
        self.names(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }

    /// None if the commit has no such file.
    pub fn content(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(&["cat-file", "blob", &format!("{revision}:./{path}")]).ok()
    }

    /// The latest moves of HEAD, oldest first.
    pub fn reflog(&self, most: usize) -> Vec<ReflogEntry> {
        let limit = format!("--max-count={most}");
        let arguments = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--date=unix",
            "--format=%H %gd %gs",
            &limit,
            "HEAD",
            "--",
        ];
        let entry = |line: &str| {
            let (commit, rest) = line.split_once(" HEAD@{")?;
            let (time, action) = rest.split_once('}')?;
            Some(ReflogEntry {
                commit: commit.into(),
                time: time.parse().ok()?,
                action: action.trim().into(),
            })
        };
        self.text(&arguments).unwrap_or_default().lines().rev().filter_map(entry).collect()
    }
}
