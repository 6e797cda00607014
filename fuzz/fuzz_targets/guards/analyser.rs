//! The host's shell analysis in the SDK's types, as a plugin gets it through the WIT.

use std::path::Path;

use tenter_sdk::shell::{Analysis, Assignment, Redirect, SimpleCommand, Word};
use tenter_sdk::testing::PROJECT;

pub fn analyse(line: &str, folder: Option<&str>) -> Analysis {
    let folder = Path::new(PROJECT).join(folder.unwrap_or(PROJECT));
    let tenter_shell::Analysis { commands, problems } = tenter_fuzz::analyse(line, &folder);
    Analysis { commands: commands.into_iter().map(command).collect(), problems }
}

fn command(found: tenter_shell::SimpleCommand) -> SimpleCommand {
    SimpleCommand {
        program: found.program,
        words: found.words.into_iter().map(word).collect(),
        wrappers: found.wrappers,
        assignments: found.assignments.into_iter().map(assignment).collect(),
        redirects: found.redirects.into_iter().map(redirect).collect(),
        input: found.input.map(word),
        piped_from: found.piped_from,
        pipeline: found.pipeline,
        folder: found.folder,
        remote: found.remote,
        unknown_script: found.unknown_script.map(word),
    }
}

fn assignment(found: tenter_shell::Assignment) -> Assignment {
    Assignment { name: found.name, value: word(found.value) }
}

fn redirect(found: tenter_shell::Redirect) -> Redirect {
    Redirect { mode: found.mode, target: word(found.target) }
}

fn word(found: tenter_shell::Word) -> Word {
    let tenter_shell::Word { text, known, prefix, glob, matches, sources } = found;
    Word { text, known, prefix, glob, matches, sources }
}
