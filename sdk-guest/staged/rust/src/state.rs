//! A small private key-value store, under the `state` grant.

use serde::{Serialize, de::DeserializeOwned};

pub use crate::bindings::tenter::plugin::state::Scope;
pub use crate::host::state::{get as get_bytes, set as set_bytes};

use crate::{Result, host};

/// The value stored as JSON under `key`.
pub fn get<T: DeserializeOwned>(scope: Scope, key: &str) -> Result<Option<T>> {
    Ok(get_bytes(scope, key)?.map(|bytes| serde_json::from_slice(&bytes)).transpose()?)
}

/// Stores `value` as JSON.
pub fn set<T: Serialize>(scope: Scope, key: &str, value: &T) -> Result<()> {
    Ok(set_bytes(scope, key, Some(&serde_json::to_vec(value)?))?)
}

/// Changes a JSON value without losing a parallel hook's change. `change` may run more than once.
pub fn update<T, R>(scope: Scope, key: &str, mut change: impl FnMut(&mut T) -> R) -> Result<R>
where
    T: Serialize + DeserializeOwned + Default,
{
    loop {
        let before = get_bytes(scope, key)?;
        let mut value = before.as_deref().map(serde_json::from_slice).transpose()?.unwrap_or_default();
        let result = change(&mut value);
        if host::state::swap(scope, key, before.as_deref(), &serde_json::to_vec(&value)?)? {
            return Ok(result);
        }
    }
}
