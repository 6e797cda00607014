//! Backslash escapes, such as `\n` and `\x41`.

use std::iter::Peekable;
use std::str::Chars;

use crate::value::is_hole;

const SIMPLE_ESCAPES: &[char] = &['a', 'b', 'e', 'f', 'n', 'r', 't', 'v', '\\', '\'', '"'];

fn number(characters: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> Option<u32> {
    let digits = (0..most).map_while(|_| characters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    digits.reduce(|total, digit| total * radix + digit)
}

/// Resolves the backslashes of `$'...'` and `printf`, or those of `echo -e`, whose octal starts with 0.
pub(crate) fn unescape(text: &str, as_echo: bool) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            let marker =
                characters.next_if(|next| matches!(next, 'x' | 'u' | 'U') || (as_echo && *next == '0'));
            let code = match marker {
                Some('x') => number(&mut characters, 16, 2),
                Some('u') => number(&mut characters, 16, 4),
                Some('U') => number(&mut characters, 16, 8),
                Some(_) => number(&mut characters, 8, 3).or(Some(0)),
                None => number(&mut characters, 8, 3),
            };
            character = match (code, marker) {
                (Some(code), Some('u' | 'U')) => char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER),
                (Some(code), _) => {
                    bytes.push(code as u8);
                    continue;
                }
                (None, Some(marker)) => {
                    bytes.push(b'\\');
                    marker
                }
                (None, None) => match characters.next_if(|next| SIMPLE_ESCAPES.contains(next)) {
                    Some('a') => '\x07',
                    Some('b') => '\x08',
                    Some('e') => '\x1b',
                    Some('f') => '\x0c',
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some('v') => '\x0b',
                    other => other.unwrap_or('\\'),
                },
            };
        }
        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    }
    // An escape must not be able to spell a hole.
    let is_forged = |character: char| is_hole(character) && !text.contains(character);
    let resolved = String::from_utf8_lossy(&bytes);
    if text.len() <= 4_096 { resolved.replace(is_forged, "\u{FFFD}") } else { resolved.into_owned() }
}
