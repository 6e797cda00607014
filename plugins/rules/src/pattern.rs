//! A validated regex that is compiled only if the text could match it.

use std::cell::OnceCell;

use regex_lite::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

use crate::re2;

/// Lower-case texts, of which a match must contain at least one.
type Choice = Vec<String>;

#[derive(Serialize, Deserialize)]
pub struct Pattern {
    source: String,
    required: Vec<Choice>,
    #[serde(skip)]
    compiled: OnceCell<Result<Regex, regex_lite::Error>>,
}

impl Pattern {
    /// Matches anywhere in a text. An error gives the cause and the fix.
    pub fn new(written: &str) -> Result<Self, String> {
        if written.contains('\u{8}') {
            return Err("in double quotes YAML reads \\b as a backspace. Use single quotes".into());
        }
        let source = re2::translate(written);
        let regex =
            Regex::new(&source).map_err(|error| format!("{error}. {}", advice(&error.to_string())))?;
        // Without Unicode tables a few valid patterns do not parse here. They are always compiled.
        let tree = ParserBuilder::new().unicode(false).utf8(false).build().parse(&source).ok();
        if tree.as_ref().is_some_and(has_misplaced_anchor) {
            return Err("it can never match, since text comes before a ^ or after a $. For the character \
                        itself write \\^ or \\$"
                .into());
        }
        let required = tree.as_ref().map(required).unwrap_or_default();
        Ok(Self { source, required, compiled: OnceCell::from(Ok(regex)) })
    }

    /// Matches a whole name, in any letter case.
    pub fn whole(written: &str) -> Result<Self, String> {
        let Self { source, required, .. } = Self::new(written)?;
        let whole = Self { source: format!("(?i)^(?:{source})$"), required, compiled: OnceCell::new() };
        // A comment after `(?x)` swallows the closing bracket.
        whole.regex().map_err(|error| format!("{error}. End the pattern without a comment"))?;
        Ok(whole)
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// False if no part of this lower-case text can match.
    pub fn is_possible_in(&self, lowered: &str) -> bool {
        self.required.iter().all(|choice| choice.iter().any(|literal| lowered.contains(literal.as_str())))
    }

    pub fn regex(&self) -> Result<&Regex, String> {
        self.compiled.get_or_init(|| Regex::new(&self.source)).as_ref().map_err(ToString::to_string)
    }
}

fn advice(error: &str) -> &'static str {
    if error.contains("look-around") {
        "Put an `allow` rule for the exception before this rule"
    } else if error.contains("Unicode") {
        "List the characters instead, as in [a-zà-ÿ]"
    } else if error.contains("backreferences") {
        "Write the alternatives out"
    } else {
        "Use RE2 syntax, with a backslash before a special character that stands for itself"
    }
}

fn has_misplaced_anchor(tree: &Hir) -> bool {
    let has_text = |parts: &[Hir]| parts.iter().any(|part| part.properties().minimum_len().unwrap_or(0) > 0);
    match tree.kind() {
        HirKind::Capture(group) => has_misplaced_anchor(&group.sub),
        HirKind::Alternation(branches) => branches.iter().all(has_misplaced_anchor),
        HirKind::Concat(parts) => parts.iter().enumerate().any(|(index, part)| match part.kind() {
            HirKind::Look(Look::Start) => has_text(&parts[..index]),
            HirKind::Look(Look::End) => has_text(&parts[index..]),
            _ => has_misplaced_anchor(part),
        }),
        _ => false,
    }
}

fn required(tree: &Hir) -> Vec<Choice> {
    match tree.kind() {
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub),
        HirKind::Concat(parts) => {
            let (mut choices, mut run) = (Vec::new(), String::new());
            for part in parts {
                if let Some(text) = fixed_text(part) {
                    run.push_str(&text);
                } else {
                    choices.push(vec![std::mem::take(&mut run)]);
                    choices.extend(required(part));
                }
            }
            choices.push(vec![run]);
            choices.retain(|choice| choice.iter().all(|literal| !literal.is_empty()));
            choices
        }
        HirKind::Alternation(branches) => {
            let rarest = |branch: &Hir| {
                required(branch).into_iter().max_by_key(|choice| choice.iter().map(String::len).min())
            };
            let choices: Option<Vec<Choice>> = branches.iter().map(rarest).collect();
            choices.map(|choices| choices.concat()).into_iter().collect()
        }
        _ => fixed_text(tree).map(|text| vec![text]).into_iter().collect(),
    }
}

/// The one ASCII text that this matches, apart from letter case.
fn fixed_text(tree: &Hir) -> Option<String> {
    let bytes = match tree.kind() {
        HirKind::Literal(literal) => literal.0.to_ascii_lowercase(),
        HirKind::Class(Class::Bytes(class)) => {
            let members = class.ranges().iter().flat_map(|range| range.start()..=range.end());
            let mut members = members.map(|byte| byte.to_ascii_lowercase());
            let first = members.next()?;
            members.all(|byte| byte == first).then(|| vec![first])?
        }
        _ => return None,
    };
    String::from_utf8(bytes).ok().filter(|text| text.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn re2_patterns_match_and_pass_their_own_filter() {
        for (written, text) in [
            (r"(?i)drop\s+TABLE", "Drop  table x"),
            (r"^git (push|pull)( -f)?$", "git pull"),
            (r"a(b|)c|zz*", "ac"),
            (r"-exec rm {} \+", "find -exec rm {} +"),
            (r"\${HOME}/x{2,3}", "${HOME}/xx"),
            (r"\>\s*/dev/sd", "cat a > /dev/sda"),
            (r"\Qa.b*\E$", "a.b*"),
            (r"^[[:alpha:][]+[]][&&]$", "a[]&"),
            (r"a\040b\x{e9}\xe9", "a béé"),
            (r"[äö]x|größe", "Größe größe"),
        ] {
            let pattern = Pattern::new(written).unwrap();
            assert!(pattern.regex().unwrap().is_match(text), "{written}");
            assert!(pattern.is_possible_in(&text.to_ascii_lowercase()), "{written}");
        }
    }

    #[test]
    fn the_filter_rules_out_other_commands() {
        for written in [r"^git\s+(push|pull)", r"(?i)GIT\s+reset", r"\b(curl|wget)\b"] {
            assert!(!Pattern::new(written).unwrap().is_possible_in("git status"), "{written}");
        }
    }
}
