//! One command or edit that adds packages, with the files and variables that its tool would see.

use serde_json::Value;
use tenter_sdk::shell::Word;
use tenter_sdk::{Result, files, paths, settings};

use crate::package::Package;

const PUBLIC_REGISTRIES: [&str; 8] = [
    "registry.npmjs.org",
    "registry.npmjs.com",
    "registry.yarnpkg.com",
    "pypi.org",
    "pypi.python.org",
    "proxy.golang.org",
    "index.crates.io",
    "github.com/rust-lang/crates.io-index",
];

#[derive(Clone, Default)]
pub struct Install {
    pub packages: Vec<Package>,
    /// Words that name packages but cannot be known.
    pub computed: Vec<String>,
    /// Registries that the command or the file itself names.
    pub registries: Vec<String>,
    /// Config that the command names.
    pub configs: Vec<String>,
    /// Variables that the line sets.
    pub variables: Vec<(String, String)>,
    pub folder: String,
    pub folder_known: bool,
    /// The real path and the new text of each file that the call writes.
    pub proposed: Vec<(String, String)>,
    /// Registries that hold only public packages.
    pub mirrors: Vec<String>,
}

impl Install {
    pub fn new(folder: &str) -> Self {
        Self { folder: paths::resolve(folder, None).real, folder_known: true, ..Self::default() }
    }

    /// Follows options such as `--prefix`.
    pub fn enter(&mut self, folders: Vec<&Word>) {
        for folder in folders {
            self.folder = paths::resolve(&folder.text, Some(&self.folder)).real;
            self.folder_known &= folder.known;
        }
    }

    /// The text of a word that names a package. One that cannot be known is noted, unless it is plainly a
    /// path or a URL.
    pub fn known<'a>(&mut self, word: &'a Word) -> Option<&'a str> {
        if !word.known && !word.prefix.starts_with(['.', '/']) && !word.prefix.contains("://") {
            self.computed.push(word.text.clone());
        }
        word.known.then_some(word.text.as_str())
    }

    /// A variable from the line, or else from the environment. An empty one counts as not set.
    pub fn variable(&self, name: &str) -> Result<Option<String>> {
        let value = match self.variables.iter().rev().find(|(set, _)| set == name) {
            Some((_, value)) => Some(value.clone()),
            None => settings::variable(name)?,
        };
        Ok(value.filter(|value| !value.is_empty()))
    }

    /// The values of those that are set among these variables, which are separated by spaces.
    pub fn values(&self, names: &str) -> Result<Vec<String>> {
        names.split_whitespace().filter_map(|name| self.variable(name).transpose()).collect()
    }

    pub fn config_home(&self) -> Result<String> {
        Ok(self.variable("XDG_CONFIG_HOME")?.unwrap_or_else(|| in_home(".config")))
    }

    /// A file's text as it will be after the call. An error means that it exists and cannot be read.
    pub fn read(&self, path: &str) -> Result<Option<String>> {
        let place = paths::resolve(path, Some(&self.folder));
        let text = match self.proposed.iter().find(|(real, _)| *real == place.real) {
            Some((_, text)) => Some(text.clone()),
            None if place.kind == "file" => files::read_text(&place.path)?,
            None => None,
        };
        Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
    }

    /// The texts of those files that exist.
    pub fn read_all(&self, paths: &[String]) -> Result<Vec<String>> {
        paths.iter().filter_map(|path| self.read(path).transpose()).collect()
    }

    /// Like `read_all`, for TOML. A syntax error is an error, since it may hide a registry.
    pub fn read_tables(&self, paths: &[String]) -> Result<Vec<Value>> {
        let mut tables = Vec::new();
        for path in paths {
            if let Some(text) = self.read(path)? {
                tables.push(table(&text).ok_or_else(|| format!("{path} is not valid TOML"))?);
            }
        }
        Ok(tables)
    }

    /// The path that `name` has in the working folder and in each one above it.
    pub fn upwards(&self, name: &str) -> Vec<String> {
        let folders = std::path::Path::new(&self.folder).ancestors();
        folders.map(|folder| folder.join(name).to_string_lossy().into_owned()).collect()
    }

    /// Like `upwards`, but from inside the project it stops at the root.
    pub fn nearby(&self, name: &str) -> Vec<String> {
        let project = paths::project();
        let inside = |path: &str| std::path::Path::new(path).starts_with(&project);
        let mut found = self.upwards(name);
        found.retain(|path| inside(path) || !inside(&self.folder));
        found
    }

    /// The text of every project file with this name.
    pub fn project_files(&self, name: &str) -> Result<Vec<String>> {
        let project = paths::project();
        let found = files::find(&format!("**/{name}"))?.into_iter().map(|path| format!("{project}/{path}"));
        // A member that the same call creates is not on disk yet.
        let suffix = format!("/{name}");
        let created =
            self.proposed.iter().map(|(path, _)| path.clone()).filter(|path| path.ends_with(&suffix));
        let paths: Vec<String> =
            found.chain(created).filter(|path| !path.contains("/node_modules/")).collect();
        self.read_all(&paths)
    }

    pub fn is_public(&self, registry: &str) -> bool {
        let registry = location(registry);
        let mut known =
            PUBLIC_REGISTRIES.into_iter().map(location).chain(self.mirrors.iter().map(|url| location(url)));
        known.any(|known| registry.starts_with(&known))
    }
}

/// A URL's host and path with a final slash, less its scheme and credentials.
fn location(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let host = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
    format!("{}/", format!("{host}/{path}").trim_end_matches('/'))
}

pub fn in_home(path: &str) -> String {
    format!("{}/{path}", paths::home())
}

pub fn any_exists(candidates: &[String]) -> bool {
    candidates.iter().any(|path| paths::resolve(path, None).exists())
}

/// TOML as a JSON value, which can be walked without a check at each step.
pub fn table(text: &str) -> Option<Value> {
    toml::from_str(text).ok()
}

/// The entries of a table. Any other value has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The items of an array, or else the value itself unless it is absent.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

pub fn strings(value: &Value) -> impl Iterator<Item = String> {
    items(value).iter().filter_map(Value::as_str).map(str::to_owned)
}
