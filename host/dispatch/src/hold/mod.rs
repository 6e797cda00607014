//! A policy that the agent's own call took away or loosened stays in force for that agent session.
//!
//! Before a call that can write, the policy's files are copied. If they differ when the call ends, the copy is
//! resolved beside the present policy from then on. A file that changes between calls is the user's doing, and
//! its copy is dropped.

mod calls;
mod copies;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use calls::OpenCall;
use copies::PolicyCopy;
use serde::{Deserialize, Serialize};
use tenter_core::digest::Digest;
use tenter_core::error::Result;
use tenter_core::event::{Event, EventKind};
use tenter_core::project::Project;
use tenter_core::{disk, locks};
use tenter_policy::{Options, Owner, Policy, Workspace};
use tenter_runtime::Occasion;

const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// Oldest first, each with only the files that the agent has changed since.
    earlier: Vec<PolicyCopy>,
    /// Those files as the agent left them.
    left: BTreeMap<PathBuf, Option<Digest>>,
}

pub(crate) struct Hold {
    folder: PathBuf,
    /// The files of the policy in force. None if it cannot be resolved.
    present: Option<(String, PolicyCopy)>,
}

fn digest_of(file: &Path) -> Option<Digest> {
    Digest::of_file(file).unwrap_or_default()
}

impl Hold {
    /// None outside an agent session.
    pub(crate) fn of(event: &Event, Workspace { project, folders, policy, .. }: &Workspace) -> Option<Self> {
        // Not by the project, which changes when its config goes.
        let repository = project.checkout.as_ref().map(|checkout| &checkout.shared);
        let place = event.start_folder.as_ref().or(repository).unwrap_or(&event.folder);
        let name =
            Digest::of_parts([event.session.as_ref()?.as_bytes(), place.as_os_str().as_encoded_bytes()]);
        Some(Self {
            folder: folders.sessions().join(format!("policy-{}", name.short())),
            present: policy
                .fingerprint
                .map(|fingerprint| (fingerprint.short(), PolicyCopy::of(project, policy))),
        })
    }

    fn calls_folder(&self) -> PathBuf {
        self.folder.join("calls")
    }

    fn copy_file(&self, policy: &str) -> PathBuf {
        self.folder.join(format!("copy-{FORMAT}-{policy}.json"))
    }

    /// For a call that is about to run.
    pub(crate) fn begin(&self, occasion: &Occasion) -> Result<()> {
        let (Some(call), Some((name, copy))) = (&occasion.event().call, &self.present) else { return Ok(()) };
        if !calls::may_change_policy(&occasion.facts) {
            return Ok(());
        }
        let Workspace { project, folders, policy, .. } = &*occasion.workspace;
        if !self.copy_file(name).exists() {
            copies::keep_plugins(policy, folders)?;
            disk::write_record(&self.copy_file(name), copy)?;
        }
        OpenCall::begin(&self.calls_folder(), call, name, project)
    }

    /// Checks run the agent's code, such as its tests, so what changes meanwhile is the agent's doing too.
    pub(crate) fn after_checks(&self, project: &Project) -> Result<()> {
        let changed = self.present.clone().map(|(_, copy)| copy.cut_to_changes());
        match changed.filter(|copy| !copy.texts.is_empty()) {
            Some(copy) => self.update(|record| record.add(vec![copy], project)).1,
            None => Ok(()),
        }
    }

    /// Adds to the workspace what stays in force, and gives what the user should hear of that.
    pub(crate) fn apply(
        &mut self,
        event: &Event,
        workspace: &mut Workspace,
        options: &Options,
    ) -> Vec<String> {
        let by_agent = self.changes_by_agent(event, &workspace.project);
        if by_agent.is_empty() && !self.record_file().exists() {
            return Vec::new();
        }
        let (mut notices, saved) = self.update(|record| {
            record.add(by_agent, &workspace.project);
            record.drop_what_the_user_changed(&workspace.project);
            record.enforce(workspace, options)
        });
        // A later call can change a file that only the held policy still names.
        if let Some(((name, copy), fingerprint)) = self.present.as_mut().zip(workspace.policy.fingerprint) {
            (*name, copy.texts) = (fingerprint.short(), workspace.policy.inputs.texts.clone());
        }
        notices.extend(
            saved.err().map(|error| format!("tenter cannot keep that policy for later calls: {error}")),
        );
        notices
    }

