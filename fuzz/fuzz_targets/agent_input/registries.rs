//! References to plugins in OCI registries. Only addresses are made here; none is contacted.

use tenter_sharing::oci::{Reference, tag_of, version_of};

pub fn read_reference(text: &str) {
    if let Some(version) = version_of(text) {
        assert_eq!(version_of(&tag_of(&version)), Some(version));
    }
    let Ok(reference) = Reference::parse(text) else { return };
    let shown = reference.to_string();
    let again = Reference::parse(&shown["oci://".len()..]).expect("what is shown can be read");
    assert!(again.is_same_repository(&reference));
    assert_eq!((&again.tag, again.digest), (&reference.tag, reference.digest));

    // No name may lead out of the repository.
    let path = format!("manifests/{}", reference.target());
    let url = reference.url(&path).expect("a reference has an address");
    assert!(reference.is_at(&url), "{url}");
    assert_eq!(url.path(), format!("/v2/{}/{path}", reference.repository));
}
