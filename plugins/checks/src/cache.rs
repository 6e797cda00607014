//! Remembers that the tools had nothing to say about an edit.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Result, files, paths, process, settings};

use crate::folders::{ancestors, join, matching, parent, working};
use crate::plan::Job;
use crate::settings::Language;

pub struct CleanResult<'a> {
    key: String,
    paths: &'a [String],
    /// Everything that a result depends on, but for the files themselves.
    setup: DefaultHasher,
}

impl<'a> CleanResult<'a> {
    pub fn new(language: &Language, jobs: &[Job], paths: &'a [String]) -> Self {
        let mut setup = DefaultHasher::new();
        settings::json().hash(&mut setup);
        let mut configs: BTreeSet<String> = BTreeSet::new();
        for folder in paths.iter().flat_map(|path| ancestors(parent(path))) {
            configs.extend(language.configs.iter().map(|name| join(folder, name)));
        }
        for job in jobs {
            for tool in &job.tools {
                let program = process::locate(&tool.name, working(&job.folder)).ok().flatten();
                (&tool.name, program.map(|program| (program.path, program.stamp))).hash(&mut setup);
                configs.extend(tool.when.keys().flat_map(|name| matching(&job.folder, name)));
            }
        }
        for config in &configs {
            (config, files::read(config)).hash(&mut setup);
        }

        let mut name = DefaultHasher::new();
        (paths::project(), paths).hash(&mut name);
        Self { key: format!("clean-1-{:016x}", name.finish()), paths, setup }
    }

    pub fn holds(&self) -> Result<bool> {
        Ok(state::get_bytes(Scope::Cache, &self.key)?.is_some_and(|stored| stored == self.fingerprint()))
    }

    /// Records the files as they are now, after any fixes.
    pub fn record(&self) -> Result<()> {
        Ok(state::set_bytes(Scope::Cache, &self.key, Some(self.fingerprint().as_slice()))?)
    }

    fn fingerprint(&self) -> Vec<u8> {
        let mut hasher = self.setup.clone();
        for path in self.paths {
            files::read(path).hash(&mut hasher);
        }
        hasher.finish().to_le_bytes().to_vec()
    }
}
