//! Grants as sentences that a person can approve.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{Capability, Files, Grant};
use crate::event::EventKind;
use crate::manifest::Program;
use crate::text::one_line;

/// Lines indented by two spaces, grouped by the events in which they hold.
pub(crate) fn in_plain_words(grants: &[Grant]) -> String {
    let mut sentences: Vec<(String, BTreeSet<EventKind>)> = Vec::new();
    for grant in grants {
        let text = sentence(&grant.capability);
        match sentences.iter_mut().find(|(known, _)| *known == text) {
            Some((_, events)) => drop(events.insert(grant.event)),
            None => sentences.push((text, [grant.event].into())),
        }
    }
    let mut groups: BTreeMap<BTreeSet<EventKind>, Vec<String>> = BTreeMap::new();
    for (text, events) in sentences {
        groups.entry(events).or_default().push(text);
    }
    let mut lines = String::new();
    for (events, texts) in groups {
        let events: Vec<_> = events.iter().map(|event| event.in_plain_words()).collect();
        let _ = writeln!(lines, "  {}, it may:", events.join(" and "));
        for text in texts {
            let _ = writeln!(lines, "    {}", one_line(&text));
        }
    }
    if lines.is_empty() { "  it may touch no file, program or host\n".into() } else { lines }
}

fn sentence(capability: &Capability) -> String {
    match capability {
        Capability::Read(files) => format!("read {}", files_phrase(files)),
        Capability::Write(files) => format!("change {}", files_phrase(files)),
        Capability::ReadOutside(file) if file.starts_with('$') => format!("read the files that {file} names"),
        Capability::ReadOutside(file) => format!("read {file}, outside the project"),
        Capability::Variable(name) => format!("read the environment variable {name}"),
        Capability::Host(host) => format!("connect to {host}"),
        Capability::Run(_, program) => program_phrase(program),
        Capability::State => "keep notes of its own".into(),
        Capability::Records => "read tenter's status and gate history".into(),
    }
}

fn files_phrase(files: &Files) -> String {
    match files.whole_folder() {
        Some(".") => return "every file in the project, secrets such as .env included".into(),
        Some(folder) => return format!("every file in {folder}/, secrets such as .env included"),
        None => {}
    }
    let mut phrase = format!("project files matching {}", files.glob.text());
    for list in &files.within {
        for (excluding, label) in [(false, "only within"), (true, "except")] {
            let globs = list.iter().filter(|glob| glob.excludes() == excluding);
            let globs: Vec<_> = globs.map(|glob| glob.text().trim_start_matches('!')).collect();
            if !globs.is_empty() {
                let _ = write!(phrase, ", {label} {}", globs.join(" "));
            }
        }
    }
    phrase
}

fn program_phrase(program: &Program) -> String {
    let quoted =
        |word: &String| if word.contains(char::is_whitespace) { format!("{word:?}") } else { word.clone() };
    let settings = program.env.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
    let words: Vec<_> =
        settings.chain([program.program.join("|")]).chain(program.args.iter().map(quoted)).collect();
    let mut phrase = format!("run `{}`", words.join(" "));
    for (label, items) in
        [("also from", &program.search), ("seeing", &program.pass_env), ("writing", &program.writes)]
    {
        if !items.is_empty() {
            let _ = write!(phrase, ", {label} {}", items.join(" "));
        }
    }
    if program.network {
        phrase += ", with the network";
    }
    phrase
}
