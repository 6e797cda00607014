//! Bad connections, token logins, kills, and the store.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::servers::{PASSWORD, Site, USER};
use super::{BUNDLE, FILE, Publisher, STORE, add, beside, consumer, digest, first, other, refused, stored};
use crate::support::Scratch;

#[test]
fn a_bad_download_is_refused() {
    let (site, publisher, user) = (Site::start(), Publisher::new(), consumer());
    let (url, key, bytes) = (site.url(FILE), publisher.key("team"), first());
    let arguments = ["add", &url, "--key", &key, "--yes"];
    site.serve(BUNDLE, &publisher.sign(&bytes, "team"));
    refused(&user, &arguments, "404");
    site.serve_raw(FILE, "200 OK", &format!("Content-Length: {}\r\n", bytes.len()), &bytes[..2000]);
    refused(&user, &arguments, "cut off");
    site.serve_raw(FILE, "200 OK", "", &bytes[..2000]);
    refused(&user, &arguments, "other content");
    site.serve_raw(FILE, "200 OK", "Content-Length: 5000000000\r\n", b"");
    refused(&user, &arguments, "larger than");
    site.serve_raw(FILE, "200 OK", "", &vec![0; 65 << 20]);
    refused(&user, &arguments, "larger than");
    site.redirect(FILE, &url);
    refused(&user, &arguments, "redirects too many times");

    // The same server, by an address that is not loopback.
    let remote = url.replace("127.0.0.1", "0.0.0.0");
    site.redirect(FILE, &remote);
    refused(&user, &arguments, "loopback only");
    refused(&user, &["add", &remote, "--key", &key, "--yes"], "loopback only");
    refused(&user, &["add", &url.replace("://", "://me@"), "--key", &key, "--yes"], "credentials");

    site.serve("moved.wasm", &bytes);
    site.redirect(FILE, "/moved.wasm");
    add(&user, &url, &key);
}

/// Hosted registries give out tokens, list referrers themselves, and keep blobs on other hosts.
#[test]
fn a_token_reaches_the_registry_and_not_its_storage() {
    let (registry, storage, publisher, user) = (Site::start(), Site::start(), Publisher::new(), consumer());
    let (bytes, bundle) = (first(), publisher.sign(&first(), "team"));
    let manifest_of = |media_type: &str, blob: &[u8]| {
        storage.serve(&digest(blob), blob);
        registry.redirect(&format!("v2/a/blobs/{}", digest(blob)), &storage.url(&digest(blob)));
        json!({ "layers": [{ "mediaType": media_type, "digest": digest(blob) }] }).to_string().into_bytes()
    };
    let bundle_type = "application/vnd.dev.sigstore.bundle.v0.3+json";
    let (manifest, referrer) = (manifest_of("application/wasm", &bytes), manifest_of(bundle_type, &bundle));
    registry.serve("v2/a/manifests/1.0.0", &manifest);
    registry.serve(&format!("v2/a/manifests/{}", digest(&referrer)), &referrer);
    let first_page = format!("v2/a/referrers/{}", digest(&manifest));
    registry.serve_raw(&first_page, "200 OK", "Link: </v2/a/more>; rel=\"next\"\r\n", b"{\"manifests\":[]}");
    let second_page = json!({ "manifests": [{ "digest": digest(&referrer), "artifactType": bundle_type }] });
    registry.serve("v2/a/more", second_page.to_string().as_bytes());
    registry.serve("token", b"{\"token\":\"ticket\"}");
    let challenge =
        format!("Bearer realm=\"{}\",service=\"test\",scope=\"repository:a:pull\"", registry.url("token"));
    registry.require("Bearer ticket", &challenge);
    let auth = BASE64_STANDARD.encode(format!("{USER}:{}", PASSWORD.join("-")));
    let config = json!({ "auths": { registry.host.as_str(): { "auth": auth } } });
    user.write(user.home.join(".docker/config.json"), config.to_string());

    add(&user, &format!("oci://{}/a:1.0.0", registry.host), &publisher.key("team"));
    let login = ("/token?service=test&scope=repository%3Aa%3Apull".to_owned(), Some(format!("Basic {auth}")));
    assert!(registry.seen().contains(&login), "{:?}", registry.seen());
    let to_storage: Vec<_> = storage.seen().into_iter().map(|(_, authorization)| authorization).collect();
    assert_eq!(to_storage, [None, None]);
}

#[test]
fn a_kill_during_add_leaves_the_old_state_or_the_new() {
    const KILLS: u32 = 16;
    let (site, publisher, user) = (Site::start(), Publisher::new(), consumer());
    let (url, key) = (site.url(FILE), publisher.key("team"));
    site.serve(FILE, &first());
    site.serve(BUNDLE, &publisher.sign(&first(), "team"));
    let undo = || {
        user.tenter(&["remove", "plaintext"]).succeeds();
        fs::remove_dir_all(user.home.join(STORE)).unwrap();
    };
    add(&user, &url, &key);
    undo();
    // The time only spreads the kills over a run. No outcome depends on it.
    let start = Instant::now();
    add(&user, &url, &key);
    let whole_run = start.elapsed();

    for kill in 1..=KILLS {
        undo();
        let mut command = user.command("tenter");
        command.args(["add", &url, "--key", &key, "--yes"]).stdin(Stdio::null()).stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        // Denser towards the end, where the writing is.
        std::thread::sleep(whole_run.mul_f64((f64::from(kill) / f64::from(KILLS)).sqrt()));
        child.kill().unwrap();
        child.wait().unwrap();

        let answer = user.before_shell("telnet");
        if user.path("tenter.lock").exists() {
            answer.is("deny").says("use ssh");
        } else {
            answer.is("pass");
        }
        add(&user, &url, &key);
    }
}

#[test]
fn prune_keeps_what_any_repository_pins() {
    // Cold, because pruning the compiled code that tests share would slow all the others.
    let (site, one) = (Site::start(), Scratch::cold());
    let two = beside(&one);
    for (scratch, bytes) in [(&one, first()), (&two, other())] {
        site.serve(FILE, &bytes);
        scratch.tenter(&["add", &site.url(FILE), "--digest", &digest(&bytes), "--yes"]).succeeds();
    }
    let code = one.home.join(".cache/tenter/code");
    let is_compiled = |bytes: &[u8]| {
        let hex = digest(bytes).replace("sha256:", "");
        fs::read_dir(&code)
            .unwrap()
            .any(|entry| entry.unwrap().file_name().to_str().unwrap().starts_with(&hex))
    };
    let stale = code.join(digest(&first()).replace("sha256:", "") + "-earlier");
    one.write(&stale, "code of an earlier engine");
    one.tenter(&["prune"]).succeeds();
    assert!(!stale.exists() && stored(&one, &other()).exists() && is_compiled(&other()));

    let lock = two.read("tenter.lock");
    two.write("tenter.lock", "<<<<<<<");
    refused(&one, &["prune"], "Nothing was deleted");
    two.write("tenter.lock", lock);
    two.tenter(&["remove", "other"]).succeeds();
    one.tenter(&["prune", "--dry-run"]).succeeds().says("Would delete");
    assert!(stored(&one, &other()).exists());
    one.tenter(&["prune"]).succeeds();
    assert!(!stored(&one, &other()).exists() && !is_compiled(&other()));
    assert!(stored(&one, &first()).exists() && is_compiled(&first()));
}
