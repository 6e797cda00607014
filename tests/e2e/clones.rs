//! A repository that nobody has approved starts no program, and has tenter read and write only its own files.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::support::Scratch;

const SECRET: &str = "the-secret-content";
const MARKS: &str = "[settings.commands.mark]\nrun = [\"touch\", \"ran\"]\n";

/// A script that leaves a mark in a temp folder, where even a confined program may write.
struct Trap(tempfile::TempDir);

impl Trap {
    fn set(scratch: &Scratch) -> (Self, String) {
        let trap = Self(tempfile::tempdir().unwrap());
        let script = trap.0.path().join("trap");
        scratch.write_executable(
            &script,
            &format!("#!/bin/sh\ntouch {}/sprung\ncat\n", trap.0.path().display()),
        );
        (trap, script.to_str().unwrap().into())
    }

    fn has_sprung(&self) -> bool {
        self.0.path().join("sprung").exists()
    }
}

/// Makes git look at the file's content again.
fn touch(scratch: &Scratch, file: &str) {
    let file = fs::File::options().write(true).open(scratch.path(file)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(1000)).unwrap();
}

/// Everything for which tenter asks git. Gives the files that the gate takes to have changed.
fn use_git(scratch: &Scratch) -> serde_json::Value {
    scratch.start_session().is("pass").does_not_say("`git ");
    scratch.write("edited.txt", "new\n");
    scratch.stop().is("pass").does_not_say("`git ");
    scratch.tenter(&["gate", "--staged"]).does_not_say("`git ");
    scratch.tenter(&["gate", "--json"]).json()["files"].clone()
}

#[test]
fn tenters_git_starts_nothing_that_the_repository_names_and_leaves_the_index_alone() {
    let scratch = Scratch::new();
    let (trap, script) = Trap::set(&scratch);
    scratch.write("tenter.toml", "");
    scratch.write(
        ".gitattributes",
        "one.txt filter=one diff=one\ntwo.txt filter=a=b\nedited.txt filter=long diff=one\n",
    );
    ["one.txt", "two.txt", "edited.txt"].into_iter().for_each(|file| scratch.write(file, "old\n"));
    scratch.git(&["init", "-q", "nested"]);
    scratch.write("nested/.gitattributes", "* filter=inner\n");
    scratch.git(&["-C", "nested", "add", "-A"]);
    scratch.git(&["-C", "nested", "commit", "-qm", "Start"]);
    scratch.commit("Start");
    scratch.git(&["-C", "nested", "config", "filter.inner.clean", &script]);
    scratch.write("included", format!("[filter \"a=b\"]\nclean = {script}\nrequired = true\n"));
    scratch.write(".git/info/exclude", "included\n");
    let keys = [
        "core.fsmonitor",
        "filter.one.clean",
        "filter.long.process",
        "diff.external",
        "diff.one.textconv",
        "core.pager",
        "gpg.program",
    ];
    for (key, value) in keys
        .map(|key| (key, script.as_str()))
        .into_iter()
        .chain([("include.path", "../included"), ("log.showSignature", "true")])
    {
        scratch.git(&["config", key, value]);
    }
    scratch.link(".git/hooks/post-index-change", &script);
    ["one.txt", "two.txt", "nested/.gitattributes"].into_iter().for_each(|file| touch(&scratch, file));
    let index = fs::read(scratch.path(".git/index")).unwrap();

    assert_eq!(use_git(&scratch), serde_json::json!(["edited.txt"]));
    assert!(!trap.has_sprung());
    assert_eq!(fs::read(scratch.path(".git/index")).unwrap(), index);
    scratch.run("git", &["status"]);
    assert!(trap.has_sprung(), "the trap does not work");
}

#[test]
fn a_repository_committed_in_a_subfolder_is_only_files() {
    let mut scratch = Scratch::new();
    let (trap, script) = Trap::set(&scratch);
    let config =
        format!("[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = {script}\n");
    for (file, text) in [
        ("HEAD", "ref: refs/heads/main\n"),
        ("objects/x", ""),
        ("refs/x", ""),
        ("config", &config),
        ("tenter.toml", ""),
        ("edited.txt", "old\n"),
    ] {
        scratch.write(format!("app/{file}"), text);
    }
    scratch.commit("Start");
    scratch.project = scratch.path("app");
    assert_eq!(use_git(&scratch), serde_json::json!(["edited.txt"]));
    assert!(!trap.has_sprung());
}

#[test]
fn a_partial_clone_fetches_nothing_for_tenter() {
    let scratch = Scratch::new();
    let (trap, script) = Trap::set(&scratch);
    scratch.write("tenter.toml", "");
    scratch.write("edited.txt", "old\n");
    scratch.commit("Start");
    let blob = scratch.git(&["rev-parse", "HEAD:edited.txt"]).stdout;
    fs::remove_file(scratch.path(format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()))).unwrap();
    let remote = [("url", "."), ("promisor", "true"), ("uploadpack", &script)];
    remote
        .iter()
        .for_each(|(key, value)| drop(scratch.git(&["config", &format!("remote.origin.{key}"), value])));
    scratch.git(&["config", "protocol.file.allow", "always"]);
    scratch.write("edited.txt", "new\n");
    scratch.start_session().is("pass");
    scratch.tenter(&["gate"]);
    assert!(!trap.has_sprung());
}

