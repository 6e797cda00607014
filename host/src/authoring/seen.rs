//! All that came of playing one case.

use serde_json::Value;
use tenter_policy::RuleVerdict;
use tenter_runtime::wit::check::Finding;

/// What the event cannot give is `None`, such as a verdict after an edit.
#[derive(Default)]
pub(super) struct Seen {
    pub verdict: Option<RuleVerdict>,
    pub rules: Vec<String>,
    pub findings: Option<Vec<Finding>>,
    pub data: Option<Value>,
    pub exit_status: Option<u8>,
    /// What the agent or the user would read.
    pub text: String,
    /// Why handlers failed.
    pub errors: Vec<String>,
    /// Capabilities that were refused to a handler which carried on, and tools that are not served.
    pub notices: Vec<String>,
    pub log: String,
    /// The manifest's conditions selected no handler.
    pub is_idle: bool,
}
