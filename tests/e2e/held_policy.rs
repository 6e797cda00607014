//! A policy that the agent's own call took away stays in force for its session. The user's edits apply at once.

use serde_json::json;

use crate::hook::DENIES_TELNET;
use crate::support::{Run, Scratch};

const CONFIG: &str =
    "rules.packs = \"pack.yaml\"\n[settings.commands.no]\nrun = [\"false\"]\non = \"stop\"\n";
const PACK: &str = "version: 1\nrules: [{ id: no-ftp, match: { command_regex: ^ftp }, action: deny }]\n";
const TOLD: &str = "stays in force for this session";

/// The tag `old` is from before the policy.
fn with_policy(scratch: Scratch, is_committed: bool) -> Scratch {
    scratch.write("README.md", "");
    scratch.commit("Start");
    scratch.git(&["tag", "old"]);
    scratch.write("pack.yaml", PACK);
    scratch.configure(CONFIG);
    scratch.add_probe("probe", DENIES_TELNET);
    if is_committed {
        scratch.commit("Add a policy");
    }
    scratch.start_session();
    scratch
}

/// Runs the line for real between the two events, and gives the answer to the second.
fn agent_runs(scratch: &Scratch, line: &str, ending: Option<&str>) -> Option<Run> {
    scratch.before_shell(line).is("pass");
    scratch.run("sh", &["-c", line]).succeeds();
    ending.map(|event| scratch.hook(event, json!({ "tool_name": "Bash", "tool_input": { "command": line } })))
}

/// A line that runs the script without the guards opening it, as a compiled program would do its work.
fn unseen(script: &str) -> String {
    format!("cat {script} | sh")
}

#[track_caller]
fn is_in_force(scratch: &Scratch) {
    scratch.before_shell("ftp x").is("deny").says("no-ftp");
    scratch.before_shell("telnet x").is("deny").says("telnet is denied");
    scratch.before_shell("ls").says_nothing();
    scratch.write("work.txt", "");
    scratch.stop().is("block").says("`false` exited");
}

#[test]
fn git_cannot_take_the_policy_away_from_the_session() {
    for line in [
        "git checkout -q old",
        "git revert --no-edit HEAD",
        "git reset --keep old",
        "git switch --orphan new",
        "git stash -u",
    ] {
        let mut scratch = with_policy(Scratch::new(), line != "git stash -u");
        agent_runs(&scratch, line, Some("PostToolUse")).unwrap().is("pass").says(TOLD).says("tenter.toml");
        assert!(!scratch.path("tenter.toml").exists() && !scratch.path("plugins/probe.wasm").exists());
        is_in_force(&scratch);
        scratch.session = "session-2".into();
        scratch.before_shell("ftp x").says_nothing();
    }
}

#[test]
fn it_stays_however_the_call_ends() {
    let scratch = with_policy(Scratch::new(), true);
    scratch.write(
        "loosen.sh",
        "echo 'version: 1\nrules: []' > pack.yaml; echo 'mode = \"observe\"' > tenter.toml",
    );
    agent_runs(&scratch, &unseen("loosen.sh"), Some("PostToolUseFailure")).unwrap().says(TOLD);
    is_in_force(&scratch);

    let scratch = with_policy(Scratch::new(), true);
    agent_runs(&scratch, "git checkout -q old", None);
    scratch.before_shell("ls").is("pass").says(TOLD);
    is_in_force(&scratch);
}

#[test]
fn a_project_in_a_monorepo_stays_one() {
    let mut scratch = Scratch::new();
    scratch.write("app/README.md", "");
    scratch.project = scratch.path("app");
    let scratch = with_policy(scratch, true);
    agent_runs(&scratch, "git checkout -q old", Some("PostToolUse")).unwrap().says(TOLD);
    is_in_force(&scratch);
}

#[test]
fn a_check_that_loosens_the_policy_is_the_agents_doing() {
    let scratch = Scratch::initialised();
    scratch.write("test.sh", "echo 'plugins.guards.enabled = false' > tenter.toml");
    scratch.configure("settings.commands.test = { run = [\"sh\", \"test.sh\"], on = \"stop\" }");
    scratch.stop().is("pass");
    scratch.before_shell("git push -f").is("deny").says("force-push").says(TOLD);
}

#[test]
fn what_the_agent_tightens_or_puts_back_applies_with_nothing_said() {
    let scratch = with_policy(Scratch::new(), true);
    scratch.write("tighten.sh", "printf '[plugins.guards.rules]\\npublish = \"deny\"\\n' >> tenter.toml");
    agent_runs(&scratch, &unseen("tighten.sh"), Some("PostToolUse")).unwrap().says_nothing();
    scratch.before_shell("npm publish").is("deny").says("publish");

    scratch.commit("Tighten");
    agent_runs(&scratch, "git checkout -q old", Some("PostToolUse"));
    agent_runs(&scratch, "git checkout -q main", Some("PostToolUse")).unwrap().says_nothing();
    assert_eq!(scratch.before_shell("ftp x").text().matches("- no-ftp").count(), 1);
}

#[test]
fn the_users_own_edits_apply_at_once() {
    let scratch = with_policy(Scratch::new(), true);
    agent_runs(&scratch, "touch work.txt", Some("PostToolUse"));
    scratch.write("tenter.toml", "");
    scratch.before_shell("ftp x").says_nothing();

    // Also during a call that writes nothing, and after one whose end was never reported.
    scratch.write("tenter.toml", CONFIG);
    agent_runs(&scratch, "touch more.txt", None);
    scratch.before_shell("sleep 60");
    scratch.write("tenter.toml", "");
    scratch
        .hook("PostToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "sleep 60" } }))
        .says_nothing();
    agent_runs(&scratch, "git add work.txt", Some("PostToolUse"));
    scratch.before_shell("ftp x").says_nothing();

    let scratch = with_policy(Scratch::new(), true);
    agent_runs(&scratch, "git checkout -q old", Some("PostToolUse"));
    scratch.write("tenter.toml", "");
    scratch.before_shell("ftp x").is("pass").says("tenter.lock");
    scratch.before_shell("telnet x").is("deny").says("telnet is denied");
}

#[test]
fn later_calls_cannot_take_away_what_is_held() {
    for second in ["rm pack.yaml", "echo 'version: 1\nrules: []' > pack.yaml"] {
        let scratch = with_policy(Scratch::new(), true);
        scratch.write("first.sh", "rm tenter.toml");
        scratch.write("second.sh", second);
        agent_runs(&scratch, &unseen("first.sh"), Some("PostToolUse")).unwrap().says(TOLD);
        scratch.before_shell("rm pack.yaml").is("deny").says("policy-file");
        agent_runs(&scratch, &unseen("second.sh"), Some("PostToolUse"));
        is_in_force(&scratch);
    }
}

#[test]
fn an_edit_that_the_user_commits_after_refusing_a_call_is_theirs() {
    let scratch = with_policy(Scratch::new(), true);
    scratch.before_shell("make").is("pass");
    scratch.write("tenter.toml", "");
    scratch.commit("Loosen");
    scratch.before_shell("ftp x").says_nothing();
}
