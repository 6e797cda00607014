//! Matches commands against the patterns in `rules/`. docs/guards.md describes them.

use tenter_sdk::Decision;
use tenter_sdk::shell::SimpleCommand;

use super::{rules, texts};
use crate::lists::{self, Lines, sections};
use crate::words::{listed, pieces, wildcard_matches};

pub static PLATFORMS: Lines = Lines::new(|| sections(include_str!("../../rules/platforms.txt")));
pub static DATA: Lines = Lines::new(|| sections(include_str!("../../rules/data.txt")));
pub static CONTAINERS: Lines = Lines::new(|| sections(include_str!("../../rules/containers.txt")));
pub static SECRETS: Lines = Lines::new(|| sections(include_str!("../../rules/secrets.txt")));

const REHEARSALS: &str =
    "--help --dry-run --dryrun --dry_run --what-if --whatif --preview-only --generate-cli-skeleton";
/// No subcommand starts later.
const MOST_WORDS: usize = 24;

pub enum Match {
    None,
    /// An exception has matched.
    Passes,
    Breaks(Decision),
}

/// A word that is no option.
pub struct Operand<'a> {
    pub text: &'a str,
    /// Without a grammar for the program, it may be that option's value.
    pub follows_option: bool,
}

pub fn operands<'a>(arguments: &[&'a str]) -> Vec<Operand<'a>> {
    let before = std::iter::once(&"").chain(arguments);
    let operand = |(before, text): (&&str, &&'a str)| {
        let follows_option = before.starts_with('-') && *before != "--" && !before.contains('=');
        (!text.starts_with('-')).then_some(Operand { text, follows_option })
    };
    before.zip(arguments).filter_map(operand).take(MOST_WORDS).collect()
}

/// The first pattern that matches decides.
pub fn find(table: &Lines, command: &SimpleCommand) -> Match {
    let lines = table.iter().filter_map(|(section, line)| Some((*section, line.split_once(':')?)));
    let mut lines = lines.filter(|(_, (programs, _))| any_of(programs, &command.program)).peekable();
    if lines.peek().is_none() {
        return Match::None;
    } else if only_rehearses(command) {
        return Match::Passes;
    }
    let arguments = texts(command.arguments());
    let operands = operands(&arguments);
    let holds = |pattern: &str| {
        let (conditions, words): (Vec<_>, Vec<_>) =
            pattern.split_whitespace().partition(|token| token.starts_with(['-', '+', '!', '@']));
        starts_with(&operands, &words) && conditions.iter().all(|token| condition(token, &arguments, command))
    };
    match lines.find(|(_, (_, pattern))| holds(pattern)) {
        Some((section, _)) => {
            rules::by_id(section).map_or(Match::Passes, |rule| Match::Breaks(rule.about(&brief(command))))
        }
        None => Match::None,
    }
}

impl Match {
    pub fn decision(self) -> Option<Decision> {
        if let Self::Breaks(decision) = self { Some(decision) } else { None }
    }
}

/// The program and its subcommand, without values that may be secret.
pub fn brief(command: &SimpleCommand) -> String {
    let arguments = texts(command.arguments());
    let is_plain = |operand: &Operand| {
        !operand.follows_option && operand.text.len() < 40 && !operand.text.contains(['=', '@'])
    };
    let words = operands(&arguments).into_iter().filter(is_plain).map(|operand| operand.text).take(4);
    std::iter::once(command.program.as_str()).chain(words).collect::<Vec<_>>().join(" ")
}

pub fn only_rehearses(command: &SimpleCommand) -> bool {
    let arguments = texts(command.arguments());
    let is_rehearsal = |argument: &&str| {
        let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
        listed(REHEARSALS, name) && !listed("false none 0", value)
    };
    let has_short_form = listed("rclone gsutil restic borg", &command.program) && arguments.contains(&"-n");
    arguments.iter().any(is_rehearsal)
        || has_short_form
        || arguments.last().is_some_and(|last| listed("-h help", last))
}

