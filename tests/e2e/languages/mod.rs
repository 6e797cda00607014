//! The `checks` plugin, with each language's real tools.

mod blame;
mod coverage;
mod discovery;
mod go;
mod javascript;
mod python;
mod rust;
mod shell;
mod terraform;

use crate::support::Scratch;

/// Commits the files, then starts an agent session, so that none of them counts as touched.
fn begin(scratch: Scratch, files: &[(&str, &str)]) -> Scratch {
    for (path, content) in files {
        scratch.write(path, content);
    }
    scratch.commit("Add the project");
    scratch.start_session().succeeds();
    scratch
}

/// A hook also lets the turn end when a check was skipped. `tenter gate` succeeds only if all of them ran.
#[track_caller]
fn assert_gate_passes(scratch: &Scratch) {
    scratch.tenter(&["gate"]).succeeds();
    scratch.stop().is("pass");
}

#[track_caller]
fn assert_untracked(scratch: &Scratch, expected: &[&str]) {
    let untracked = scratch.git(&["ls-files", "--others", "--exclude-standard"]).stdout;
    assert_eq!(untracked.lines().collect::<Vec<_>>(), expected);
}