    /// The policies that open calls have changed. Ends the calls that this event shows to be over.
    fn changes_by_agent(&self, event: &Event, project: &Project) -> Vec<PolicyCopy> {
        let turn_is_over = matches!(event.kind, EventKind::Stop | EventKind::Prompt) && !event.in_subagent;
        let mut changed = Vec::new();
        for open in OpenCall::all_in(&self.calls_folder()) {
            let same_call = event.call.as_ref().filter(|call| open.is(call));
            let has_returned = same_call.is_some() && event.kind != EventKind::BeforeTool;
            let is_outdated = self.present.as_ref().is_none_or(|(name, _)| *name != open.policy);
            let copy =
                is_outdated.then(|| disk::read_record::<PolicyCopy>(&self.copy_file(&open.policy))).flatten();
            let copy = copy.map(PolicyCopy::cut_to_changes).filter(|copy| {
                let differs = !copy.texts.is_empty() || copy.is_from_elsewhere(project);
                differs && (has_returned || open.git_wrote(copy.texts.keys(), project))
            });
            let is_over = same_call.is_some_and(|call| !call.in_background || !has_returned);
            if copy.is_some() || is_over || turn_is_over {
                open.end();
            }
            changed.extend(copy);
        }
        changed
    }

    fn record_file(&self) -> PathBuf {
        self.folder.join("held.json")
    }

    /// The change is made even if it cannot be saved.
    fn update<T>(&self, change: impl FnOnce(&mut Record) -> T) -> (T, Result<()>) {
        let file = self.record_file();
        let lock = locks::lock(&file.with_extension("lock"));
        let stored = disk::read_record(&file).filter(|record: &Record| record.format == FORMAT);
        let mut record = stored.clone().unwrap_or(Record { format: FORMAT, ..Record::default() });
        let result = change(&mut record);
        let saved = match record.earlier.is_empty() {
            true if file.exists() => {
                tenter_core::handles::remove(&disk::real_path(&file), &disk::real_path(&self.folder))
            }
            false if stored.as_ref() != Some(&record) => disk::write_record(&file, &record),
            _ => Ok(()),
        };
        drop(lock);
        (result, saved)
    }
}

impl Record {
    fn add(&mut self, by_agent: Vec<PolicyCopy>, project: &Project) {
        for copy in by_agent {
            for (path, text) in &copy.texts {
                for older in &mut self.earlier {
                    older.texts.entry(path.clone()).or_insert_with(|| text.clone());
                }
            }
            let moved_to = copy.is_from_elsewhere(project).then(|| project.config_file());
            self.left.extend(
                copy.texts.keys().cloned().chain(moved_to).map(|path| (path.clone(), digest_of(&path))),
            );
            if !self.earlier.contains(&copy) {
                self.earlier.push(copy);
            }
        }
    }

    fn drop_what_the_user_changed(&mut self, project: &Project) {
        for (path, _) in self.left.extract_if(.., |path, digest| digest_of(path) != *digest) {
            self.earlier.retain_mut(|copy| {
                let is_kept_here = copy.texts.remove(&path).is_some();
                is_kept_here || !(copy.is_from_elsewhere(project) && path == project.config_file())
            });
        }
    }

    fn enforce(&mut self, workspace: &mut Workspace, options: &Options) -> Vec<String> {
        let (present, mut retained, mut files) = (workspace.project.clone(), Vec::new(), Vec::new());
        let (folders, mut notices) = (workspace.folders.clone(), Vec::new());
        self.earlier.retain(|copy| {
            let project = copy.project(&present);
            let policy = match Policy::with_stand_ins(copy.texts.clone(), &project, &folders, options) {
                Ok(policy) => policy,
                // It resolved once, so the user has changed a file that it names.
                Err(error) => {
                    notices
                        .push(format!("tenter: the policy held for this session no longer applies: {error}"));
                    return true;
                }
            };
            let names = workspace.policy.retain(policy, Owner::Project(&project, &folders), options.catalog);
            if !names.is_empty() {
                files.extend(copy.texts.keys().map(|path| disk::relative_path(&project.config_folder, path)));
                files.extend(copy.texts.is_empty().then(|| disk::path_text(&present.config_file())));
                workspace.project =
                    Project { config_folder: workspace.project.config_folder.clone(), ..project };
            }
            retained.extend(names.iter().cloned());
            !names.is_empty()
        });
        let [plugins, files] = [retained, files].map(|mut names| {
            names.sort();
            names.dedup();
            names.join(", ")
        });
        notices.extend((!plugins.is_empty()).then(|| {
            format!(
                "tenter: the agent's call changed or removed {files}. What that took away or loosened ({plugins}) \
                 stays in force for this session. Your own edit of the file applies at once, as does a new session."
            )
        }));
        notices
    }
}
