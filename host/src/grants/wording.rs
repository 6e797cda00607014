//! Grants as sentences that a person can approve.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{Capability, Files, Grant};
use crate::event::EventKind;
use crate::manifest::Program;
use crate::text::one_line;

/// Lines indented by two spaces, grouped by the events in which they hold.
pub(crate) fn in_plain_words(grants: &[Grant]) -> String {
    grouped(grants.iter().map(|grant| (grant.event, sentence(&grant.capability))))
}

/// The same, but with variables, outside files and the commands of `shipped` in a few lines: nobody reads
/// dozens of them, and they would bury what a project has added.
pub(crate) fn in_brief(grants: &[Grant], shipped: &BTreeMap<String, Program>) -> String {
    let (mut sentences, mut commands) = (Vec::new(), BTreeMap::<EventKind, Vec<_>>::new());
    let mut lists = BTreeMap::<_, Vec<&str>>::new();
    for Grant { event, capability } in grants {
        let mut list = |lead: &'static str, item| lists.entry((*event, lead)).or_default().push(item);
        match capability {
            Capability::ReadOutside(file) => list("read, outside the project:", file),
            Capability::Variable(name) => list("read these environment variables:", name),
            Capability::Run(name, program) if let Some(own) = shipped.get(name) => {
                commands.entry(*event).or_default().push((program, own));
            }
            _ => sentences.push((*event, sentence(capability))),
        }
    }
    for ((event, lead), items) in lists {
        sentences.push((event, format!("{lead} {}", items.join(", "))));
    }
    for (event, commands) in commands {
        let mut say = |lead: &str, items: BTreeSet<&String>| {
            let items: Vec<&str> = items.into_iter().map(String::as_str).collect();
            sentences.extend((!items.is_empty()).then(|| (event, format!("{lead} {}", items.join(" ")))));
        };
        let programs = |online: bool| {
            let chosen = commands.iter().filter(|(program, _)| program.network == online);
            chosen.flat_map(|(program, _)| &program.program).collect()
        };
        let added = |list: fn(&Program) -> &Vec<String>| {
            let each = commands.iter().map(|(program, own)| (list(program), list(own)));
            each.flat_map(|(items, own)| items.iter().filter(move |item| !own.contains(item))).collect()
        };
        say("run these tools, also the project's own copies, in fixed ways:", programs(false));
        say("run these, and so the project's code, with the network and their caches:", programs(true));
        say("let them see the variables", added(|program| &program.pass_env));
        say("let them write", added(|program| &program.writes));
    }
    grouped(sentences)
}

fn grouped(each: impl IntoIterator<Item = (EventKind, String)>) -> String {
    let mut sentences: Vec<(String, BTreeSet<EventKind>)> = Vec::new();
    for (event, text) in each {
        match sentences.iter_mut().find(|(known, _)| *known == text) {
            Some((_, events)) => drop(events.insert(event)),
            None => sentences.push((text, [event].into())),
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
        Capability::ReadPrivate => {
            "read .git and secrets such as .env, where its other grants cover them".into()
        }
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
