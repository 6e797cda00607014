//! Text on its way to a terminal or the log.

use tenter_core::text::{excerpt, json_safe, one_line, printable, shorten};
use tenter_credentials as credentials;
use tenter_dispatch::audit;

pub fn show(text: &str) {
    is_escaped(text);
    is_cut_to_length(text);
    has_its_credentials_masked(text);
}

fn is_escaped(text: &str) {
    let acts = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    assert!(!printable(text).contains(acts));
    assert!(!one_line(text).contains(['\n', '\r']));
    let json = serde_json::Value::from(text).to_string();
    let safe = json_safe(&json);
    assert!(!safe.contains(acts));
    assert_eq!(serde_json::from_str::<String>(&safe).ok().as_deref(), Some(text));
}

fn is_cut_to_length(text: &str) {
    for most in [1, 2, 3, 50] {
        let length = text.chars().count().min(most);
        assert_eq!(shorten(text, most).chars().count(), length);
        assert_eq!(excerpt(text, most).chars().count(), length);
    }
}

fn has_its_credentials_masked(text: &str) {
    let (masked, logged) = (credentials::redact(text), audit::redacted(text, 100));
    let mut done = 0;
    for found in credentials::find(text) {
        assert!(done <= found.range.start && !found.range.is_empty(), "{found:?}");
        done = found.range.end;
        let secret = &text[found.range];
        // A second copy may be inside a longer word, where it is not a credential.
        if text.find(secret) == text.rfind(secret) {
            assert!(!masked.contains(secret) && !logged.contains(secret), "{secret}");
        }
    }
}
