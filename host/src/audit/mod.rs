//! The audit log: one JSON line for each guarded call, check result and tool call.

/// Shared with the plugins, so that what the guards call a secret is what the log hides.
#[allow(dead_code)]
mod credentials;
pub(crate) mod reading;
mod redaction;
pub(crate) mod secret_files;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::digest::Digest;
use crate::event::Call;
use crate::facts::Facts;
use crate::folders::Folders;
use crate::policy::Plugin;
use crate::project::Project;
use crate::{disk, machine, text};

pub(crate) use redaction::redacted;

const FORMAT: u32 = 1;
const ROTATE_AT_BYTES: u64 = 16 << 20;
const ROTATED_BYTES_KEPT: u64 = 16 * ROTATE_AT_BYTES;

#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    format: u32,
    ts: String,
    event: &'static str,
    session: Option<String>,
    pub tool: Option<&'static str>,
    pub agent_tool: Option<String>,
    pub args: Value,
    pub decision: &'static str,
    pub rule: Option<String>,
    plugin: Option<&'a str>,
    digest: Option<Digest>,
    duration_ms: f64,
    /// What the decision would have been without observe mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would: Option<&'static str>,
    /// The handler, for a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<&'a str>,
    /// Every rule that applied, the deciding one included.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matched: Vec<Matched<'a>>,
}

#[derive(Serialize, PartialEq)]
pub(crate) struct Matched<'a> {
    pub plugin: &'a str,
    pub rule: String,
    pub decision: &'static str,
}

impl<'a> Entry<'a> {
    pub fn new(
        facts: &Facts,
        decision: &'static str,
        plugin: Option<&'a Plugin>,
        duration: Duration,
    ) -> Self {
        let (event, call) = (&facts.event, facts.event.call.as_ref());
        let changed_settings =
            || serde_json::json!({ "file_path": event.settings_change.as_ref()?.path }).into();
        Self {
            format: FORMAT,
            ts: format!("{:.3}", jiff::Timestamp::now()),
            event: event.kind.name(),
            session: event.session.as_deref().map(|id| text::shorten(id, 200).into()),
            tool: call.map(|call| call.tool.name()),
            agent_tool: call.map(|call| text::shorten(&call.agent_tool, 200).into()),
            args: call
                .map(|call| match written_secret_file(facts, call) {
                    Some(path) => {
                        serde_json::json!({ "file_path": redacted(path, 1000), "content": "[redacted]" })
                    }
                    None => redaction::cut_and_redacted(&call.input),
                })
                .or_else(changed_settings)
                .unwrap_or(serde_json::json!({})),
            decision,
            rule: None,
            plugin: plugin.map(|plugin| plugin.name.as_str()),
            digest: plugin.map(|plugin| plugin.digest),
            duration_ms: (duration.as_secs_f64() * 1e5).round() / 100.0,
            would: None,
            check: None,
            matched: Vec::new(),
        }
    }

    /// A failure to log changes no verdict, and `doctor` finds a state folder that cannot be written. It cannot see
    /// the agent's `ulimit -f`, so an entry that is lost to that gives a notice.
    pub fn write(mut self, facts: &Facts) -> Option<String> {
        self.matched.dedup();
        self.matched.truncate(20);
        let line = serde_json::to_string(&self).ok()?;
        let error =
            append(&file(&facts.workspace.project, &facts.workspace.folders), &text::json_safe(&line))
                .err()?;
        (error.kind() == io::ErrorKind::FileTooLarge && facts.session().is_first("log")).then(|| {
            "tenter: `ulimit -f` leaves no room for an entry of the audit log. Raise that limit.".into()
        })
    }
}

/// Whatever is written to such a file is secret, in any format.
fn written_secret_file<'a>(facts: &'a Facts, call: &'a Call) -> Option<&'a str> {
    let edited = call.edits.iter().map(|edit| edit.path.as_str());
    let by_shell = facts.shell().commands.iter().flat_map(|command| {
        let redirected = command.redirects.iter().filter(|redirect| redirect.mode != "read");
        let teed = command.words.iter().filter(|_| command.program == "tee");
        redirected.map(|redirect| &redirect.target).chain(teed).map(|word| word.text.as_str())
    });
    edited.chain(by_shell).find(|path| secret_files::secret_file(path).is_some())
}

pub(crate) fn file(project: &Project, folders: &Folders) -> PathBuf {
    project.state_folder(folders).join("audit.jsonl")
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    let open = || {
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NONBLOCK)
            .open(path)
    };
    let mut log = open().or_else(|_| {
        let _ = disk::create_private_folder(path.parent().unwrap_or(path));
        open()
    })?;
    let locked = lock_briefly(&log);
    let metadata = log.metadata()?;
    if let Some(most) =
        machine::file_size_limit().filter(|most| metadata.len() + line.len() as u64 + 2 > *most)
    {
        if line.len() as u64 + 2 > most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        rotate(path, &metadata)?;
        drop(log);
        return append(path, line);
    }
    // A full disk can leave half a line, which must not swallow this one.
    let mut last = [b'\n'];
    if let Some(end) = metadata.len().checked_sub(1) {
        log.read_exact_at(&mut last, end)?;
    }
    log.write_all([if last == [b'\n'] { "" } else { "\n" }, line, "\n"].concat().as_bytes())?;

    if locked && metadata.len() >= ROTATE_AT_BYTES { rotate(path, &metadata) } else { Ok(()) }
}

fn rotate(path: &Path, opened: &fs::Metadata) -> io::Result<()> {
    // Another hook may have moved the full file since this one opened it.
    if !fs::metadata(path).is_ok_and(|present| present.ino() == opened.ino()) {
        return Ok(());
    }
    fs::rename(path, path.with_extension(format!("{:020}.jsonl", jiff::Timestamp::now().as_nanosecond())))?;
    let mut newer_bytes = 0;
    for file in reading::rotated_files(path).iter().rev() {
        if newer_bytes >= ROTATED_BYTES_KEPT {
            fs::remove_file(file)?;
        } else {
            newer_bytes += file.metadata()?.len();
        }
    }
    Ok(())
}

/// A stopped process can hold the lock for ever, and no verdict may wait for the log. Without the lock, one
/// write in append mode still keeps a line whole.
fn lock_briefly(log: &File) -> bool {
    (0..500).any(|_| log.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_millis(1))).is_ok())
}
