//! A package that is about to be added, and the names that must stay on this machine.

use std::fmt;

use glob::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ecosystem {
    Npm,
    Python,
    Go,
    Cargo,
}

impl Ecosystem {
    /// The name in deps.dev's paths, in messages and in the allow-list.
    pub fn system(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Python => "pypi",
            Self::Go => "go",
            Self::Cargo => "cargo",
        }
    }

    /// OSV's name, whose letter case matters.
    pub fn in_osv(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Python => "PyPI",
            Self::Go => "Go",
            Self::Cargo => "crates.io",
        }
    }

    /// The form in which all spellings of one package's name are equal.
    pub fn normalise(self, name: &str) -> String {
        match self {
            Self::Npm | Self::Go => name.to_owned(),
            Self::Cargo => name.to_lowercase().replace('_', "-"),
            Self::Python => {
                let parts: Vec<&str> = name.split(['-', '_', '.']).filter(|part| !part.is_empty()).collect();
                parts.join("-").to_lowercase()
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub ecosystem: Ecosystem,
    pub name: String,
    /// In the ecosystem's own syntax. Empty for the latest version.
    pub requirement: String,
    /// What the tool tries next if `name` does not exist, such as the modules that may hold a Go package.
    pub other_names: Vec<String>,
    /// It may be a program that an earlier command of the line installs, and no package at all.
    pub perhaps_local: bool,
    /// The popular package that its name is one slip away from.
    pub resembles: Option<&'static str>,
    /// The project has a checksum for this Go module, so it exists whatever deps.dev says.
    pub has_checksum: bool,
}

impl Package {
    pub fn new(ecosystem: Ecosystem, name: &str, requirement: &str) -> Self {
        let requirement = match requirement.trim() {
            "latest" | "*" => "",
            other => other,
        };
        Self {
            ecosystem,
            name: name.to_owned(),
            requirement: requirement.to_owned(),
            other_names: Vec::new(),
            perhaps_local: false,
            resembles: None,
            has_checksum: false,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.other_names)
    }

    /// `pattern` is a glob for the name, with an optional `SYSTEM:` before it.
    pub fn is_allowed_by(&self, pattern: &str) -> bool {
        let (system, pattern) = pattern.split_once(':').unwrap_or((self.ecosystem.system(), pattern));
        let Ok(pattern) = Pattern::new(&self.ecosystem.normalise(pattern)) else { return false };
        system.eq_ignore_ascii_case(self.ecosystem.system())
            && self.names().any(|name| pattern.matches(&self.ecosystem.normalise(name)))
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` ({})", self.name, self.ecosystem.system())
    }
}

/// The first few packages, for a message.
pub fn list(packages: &[Package]) -> String {
    const SHOWN: usize = 8;
    let names = packages.iter().take(SHOWN).map(Package::to_string).collect::<Vec<_>>().join(", ");
    match packages.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

/// The packages that may come from somewhere other than the public registry.
#[derive(Default)]
pub struct Private {
    pub everything: bool,
    pub names: Vec<String>,
    /// Globs for the leading parts of a name, part by part: an npm scope, or a `GOPRIVATE` entry.
    pub prefixes: Vec<String>,
}

impl Private {
    pub fn covers(&self, package: &Package) -> bool {
        let name = package.ecosystem.normalise(&package.name);
        let leads = |prefix: &String| {
            let mut parts = name.split('/');
            prefix.trim_end_matches('/').split('/').all(|glob| {
                // A glob that cannot be read was still meant to keep something private.
                parts.next().is_some_and(|part| Pattern::new(glob).ok().is_none_or(|glob| glob.matches(part)))
            })
        };
        self.everything
            || self.names.iter().any(|private| package.ecosystem.normalise(private) == name)
            || self.prefixes.iter().any(leads)
    }
}
