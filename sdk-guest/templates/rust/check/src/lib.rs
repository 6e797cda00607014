use tenter_sdk::{Finding, Result, changes, files};

// Each name is that of a [[check]] in plugin.toml.
tenter_sdk::checks! { "fixme" => fixme }

/// No findings is a pass.
fn fixme() -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    // The files that the agent changed and that match `files` in plugin.toml.
    for path in changes::paths()? {
        let text = files::read_text(&path)?.unwrap_or_default();
        for (number, line) in (1..).zip(text.lines()) {
            if line.contains("FIXME") {
                let finding = Finding::error("fixme", "This line is marked FIXME.");
                findings.push(finding.file(&path).line(number).fix("Finish it, and remove the mark."));
            }
        }
    }
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use tenter_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn reports_the_marked_line() {
        FakeHost::edited("notes.md", "# Notes\nFIXME\n").install();
        let lines: Vec<_> = fixme().unwrap().iter().map(|finding| finding.line).collect();
        assert_eq!(lines, [Some(2)]);
    }
}
