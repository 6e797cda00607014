//! Turns what the services know about each package into decisions.

use std::collections::BTreeSet;
use std::time::Duration;

use tenter_sdk::Decision;

use crate::Settings;
use crate::look_alikes::is_established;
use crate::package::{self, Ecosystem, Package};
use crate::replies::{Advisory, Answer, Listing};
use crate::services::{DAY, Name, Query, Services, now};
use crate::versions::{Choice, Version, choose, pinned};

/// OSV needs the version that deps.dev's list gives a range. This leaves time to ask it about malware
/// even when deps.dev hangs.
const FIRST_DEADLINE: Duration = Duration::from_millis(2500);
const LAST_DEADLINE: Duration = Duration::from_millis(3900);

const ADVISORIES_SHOWN: usize = 5;

pub fn packages(packages: &[Package], settings: &Settings) -> Vec<Decision> {
    let services = look_up(packages, settings);
    let mut decisions = Vec::new();
    let mut unchecked = Vec::new();
    let mut first_cause = None;
    for package in packages {
        let (query, found) = resolve(package, &services);
        let advisories = services.advisories(&query);
        let known = advisories.clone().unwrap_or_else(|_| services.malware_in_batch(&query));
        let subject = Package { name: query.name.text.clone(), ..package.clone() };
        // deps.dev files a Go module only under the path in its latest go.mod, yet older paths still work.
        let is_go = package.ecosystem == Ecosystem::Go;
        let is_missing = matches!(found, Ok(None)) && !is_go;
        decisions.extend(malware(&subject, &query, known, is_missing));
        if !package.perhaps_local {
            match &found {
                Ok(Some((listing, choice))) => {
                    decisions.extend(age(&subject, listing, settings.min_age_days));
                    decisions.extend(version(&subject, listing, choice));
                }
                Ok(None) if is_go => decisions.extend(unlisted_module(&subject)),
                Ok(None) => decisions.push(missing(&subject)),
                Err(_) => {}
            }
            if !matches!(&found, Ok(Some((listing, _))) if is_established(listing)) {
                decisions.extend(look_alike(&subject));
            }
            decisions
                .extend(query.version.as_deref().and_then(|version| vulnerable(&subject, version, known)));
        }
        if !is_missing && let Some(cause) = found.err().or(advisories.err()) {
            first_cause.get_or_insert(cause);
            unchecked.push(subject);
        }
    }
    decisions.extend(first_cause.map(|cause| unverified(&package::list(&unchecked), &cause)));
    decisions
}

fn look_up<'a>(packages: &[Package], settings: &'a Settings) -> Services<'a> {
    let mut services = Services::new(settings);
    let (exact, unresolved): (Vec<&Package>, Vec<&Package>) =
        packages.iter().partition(|package| pinned(package).is_some() && package.other_names.is_empty());
    if !unresolved.is_empty() {
        services.fetch([names_of(&unresolved), names_of(&exact)].concat(), BTreeSet::new(), FIRST_DEADLINE);
    }
    let queries = packages.iter().map(|package| resolve(package, &services).0).collect();
    // An exact package's query does not depend on its listing, so both may take all the time there is.
    services.fetch(names_of(&exact), queries, LAST_DEADLINE);
    services
}

pub fn unverified(subject: &str, cause: &str) -> Decision {
    Decision::ask("unverified", format!("Could not check {subject}: {cause}.")).instead(
        "Try again, or have the user confirm the packages. If tenter lacks approval, the user can run `tenter trust`.",
    )
}

fn name_of(package: &Package, text: &str) -> Name {
    Name { ecosystem: package.ecosystem, text: text.to_owned() }
}

fn names_of(packages: &[&Package]) -> Vec<Name> {
    packages.iter().flat_map(|&package| package.names().map(move |text| name_of(package, text))).collect()
}

fn query(package: &Package, name: &str, choice: Option<&Choice<'_>>) -> Query {
    let listed = match choice {
        Some(Choice::Listed(release)) => Some(release.version.as_str()),
        _ => None,
    };
    Query { name: name_of(package, name), version: pinned(package).or(listed).map(str::to_owned) }
}

/// None when the package does not exist.
type Found<'a> = Answer<Option<(&'a Listing, Choice<'a>)>>;

/// The first of the package's names that has a fitting version, or else the first that exists.
fn resolve<'a>(package: &Package, services: &'a Services<'_>) -> (Query, Found<'a>) {
    let mut without_version = None;
    for name in package.names() {
        match services.listing(&name_of(package, name)) {
            Err(cause) => return (query(package, name, None), Err(cause)),
            Ok(None) => {}
            Ok(Some(listing)) => {
                let choice = choose(package, &listing.releases);
                let fits = !matches!(choice, Choice::Missing);
                let resolved = (query(package, name, Some(&choice)), Ok(Some((listing, choice))));
                if fits {
                    return resolved;
                }
                without_version.get_or_insert(resolved);
            }
        }
    }
    without_version.unwrap_or_else(|| (query(package, &package.name, None), Ok(None)))
}

fn missing(package: &Package) -> Decision {
    let reason =
        format!("The package {package} does not exist, according to deps.dev. Anyone could claim the name.");
    Decision::deny("missing-package", reason).instead(
        "Find the real name in the library's documentation. If the package is private or was just published, the \
         user can add it to `allow` under `[settings.dependencies]`.",
    )
}

