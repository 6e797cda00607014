//! The agent's calls that are under way, and that could change the policy's files.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tenter_core::disk;
use tenter_core::error::{BestEffort, Context, Result};
use tenter_core::event::Call;
use tenter_core::project::Project;
use tenter_history::{Git, Reach};
use tenter_runtime::Facts;

use crate::writers::{name_of, reach_of};

/// Git writes its index within this time of the files that it checks out.
const CHECKOUT_TIME: Duration = Duration::from_secs(10);

pub(crate) fn may_change_policy(facts: &Facts) -> bool {
    match reach_of(facts) {
        Some(Reach::Files(_)) => facts.places().iter().any(|place| place.tenters_own),
        Some(Reach::Anything(_)) => true,
        None => false,
    }
}

/// A file named `CALL-POLICY`, which holds the state of git's index when the call began.
pub(super) struct OpenCall {
    file: PathBuf,
    call: String,
    /// Names the copy of the policy that it began under.
    pub policy: String,
}

fn index_time(project: &Project) -> Option<SystemTime> {
    project.checkout.as_ref()?.own.join("index").metadata().ok()?.modified().ok()
}

fn mark_of(index_time: Option<SystemTime>) -> String {
    let since = index_time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    format!("{:040}", since.unwrap_or_default().as_nanos())
}

impl OpenCall {
    pub(crate) fn all_in(folder: &Path) -> Vec<Self> {
        let read = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (call, policy) = name.split_once('-')?;
            Some(Self { file: entry.path(), call: call.into(), policy: policy.into() })
        };
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(read).collect()
    }

    pub(crate) fn begin(folder: &Path, call: &Call, policy: &str, project: &Project) -> Result<()> {
        let path = folder.join(format!("{}-{policy}", name_of(call)));
        // The mark has one length, and truncating a file would cost more than the rest of this.
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        let file =
            open().or_else(|error| disk::create_private_folder(folder).map_or(Err(error), |()| open()));
        let written = file.and_then(|mut file| file.write_all(mark_of(index_time(project)).as_bytes()));
        written.context(format_args!("cannot write {}", path.display()))
    }

    pub(super) fn is(&self, call: &Call) -> bool {
        self.call == name_of(call)
    }

    /// For a call whose end the agent has not reported: whether git has written these files since it began. Git
    /// writes its index last. Each call is asked once, as a later `git add` says nothing about an earlier edit.
    pub(crate) fn git_wrote<'a>(
        &self,
        mut files: impl Iterator<Item = &'a PathBuf>,
        project: &Project,
    ) -> bool {
        let (mark, now) =
            (disk::read_text(&self.file).ok().flatten().unwrap_or_default(), index_time(project));
        let is_just_older = |file: &PathBuf| match file.metadata().and_then(|file| file.modified()) {
            Ok(time) => {
                now.and_then(|now| now.duration_since(time).ok()).is_some_and(|age| age < CHECKOUT_TIME)
            }
            Err(_) => true,
        };
        let is_commit = || now.is_some_and(|now| Git::of(project).is_ok_and(|git| git.committed_at(now)));
        let by_git = !mark.is_empty() && mark != mark_of(now) && files.all(is_just_older) && !is_commit();
        by_git || (!mark.is_empty() && File::create(&self.file).is_err())
    }

    pub(super) fn end(self) {
        // One that stays only makes a later change count as the agent's.
        fs::remove_file(self.file).or_trace("end a call");
    }
}
