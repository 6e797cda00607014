//! The clients of GitHub and GitLab, which can do to a remote what a push can, and more.

use tenter_sdk::shell::SimpleCommand;

use super::rules::{self, Rule};
use crate::options::Grammar;
use crate::words::listed;

pub const GRAMMAR: Grammar = Grammar::with_values(&[
    "-R",
    "-X",
    "-H",
    "-f",
    "-F",
    "-q",
    "-b",
    "-s",
    "--repo",
    "--method",
    "--header",
    "--field",
    "--raw-field",
    "--jq",
    "--hostname",
    "--input",
    "--branch",
    "--source",
    "-p",
    "-t",
    "--preview",
    "--template",
    "--cache",
]);

pub fn judge(command: &SimpleCommand) -> Option<&'static Rule> {
    if !listed("gh glab", &command.program) {
        return None;
    }
    let options = GRAMMAR.parse(command.arguments());
    let deletes =
        options.value(&["-X", "--method"]).is_some_and(|method| method.text.eq_ignore_ascii_case("delete"));
    match (options.operand(0), options.operand(1)) {
        _ if options.has(&["-h", "--help"]) => None,
        ("repo", "delete") => Some(&rules::DELETE_REPOSITORY),
        ("repo", "sync") => options.enabled(&["--force"]).then_some(&rules::FORCE_PUSH),
        ("api", path) if deletes => match path.trim_matches('/').split('/').collect::<Vec<_>>().as_slice() {
            ["repos", _, _] => Some(&rules::DELETE_REPOSITORY),
            ["repos", _, _, "git", "refs", "heads", name, ..] if !listed("main master trunk", name) => {
                Some(&rules::DELETE_SIDE_BRANCH)
            }
            ["repos", _, _, "git", "refs", ..] => Some(&rules::DELETE_PUSH),
            _ => None,
        },
        _ => None,
    }
}
