//! Turns what a tool printed into findings.

use serde_json::Value;
use tenter_sdk::process::Output;
use tenter_sdk::{Finding, Result, files};

use crate::folders::{self, file_name};
use crate::plan::Job;
use crate::settings::{Parser, Tool, regex};

const MESSAGE_LINES: usize = 12;
const TAIL_LINES: usize = 30;

pub struct Problem {
    pub finding: Finding,
    /// Whether it counts only in touched code. A failure to build counts wherever it is.
    pub lint: bool,
}

/// A finding in the tool's own terms.
struct Entry {
    path: Option<String>,
    line: Option<u32>,
    rule: Option<String>,
    message: String,
}

pub fn problems(job: &Job, tool: &Tool, output: &Output, out: &str) -> Result<Vec<Problem>> {
    let text = output.text() + "\n";
    let mut problems = Vec::new();
    for parser in &tool.findings {
        let entries = match (&parser.pattern, &parser.file) {
            (Some(pattern), _) => text_entries(pattern, &text)?,
            (None, Some(file)) => {
                json_entries(parser, &files::read(&format!("{out}/{file}"))?.unwrap_or_default())
            }
            (None, None) => json_entries(parser, &output.stdout),
        };
        for entry in entries {
            problems.push(Problem { finding: finding(job, tool, parser, entry), lint: parser.lint });
        }
    }
    Ok(problems)
}

fn text_entries(pattern: &str, text: &str) -> Result<Vec<Entry>> {
    let pattern = regex(pattern)?;
    let entries = pattern.captures_iter(text).map(|groups| {
        let group = |name: &str| groups.name(name).map(|found| found.as_str().to_owned());
        Entry {
            path: group("path"),
            line: group("line").and_then(|line| line.parse().ok()),
            rule: group("rule"),
            message: group("message").unwrap_or_default(),
        }
    });
    Ok(entries.collect())
}

/// Output that is not JSON gives no entries, and the exit status then decides.
fn json_entries(parser: &Parser, json: &[u8]) -> Vec<Entry> {
    let document: Value = serde_json::from_slice(json).unwrap_or_default();
    // Each item comes with the values around it, outermost first: a file's name is often on its parent.
    let mut items: Vec<Vec<&Value>> = vec![vec![&document]];
    for pointer in &parser.each {
        let mut inner = Vec::new();
        for chain in &items {
            let list =
                chain.last().copied().and_then(|value| value.pointer(pointer)).and_then(Value::as_array);
            for item in list.into_iter().flatten() {
                inner.push(chain.iter().copied().chain([item]).collect::<Vec<_>>());
            }
        }
        items = inner;
    }
    items.iter().filter_map(|chain| json_entry(parser, chain)).collect()
}

fn json_entry(parser: &Parser, chain: &[&Value]) -> Option<Entry> {
    let field = |pointer: &str| chain.iter().rev().find_map(|value| value.pointer(pointer)).cloned();
    let text = |pointer: &str| field(pointer).and_then(|value| value.as_str().map(str::to_owned));
    if parser.only.iter().any(|(pointer, wanted)| field(pointer).as_ref() != Some(wanted)) {
        return None;
    }
    let line = parser.line.as_deref().and_then(field).and_then(|line| u32::try_from(line.as_u64()?).ok());
    let parts: Vec<_> = parser.message.iter().filter_map(|pointer| text(pointer)).collect();
    Some(Entry {
        path: parser.path.as_deref().and_then(text),
        line: line.map(|line| line.saturating_add(1).saturating_sub(parser.first_line.unwrap_or(1))),
        rule: parser.rule.as_deref().and_then(text),
        message: parts.join(": "),
    })
}

fn finding(job: &Job, tool: &Tool, parser: &Parser, entry: Entry) -> Finding {
    let rule = entry.rule.filter(|rule| !rule.is_empty()).unwrap_or_else(|| tool.name.clone());
    let mut finding = Finding::error(rule, parser.text.clone().unwrap_or_else(|| shortened(&entry.message)));
    finding.fix.clone_from(&parser.fix);
    finding.path = match &entry.path {
        Some(path) => folders::locate(path, &job.folder),
        None => job.files.first().filter(|_| tool.filter).cloned(),
    };
    match (&finding.path, entry.path) {
        (Some(path), _) => {
            let line = entry.line.or_else(|| line_in_trace(path, &entry.message));
            finding.line = line.filter(|line| *line > 0);
        }
        (None, Some(outside)) if !outside.is_empty() => {
            let line = entry.line.map(|line| format!(":{line}")).unwrap_or_default();
            finding.message = format!("{outside}{line}: {}", finding.message);
        }
        (None, _) => {}
    }
    finding
}

fn line_in_trace(path: &str, trace: &str) -> Option<u32> {
    let (_, after) = trace.split_once(format!("{}:", file_name(path)).as_str())?;
    after.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// Without blank lines and stack frames.
fn shortened(message: &str) -> String {
    let is_frame = |line: &str| line.starts_with(' ') && line.trim_start().starts_with("at ");
    let lines = message.lines().filter(|line| !line.trim().is_empty() && !is_frame(line));
    lines.take(MESSAGE_LINES).collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The end of the output, where a program that gives up says why.
pub fn tail(output: &Output) -> String {
    let text = output.text();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let skipped = lines.len().saturating_sub(TAIL_LINES);
    lines.into_iter().skip(skipped).map(|line| "\n".to_owned() + line).collect()
}
