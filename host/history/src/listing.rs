//! Which repositories and files a project has.

use tenter_core::disk::path_text;
use tenter_core::error::{Error, Result};
use tenter_core::project::{Checkout, Project};

use crate::git::{Git, Listing};

const MOST_FILES_OUTSIDE_GIT: usize = 100_000;

/// The project's own repository, then its submodules and any other repository in it that git does not ignore.
pub(crate) fn repositories(project: &Project) -> Result<Vec<(Git, Listing)>> {
    let git = Git::of(project)?;
    let listing = git.listing()?;
    let mut waiting: Vec<_> = listing.nested.iter().cloned().collect();
    let mut all = vec![(git, listing)];
    while let Some(folder) = waiting.pop() {
        // A worktree that is kept inside the project is another session's place of work.
        let top = project.file(folder.trim_end_matches('/'));
        let is_part =
            !top.is_symlink() && Checkout::at(&top).is_some_and(|checkout| !checkout.is_linked_worktree);
        let git = Git::within(project, &folder)?;
        if let Some(listing) = is_part.then(|| git.listing().ok()).flatten() {
            waiting.extend(listing.nested.iter().cloned());
            all.push((git, listing));
        }
    }
    Ok(all)
}

pub(crate) fn files_outside_git(project: &Project) -> Result<Vec<String>> {
    let mut walk = ignore::WalkBuilder::new(&project.root);
    walk.hidden(false).require_git(false).parents(false).filter_entry(|entry| entry.file_name() != ".git");
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let names = files.filter_map(|entry| entry.path().strip_prefix(&project.root).ok().map(path_text));
    let names: Vec<_> = names.take(MOST_FILES_OUTSIDE_GIT + 1).collect();
    if names.len() > MOST_FILES_OUTSIDE_GIT {
        let error = Error::new(format_args!(
            "{} has more than {MOST_FILES_OUTSIDE_GIT} files",
            project.root.display()
        ));
        return Err(error.hint("Make it a git repository, or list what is not source in a .gitignore."));
    }
    Ok(names)
}

/// The project's files, sorted, less those that are ignored. Those that git lists may since have been deleted.
pub fn all_files(project: &Project) -> Result<Vec<String>> {
    let mut files = match project.checkout {
        Some(_) => {
            let listings = repositories(project)?.into_iter().map(|(_, listing)| listing);
            listings.flat_map(|listing| listing.indexed.into_keys().chain(listing.untracked)).collect()
        }
        None => files_outside_git(project)?,
    };
    files.sort();
    Ok(files)
}
