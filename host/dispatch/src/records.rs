//! What plugins can ask about tenter itself.

use std::sync::Arc;

use serde::Serialize;
use tenter_core::error::{Context, Result};
use tenter_core::event::Event;
use tenter_history::ChangeSet;
use tenter_policy::Workspace;
use tenter_runtime::{Occasion, Records};

use crate::status::Status;
use crate::{gate_history, guards};

/// An event, ready for its handlers to run. `changes` replace those that the event implies.
pub fn occasion_of(event: Event, workspace: Arc<Workspace>, changes: Option<ChangeSet>) -> Occasion {
    Occasion::new(event, workspace, changes, &OwnRecords)
}

struct OwnRecords;

impl Records for OwnRecords {
    fn status(&self, workspace: &Workspace) -> Result<String> {
        json(&Status::of(workspace))
    }

    fn gate_history(&self, workspace: &Workspace) -> Result<String> {
        json(&gate_history::read(workspace))
    }

    fn evaluate(&self, event: Event, workspace: Arc<Workspace>) -> Result<String> {
        json(&guards::judge(&occasion_of(event, workspace, None)))
    }
}

fn json(record: &impl Serialize) -> Result<String> {
    serde_json::to_string(record).context("cannot encode a record")
}
