//! Wiring that lasts for one run of an agent, given on its command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::inspect::{BYTE_ORDER_MARK, Settings};
use super::{AGENTS, Site, hooks};
use crate::agents::{AgentName, NamedEvent};
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::event::EventKind;

/// Tells the hooks of such a run that they come from no settings file.
pub(super) const GUARDED_RUN_VARIABLE: &str = "TENTER_GUARDED_RUN";

const CODEX_TRUST_FLAG: &str = "--dangerously-bypass-hook-trust";

/// The agent's command line, with tenter's hooks and these rule packs added.
pub(crate) fn guarded_command(
    words: &[OsString],
    packs: &[PathBuf],
    root: &Path,
    home: &Path,
) -> Result<Command> {
    let (program, arguments) = words.split_first().ok_or_else(|| Error::usage("no agent to run"))?;
    let name = Path::new(program).file_name().unwrap_or_default();
    let Some(agent) = AGENTS.into_iter().find(|agent| name == agent.program()) else {
        let error = Error::usage(format_args!("`{}` is not an agent that tenter knows", program.display()));
        return Err(error.hint("For example: tenter --rules pack.yaml -- claude"));
    };
    let mut options = String::new();
    for pack in packs {
        let quoted = pack.to_str().and_then(|pack| shlex::try_quote(pack).ok());
        let quoted =
            quoted.ok_or_else(|| Error::new(format_args!("the path {} is not text", pack.display())))?;
        options.extend([" --rules ", &*quoted]);
    }
    // Packs hold only guards. Other entries stay as `init` writes them, so that none runs twice.
    let group = |event: NamedEvent| {
        let options = if event.1 == EventKind::BeforeTool { options.as_str() } else { "" };
        json!({ "hooks": [hooks::entry_with(agent, event, options)] })
    };
    let events = agent.adapter().events().iter().copied();

    let mut command = Command::new(program);
    match agent {
        AgentName::Claude => {
            let (mut settings, arguments) = take_settings(arguments)?;
            for event in events {
                let groups = &mut settings["hooks"][event.0];
                let mut all = groups.as_array().cloned().unwrap_or_default();
                all.push(group(event));
                *groups = all.into();
            }
            settings["disableAllHooks"] = false.into();
            command.arg("--settings").arg(settings.to_string()).args(arguments);
        }
        AgentName::Codex if arguments.iter().any(|word| word == CODEX_TRUST_FLAG) => {
            let wired = Site::project(agent, root).is_wired() || Site::user(agent, home).is_wired();
            for event in
                events.filter(|(_, kind)| !wired || (*kind == EventKind::BeforeTool && !packs.is_empty()))
            {
                let groups = toml::Value::try_from([group(event)]).context("cannot encode the hooks")?;
                command.arg("-c").arg(format!("hooks.{}={groups}", event.0));
            }
            command.args(["--enable", "hooks"]).args(arguments);
        }
        AgentName::Codex => {
            return Err(Error::new(
                "Codex would silently skip the hooks of one run, as you have not trusted them",
            )
            .hint(format_args!(
                "Run `tenter init --agent codex` and trust them there. Or pass {CODEX_TRUST_FLAG} to Codex, \
                     which also runs every other hook that you have not trusted."
            )));
        }
        AgentName::Gemini => {
            let error = Error::new("Gemini CLI takes hooks only from its settings files");
            return Err(error.hint("Run `tenter init --agent gemini`, and list rule packs in tenter.toml."));
        }
    }
    command.env(GUARDED_RUN_VARIABLE, "1");
    Ok(command)
}

/// The user's own `--settings`, since Claude Code reads only one, and the other arguments.
fn take_settings(arguments: &[OsString]) -> Result<(Value, Vec<&OsString>)> {
    let (mut given, mut others) = (None, Vec::new());
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.to_str().unwrap_or_default() {
            "--" => {
                others.push(word);
                others.extend(words.by_ref());
            }
            "--bare" => {
                return Err(Error::usage("`--bare` turns hooks off, so tenter could not guard this run"));
            }
            "--settings" => {
                let value = words.next().and_then(|value| value.to_str());
                given = Some(value.ok_or_else(|| Error::usage("`--settings` needs a file or JSON"))?);
            }
            other => match other.strip_prefix("--settings=") {
                Some(value) => given = Some(value),
                None => others.push(word),
            },
        }
    }
    let text = match given {
        None => "{}".to_owned(),
        Some(json) if json.trim_start().starts_with('{') => json.to_owned(),
        Some(file) => disk::read_text(Path::new(file))?
            .ok_or_else(|| Error::new(format_args!("the settings file {file} does not exist")))?,
    };
    Settings::parse(AgentName::Claude, &text).map_err(|error| error.about("--settings"))?;
    let settings = serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).context("--settings")?;
    Ok((settings, others))
}
