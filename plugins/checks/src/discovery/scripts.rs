//! The scripts of a package.json, through the project's own package manager.

use serde_json::Value;
use tenter_sdk::Result;

use super::runners::{plain_words, test_runner};
use super::{Found, Place};
use crate::settings::regex;

const SOURCE: &str = "package.json";
/// Each check, with the names that projects give its script, the surest first.
const ROLES: [(&str, &[&str], &[&str]); 3] = [
    ("lint", &["lint:check", "lint:ci", "check:lint", "lint"], &["javascript.lint", "javascript.biome"]),
    (
        "format",
        &["format:check", "format-check", "check:format", "check-format", "fmt:check", "prettier:check"],
        &["javascript.formatted"],
    ),
    (
        "types",
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "test:types",
            "lint:types",
            "vue-tsc",
            "tsc",
        ],
        &["javascript.types"],
    ),
];
const MANAGERS: [(&str, &str); 3] = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock*")];
const ONLY_CHECKS: &str = r"^(eslint|prettier|biome|oxlint|oxfmt|xo|standard|tsd|tsc .*--noEmit|vue-tsc)\b";
/// How many scripts deep one may call another.
const MOST_NESTED: usize = 4;

struct Package<'a> {
    place: &'a Place<'a>,
    manifest: Value,
    manager: &'static str,
}

pub(super) fn find(place: &Place) -> Result<Vec<Found>> {
    let Ok(manifest) = serde_json::from_str::<Value>(&place.text(SOURCE)) else { return Ok(Vec::new()) };
    let named = manifest["packageManager"].as_str().unwrap_or_default();
    let by_name = MANAGERS.into_iter().find(|(name, _)| named.starts_with(name));
    let manager = by_name
        .or_else(|| MANAGERS.into_iter().find(|(_, lock)| named.is_empty() && place.has_at_or_above(lock)));
    let package = Package { place, manifest, manager: manager.map_or("npm", |(name, _)| name) };

    let mut found = Vec::new();
    for (role, names, replaces) in ROLES {
        if let Some(name) = names.iter().find(|name| package.script(name).is_some()) {
            found.push(package.calling(role, name, Found::default().like("node", replaces))?);
            found.extend(package.later_parts(role, name)?);
        }
    }
    match ["test", "test:unit"]
        .into_iter()
        .find(|name| package.script(name).is_some_and(|text| !text.contains("no test specified")))
    {
        Some(name) => package.add_tests(name, &mut found, MOST_NESTED)?,
        None => found.extend(package.tests_of_workspaces()),
    }
    Ok(found)
}

