//! Finds cycles at each level of a crate. A level's parts are a module's own code, and each of its children
//! with everything below that child.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::modules::{ModulePath, Modules};
use super::names::defining_module;

/// For each part, the parts that it uses, with one such use in words.
type Level = BTreeMap<ModulePath, BTreeMap<ModulePath, String>>;

/// The shortest cycle through each part that is in one.
pub fn describe_all(modules: &Modules) -> Vec<String> {
    let mut descriptions = Vec::new();
    for level in levels(modules).values() {
        let mut reported = BTreeSet::new();
        for cycle in level.keys().filter_map(|part| shortest_cycle(level, part)) {
            let members: BTreeSet<&ModulePath> = cycle.iter().copied().collect();
            if reported.insert(members) {
                descriptions.push(describe(level, &cycle));
            }
        }
    }
    descriptions
}

/// A use belongs to the level of the innermost module that holds both of its ends.
fn levels(modules: &Modules) -> BTreeMap<ModulePath, Level> {
    let mut levels: BTreeMap<ModulePath, Level> = BTreeMap::new();
    for (user, module) in modules {
        for path in &module.used {
            let Some(owner) = defining_module(modules, user, path).filter(|owner| owner != user) else {
                continue;
            };
            let shared = user.iter().zip(&owner).take_while(|(one, other)| one == other).count();
            let part = |whole: &[String]| -> ModulePath { whole.iter().take(shared + 1).cloned().collect() };
            let (from, to) = (module.file.display(), modules[&owner].file.display());
            let level = levels.entry(user[..shared].to_vec()).or_default();
            let uses = level.entry(part(user)).or_default();
            uses.entry(part(&owner)).or_insert_with(|| format!("{from} uses `{}` of {to}", path.join("::")));
        }
    }
    levels
}

/// Begins and ends with `start`.
fn shortest_cycle<'a>(level: &'a Level, start: &'a ModulePath) -> Option<Vec<&'a ModulePath>> {
    let mut reached = BTreeSet::new();
    let mut routes = VecDeque::from([(start, vec![start])]);
    while let Some((end, route)) = routes.pop_front() {
        let Some(uses) = level.get(end) else { continue };
        for next in uses.keys() {
            let mut longer = route.clone();
            longer.push(next);
            if next == start {
                return Some(longer);
            }
            if reached.insert(next) {
                routes.push_back((next, longer));
            }
        }
    }
    None
}

fn describe(level: &Level, cycle: &[&ModulePath]) -> String {
    let names: Vec<String> =
        cycle.iter().map(|part| if part.is_empty() { "crate".to_owned() } else { part.join("::") }).collect();
    let mut lines = vec![format!("Modules form a cycle: {}", names.join(" -> "))];
    lines.extend(cycle.windows(2).map(|step| format!("  {}", level[step[0]][step[1]])));
    lines.join("\n")
}
