//! `cargo add`, `cargo install`, `Cargo.toml` and Cargo's registry settings.

use serde_json::Value;
use tenter_sdk::Result;
use tenter_sdk::shell::Word;

use crate::install::{Install, entries, in_home, strings, table};
use crate::options::{Grammar, Options, grammar};
use crate::package::{Ecosystem, Package, Private};

const GRAMMAR: Grammar = grammar(&[
    "-C",
    "-F",
    "-Z",
    "-j",
    "-p",
    "--base",
    "--bin",
    "--branch",
    "--color",
    "--config",
    "--example",
    "--features",
    "--git",
    "--index",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--path",
    "--profile",
    "--registry",
    "--rename",
    "--rev",
    "--root",
    "--tag",
    "--target",
    "--target-dir",
    "--vers",
    "--version",
]);

const PUBLIC_NAME: &str = "crates-io";

pub fn read_command(words: &[Word], install: &mut Install) {
    let mut options = Options::unread(words);
    let mut subcommand = options.next_subcommand(&GRAMMAR);
    if subcommand.starts_with('+') {
        subcommand = options.next_subcommand(&GRAMMAR);
    }
    let operands = options.remaining_operands(&GRAMMAR);
    if !matches!(subcommand, "add" | "install") || options.has(&["--git", "--path", "--list", "-h", "--help"])
    {
        return;
    }
    install.enter(options.values(&["-C"]));
    for manifest in options.values(&["--manifest-path"]) {
        install.enter(vec![&Word { text: format!("{}/..", manifest.text), ..manifest.clone() }]);
    }
    install.registries.extend(options.texts(&["--registry", "--index"]));
    install.configs.extend(options.texts(&["--config"]));
    let version = options.texts(&["--version", "--vers"]).pop().unwrap_or_default();
    for word in operands {
        let Some(text) = install.known(word) else { continue };
        let (name, requirement) = text.split_once('@').unwrap_or((text, version.as_str()));
        let Some(mut package) = registry_package(name, requirement) else { continue };
        if subcommand == "install" && semver::Version::parse(requirement).is_ok() {
            package.requirement = format!("={requirement}");
        }
        if subcommand == "add" {
            if requirement.is_empty() && is_declared(name, install) {
                continue;
            }
            let spellings = [name.replace('-', "_"), name.replace('_', "-")];
            package.other_names = spellings.into_iter().filter(|spelling| spelling != name).collect();
        }
        install.packages.push(package);
    }
}

/// Given only a name that the package or its workspace has, `cargo add` keeps its source and version.
fn is_declared(name: &str, install: &Install) -> bool {
    let manifests = install.read_tables(&install.nearby("Cargo.toml")).unwrap_or_default();
    manifests.iter().flat_map(dependencies).any(|(declared, _)| declared == name)
}

fn registry_package(name: &str, requirement: &str) -> Option<Package> {
    let valid = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    valid.then(|| Package::new(Ecosystem::Cargo, name, requirement))
}

fn dependencies(manifest: &Value) -> Vec<(&String, &Value)> {
    const SECTIONS: [&str; 5] =
        ["dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies"];
    let mut owners = vec![manifest, &manifest["workspace"]];
    owners.extend(entries(&manifest["target"]).map(|(_, target)| target));
    owners.into_iter().flat_map(|owner| SECTIONS.map(|section| &owner[section])).flat_map(entries).collect()
}

pub fn read_manifest(text: &str) -> Vec<Package> {
    let manifest = table(text).unwrap_or_default();
    let mut packages = Vec::new();
    for (name, entry) in dependencies(&manifest) {
        let elsewhere =
            ["path", "git", "workspace", "registry-index"].iter().any(|key| !entry[*key].is_null())
                || entry["registry"].as_str().is_some_and(|registry| registry != PUBLIC_NAME);
        if !elsewhere {
            let requirement = entry.as_str().or(entry["version"].as_str()).unwrap_or_default();
            packages.extend(registry_package(entry["package"].as_str().unwrap_or(name), requirement));
        }
    }
    packages
}

pub fn private_names(install: &Install) -> Result<Private> {
    let home = install.variable("CARGO_HOME")?.unwrap_or_else(|| in_home(".cargo"));
    let mut paths = [install.upwards(".cargo/config.toml"), install.upwards(".cargo/config")].concat();
    paths.extend([format!("{home}/config.toml"), format!("{home}/config")]);
    // `--config` takes a line of TOML or a path.
    paths.extend(install.configs.iter().filter(|config| table(config).is_none()).cloned());
    let mut configs = install.read_tables(&paths)?;
    configs.extend(install.configs.iter().filter_map(|config| table(config)));

    let mut registries = [install.registries.clone(), install.values("CARGO_REGISTRY_DEFAULT")?].concat();
    for config in &configs {
        registries.extend(strings(&config["registry"]["default"]));
        registries.extend(strings(&config["source"][PUBLIC_NAME]["replace-with"]));
    }
    let is_public = |name: &String| {
        let mut urls = configs.iter().flat_map(|config| {
            [&config["source"][name.as_str()]["registry"], &config["registries"][name.as_str()]["index"]]
        });
        let url = urls.find_map(Value::as_str).unwrap_or(name);
        name == PUBLIC_NAME || install.is_public(url)
    };
    let mut private = Private { everything: !registries.iter().all(is_public), ..Private::default() };

    let mut manifests = install.read_tables(&install.nearby("Cargo.toml"))?;
    for file in manifests.iter().chain(&configs) {
        for (name, patch) in entries(&file["patch"][PUBLIC_NAME]) {
            private.names.push(patch["package"].as_str().unwrap_or(name).to_owned());
        }
    }
    if manifests.iter().any(|manifest| manifest["workspace"].is_object()) {
        manifests.extend(install.project_files("Cargo.toml")?.iter().filter_map(|text| table(text)));
    }
    private.names.extend(manifests.iter().flat_map(|manifest| strings(&manifest["package"]["name"])));
    Ok(private)
}
