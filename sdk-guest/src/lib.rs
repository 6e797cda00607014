//! The SDKs and the templates that `tenter plugin new` writes, as text.
//!
//! A final `.in` is taken off a file's name, and `gitignore` becomes `.gitignore`. They are stored under the
//! other names because `cargo package` would act on them.
//!
//! This crate is internal to tenter, and has no stable API.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

static C: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/c");
static PYTHON: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/python");
/// A copy made by `cargo xtask stage`, because `cargo package` leaves out a folder that holds another crate.
static RUST: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/staged/rust");
static TYPESCRIPT: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/ts");
static TEMPLATES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// What linters leave in a checkout, and so get embedded by a build from it.
const TOOL_LITTER: [&str; 4] = ["node_modules", "__pycache__", ".mypy_cache", ".ruff_cache"];

/// Texts by their relative paths.
pub type Files = BTreeMap<PathBuf, &'static str>;

/// The SDK of `c`, `python`, `rust` or `ts`. Any other language has no files.
pub fn sdk(language: &str) -> Files {
    match language {
        "c" => files_under(&C),
        "python" => files_under(&PYTHON),
        "rust" => files_under(&RUST),
        "ts" => files_under(&TYPESCRIPT),
        _ => Files::new(),
    }
}

/// A new plugin's own files, with `{{name}}` where its name goes. A later layer's file replaces an earlier one's.
pub fn template(language: &str, kind: &str) -> Files {
    let layers = [format!("shared/{kind}"), format!("{language}/common"), format!("{language}/{kind}")];
    layers.iter().filter_map(|layer| TEMPLATES.get_dir(layer)).flat_map(files_under).collect()
}

fn files_under(folder: &'static Dir<'static>) -> Files {
    let mut waiting: Vec<&'static DirEntry<'static>> = folder.entries().iter().collect();
    let mut files = Files::new();
    while let Some(entry) = waiting.pop() {
        if !TOOL_LITTER.iter().any(|name| entry.path().ends_with(name)) {
            waiting.extend(entry.children());
        }
        if let Some(text) = entry.as_file().and_then(|file| file.contents_utf8())
            && let Ok(path) = entry.path().strip_prefix(folder.path())
        {
            files.insert(real_name(path), text);
        }
    }
    files
}

fn real_name(path: &Path) -> PathBuf {
    match path.file_name().and_then(|name| name.to_str()) {
        Some("gitignore") => path.with_file_name(".gitignore"),
        Some(name) => path.with_file_name(name.strip_suffix(".in").unwrap_or(name)),
        None => path.to_owned(),
    }
}