fn any_of(alternatives: &str, text: &str) -> bool {
    alternatives.split('|').any(|pattern| wildcard_matches(pattern, text))
}

fn starts_with(operands: &[Operand], words: &[&str]) -> bool {
    let Some((word, later_words)) = words.split_first() else { return true };
    let Some((operand, later)) = operands.split_first() else { return false };
    match *word {
        ".." => starts_with(operands, later_words) || starts_with(later, words),
        _ => {
            (any_of(word, operand.text) && starts_with(later, later_words))
                || (operand.follows_option && starts_with(later, words))
        }
    }
}

fn condition(token: &str, arguments: &[&str], command: &SimpleCommand) -> bool {
    match token.split_at_checked(1).unwrap_or_default() {
        ("!", opposite) => !condition(opposite, arguments, command),
        ("+", patterns) => arguments.iter().any(|argument| any_of(patterns, argument)),
        ("@", "downloads") => operands(arguments)
            .iter()
            .rfind(|operand| !operand.follows_option || operand.text.contains(['/', ':', '$']))
            .is_some_and(|destination| {
                !destination.text.contains([':', '$']) && !destination.text.starts_with(['/', '~'])
            }),
        ("@", "everyone") => arguments.iter().map(|policy| policy.replace(' ', "")).any(|policy| {
            policy.contains(r#""Allow""#)
                && [r#""Principal":"*""#, r#""AWS":"*""#].iter().any(|all| policy.contains(all))
        }),
        ("@", "env-file") => tenter_sdk::paths::resolve(".env", command.folder.as_deref()).kind == "file",
        ("@", "trial") => speaks_of("trial", command) && !speaks_of("production", command),
        ("@", section) => speaks_of(section, command),
        _ => match token.split_once('=') {
            Some((name, patterns)) => values(name, arguments).any(|value| any_of(patterns, value)),
            None => token.split('|').any(|name| arguments.iter().any(|argument| gives(argument, name))),
        },
    }
}

/// Whether a word of this section of verbs.txt is in the command's name, arguments or variables.
pub fn speaks_of(section: &str, command: &SimpleCommand) -> bool {
    let variables = command.assignments.iter().filter(|variable| variable.name != "NODE_ENV");
    let words = command.arguments().iter().chain(variables.map(|variable| &variable.value));
    let texts = words.map(|word| word.text.as_str()).chain([command.program.as_str()]);
    texts.filter(|text| !text.contains(' ')).flat_map(pieces).any(|piece| lists::has_word(section, &piece))
}

fn gives(argument: &str, option: &str) -> bool {
    let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
    let in_cluster = || {
        let letters =
            argument.strip_prefix('-').filter(|letters| letters.len() <= 3 && !letters.starts_with('-'));
        letters
            .zip(option.strip_prefix('-').filter(|letter| letter.len() == 1))
            .is_some_and(|(all, one)| all.contains(one))
    };
    (wildcard_matches(option, name) && value != "false") || in_cluster()
}

fn values<'a>(option: &'a str, arguments: &'a [&str]) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(move |(index, argument)| match argument.strip_prefix(option)? {
        "" => arguments.get(index + 1).copied(),
        rest => rest.strip_prefix('=').or((option.len() == 2).then_some(rest)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_is_a_rule_and_every_line_a_pattern() {
        for (section, line) in
            [&PLATFORMS, &DATA, &CONTAINERS, &SECRETS].into_iter().flat_map(|table| table.to_vec())
        {
            assert!(section == "pass" || rules::by_id(section).is_some(), "{section}");
            let (programs, pattern) = line.split_once(':').unwrap();
            assert!(!programs.contains(' '), "{line}");
            let mut negated = pattern.split(' ').filter_map(|token| token.strip_prefix('!'));
            assert!(negated.all(|token| token.starts_with(['-', '+', '@'])), "{line}");
        }
    }
}
