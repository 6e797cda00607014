//! The commands that install a Python package, or download one and run it.

use tenter_sdk::Result;
use tenter_sdk::shell::Word;

use super::{CONSTRAINT_OPTIONS, INDEX_OPTIONS, LIST_OPTIONS, List, expand, requirement};
use crate::arguments::Arguments;
use crate::install::Install;

const PIP: &str = "-C -c -e -f -i -r -t --abi --all-releases --build-constraint --cache-dir --cert --client-cert \
    --config-settings --constraint --editable --exists-action --extra-index-url --find-links --global-option \
    --group --implementation --index-url --install-option --keyring-provider --log --no-binary --only-binary \
    --only-final --platform --prefix --progress-bar --proxy --python --python-version --report --requirement \
    --requirements-from-script --resume-retries --retries --root --root-user-action --src --target --timeout \
    --trusted-host --upgrade-strategy --uploaded-prior-to --use-deprecated --use-feature";

const UV: &str = "-C -P -b -c -e -f -i -m -p -r -t -w --allow-insecure-host --bounds --branch \
    --build-constraint --build-constraints --cache-dir --cert --color --config-file --config-setting \
    --config-settings --config-settings-package --constraint --constraints --default-index --directory \
    --env-file --exclude-newer --exclude-newer-package --excludes --extra --extra-index-url --find-links \
    --fork-strategy --from --group --index --index-strategy --index-url --keyring-provider --link-mode \
    --marker --no-binary-package --no-build-isolation-package --no-build-package --no-editable-package \
    --no-extra --no-group --no-install-package --no-sources-package --only-binary --only-group --optional \
    --output-format --override --overrides --package --prefix --prerelease --prerelease-package --project \
    --python --python-platform --python-version --refresh-package --reinstall-package --requirement \
    --requirements --resolution --rev --script --tag --target --torch-backend --trusted-host --upgrade-group \
    --upgrade-package --with --with-editable --with-executables-from --with-requirements";

const PIPX: &str = "-i --index-url --pip-args --preinstall --python --spec --suffix --with";

const POETRY: &str = "-C -E -G -P --directory --extras --group --markers --optional --platform --project \
    --python --source";

pub fn read_command(program: &str, words: &[Word], install: &mut Install) -> Result<()> {
    let mut arguments = Arguments::new(words);
    let mut lists = Vec::new();
    let operands = match program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
        "python" => {
            return module(words).map_or(Ok(()), |(module, words)| read_command(module, words, install));
        }
        "pip" => match arguments.subcommand(PIP) {
            "install" => arguments.operands(PIP),
            _ => return Ok(()),
        },
        "pipx" => match arguments.subcommand(PIPX) {
            "install" => arguments.operands(PIPX),
            "inject" => arguments.operands(PIPX).into_iter().skip(1).collect(),
            "run" => tool(&mut arguments, PIPX),
            _ => return Ok(()),
        },
        "poetry" => match arguments.subcommand(POETRY) {
            "add" => arguments.operands(POETRY),
            "run" => return read_inner(arguments.rest(), install),
            _ => return Ok(()),
        },
        "uvx" => tool(&mut arguments, UV),
        "uv" => {
            let group = arguments.subcommand(UV);
            let subcommand = if matches!(group, "pip" | "tool") { arguments.subcommand(UV) } else { "" };
            match (group, subcommand) {
                ("add", _) | ("tool", "install") => arguments.operands(UV),
                ("pip", "install") => arguments.operands(&format!("{UV} --no-binary --editable")),
                ("pip", "sync") => {
                    lists = arguments.operands(UV);
                    Vec::new()
                }
                ("tool", "run") => tool(&mut arguments, UV),
                ("run", _) => {
                    if let Some(inner) = arguments.operand(UV) {
                        read_command(&inner.text, arguments.rest(), install)?;
                    }
                    Vec::new()
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    if arguments.has("-h --help") {
        return Ok(());
    }

    install.enter(arguments.values(if program == "poetry" {
        "-C -P --directory --project"
    } else {
        "--directory --project"
    }));
    install.configs.extend(arguments.texts("--config-file"));
    let mut list = List { indexes: arguments.texts(INDEX_OPTIONS), ..List::default() };
    list.indexes
        .extend(arguments.texts("--source").into_iter().filter(|name| !name.eq_ignore_ascii_case("pypi")));
    list.indexes.extend(arguments.texts("--pip-args").into_iter().filter(|text| text.contains("://")));
    list.constraints = arguments.texts(CONSTRAINT_OPTIONS);
    for word in lists.into_iter().chain(arguments.values(LIST_OPTIONS)) {
        list.included.extend(install.known(word).map(str::to_owned));
    }
    let sources = arguments.values("--from --spec");
    for word in if sources.is_empty() { operands } else { sources } {
        list.packages.extend(install.known(word).and_then(requirement));
    }
    for word in arguments.values("-w --with --with-executables-from --preinstall") {
        let texts = install.known(word).map(split_requirements).unwrap_or_default();
        list.packages.extend(texts.into_iter().filter_map(requirement));
    }
    let packages = expand(list, install)?;
    install.packages.extend(packages);
    Ok(())
}

fn read_inner(words: &[Word], install: &mut Install) -> Result<()> {
    words.split_first().map_or(Ok(()), |(program, words)| read_command(&program.text, words, install))
}

/// The tool that uvx or pipx runs. The words after it are the tool's own.
fn tool<'a>(arguments: &mut Arguments<'a>, valued: &str) -> Vec<&'a Word> {
    let is_package = |word: &&Word| {
        let name = word.text.trim_end_matches(|last: char| last.is_ascii_digit() || ".@".contains(last));
        !matches!(name, "python" | "pypy") && !word.text.ends_with(".py")
    };
    arguments.operand(valued).filter(is_package).into_iter().collect()
}

/// The module of `python -m`, and its arguments.
fn module(mut words: &[Word]) -> Option<(&str, &[Word])> {
    while let Some((word, rest)) = words.split_first() {
        words = match word.text.as_str() {
            "-m" => return rest.split_first().map(|(module, rest)| (module.text.as_str(), rest)),
            "-W" | "-X" => rest.get(1..)?,
            text if text.starts_with("-m") => return Some((text.get(2..)?, rest)),
            text if text.starts_with('-') && text != "-c" => rest,
            _ => return None,
        };
    }
    None
}

/// Splits `a>=1,<2,b[x,y]` at the commas that come before a name.
fn split_requirements(text: &str) -> Vec<&str> {
    let mut requirements = Vec::new();
    let mut start = 0;
    for (comma, _) in text.match_indices(',') {
        let (Some(before), Some(after)) = (text.get(start..comma), text.get(comma + 1..)) else { continue };
        let in_extras = before.contains('[') && !before.contains(']');
        if !in_extras && after.trim_start().starts_with(|first: char| first.is_ascii_alphanumeric()) {
            requirements.push(before);
            start = comma + 1;
        }
    }
    requirements.extend(text.get(start..));
    requirements
}
