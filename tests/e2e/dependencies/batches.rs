//! Many packages in one call.

use super::Setup;
use super::services::Mode;
use crate::support::Run;

/// Installs `sound` sound packages and the others, all pinned.
fn install(setup: &Setup, sound: usize, others: &[&str]) -> Run {
    let mut words: Vec<String> = (0..sound).map(|number| format!("sound-{number}@1.2.0")).collect();
    words.extend(others.iter().map(|name| format!("{name}@1.0.0")));
    setup.scratch.before_shell(&format!("npm i {}", words.join(" ")))
}

/// The requests since the last call: listings, batches and single queries.
fn counts(setup: &Setup) -> [usize; 3] {
    let requests = setup.services.take_requests();
    ["GET /v3/", "POST /v1/querybatch ", "POST /v1/query "]
        .map(|start| requests.iter().filter(|request| request.starts_with(start)).count())
}

#[test]
fn many_pinned_packages_take_two_requests_to_osv_and_are_cached_one_by_one() {
    let setup = Setup::with("");
    install(&setup, 150, &[]).is("pass");
    assert_eq!(counts(&setup), [150, 2, 0]);
    install(&setup, 151, &[]).is("pass");
    assert_eq!(counts(&setup), [1, 0, 1]);
}

#[test]
fn only_what_a_batch_flags_is_asked_in_full() {
    let setup = Setup::with("");
    install(&setup, 20, &["leaky", "retracted"])
        .is("ask")
        .says("Version 1.0.0 of `leaky`")
        .says("fixed in 1.2.0")
        .does_not_say("retracted")
        .does_not_say("sound-");
    assert_eq!(counts(&setup), [22, 1, 2]);
}

#[test]
fn a_result_with_only_a_page_token_is_not_clean() {
    let setup = Setup::with("");
    install(&setup, 20, &["paged"]).is("deny").says("MAL-2025-1");
    assert_eq!(counts(&setup), [21, 1, 3]);
}

#[test]
fn a_service_without_batches_is_asked_one_by_one() {
    let setup = Setup::with("");
    setup.services.set(Mode::Lacking("/v1/querybatch"));
    install(&setup, 20, &["malicious"]).is("deny").says("MAL-2025-1");
    assert_eq!(counts(&setup), [21, 1, 21]);
}

#[test]
fn an_id_from_a_batch_is_enough_to_deny_malware_but_never_to_pass() {
    let setup = Setup::with("");
    setup.services.set(Mode::Lacking("/v1/query"));
    install(&setup, 20, &["malicious", "leaky"]).is("deny").says("MAL-2025-1");
    install(&setup, 20, &["leaky"]).is("ask").says("Could not check `leaky` (npm):");
}
