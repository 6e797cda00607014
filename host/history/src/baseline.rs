//! How the project stood when an agent session began, so that the user's own work is not laid at its door.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::Result;
use tenter_core::project::Project;
use tenter_core::session::Session;

use crate::before::Before;
use crate::change_set::{ChangeSet, all_files};
use crate::git::{Git, ReflogEntry};

const FORMAT: u32 = 1;
/// Files past these limits are told apart by size and time alone, and count as new in full once changed.
const COPY_FILE_BYTES: u64 = 1 << 20;
const COPY_TOTAL_BYTES: u64 = 16 << 20;
const COPY_FILES: usize = 1000;
/// No session moves HEAD more often than this.
const REFLOG_ENTRIES: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    /// In seconds since 1970. None if nothing is known of the session's start.
    started: Option<i64>,
    /// Entries of the reflog from the starting second itself that were there already.
    earlier_moves: usize,
    pub(crate) head: Option<String>,
    /// What was uncommitted at the start, and what checks have written since.
    pub(crate) not_the_agents: BTreeMap<String, Snapshot>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// None if the file was deleted.
    stamp: Option<String>,
    /// Set if there is a copy.
    digest: Option<Digest>,
}

impl Baseline {
    fn folder_of(session: &Session, root: &Path) -> PathBuf {
        session.folder.join("baselines").join(Digest::of(root.as_os_str().as_encoded_bytes()).short())
    }

    fn stored(folder: &Path) -> Option<Self> {
        let baseline = disk::read_record::<Self>(&folder.join("baseline.json"))
            .filter(|stored| stored.format == FORMAT)?;
        Some(Self { folder: folder.to_owned(), ..baseline })
    }

    /// If the session's start was not seen here, all that is uncommitted counts as the agent's.
    pub fn of(session: &Session, project: &Project) -> Self {
        let folder = Self::folder_of(session, &project.root);
        Self::stored(&folder).unwrap_or_else(|| {
            // The agent may have begun in another worktree.
            let others = folder.parent().and_then(|all| all.read_dir().ok()).into_iter().flatten().flatten();
            let started = others.filter_map(|other| Self::stored(&other.path())?.started).min();
            Self { format: FORMAT, started, folder, ..Self::default() }
        })
    }

    /// Records the present as the start, unless the session has one: it may have been resumed or compacted.
    pub fn record_start(session: &Session, project: &Project) -> Result<()> {
        let mut baseline = Self::of(session, project);
        if baseline.started.is_some() {
            return Ok(());
        }
        let now = jiff::Timestamp::now().as_second();
        baseline.started = Some(now);
        if let Ok(git) = Git::of(project) {
            baseline.head = Some(git.head()?);
            baseline.earlier_moves =
                git.reflog(REFLOG_ENTRIES).iter().filter(|entry| entry.time >= now).count();
        }
        baseline.set_aside(project, uncommitted(project)?)
    }

    /// Sets aside what has changed beyond `touched`, which after a run of checks is their own output.
    pub fn set_aside_output(session: &Session, project: &Project, touched: &ChangeSet) -> Result<()> {
        let mut baseline = Self::of(session, project);
        let mut output = uncommitted(project)?;
        output.retain(|path| !touched.before.contains_key(path) && !baseline.is_as_it_was(path, project));
        if output.is_empty() { Ok(()) } else { baseline.set_aside(project, output) }
    }

    fn set_aside(&mut self, project: &Project, paths: Vec<String>) -> Result<()> {
        let mut copied = 0;
        for (index, path) in paths.into_iter().enumerate() {
            let file = project.root.join(&path);
            let metadata = file.symlink_metadata().ok();
            let size = metadata.as_ref().filter(|file| file.is_file()).map(std::fs::Metadata::len);
            let fits = size.is_some_and(|size| size <= COPY_FILE_BYTES && copied + size <= COPY_TOTAL_BYTES);
            let mut digest = None;
            if fits
                && index < COPY_FILES
                && let Ok(Some(bytes)) = disk::read(&file)
            {
                copied += bytes.len() as u64;
                disk::write_private(&self.folder.join(digest.insert(Digest::of(&bytes)).hex()), &bytes)?;
            }
            self.not_the_agents.insert(path, Snapshot { stamp: metadata.as_ref().map(disk::stamp), digest });
        }
        disk::write_record(&self.folder.join("baseline.json"), self)
    }

    /// Whether this is a file that was set aside, and has not changed since.
    pub(crate) fn is_as_it_was(&self, path: &str, project: &Project) -> bool {
        let (Some(snapshot), file) = (self.not_the_agents.get(path), project.root.join(path)) else {
            return false;
        };
        match snapshot.digest {
            Some(digest) => disk::read(&file).ok().flatten().is_some_and(|bytes| Digest::of(bytes) == digest),
            None => snapshot.stamp == file.symlink_metadata().ok().as_ref().map(disk::stamp),
        }
    }

    /// What the agent's changes to a file are measured against: the user's version, or that of `revision`.
    pub(crate) fn before(&self, path: &str, revision: &str, project: &Project) -> Before {
        match self.not_the_agents.get(path).and_then(|snapshot| snapshot.digest) {
            Some(digest) => Before::Copy(self.folder.join(digest.hex())),
            None if project.checkout.is_some() => {
                Before::Commit { revision: revision.into(), path: path.into() }
            }
            None => Before::Nothing,
        }
    }

    /// The moves of HEAD since the start, oldest first, and where it was before them.
    pub(crate) fn moves_since(&self, git: &Git) -> (Option<String>, Vec<ReflogEntry>) {
        let Some(started) = self.started else { return (None, Vec::new()) };
        let mut entries = git.reflog(REFLOG_ENTRIES);
        let earlier = entries.iter().take_while(|entry| entry.time < started).count() + self.earlier_moves;
        let since = entries.split_off(earlier.min(entries.len()));
        (entries.pop().map(|entry| entry.commit).or(self.head.clone()), since)
    }
}

/// Outside git, that is every file.
fn uncommitted(project: &Project) -> Result<Vec<String>> {
    match project.checkout.is_some() {
        true => Ok(ChangeSet::since(project, None)?.before.into_keys().collect()),
        false => all_files(project),
    }
}
