//! Making text from plugins, file names and commands safe and short enough to show.

use std::borrow::Cow;

/// Whether a terminal would act on it, or reorder the text around it.
fn acts(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The same JSON value, with the characters that serde leaves raw and a terminal acts on escaped.
pub fn json_safe(json: &str) -> Cow<'_, str> {
    if !json.contains(acts) {
        return json.into();
    }
    json.chars().map(|c| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// Escapes what a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(acts) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if acts(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Like `printable`, for text that must not start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// At most `most` characters, the last of them `…` if any were cut.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(start, _)| start).skip(most.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(last), Some(_)) => format!("{}…", &text[..last]).into(),
        _ => text.into(),
    }
}

/// Like `shorten`, but cuts the middle: a tool's output often ends with its summary.
pub fn excerpt(text: &str, most: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let end: String = text.chars().skip(length - most / 3).collect();
    format!("{}{end}", shorten(text, most - most / 3)).into()
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Indents every line but the first.
pub fn hang(text: &str, indent: usize) -> String {
    text.trim_end().replace('\n', &format!("\n{:indent$}", ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_text() {
        assert_eq!(printable("a\x1b[2Jb\r\nc\rd\u{9b}\u{202e}\té"), "a\\u{1b}[2Jb\nc\\rd\\u{9b}\\u{202e}\té");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("äöü", 3), "äöü");
        assert_eq!(shorten("äöüß", 3), "äö…");
    }
}
