//! From an event to its answer: select the handlers, run them, merge what they say, and log it.

pub(crate) mod checks;
pub(crate) mod context;
pub(crate) mod gate;
pub(crate) mod guards;
pub(crate) mod history;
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
use crate::text::printable;
use crate::workspace::Workspace;

pub(crate) use trial::try_guards;

pub(crate) fn answer(event: Event, options: &Options) -> Result<Answer> {
    let folders = Folders::of_user()?;
    let project = Project::find(event.start_folder.as_deref(), &event.folder, &folders);
    let policy = match Policy::load(&project, &folders, options) {
        Ok(policy) => policy,
        // Reading must keep working, under the guards that are left, so that the agent can help to mend it.
        Err(error) => {
            let broken = Unavailable { name: "config".into(), error, on_error: OnError::Deny };
            let left = Policy::without_project(&project, &folders, options);
            Policy { unavailable: vec![broken], ..left.or_else(|_| Policy::built_in(&project, &folders))? }
        }
    };
    let facts = Facts::new(event, Arc::new(Workspace { project, folders, policy }));
    let answer = match facts.event.kind {
        EventKind::BeforeTool | EventKind::ConfigChange => guards::answer(&Arc::new(facts)),
        EventKind::AfterTool => checks::answer(&Arc::new(facts)),
        EventKind::Stop => gate::answer(facts),
        _ => context::answer(&Arc::new(facts)),
    };
    Ok(made_printable(answer))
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

/// What the user should hear about capabilities that were refused to handlers which carried on regardless.
fn refusal_notices<T>(facts: &Facts, runs: &[Ran<T>]) -> Vec<String> {
    let refusals = runs.iter().filter(|ran| ran.result.is_ok()).flat_map(|ran| &ran.refusals);
    let (waiting, refused): (Vec<_>, Vec<_>) = refusals.partition(|refusal| refusal.awaits_approval);
    let refused = refused.into_iter().map(|refusal| format!("tenter: {}", refusal.text));
    let mut notices: Vec<_> = refused.filter(|text| facts.session().is_first(text)).collect();
    if !waiting.is_empty() {
        notices.extend(approval_notice(facts));
    }
    notices
}

/// Once for each agent session, while anything waits for approval.
fn approval_notice(facts: &Facts) -> Option<String> {
    let waiting = facts.workspace.policy.plugins.iter().filter(|plugin| !plugin.details().pending.is_empty());
    let names: Vec<_> = waiting.map(|plugin| plugin.name.as_str()).collect();
    let names = names.join(", ");
    (!names.is_empty() && facts.session().is_first("approval")).then(|| {
        format!(
            "tenter: guards are on, but what needs approval is skipped ({names}). \
             To see and approve it, the user runs `tenter trust` in a terminal."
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
