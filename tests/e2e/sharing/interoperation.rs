//! cosign and oras read what tenter writes, and tenter reads what they write.

use std::fs;

use super::servers::Registry;
use super::{BUNDLE, FILE, Publisher, add, consumer, first, pull, refused, second};
use crate::support::{Run, Scratch, have};

/// With cosign's own key, and empty lists of services so that it contacts none.
fn with_cosign() -> Publisher {
    let publisher = Publisher { scratch: Publisher::new().scratch.with_env("COSIGN_PASSWORD", "") };
    let cosign = |arguments: &[&str]| publisher.scratch.run("cosign", arguments).succeeds();
    cosign(&["signing-config", "create", "--out", "services.json"]);
    cosign(&["trusted-root", "create", "--out", "root.json"]);
    publisher
}

fn cosign_signs(scratch: &Scratch, arguments: &[&str]) {
    scratch.run("cosign", &["generate-key-pair"]).succeeds();
    let offline = ["--signing-config", "services.json", "--trusted-root", "root.json"];
    let options = [arguments, &["--yes", "--key", "cosign.key"], &offline].concat();
    scratch.run("cosign", &options).succeeds();
}

fn cosign_verifies(publisher: &Publisher) -> Run {
    let offline = ["--insecure-ignore-tlog", "--trusted-root", "root.json"];
    let arguments = ["verify-blob", FILE, "--bundle", BUNDLE, "--key", "team.pub.pem"];
    publisher.scratch.run("cosign", &[&arguments[..], &offline].concat())
}

#[test]
fn cosign_verifies_a_bundle_of_tenter() {
    if !have(&["registry"]) {
        return;
    }
    let publisher = with_cosign();
    publisher.sign(&first(), "team");
    cosign_verifies(&publisher).succeeds().says("Verified OK");
    publisher.scratch.write(FILE, second());
    cosign_verifies(&publisher).exits(1);
}

#[test]
fn tenter_accepts_cosign_sign_blob() {
    if !have(&["registry"]) {
        return;
    }
    let (publisher, user) = (with_cosign(), consumer());
    let scratch = &publisher.scratch;
    scratch.write(FILE, first());
    cosign_signs(scratch, &["sign-blob", FILE, "--bundle", BUNDLE]);
    scratch.tenter(&["plugin", "verify", FILE, "--key", "cosign.pub"]).succeeds();
    scratch.tenter(&["plugin", "verify", FILE, "--key", "team.pub.pem"]).exits(1).says("another key");
    scratch.tenter(&["plugin", "sign", FILE, "--key", "cosign.key"]).exits(1).says("cosign sign-blob");
    add(&user, &publisher.path(FILE), &publisher.path("cosign.pub"));
    user.before_shell("telnet").is("deny");
}

#[test]
fn tenter_accepts_cosign_sign_and_oras_pulls() {
    if !have(&["registry"]) {
        return;
    }
    let (registry, publisher, user, clone) = (Registry::start(), with_cosign(), consumer(), consumer());
    let (scratch, source) = (&publisher.scratch, registry.source(":1.0.0"));
    let image = source.strip_prefix("oci://").unwrap();
    publisher.publish(&first(), "team", &source);

    scratch.run("oras", &["pull", "--plain-http", image, "-o", "pulled"]).succeeds();
    assert!(fs::read(scratch.path("pulled/plaintext.wasm")).unwrap() == first());
    let manifest = scratch.run("oras", &["manifest", "fetch", "--plain-http", image]).succeeds().json();
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    scratch.run("oras", &["discover", "--plain-http", image]).succeeds().says("sigstore.bundle");

    cosign_signs(scratch, &["sign", image]);
    let key = publisher.path("cosign.pub");
    add(&user, &source, &key);
    user.before_shell("telnet").is("deny");
    pull(&user, &clone);
    clone.tenter(&["sync", "--yes", "--key", &key]).succeeds();

    // cosign signed the registry's manifest, so the lock must lead from that to these very bytes.
    let edited = user.read("tenter.lock").replace(&super::digest(&first()), &super::digest(&second()));
    clone.write("tenter.lock", edited);
    refused(&clone, &["sync", "--yes"], "the signature does not hold");

    // Neither tool's signature displaces the other's.
    publisher.publish(&first(), "team", &source);
    add(&consumer(), &source, &key);
    add(&consumer(), &source, &publisher.key("team"));
}
