//! Tells a correction from the rest of what a user writes, by its English wording.
//!
//! The patterns see one clause in lower case, with no apostrophes and each quotation as `x`.

use regex_lite::Regex;
use tenter_sdk::Result;

use crate::prose;

const QUOTATION: &str = r#"`[^`]*`|"[^"]*"|“[^”]*”|\s'[^']*'"#;

const CLAUSE_BREAK: &str = r"[,;:](\s|$)|\s-+\s|[—–]|\.\.\.";

const FILLER: &str = r"^((please|pls|and|but|also|actually|wait|hey|ok|okay|ugh|argh|again|just|so|seriously|oh|hmm+|thanks|remember|claude)\b[\s.!]*)+";

const QUESTION: &str = r"(?x)
    ^(what|why|how|where|which|who)\b
    | ^(can|could|would|should|shall|will|do|does|did|didnt|is|isnt|are|arent|was|were|have|has)\ (you|we|i|it|that|this|there)\b";

/// Turns down what the agent did. It is a correction only with what to do instead.
const REJECTION: &str = r"(?x)
    ^(no+|nope|nah|stop|wrong|incorrect|not\ (like\ that|that|quite|there))(\ no)*$
    | ^(thats|that\ is|this\ is|its)\ (wrong|incorrect|not\ (right|correct|it|what|how|where))\b
    | ^wrong\ \w+$ | ^you\ (did\ it\ again|forgot|ignored|broke)\b";

/// A lasting rule or a complaint, wherever it stands in the sentence.
const STANDING: &str = r"(?x)
    ^(stop|quit|no\ more)\ \w+ing\b
    | ^(always|never)\ \w
    | ^(i|ive|i\ have|as\ i|like\ i)\ (already\ |just\ )?(told\ you|asked\ you\ (not\ )?to|said)\b
    | ^you\ (should|must|need\ to|have\ to)\ (always|never|not|stop)\b
    | ^you\ (shouldnt|mustnt|keep\ \w+ing|should\ have\ (\w+ed|run|written|put|kept|made|left))\b
    | ^(youre|you\ are|you\ were|you\ werent)\ (not\ )?supposed\ to\b
    | ^i\ (dont|do\ not|never)\ want\ you\ \w
    | ^we\ (always|never|only|dont|do\ not)\ (use|mock|commit|push|merge|write|allow|put|run|edit|throw|add|log|name)\b
    | ^(we\ use|(this|our)\ (project|repo|codebase|team)\ uses)\b.*\b(not|instead\ of|rather\ than)\b";

/// Has the form of a standing rule, and is a remark or a task.
const LOOKALIKE: &str = r"(?x)
    ^(stop|quit|no\ more)\ (\w+thing|staging|spring)\b
    | ^never\ mind\b
    | ^(always|never)\ (\w*[^su\W]s|\w*[^be\W]ed|seen|been|heard|had|thought|knew|got|saw|ran|the|an?|nice|good|happy)\b
    | ^(dont|do\ not)\ (worry|know|think|mind|bother|care|see|understand|remember|recall|have|forget|hesitate|sweat|get\ (it|why|me))\b";

/// Counts at the start of a sentence. Later it is more likely a detail of the task.
const PROHIBITION: &str = r"^(dont|do not|avoid|(i |id )?prefer) \w";

const CONTRAST: &str = r"\b(not|instead|rather than|should|must)\b";

const PREFERENCE: &str = r"^use\b.*\b(not|instead of|rather than)\b";

const FROM_NOW_ON: &str = r"\b(from now on|going forward|in (the )?future|next time)\b";

const SPECULATION: &str = r"\b(might|may|could|maybe|will|ill|well|plan|want to|see you|probably)\b";

/// Repeating such a request after its moment has passed would do harm.
const TEMPORARY: &str = r"\b(yet|for now|right now|this time|this once|today|until|for the moment)\b";

const INSTRUCTION: &str = r"(?x)
    ^(instead|use|put|keep|write|call|name|return|run|import|add|make|move|throw|raise|pass|store|read|follow|prefer|only|ask|fix|edit|we\ use|it\ (goes|belongs))\b";

/// A longer prompt is a brief, whose later rules belong to its task.
const LONGEST_REPLY: usize = 10;
const OPENING_OF_BRIEF: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Correction,
    Rejection,
    /// Says what to do, which corrects only after a rejection or a correction.
    Instruction,
    Other,
}

