//! The event and the facts about it, which need no grant.

use super::Sandbox;
use crate::disk::path_text;
use crate::event::Call;
use crate::facts::EditFacts;
use crate::wit::{self, event::Edit, paths::Place, shell::Analysis};

impl Sandbox {
    fn call(&self) -> Option<&Call> {
        self.facts.event.call.as_ref()
    }
}

impl wit::event::Host for Sandbox {
    fn kind(&mut self) -> String {
        self.facts.event.kind.name().into()
    }

    fn session(&mut self) -> Option<String> {
        self.facts.event.session.clone()
    }

    fn in_subagent(&mut self) -> bool {
        self.facts.event.in_subagent
    }

    fn folder(&mut self) -> String {
        path_text(&self.facts.event.folder)
    }

    fn tool(&mut self) -> Option<String> {
        Some(self.call()?.tool.name().into())
    }

    fn agent_tool(&mut self) -> Option<String> {
        Some(self.call()?.agent_tool.clone())
    }

    fn input(&mut self) -> Option<String> {
        Some(self.call()?.input.to_string())
    }

    fn raw(&mut self) -> String {
        self.facts.event.raw.clone()
    }

    fn command_line(&mut self) -> Option<String> {
        self.call()?.command_line.clone()
    }

    fn prompt(&mut self) -> Option<String> {
        self.facts.event.prompt.clone()
    }

    fn places(&mut self) -> Vec<Place> {
        self.facts.places().to_vec()
    }

    fn search_globs(&mut self) -> Vec<String> {
        self.call().map(|call| call.search_globs.clone()).unwrap_or_default()
    }

    fn edits(&mut self) -> wasmtime::Result<Vec<Edit>> {
        let edits = self.facts.edits().iter().map(EditFacts::describe);
        edits.collect::<Result<_, _>>().map_err(wasmtime::Error::msg)
    }

    fn proposed_content(&mut self, index: u32) -> Option<String> {
        self.facts.edits().get(index as usize)?.proposed.clone()
    }

    fn present_content(&mut self, index: u32) -> Option<String> {
        self.facts.edits().get(index as usize)?.present.clone()
    }

    fn hooks_off(&mut self) -> Option<String> {
        self.facts.event.settings_change.as_ref()?.hooks_off.clone()
    }
}

impl wit::paths::Host for Sandbox {
    fn resolve(&mut self, path: String, folder: Option<String>) -> Place {
        self.facts.resolve(&path, folder.as_deref())
    }

    fn project(&mut self) -> String {
        path_text(&self.facts.workspace.project.root)
    }

    fn home(&mut self) -> String {
        path_text(&self.facts.workspace.folders.home)
    }

    fn own_paths(&mut self) -> Vec<String> {
        self.facts.own_paths().iter().map(|path| path_text(path)).collect()
    }
}

impl wit::shell::Host for Sandbox {
    fn current(&mut self) -> Analysis {
        self.facts.shell().clone()
    }

    fn analyse(&mut self, line: String, folder: Option<String>) -> Analysis {
        self.facts.analyse(&line, folder.as_deref())
    }
}