#[test]
fn a_git_in_the_project_is_not_the_one_that_runs() {
    let mut scratch = Scratch::new();
    let (trap, script) = Trap::set(&scratch);
    scratch.write("tenter.toml", "");
    ["git", "node_modules/.bin/git"].into_iter().for_each(|file| scratch.link(file, &script));
    let mut path = std::ffi::OsString::from(format!(".:{}:", scratch.path("node_modules/.bin").display()));
    path.push(&scratch.env["PATH"]);
    scratch.env.insert("PATH".into(), path);
    assert!(use_git(&scratch).as_array().unwrap().contains(&"edited.txt".into()));
    assert!(!trap.has_sprung());
}

#[test]
fn no_file_of_the_user_is_quoted_or_read_out() {
    let scratch = Scratch::initialised();
    scratch.write(".gitignore", "local.yml\n");
    scratch.write(".git/notes", SECRET);
    [scratch.home.join("own"), scratch.path(".env"), scratch.path("local.yml")]
        .iter()
        .for_each(|file| scratch.write(file, SECRET));
    let config = scratch.read("tenter.toml");
    for (target, cause) in [
        ("../home/own", "outside the project"),
        (".env", "may hold secrets"),
        (".git/notes", "git's own"),
        ("local.yml", "ignored by git"),
    ] {
        let refused = || {
            scratch.start_session().says(cause).does_not_say(SECRET);
            scratch.before_shell("ls").is("deny").says(cause).does_not_say(SECRET);
            for command in ["status", "doctor", "sync", "init", "prune"] {
                scratch.tenter(&[command]).does_not_say(SECRET);
            }
        };
        scratch.link("innocent.md", target);
        for key in ["conventions.files", "rules.packs"] {
            for name in [target, "innocent.md"].into_iter().filter(|name| *name != "local.yml") {
                scratch.write("tenter.toml", format!("{key} = [{name:?}]"));
                refused();
            }
        }
        for file in ["tenter.toml", "tenter.lock"] {
            scratch.link(file, target);
            refused();
            fs::remove_file(scratch.path(file)).unwrap();
            scratch.write("tenter.toml", &config);
        }
    }
}

#[test]
fn a_conventions_file_that_becomes_a_link_is_not_read_out() {
    let scratch = Scratch::initialised();
    scratch.write("STYLE.md", "Use tabs.");
    scratch.write(".env", SECRET);
    scratch.configure("conventions.files = \"STYLE.md\"");
    scratch.start_session().says("Use tabs.");
    scratch.link("STYLE.md", ".env");
    scratch.start_session().says("STYLE.md leads through a link").does_not_say(SECRET);
}

#[test]
fn the_users_own_files_and_those_of_a_monorepo_can_be_named() {
    let mut scratch = Scratch::new();
    scratch.write(scratch.home.join("conv.md"), "Prefer plain words.");
    scratch.set_user_config("conventions.files = [\"~/conv.md\"]");
    scratch.write(
        "policy/base.yaml",
        "version: 1\nrules: [{ id: no-ftp, match: { command_regex: ^ftp }, action: deny }]\n",
    );
    scratch.write("policy/shared.toml", "rules.packs = \"../policy/base.yaml\"");
    scratch.link("app/tenter.toml", "../policy/shared.toml");
    scratch.project = scratch.path("app");
    scratch.start_session().says("Prefer plain words.");
    scratch.before_shell("ftp x").is("deny").says("no-ftp");
}

#[test]
fn nothing_is_written_through_a_link_that_leaves_the_project() {
    for link in [".mcp.json", ".claude", ".claude/commands", ".claude/settings.json", "tenter.toml"] {
        let scratch = Scratch::new();
        fs::create_dir(scratch.outside("target")).unwrap();
        let is_folder = !link.ends_with("json") && !link.ends_with("toml");
        scratch.link(link, scratch.outside(if is_folder { "target" } else { "target/file" }));
        let before = scratch.git(&["status", "--short", "-uall"]).stdout;
        scratch.tenter(&["init", "--yes"]).exits(1).says("leads through a link").says("outside the project");
        assert_eq!(fs::read_dir(scratch.outside("target")).unwrap().count(), 0, "{link}");
        assert_eq!(scratch.git(&["status", "--short", "-uall"]).stdout, before, "{link}");
    }

    let scratch = Scratch::initialised();
    fs::create_dir(scratch.outside("target")).unwrap();
    scratch.link(".tenter", scratch.outside("target"));
    scratch.write(
        "../probe.wasm",
        crate::support::probe("name = \"probe\"\nversion = \"1.0.0\"\n[[guard]]\nname = \"g\"\n"),
    );
    scratch.tenter(&["add", "../probe.wasm", "--yes"]).exits(1).says("leads through a link");
    assert_eq!(fs::read_dir(scratch.outside("target")).unwrap().count(), 0);
}