/// The corrections in a prompt, each in the user's own words.
pub fn corrections(prompt: &str) -> Result<Vec<String>> {
    let mut sentences = prose::sentences(prompt)?;
    if sentences.is_empty() {
        return Ok(Vec::new());
    }
    if sentences.len() > LONGEST_REPLY {
        sentences.truncate(OPENING_OF_BRIEF);
    }
    let reader = Reader::new()?;
    let mut found: Vec<String> = Vec::new();
    let mut previous = Reading::Other;
    for sentence in sentences {
        let reading = reader.read(&sentence, previous == Reading::Rejection);
        match (reading, found.last_mut()) {
            (Reading::Instruction, Some(correction)) if previous == Reading::Correction => {
                correction.push(' ');
                correction.push_str(&sentence);
            }
            (Reading::Correction, _) => found.push(sentence),
            _ => {}
        }
        previous = reading;
    }
    Ok(found)
}

struct Reader {
    quotation: Regex,
    clause_break: Regex,
    filler: Regex,
    question: Regex,
    rejection: Regex,
    standing: Regex,
    lookalike: Regex,
    prohibition: Regex,
    contrast: Regex,
    preference: Regex,
    from_now_on: Regex,
    speculation: Regex,
    temporary: Regex,
    instruction: Regex,
}

impl Reader {
    fn new() -> Result<Self> {
        Ok(Self {
            quotation: Regex::new(QUOTATION)?,
            clause_break: Regex::new(CLAUSE_BREAK)?,
            filler: Regex::new(FILLER)?,
            question: Regex::new(QUESTION)?,
            rejection: Regex::new(REJECTION)?,
            standing: Regex::new(STANDING)?,
            lookalike: Regex::new(LOOKALIKE)?,
            prohibition: Regex::new(PROHIBITION)?,
            contrast: Regex::new(CONTRAST)?,
            preference: Regex::new(PREFERENCE)?,
            from_now_on: Regex::new(FROM_NOW_ON)?,
            speculation: Regex::new(SPECULATION)?,
            temporary: Regex::new(TEMPORARY)?,
            instruction: Regex::new(INSTRUCTION)?,
        })
    }

    fn clauses(&self, sentence: &str) -> Vec<String> {
        let plain =
            self.quotation.replace_all(sentence, " x").to_lowercase().replace(['\'', '\u{2019}', '*'], "");
        let plain = plain.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut clauses = Vec::new();
        for clause in self.clause_break.split(&plain) {
            let clause = self.filler.replace(clause.trim(), "");
            let clause = clause.trim_end_matches(['.', '!']);
            // People leave out the comma after "no".
            match clause.split_once(' ') {
                Some((no @ ("no" | "nope"), rest))
                    if [&self.standing, &self.prohibition, &self.instruction]
                        .iter()
                        .any(|form| form.is_match(rest)) =>
                {
                    clauses.extend([no.to_owned(), rest.to_owned()]);
                }
                _ if clause.is_empty() => {}
                _ => clauses.push(clause.to_owned()),
            }
        }
        clauses
    }

    fn read(&self, sentence: &str, after_rejection: bool) -> Reading {
        let all = self.clauses(sentence);
        let clauses: Vec<&str> =
            all.iter().map(String::as_str).skip_while(|clause| self.rejection.is_match(clause)).collect();
        let rejects = after_rejection || clauses.len() < all.len();
        let Some(first) = clauses.first() else {
            return if rejects { Reading::Rejection } else { Reading::Other };
        };
        let whole = clauses.join(" ");
        if sentence.trim_end_matches(['!', ')']).ends_with('?')
            || self.question.is_match(first)
            || self.temporary.is_match(&whole)
        {
            return Reading::Other;
        }
        let stands = |clause: &str| self.standing.is_match(clause) && !self.lookalike.is_match(clause);
        let instructs = self.instruction.is_match(first);
        let corrects = clauses.iter().copied().any(stands)
            || stands(&whole)
            || (self.prohibition.is_match(first) && !self.lookalike.is_match(first))
            || self.preference.is_match(&whole)
            || (self.from_now_on.is_match(&whole) && !self.speculation.is_match(&whole))
            || (rejects && (instructs || (self.contrast.is_match(&whole) && !whole.starts_with("not "))));
        match (corrects, instructs) {
            (true, _) => Reading::Correction,
            (false, true) => Reading::Instruction,
            (false, false) => Reading::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::corrections;

    #[test]
    fn model_labelled_prompts() {
        let cases =
            include_str!("prompts.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let cases: Vec<_> = cases.map(|line| line.split_once(' ').unwrap()).collect();
        let is_found = |prompt: &str| !corrections(&prompt.replace("\\n", "\n")).unwrap().is_empty();
        let wrong: Vec<_> =
            cases.iter().filter(|(label, prompt)| is_found(prompt) != (*label == "+")).collect();
        assert!(cases.len() >= 80 && wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn only_the_correcting_sentences_are_kept() {
        let prompt = "Looks close. Don't mock the database. Use the container. Is CI green?\r\n\r\n\
                      ```\r\nNever call this.\r\n```\r\n- always run `cargo fmt`";
        let expected = ["Don't mock the database. Use the container.", "always run `cargo fmt`"];
        assert_eq!(corrections(prompt).unwrap(), expected);
    }
}
