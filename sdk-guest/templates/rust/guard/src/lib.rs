use tenter_sdk::{Decision, Result, shell};

// Each name is that of a [[guard]] in plugin.toml.
tenter_sdk::guards! { "forbidden" => forbidden }

/// No decisions is a pass. An error or a panic is a deny.
fn forbidden() -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    // Everything that the line would run, also behind `sudo`, `bash -c` or `$(...)`.
    for command in shell::commands() {
        if command.program == "forbidden" {
            let decision = Decision::deny("forbidden", "The program `forbidden` may not run here.");
            decisions.push(decision.instead("Ask the user how to go on."));
        }
    }
    Ok(decisions)
}

#[cfg(test)]
mod tests {
    use tenter_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn denies_only_the_program() {
        FakeHost::shell("echo forbidden").install();
        assert!(forbidden().unwrap().is_empty());
        FakeHost::shell("ls && forbidden --now").install();
        assert_eq!(forbidden().unwrap()[0].rule, "forbidden");
    }
}
