//! What the tools of the checks plugin print and write, read with the parsers of its real manifest.

use tenter_checks::{Printed, Settings, problems_in_output, tail_of_output};
use tenter_sdk::files::read_text;
use tenter_sdk::testing::{FakeHost, PROJECT};

const SOURCES: [&str; 2] = ["a.go", "src/b.py"];
const OUT: &str = "/tmp/scratch";

thread_local! {
    static SETTINGS: &'static Settings = {
        FakeHost::event("stop").settings(tenter_fuzz::manifest("checks")["defaults"].clone()).install();
        Box::leak(Box::new(Settings::load().expect("the defaults are valid")))
    };
}

fn settings() -> &'static Settings {
    SETTINGS.with(|settings| *settings)
}

fn project() -> FakeHost {
    let host = FakeHost::event("stop").file("go.mod", "module m\n");
    SOURCES.iter().fold(host, |host, path| host.file(path, "one\n// two\nthree\n}\nfive\n"))
}

pub fn read_coverage(tool: &str, report: &str) {
    let Some(source) = settings().tool(tool).ok().and_then(|tool| tool.coverage) else { return };
    project().install();
    // Go is the language with a `module`, which an lcov report does not need.
    let read = |report: &str| {
        tenter_checks::read_coverage(
            &settings().languages["go"],
            source.format,
            source.unloaded,
            report,
            "",
            &SOURCES.map(String::from),
            &read_text,
        )
        .expect("any report can be read")
    };
    let files = read(report);
    let is_code = |number: &u32| [1, 3, 5].contains(number);
    assert!(files.values().all(|lines| lines.keys().all(is_code)), "{files:?}");
    if !report.contains('\r') {
        assert_eq!(read(&report.replace('\n', "\r\n")), files);
    }
}

pub fn read_output(tool: &str, text: &str) {
    let Ok(tool) = settings().tool(tool) else { return };
    project().file(&format!("{OUT}/tests.json"), text).install();
    let printed = Printed {
        text,
        stdout: text.as_bytes(),
        out: OUT,
        folder: "src",
        root: PROJECT,
        saw_deleted: &|_| false,
    };
    let is_project_file = |path: &str| SOURCES.contains(&path) || path == "go.mod";
    for problem in problems_in_output(settings(), &tool, &printed).expect("any output can be read") {
        let finding = problem.finding();
        assert!(!finding.rule.is_empty(), "{finding:?}");
        assert!(finding.path.as_deref().is_none_or(is_project_file), "{finding:?}");
        assert!(finding.line.is_none_or(|line| line > 0 && finding.path.is_some()), "{finding:?}");
    }
    tenter_fuzz::assert_words_are_in(&tail_of_output(text), text);
}
