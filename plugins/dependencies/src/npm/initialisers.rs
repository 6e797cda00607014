//! The package behind `npm create NAME` and its kin.

use super::{dependency, split_name};
use crate::install::{Install, any_exists, in_home};
use crate::package::Package;

/// Bun has its own templates for the first three, and refuses the others.
const BUN_RESERVED: [&str; 5] = ["elysia", "elysia-buchta", "stric", "next", "react"];

pub fn initialiser(text: &str) -> Option<Package> {
    let (name, requirement) = split_name(text);
    let name = match name.split_once('/') {
        _ if name.starts_with('.') => return None,
        Some((scope, name)) => format!("{scope}/create-{name}"),
        None if name.starts_with('@') => format!("{name}/create"),
        None if name.starts_with("create-") => name.to_owned(),
        None => format!("create-{name}"),
    };
    dependency(&name, requirement)
}

/// None for a React component, a GitHub repository or a local template.
pub fn bun_initialiser(text: &str, install: &Install) -> Option<Package> {
    let mut folders = vec![format!("{}/.bun-create", install.folder), in_home(".bun-create")];
    // Only as the line sets it: a new variable in the manifest would need everyone's approval again.
    let set = install.variables.iter().filter(|(name, _)| name == "BUN_CREATE_DIR");
    folders.extend(set.map(|(_, folder)| folder.clone()));
    let templates: Vec<String> = folders.iter().map(|folder| format!("{folder}/{text}")).collect();
    let is_component = [".jsx", ".tsx"].iter().any(|end| text.ends_with(end))
        && any_exists(&[format!("{}/{text}", install.folder)]);
    if BUN_RESERVED.contains(&text) || is_component || any_exists(&templates) {
        None
    } else if text.starts_with("create-") {
        // Bun adds the prefix even to a name that has it.
        initialiser(&format!("create-{text}"))
    } else {
        initialiser(text)
    }
}
