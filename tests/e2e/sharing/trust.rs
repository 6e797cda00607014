//! The `[trust]` table of the user's own config.

use super::servers::Site;
use super::{BUNDLE, FILE, Publisher, USER_CONFIG, add, beside, consumer, digest, first, pull, refused};
use crate::support::Scratch;

fn signed_site(publisher: &Publisher) -> Site {
    let site = Site::start();
    site.serve(FILE, &first());
    site.serve(BUNDLE, &publisher.sign(&first(), "team"));
    site
}

fn trust(scratch: &Scratch, table: &str) {
    scratch.write(scratch.home.join(USER_CONFIG), format!("[trust]\n{table}\n"));
}

#[test]
fn a_trusted_key_needs_no_option_and_no_approval() {
    let (publisher, one) = (Publisher::new(), consumer());
    let site = signed_site(&publisher);
    let key_file = one.home.join(".config/tenter/team.pem");
    one.write(&key_file, publisher.scratch.read("team.pub.pem"));
    trust(&one, "keys = [\"team.pem\"]");
    one.tenter(&["add", &site.url(FILE), "--yes"]).succeeds().says(&publisher.fingerprint("team"));
    let two = beside(&one);
    pull(&one, &two);
    two.before_shell("telnet").is("deny").says("use ssh");

    publisher.keygen("next");
    one.write(&key_file, publisher.scratch.read("next.pub.pem"));
    two.before_shell("ls").is("deny").says("a key that you have not approved");
}

#[test]
fn a_repository_cannot_add_trusted_keys() {
    let (publisher, user) = (Publisher::new(), consumer());
    let site = signed_site(&publisher);
    user.write("tenter.toml", format!("[trust]\nkeys = [{:?}]\n", publisher.key("team")));
    refused(&user, &["add", &site.url(FILE), "--yes"], "tenter.toml");
    user.before_shell("ls").is("deny").says("trust");
}

#[test]
fn revoking_stops_a_plugin_that_is_already_installed() {
    let (publisher, user) = (Publisher::new(), consumer());
    let (site, key) = (signed_site(&publisher), publisher.key("team"));
    add(&user, &site.url(FILE), &key);
    for revoked in [publisher.fingerprint("team"), digest(&first())] {
        trust(&user, "");
        user.before_shell("ls").is("pass");
        trust(&user, &format!("keys = [{key:?}]\nrevoked = [{revoked:?}]"));
        let cause = format!("{revoked} is revoked");
        user.before_shell("ls").is("deny").says(&cause);
        refused(&user, &["sync", "--yes"], &cause);
        refused(&beside(&user), &["add", &site.url(FILE), "--key", &key, "--yes"], &cause);
        refused(&user, &["plugin", "verify", &publisher.path(FILE), "--key", &key], &cause);
    }
    user.tenter(&["remove", "plaintext"]).succeeds();
    user.before_shell("ls").is("pass");
}

#[test]
fn signatures_can_be_required() {
    let (publisher, user) = (Publisher::new(), consumer());
    let (site, key) = (signed_site(&publisher), publisher.key("team"));
    let url = site.url(FILE);
    user.write(FILE, first());
    user.tenter(&["add", FILE, "--yes"]).succeeds();

    trust(&user, "require-signatures = true");
    user.before_shell("ls").is("deny").says("requires signatures");
    refused(&user, &["add", FILE, "--yes"], "requires signatures");
    refused(&user, &["add", &url, "--digest", &digest(&first()), "--yes"], "requires signatures");

    publisher.keygen("company");
    trust(&user, &format!("require-signatures = true\nkeys = [{:?}]", publisher.key("company")));
    refused(&user, &["add", &url, "--key", &key, "--accept", "signer"], "by the keys that it lists");
    trust(&user, &format!("require-signatures = true\nkeys = [{key:?}]"));
    user.tenter(&["add", &url, "--accept", "signer"]).succeeds();
    user.before_shell("ls").is("pass");
}
