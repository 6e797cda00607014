//! Remembers the user's corrections, and proposes rules from them and from the gate's history.
//!
//! This crate is internal to tenter, and has no stable API. What is public is there for the fuzz targets.

mod command;
mod detect;
mod history;
mod prose;
mod rules;
mod store;

use tenter_sdk::{Result, event};

pub use detect::corrections;

tenter_sdk::contexts! { "record" => record, "remind" => remind, "waiting" => waiting }
tenter_sdk::commands! { "learn" => command::run }

fn record() -> Result<String> {
    let found = corrections(&event::prompt().unwrap_or_default())?;
    let texts: Vec<String> = found.iter().map(|text| excerpt(text)).collect();
    if texts.is_empty() {
        return Ok(String::new());
    }
    store::record(&texts)?;
    Ok(format!("The user corrected you. Keep to this for the rest of the session:\n{}", bullets(&texts)))
}

fn remind() -> Result<String> {
    let texts = store::of_session()?;
    if texts.is_empty() {
        return Ok(String::new());
    }
    Ok(format!(
        "The user made these corrections earlier in this session. Keep to them. Where two conflict, the later \
         one holds:\n{}",
        bullets(&texts)
    ))
}

fn waiting() -> Result<String> {
    let report = command::Report::gather()?;
    let counts =
        [(report.corrections.len(), "correction"), (report.failures.len(), "recurring gate failure")];
    let parts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
    if parts.is_empty() {
        return Ok(String::new());
    }
    Ok(format!("{} to review: run `tenter learn`", parts.join(" and ")))
}

fn bullets(texts: &[String]) -> String {
    texts.iter().map(|text| format!("- {text}")).collect::<Vec<_>>().join("\n")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text that is fit to store and to show: one short line with no secret. Cutting comes last, because half a
/// secret is no longer recognised.
fn excerpt(text: &str) -> String {
    const LONGEST: usize = 300;
    let redacted = tenter_credentials::redact(text).replace(|letter: char| !is_plain(letter), " ");
    let line = redacted.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST).and_then(|(end, _)| line.get(..end)) {
        Some(start) => format!("{start}..."),
        None => line,
    }
}

/// False for control characters, for invisible ones, and for what stands in for bytes that are not text.
fn is_plain(letter: char) -> bool {
    !letter.is_control()
        && !matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffd}')
}

/// A short name that stays the same across letter case, punctuation and releases. The hash is FNV-1a.
fn id_of(text: &str) -> String {
    let text: String = text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

#[cfg(test)]
mod tests {
    use tenter_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_session_keeps_its_latest_corrections_within_the_size_of_a_hooks_context() {
        FakeHost::event("session-start").install();
        for number in 0..250 {
            store::record(&[excerpt(&format!("Never use number {number}. {}", "\u{e9}x ".repeat(200)))])
                .unwrap();
        }
        let reminder = remind().unwrap();
        assert!(reminder.contains("number 249.") && reminder.contains("number 230."));
        assert!(!reminder.contains("number 229."));
        assert!(reminder.chars().count() < 7000);
        assert_eq!(store::load().unwrap().corrections.len(), 200);
    }
}
