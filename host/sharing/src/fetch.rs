//! Getting a plugin's bytes and signatures from any kind of source. Nothing here trusts or stores them.

use tenter_core::digest::Digest;
use tenter_core::error::{Error, Result};
use tenter_core::{disk, limits};
use url::Url;

use crate::keys::PublicKey;
use crate::oci::{Client, Reference, layout};
use crate::source::Source;
use crate::web::Request;
use crate::{bundle, oci, web};

pub struct Fetched {
    pub bytes: Vec<u8>,
    pub bundles: Vec<Vec<u8>>,
    pub oci_manifest: Option<Vec<u8>>,
}

/// What the source holds now, with the signatures that could be by one of `keys`.
pub fn current(source: &Source, keys: &[PublicKey]) -> Result<Fetched> {
    let further = keys.iter().map(|key| Some(key.fingerprint()));
    let bundle_names = (!keys.is_empty()).then_some(None).into_iter().chain(further);
    let mut bundles = Vec::new();
    let (bytes, oci_manifest) = match source {
        Source::File(path) => {
            let missing =
                || Error::new("there is no such file").hint("Give a path, or an oci:// or https:// source.");
            let bytes = disk::read(path)?.ok_or_else(missing)?;
            for key in bundle_names {
                bundles.extend(disk::read(&bundle::beside(path, key))?);
            }
            (bytes, None)
        }
        Source::Web(url) => {
            let bytes = download(url)?;
            for key in bundle_names {
                bundles.extend(download_bundle(url, key)?);
            }
            (bytes, None)
        }
        Source::Registry(reference) => {
            let mut client = Client::new(reference);
            let manifest = manifest(&mut client, reference)?;
            let bytes = client.component(layout::component_of(&manifest)?.digest)?;
            if !keys.is_empty() {
                bundles = client.signatures(Digest::of(&manifest))?;
            }
            (bytes, Some(manifest))
        }
    };
    Ok(Fetched { bytes, bundles, oci_manifest })
}

/// Exactly the pinned bytes. A tag that names others is refused, unless `ignore_tag`.
pub fn pinned(source: &Source, digest: Digest, ignore_tag: bool) -> Result<Vec<u8>> {
    let Source::Registry(reference) = source else {
        let bytes = current(source, &[])?.bytes;
        let found = Digest::of(&bytes);
        if found == digest {
            return Ok(bytes);
        }
        return Err(Error::new(format_args!(
            "it has changed: its digest is {found}, and the lock pins {digest}"
        ))
        .hint("Ask its publisher why. `tenter update` reviews what is there now."));
    };
    let mut client = Client::new(reference);
    if !ignore_tag {
        let found = layout::component_of(&manifest(&mut client, reference)?)?.digest;
        if found != digest {
            let message = format!("the tag has moved: it names {found}, and the lock pins {digest}");
            return Err(Error::new(message).hint(
                "Ask its publisher why. `tenter update` reviews what is there now, \
                 and `tenter sync --ignore-tags` fetches the pinned bytes.",
            ));
        }
    }
    client.component(digest)
}

/// The highest release among a repository's tags, for a reference with no tag or with a version as its tag.
/// Any other tag is its publisher's to move, and a digest stays.
pub fn newest(source: &Source) -> Result<Source> {
    let Source::Registry(reference) = source else { return Ok(source.clone()) };
    let now = reference.tag.as_deref().map(oci::version_of);
    if reference.digest.is_some() || now == Some(None) {
        return Ok(source.clone());
    }
    let now = now.flatten();
    let tags = Client::new(reference).tags()?;
    let versions = tags.iter().filter_map(|tag| Some((oci::version_of(tag)?, tag)));
    let later = versions.filter(|(version, _)| version.pre.is_empty() && Some(version) > now.as_ref());
    match later.max() {
        Some((_, tag)) => Ok(Source::Registry(reference.with_tag(tag))),
        None if reference.tag.is_none() && !tags.is_empty() && !tags.iter().any(|tag| tag == "latest") => {
            let named: Vec<&str> =
                tags.iter().map(String::as_str).filter(|tag| !tag.starts_with("sha256-")).collect();
            Err(Error::new("no tag is a released version")
                .hint(format_args!("Name one of: {}.", named.join(", "))))
        }
        None => Ok(source.clone()),
    }
}

fn manifest(client: &mut Client, reference: &Reference) -> Result<Vec<u8>> {
    let target = reference.target();
    let missing = || Error::new(format_args!("the registry has no `{target}` in {}", reference.repository));
    client.manifest(&target)?.ok_or_else(missing)
}

fn download(url: &Url) -> Result<Vec<u8>> {
    let request = Request { limit: limits::PLUGIN_BYTES, ..Request::get(url.clone()) };
    Ok(web::send(&request, None)?.success()?.body)
}

fn download_bundle(plugin: &Url, further_key: Option<Digest>) -> Result<Option<Vec<u8>>> {
    let mut url = plugin.clone();
    url.set_path(&format!("{}{}", plugin.path(), bundle::suffix(further_key)));
    let reply = web::send(&Request::get(url), None)?;
    // Object stores answer 403 for a file that is not there.
    if matches!(reply.status.as_u16(), 403 | 404 | 410) {
        return Ok(None);
    }
    Ok(Some(reply.success()?.body))
}
