//! Which files have changed, and what each was before.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::disk::path_text;
use tenter_core::error::{Error, Result};
use tenter_core::lines::Difference;
use tenter_core::project::Project;

use crate::before::Before;
use crate::git::{Git, Side};

#[derive(Debug, Clone)]
pub struct ChangedFile {
    /// Relative to the project.
    pub path: String,
    pub deleted: bool,
}

pub struct ChangeSet {
    project: Project,
    files: Vec<ChangedFile>,
    pub(crate) before: BTreeMap<String, Before>,
}

impl ChangeSet {
    pub(crate) fn new(project: &Project, before: BTreeMap<String, Before>) -> Self {
        let file = |path: &String| {
            let kind = project.root.join(path).symlink_metadata().map(|metadata| metadata.file_type());
            // Links and submodules have no content of their own to check.
            kind.as_ref()
                .map_or(true, |kind| kind.is_file())
                .then(|| ChangedFile { path: path.clone(), deleted: kind.is_err() })
        };
        Self { project: project.clone(), files: before.keys().filter_map(file).collect(), before }
    }

    pub fn empty(project: &Project) -> Self {
        Self::new(project, BTreeMap::new())
    }

    /// Against HEAD or, with a revision, against the point where HEAD left it. Untracked files count.
    pub fn since(project: &Project, revision: Option<&str>) -> Result<Self> {
        let git = Git::of(project)?;
        let base = revision.map_or_else(|| git.head(), |revision| git.fork_point(revision))?;
        let mut before = git.differences(&base, Side::WorkTree)?;
        before.extend(git.untracked()?.into_iter().map(|path| (path, Before::Nothing)));
        Ok(Self::new(project, before))
    }

    pub fn staged(project: &Project) -> Result<Self> {
        let git = Git::of(project)?;
        Ok(Self::new(project, git.differences(&git.head()?, Side::Index)?))
    }

    /// Those of the files whose working copy differs from what is staged.
    pub fn partly_staged(&self) -> Result<Vec<String>> {
        let mut names = Git::of(&self.project)?.unstaged()?;
        names.retain(|name| self.before.contains_key(name));
        Ok(names)
    }

    /// Every file, and every line of it.
    pub fn everything(project: &Project) -> Result<Self> {
        Ok(Self::new(project, all_files(project)?.into_iter().map(|path| (path, Before::Nothing)).collect()))
    }

    pub fn files(&self) -> &[ChangedFile] {
        &self.files
    }

    /// The new and changed lines, counted from 1.
    pub fn lines(&self, path: &str) -> Result<Vec<RangeInclusive<u32>>> {
        let old = match self.before.get(path) {
            None => return Ok(Vec::new()),
            Some(Before::Nothing) => None,
            Some(Before::Commit { revision, path }) => Git::of(&self.project)?.content(revision, path),
            Some(Before::Copy(copy)) => disk::read(copy)?,
        };
        let [old, new] = [old, disk::read(&self.project.root.join(path))?].map(Option::unwrap_or_default);
        let [old, new] = [&old, &new].map(|bytes| String::from_utf8_lossy(bytes));
        let Ok(difference) = Difference::between(&old, &new) else {
            return Ok(vec![1..=new.lines().count() as u32]);
        };
        let range = |lines: Range<usize>| lines.start as u32 + 1..=lines.end as u32;
        Ok(difference.added.into_iter().map(range).collect())
    }

    /// Changes when any of the files does.
    pub fn fingerprint(&self) -> Digest {
        Digest::of_parts(self.files.iter().flat_map(|file| {
            let path = self.project.root.join(&file.path);
            let content = match disk::read(&path) {
                Ok(bytes) => bytes.map(|bytes| Digest::of(bytes).hex()),
                Err(_) => path.metadata().ok().map(|metadata| disk::stamp(&metadata)),
            };
            [file.path.clone(), content.unwrap_or_default()]
        }))
    }
}

/// The project's files, sorted, less those that are ignored.
pub fn all_files(project: &Project) -> Result<Vec<String>> {
    const MOST_OUTSIDE_GIT: usize = 100_000;
    let mut files = match Git::of(project) {
        Ok(git) => git.tracked_and_untracked()?,
        Err(_) => {
            let walk = ignore::WalkBuilder::new(&project.root)
                .hidden(false)
                .require_git(false)
                .parents(false)
                .build();
            let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
            let names =
                files.filter_map(|entry| entry.path().strip_prefix(&project.root).ok().map(path_text));
            names.take(MOST_OUTSIDE_GIT + 1).collect()
        }
    };
    if project.checkout.is_none() && files.len() > MOST_OUTSIDE_GIT {
        let error =
            Error::new(format_args!("{} has more than {MOST_OUTSIDE_GIT} files", project.root.display()));
        return Err(error.hint("Make it a git repository, or list what is not source in a .gitignore."));
    }
    files.retain(|name| project.root.join(name).symlink_metadata().is_ok());
    files.sort();
    files.dedup();
    Ok(files)
}
