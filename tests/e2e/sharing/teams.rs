//! From a publisher's home folder to a team's repositories, through a real registry.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::servers::{PASSWORD, Registry, USER};
use super::{
    FILE, Publisher, add, beside, consumer, digest, first, other, pull, refused, second, stored, wider,
};
use crate::support::{Scratch, have};

#[test]
fn two_repositories_add_sync_enforce_and_update() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, one) = (Registry::start(), Publisher::new(), consumer());
    let (source, key) = (registry.source(":1.0.0"), publisher.key("team"));
    publisher.publish(&first(), "team", &registry.source("")).says(&source);

    one.before_shell("telnet").is("pass");
    refused(&one, &["add", &source, "--key", &key], "--yes").says(&publisher.fingerprint("team"));
    add(&one, &source, &key).says("plaintext 1.0.0");
    let lock = one.read("tenter.lock");
    for pinned in ["1.0.0".into(), digest(&first()), publisher.fingerprint("team")] {
        assert!(lock.contains(&pinned), "{pinned} is not in {lock}");
    }
    one.before_shell("telnet").is("deny").says("use ssh");

    // The store is shared, but a key's approval is not.
    let two = beside(&one);
    pull(&one, &two);
    two.before_shell("ls").is("deny").says("tenter sync");
    refused(&two, &["sync"], "--yes");
    two.tenter(&["sync", "--yes"]).succeeds().says("in the store");
    two.before_shell("telnet").is("deny").says("use ssh");
    two.before_shell("ls").is("pass");
    assert_eq!(two.read("tenter.lock"), lock);

    one.tenter(&["update"]).succeeds().says("up to date");
    publisher.publish(&second(), "team", &registry.source(""));
    one.tenter(&["update", "--dry-run"]).succeeds().says("1.0.0 -> 1.1.0");
    assert_eq!(one.read("tenter.lock"), lock);
    one.tenter(&["update"]).exits(1).says("+ default deny-program = \"ftp\"").says("--yes");
    one.tenter(&["update", "--yes"]).succeeds().says("1.0.0 -> 1.1.0").says("no new capabilities");
    one.before_shell("ftp").is("deny");
    two.before_shell("ftp").is("pass");
    pull(&one, &two);
    two.tenter(&["sync", "--yes"]).succeeds();
    two.before_shell("ftp").is("deny");
    two.before_shell("telnet").is("pass");
}

#[test]
fn a_fresh_clone_is_guarded_but_not_stuck_and_later_works_offline() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, author, clone) = (Registry::start(), Publisher::new(), consumer(), consumer());
    publisher.publish(&first(), "team", &registry.source(""));
    add(&author, &registry.source(""), &publisher.key("team")).says(":1.0.0");
    pull(&author, &clone);

    clone.start_session().says("plaintext").says("tenter sync");
    clone.before_shell("telnet").is("deny").says("tenter sync");
    clone.before_write("notes.txt", "").is("deny").says("tenter sync");
    clone.before("Read", json!({ "file_path": clone.path("tenter.toml") })).is("pass");
    clone.before_shell("tenter sync").is("ask");
    clone.before_shell("tenter sync && telnet").is("deny");
    refused(&clone, &["sync", "--yes", "--offline"], "not in the store");

    clone.tenter(&["sync", "--yes"]).succeeds().says("[1/1] plaintext 1.0.0: downloaded");
    clone.before_shell("telnet").is("deny").says("use ssh");

    fs::write(stored(&clone, &first()), b"damaged").unwrap();
    clone.before_shell("ls").is("deny").says("tenter sync");
    clone.tenter(&["sync", "--yes"]).succeeds().says("downloaded");

    drop(registry);
    let offline = beside(&clone);
    pull(&author, &offline);
    offline.tenter(&["sync", "--yes"]).succeeds();
    offline.before_shell("telnet").is("deny").says("use ssh");
}

#[test]
fn a_registry_with_a_password_takes_docker_credentials() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, user) = (Registry::with_password(), Publisher::new(), consumer());
    let (source, key) = (registry.source(":1.0.0"), publisher.key("team"));
    let config = |password: &str| {
        let auth = BASE64_STANDARD.encode(format!("{USER}:{password}"));
        json!({ "auths": { registry.host.as_str(): { "auth": auth } } }).to_string()
    };
    let log_in = |scratch: &Scratch, password: &str| {
        scratch.write(scratch.home.join(".docker/config.json"), config(password));
    };
    let password = PASSWORD.join("-");

    publisher.sign(&first(), "team");
    publisher.scratch.tenter(&["plugin", "publish", FILE, &source]).exits(1).says("docker login");
    log_in(&publisher.scratch, &password);
    publisher.publish(&first(), "team", &source);

    refused(&user, &["add", &source, "--key", &key, "--yes"], "wants a login");
    log_in(&user, "mistaken");
    refused(&user, &["add", &source, "--key", &key, "--yes"], "refused your Docker credentials");
    let folder = user.outside("docker");
    user.write(folder.join("config.json"), config(&password));
    let user = user.with_env("DOCKER_CONFIG", folder);
    add(&user, &source, &key).does_not_say(&password);
    user.before_shell("telnet").is("deny");
}

