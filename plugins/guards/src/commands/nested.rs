//! Adds the commands that interpreters and git would run to those that the shell would.

use tenter_sdk::shell::{self, Analysis, SimpleCommand, Word};

use super::{git, interpreters};
use crate::inline_code::{self, Source};
use crate::options::Grammar;
use crate::words::listed;

/// An alias can call itself, so the work needs a bound.
const MAX_NESTED_LINES: usize = 200;
/// The npm programs that have rules. Any other name may be one of the package manager's own commands.
const PACKAGE_PROGRAMS: &str = "prisma rimraf supabase wrangler eslint biome lerna changeset vsce ovsx";

pub fn complete(mut analysis: Analysis) -> Analysis {
    let mut lines_left = MAX_NESTED_LINES;
    let mut index = 0;
    while let Some(parent) = analysis.commands.get(index) {
        index += 1;
        let module = python_module(parent).or_else(|| package_program(parent));
        let mut lines = git::nested_lines(parent);
        lines.extend(interpreters::nested_lines(parent));
        if lines.is_empty() && module.is_none() {
            continue;
        }
        let Some(left) = lines_left.checked_sub(lines.len().max(1)) else {
            analysis.problems.push("too many nested commands".to_owned());
            break;
        };
        lines_left = left;
        let parent = parent.clone();
        analysis.commands.extend(module);
        for line in lines {
            adopt(shell::analyse(&line, parent.folder.as_deref()), &parent, &mut analysis);
        }
    }
    analysis
}

/// `python -m twine upload` is `twine upload`.
fn python_module(command: &SimpleCommand) -> Option<SimpleCommand> {
    let Source::Module(program, arguments) = inline_code::source(command)? else { return None };
    let words = std::iter::once(Word::literal(&program)).chain(arguments.iter().cloned()).collect();
    Some(SimpleCommand { program, words, redirects: Vec::new(), ..command.clone() })
}

/// `pnpm prisma migrate reset` is `prisma migrate reset`.
fn package_program(command: &SimpleCommand) -> Option<SimpleCommand> {
    if !listed("pnpm yarn bun", &command.program) {
        return None;
    }
    let words = match Grammar::with_values(&["-C", "-F", "--dir", "--cwd", "--filter"])
        .stopping_at_operand()
        .parse(command.arguments())
        .rest
    {
        [verb, words @ ..] if verb.text == "run" => words,
        [verb, _, words @ ..] if verb.text == "workspace" => words,
        words => words,
    };
    let program = words.first().filter(|word| listed(PACKAGE_PROGRAMS, &word.text))?.text.clone();
    Some(SimpleCommand { program, words: words.to_vec(), redirects: Vec::new(), ..command.clone() })
}

fn adopt(nested: Analysis, parent: &SimpleCommand, analysis: &mut Analysis) {
    let offset = u32::try_from(analysis.commands.len()).unwrap_or(u32::MAX);
    let first_pipeline = analysis.commands.iter().map(|command| command.pipeline + 1).max().unwrap_or(0);
    for mut command in nested.commands {
        let words = command
            .words
            .iter_mut()
            .chain(&mut command.input)
            .chain(&mut command.unknown_script)
            .chain(command.redirects.iter_mut().map(|redirect| &mut redirect.target))
            .chain(command.assignments.iter_mut().map(|assignment| &mut assignment.value));
        for index in words.flat_map(|word| &mut word.sources).chain(&mut command.piped_from) {
            *index = index.saturating_add(offset);
        }
        command.pipeline += first_pipeline;
        command.assignments = [parent.assignments.as_slice(), command.assignments.as_slice()].concat();
        if command.remote.is_none() {
            command.remote.clone_from(&parent.remote);
        }
        if parent.folder.is_none() {
            command.folder = None;
        }
        analysis.commands.push(command);
    }
    analysis.problems.extend(nested.problems);
}
