//! The values that several capabilities read from manifests, settings and configs.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tenter_core::disk::{expand_home, normalise};
use tenter_core::patterns::{Pattern, any_matches};

/// The paths that an entry such as `~/.kube/config`, `$KUBECONFIG` or `$GOPATH/pkg` names.
pub(crate) fn outside_paths(entry: &str, home: &Path) -> Vec<PathBuf> {
    let Some(rest) = entry.strip_prefix('$') else { return vec![expand_home(entry, home)] };
    let (variable, below) = rest.split_once('/').unwrap_or((rest, ""));
    let value = env::var_os(variable).unwrap_or_default();
    env::split_paths(&value)
        .filter(|path| path.is_absolute())
        .map(|path| normalise(&path.join(below)))
        .collect()
}

pub(crate) fn names_outside_file(entry: &str) -> bool {
    entry.starts_with(['/', '~', '$'])
}

/// A setting that is one string, or a list of them.
pub(super) fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(String::from).collect()
}

/// Whether a config's limit, if it has one, leaves this name.
pub(crate) fn is_listed(limit: Option<&[Pattern]>, name: &str) -> bool {
    limit.is_none_or(|list| any_matches(list, name))
}

pub(crate) fn is_subset<T: PartialEq>(few: &[T], many: &[T]) -> bool {
    few.iter().all(|item| many.contains(item))
}
