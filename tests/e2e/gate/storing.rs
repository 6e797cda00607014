//! The gate loses nothing, and keeps no more than it needs.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{Run, Scratch, have, have_mount_namespaces};

fn copies_of(scratch: &Scratch, text: &str) -> Vec<PathBuf> {
    let found = scratch.run("grep", &["-rlF", text, scratch.home.to_str().unwrap()]);
    found.stdout.lines().map(PathBuf::from).collect()
}

#[test]
fn sessions_share_one_private_copy_which_prune_deletes_once_unused() {
    let mut scratch = Scratch::initialised();
    scratch.write(".env", "PASSWORD=hunter2\n");
    for session in 0..5 {
        scratch.session = session.to_string();
        scratch.start_session();
    }
    let [copy] = &copies_of(&scratch, "hunter2")[..] else { panic!("{:?}", copies_of(&scratch, "hunter2")) };
    assert_eq!(
        [copy, copy.parent().unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );

    File::open(copy).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let would_go = |scratch: &Scratch| {
        scratch.tenter(&["prune", "--dry-run"]).succeeds().stdout.contains(copy.to_str().unwrap())
    };
    assert!(!would_go(&scratch));
    fs::remove_dir_all(scratch.home.join(".local/state/tenter/sessions")).unwrap();
    assert!(would_go(&scratch));
}

#[test]
fn a_failed_fixer_leaves_the_file_as_it_was() {
    let scratch = Scratch::initialised();
    let fixer = "[settings.commands.fix]\nrun = [\"sh\", \"-c\", \"echo half > $0; exit 1\", \"{file}\"]\nfixes = true\n";
    scratch.configure(fixer);
    scratch.edit("a.txt", "whole\nfile\n").is("block");
    assert_eq!(scratch.read("a.txt"), "whole\nfile\n");
    // Many fixers exit with 1 for what they could not fix.
    scratch.edit("a.txt", "hlaf\n").is("block");
    assert_eq!(scratch.read("a.txt"), "half\n");
    scratch.configure(&fixer.replace("exit 1", "exit 2"));
    scratch.edit("a.txt", "hlaf\n").is("block");
    assert_eq!(scratch.read("a.txt"), "hlaf\n");
}

#[test]
fn a_formatter_on_a_full_disk_loses_no_line() {
    if !have(&["python"]) || !have_mount_namespaces() {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python"]);
    let untidy: String = (0..3000).map(|number| format!("x{number}=[1,2,3,4]\n")).collect();
    scratch.write("ruff.toml", "");
    scratch.write("../untidy.py", &untidy);
    fs::create_dir(scratch.path("small")).unwrap();
    let on_a_full_disk = "mount -t tmpfs -o size=52k none small && cp ../untidy.py small && tenter hook && cmp ../untidy.py small/untidy.py";
    let input = json!({ "file_path": scratch.path("small/untidy.py"), "content": "" });
    let event = scratch
        .payload("PostToolUse", json!({ "tool_name": "Write", "tool_input": input, "tool_response": {} }));
    let mut command = scratch.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", on_a_full_disk]);
    Run::of(&mut command, event.to_string().as_bytes()).succeeds().is("pass").says("the disk is full");
}

#[test]
fn a_custom_command_finds_the_projects_own_programs() {
    let scratch = Scratch::initialised();
    for (folder, name) in [(".venv/bin", "one"), ("node_modules/.bin", "two")] {
        scratch.write_executable(
            format!("{folder}/{name}"),
            &format!("#!/bin/sh\necho from {folder}\nexit 1\n"),
        );
    }
    scratch.configure("[settings.commands]\none.run = [\"one\"]\ntwo.run = [\"two\"]\n");
    scratch.edit("a.txt", "").is("block").says("from .venv/bin").says("from node_modules/.bin");
}
