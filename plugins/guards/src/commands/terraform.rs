//! Terraform, OpenTofu and Terragrunt.

use tenter_sdk::shell::SimpleCommand;

use super::rules::{self, Rule};
use super::texts;
use crate::words::listed;

const PROGRAMS: &str = "terraform tofu opentofu terragrunt";
const SUBCOMMANDS: &str = "apply apply-all console destroy destroy-all fmt force-unlock get help import init login \
    logout metadata output plan providers refresh show state taint test untaint validate version workspace";

/// How the names of Terragrunt's options that take a value end.
const TERRAGRUNT_VALUES: &str = "-dir config tf-path tfpath source source-map log-level log-format filter feature -role \
    parallelism -file experiment strict-control";

pub fn judge(command: &SimpleCommand) -> Option<&'static Rule> {
    let image =
        command.remote.as_deref().and_then(|remote| remote.rsplit('/').next()?.split([':', '@']).next());
    let arguments = if listed(PROGRAMS, &command.program) {
        texts(command.arguments())
    } else if image.is_some_and(|name| listed(PROGRAMS, name)) {
        // Such an image starts the program itself, and the command is only its arguments.
        texts(&command.words)
    } else {
        return None;
    };
    // Go's flags take one dash or two.
    let has = |names: &str| {
        let flags = arguments.iter().filter(|argument| argument.starts_with('-'));
        flags
            .map(|flag| flag.trim_start_matches('-').trim_end_matches("=true"))
            .any(|flag| listed(names, flag))
    };
    if has("h help version") {
        return None;
    }
    // Terragrunt puts words of its own first, such as `run-all` and the values of its options.
    let is_value = |index: usize| {
        let option = index.checked_sub(1).and_then(|before| arguments.get(before)?.strip_prefix("--"));
        option.is_some_and(|name| {
            command.program == "terragrunt" && TERRAGRUNT_VALUES.split(' ').any(|end| name.ends_with(end))
        })
    };
    let mut operands = (arguments.iter().copied().enumerate())
        .filter(|(index, argument)| !argument.starts_with('-') && !is_value(*index))
        .map(|(_, argument)| argument)
        .skip_while(|argument| command.program == "terragrunt" && !listed(SUBCOMMANDS, argument));
    let changes_state = match operands.next()? {
        "apply" | "destroy" | "apply-all" | "destroy-all" => return Some(&rules::TERRAFORM_APPLY),
        "import" | "taint" | "untaint" | "refresh" | "force-unlock" => true,
        "state" => listed("rm remove mv move push replace-provider", operands.next()?) && !has("dry-run"),
        "workspace" => operands.next()? == "delete",
        "init" => has("migrate-state force-copy"),
        _ => false,
    };
    changes_state.then_some(&rules::TERRAFORM_STATE)
}
