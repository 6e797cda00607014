//! Finds uses of the process's standard streams.

use std::collections::BTreeSet;

use super::modules::{Module, Modules};

const PRINTING_MACROS: [&str; 5] = ["dbg", "eprint", "eprintln", "print", "println"];
const STREAMS: [&str; 3] = ["std::io::stderr", "std::io::stdin", "std::io::stdout"];

pub fn describe_uses(modules: &Modules) -> Vec<String> {
    let mut descriptions = Vec::new();
    for module in modules.values() {
        let file = module.file.display();
        for name in uses_in(module) {
            descriptions.push(format!("{file} uses `{name}`, but only the top crate talks to a terminal."));
        }
    }
    descriptions
}

fn uses_in(module: &Module) -> BTreeSet<String> {
    let macros = module.macros.iter().filter(|name| PRINTING_MACROS.contains(&name.as_str()));
    let paths = module.used.iter().map(|path| in_full(module, path));
    let streams = paths.filter(|path| STREAMS.contains(&path.as_str()));
    macros.map(|name| format!("{name}!")).chain(streams).collect()
}

/// With `use std::io`, `io::stdin` is `std::io::stdin`.
fn in_full(module: &Module, path: &[String]) -> String {
    if let Some((first, rest)) = path.split_first()
        && let Some(import) = module.imports.get(first)
    {
        return [import.as_slice(), rest].concat().join("::");
    }
    path.join("::")
}
