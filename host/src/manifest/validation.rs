//! What a manifest must satisfy beyond its shape, so that nothing in it is silently dead.

use std::path::{Component, Path};

use super::{Access, Handler, HandlerKind, Manifest, Program};
use crate::error::Result;
use crate::grants::names_outside_file;
use crate::toml_file::TomlFile;

/// Names become file names, so they are held to a few characters.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=64).contains(&name.len()) && name.chars().all(allowed) && !name.starts_with('-') {
        return Ok(());
    }
    Err(format!("`{name}` is not a plugin name: use up to 64 lower-case letters, digits and hyphens"))
}

pub(super) fn check(manifest: &Manifest, file: &TomlFile) -> Result<()> {
    check_name(&manifest.name).map_err(|message| file.error_at(&["name"], message))?;
    if manifest.handlers().next().is_none() {
        let error = file.error_at::<&str>(&[], "the plugin provides nothing");
        return Err(error.hint("Add a [[guard]], [[check]], [[context]], [[tool]] or [[command]]."));
    }
    for kind in HandlerKind::ALL {
        let handlers = manifest.handlers_of(kind);
        for (index, handler) in handlers.iter().enumerate() {
            let at = |message| file.error_at(&[kind.name(), &index.to_string()], message);
            check_handler(kind, handler, &handlers[..index]).map_err(at)?;
        }
    }
    for (index, access) in manifest.access.iter().enumerate() {
        check_access(access).map_err(|message| file.error_at(&["access", &index.to_string()], message))?;
    }
    for (name, program) in &manifest.run {
        check_program(program).map_err(|message| file.error_at(&["run", name], message))?;
    }
    Ok(())
}

fn check_handler(kind: HandlerKind, handler: &Handler, earlier: &[Handler]) -> Result<(), String> {
    let (kind_name, name) = (kind.name(), &handler.name);
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
        return Err(format!("a {kind_name} needs a `name` of letters, digits, `-`, `_` and `.`"));
    }
    if earlier.iter().any(|other| other.name == *name) {
        return Err(format!("there is already a {kind_name} called `{name}`"));
    }
    if let Some(event) = handler.on.iter().find(|event| !kind.events().contains(event)) {
        let events: Vec<_> = kind.events().iter().map(|event| event.name()).collect();
        return Err(format!(
            "a {kind_name} cannot run on `{}`, only on: {}",
            event.name(),
            events.join(", ")
        ));
    }
    if let Some(pointer) = handler.when.fields.keys().find(|pointer| !pointer.starts_with('/')) {
        return Err(format!("`{pointer}` in `when.fields` is not a JSON pointer: write `/{pointer}`"));
    }
    match handler.when.exists.iter().find(|path| !stays_inside(path)) {
        Some(path) => Err(format!("`{path}` in `when.exists` is not inside the project")),
        None => Ok(()),
    }
}

fn check_access(access: &Access) -> Result<(), String> {
    if access.on.is_empty() {
        return Err("`on` must list the events in which this access holds".into());
    }
    let project_reads = access.read.iter().filter(|glob| !names_outside_file(glob.text()));
    let mut in_project = project_reads.chain(&access.write).map(|glob| glob.text());
    if let Some(glob) = in_project.find(|glob| names_outside_file(glob) || !stays_inside(glob)) {
        return Err(format!("`{glob}` is not inside the project"));
    }
    if let Some(glob) =
        access.read.iter().find(|glob| names_outside_file(glob.text()) && glob.text().contains('*'))
    {
        return Err(format!("`{}` is outside the project, so it must name one file", glob.text()));
    }
    match access.hosts.iter().find(|host| host.is_empty() || host.contains(['/', '*', '@'])) {
        Some(host) => Err(format!("`{host}` is not a host: write `example.com` or `example.com:8443`")),
        None => Ok(()),
    }
}

fn check_program(program: &Program) -> Result<(), String> {
    if program.on.is_empty() || program.program.is_empty() {
        return Err("a command needs `on`, the events in which it may run, and `program`".into());
    }
    if let Some(folder) = program.search.iter().find(|folder| !stays_inside(folder)) {
        return Err(format!("`{folder}` in `search` is not inside the project"));
    }
    match program.writes.iter().find(|folder| !names_outside_file(folder)) {
        Some(folder) => Err(format!("`{folder}` in `writes` must start with `/`, `~/` or `$NAME`")),
        None => Ok(()),
    }
}

fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
