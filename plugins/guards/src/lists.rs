//! The lists in `rules/`: sections of words, or of patterns for paths.

use std::sync::LazyLock;

use tenter_sdk::paths;

use crate::words::wildcard_matches;

/// Each line that is no comment, with the name of its section. One event asks a file many times.
pub type Lines = LazyLock<Vec<(&'static str, &'static str)>>;

static VERBS: Lines = Lines::new(|| sections(include_str!("../rules/verbs.txt")));
static PLACES: Lines = Lines::new(|| sections(include_str!("../rules/places.txt")));

pub fn sections(file: &'static str) -> Vec<(&'static str, &'static str)> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let with_section = |section: &mut &'static str, line: &'static str| {
        let heading = line.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        *section = heading.unwrap_or(section);
        Some(heading.is_none().then_some((*section, line)))
    };
    lines.scan("", with_section).flatten().collect()
}

fn entries(file: &'static Lines, name: &str) -> impl Iterator<Item = &'static str> {
    let lines = file.iter().filter(move |(section, _)| *section == name);
    lines.flat_map(|(_, line)| line.split_ascii_whitespace())
}

pub fn has_word(section: &str, word: &str) -> bool {
    entries(&VERBS, section).any(|entry| entry == word)
}

pub fn has_name(section: &str, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    entries(&PLACES, section).any(|entry| wildcard_matches(entry, &name))
}

/// Whether the path is one that the section lists, or is inside one.
pub fn holds(section: &str, path: &str) -> bool {
    depth_in(section, path).is_some()
}

/// Whether the path is one that the section lists.
pub fn names(section: &str, path: &str) -> bool {
    depth_in(section, path) == Some(0)
}

/// How far below the first entry that holds it the path is.
fn depth_in(section: &str, path: &str) -> Option<usize> {
    thread_local!(static HOME: String = paths::home().to_ascii_lowercase() + "/");
    let path = path.trim_end_matches('/').to_ascii_lowercase();
    let path = HOME.with(|home| path.strip_prefix(home).map(|below| format!("~/{below}"))).unwrap_or(path);
    let parts: Vec<&str> = path.split('/').collect();
    entries(&PLACES, section).find_map(|entry| {
        let mut rest = parts.iter();
        if entry.contains('/') {
            entry
                .split('/')
                .try_for_each(|piece| rest.next().filter(|part| wildcard_matches(piece, part)).map(drop))?;
        } else {
            rest.find(|part| wildcard_matches(entry, part))?;
        }
        Some(rest.len())
    })
}
