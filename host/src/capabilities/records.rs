//! tenter's own records, and its guards' opinion of a line.

use std::sync::Arc;

use serde::Serialize;

use super::Sandbox;
use crate::dispatch::{guards, history};
use crate::event::{Event, EventKind};
use crate::facts::Facts;
use crate::grants::Capability;
use crate::status::Status;
use crate::wit;

impl Sandbox {
    fn record<T: Serialize>(
        &self,
        look_up: impl FnOnce(&Facts) -> Result<T, String>,
    ) -> Result<String, String> {
        self.permissions()
            .require("read tenter's records", "`records = true`", |had| *had == Capability::Records)?;
        serde_json::to_string(&look_up(&self.facts)?).map_err(|error| error.to_string())
    }
}

impl wit::records::Host for Sandbox {
    fn status(&mut self) -> Result<String, String> {
        self.record(|facts| Ok(Status::of(&facts.workspace)))
    }

    fn gate_history(&mut self) -> Result<String, String> {
        self.record(|facts| Ok(history::read(&facts.workspace)))
    }

    fn evaluate(&mut self, line: String) -> Result<String, String> {
        self.record(|facts| {
            if matches!(facts.event.kind, EventKind::BeforeTool | EventKind::ConfigChange) {
                return Err("a guard cannot ask the guards".into());
            }
            let event = Event::before_shell(&line, facts.event.folder.clone());
            Ok(guards::judge(&Arc::new(Facts::new(event, facts.workspace.clone()))))
        })
    }
}
