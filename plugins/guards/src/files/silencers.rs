//! Commands that weaken the standards for the agent, with no edit to judge.

use tenter_sdk::Decision;
use tenter_sdk::shell::SimpleCommand;

use crate::options::Grammar;
use crate::words::listed;

pub fn judge(command: &SimpleCommand) -> Option<Decision> {
    let flags: &[&str] = match command.program.as_str() {
        "ruff" => &["--add-noqa"],
        "eslint" => &["--suppress-all", "--suppress-rule"],
        "biome" => &["--suppress"],
        "pyrefly" => &["--suppress-errors"],
        "npm" | "pnpm" => return coverage_setting(command),
        _ => return None,
    };
    let options = Grammar::FLAGS_ONLY.parse(command.arguments());
    let flag = options.flags.iter().find(|flag| flag.is(flags))?;
    let reason = format!("{} {} hides findings without fixing them.", command.program, flag.name);
    Some(Decision::deny("lint-suppression", reason).instead("Fix what the checker reports."))
}

fn coverage_setting(command: &SimpleCommand) -> Option<Decision> {
    let options = Grammar::with_values(&["-C", "-w", "--workspace", "--prefix", "--loglevel"])
        .parse(command.arguments());
    let changes = options.operand(0) == "pkg" && listed("set delete", options.operand(1));
    (changes && options.operands.iter().any(|word| word.text.contains("coverageThreshold"))).then(|| {
        Decision::deny("coverage-threshold", "This may lower a coverage threshold in package.json.")
            .instead("Add tests for the uncovered lines. To raise the threshold, edit the file.")
    })
}
