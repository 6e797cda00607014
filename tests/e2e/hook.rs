//! The hook entry: events, activation, the project root, and failing closed.

use std::fs;

use serde_json::json;

use crate::support::{Run, Scratch, repository};

pub const DENIES_TELNET: &str =
    "[[guard]]\nname = \"g\"\ntools = \"shell\"\n[defaults]\ndeny-program = \"telnet\"\n";
const TELLS_EVENT: &str = "[[guard]]\nname = \"g\"\n[defaults]\nattempt.action = \"event\"\n";

#[test]
fn a_deny_exits_2_an_ask_is_json_and_a_pass_is_silent() {
    let scratch = Scratch::initialised();
    let denied = scratch.before_shell("git stash clear").exits(2);
    assert!(
        denied.stdout.is_empty()
            && denied.stderr.contains("drop-stash")
            && denied.stderr.contains("Instead: ")
    );
    let asked = scratch.before_shell("npm publish").succeeds().json();
    assert_eq!(asked["hookSpecificOutput"]["hookEventName"], "PreToolUse");
    assert_eq!(asked["hookSpecificOutput"]["permissionDecision"], "ask");
    scratch.before_shell("git status").says_nothing();
    scratch.before_shell("npm publish; git push -f").is("deny").says("force-push").says("publish");
}

#[test]
fn every_captured_payload_gets_an_answer_that_lets_it_through() {
    let scratch = Scratch::initialised();
    for entry in fs::read_dir(repository().join("tests/fixtures/payloads")).unwrap() {
        let payload = fs::read_to_string(entry.unwrap().path())
            .unwrap()
            .replace("/project", scratch.project.to_str().unwrap());
        let answer = Run::of(&mut scratch.hook_command(), payload.as_bytes());
        assert_eq!(answer.decision(), "pass", "{payload}\n{answer:?}");
        assert!(
            !answer.stdout.contains("permissionDecision") && !answer.stdout.contains("did not run"),
            "{answer:?}"
        );
    }
    scratch.hook("SomeFutureEvent", json!({ "tool_name": 5 })).says_nothing();
}

