//! Picks the user's own sentences out of a prompt, leaving what was pasted or generated.

use regex_lite::Regex;
use tenter_sdk::Result;

/// Prompts that no person wrote as a message: slash and shell commands, and the agent's own notices.
const GENERATED: &str = r"(?x)
    ^(/[\w:-]+(\s|$) | ! | \[Request\ interrupted | Stop\ hook\ feedback | This\ session\ is\ being\ continued)
    | <(task-notification|command-name|command-message|local-command-stdout|bash-input|teammate-message)\b";

/// A line of code, a diff, a log or a terminal. What follows it in its paragraph is pasted too.
const PASTED: &str = r"(?xi)
    ^(//|/\*|\x23[!\[]|\$\ |@@|---\ |\+\+\+\ |diff\ |\[|\{|<\w|at\ \S+[:(]|traceback|npm\ (err|warn)|e\ \ )
    | ^(\w*(error|warning|exception)|warn|info|debug|fatal|fail(ed)?|panic|hint|help|todo|fixme)(\[\w+\])?:
    | ^\d+[-:/]\d+[-:/]\d+ | ^\S+:\d+(:\d+)?:?\s
    | ^(def|class|fn|func|function|if|for|while)\ .*[()].*:$
    | [{};]$";

/// A line that announces pasted text.
const INTRODUCTION: &str = r"(?i)\b(logs?|errors?|output|says?|said|wrote|trace|message|warning|comment|readme|docs?|issue|ticket|email|snippet|text|translate|summari[sz]e)\b[^.]*:$";

/// Only the start of a huge prompt is read, so that pasting stays quick.
const MOST_LINES: usize = 400;
const LONGEST_LINE: usize = 2000;

pub fn sentences(prompt: &str) -> Result<Vec<String>> {
    let prompt = prompt.trim_start_matches('\u{feff}').trim();
    if Regex::new(GENERATED)?
        .is_match(prompt.get(..prompt.floor_char_boundary(LONGEST_LINE)).unwrap_or_default())
    {
        return Ok(Vec::new());
    }
    let (pasted, introduction) = (Regex::new(PASTED)?, Regex::new(INTRODUCTION)?);
    let mut passages: Vec<String> = Vec::new();
    let mut closer: Option<String> = None;
    let (mut in_paste, mut announced, mut continues) = (false, false, false);
    for line in prompt.lines().take(MOST_LINES) {
        let text = line.trim();
        let joins = std::mem::take(&mut continues);
        if let Some(end) = &closer {
            if text.contains(end.as_str()) {
                closer = None;
            }
        } else if let Some((end, rest)) = block_end(text) {
            closer = (!rest.contains(&end)).then_some(end);
            announced = false;
        } else if text.is_empty() {
            in_paste = false;
        } else if in_paste || announced || text.len() > LONGEST_LINE || pasted.is_match(text) {
            (in_paste, announced) = (true, false);
        } else if !line.starts_with("    ") && !line.starts_with(['\t', '>', '#']) {
            announced = introduction.is_match(text);
            continues = true;
            match passages.last_mut() {
                // A line that was only wrapped goes on in lower case.
                Some(passage) if joins && passage.len() >= 60 && text.starts_with(char::is_lowercase) => {
                    passage.push(' ');
                    passage.push_str(text);
                }
                _ => passages.push(without_bullet(text).to_owned()),
            }
        }
    }
    Ok(passages.iter().map(String::as_str).flat_map(split).collect())
}

/// For a line that opens a fence or a tag such as an editor's `<ide_selection>`: what closes it, and the
/// rest of the line.
fn block_end(line: &str) -> Option<(String, &str)> {
    for fence in ["```", "~~~", "\"\"\""] {
        if let Some(rest) = line.strip_prefix(fence) {
            return Some((fence.to_owned(), rest));
        }
    }
    let (name, rest) = line.strip_prefix('<')?.split_once(['>', ' '])?;
    (name.contains(['-', '_']) && !name.starts_with(['!', '/'])).then(|| (format!("</{name}>"), rest))
}

fn without_bullet(line: &str) -> &str {
    let is_bullet = |mark: &str| {
        matches!(mark.trim_start_matches(|digit: char| digit.is_ascii_digit()), "-" | "*" | "." | ")")
    };
    line.split_once(' ').filter(|(mark, _)| is_bullet(mark)).map_or(line, |(_, rest)| rest)
}

/// Ends a sentence at a word with a final stop, unless it is an abbreviation or inside a quotation.
fn split(passage: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut words = Vec::new();
    let mut quotes: usize = 0;
    for word in passage.split_whitespace() {
        words.push(word);
        quotes += word.matches(['"', '`', '\u{201c}', '\u{201d}']).count();
        let is_abbreviation = ["e.g.", "i.e.", "vs.", "..."].iter().any(|short| word.ends_with(short));
        if word.ends_with(['.', '!', '?']) && quotes.is_multiple_of(2) && !is_abbreviation {
            sentences.push(std::mem::take(&mut words).join(" "));
        }
    }
    sentences.extend((!words.is_empty()).then(|| words.join(" ")));
    sentences
}
