//! Which of the present problems are ones that an earlier run had.

use tenter_failures::steady;
use tenter_sdk::{Result, changes, snapshots};

use crate::output::{Kind, Problem};

/// Pairs each problem with an old one where it can, by the surest signs first. Gives those left over, and the others.
pub fn new_and_old<'a>(before: &[Problem], now: &'a [Problem]) -> Result<(Vec<&'a Problem>, Vec<&'a Problem>)> {
    let mut unpaired = Vec::new();
    for problem in now {
        let earlier = problem.path.as_deref().map(snapshots::name_at_start).transpose()?;
        let lines = problem
            .path
            .as_deref()
            .filter(|_| !before.is_empty())
            .map(changes::lines)
            .transpose()?
            .unwrap_or_default();
        let is_changed = lines.iter().any(|range| problem.line.is_some_and(|line| range.contains(line)));
        let path = earlier.map(Option::unwrap_or_default);
        unpaired.push((
            is_changed,
            Problem { path, message: steady(&problem.message), ..problem.clone() },
            problem,
        ));
    }
    // Of two alike, the one on a changed line is the new one.
    unpaired.sort_by_key(|(is_changed, ..)| *is_changed);
    let mut earlier: Vec<_> =
        before.iter().map(|old| Problem { message: steady(&old.message), ..old.clone() }).collect();
    let signs: [fn(&Problem, &Problem) -> bool; 3] = [
        |old, new| old.path == new.path && (new.kind == Kind::Test || old.message == new.message),
        // A rename changes the message.
        |old, new| {
            old.path == new.path && old.line.is_some() && old.line == new.line && new.kind == Kind::Lint
        },
        // The path of a failed test can be that of a helper.
        |_, new| new.kind == Kind::Test && new.path.as_deref() != Some(""),
    ];
    let mut old = Vec::new();
    for is_alike in signs {
        unpaired.retain(|(_, new, problem)| {
            let partner = earlier.iter().position(|old| old.rule == new.rule && is_alike(old, new));
            old.extend(partner.map(|index| earlier.swap_remove(index)).map(|_| *problem));
            partner.is_none()
        });
    }
    let mut new: Vec<_> = unpaired.into_iter().map(|(.., problem)| problem).collect();
    new.sort_by_key(|problem| (problem.kind == Kind::Test, &problem.path, problem.line));
    Ok((new, old))
}
