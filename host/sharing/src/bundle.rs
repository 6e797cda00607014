//! Sigstore bundles made with a key, and the part of one that a lock keeps.
//!
//! tenter and `cosign sign-blob` sign the component's digest. `cosign sign` signs a statement that names an
//! OCI manifest, which names the component's digest.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenter_core::digest::Digest;
use tenter_core::error::{Context, Error, Result};

use crate::keys::{PrivateKey, PublicKey};
use crate::oci::layout;

pub const SUFFIX: &str = ".sigstore.json";
const STATEMENT_TYPE: &str = "application/vnd.in-toto+json";
/// Other statements, such as a scanner's report, describe a file without endorsing it.
const SIGNING_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";

/// What follows a plugin's file name in the name of its bundle, or of a further key's bundle.
pub(crate) fn suffix(further_key: Option<Digest>) -> String {
    further_key.map_or_else(|| SUFFIX.into(), |key| format!(".{}{SUFFIX}", key.short()))
}

pub fn beside(file: &Path, further_key: Option<Digest>) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(suffix(further_key));
    path.into()
}

/// The text of a bundle in which `key` signs the file with this digest.
pub fn sign(key: &PrivateKey, file: Digest) -> Result<String> {
    let bundle = json!({
        "mediaType": layout::BUNDLE,
        "verificationMaterial": {
            "publicKey": { "hint": BASE64_STANDARD.encode(key.public_key()?.fingerprint().0) },
        },
        "messageSignature": {
            "messageDigest": { "algorithm": "SHA2_256", "digest": BASE64_STANDARD.encode(file.0) },
            "signature": BASE64_STANDARD.encode(key.sign(file)?),
        },
    });
    Ok(format!("{bundle:#}\n"))
}

/// What a bundle claims. Nothing in it has been checked.
pub struct Bundle {
    key_hint: Option<Digest>,
    /// The digest that was signed: of the file, or of the envelope around `statement`.
    pub signed: Digest,
    value: Vec<u8>,
    statement: Option<Vec<u8>>,
}

impl Bundle {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let json: Value = serde_json::from_slice(bytes).context("the signature is not a Sigstore bundle")?;
        let decoded = |pointer: &str| BASE64_STANDARD.decode(json.pointer(pointer)?.as_str()?).ok();
        let digest = |pointer: &str| decoded(pointer)?.try_into().ok().map(Digest);
        let key_hint = digest("/verificationMaterial/publicKey/hint");
        let of_file = || {
            let signed = digest("/messageSignature/messageDigest/digest")?;
            Some(Self { key_hint, signed, value: decoded("/messageSignature/signature")?, statement: None })
        };
        let of_statement = || {
            let (statement, value) =
                (decoded("/dsseEnvelope/payload")?, decoded("/dsseEnvelope/signatures/0/sig")?);
            Some(Self { key_hint, signed: envelope_digest(&statement), value, statement: Some(statement) })
        };
        of_file().or_else(of_statement).ok_or_else(|| {
            Error::new("the signature is not a Sigstore bundle with a SHA-256 signature in it")
                .hint("Make one with `tenter plugin sign`, or with `cosign sign-blob --bundle` of cosign 3.")
        })
    }

    pub fn is_statement(&self) -> bool {
        self.statement.is_some()
    }
}

/// All that is needed to check a signature again offline. The strings are base64.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Signature {
    /// The fingerprint of `key`, for people who review a lock.
    pub signer: Digest,
    key: String,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    statement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    oci_manifest: Option<String>,
}

