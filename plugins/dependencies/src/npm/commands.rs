//! The commands that add an npm package, or download one and run it.

use serde_json::Value;
use tenter_sdk::shell::Word;

use super::{dependencies, dependency, specifier, split_name};
use crate::arguments::{Arguments, is_among};
use crate::install::{Install, any_exists};
use crate::package::Package;

const NPM: &str = "-C -L -c -m -w --access --allow-directory --allow-file --allow-git --allow-remote \
    --allow-scripts --also --audit-level --auth-type --before --ca --cache --cache-max --cache-min --cafile \
    --call --cert --cpu --depth --fetch-retries --fetch-retry-factor --fetch-retry-maxtimeout \
    --fetch-retry-mintimeout --fetch-timeout --git --globalconfig --https-proxy --include \
    --init-author-email --init-author-name --init-author-url --init-license --init-module --init-type \
    --init-version --install-strategy --key --libc --local-address --location --lockfile-version --loglevel \
    --logs-dir --logs-max --maxsockets --message --min-release-age --min-release-age-exclude --node-gyp \
    --node-options --noproxy --omit --only --os --otp --package --prefix --proxy --reg --registry \
    --replace-registry-host --save-prefix --scope --script-shell --shell --tag --umask --user-agent \
    --userconfig --workspace";

const PNPM: &str = "-C -F --allow-build --child-concurrency --cpu --dir --filter --filter-prod --global-dir \
    --hoist-pattern --libc --lockfile-dir --loglevel --modules-dir --network-concurrency --node-linker --os \
    --package --package-import-method --prefix --public-hoist-pattern --registry --reporter \
    --save-catalog-name --save-prefix --store-dir --test-pattern --userconfig --virtual-store-dir \
    --workspace-concurrency";

const YARN: &str = "-p --cache-folder --cwd --global-folder --https-proxy --link-folder --mode \
    --modules-folder --mutex --network-concurrency --network-timeout --otp --package \
    --preferred-cache-folder --prefix --proxy --registry --use-yarnrc";

const BUN: &str = "-F --backend --ca --cache-dir --cafile --concurrent-scripts --cpu --cwd --filter --linker \
    --minimum-release-age --network-concurrency --omit --os --package --registry";

const NPM_INSTALL: &str =
    "install i add in ins inst insta instal isnt isnta isntal isntall install-test it ci";

enum Action {
    Add,
    /// Moves packages that are there, to a version if one is given.
    Update,
    /// Runs an installed program, and downloads its package only if there is none.
    Run,
    /// Always downloads.
    Download,
    Create,
}

