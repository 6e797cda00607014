//! Rewrites RE2 syntax where regex-lite would refuse it or, worse, read it another way.

pub fn translate(pattern: &str) -> String {
    let (mut output, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(letter) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix("\\Q") {
            let (literal, after) = quoted.split_once("\\E").unwrap_or((quoted, ""));
            output.push_str(&regex_lite::escape(literal));
            rest = after;
            continue;
        }
        let (length, replacement) = match letter {
            '\\' => escape(rest),
            '[' if in_class => match named_class(rest) {
                Some(length) => (length, None),
                None => (1, Some("\\[".into())),
            },
            '[' => {
                in_class = true;
                // A bracket that comes first is a member of the class.
                (
                    ["[^]", "[]", "[^"]
                        .iter()
                        .find(|opening| rest.starts_with(**opening))
                        .map_or(1, |opening| opening.len()),
                    None,
                )
            }
            ']' => {
                in_class = false;
                (1, None)
            }
            // RE2 has no operators inside a class.
            '&' | '~' if in_class => (1, Some(format!("\\{letter}"))),
            '-' if in_class && output.ends_with('-') => (1, Some("\\-".into())),
            '{' if !in_class && !is_repetition(rest) => (1, Some("\\{".into())),
            _ => (letter.len_utf8(), None),
        };
        let (written, after) = rest.split_at(length);
        output.push_str(replacement.as_deref().unwrap_or(written));
        rest = after;
    }
    output
}

/// The length of the escape that starts `text`, and its replacement if it needs one.
fn escape(text: &str) -> (usize, Option<String>) {
    let octal = text.bytes().skip(1).take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
    match text.chars().nth(1) {
        // In regex-lite these are word boundaries.
        Some(letter @ ('<' | '>')) => (2, Some(letter.into())),
        Some('x') if text.starts_with("\\x{") => (text.find('}').map_or(text.len(), |end| end + 1), None),
        Some(first) if first == '0' || octal > 1 => {
            let code = u32::from_str_radix(&text[1..=octal], 8).ok();
            (1 + octal, code.map(|code| format!("\\x{{{code:x}}}")))
        }
        other => (1 + other.map_or(0, char::len_utf8), None),
    }
}

fn named_class(text: &str) -> Option<usize> {
    let (name, _) = text.strip_prefix("[:")?.split_once(":]")?;
    name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'^').then_some(name.len() + 4)
}

fn is_repetition(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text[1..].split_once('}').is_some_and(|(counts, _)| {
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        !least.is_empty() && digits(least) && digits(most)
    })
}
