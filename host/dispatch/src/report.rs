//! Findings as text: in full for a person, and short enough for an agent to act on.

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::session::Session;
use tenter_core::text::{count, excerpt, hang, one_line, printable, shorten};
use tenter_runtime::wit::check::{Finding, Level};

use crate::check_results::{CheckResult, Checked};

const FINDINGS_PER_CHECK: usize = 10;
const REPORT_CHARACTERS: usize = 4000;
/// Below this a message stops being useful, so fewer findings are shown.
const LEAST_PER_FINDING: usize = 300;
/// For a check's heading and the count of what is left out.
const ROOM_PER_CHECK: usize = 30;

pub fn finding_in_plain_words(finding: &Finding, most: usize) -> String {
    let place = match (&finding.path, finding.line) {
        (Some(path), Some(line)) => format!("{}:{line}: ", one_line(&shorten(path, 300))),
        (Some(path), None) => format!("{}: ", one_line(&shorten(path, 300))),
        (None, _) => String::new(),
    };
    let skipped = if finding.level == Level::Skipped { "Not checked: " } else { "" };
    let fix =
        finding.fix.as_ref().map(|fix| format!("\nFix: {}", shorten(&printable(fix), most.max(800) / 2)));
    let message = hang(&printable(finding.message.trim()), 4);
    let rule = one_line(&shorten(&finding.rule, 100));
    format!("{place}[{rule}] {skipped}{}{}", excerpt(&message, most), hang(&fix.unwrap_or_default(), 4))
}

fn heading(result: &CheckResult) -> String {
    format!("{}/{}{}:", result.plugin, result.check, if result.observed { " (observed only)" } else { "" })
}

pub fn full<'a>(results: impl Iterator<Item = &'a CheckResult>) -> String {
    let mut text = String::new();
    for result in results.filter(|result| !result.findings.is_empty()) {
        text += &format!("{}\n", heading(result));
        for finding in &result.findings {
            text += &format!("  {}\n", finding_in_plain_words(finding, usize::MAX));
        }
    }
    text
}

/// At most `room` characters, and whether anything was left out.
pub fn cut_to_size(results: &[&CheckResult], room: usize) -> (String, bool) {
    let results: Vec<_> = results.iter().filter(|result| !result.findings.is_empty()).collect();
    let headings: usize = results.iter().map(|result| heading(result).chars().count() + ROOM_PER_CHECK).sum();
    let mut left = room.saturating_sub(headings);

    // The longest that a message may be if all are to fit: short ones leave their room to the long ones.
    let candidates = results.iter().flat_map(|result| result.findings.iter().take(FINDINGS_PER_CHECK));
    let candidates: Vec<_> = candidates.collect();
    let cost = |finding: &Finding, most| finding_in_plain_words(finding, most).chars().count() + 3;
    let fits = |most: &usize| candidates.iter().map(|finding| cost(finding, *most)).sum::<usize>() <= left;
    let steps: Vec<_> = (LEAST_PER_FINDING..=room.max(LEAST_PER_FINDING)).step_by(50).collect();
    let most = steps[steps.partition_point(fits).saturating_sub(1)];

    // One finding from each check in turn, so that a noisy check cannot crowd out the others.
    let mut shown = vec![Vec::new(); results.len()];
    for round in 0..FINDINGS_PER_CHECK {
        for (result, lines) in results.iter().zip(&mut shown).filter(|(_, lines)| lines.len() == round) {
            if let Some(finding) = result.findings.get(round).filter(|finding| cost(finding, most) <= left) {
                left -= cost(finding, most);
                lines.push(finding_in_plain_words(finding, most));
            }
        }
    }
    let mut text = String::new();
    for (result, lines) in results.iter().zip(shown) {
        text += &format!("{}\n", heading(result));
        text.extend(lines.iter().map(|line| format!("  {line}\n")));
        if lines.len() < result.findings.len() {
            text += &format!("  and {}\n", count(result.findings.len() - lines.len(), "more finding"));
        }
    }
    let is_cut = text != full(results.into_iter().copied());
    (shorten(&text, room).into_owned(), is_cut)
}

/// For the agent. If it is cut, the whole is saved in a file that the text names.
pub fn short(title: &str, checked: &Checked, session: &Session) -> String {
    let whole = full(checked.enforced());
    let file = session.folder.join(format!("report-{}.txt", &Digest::of(&whole).short()[..8]));
    let pointer = format!("The whole report is in {}", file.display());
    let room = REPORT_CHARACTERS.saturating_sub(title.chars().count() + pointer.chars().count() + 2);
    match cut_to_size(&checked.enforced().collect::<Vec<_>>(), room) {
        (text, false) => format!("{title}\n{text}"),
        (text, true) if disk::write_private(&file, whole.as_bytes()).is_ok() => {
            format!("{title}\n{text}{pointer}")
        }
        (text, true) => format!("{title}\n{text}`tenter gate --explain` prints the rest."),
    }
}
