//! The arguments that several commands take.

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use tenter_agents::{AgentRef, known};
use tenter_core::error::{Context, Result};
use tenter_policy::Options;

use crate::catalog::CATALOG;

#[derive(Default, clap::Args)]
pub(super) struct Packs {
    /// A further rule pack; may be given several times
    #[arg(long = "rules", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Packs {
    pub fn options(&self) -> Result<Options> {
        let absolute = |file| std::path::absolute(file).context("cannot find the rule pack");
        Ok(Options { catalog: &CATALOG, packs: self.files.iter().map(absolute).collect::<Result<_>>()? })
    }
}

/// An agent that tenter can be wired into.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct AgentName(pub AgentRef);

impl clap::ValueEnum for AgentName {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<AgentName>> = LazyLock::new(|| known::wirable().map(AgentName).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.name()))
    }
}