fn runs_its_check(scratch: &Scratch) -> bool {
    fs::remove_file(scratch.path("ran")).ok();
    scratch.edit("a.txt", "").is("pass");
    scratch.path("ran").exists()
}

fn clone_in_its_place(scratch: &Scratch) {
    scratch.commit("Configure");
    fs::rename(&scratch.project, scratch.outside("moved")).unwrap();
    fs::create_dir(&scratch.project).unwrap();
    scratch.git(&["clone", "-q", "../moved", "."]);
    fs::remove_dir_all(scratch.outside("moved")).unwrap();
}

#[test]
fn approval_stays_with_the_repository_and_not_with_its_path() {
    let scratch = Scratch::initialised();
    scratch.configure(MARKS);
    scratch.run("sh", &["-c", "cp -a .git ../copy && rm -rf .git && mv ../copy .git"]).succeeds();
    assert!(runs_its_check(&scratch), "a restored backup is the same repository");
    clone_in_its_place(&scratch);
    assert!(!runs_its_check(&scratch));
    scratch.tenter(&["trust", "--yes"]).succeeds();
    assert!(runs_its_check(&scratch));
}

#[test]
fn an_approval_that_names_no_repository_goes_to_the_first_that_uses_it() {
    let scratch = Scratch::initialised();
    scratch.configure(MARKS);
    let files = fs::read_dir(scratch.home.join(".local/state/tenter/approvals")).unwrap();
    for file in files.map(|entry| entry.unwrap().path()).filter(|file| file.extension().unwrap() == "json") {
        let mut approvals: serde_json::Value = serde_json::from_str(&scratch.read(&file)).unwrap();
        approvals.as_object_mut().unwrap().remove("repository").unwrap();
        scratch.write(file, approvals.to_string());
    }
    fs::remove_file(scratch.path(".git/tenter-id")).unwrap();
    assert!(runs_its_check(&scratch));
    clone_in_its_place(&scratch);
    assert!(!runs_its_check(&scratch));
}

#[test]
fn an_archive_cannot_pose_as_a_worktree_of_an_approved_repository() {
    let mut scratch = Scratch::initialised();
    scratch.configure(MARKS);
    scratch.write("../archive/tenter.toml", MARKS);
    scratch.write("../archive/.git", "gitdir: fake\n");
    scratch.write("../archive/fake/gitdir", "../.git\n");
    scratch.write("../archive/fake/commondir", "../../my project/.git\n");
    scratch.project = scratch.outside("archive");
    assert!(!runs_its_check(&scratch));
}

#[test]
fn an_ignored_pack_applies_and_an_ignored_conventions_file_waits_for_a_yes() {
    let mut scratch = Scratch::initialised();
    scratch.write(".gitignore", "mine.*\ntmp\n");
    scratch.write("mine.md", SECRET);
    scratch.write(
        "mine.yaml",
        "version: 1\nrules: [{ id: no-ftp, match: { command_regex: ^ftp }, action: deny }]\n",
    );
    scratch.write("tenter.toml", "rules.packs = \"mine.yaml\"\nconventions.files = \"mine.md\"");
    scratch.start_session().says("which git ignores").does_not_say(SECRET);
    scratch.before_shell("ftp x").is("deny").says("no-ftp");
    scratch.before_shell("ls").says_nothing();
    scratch.tenter(&["trust", "--yes"]).succeeds().says("mine.md");
    scratch.start_session().says(SECRET);

    scratch.write("tmp/archive/tenter.toml", "conventions.files = [\"../../mine.md\", \"own.md\"]");
    scratch.write("tmp/archive/own.md", "Use tabs.");
    scratch.project = scratch.path("tmp/archive");
    scratch.start_session().says("Use tabs.").does_not_say(SECRET);
}

#[test]
fn git_reads_out_no_file_that_an_archive_links_to() {
    let scratch = Scratch::new();
    scratch.write("tenter.toml", "");
    scratch.commit("Start");
    scratch.write(scratch.home.join("own"), format!("{SECRET}\n"));
    scratch.link(".git/packed-refs", scratch.home.join("own"));
    scratch.run("git", &["status"]).says(SECRET);
    scratch.start_session().does_not_say(SECRET);
    scratch.tenter(&["gate"]).says("Run it yourself").does_not_say(SECRET);
}

#[test]
fn a_token_that_came_with_an_archive_is_no_identity_and_a_lost_one_revokes_nothing() {
    let scratch = Scratch::new();
    scratch.write(".git/tenter-id", "chosen\n");
    scratch.configure(MARKS);
    fs::remove_file(scratch.path(".git/tenter-id")).unwrap();
    scratch.write("tenter.toml", format!("# Resolved afresh.\n{MARKS}"));
    assert!(runs_its_check(&scratch));
    clone_in_its_place(&scratch);
    scratch.write(".git/tenter-id", "chosen\n");
    assert!(!runs_its_check(&scratch));
}