#[test]
fn monitor_is_a_shell_and_notebook_edit_an_edit() {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", TELLS_EVENT);
    scratch.before("Monitor", json!({ "command": "git push --force" })).is("deny");
    scratch.write("n.ipynb", r#"{"cells": [{"id": "c1", "cell_type": "code", "source": "x = 1"}]}"#);
    let input = json!({ "notebook_path": scratch.path("n.ipynb"), "cell_id": "c1", "new_source": "x = 2" });
    scratch
        .before("NotebookEdit", input)
        .says(r#"tool Some("write_file"); places ["project n.ipynb"]"#)
        .says("x = 2");
}

#[test]
fn the_project_root_is_right_wherever_the_agent_is() {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", TELLS_EVENT);
    scratch.commit("Add the probe");
    let root_from = |folder: &std::path::Path, start: Option<&std::path::Path>, root: &std::path::Path| {
        fs::create_dir_all(folder).unwrap();
        let payload = scratch.payload(
            "PreToolUse",
            json!({ "cwd": folder, "tool_name": "Bash", "tool_input": { "command": "ls" } }),
        );
        let mut command = scratch.command("tenter");
        command.arg("hook").current_dir(folder).envs(start.map(|start| ("CLAUDE_PROJECT_DIR", start)));
        Run::of(&mut command, payload.to_string().as_bytes())
            .is("pass")
            .says(&format!("root {};", root.display()));
    };
    let project = scratch.project.as_path();
    scratch.git(&["init", "-q", "vendor/nested"]);
    scratch.git(&["worktree", "add", "-q", ".claude/worktrees/w", "-b", "w"]);
    let worktree = scratch.path(".claude/worktrees/w");
    for start in [Some(project), None] {
        root_from(&scratch.path("a/b"), start, project);
        root_from(&scratch.path("vendor/nested"), start, project);
        root_from(&worktree.join("sub"), start, &worktree);
    }
    root_from(&worktree, Some(&worktree), &worktree);

    fs::remove_dir_all(scratch.path(".git")).unwrap();
    root_from(&scratch.path("a/b"), Some(project), project);
    root_from(&scratch.path("a/b"), None, project);
}

#[test]
fn an_agent_started_in_the_home_folder_may_not_empty_it() {
    let mut scratch = Scratch::new();
    scratch.project = scratch.home.clone();
    scratch.before_shell("rm -rf Documents").is("deny");
}

#[test]
fn handlers_run_only_when_every_condition_holds() {
    let scratch = Scratch::initialised();
    let manifest = r#"
        [defaults]
        attempt = { action = "say", on = "activated" }
        [[guard]]
        name = "files"
        tools = ["Write", "read_file"]
        files = ["*.md", "src/**/*.{c,h}", "!src/vendor/**"]
        [[guard]]
        name = "programs"
        when = { programs = ["make deploy"], exists = ["Makefile", "makefile"], fields."/permission_mode" = "pl*" }
    "#;
    scratch.add_probe("probe", manifest);
    for (file, runs) in [
        ("a.md", true),
        (".b.md", true),
        ("docs/a.md", false),
        ("src/x/y.h", true),
        ("src/vendor/y.h", false),
    ] {
        assert_eq!(scratch.before_write(file, "").text().contains("activated"), runs, "{file}");
    }
    scratch.before("Read", json!({ "file_path": scratch.path("a.md") })).says("activated");
    scratch
        .before("Edit", json!({ "file_path": scratch.path("a.md"), "old_string": "", "new_string": "a" }))
        .says_nothing();

    let shell = |line: &str, mode: &str| {
        scratch.hook(
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": line }, "permission_mode": mode }),
        )
    };
    shell("make deploy", "plan").says_nothing();
    scratch.write("makefile", "");
    shell("ls && sudo make -j2 deploy", "plan").says("activated");
    shell("make deploy", "default").says_nothing();
    shell("make test; echo make deploy", "plan").says_nothing();
}

#[test]
fn conventions_reach_the_agent_and_its_subagents_within_the_cap() {
    let scratch = Scratch::initialised();
    scratch.write("STYLE.md", "\u{feff}Use tabs.\r\n");
    scratch.write("LONG.md", "A long line about style 🚀.\n".repeat(2000));
    scratch.configure(
        "[conventions]\ntext = \"Prefer small commits.\"\nfiles = [\"LONG.md\", \"STYLE.md\", \"GONE.md\"]\n",
    );
    for (event, fields) in
        [("SessionStart", json!({ "source": "startup" })), ("SubagentStart", json!({ "agent_id": "a1" }))]
    {
        let answer = scratch.hook(event, fields).says("GONE.md is missing").json();
        assert_eq!(answer["hookSpecificOutput"]["hookEventName"], event);
        let context = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!((9000..=10_000).contains(&context.encode_utf16().count()));
        for text in [
            "Prefer small commits.",
            "STYLE.md:\nUse tabs.",
            "A long line",
            "Cut to fit",
            "tenter enforces these rules",
        ] {
            assert!(context.contains(text), "{text} in {context}");
        }
    }
}

#[test]
fn unreadable_input_is_a_deny_that_says_what_to_do() {
    let scratch = Scratch::initialised();
    let call = |input| {
        scratch.payload("PreToolUse", json!({ "tool_name": "Bash", "tool_input": input })).to_string()
    };
    let nested = call(json!({ "command": "ls", "x": "NEST" }))
        .replace("\"NEST\"", &("[".repeat(100_000) + &"]".repeat(100_000)));
    let inputs = [
        String::new(),
        "not json".into(),
        "[]".into(),
        "{}".into(),
        call(json!({})),
        call(json!({ "command": 5 })),
        nested,
    ];
    for input in inputs {
        Run::of(&mut scratch.hook_command(), input.as_bytes()).exits(2).says("tenter doctor");
    }
    Run::of(&mut scratch.hook_command(), b"\xff\xfe{").exits(2);
    scratch.before_shell(&"x".repeat(33 << 20)).exits(2).says("larger than 32 MB");
}

#[test]
fn input_that_never_ends_is_a_deny_at_the_deadline() {
    use std::process::Stdio;
    let scratch = Scratch::new();
    let mut child = scratch.hook_command().stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _held_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("passed its deadline"));
}

#[test]
fn a_missing_or_changed_plugin_denies_all_but_reading_and_mending() {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", DENIES_TELNET);
    scratch.before_shell("telnet x").is("deny").says("telnet is denied");
    scratch.before_shell("ls").says_nothing();

    let file = scratch.path("plugins/probe.wasm");
    let original = fs::read(&file).unwrap();
    for damage in [|file: &_| fs::remove_file(file), |file: &_| fs::write(file, "other")]
        as [fn(&std::path::PathBuf) -> _; 2]
    {
        damage(&file).unwrap();
        for _ in 0..2 {
            scratch.before_shell("ls").is("deny").says("probe.wasm").says("tenter ");
        }
        scratch.before("Read", json!({ "file_path": scratch.path("README.md") })).says_nothing();
        scratch.before("Read", json!({ "file_path": scratch.path(".env") })).is("deny");
        scratch.before_shell("tenter doctor").says_nothing();
        scratch.before_shell("tenter doctor; ls").is("deny");
        scratch.start_session().says("probe.wasm");
        fs::write(&file, &original).unwrap();
        scratch.before_shell("ls").says_nothing();
    }
}

#[test]
fn the_version_names_the_wit_and_completions_name_the_commands() {
    let scratch = Scratch::new();
    let wit = fs::read_to_string(repository().join("wit/plugin.wit")).unwrap();
    let package = wit.lines().find_map(|line| line.strip_prefix("package ")?.strip_suffix(';')).unwrap();
    scratch.tenter(&["--version"]).succeeds().says(env!("CARGO_PKG_VERSION")).says(package);
    scratch.write("completions.bash", scratch.tenter(&["completions", "bash"]).succeeds().stdout);
    let complete = "source completions.bash; COMP_WORDS=(tenter ex); COMP_CWORD=1; _tenter tenter ex tenter; echo ${COMPREPLY[@]}";
    assert_eq!(scratch.run("bash", &["-c", complete]).stdout, "explain\n");
    scratch.tenter(&["no-such-command"]).exits(2).says("tenter --help");
}
