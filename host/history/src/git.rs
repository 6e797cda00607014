//! The questions that tenter asks git. None of them writes to the repository.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Instant, SystemTime};

use tenter_core::disk::path_text;
use tenter_core::error::{Error, Result};
use tenter_core::project::Project;

use crate::before::Before;
use crate::git_process;

pub struct Git<'a> {
    top: &'a Path,
    /// The project's folder within the work tree, with a final slash unless it is empty.
    prefix: String,
}

/// What a commit is compared with.
pub(crate) enum Side<'a> {
    WorkTree,
    Index,
    Commit(&'a str),
}

/// One move of HEAD.
pub(crate) struct ReflogEntry {
    pub commit: String,
    /// In seconds since 1970.
    pub time: i64,
    /// Such as `commit: Fix the totals` or `checkout: moving from main to topic`.
    pub action: String,
}

impl<'a> Git<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        if let Some(checkout) = &project.checkout {
            let below = project.root.strip_prefix(&checkout.top).unwrap_or(Path::new(""));
            let prefix = below.iter().map(|part| format!("{}/", part.display())).collect();
            return Ok(Self { top: &checkout.top, prefix });
        }
        let error = Error::new(format_args!(
            "{} is not in a git repository, so there is nothing to compare with",
            project.root.display()
        ));
        Err(error.hint("Run `git init`, or check everything with `tenter gate --all`."))
    }

    fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.bytes_with(Vec::new(), arguments)
    }

    fn bytes_with(&self, mut options: Vec<OsString>, arguments: &[&str]) -> Result<Vec<u8>> {
        options.extend(arguments.iter().map(OsString::from));
        let started = Instant::now();
        let output = git_process::run(self.top, &options)?;
        tracing::debug!(command = arguments.first(), status = %output.status, took = ?started.elapsed(), "asked git");
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(git_process::failure(&arguments.join(" "), &output))
        }
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.bytes(&["check-ignore", "--", &path_text(path)]).is_ok()
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    /// The project's files among those that `ls-files` gives with these options.
    fn listed(&self, options: &[&str]) -> Result<Vec<String>> {
        let within = format!(":(literal)./{}", self.prefix);
        let names =
            self.text(&[&["ls-files", "-z", "--exclude-standard"], options, &["--", &within]].concat())?;
        Ok(names
            .split_terminator('\0')
            .filter_map(|name| name.strip_prefix(&self.prefix))
            .map(String::from)
            .collect())
    }

    /// Each changed file and, if it was renamed, its earlier name.
    ///
    /// `git diff` would write the index to forget files whose time alone has changed. These commands never write,
    /// and `--numstat` makes them compare the content of such files.
    fn compare(&self, command: &str, operands: &[&str]) -> Result<Vec<(String, Option<String>)>> {
        let relative = format!("--relative={}", self.prefix);
        let options = [
            "--numstat",
            "-z",
            "--find-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=all",
        ];
        let arguments = [&[command, &relative], options.as_slice(), operands, &["--"]].concat();
        let output = self.bytes_with(git_process::without_filters(self.top)?, &arguments)?;
        let output = String::from_utf8_lossy(&output);
        let (mut fields, mut changed) = (output.split_terminator('\0'), Vec::new());
        while let Some(counts_and_name) = fields.next() {
            match counts_and_name.splitn(3, '\t').nth(2).unwrap_or_default() {
                "" => {
                    let (old, new) = (fields.next(), fields.next());
                    changed.extend(new.map(|new| (new.to_owned(), old.map(String::from))));
                }
                name => changed.push((name.to_owned(), None)),
            }
        }
        Ok(changed)
    }

    /// The empty tree before the first commit.
    pub fn head(&self) -> Result<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "HEAD"]).or_else(|_| self.empty_tree())
    }

    pub(crate) fn empty_tree(&self) -> Result<String> {
        self.text(&["hash-object", "-t", "tree", "--stdin"])
    }

    pub(crate) fn fork_point(&self, revision: &str) -> Result<String> {
        self.text(&["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|_| {
            Error::new(format_args!("git knows no revision `{revision}` that shares history with HEAD"))
                .hint("Check the name. In a shallow clone, fetch more history first.")
        })
    }

    pub(crate) fn head_contains(&self, commit: &str) -> bool {
        self.bytes(&["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok()
    }

    /// The files that differ between `base` and `side`.
    pub(crate) fn differences(&self, base: &str, side: Side) -> Result<BTreeMap<String, Before>> {
        let changed = match side {
            Side::WorkTree => self.compare("diff-index", &[base]),
            Side::Index => self.compare("diff-index", &["--cached", base]),
            Side::Commit(commit) => self.compare("diff-tree", &["-r", base, commit]),
        };
        let mut files = BTreeMap::new();
        for (name, earlier_name) in changed? {
            let path = earlier_name.unwrap_or_else(|| name.clone());
            let before = Before::Commit { revision: base.into(), path: path.clone() };
            files.extend([(name, before.clone()), (path, before)]);
        }
        Ok(files)
    }

    pub fn unstaged(&self) -> Result<Vec<String>> {
        Ok(self.compare("diff-files", &[])?.into_iter().map(|(name, _)| name).collect())
    }

    pub(crate) fn untracked(&self) -> Result<Vec<String>> {
        self.listed(&["--others"])
    }

    pub(crate) fn tracked_and_untracked(&self) -> Result<Vec<String>> {
        self.listed(&["--cached", "--others"])
    }

    /// None if the commit has no such file.
    pub fn content(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(&["cat-file", "blob", &format!("{revision}:{}{path}", self.prefix)]).ok()
    }

    /// Whether HEAD's last move was a commit, made at this time or since.
    pub fn committed_at(&self, time: SystemTime) -> bool {
        // A commit's date is taken before its hooks run, and is in whole seconds.
        let earliest = jiff::Timestamp::try_from(time).map_or(i64::MAX, |time| time.as_second() - 1);
        self.reflog(1).pop().is_some_and(|last| last.action.starts_with("commit") && last.time >= earliest)
    }

    /// The latest moves of HEAD, oldest first.
    pub(crate) fn reflog(&self, most: usize) -> Vec<ReflogEntry> {
        let limit = format!("--max-count={most}");
        let arguments = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--no-patch",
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
