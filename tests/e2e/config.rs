//! The config, the user's own config, and approvals.

use serde_json::json;

use crate::support::Scratch;

const MARKS: &str = "[settings.commands.mark]\nrun = [\"touch\", \"ran\"]\n";

#[test]
fn a_broken_config_names_file_line_and_key() {
    let scratch = Scratch::initialised();
    let faults = [
        ("\nmod = \"observe\"", 2, "unknown field `mod`"),
        ("[gate]\nmax-blocks = \"three\"", 2, "max-blocks"),
        ("[gate]\nmax-blocks = 0", 2, "max-blocks"),
        ("\n\n[plugins.guards\n", 3, "plugins.guards"),
        ("[plugins.guards]\nEnabled = false", 2, "`enabled`"),
        ("\n[plugins.gaurds]\nenabled = false", 2, "no plugin called `gaurds`"),
        ("[plugins.guards.rules]\nforce-psuh = \"off\"", 2, "no rule `force-psuh`"),
        ("[plugins.guards.rules]\nforce-push = \"never\"", 2, "`deny`"),
        ("[plugins.checks.grant]\nread = [\"[\"]", 2, "unclosed"),
        ("[settings.checks]\n\npreset = \"lax\"", 3, "settings.checks.preset"),
        ("[settings.commands.x]\nrun = [\"a\"]\nfile = \"*\"", 3, "settings.commands.x.file"),
        ("[rules]\npacks = [\n\"gone.yaml\"]", 3, "gone.yaml does not exist"),
        ("[conventions]\nfiles = [\"../x\"]", 2, "outside the project"),
        ("\n[trust]\n", 2, "cannot say whom you trust"),
        ("format = 2\nnew-key = 1", 1, "Upgrade"),
        ("new-key = 1\nmin-version = \"99.0\"", 2, "Upgrade"),
    ];
    for (config, line, cause) in faults {
        scratch.write("tenter.toml", config);
        scratch.before_shell("ls").is("deny").says(&format!("tenter.toml:{line}: ")).says(cause);
    }
    scratch.tenter(&["status"]).exits(1).says("tenter.toml:2: ");
    scratch.before("Read", json!({ "file_path": scratch.path("tenter.toml") })).says_nothing();
    scratch.before("Read", json!({ "file_path": scratch.path(".env") })).is("deny");
    scratch.stop().is("pass").says("tenter.toml:2: ");
}

#[test]
fn a_config_works_as_editors_save_it_or_says_why_not() {
    let scratch = Scratch::initialised();
    scratch.write("tenter.toml", "\u{feff}[plugins.guards.rules]\r\nforce-push = \"ask\"\r\n");
    scratch.before_shell("git push -f").is("ask");
    scratch.write("tenter.toml", b"\xff\xfem\0o\0");
    scratch.before_shell("ls").is("deny").says("Save it with the encoding UTF-8");
}

#[test]
fn a_fresh_clone_is_guarded_at_once_and_runs_nothing_until_approved() {
    let scratch = Scratch::cold();
    scratch.write("tenter.toml", MARKS);
    scratch.before_shell("git push --force").is("deny");
    scratch.before_shell("ls").says_nothing();

    scratch.edit("a.txt", "").is("pass").says("tenter trust");
    scratch.edit("a.txt", "").says_nothing();
    scratch.stop().is("pass").says("tenter trust");
    scratch.tenter(&["gate"]).exits(1).says("tenter trust");
    scratch.tenter(&["trust"]).exits(1).says("run `touch ran`").says("--yes");
    assert!(!scratch.path("ran").exists());

    scratch.tenter(&["trust", "--yes"]).succeeds().says("after a tool call");
    scratch.edit("a.txt", "").says_nothing();
    assert!(scratch.path("ran").exists());
    assert_eq!(scratch.git(&["status", "--short"]).stdout, "?? a.txt\n?? ran\n?? tenter.toml\n");
}

#[test]
fn approval_is_asked_again_only_when_grants_widen() {
    let scratch = Scratch::initialised();
    scratch.configure(&format!("{MARKS}pass-env = [\"A\", \"B\"]\n"));
    let waits = |config: &str| {
        scratch.write("tenter.toml", config);
        let asked = scratch.tenter(&["trust"]);
        let waits = asked.code != 0;
        asked.exits(waits.into()).says(if waits { "asks for approval" } else { "Nothing waits" });
        waits
    };
    assert!(!waits(&format!("{MARKS}pass-env = [\"A\"]\nfiles = \"*.md\"\n")));
    assert!(waits(&format!("{MARKS}pass-env = [\"API_KEY\"]\n")));
    assert!(waits(&format!("{MARKS}network = true\n")));
    assert!(waits(&MARKS.replace("ran", "other")));
    assert!(waits("plugins.checks.pass-env = [\"API_KEY\"]\n"));
    scratch.tenter(&["list"]).succeeds().says("waiting for `tenter trust`").says("API_KEY");
}