impl Package<'_> {
    fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// The script that this part of another one calls.
    fn called<'part>(&self, part: &'part str) -> Option<&'part str> {
        match part.split_whitespace().collect::<Vec<_>>()[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run", name] | ["npm" | "pnpm" | "yarn", name] => {
                self.script(name).and(Some(name))
            }
            _ => None,
        }
    }

    /// With the scripts that it calls in their place.
    fn whole_text(&self, name: &str, depth: usize) -> String {
        let inlined = |part: &str| {
            self.called(part)
                .filter(|_| depth > 0)
                .map_or(part.to_owned(), |name| self.whole_text(name, depth - 1))
        };
        self.script(name).unwrap_or_default().split("&&").map(inlined).collect::<Vec<_>>().join("\n")
    }

    fn calling(&self, role: &str, name: &str, known: Found) -> Result<Found> {
        let Found { like, replaces, .. } = known;
        Found { like, replaces, ..Found::new(role, &[self.manager, "run", name], SOURCE) }
            .running(&self.whole_text(name, MOST_NESTED))
    }

    /// A part of a script, run by itself.
    fn directly(&self, role: &str, part: &str) -> Result<Option<Found>> {
        let Some((env, words)) = plain_words(part) else { return Ok(None) };
        let launcher: &[&str] =
            if self.place.has_at_or_above(".pnp.cjs") { &["yarn", "run", "-B"] } else { &[] };
        let mut found = Found { env, ..Found::new(role, launcher, SOURCE).like("node", &[]) };
        found.run.extend(words);
        found.running(part).map(Some)
    }

    /// Of a script such as `eslint && prettier`, which an old finding would keep from running.
    fn later_parts(&self, role: &str, name: &str) -> Result<Vec<Found>> {
        let (only_checks, text) = (regex(ONLY_CHECKS)?, self.whole_text(name, MOST_NESTED));
        let mut parts = Vec::new();
        for (number, part) in (1..).zip(text.lines().map(str::trim)).skip(1) {
            let found =
                self.directly(&format!("{role}-{number}"), part)?.filter(|_| only_checks.is_match(part));
            parts.extend(found.map(|found| Found {
                after: Some(role.into()),
                replaces: Vec::new(),
                ..found
            }));
        }
        Ok(parts)
    }

    /// A script such as `lint && vitest` is split, so that an old lint finding cannot keep the tests from running.
    fn add_tests(&self, name: &str, found: &mut Vec<Found>, depth: usize) -> Result<()> {
        let only_checks = regex(ONLY_CHECKS)?;
        let checking_script = regex("lint|format|prettier|type|tsc|check")?;
        let parts: Vec<_> = self.script(name).unwrap_or_default().split("&&").map(str::trim).collect();
        let is_a_check = |part: &&str| {
            self.called(part).map_or(only_checks.is_match(part) && plain_words(part).is_some(), |name| {
                checking_script.is_match(name)
            })
        };
        let (checks, rest): (Vec<&str>, Vec<&str>) = parts.iter().copied().partition(is_a_check);
        let has_hooks = ["pre", "post"].iter().any(|hook| self.script(&format!("{hook}{name}")).is_some());
        let whole = || self.calling("test", name, Found::default().like("node", &["javascript.test"]));
        let part = match rest[..] {
            [part] if !has_hooks && (self.called(part).is_some() || plain_words(part).is_some()) => part,
            _ => return whole().map(|whole| found.push(whole)),
        };

        for check in &checks {
            let command = match self.called(check) {
                Some(script) => Some(self.calling(
                    &script.replace("test", "check"),
                    script,
                    Found::default().like("node", &[]),
                )?),
                None => self.directly(check.split(' ').next().unwrap_or_default(), check)?,
            };
            found.extend(command.filter(|command| {
                found.iter().all(|other| other.run != command.run || other.after.is_some())
            }));
        }
        if let Some(inner) = self.called(part).filter(|_| depth > 0) {
            return self.add_tests(inner, found, depth - 1);
        }
        // The built-in step runs this one with coverage, which needs options before any path.
        if ["node --test", "node --test test", "node --test test/"].contains(&part) {
            return Ok(());
        }
        let mut command =
            if checks.is_empty() { whole()? } else { self.directly("test", part)?.map_or_else(whole, Ok)? };
        command.replaces.retain(|step| *step != "javascript.test");
        command.replaces.insert(0, "javascript.test");
        if let Some((tool, _)) = plain_words(part).and_then(|(_, words)| test_runner(&words)) {
            command.like = vec![tool];
            command.run.extend((self.manager == "npm" && checks.is_empty()).then(|| "--".into()));
        }
        found.push(command);
        Ok(())
    }

    /// A change to one package can break another that depends on it, so all of them are tested.
    fn tests_of_workspaces(&self) -> Option<Found> {
        let line: &[&str] = match self.manager {
            "pnpm" if self.place.has("pnpm-workspace.yaml") => {
                &["pnpm", "--recursive", "--no-bail", "--if-present", "run", "test"]
            }
            _ if self.manifest["workspaces"].is_null() => return None,
            "yarn" if self.place.has(".yarnrc.yml") => {
                &["yarn", "workspaces", "foreach", "--all", "run", "test"]
            }
            "bun" => &["bun", "run", "--filter", "*", "test"],
            _ => &["npm", "run", "test", "--workspaces", "--if-present"],
        };
        Some(Found::new("test", line, SOURCE).like("node", &["javascript.test"]))
    }
}
