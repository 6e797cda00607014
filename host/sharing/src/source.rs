//! Where a plugin comes from.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use tenter_core::error::{Context, Error, Result};
use url::Url;

use crate::oci::Reference;
use crate::web;

#[derive(Debug, Clone)]
pub enum Source {
    /// Absolute.
    File(PathBuf),
    Web(Url),
    Registry(Reference),
}

impl Source {
    /// A relative path starts at `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(Self::File(folder.join(text))) };
        match scheme.to_ascii_lowercase().as_str() {
            "oci" => Reference::parse(rest).map(Self::Registry),
            "https" | "http" => {
                let url = Url::parse(text).context("the source is not a URL")?;
                if !url.username().is_empty() || url.password().is_some() {
                    return Err(Error::new("the URL has credentials in it, and the lock would publish them")
                        .hint("Use a registry, which takes your Docker credentials."));
                }
                web::check_transport(&url, &url)?;
                Ok(Self::Web(url))
            }
            _ => Err(Error::usage(format_args!("`{scheme}://` is not a kind of source"))
                .hint("Give oci://HOST/REPOSITORY[:TAG], an https:// URL, or a path.")),
        }
    }

    pub fn is_remote(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    /// Whether both are the same place, whatever the tag.
    pub fn is_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Registry(one), Self::Registry(other)) => one.is_same_repository(other),
            (Self::Web(one), Self::Web(other)) => one == other,
            (Self::File(one), Self::File(other)) => one == other,
            _ => false,
        }
    }
}

impl Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(out, "{}", path.display()),
            Self::Web(url) => write!(out, "{url}"),
            Self::Registry(reference) => write!(out, "{reference}"),
        }
    }
}
