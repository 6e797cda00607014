//! HTTP to the granted hosts.

use std::time::Duration;

pub use crate::bindings::tenter::plugin::http::{Request, Response};
pub use crate::host::http::send as send_all;

impl Request {
    /// A GET that may take five seconds.
    pub fn get(url: impl Into<String>) -> Self {
        Self {
            method: "GET".into(),
            url: url.into(),
            headers: Vec::new(),
            body: Vec::new(),
            timeout_ms: 5000,
        }
    }

    /// A POST of JSON that may take five seconds.
    pub fn post_json(url: impl Into<String>, body: &serde_json::Value) -> Self {
        let headers = vec![("content-type".into(), "application/json".into())];
        Self { method: "POST".into(), headers, body: body.to_string().into_bytes(), ..Self::get(url) }
    }

    /// Gives up after this long.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_ms: u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX), ..self }
    }

    /// Sends it. Any status is a response; an error means that there was none.
    pub fn send(self) -> crate::Result<Response> {
        Ok(send_all(&[self]).pop().ok_or("the host gave no result")??)
    }
}

impl Response {
    /// The body, read as JSON.
    pub fn json<T: serde::de::DeserializeOwned>(&self) -> crate::Result<T> {
        Ok(serde_json::from_slice(&self.body)?)
    }
}
