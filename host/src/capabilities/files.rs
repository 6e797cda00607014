//! Reading and writing files. A path must be granted both by its name and by where its links lead, and what
//! was granted is then opened with no link followed.

use std::env;
use std::path::{Path, PathBuf};

use super::{Permissions, Sandbox};
use crate::disk::{expand_home, normalise, path_text};
use crate::grants::Capability;
use crate::patterns::Pattern;
use crate::project_files::is_private;
use crate::{changes, handles, wit};

impl Sandbox {
    /// Where a guest's path leads, once `check` has passed its name and its target outside the scratch folder.
    fn reach(
        &self,
        path: &str,
        check: impl Fn(&Path, &str) -> Result<(), String>,
    ) -> Result<PathBuf, String> {
        let (named, real) = self.name_and_target(path);
        let in_scratch =
            |path: &Path| self.scratch.as_ref().is_some_and(|scratch| path.starts_with(scratch.path()));
        if !in_scratch(&named) {
            check(&named, "")?;
        }
        if real != named && !in_scratch(&real) {
            check(&real, &format!(", where {path} leads"))?;
        }
        Ok(real)
    }

    pub(super) fn name_and_target(&self, path: &str) -> (PathBuf, PathBuf) {
        let joined =
            self.facts.workspace.project.root.join(expand_home(path, &self.facts.workspace.folders.home));
        (normalise(&joined), self.facts.real(&joined))
    }
}

/// The paths that an entry such as `~/.kube/config`, `$KUBECONFIG` or `$GOPATH/pkg` names.
pub(super) fn outside_paths(entry: &str, home: &Path) -> Vec<PathBuf> {
    let Some(rest) = entry.strip_prefix('$') else { return vec![expand_home(entry, home)] };
    let (variable, below) = rest.split_once('/').unwrap_or((rest, ""));
    let value = env::var_os(variable).unwrap_or_default();
    env::split_paths(&value)
        .filter(|path| path.is_absolute())
        .map(|path| normalise(&path.join(below)))
        .collect()
}

impl Permissions<'_> {
    fn in_project(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.facts.workspace.project.root).ok().map(path_text)
    }

    fn reads(&self, capability: &Capability, path: &Path) -> bool {
        match capability {
            Capability::Read(files) => self.in_project(path).is_some_and(|relative| files.include(&relative)),
            // The user named this file, and may keep it behind a link.
            Capability::ReadOutside(entry) => outside_paths(entry, &self.facts.workspace.folders.home)
                .iter()
                .any(|file| file == path || self.facts.real(file) == path),
            _ => false,
        }
    }

    fn check_read(&self, path: &Path, how: &str) -> Result<(), String> {
        let shown = self.in_project(path).unwrap_or_else(|| path_text(path));
        self.require(&format!("read {shown}{how}"), &format!("`read = [{shown:?}]`"), |had| {
            self.reads(had, path)
        })?;
        self.check_private(path, how)
    }

    /// Whether the plugin came with the project, and the user has not yet said yes to it.
    pub(super) fn is_stranger(&self) -> bool {
        self.find(&self.plugin.details().pending, |had| (*had == Capability::ReadPrivate).then_some(()))
            .is_some()
    }

    pub(super) fn check_private(&self, path: &Path, how: &str) -> Result<(), String> {
        match self.in_project(path).filter(|relative| self.is_stranger() && is_private(Path::new(relative))) {
            Some(relative) => Err(self.defer(&format!("read {relative}{how}"))),
            None => Ok(()),
        }
    }

    fn check_write(&self, path: &Path, how: &str) -> Result<(), String> {
        let Some(relative) = self.in_project(path) else {
            return Err(self.refuse(&format!("write {}{how}: it is outside the project", path.display())));
        };
        if self.facts.is_own(path) || relative.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(self.refuse(&format!(
                "write {relative}{how}: no plugin may change git's or tenter's own files"
            )));
        }
        let writes = |had: &Capability| matches!(had, Capability::Write(files) if files.include(&relative));
        self.require(&format!("write {relative}{how}"), &format!("`write = [{relative:?}]`"), writes)
    }
}

impl wit::files::Host for Sandbox {
    fn read(&mut self, path: String) -> Result<Option<Vec<u8>>, String> {
        let file = self.reach(&path, |path, how| self.permissions().check_read(path, how))?;
        Ok(handles::read(&file)?)
    }

    fn write(&mut self, path: String, content: Vec<u8>) -> Result<(), String> {
        let file = self.reach(&path, |path, how| self.permissions().check_write(path, how))?;
        if std::time::Instant::now() > self.deadline {
            return Err("the plugin's time is up".into());
        }
        Ok(handles::write(&file, &content)?)
    }

    fn find(&mut self, glob: String) -> Result<Vec<String>, String> {
        let (glob, permissions) = (Pattern::parse(&glob)?, self.permissions());
        let root = &self.facts.workspace.project.root;
        let readable = |path: &Path| permissions.has(|capability| permissions.reads(capability, path));
        let mut found = changes::all_files(&self.facts.workspace.project)?;
        found.retain(|name| {
            let path = root.join(name);
            glob.matches(name) && readable(&path) && readable(&self.facts.real(&path)) && path.is_file()
        });
        Ok(found)
    }

    fn scratch(&mut self) -> Result<String, String> {
        Ok(path_text(&self.scratch_folder()?))
    }
}
