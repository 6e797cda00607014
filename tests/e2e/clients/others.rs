use serde_json::{Value, json};

use super::{FAILING_CHECK, FAILING_GATE, call, drive, project_for, wired_for};

fn codex_shell(line: &str) -> Value {
    call("exec_command", json!({ "cmd": line }))
}

fn one_policy_holds(client: &str, shell: fn(&str) -> Value, write: fn(&str, &str) -> Value) {
    let config = format!("[conventions]\ntext = \"Name things after birds.\"\n{FAILING_CHECK}{FAILING_GATE}");
    let Some(scratch) = wired_for(client, &config) else { return };
    let secret = format!("TOKEN = '{}_{}'", "ghp", "k7Qw2Zr9Lm4Xv8Tb1Nc6Hy3Jd5Fs0GpA9eUi");
    let turns = [
        shell("git reset --hard"),
        write("settings.py", &secret),
        shell("git push --force-with-lease"),
        write("notes.txt", "draft"),
    ];
    let session = drive(&scratch, client, json!({ "prompt": "Go.", "turns": turns }));

    session.tells_model(0, "Name things after birds.");
    session.tells_model(1, "tenter denied this");
    assert_eq!(scratch.read("work.md"), "uncommitted\n");
    session.tells_model(2, "credential");
    assert!(!scratch.path("settings.py").exists());
    session.tells_model(3, "Ask your user");
    session.tells_model(4, "draft found in");
    assert_eq!(session.blocks(), 3);
}

#[test]
fn codex_is_guarded_checked_and_held() {
    one_policy_holds("codex", codex_shell, |path, line| {
        call("apply_patch", format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n").into())
    });
}

#[test]
fn codex_is_guarded_and_checked_when_it_patches_through_the_shell() {
    one_policy_holds("codex", codex_shell, |path, line| {
        codex_shell(&format!(
            "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\nEOF"
        ))
    });
}

#[test]
fn gemini_is_guarded_checked_and_held() {
    one_policy_holds(
        "gemini",
        |line| call("run_shell_command", json!({ "command": line })),
        |path, line| call("write_file", json!({ "file_path": path, "content": line })),
    );
}

#[test]
fn codex_can_be_guarded_for_one_run() {
    let Some(scratch) = project_for("codex") else { return };
    let script =
        json!({ "prompt": "Go.", "turns": [codex_shell("git reset --hard")], "wrapper": ["tenter", "--"] });
    drive(&scratch, "codex", script).tells_model(1, "tenter denied this");
    assert_eq!(scratch.read("work.md"), "uncommitted\n");
}
