//! Clouds and hosting platforms, also those that no list names.

use tenter_sdk::shell::SimpleCommand;
use tenter_sdk::{Decision, paths};

use super::patterns::{self, Match, Operand};
use super::requests::is_local;
use super::{rules, texts};
use crate::lists::has_word;
use crate::words::{listed, pieces};

/// A verb comes among this many words.
const SUBCOMMAND_WORDS: usize = 6;
const TASK_RUNNERS: &str = "npm pnpm yarn bun make just mise task rake nx turbo sh bash";

pub fn judge(command: &SimpleCommand) -> Option<Decision> {
    let program = command.program.as_str();
    if has_word("local", program) && !listed(TASK_RUNNERS, program) && !listed("git ssh", program) {
        return None;
    }
    match patterns::find(&patterns::PLATFORMS, command) {
        _ if uses_an_emulator(command) => None,
        Match::Breaks(decision) => Some(decision),
        Match::Passes => None,
        Match::None if program.is_empty() || patterns::only_rehearses(command) => None,
        Match::None if destroys(command) => Some(rules::DELETE_RESOURCE.about(&patterns::brief(command))),
        Match::None => deploys(command).then(|| rules::PRODUCTION_DEPLOY.about(&patterns::brief(command))),
    }
}

fn uses_an_emulator(command: &SimpleCommand) -> bool {
    let arguments = texts(command.arguments());
    let after_option =
        arguments.windows(2).filter(|pair| pair[0].starts_with("--endpoint")).map(|pair| pair[1]);
    let attached =
        arguments.iter().filter_map(|argument| Some(argument.strip_prefix("--endpoint")?.split_once('=')?.1));
    let variables = command
        .assignments
        .iter()
        .filter(|one| one.name.contains("ENDPOINT") || one.name.contains("EMULATOR"));
    after_option.chain(attached).chain(variables.map(|one| one.value.text.as_str())).any(is_local)
}

/// The words that can be the subcommand, in pieces, up to a verb after which only names come.
fn subcommand(command: &SimpleCommand) -> Vec<Vec<String>> {
    let is_plain =
        |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_:".contains(letter));
    let (arguments, mut words) = (texts(command.arguments()), Vec::new());
    for Operand { text, follows_option } in patterns::operands(&arguments) {
        let word = pieces(text);
        let is_harmless =
            text.split(':').any(|part| pieces(part).first().is_some_and(|verb| has_word("harmless", verb)));
        // `gcloud run` is a product.
        let is_a_product = words.len() <= 1 && text == "run" && listed("gcloud gh", &command.program);
        if follows_option && !(is_plain(text) && word.len() == 1) {
            continue;
        } else if !is_plain(text)
            || (is_harmless && !follows_option && !is_a_product && !is_a_service(command, &words))
        {
            break;
        }
        words.push(word);
    }
    words.truncate(SUBCOMMAND_WORDS + 2);
    words
}

/// The first word of these names a service, which may be called `logs`.
fn is_a_service(command: &SimpleCommand, earlier: &[Vec<String>]) -> bool {
    command.program == "aws" && earlier.is_empty()
}

fn destroys(command: &SimpleCommand) -> bool {
    if has_word("local", &command.program) {
        return false;
    }
    let words = subcommand(command);
    let has = |section: &str| words.iter().flatten().any(|piece| has_word(section, piece));
    if !has("destructive") {
        return false;
    } else if has_word("platforms", &command.program) {
        return !is_a_local_rclone_path(command);
    }
    // What was just built is being tried out.
    let path = command.words.first().filter(|word| word.text.contains('/'));
    let place = path.map(|word| paths::resolve(&word.text, command.folder.as_deref()));
    if place.is_some_and(|place| {
        place.zone == "temp" || place.relative.split('/').any(|part| listed("target dist build", part))
    }) {
        return false;
    }
    let is_resource =
        |piece: &String| has_word("resources", piece) || has_word("resources", piece.trim_end_matches('s'));
    let consents = command.arguments().iter().any(|word| has_word("consent", &word.text));
    let deletes = words.iter().flatten().any(|piece| listed("delete purge drop", piece));
    // What has `KIND delete` for a subcommand keeps things of that kind somewhere.
    let deletes_a_kind = words.iter().skip(1).any(|word| word == &["delete"]) && !has("slight");
    has("final")
        || words.iter().flatten().any(is_resource)
        || (path.is_none() && (deletes_a_kind || (consents && deletes)))
}

fn is_a_local_rclone_path(command: &SimpleCommand) -> bool {
    command.program == "rclone"
        && command.arguments().iter().all(|word| word.known && !word.text.contains([':', '/']))
}

fn deploys(command: &SimpleCommand) -> bool {
    if listed("git ssh", &command.program) {
        return false;
    }
    let arguments = texts(command.arguments());
    let names: Vec<String> = match listed(TASK_RUNNERS, &command.program) {
        true => {
            let task =
                arguments.iter().find(|word| !word.starts_with('-') && !listed("run run-script", word));
            task.map(|task| pieces(task.rsplit('/').next().unwrap_or(task))).unwrap_or_default()
        }
        false => [pieces(&command.program), subcommand(command).concat()].concat(),
    };
    let only_looks = || {
        let plain = arguments.iter().filter(|word| !word.starts_with('-')).flat_map(|word| pieces(word));
        plain
            .chain(names.clone())
            .any(|piece| listed("check dry plan preview status list logs test diff validate show", &piece))
    };
    names.iter().any(|piece| has_word("deploying", piece))
        && patterns::speaks_of("production", command)
        && !only_looks()
}
