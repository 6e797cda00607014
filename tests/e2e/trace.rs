//! `TENTER_LOG`.

use crate::support::{Run, Scratch};

const LINES: [&str; 2] = ["git push --force https://me:hunter2@example.com/x main", "ls"];

fn answers(scratch: &Scratch) -> [(i32, String, String); 2] {
    LINES.map(|line| scratch.before_shell(line)).map(|Run { code, stdout, stderr }| (code, stdout, stderr))
}

#[test]
fn a_hook_traces_its_way_to_a_file_and_answers_as_before() {
    let scratch = Scratch::initialised();
    let (plain, file) = (answers(&scratch), scratch.home.join(".local/state/tenter/trace.log"));
    assert!(!file.exists());

    let scratch = scratch.with_env("TENTER_LOG", "DEBUG");
    assert_eq!(answers(&scratch), plain);
    let trace = scratch.read(&file);
    for step in [
        "agent=\"claude\"",
        "policy: close time.busy=",
        "plugin=\"guards\"",
        "force-push",
        "audit: close",
        "status=2",
    ] {
        assert!(trace.contains(step), "{step} is not in:\n{trace}");
    }
    assert!(!trace.contains("hunter2"), "{trace}");

    let named = scratch.outside("named.log");
    let scratch = scratch.with_env("TENTER_LOG_FILE", &named);
    assert_eq!(answers(&scratch), plain);
    assert!(scratch.read(&named).contains("status=0"));
    assert_eq!(scratch.read(&file), trace);
}

#[test]
fn a_trace_that_cannot_be_written_changes_no_answer() {
    let mut scratch = Scratch::initialised();
    let (plain, pipe) = (answers(&scratch), scratch.outside("pipe"));
    scratch.run("mkfifo", &[pipe.to_str().unwrap()]).succeeds();
    scratch = scratch.with_env("TENTER_LOG", "debug");
    for file in ["/dev/stderr", "/dev/stdout", "/dev/full", "/missing/trace", pipe.to_str().unwrap()] {
        scratch = scratch.with_env("TENTER_LOG_FILE", file);
        assert_eq!(answers(&scratch), plain, "{file}");
    }
    let redirected = "echo '{}' | TENTER_LOG_FILE=/dev/stderr tenter hook 2>answer.txt";
    scratch.run("bash", &["-c", redirected]).exits(2);
    assert!(scratch.read("answer.txt").starts_with("tenter denied"), "{}", scratch.read("answer.txt"));
    scratch.tenter(&["doctor"]).succeeds().says("warning: cannot write the trace to");

    let scratch = scratch.with_env("TENTER_LOG", "loud");
    assert_eq!(answers(&scratch), plain);
    scratch.tenter(&["status"]).succeeds().says("TENTER_LOG is `loud`\nSet it to `debug` or `off`.");
}

#[test]
fn a_command_traces_to_standard_error() {
    let scratch = Scratch::initialised().with_env("TENTER_LOG", "debug");
    let run = scratch.tenter(&["explain", "ls", "--json"]).succeeds();
    assert_eq!(run.json()["decision"], "allow");
    assert!(run.stderr.contains("plugin=\"guards\""), "{}", run.stderr);
}
