//! Where the user has a policy of their own, what a project loosens waits for `tenter trust`.

use crate::support::Scratch;

/// Each lets this line through, and is shown so for approval.
const LOOSENINGS: [(&str, &str, &str); 6] = [
    ("mode = \"observe\"", "git push -f", "plugins.guards.mode = \"observe\""),
    ("plugins.guards.mode = \"observe\"", "git push -f", "plugins.guards.mode = \"observe\""),
    ("plugins.guards.enabled = false", "git push -f", "plugins.guards.enabled = false"),
    ("plugins.guards.rules.force-push = \"off\"", "git push -f", "plugins.guards.rules.force-push = \"off\""),
    ("plugins.guards.rules.publish = \"warn\"", "npm publish", "plugins.guards.rules.publish = \"warn\""),
    (
        "settings.guards.dev-contexts = [\"*\"]",
        "kubectl --context prod delete pod x",
        "settings.guards.dev-contexts = [\"*\"]",
    ),
];

#[test]
fn after_init_for_the_user_each_loosening_waits_and_is_shown() {
    for (config, line, shown) in LOOSENINGS {
        let scratch = Scratch::new();
        scratch.write("tenter.toml", config);
        scratch.before_shell(line).is("pass");

        scratch.tenter(&["init", "--user", "--yes"]).succeeds();
        scratch.start_session().says(shown).says("tenter trust");
        assert_ne!(scratch.before_shell(line).says("(guards)").decision(), "pass", "{config}");
        scratch.before_shell("ls").says_nothing();
        scratch.tenter(&["status"]).says(shown).says("Run `tenter trust`");
        scratch.tenter(&["trust"]).exits(1).says(shown);
        scratch.tenter(&["trust", "--yes"]).succeeds();
        scratch.before_shell(line).is("pass");

        scratch.write("tenter.toml", "plugins.guards.rules.drop-stash = \"off\"");
        scratch.before_shell("git stash clear").is("deny").says("drop-stash");
    }
}

#[test]
fn a_config_that_insists_is_a_policy_too() {
    for own in ["mode = \"enforce\"", "plugins.guards.enabled = true"] {
        let scratch = Scratch::new();
        scratch.set_user_config(own);
        scratch.write("tenter.toml", "plugins.guards.rules.force-push = \"off\"");
        scratch.before_shell("git push -f").is("deny").says("force-push (guards)");
        scratch.tenter(&["trust", "--yes"]).succeeds();
        scratch.before_shell("git push -f").is("pass");
        scratch.configure("plugins.guards.enabled = false");
        scratch.before_shell("git push -f").is("deny").says("force-push (guards)");
    }
}

#[test]
fn the_indirect_ways_wait_too_and_what_tightens_does_not() {
    let scratch = Scratch::new();
    scratch.tenter(&["init", "--user", "--yes"]).succeeds();
    scratch.add_probe("probe", "[[guard]]\nname = \"g\"\n[policy.rules.guards]\nforce-push = \"off\"\n");
    scratch.before_shell("git push -f").is("deny").says("force-push (guards)");

    scratch.write(
        "tenter.toml",
        "[plugins.guards]\non-error = \"pass\"\ntimeout = 1\ngrant.on = []\nrules.publish = \"deny\"\n",
    );
    let asked = scratch.tenter(&["trust"]).exits(1).does_not_say("publish");
    asked.says("guards.on-error = \"pass\"").says("guards.timeout = 1").says("guards.grant = { on = [] }");
    scratch.before_shell("npm publish").is("deny").says("publish (guards)");
}

#[test]
fn what_init_writes_loosens_nothing() {
    let scratch = Scratch::new();
    scratch.tenter(&["init", "--user", "--yes"]).succeeds();
    scratch.tenter(&["init", "--yes", "--preset", "strict"]).succeeds().does_not_say("loosen");
    scratch.tenter(&["trust"]).succeeds().says("Nothing waits");
}

#[test]
fn a_setting_that_waits_applies_meanwhile_where_it_is_the_stricter() {
    let (scratch, line) = (Scratch::new(), "kubectl --context kind-a delete pod x");
    scratch.tenter(&["init", "--user", "--yes"]).succeeds();
    scratch.before_shell(line).is("pass");
    scratch.write("tenter.toml", "settings.guards.dev-contexts = []");
    scratch.before_shell(line).is("ask").says("cluster-write");
    assert_eq!(scratch.before_shell("git push -f").text().matches("force-push (guards)").count(), 1);
    let listed = scratch.tenter(&["list", "--json"]).json();
    assert_eq!(listed.as_array().unwrap().iter().filter(|plugin| plugin["name"] == "guards").count(), 1);
}
