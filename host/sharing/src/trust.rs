//! The `[trust]` table of the user's own config.

use std::path::PathBuf;

use serde::Deserialize;
use tenter_core::digest::Digest;
use tenter_core::error::{Error, Result};
use tenter_core::folders::Folders;
use tenter_core::patterns::one_or_many;

use crate::keys::PublicKey;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Trust {
    /// Files of public keys that need no approval.
    #[serde(deserialize_with = "one_or_many")]
    keys: Vec<String>,
    /// Every plugin must be signed, and by one of `keys` if there are any.
    require_signatures: bool,
    /// Fingerprints of keys and digests of plugins. One list, so that no entry can be in the wrong one.
    revoked: Vec<Digest>,
}

/// `Trust` with its keys read.
pub struct TrustRules {
    pub keys: Vec<PublicKey>,
    require_signatures: bool,
    revoked: Vec<Digest>,
    config: PathBuf,
}

impl Trust {
    pub fn files(&self, folders: &Folders) -> Vec<PathBuf> {
        self.keys.iter().map(|file| folders.named_by_user(file)).collect()
    }

    pub fn load(&self, folders: &Folders) -> Result<TrustRules> {
        let config = folders.user_config();
        let keys = PublicKey::read_all(&self.files(folders))
            .map_err(|error| error.about(format_args!("[trust] keys in {}", config.display())))?;
        Ok(TrustRules {
            keys,
            require_signatures: self.require_signatures,
            revoked: self.revoked.clone(),
            config,
        })
    }
}

impl TrustRules {
    pub fn trusts(&self, fingerprint: Digest) -> bool {
        self.keys.iter().any(|key| key.fingerprint() == fingerprint)
    }

    /// Whether a plugin with this digest and signer may be used at all.
    pub fn permit(&self, digest: Digest, signer: Option<Digest>) -> Result<()> {
        let config = self.config.display();
        let refusal = match signer {
            _ if self.revoked.contains(&digest) => format!("its digest {digest} is revoked in {config}"),
            Some(key) if self.revoked.contains(&key) => {
                format!("its signing key {key} is revoked in {config}")
            }
            Some(key) if self.require_signatures && !self.keys.is_empty() && !self.trusts(key) => {
                format!("it is signed by {key}, and {config} requires signatures by the keys that it lists")
            }
            None if self.require_signatures => format!("it is unsigned, and {config} requires signatures"),
            _ => return Ok(()),
        };
        Err(Error::new(refusal))
    }
}
