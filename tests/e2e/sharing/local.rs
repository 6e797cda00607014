//! Plugins in files, and undoing `add`.

use std::fs;

use super::{beside, consumer, digest, first, plugin, refused, second, wider};

#[test]
fn a_file_is_pinned_by_path_and_digest() {
    let scratch = consumer();
    scratch.write("tools/my guard.wasm", first());
    refused(&scratch, &["add", "tools/my guard.wasm"], "--yes");
    let mut in_subfolder = scratch.command("tenter");
    in_subfolder.current_dir(scratch.path("tools")).args(["add", "./my guard.wasm", "--yes"]);
    crate::support::Run::of(&mut in_subfolder, b"").succeeds().says("unsigned");
    let lock = scratch.read("tenter.lock");
    assert!(lock.contains("source = \"tools/my guard.wasm\"") && lock.contains(&digest(&first())), "{lock}");
    scratch.before_shell("telnet").is("deny").says("use ssh");

    scratch.write("tools/my guard.wasm", wider());
    scratch.before_shell("ls").is("deny").says("has changed").says("tenter add");
    refused(&scratch, &["sync", "--yes"], "has changed");
    scratch.tenter(&["add", "tools/my guard.wasm", "--yes"]).succeeds().says("DEPLOY_TARGET");
    scratch.before_shell("rsh").is("deny").says("use ssh");

    fs::remove_file(scratch.path("tools/my guard.wasm")).unwrap();
    scratch.before_shell("ls").is("deny").says("is missing");
    scratch.tenter(&["remove", "plaintext"]).succeeds();
    scratch.before_shell("rsh").is("pass");
}

#[test]
fn a_file_from_elsewhere_is_copied_in_and_remove_undoes_it_all() {
    let scratch = consumer();
    let file = scratch.outside("plugin.wasm");
    for release in [first(), second()] {
        scratch.write(&file, release);
        scratch
            .tenter(&["add", file.to_str().unwrap(), "--yes"])
            .succeeds()
            .says(".tenter/plugins/plaintext-");
    }
    fs::remove_file(file).unwrap();
    assert_eq!(fs::read_dir(scratch.path(".tenter/plugins")).unwrap().count(), 1);
    scratch.before_shell("ftp").is("deny").says("use ssh");

    let kept = "\u{feff}# Ours.\r\nformat = 1\r\n\r\n[gate]\r\nmax-blocks = 2\r\n";
    let tables = "\r\n[plugins.plaintext]\r\ntimeout = 5\r\n\r\n[settings.plaintext]\r\nreason = \"no\"\r\n";
    scratch.write("tenter.toml", format!("{kept}{tables}"));
    refused(&scratch, &["remove", "plain"], "It has: plaintext");
    refused(&scratch, &["remove", "guards"], "built in");
    scratch.tenter(&["remove", "plaintext"]).succeeds().says("timeout = 5").says("reason = \"no\"");
    assert_eq!(scratch.read("tenter.toml"), kept);
    assert!(!scratch.path("tenter.lock").exists() && !scratch.path(".tenter").exists());
    scratch.before_shell("ftp").is("pass");
}

#[test]
fn what_is_not_a_plugin_is_refused() {
    let scratch = consumer();
    refused(&scratch, &["add", "absent.wasm", "--yes"], "no such file");
    let cases = [
        (b"some text".to_vec(), "not a WebAssembly file"),
        (first()[..2000].to_vec(), "cut off"),
        (plugin("guards", "9.0.0", "telnet", ""), "reserved"),
        (plugin("../../escape", "1.0.0", "telnet", ""), "not a plugin name"),
        (
            plugin("typo", "1.0.0", "telnet", "[policy.settings.checks]\npreset = \"harsh\"\n"),
            "the policy in typo",
        ),
    ];
    for (bytes, cause) in cases {
        scratch.write("plugin.wasm", bytes);
        refused(&scratch, &["add", "plugin.wasm", "--yes"], cause);
    }
}

#[test]
fn a_required_plugin_holds_in_every_project() {
    let one = consumer();
    one.write("plugin.wasm", first());
    one.tenter(&["add", "plugin.wasm", "--user", "--yes"]).succeeds();
    assert!(!one.path("tenter.lock").exists());
    let two = beside(&one);
    two.before_shell("telnet").is("deny").says("use ssh");

    let attempts = [
        "mode = \"observe\"\n",
        "[plugins.plaintext]\nenabled = false\n",
        "[plugins.plaintext.rules]\nprobe = \"off\"\n",
        "[settings.plaintext]\ndeny-program = \"nothing\"\n",
    ];
    for config in attempts {
        two.write("tenter.toml", config);
        assert_eq!(two.before_shell("telnet").decision(), "deny", "{config}");
    }
    two.write("tenter.toml", "");
    two.write("own.wasm", second());
    two.tenter(&["add", "own.wasm", "--yes"]).succeeds().says("in place of this one");
    two.before_shell("telnet").is("deny").says("use ssh");

    refused(&one, &["remove", "plaintext"], "--user");
    one.tenter(&["remove", "plaintext", "--user"]).succeeds();
    one.before_shell("telnet").is("pass");
}

#[test]
fn a_file_that_git_ignores_is_pinned_as_a_copy() {
    let scratch = consumer();
    scratch.write(".gitignore", "dist/\n");
    scratch.write("dist/plugin.wasm", first());
    scratch.tenter(&["add", "dist/plugin.wasm", "--yes"]).succeeds().says("Commit .tenter/plugins/");
    scratch.write("dist/plugin.wasm", "the next build");
    scratch.before_shell("telnet").is("deny").says("use ssh");
}