#[test]
fn risky_updates_need_more_than_yes() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, user) = (Registry::start(), Publisher::new(), consumer());
    for release in [first(), second(), wider()] {
        publisher.publish(&release, "team", &registry.source(""));
    }
    let key = publisher.key("team");
    add(&user, &registry.source(":1.1.0"), &key);

    refused(&user, &["update", "plaintext", "--to", "1.0.0", "--yes"], "a lower version");
    refused(&user, &["add", &registry.source(":1.0.0"), "--key", &key, "--yes"], "a lower version");
    user.tenter(&["update", "plaintext", "--to", "1.0.0", "--accept", "downgrade"]).succeeds();
    user.before_shell("telnet").is("deny");

    refused(&user, &["update", "--yes"], "wider capabilities").says("1.0.0 -> 2.0.0").says("DEPLOY_TARGET");
    refused(&user, &["update", "--accept", "signer"], "--accept wider");
    user.tenter(&["update", "--accept", "wider"]).succeeds();
    user.before_shell("rsh").is("deny");
}

#[test]
fn keys_rotate_with_an_overlap() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, early, late) = (Registry::start(), Publisher::new(), consumer(), consumer());
    publisher.keygen("next");
    let (source, old, new) = (registry.source(""), publisher.key("team"), publisher.key("next"));
    publisher.publish(&first(), "team", &source);
    add(&early, &source, &old);
    add(&late, &source, &old);

    publisher.sign(&second(), "team");
    publisher.scratch.tenter(&["plugin", "sign", FILE, "--key", "next.pem", "--add"]).succeeds();
    publisher.scratch.tenter(&["plugin", "publish", FILE, &source]).succeeds().says("2 signatures");
    late.tenter(&["update", "--yes"]).succeeds();
    assert!(late.read("tenter.lock").contains(&publisher.fingerprint("team")));
    refused(&early, &["update", "plaintext", "--key", &new, "--yes"], "another signer");
    early.tenter(&["update", "plaintext", "--key", &new, "--accept", "signer"]).succeeds();
    assert!(early.read("tenter.lock").contains(&publisher.fingerprint("next")));

    let trust = format!("[trust]\nkeys = [{new:?}]\nrevoked = [{:?}]\n", publisher.fingerprint("team"));
    for user in [&early, &late] {
        user.write(user.home.join(super::USER_CONFIG), &trust);
    }
    early.before_shell("ls").is("pass");
    late.before_shell("ls").is("deny").says("revoked").says("tenter update");
    late.tenter(&["update", "--accept", "signer"]).succeeds();
    late.before_shell("ls").is("pass");
    late.before_shell("ftp").is("deny").says("use ssh");
}

#[test]
fn the_registry_is_not_trusted() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, user, clone) = (Registry::start(), Publisher::new(), consumer(), consumer());
    let (source, key) = (registry.source(":stable"), publisher.key("team"));
    publisher.scratch.write(FILE, first());
    publisher.scratch.tenter(&["plugin", "publish", FILE, &source]).exits(1).says("no signature");
    publisher.scratch.tenter(&["plugin", "publish", FILE, &source, "--unsigned"]).succeeds();
    refused(&user, &["add", &source, "--key", &key, "--yes"], "no signature");
    refused(&user, &["add", &registry.source(":absent"), "--key", &key, "--yes"], "has no `absent`");
    publisher.publish(&first(), "team", &source);
    add(&user, &source, &key);
    pull(&user, &clone);

    publisher.publish(&other(), "team", &source).says("has moved");
    refused(&user, &["update", "--yes"], "holds the plugin `other`, not `plaintext`");
    refused(&user, &["add", &source, "--key", &key, "--yes"], "holds the plugin `other`, not `plaintext`");
    refused(&clone, &["sync", "--yes"], "the tag has moved");

    let mut changed = first();
    changed[100] ^= 1;
    fs::write(registry.blob_file(&first()), changed).unwrap();
    refused(&clone, &["sync", "--yes", "--ignore-tags"], "does not have the digest");
    fs::write(registry.blob_file(&first()), first()).unwrap();
    clone.tenter(&["sync", "--yes", "--ignore-tags"]).succeeds();
    clone.before_shell("telnet").is("deny").says("use ssh");
}
