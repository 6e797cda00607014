//! What the agent is told at the start of a session and on a prompt.

use std::sync::Arc;

use super::{approval_notice, run_notices, unavailable_notices};
use crate::changes::Baseline;
use crate::event::{Answer, EventKind};
use crate::facts::Facts;
use crate::policy::ConventionFile;
use crate::project_files::Owner;
use crate::runtime::{self, Guest};
use crate::session::Session;
use crate::text::{printable, shorten};
use crate::{activation, limits};

/// The texts of the context providers that the event activates, and notices about those that failed.
pub(crate) fn provide(facts: &Arc<Facts>) -> (Vec<String>, Vec<String>) {
    let runs = runtime::run(facts, activation::select(facts), Guest::context);
    let mut notices = run_notices(facts, &runs);
    for ran in &runs {
        let name = &ran.task.plugin(&facts.workspace.policy).name;
        let failure = ran.failure().map(|cause| format!("tenter: the plugin `{name}` failed: {cause}"));
        notices.extend(failure.filter(|text| facts.session().is_first(text)));
    }
    (
        runs.into_iter().filter_map(|ran| ran.result.ok()).filter(|text| !text.trim().is_empty()).collect(),
        notices,
    )
}

pub(super) fn answer(facts: &Arc<Facts>) -> Answer {
    let (event, policy) = (&facts.event, &facts.workspace.policy);
    let (provided, mut notices) = provide(facts);
    // A prompt stands in for the start where the hooks were wired in mid-session.
    if !event.in_subagent
        && activation::handlers_for(policy, EventKind::Stop).next().is_some()
        && let Err(error) = Baseline::record_start(facts)
        && facts.session().is_first("baseline")
    {
        notices.push(format!(
            "tenter cannot note what was uncommitted before, so the gate will check that too: {error}"
        ));
    }

    let mut sections = Vec::new();
    if event.kind == EventKind::SessionStart {
        sections.extend(unavailable_notices(facts));
        if !event.in_subagent {
            sections.extend(approval_notice(facts).filter(|_| policy.configured));
            notices.extend(sections.iter().cloned());
            runtime::warm_up(&facts.workspace);
            Session::forget_old_ones(&facts.workspace.folders);
        }
        sections.extend(conventions(facts, &mut notices));
    }
    sections.extend(provided);
    Answer { context: fit(&sections), notice: notices.join("\n"), ..Answer::default() }
}

fn conventions(facts: &Facts, notices: &mut Vec<String>) -> Vec<String> {
    let (project, folders, policy) =
        (&facts.workspace.project, &facts.workspace.folders, &facts.workspace.policy);
    let mut sections: Vec<_> =
        policy.convention_texts.iter().map(|text| format!("Conventions here:\n{text}")).collect();
    for ConventionFile { path, from_user } in &policy.convention_files {
        let name = path.strip_prefix(&project.config_folder).unwrap_or(path).display();
        // A file of the project can have become a link since the config was checked.
        let owner = if *from_user { Owner::User } else { Owner::Project(project, folders) };
        match owner.read_text(path) {
            Ok(Some(text)) => {
                sections.push(format!("Conventions from {name}:\n{}", text.trim_start_matches('\u{feff}')))
            }
            Ok(None) => notices.push(format!("tenter: the conventions file {name} is missing")),
            Err(error) => notices.push(format!("tenter: {error}")),
        }
    }
    let mut rules: Vec<_> = policy.listed().map(|plugin| plugin.details().conventions.as_str()).collect();
    rules.retain(|text| !text.is_empty());
    rules.dedup();
    if !rules.is_empty() {
        sections.push(format!("tenter enforces these rules here:\n{}", rules.join("\n")));
    }
    sections
}

/// Joins the sections within the client's cap. The longest are cut first, so that each keeps its start.
fn fit(sections: &[String]) -> String {
    const CUT: &str = "\n(Cut to fit. If this came from a file, read the rest there.)";
    // The client counts UTF-16 units.
    let length = |text: &str| text.encode_utf16().count();
    let sections: Vec<_> = sections.iter().map(|section| printable(section.trim())).collect();
    let joined = |most: usize| {
        let cut = |section: &str| match shorten(section, most) {
            std::borrow::Cow::Borrowed(whole) => whole.to_owned(),
            std::borrow::Cow::Owned(start) => start + CUT,
        };
        sections.iter().map(|section| cut(section)).collect::<Vec<_>>().join("\n\n")
    };
    let mut sizes = (0..=limits::CONTEXT_CHARACTERS).rev().step_by(100).map(joined);
    sizes.find(|text| length(text) <= limits::CONTEXT_CHARACTERS).unwrap_or_default()
}
