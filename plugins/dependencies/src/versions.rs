//! Which of a package's versions its tool would install.

use crate::package::{Ecosystem, Package};
use crate::replies::Release;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Semantic(semver::Version),
    Python(pep440_rs::Version),
}

impl Version {
    pub fn parse(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        if ecosystem == Ecosystem::Python {
            return text.parse().ok().map(Self::Python);
        }
        // Build metadata, such as Go's `+incompatible`, does not tell versions apart.
        text.trim_start_matches('v').split('+').next()?.parse().ok().map(Self::Semantic)
    }

    fn is_stable(&self) -> bool {
        match self {
            Self::Semantic(version) => version.pre.is_empty(),
            Self::Python(version) => !version.any_prerelease(),
        }
    }
}

pub enum Choice<'a> {
    Listed(&'a Release),
    /// Nothing that is published fits.
    Missing,
    /// A tag, a branch or a commit, which the list of versions does not show.
    Unlisted,
}

/// The one version that the requirement names, if it names one.
pub fn pinned(package: &Package) -> Option<&str> {
    let requirement = package.requirement.as_str();
    let version = match package.ecosystem {
        Ecosystem::Npm => requirement.trim_start_matches(['=', 'v']),
        Ecosystem::Python => requirement.strip_prefix("==")?.trim_start_matches('='),
        Ecosystem::Go => requirement,
        Ecosystem::Cargo => requirement.strip_prefix('=')?.trim(),
    };
    Version::parse(package.ecosystem, version).map(|_| version)
}

enum Requirement {
    Any,
    Exact(Version),
    Npm(Box<nodejs_semver::Range>),
    Cargo(semver::VersionReq),
    /// Poetry allows alternatives.
    Python(Vec<pep440_rs::VersionSpecifiers>),
}

impl Requirement {
    fn parse(package: &Package) -> Option<Self> {
        let text = package.requirement.as_str();
        if text.is_empty() {
            return Some(Self::Any);
        }
        if let Some(version) = pinned(package) {
            return Version::parse(package.ecosystem, version).map(Self::Exact);
        }
        let npm =
            |range: &str| nodejs_semver::Range::parse(range).ok().map(|range| Self::Npm(Box::new(range)));
        match package.ecosystem {
            Ecosystem::Npm => npm(text),
            // Go's prefixes and comparisons are npm's, with a `v` that a branch or a commit lacks.
            Ecosystem::Go if text.trim_start_matches(['<', '>', '=']).starts_with('v') => {
                npm(&text.replacen('v', "", 1))
            }
            Ecosystem::Go => None,
            Ecosystem::Cargo => text.parse().ok().map(Self::Cargo),
            Ecosystem::Python => {
                text.split("||").map(|part| part.parse().ok()).collect::<Option<_>>().map(Self::Python)
            }
        }
    }

    fn allows(&self, version: &Version) -> bool {
        match (self, version) {
            (Self::Any, _) => true,
            (Self::Exact(wanted), _) => wanted == version,
            (Self::Npm(range), Version::Semantic(version)) => {
                nodejs_semver::Version::parse(version.to_string())
                    .is_ok_and(|version| range.satisfies(&version))
            }
            (Self::Cargo(requirement), Version::Semantic(version)) => requirement.matches(version),
            (Self::Python(alternatives), Version::Python(version)) => {
                alternatives.iter().any(|specifiers| specifiers.contains(version))
            }
            _ => false,
        }
    }
}

pub fn choose<'a>(package: &Package, releases: &'a [Release]) -> Choice<'a> {
    let Some(requirement) = Requirement::parse(package) else { return Choice::Unlisted };
    let (is_npm, is_go) = (package.ecosystem == Ecosystem::Npm, package.ecosystem == Ecosystem::Go);
    let parsed = releases
        .iter()
        .filter_map(|release| Some((Version::parse(package.ecosystem, &release.version)?, release)));
    let fitting = parsed.filter(|(version, _)| requirement.allows(version));
    let chosen = if is_go && package.requirement.starts_with('>') {
        // Go takes the version that is nearest to the bound.
        fitting.min_by(|left, right| left.0.cmp(&right.0))
    } else {
        // Elsewhere than npm and Go, deprecated means yanked, and deps.dev may call a yanked version the default.
        let wants_default = (is_npm || is_go) && matches!(requirement, Requirement::Any);
        let rank = |(version, release): &(Version, &Release)| {
            let is_usable = release.deprecated.is_none();
            (
                wants_default && release.is_default,
                is_usable,
                version.is_stable(),
                is_npm && release.is_default,
            )
        };
        fitting.max_by(|left, right| rank(left).cmp(&rank(right)).then_with(|| left.0.cmp(&right.0)))
    };
    match chosen {
        Some((_, release)) => Choice::Listed(release),
        None if is_go && (package.requirement.is_empty() || is_pseudo_version(&package.requirement)) => {
            Choice::Unlisted
        }
        None => Choice::Missing,
    }
}

/// Go's name for a commit ends with twelve digits of its hash.
fn is_pseudo_version(version: &str) -> bool {
    let hash = version.trim_end_matches("+incompatible").rsplit('-').next().unwrap_or_default();
    hash.len() == 12 && hash.chars().all(|digit| digit.is_ascii_hexdigit())
}