#[test]
fn worktrees_share_approvals_and_clones_do_not() {
    let mut scratch = Scratch::initialised();
    scratch.configure(MARKS);
    scratch.commit("Configure");
    scratch.git(&["worktree", "add", "-q", "../worktree", "-b", "w"]);
    scratch.git(&["clone", "-q", ".", "../clone"]);
    scratch.write("../impostor/tenter.toml", MARKS);
    scratch.write("../impostor/.git", scratch.read("../worktree/.git"));
    for (name, approved) in [("worktree", true), ("clone", false), ("impostor", false)] {
        scratch.project = scratch.outside(name);
        scratch.edit("a.txt", "").is("pass");
        assert_eq!(scratch.path("ran").exists(), approved, "{name}");
    }
}

#[test]
fn a_project_cannot_loosen_the_users_config() {
    let scratch = Scratch::initialised();
    scratch.write(
        scratch.home.join(".config/tenter/mine.yaml"),
        "version: 1\nrules:\n- {id: mine, match: {command_regex: ^telnet}, action: deny}\n",
    );
    scratch.set_user_config("rules.packs = [\"mine.yaml\"]\nplugins.guards.rules.force-push = \"deny\"\n");
    let loosenings = [
        "mode = \"observe\"",
        "plugins.guards.enabled = false\nplugins.rules.enabled = false\nplugins.user-rules.enabled = false",
        "plugins.guards.mode = \"observe\"\nplugins.user-rules.mode = \"observe\"",
        "plugins.guards.rules.force-push = \"off\"\nplugins.user-rules.rules.mine = \"off\"",
        "settings.user-rules.packs = []",
    ];
    for config in loosenings {
        scratch.write("tenter.toml", config);
        scratch.before_shell("git push -f; telnet x").is("deny").says("force-push").says("mine");
    }
}

#[test]
fn without_a_config_guards_run_and_checks_do_not() {
    let scratch = Scratch::new();
    scratch.set_user_config(MARKS);
    scratch.tenter(&["trust", "--yes"]).succeeds();
    scratch.before_shell("git push -f").is("deny");
    scratch.edit("a.py", "def (").says_nothing();
    scratch.stop().says_nothing();
    assert!(!scratch.path("ran").exists());
}

#[test]
fn observe_mode_logs_what_it_would_have_stopped() {
    let scratch = Scratch::initialised();
    scratch.configure(
        "mode = \"observe\"\n[settings.commands.no]\nrun = [\"false\"]\non = [\"edit\", \"stop\"]\n",
    );
    scratch.before_shell("git push -f").says_nothing();
    scratch.edit("a.txt", "").says_nothing();
    scratch.stop().says_nothing();
    let seen: Vec<_> =
        scratch.audit().iter().map(|line| json!([line["decision"], line["would"], line["rule"]])).collect();
    assert_eq!(
        seen,
        [
            json!(["allow", "deny", "force-push"]),
            json!(["pass", "fail", "no"]),
            json!(["pass", null, null]),
            json!(["pass", "fail", "no"])
        ]
    );

    scratch.write("tenter.toml", "plugins.commands.mode = \"observe\"\n");
    scratch.before_shell("git push -f").is("deny");
}

#[test]
fn the_documented_config_is_valid() {
    let page = std::fs::read_to_string(crate::support::repository().join("docs/config.md")).unwrap();
    let scratch = Scratch::initialised();
    scratch.write(
        "policy/base.yaml",
        "version: 1\nrules:\n- {id: a, match: {command_regex: ^zzz}, action: deny}\n",
    );
    scratch.configure(page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap());
    scratch.before_shell("git push --force-with-lease").is("deny");
}

#[test]
fn what_the_user_insists_on_cannot_be_undone_another_way() {
    let scratch = Scratch::initialised();
    for (own, project) in [
        ("mode = \"enforce\"", "[plugins.guards]\nenabled = false"),
        ("[plugins.guards]\nenabled = true", "[plugins.guards]\nmode = \"observe\""),
    ] {
        scratch.set_user_config(own);
        scratch.write("tenter.toml", project);
        scratch.before_shell("git push --force").is("deny").says("force-push");
    }
}

#[test]
fn the_users_rules_hold_while_the_project_is_broken() {
    let scratch = Scratch::initialised();
    let pack = "version: 1\nrules: [{ id: private, match: { path_regex: customers }, action: deny }]\n";
    scratch.write(scratch.home.join("own.yaml"), pack);
    scratch.set_user_config("rules.packs = \"~/own.yaml\"\n[plugins.gaurds]\nmode = \"enforce\"\n");
    scratch.tenter(&["doctor"]).succeeds().says("config.toml:2").says("`gaurds`");
    let read = |name: &str| scratch.before("Read", json!({ "file_path": scratch.path(name) }));
    for broken in ["tenter.lock", "tenter.toml"] {
        scratch.write(broken, "foo = 1\n");
        read("customers.csv").is("deny").says("private");
        read(broken).is("pass");
    }
}

#[test]
fn a_writable_folder_may_be_named_from_the_root() {
    let scratch = Scratch::initialised();
    scratch.write(scratch.outside("shared/kept"), "");
    scratch.configure("[plugins.commands]\nwritable = \"../shared\"\n[settings.commands.mark]\nrun = [\"touch\", \"../shared/ran\"]\n");
    scratch.tenter(&["trust", "--yes"]).succeeds();
    scratch.edit("a.txt", "a").is("pass");
    assert!(scratch.outside("shared/ran").exists());
}
