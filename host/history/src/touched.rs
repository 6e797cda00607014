//! The files that the agent has touched, by any means, since its session began.

use std::collections::{BTreeMap, BTreeSet};

use tenter_core::error::Result;
use tenter_core::project::Project;

use crate::baseline::Baseline;
use crate::before::Before;
use crate::change_set::{ChangeSet, all_files};
use crate::git::{Git, Side};

/// These files, which one call has edited. They are relative to the project, and those outside it are left out.
pub fn by_edit<'a>(
    paths: impl Iterator<Item = &'a str>,
    baseline: &Baseline,
    project: &Project,
) -> ChangeSet {
    let inside = paths.filter(|path| *path != ".." && !path.starts_with("../"));
    ChangeSet::new(
        project,
        inside.map(|path| (path.into(), baseline.before(path, "HEAD", project))).collect(),
    )
}

pub fn since(baseline: &Baseline, project: &Project) -> Result<ChangeSet> {
    let mut touched = match Git::of(project) {
        Ok(git) => {
            let mut touched = ChangeSet::since(project, None)?.before;
            touched.extend(committed(baseline, &git)?);
            touched
        }
        Err(_) => {
            let paths = all_files(project)?.into_iter().chain(baseline.not_the_agents.keys().cloned());
            paths.map(|path| (path, Before::Nothing)).collect()
        }
    };
    touched.retain(|path, _| !baseline.is_as_it_was(path, project));
    for (path, before) in &mut touched {
        if let copy @ Before::Copy(_) = baseline.before(path, "HEAD", project) {
            *before = copy;
        }
    }
    Ok(ChangeSet::new(project, touched))
}

/// The reflog tells commits that were made here from those that a pull, a merge or a switch brought.
fn committed(baseline: &Baseline, git: &Git) -> Result<BTreeMap<String, Before>> {
    let (start, moves) = baseline.moves_since(git);
    let mut steps = Vec::new();
    let mut previous = start.map_or_else(|| git.empty_tree(), Ok)?;
    for (index, entry) in moves.iter().enumerate() {
        let switched_later = || moves[index..].iter().any(|later| later.action.starts_with("checkout:"));
        if makes_a_commit(&entry.action) && (!switched_later() || git.head_contains(&entry.commit)) {
            steps.push((previous, entry.commit.clone()));
        }
        previous = entry.commit.clone();
    }
    // With the reflog switched off, all that is known is where HEAD was.
    if let Some(head) = baseline.head.clone().filter(|_| git.reflog(1).is_empty()) {
        steps.push((head, git.head()?));
    }

    let mut files = BTreeMap::new();
    for (from, to) in steps.iter().rev() {
        files.extend(git.differences(from, Side::Commit(to))?);
    }
    // Work that was undone again leaves nothing to check.
    let revision_of = |before: &Before| match before {
        Before::Commit { revision, .. } => Some(revision.clone()),
        _ => None,
    };
    for revision in files.values().filter_map(revision_of).collect::<BTreeSet<_>>() {
        let still_different = git.differences(&revision, Side::WorkTree)?;
        files.retain(|path, before| {
            revision_of(before).as_ref() != Some(&revision) || still_different.contains_key(path)
        });
    }
    Ok(files)
}

fn makes_a_commit(action: &str) -> bool {
    let kinds = [
        "commit:",
        "commit (initial):",
        "commit (amend):",
        "commit (cherry-pick):",
        "cherry-pick:",
        "revert:",
        "am:",
    ];
    kinds.iter().any(|kind| action.starts_with(kind))
}
