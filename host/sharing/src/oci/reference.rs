//! `HOST/REPOSITORY[:TAG][@DIGEST]`.

use std::fmt::{self, Display};

use semver::Version;
use tenter_core::digest::Digest;
use tenter_core::error::{Context, Error, Result};
use tenter_system::network;
use url::Url;

// Docker's own registry goes by three names.
pub(super) const DOCKER_HUB: &str = "docker.io";
const DOCKER_HUB_API: &str = "registry-1.docker.io";
pub(super) const DOCKER_HUB_LOGIN: &str = "https://index.docker.io/v1/";

#[derive(Debug, Clone)]
pub struct Reference {
    /// With its port, as in Docker's config.
    pub host: String,
    pub repository: String,
    pub tag: Option<String>,
    /// Of the OCI manifest. It wins over the tag.
    pub digest: Option<Digest>,
    /// The repository's place in the registry's API, ending in `/`.
    base: Url,
}

impl Reference {
    /// Without the `oci://`.
    pub fn parse(text: &str) -> Result<Self> {
        let wrong = |cause: &str| {
            Error::usage(format_args!("`{text}` is not a registry reference: {cause}"))
                .hint("Write oci://HOST/REPOSITORY, then :TAG or @sha256:DIGEST if you want one.")
        };
        let (host, rest) = text.split_once('/').ok_or_else(|| wrong("it has no repository"))?;
        let (rest, digest) = match rest.split_once('@') {
            Some((rest, digest)) => (rest, Some(digest.parse::<Digest>().map_err(|cause| wrong(&cause))?)),
            None => (rest, None),
        };
        let (repository, tag) = rest.split_once(':').map_or((rest, None), |(name, tag)| (name, Some(tag)));
        if host.is_empty() || !host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c)) {
            return Err(wrong("the host is not a name or an address"));
        }
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_part =
            |part: &str| part.starts_with(plain) && part.chars().all(|c| plain(c) || "._-".contains(c));
        if !repository.split('/').all(is_part) {
            return Err(wrong(
                "a repository has lower-case letters and digits, with `.`, `_`, `-` or `/` between",
            ));
        }
        if !tag.is_none_or(is_tag) {
            return Err(wrong("a tag has up to 128 letters, digits, `.`, `_` and `-`"));
        }

        let host = host.to_ascii_lowercase();
        let api = if host == DOCKER_HUB { DOCKER_HUB_API } else { host.as_str() };
        let at = |scheme: &str| {
            Url::parse(&format!("{scheme}://{api}/v2/{repository}/"))
                .map_err(|cause| wrong(&cause.to_string()))
        };
        let base = if network::is_loopback(&at("https")?) { at("http")? } else { at("https")? };
        Ok(Self { host, repository: repository.into(), tag: tag.map(String::from), digest, base })
    }

    #[must_use]
    pub fn with_tag(&self, tag: &str) -> Self {
        Self { tag: Some(tag.into()), digest: None, ..self.clone() }
    }

    /// What to ask the registry for.
    pub fn target(&self) -> String {
        self.digest
            .map(|digest| digest.to_string())
            .or_else(|| self.tag.clone())
            .unwrap_or_else(|| "latest".into())
    }

    pub fn is_same_repository(&self, other: &Self) -> bool {
        self.base == other.base
    }

    pub fn url(&self, path: &str) -> Result<Url> {
        self.base.join(path).context(self)
    }

    pub fn is_at(&self, url: &Url) -> bool {
        self.base.origin() == url.origin()
    }
}

impl Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "oci://{}/{}", self.host, self.repository)?;
        if let Some(tag) = &self.tag {
            write!(out, ":{tag}")?;
        }
        self.digest.map_or(Ok(()), |digest| write!(out, "@{digest}"))
    }
}

fn is_tag(tag: &str) -> bool {
    (1..=128).contains(&tag.len())
        && !tag.starts_with(['.', '-'])
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// A tag cannot hold `+`, so `_` stands for it.
pub fn tag_of(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

pub fn version_of(tag: &str) -> Option<Version> {
    Version::parse(&tag.strip_prefix('v').unwrap_or(tag).replace('_', "+")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_spoken_to_in_plain_http() {
        let base = |text: &str| Reference::parse(text).unwrap().base.to_string();
        assert_eq!(base("localhost:5000/a/b:1"), "http://localhost:5000/v2/a/b/");
        assert_eq!(base("[::1]:5000/a"), "http://[::1]:5000/v2/a/");
        assert_eq!(base("localhost.example.com/a"), "https://localhost.example.com/v2/a/");
    }

    #[test]
    fn nothing_can_leave_the_repository_path() {
        for text in
            ["host", "/a", "host/", "host/a/../b", "host/a:../b", "host/a?b", "me@host/a", "host/a@b", "h/A"]
        {
            assert!(Reference::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn versions_survive_as_tags() {
        let version = Version::parse("1.2.3-rc.1+build.5").unwrap();
        assert!(is_tag(&tag_of(&version)));
        assert_eq!(version_of(&tag_of(&version)), Some(version));
        assert_eq!(version_of("v1.2"), None);
    }
}
