//! From an event to its answer: select the handlers, run them, merge what they say, and log it.

pub(crate) mod checks;
pub(crate) mod context;
pub(crate) mod gate;
pub(crate) mod guards;
pub(crate) mod history;
mod hold;
pub(crate) mod report;
pub(crate) mod tools;
pub(crate) mod trial;

use std::sync::Arc;

use crate::config::OnError;
use crate::error::{Error, Result};
use crate::event::{Answer, Event, EventKind, Outcome};
use crate::facts::Facts;
use crate::folders::Folders;
use crate::policy::{Options, Policy, Unavailable};
use crate::project::Project;
use crate::runtime::Ran;
use crate::session::Session;
use crate::text::printable;
use crate::workspace::Workspace;

use hold::Hold;

pub(crate) use trial::try_guards;

pub(crate) fn answer(event: Event, options: &Options) -> Result<Answer> {
    let mut workspace = workspace_of(&event, options)?;
    let mut hold = Hold::of(&event, &workspace);
    let held = hold.as_mut().map(|hold| hold.apply(&event, &mut workspace, options)).unwrap_or_default();
    let (kind, workspace) = (event.kind, Arc::new(workspace));
    let session = Session::of(&workspace, event.session.as_deref());
    let facts = Facts::new(event, workspace.clone());
    let mut answer = match kind {
        EventKind::BeforeTool | EventKind::ConfigChange => {
            let facts = Arc::new(facts);
            let answer = guards::answer(&facts);
            if let Some(hold) = hold.filter(|_| !matches!(answer.outcome, Outcome::Deny(_))) {
                // As with the log, a state folder that cannot be written changes no verdict, and `doctor` names it.
                let _ = hold.begin(&facts);
            }
            answer
        }
        EventKind::AfterTool | EventKind::Stop => {
            let answer =
                if kind == EventKind::Stop { gate::answer(facts) } else { checks::answer(&Arc::new(facts)) };
            // The same holds here.
            let _ = hold.map(|hold| hold.after_checks(&workspace.project));
            answer
        }
        EventKind::CallFailed => Answer::default(),
        _ => context::answer(&Arc::new(facts)),
    };
    let standing =
        held.into_iter().chain(workspace.policy.loosening_notice().map(|text| format!("tenter: {text}")));
    let news = standing.filter(|text| session.is_first(text));
    answer.notice = news.chain([answer.notice]).collect::<Vec<_>>().join("\n");
    Ok(made_printable(answer))
}

fn workspace_of(event: &Event, options: &Options) -> Result<Workspace> {
    let folders = Folders::of_user()?;
    let project = Project::find(event.start_folder.as_deref(), &event.folder, &folders);
    // Reading must keep working, under the guards that are left, so that the agent can help to mend it.
    let policy = Policy::load(&project, &folders, options).or_else(|error| {
        let left = Policy::without_project(&project, &folders, options)
            .or_else(|_| Policy::built_in(&project, &folders));
        left.map(|left| left.lacking(Unavailable { name: "config".into(), error, on_error: OnError::Deny }))
    })?;
    Ok(Workspace { project, folders, policy })
}

/// The answer when tenter itself could not deal with an event, whose kind may be unknown.
pub(crate) fn failure(kind: Option<EventKind>, error: &Error) -> Answer {
    let error =
        error.clone().hint(error.hint.as_deref().unwrap_or("Tell the user, who can run `tenter doctor`."));
    let notice = format!("tenter did not run its plugins: {error}");
    made_printable(match kind {
        None | Some(EventKind::BeforeTool | EventKind::ConfigChange) => {
            Outcome::Deny(format!("tenter denied this because it could not check it: {error}")).into()
        }
        // Holding the turn here could never end.
        Some(EventKind::Stop) => Answer { notice, ..Answer::default() },
        Some(_) => Answer { outcome: Outcome::Pass, context: notice.clone(), notice },
    })
}

fn made_printable(Answer { outcome, context, notice }: Answer) -> Answer {
    let safe = |text: String| printable(text.trim_end()).into_owned();
    let outcome = match outcome {
        Outcome::Pass => Outcome::Pass,
        Outcome::Ask(text) => Outcome::Ask(safe(text)),
        Outcome::Deny(text) => Outcome::Deny(safe(text)),
        Outcome::Block(text) => Outcome::Block(safe(text)),
    };
    Answer { outcome, context: safe(context), notice: safe(notice) }
}

/// What the user should hear of these runs. A refusal that a plugin has coped with is the sandbox at work, and is
/// shown only by `tenter explain`, `tenter gate --explain` and `tenter plugin test`.
fn run_notices<T>(facts: &Facts, runs: &[Ran<T>]) -> Vec<String> {
    let faults = runs.iter().filter_map(|ran| ran.fault.as_ref()).map(|fault| format!("tenter: {fault}"));
    let mut notices: Vec<_> = faults.take(1).filter(|_| facts.session().is_first("cache")).collect();
    if runs.iter().any(Ran::lacked_approval) {
        notices.extend(approval_notice(facts));
    }
    notices
}

/// Once for each agent session, while anything waits for approval.
fn approval_notice(facts: &Facts) -> Option<String> {
    let names = facts.workspace.policy.unapproved().join(", ");
    (!names.is_empty() && facts.session().is_first("approval")).then(|| {
        format!(
            "tenter: until you approve them, checks are skipped and guards ask where they cannot judge ({names}). \
             To see and approve what waits, the user runs `tenter trust` in a terminal."
        )
    })
}

/// Why the policy is not whole, for the user and the agent.
fn unavailable_notices(facts: &Facts) -> impl Iterator<Item = String> {
    facts
        .workspace
        .policy
        .unavailable
        .iter()
        .map(|missing| format!("tenter cannot apply all of its policy: {}", missing.error))
}
