//! Names that are one slip away from a popular package's.

use crate::install::Install;
use crate::package::{Ecosystem, Package};
use crate::project;
use crate::replies::Listing;
use crate::services::DAY;

/// Almost every shorter name is one letter away from some other genuine one.
const SHORTEST_FOR_ANY_SLIP: usize = 5;

/// An imitation is published in one burst and then left, or taken down.
const ESTABLISHED_RELEASES: usize = 10;
const ESTABLISHED_SPAN: u64 = 365 * DAY;

pub struct KnownNames {
    ecosystem: Ecosystem,
    /// Each as it is published, and normalised.
    popular: Vec<(&'static str, String)>,
    neighbours: Vec<(&'static str, String)>,
}

impl KnownNames {
    pub fn of(ecosystem: Ecosystem) -> Self {
        let (popular, neighbours) = match ecosystem {
            Ecosystem::Npm => {
                (include_str!("../names/npm-popular.txt"), include_str!("../names/npm-neighbours.txt"))
            }
            Ecosystem::Python => {
                (include_str!("../names/pypi-popular.txt"), include_str!("../names/pypi-neighbours.txt"))
            }
            Ecosystem::Cargo => {
                (include_str!("../names/cargo-popular.txt"), include_str!("../names/cargo-neighbours.txt"))
            }
            Ecosystem::Go => ("", ""),
        };
        Self { ecosystem, popular: listed(ecosystem, popular), neighbours: listed(ecosystem, neighbours) }
    }

    /// The popular package that this name may be a slip for.
    pub fn resembled_by(&self, name: &str) -> Option<&'static str> {
        let name = self.ecosystem.normalise(name);
        // Only a scope's owner can publish in it.
        let vouches =
            |known: &str| known == name || scope(known).is_some_and(|own| scope(&name) == Some(own));
        if self.popular.iter().chain(&self.neighbours).any(|(_, known)| vouches(known)) {
            return None;
        }
        let found = self.popular.iter().find(|(_, popular)| {
            without_separators(&name).eq(without_separators(popular))
                || is_mistyped(name.as_bytes(), popular.as_bytes())
        });
        found.map(|(published, _)| *published)
    }
}

/// Notes what each package resembles, unless the project has it already.
pub fn mark(ecosystem: Ecosystem, packages: &mut [Package], install: &Install) {
    let known = KnownNames::of(ecosystem);
    // Searching the project is slow, and seldom needed.
    let mut in_project = None;
    for package in packages {
        let Some(popular) = known.resembled_by(&package.name) else { continue };
        let names = in_project.get_or_insert_with(|| project::dependency_names(ecosystem, install));
        if !names.contains(&ecosystem.normalise(&package.name)) {
            package.resembles = Some(popular);
        }
    }
}

/// Whether its history shows a package in its own right.
pub fn is_established(listing: &Listing) -> bool {
    let span = listing.last_published.zip(listing.first_published);
    listing.releases.len() >= ESTABLISHED_RELEASES
        && span.is_some_and(|(last, first)| last.saturating_sub(first) >= ESTABLISHED_SPAN)
}

fn listed(ecosystem: Ecosystem, file: &'static str) -> Vec<(&'static str, String)> {
    let names = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    names.map(|name| (name, ecosystem.normalise(name))).collect()
}

fn scope(name: &str) -> Option<&str> {
    name.split_once('/').map(|(scope, _)| scope)
}

fn without_separators(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|letter| !matches!(letter, b'-' | b'_' | b'.' | b'@' | b'/'))
}

/// Whether one letter was added, dropped, changed, or swapped with the next.
fn is_mistyped(mut typed: &[u8], mut meant: &[u8]) -> bool {
    let is_long = meant.len() >= SHORTEST_FOR_ANY_SLIP;
    let mut previous = None;
    while let ([left, typed_rest @ ..], [right, meant_rest @ ..]) = (typed, meant)
        && left == right
    {
        previous = Some(left);
        (typed, meant) = (typed_rest, meant_rest);
    }
    while let ([typed_rest @ .., left], [meant_rest @ .., right]) = (typed, meant)
        && left == right
    {
        (typed, meant) = (typed_rest, meant_rest);
    }
    match (typed, meant) {
        ([first, second], [meant_first, meant_second]) => first == meant_second && second == meant_first,
        ([added], []) => is_long || previous == Some(added),
        ([] | [_], [_]) => is_long,
        _ => false,
    }
}
