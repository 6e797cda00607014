//! Which of the present problems are ones that an earlier run had.

use tenter_failures::steady;
use tenter_sdk::{Result, changes, snapshots};

use crate::folders::text_of;
use crate::output::{Kind, Problem};

/// Pairs each problem with an old one where it can, by the surest signs first. Gives those left over, and the others.
pub fn new_and_old<'a>(
    before: &[Problem],
    now: &'a [Problem],
) -> Result<(Vec<&'a Problem>, Vec<&'a Problem>)> {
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
        before.iter().map(|old| (Problem { message: steady(&old.message), ..old.clone() }, old)).collect();
    let signs: [fn(&Problem, &Problem) -> bool; 3] = [
        |old, new| old.path == new.path && (new.kind == Kind::Test || old.message == new.message),
        // A rename changes the message.
        |old, new| {
            old.path == new.path && old.line.is_some() && old.line == new.line && new.kind == Kind::Lint
        },
        // The path of a failed test can be that of a helper.
        |_, new| new.kind == Kind::Test && new.path.as_deref() != Some(""),
    ];
    let (mut new, mut old) = (Vec::new(), Vec::new());
    for is_alike in signs {
        unpaired.retain(|(_, present, problem)| {
            let partner =
                earlier.iter().position(|(old, _)| old.rule == present.rule && is_alike(old, present));
            match partner.map(|index| earlier.swap_remove(index)) {
                Some((_, was)) if fails_in_more_ways(was, problem) => new.push(*problem),
                Some(_) => old.push(*problem),
                None => return true,
            }
            false
        });
    }
    for (_, present, problem) in unpaired {
        let is_renamed = |(old, was): &(Problem, &Problem)| {
            problem.kind == Kind::Test
                && (&old.path, &was.message) == (&present.path, &problem.message)
                && has_a_new_name(was, problem)
        };
        match earlier.iter().position(is_renamed).map(|index| earlier.swap_remove(index)) {
            Some(_) => old.push(problem),
            None => new.push(problem),
        }
    }
    new.sort_by_key(|problem| (problem.kind == Kind::Test, &problem.path, problem.line));
    Ok((new, old))
}

/// A test that goes on after a failure, such as one over a table, says all that it said before and more.
fn fails_in_more_ways(was: &Problem, now: &Problem) -> bool {
    let mut lines: Vec<_> = now.message.lines().map(steady).collect();
    let is_kept = |line: String| {
        // The first failure's place is not a part of its message, as the later ones' are.
        lines.iter().position(|other| other.ends_with(&line)).map(|index| lines.remove(index)).is_some()
    };
    now.kind == Kind::Test && was.message.lines().map(steady).all(is_kept) && !lines.is_empty()
}

/// Whether the one test can be the other: a case that has another number now, or a test whose old name is gone.
fn has_a_new_name(was: &Problem, now: &Problem) -> bool {
    let without_case = |test: &'_ Problem| test.rule.split(['[', '#']).next().unwrap_or_default().to_owned();
    let name = without_case(was);
    let words = |text: &'_ str| -> Vec<String> {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(String::from).collect()
    };
    let is_gone = |path: &String| {
        let present = words(&text_of(path));
        words(&name).last().is_some_and(|last| !present.contains(last))
    };
    name == without_case(now) || now.path.as_ref().is_some_and(is_gone)
}