/// Returns whether the command fills node_modules. `after_install` says that an earlier one in the line did.
pub fn read_command(program: &str, words: &[Word], after_install: bool, install: &mut Install) -> bool {
    let mut valued = match program {
        "npm" | "npx" => NPM,
        "pnpm" | "pnpx" => PNPM,
        "yarn" => YARN,
        _ => BUN,
    }
    .to_owned();
    let mut arguments = Arguments::new(words);
    let Some(action) = action(program, &mut arguments, &valued) else { return false };
    let operands = match action {
        Action::Add | Action::Update => arguments.operands(&valued),
        // npm, unlike npx, reads its own options after the program's name too.
        _ if program == "npm" => arguments.operands(&valued).into_iter().take(1).collect(),
        _ => {
            valued.push_str(" -p");
            arguments.operand(&valued).into_iter().collect()
        }
    };
    if arguments.has("-h --help") || (program == "pnpm" && arguments.has("--workspace")) {
        return false;
    }
    install.enter(arguments.values("-C --prefix --dir --cwd"));
    install.registries.extend(arguments.texts("--registry --reg --config.registry"));
    install.configs.extend(arguments.texts("--userconfig --globalconfig --use-yarnrc"));
    for (name, value) in arguments.options().iter().filter(|(name, _)| name.starts_with("--@")) {
        install.variables.push((format!("npm_config_{}", name.trim_start_matches('-')), value.text.clone()));
    }
    match action {
        Action::Add => add(operands, &arguments, install),
        Action::Update => {
            let has_version = |word: &&Word| !split_name(&word.text).1.is_empty() && !word.text.contains('*');
            add(operands.into_iter().filter(has_version).collect(), &arguments, install);
        }
        Action::Create => {
            for word in operands {
                let package = install.known(word).and_then(initialiser);
                install.packages.extend(package);
            }
        }
        Action::Run if arguments.has("--no --no-install") => {}
        Action::Run | Action::Download => {
            let named = arguments.values(if program == "npm" { "--package" } else { "--package -p" });
            let by_program = named.is_empty() && matches!(action, Action::Run);
            for word in if named.is_empty() { operands } else { named } {
                let Some(text) = install.known(word) else { continue };
                let is_bare = split_name(text).1.is_empty();
                let installed = |folder: &str| any_exists(&install.upwards(&format!("{folder}/{text}")));
                if is_bare && (installed("node_modules") || (by_program && installed("node_modules/.bin"))) {
                    continue;
                }
                let perhaps_local = is_bare && by_program && after_install;
                install.packages.extend(specifier(text).map(|package| Package { perhaps_local, ..package }));
            }
        }
    }
    matches!(action, Action::Add)
}

fn action(program: &str, arguments: &mut Arguments<'_>, valued: &str) -> Option<Action> {
    match program {
        "npx" | "bunx" => return Some(Action::Run),
        "pnpx" => return Some(Action::Download),
        _ => {}
    }
    let mut subcommand = arguments.subcommand(valued);
    if program == "yarn" && matches!(subcommand, "workspace" | "global") {
        if subcommand == "workspace" {
            arguments.operand(valued);
        }
        subcommand = arguments.subcommand(valued);
    }
    match (program, subcommand) {
        ("npm", _) if is_among(subcommand, NPM_INSTALL) => Some(Action::Add),
        (_, "add" | "install") | ("pnpm" | "bun", "i") | ("bun", "a") | ("yarn", "") => Some(Action::Add),
        ("pnpm" | "yarn" | "bun", "up" | "update" | "upgrade") => Some(Action::Update),
        ("npm", "exec" | "x") | ("bun", "x") => Some(Action::Run),
        ("pnpm" | "yarn", "dlx") => Some(Action::Download),
        ("npm", "init") | ("npm" | "pnpm" | "yarn", "create") => Some(Action::Create),
        _ => None,
    }
}

fn add(operands: Vec<&Word>, arguments: &Arguments<'_>, install: &mut Install) {
    let tag = arguments.texts("--tag").pop();
    for word in operands {
        let Some(text) = install.known(word) else { continue };
        let package = match (split_name(text), &tag) {
            ((name, ""), Some(tag)) => dependency(name, tag),
            ((name, ""), None) if !arguments.has("-g --global") && is_declared(name, install) => None,
            _ => specifier(text),
        };
        install.packages.extend(package);
    }
}

/// Given only a name that package.json has, the tools keep its source and range.
fn is_declared(name: &str, install: &Install) -> bool {
    let texts = install.read_all(&install.nearby("package.json")).unwrap_or_default();
    let mut manifests = texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
    manifests.any(|manifest| dependencies(&manifest).any(|(declared, _)| declared == name))
}

/// The package behind `npm create NAME`.
fn initialiser(text: &str) -> Option<Package> {
    let (name, requirement) = split_name(text);
    let name = match name.split_once('/') {
        _ if name.starts_with('.') => return None,
        Some((scope, name)) => format!("{scope}/create-{name}"),
        None if name.starts_with('@') => format!("{name}/create"),
        None if name.starts_with("create-") => name.to_owned(),
        None => format!("create-{name}"),
    };
    dependency(&name, requirement)
}