impl Signature {
    /// The signature of the first of `keys` that signed this file. Bundles that others have added are passed over.
    pub fn find(
        bundles: &[Vec<u8>],
        oci_manifest: Option<&[u8]>,
        file: Digest,
        keys: &[PublicKey],
    ) -> Result<Self> {
        let parsed: Vec<_> = bundles.iter().map(|bytes| Bundle::parse(bytes)).collect();
        let mut signs_something_else = false;
        for key in keys {
            for bundle in parsed.iter().flatten().filter(|bundle| key.signed(bundle.signed, &bundle.value)) {
                let signature = Self {
                    signer: key.fingerprint(),
                    key: key.to_base64(),
                    value: BASE64_STANDARD.encode(&bundle.value),
                    statement: bundle.statement.as_ref().map(|bytes| BASE64_STANDARD.encode(bytes)),
                    oci_manifest: oci_manifest
                        .filter(|_| bundle.is_statement())
                        .map(|bytes| BASE64_STANDARD.encode(bytes)),
                };
                if signature.check(file).is_ok() {
                    return Ok(signature);
                }
                signs_something_else = true;
            }
        }
        if signs_something_else {
            return Err(Error::new(format_args!(
                "the signature is for other content than this file ({file})"
            ))
            .hint("The file was changed after it was signed, or the signature belongs to another plugin."));
        }
        Err(why_none_holds(&parsed, keys))
    }

    pub fn key(&self) -> Result<PublicKey> {
        PublicKey::from_base64(&self.key)
    }

    pub fn check(&self, file: Digest) -> Result<()> {
        let key = self.key()?;
        if key.fingerprint() != self.signer {
            return Err(Error::new("the signer is not the fingerprint of the key"));
        }
        let decode = |text: &str| BASE64_STANDARD.decode(text).context("the signature is not base64");
        let value = decode(&self.value)?;
        let holds = match self.statement.as_deref().map(decode).transpose()? {
            None => key.signed(file, &value),
            Some(statement) => {
                let oci_manifest = self.oci_manifest.as_deref().map(decode).transpose()?;
                key.signed(envelope_digest(&statement), &value)
                    && endorses(&statement, oci_manifest.as_deref(), file)
            }
        };
        if holds {
            Ok(())
        } else {
            Err(Error::new(format_args!("the signature does not hold for the digest {file}")))
        }
    }
}

fn why_none_holds(parsed: &[Result<Bundle>], keys: &[PublicKey]) -> Error {
    let wanted: Vec<_> = keys.iter().map(PublicKey::fingerprint).collect();
    let claimed: Vec<_> = parsed.iter().flatten().filter_map(|bundle| bundle.key_hint).collect();
    let list = |keys: &[Digest]| keys.iter().map(Digest::to_string).collect::<Vec<_>>().join(" or ");
    match parsed {
        [] => Error::new("it has no signature").hint("Its publisher signs it with `tenter plugin sign`."),
        [Err(unreadable), ..] if parsed.iter().all(Result::is_err) => unreadable.clone(),
        _ if claimed.is_empty() || claimed.iter().any(|key| wanted.contains(key)) => {
            Error::new(format_args!("the signature is not valid for the key {}", list(&wanted)))
        }
        _ => Error::new(format_args!(
            "the signature is by another key: {}, not {}",
            list(&claimed),
            list(&wanted)
        ))
        .hint("If the publisher has a new key, get it from them and pass it with --key."),
    }
}

/// DSSE signs a payload together with its type and both lengths.
fn envelope_digest(statement: &[u8]) -> Digest {
    let head = format!("DSSEv1 {} {STATEMENT_TYPE} {} ", STATEMENT_TYPE.len(), statement.len());
    Digest::of([head.as_bytes(), statement].concat())
}

fn endorses(statement: &[u8], oci_manifest: Option<&[u8]>, file: Digest) -> bool {
    let statement: Value = serde_json::from_slice(statement).unwrap_or_default();
    let names = |digest: Digest| {
        let mut subjects = statement["subject"].as_array().into_iter().flatten();
        subjects.any(|subject| subject["digest"]["sha256"] == digest.hex().as_str())
    };
    let leads_to_file = |manifest: &[u8]| {
        names(Digest::of(manifest)) && layout::component_of(manifest).is_ok_and(|layer| layer.digest == file)
    };
    statement["predicateType"] == SIGNING_PREDICATE
        && (names(file) || oci_manifest.is_some_and(leads_to_file))
}
