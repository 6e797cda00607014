//! What a case expects, and how that differs from what was seen.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tenter_core::disk;
use tenter_core::patterns::one_or_many;
use tenter_core::text::count;
use tenter_dispatch::level_name;
use tenter_policy::RuleVerdict;
use tenter_runtime::wit::check::{Finding, Level};

use crate::authoring::seen::Seen;

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Expectations {
    verdict: Option<ExpectedVerdict>,
    #[serde(deserialize_with = "one_or_many")]
    rule: Vec<String>,
    findings: Option<Vec<ExpectedFinding>>,
    data: Option<Value>,
    exit_status: Option<u8>,
    #[serde(deserialize_with = "one_or_many")]
    text: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    error: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    refused: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    log: Vec<String>,
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ExpectedVerdict {
    Pass,
    Warn,
    Ask,
    Deny,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ExpectedFinding {
    level: ExpectedLevel,
    rule: Option<String>,
    path: Option<String>,
    line: Option<u32>,
    message: Option<String>,
    fix: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ExpectedLevel {
    #[default]
    Error,
    Note,
    Skipped,
}

/// The key under `expect`, and what is wrong with it.
pub(super) type Difference = (&'static str, String);

impl Expectations {
    /// `root` is the project that the case was played in.
    pub fn differences(&self, seen: &Seen, root: &Path) -> Vec<Difference> {
        // A guard that crashes is a deny, which must not pass for the deny that a case is after.
        if self.error.is_empty() && !seen.errors.is_empty() {
            return vec![("error", "the run failed, and the case has no `expect.error`".into())];
        }
        let mut all = Vec::new();
        let mut note = |key: &'static str, problem: String| all.push((key, problem));
        let or_none = |got: Option<String>| got.unwrap_or_else(|| "none from this event".into());

        let verdict = seen.verdict.map(|got| if got < RuleVerdict::Warn { "pass" } else { got.name() });
        if let Some(wanted) =
            self.verdict.map(ExpectedVerdict::name).filter(|wanted| verdict != Some(*wanted))
        {
            note(
                "verdict",
                format!("expected the verdict {wanted}, got {}", or_none(verdict.map(String::from))),
            );
        }
        for rule in self.rule.iter().filter(|rule| !seen.rules.contains(rule)) {
            note("rule", format!("expected the rule {rule:?}, got {:?}", seen.rules));
        }
        match (&self.findings, &seen.findings) {
            (Some(wanted), Some(got)) => {
                compare_findings(wanted, got).for_each(|text| note("findings", text))
            }
            (Some(_), None) => note("findings", "only `edited` and `stop` give findings".into()),
            (None, _) => {}
        }
        if let Some(wanted) = &self.data
            && !seen.data.as_ref().is_some_and(|got| is_part_of(wanted, got))
        {
            let got = or_none(seen.data.as_ref().map(Value::to_string));
            note("data", format!("expected the data {wanted}, got {got}"));
        }
        if let Some(wanted) = self.exit_status.filter(|wanted| seen.exit_status != Some(*wanted)) {
            let got = or_none(seen.exit_status.map(|status| status.to_string()));
            note("exit-status", format!("expected the exit status {wanted}, got {got}"));
        }

        let (errors, refusals) = (seen.errors.join("\n"), seen.notices.join("\n"));
        let texts = [
            ("text", "the text", &self.text, &seen.text),
            ("error", "an error", &self.error, &errors),
            ("refused", "a refusal", &self.refused, &refusals),
            ("log", "the log", &self.log, &seen.log),
        ];
        for (key, subject, parts, whole) in texts {
            for part in parts.iter().filter(|part| !has_part(whole, part)) {
                note(key, format!("expected {part:?} in {subject}"));
            }
        }
        for (name, wanted) in &self.files {
            match disk::read_text(&root.join(name)) {
                Ok(Some(got)) if got == *wanted => {}
                Ok(Some(got)) => note("files", format!("expected {name} to hold {wanted:?}, got {got:?}")),
                Ok(None) => note("files", format!("expected the file {name}, and there is none")),
                Err(error) => note("files", error.message()),
            }
        }
        all
    }
}

impl ExpectedVerdict {
    fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

fn compare_findings(wanted: &[ExpectedFinding], got: &[Finding]) -> impl Iterator<Item = String> {
    let mut problems = Vec::new();
    if wanted.len() != got.len() {
        problems.push(format!("expected {}, got {}", count(wanted.len(), "finding"), got.len()));
    }
    for (number, (wanted, got)) in (1..).zip(wanted.iter().zip(got)) {
        let level = match wanted.level {
            ExpectedLevel::Error => Level::Error,
            ExpectedLevel::Note => Level::Note,
            ExpectedLevel::Skipped => Level::Skipped,
        };
        let [wanted_line, got_line] = [wanted.line, got.line].map(|line| line.map(|line| line.to_string()));
        // The last of each row says whether a part of the text is enough.
        let fields = [
            ("level", Some(level_name(level)), Some(level_name(got.level)), false),
            ("rule", wanted.rule.as_deref(), Some(got.rule.as_str()), false),
            ("path", wanted.path.as_deref(), got.path.as_deref(), false),
            ("line", wanted_line.as_deref(), got_line.as_deref(), false),
            ("message", wanted.message.as_deref(), Some(got.message.as_str()), true),
            ("fix", wanted.fix.as_deref(), got.fix.as_deref(), true),
        ];
        for (field, wanted, got, partly) in fields {
            let (Some(wanted), got) = (wanted, got.unwrap_or_default()) else { continue };
            let fits = if partly { has_part(got, wanted) } else { got == wanted };
            if !fits {
                problems.push(format!("finding {number}: expected the {field} {wanted:?}, got {got:?}"));
            }
        }
    }
    problems.into_iter()
}

/// An empty part would be in any text, so it stands for no text at all.
fn has_part(whole: &str, part: &str) -> bool {
    if part.is_empty() { whole.trim().is_empty() } else { whole.contains(part) }
}

/// Objects may have further keys: TOML could not even write one whose value is null.
fn is_part_of(wanted: &Value, got: &Value) -> bool {
    match (wanted, got) {
        (Value::Object(wanted), Value::Object(got)) => {
            wanted.iter().all(|(key, wanted)| got.get(key).is_some_and(|got| is_part_of(wanted, got)))
        }
        (Value::Array(wanted), Value::Array(got)) => {
            wanted.len() == got.len() && wanted.iter().zip(got).all(|(wanted, got)| is_part_of(wanted, got))
        }
        // JavaScript writes 2.0 as 2.
        (Value::Number(wanted), Value::Number(got)) if wanted.is_f64() != got.is_f64() => {
            wanted.as_f64() == got.as_f64()
        }
        _ => wanted == got,
    }
}