fn unlisted_module(package: &Package) -> Option<Decision> {
    if package.has_checksum {
        return unresolved_version(package);
    }
    let reason = format!(
        "deps.dev does not list {package}. Either it does not exist, or it has moved to another path."
    );
    Some(
        Decision::ask("missing-package", reason)
            .instead("Check the path against the `module` line of its go.mod."),
    )
}

fn look_alike(package: &Package) -> Option<Decision> {
    let popular = package.resembles?;
    let reason =
        format!("The name {package} is one slip away from the popular `{popular}`, and may imitate it.");
    Some(Decision::ask("look-alike-package", reason).instead(format!(
        "Use `{popular}` if you meant that. If the name is right, the user can add it to `allow` under \
         `[settings.dependencies]`."
    )))
}

fn malware(package: &Package, query: &Query, advisories: &[Advisory], is_missing: bool) -> Option<Decision> {
    let reports = advisories.iter().filter_map(|advisory| Some((advisory.malware_id()?, advisory)));
    let (id, advisory) = reports.max_by_key(|(_, advisory)| advisory.affects_every_version)?;
    let report = titled(id, &advisory.summary);
    // A sound package may have had one hijacked release, which says nothing about its other versions.
    Some(if query.version.is_some() || advisory.affects_every_version || is_missing {
        Decision::deny(
            "malicious-package",
            format!("The package {package} is reported as malicious: {report}."),
        )
        .instead("Do not install it, and tell the user. Check whether it imitates the name that you meant.")
    } else {
        let reason = format!("Some versions of {package} are malicious, and this may be one: {report}.");
        Decision::ask("malicious-package", reason).instead("Name an exact version.")
    })
}

fn age(package: &Package, listing: &Listing, least_days: u64) -> Option<Decision> {
    let days = now().saturating_sub(listing.first_published?) / DAY;
    let when = match days {
        _ if days >= least_days => return None,
        0 => "less than a day ago".to_owned(),
        1 => "1 day ago".to_owned(),
        _ => format!("{days} days ago"),
    };
    let reason =
        format!("The package {package} was first published {when}. New packages often imitate known ones.");
    Some(Decision::ask("new-package", reason).instead("Check the name, or use an established package."))
}

fn version(package: &Package, listing: &Listing, choice: &Choice<'_>) -> Option<Decision> {
    let requirement = &package.requirement;
    match choice {
        Choice::Listed(release) => {
            let note = release.deprecated.as_deref()?;
            let note =
                if note.is_empty() { String::new() } else { format!(" Its publisher says: \"{note}\"") };
            let reason = format!("Version {} of {package} is deprecated.{note}", release.version);
            Some(Decision::ask("deprecated-version", reason).instead("Use a maintained version or package."))
        }
        Choice::Missing => {
            let any = Package { requirement: String::new(), ..package.clone() };
            Some(match choose(&any, &listing.releases) {
                Choice::Listed(latest) => Decision::ask(
                    "missing-version",
                    format!("No known version of {package} matches `{requirement}`."),
                )
                .instead(format!("Use a published version. The latest is {}.", latest.version)),
                _ => {
                    Decision::ask("missing-version", format!("The package {package} has no known versions."))
                }
            })
        }
        Choice::Unlisted => unresolved_version(package),
    }
}

fn unresolved_version(package: &Package) -> Option<Decision> {
    if pinned(package).is_some() {
        return None;
    }
    let reason = format!(
        "The version of {package} could not be worked out, so it was not checked for vulnerabilities."
    );
    Some(Decision::warn("unresolved-version", reason).instead("Name an exact version."))
}

fn vulnerable(package: &Package, version: &str, advisories: &[Advisory]) -> Option<Decision> {
    let parse = |text: &str| Version::parse(package.ecosystem, text);
    let current = parse(version);
    let mut seen: BTreeSet<&String> = BTreeSet::new();
    let mut lines = Vec::new();
    let mut fixes = Vec::new();
    for advisory in advisories.iter().filter(|advisory| advisory.malware_id().is_none()) {
        // Databases describe one flaw under ids of their own.
        let ids = || std::iter::once(&advisory.id).chain(&advisory.aliases);
        if ids().any(|id| seen.contains(id)) {
            continue;
        }
        seen.extend(ids());
        let fix =
            advisory.fixed.iter().filter(|fixed| parse(fixed) > current).min_by_key(|fixed| parse(fixed));
        let state = fix.map_or("no fix is known".to_owned(), |fixed| format!("fixed in {fixed}"));
        lines.push(format!("{}, {state}", titled(&advisory.id, &advisory.summary)));
        fixes.push(fix);
    }
    let instead = match fixes.iter().flatten().max_by_key(|fixed| parse(fixed)) {
        _ if lines.is_empty() => return None,
        Some(fixed) if fixes.iter().all(Option::is_some) => format!("Use version {fixed} or later."),
        Some(fixed) => format!("Version {fixed} has the fixes that exist. Otherwise use another package."),
        None => "Use another package.".to_owned(),
    };
    let more = lines.len().saturating_sub(ADVISORIES_SHOWN);
    lines.truncate(ADVISORIES_SHOWN);
    if more > 0 {
        lines.push(format!("and {more} more"));
    }
    let reason = format!("Version {version} of {package} has known vulnerabilities: {}.", lines.join("; "));
    Some(Decision::ask("vulnerable-version", reason).instead(instead))
}

fn titled(id: &str, summary: &str) -> String {
    if summary.is_empty() { id.to_owned() } else { format!("{id} ({summary})") }
}
