//! Tampering is refused with its cause, and changes nothing.

use serde_json::Value;

use super::servers::Site;
use super::{BUNDLE, FILE, Publisher, add, consumer, digest, first, other, plugin, pull, refused, second};

#[test]
fn only_the_signed_bytes_with_the_right_key_are_added() {
    let (site, publisher, user) = (Site::start(), Publisher::new(), consumer());
    publisher.keygen("stranger");
    let (url, key) = (site.url(FILE), publisher.key("team"));
    let signature = publisher.sign(&first(), "team");
    let of_other = publisher.sign(&other(), "team");
    let mut changed_byte = first();
    changed_byte[100] ^= 1;
    let changed_manifest =
        plugin("plaintext", "1.0.0", "telnet", "[[access]]\non = \"before-tool\"\nread = \"**\"\n");
    let mut forged: Value = serde_json::from_slice(&of_other).unwrap();
    let genuine: Value = serde_json::from_slice(&signature).unwrap();
    forged["messageSignature"]["messageDigest"] = genuine["messageSignature"]["messageDigest"].clone();

    site.serve(FILE, &first());
    refused(&user, &["add", &url, "--yes"], "must be signed");
    refused(&user, &["add", &url, "--key", &key, "--yes"], "no signature");
    let cases = [
        (changed_byte, signature.clone(), "changed after it was signed"),
        (changed_manifest, signature.clone(), "changed after it was signed"),
        (first(), of_other.clone(), "belongs to another plugin"),
        (first(), forged.to_string().into_bytes(), "not valid for the key"),
        (first(), publisher.sign(&first(), "stranger"), "by another key"),
        (first(), b"<html>".to_vec(), "not a Sigstore bundle"),
    ];
    for (bytes, bundle, cause) in cases {
        site.serve(FILE, &bytes);
        site.serve(BUNDLE, &bundle);
        refused(&user, &["add", &url, "--key", &key, "--yes"], cause);
        user.write(FILE, &bytes);
        user.write(BUNDLE, &bundle);
        refused(&user, &["add", FILE, "--key", &key, "--yes"], cause);
        refused(&user, &["plugin", "verify", FILE, "--key", &key], cause);
    }
    site.serve(FILE, &other());
    site.serve(BUNDLE, &of_other);
    refused(&user, &["add", &url, "--key", &key, "--name", "plaintext", "--yes"], "holds the plugin `other`");

    site.serve(FILE, &first());
    site.serve(BUNDLE, &signature);
    add(&user, &url, &key);
    user.before_shell("telnet").is("deny").says("use ssh");
}

#[test]
fn an_edited_lock_is_refused_by_sync_and_by_hooks() {
    let (site, publisher, user) = (Site::start(), Publisher::new(), consumer());
    publisher.keygen("stranger");
    site.serve(FILE, &first());
    site.serve(BUNDLE, &publisher.sign(&first(), "team"));
    add(&user, &site.url(FILE), &publisher.key("team"));
    let lock = user.read("tenter.lock");
    let (without_signature, _) = lock.split_once("[plugins.plaintext.signature]").unwrap();

    let cases = [
        (lock.replace(&digest(&first()), &digest(&second())), "the signature does not hold"),
        (lock.replace("\"1.0.0\"", "\"9.0.0\""), "its digest is that of plaintext 1.0.0"),
        (lock.replace("plugins.plaintext", "plugins.other"), "its digest is that of plaintext 1.0.0"),
        (lock.replace("plugins.plaintext", "plugins.guards"), "built-in"),
        (lock.replace("plugins.plaintext", "plugins.\"../../escape\""), "not a plugin name"),
        (lock.replace(&digest(&first()), "sha256:../../escape"), "not a digest"),
        (lock.replace(&site.url(FILE), "../home/plugin.wasm"), "leaves the lock's folder"),
        (
            lock.replace(&publisher.fingerprint("team"), &publisher.fingerprint("stranger")),
            "not the fingerprint",
        ),
        (without_signature.into(), "no signature for the remote plugin"),
        (lock.replace("format = 1", "format = 2"), "newer than this tenter"),
        (format!("<<<<<<< HEAD\n{lock}"), "tenter.lock:1"),
    ];
    for (edited, cause) in cases {
        user.write("tenter.lock", &edited);
        refused(&user, &["sync", "--yes"], cause);
        assert_eq!(user.before_shell("ls").decision(), "deny", "{edited}");
    }
    user.write("tenter.lock", format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    user.before_shell("ls").is("pass");

    // A whole entry, soundly signed by someone else.
    let stranger = consumer();
    site.serve(BUNDLE, &publisher.sign(&first(), "stranger"));
    add(&stranger, &site.url(FILE), &publisher.key("stranger"));
    pull(&stranger, &user);
    user.before_shell("ls").is("deny").says("a key that you have not approved");
    refused(&user, &["sync"], "--yes");
    refused(&user, &["sync", "--yes", "--key", &publisher.key("team")], "--key allows only other keys");
}

#[test]
fn a_bare_digest_must_be_accepted_by_each_user() {
    let (site, user, clone) = (Site::start(), consumer(), consumer());
    let url = site.url(FILE);
    site.serve(FILE, &first());
    refused(&user, &["add", &url, "--digest", &digest(&second()), "--yes"], "the file's digest is");
    user.tenter(&["add", &url, "--digest", &digest(&first()), "--yes"]).succeeds().says("unsigned");
    user.before_shell("telnet").is("deny").says("use ssh");

    pull(&user, &clone);
    refused(&clone, &["sync", "--yes"], "--allow-unsigned");
    site.serve(FILE, &second());
    refused(&clone, &["sync", "--yes", "--allow-unsigned"], "it has changed");
    user.tenter(&["update", "--yes"]).succeeds().says("bare digest");
    assert_eq!(user.read("tenter.lock"), clone.read("tenter.lock"));
    site.serve(FILE, &first());
    clone.tenter(&["sync", "--yes", "--allow-unsigned"]).succeeds();
    clone.before_shell("telnet").is("deny").says("use ssh");
}
