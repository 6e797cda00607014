//! The ways in which a person says yes: `tenter allow`, exempt paths, and suppressions with a reason.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn an_allowance_lets_one_call_through_and_is_logged() {
    let scratch = Scratch::initialised();
    scratch.before_shell("git push -f").is("deny").says("`tenter allow force-push`");
    scratch.tenter(&["allow", "force-push"]).succeeds().says("The next call that `force-push` would stop");
    scratch.tenter(&["allow"]).succeeds().says("force-push");
    // Neither a call that another rule denies nor a look at the verdict uses it up.
    scratch.before_shell("git push -f --no-verify").is("deny").says("skip-git-hooks");
    scratch.tenter(&["explain", "git push -f"]).exits(1).says("`tenter allow` lets this through");
    scratch.before_shell("git push -f").is("pass").says("as you allowed");
    scratch.before_shell("git push -f").is("deny");
    scratch.tenter(&["allow"]).succeeds().says("Nothing is allowed");

    let seen: Vec<_> = scratch
        .audit()
        .iter()
        .map(|line| json!([line["event"], line["decision"], line["allowed"]]))
        .collect();
    let denial = json!(["before-tool", "deny", null]);
    let used = json!(["before-tool", "allow", ["force-push"]]);
    assert_eq!(seen, [denial.clone(), json!(["allow", "allowed", null]), denial.clone(), used, denial]);
    scratch.tenter(&["log"]).succeeds().says("allowed");
}

#[test]
fn of_calls_at_once_only_one_gets_a_single_allowance() {
    let scratch = Scratch::initialised();
    scratch.tenter(&["allow", "force-push"]).succeeds();
    let decisions: Vec<String> = std::thread::scope(|scope| {
        let calls: Vec<_> =
            (0..6).map(|_| scope.spawn(|| scratch.before_shell("git push -f").decision())).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert_eq!(decisions.iter().filter(|decision| *decision == "pass").count(), 1, "{decisions:?}");
}

#[test]
fn an_allowance_for_a_while_ends() {
    let scratch = Scratch::initialised();
    scratch.tenter(&["allow", "publish", "--for", "10m"]).succeeds().says("Every call");
    scratch.before_shell("npm publish").is("pass");
    scratch.before_shell("npm publish").is("pass");
    scratch.tenter(&["allow", "publish", "--end"]).succeeds();
    scratch.before_shell("npm publish").is("ask");
    scratch.tenter(&["allow", "publish", "--for", "1s"]).succeeds();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    scratch.before_shell("npm publish").is("ask");
}

#[test]
fn only_a_person_allows_and_only_a_known_rule() {
    let scratch = Scratch::initialised();
    scratch.tenter(&["allow", "force-psuh"]).exits(1).says("no rule `force-psuh`");
    scratch.tenter(&["allow", "force-push", "--for", "soon"]).exits(2).says("10m");
    scratch.write(
        "pack.yaml",
        "version: 1\nrules:\n- {id: no-zzz, match: {command_regex: ^zzz}, action: deny}\n",
    );
    scratch.configure("[rules]\npacks = [\"pack.yaml\"]\n");
    scratch.tenter(&["allow", "no-zzz"]).succeeds();
    scratch.before_shell("zzz").is("pass");

    scratch
        .before_shell("sh -c 'tenter allow force-push'")
        .is("deny")
        .says("Only a person")
        .does_not_say("If this is wrong");
    scratch.tenter(&["allow", "allow-command"]).exits(1).says("cannot be allowed");
    let scratch = scratch.with_env("CLAUDECODE", "1");
    scratch.tenter(&["allow", "force-push"]).exits(1).says("only a person");
    scratch.before_shell("git push -f").is("deny");
}

#[test]
fn the_gate_can_be_allowed_once() {
    let scratch = Scratch::initialised();
    scratch.configure("[settings.commands.no]\nrun = [\"false\"]\non = \"stop\"\n");
    scratch.start_session();
    scratch.write("a.txt", "");
    scratch.stop().is("block").says("tenter allow gate");
    scratch.tenter(&["allow", "gate"]).succeeds();
    scratch.stop().is("pass").says("handed back");
    scratch.write("a.txt", "more");
    scratch.stop().is("block");
}

#[test]
fn the_config_exempts_paths_from_one_rule() {
    let scratch = Scratch::initialised();
    scratch.configure(
        "[settings.guards.exempt]\nlint-suppression = [\"legacy/**\", \"!legacy/new/**\"]\nprivate-key = [\"*.test.pem\"]\n\
         delete-outside-project = [\"~/scratch/**\"]\n",
    );
    let silenced = "import a  # noqa\n";
    scratch.before_write("legacy/a.py", silenced).says_nothing();
    scratch.before_write("legacy/new/a.py", silenced).is("deny").says("tenter:allow");
    scratch.before_write("legacy/test_a.py", "@pytest.mark.skip\ndef test_a(): pass\n").is("deny");
    scratch.before_shell("cat certs/key.test.pem").says_nothing();
    scratch.before_shell("cat ~/key.test.pem").is("deny");
    scratch.before_shell("rm -rf ~/scratch/old").says_nothing();
    scratch.before_shell("rm -rf ~/scratch/../Documents").is("deny");
    scratch.write("tenter.toml", "[settings.guards.exempt]\npolicy-file = [\"**\"]\n");
    scratch.before_shell("ls").is("deny").says("settings.guards.exempt").says("policy-file");
}

#[test]
fn a_suppression_with_a_reason_passes_and_the_user_is_told() {
    let scratch = Scratch::initialised();
    scratch.configure("[plugins.checks]\nenabled = false\n");
    let old = "import a  # noqa: F401  # an old reason\n";
    scratch.write("a.py", old);
    scratch.start_session();
    let text = format!("{old}import b  # noqa: F401  # registers the plugins\n");
    scratch.before_write("a.py", &text).says_nothing();
    scratch.edit("a.py", &text);
    scratch.stop().is("pass").says("a.py:2").says("registers the plugins").does_not_say("an old reason");

    let strict = "[settings.checks]\npreset = \"strict\"\n";
    for (config, decision) in [
        (strict, "deny"),
        ("[settings.guards]\ndeny-suppressions = true\n", "deny"),
        (&format!("{strict}[settings.guards]\ndeny-suppressions = false\n"), "pass"),
    ] {
        scratch.configure(config);
        scratch.before_write("b.py", "import c  # noqa: F401  # sets up logging\n").is(decision);
    }
}
