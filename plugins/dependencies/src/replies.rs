//! The replies of deps.dev and OSV, cut down to what is judged and cached.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter_sdk::http::Response;

use crate::install::{items, strings};
use crate::package::Ecosystem;

/// What a service said, or why it said nothing usable.
pub type Answer<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// In seconds since 1970.
    pub first_published: Option<u64>,
    pub last_published: Option<u64>,
    pub releases: Vec<Release>,
}

#[derive(Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_default: bool,
    /// The reason, which may be empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Advisory {
    pub id: String,
    pub aliases: Vec<String>,
    pub summary: String,
    /// The version that ends each affected range.
    pub fixed: Vec<String>,
    pub affects_every_version: bool,
}

impl Advisory {
    pub fn malware_id(&self) -> Option<&String> {
        std::iter::once(&self.id).chain(&self.aliases).find(|id| id.starts_with("MAL-"))
    }
}

/// What OSV's batch says about one query.
pub enum Screening {
    Clean,
    /// There are advisories, or more pages. Those for malware come with nothing but their id.
    Flagged {
        malware: Vec<Advisory>,
    },
}

/// deps.dev's GetPackage. None means that the package does not exist.
pub fn listing(response: &Response) -> Answer<Option<Listing>> {
    if response.status == 404 {
        // A proxy or a wrong address answers 404 as well, and knows nothing about the package.
        let body = String::from_utf8_lossy(&response.body).to_lowercase();
        if !body.trim_start().starts_with('<') && !body.contains("page not found") {
            return Ok(None);
        }
    }
    let body = object(response)?;
    if !body["versions"].is_array() && !body["packageKey"].is_object() {
        return Err("its reply does not describe a package".to_owned());
    }
    let versions = items(&body["versions"]);
    let published = |version: &Value| {
        let time = humantime::parse_rfc3339(version["publishedAt"].as_str()?).ok()?;
        Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
    };
    let release = |version: &Value| {
        Some(Release {
            version: excerpt(version["versionKey"]["version"].as_str()?),
            is_default: version["isDefault"] == true,
            deprecated: (version["isDeprecated"] == true)
                .then(|| excerpt(version["deprecatedReason"].as_str().unwrap_or_default())),
        })
    };
    Ok(Some(Listing {
        first_published: versions.iter().filter_map(published).min(),
        last_published: versions.iter().filter_map(published).max(),
        releases: versions.iter().filter_map(release).collect(),
    }))
}

/// One page of OSV's query, and the token of the next. A page may hold a token and nothing else.
pub fn advisories(
    response: &Response,
    ecosystem: Ecosystem,
    name: &str,
) -> Answer<(Vec<Advisory>, Option<String>)> {
    let body = object(response)?;
    let name = ecosystem.normalise(name);
    let mut advisories = Vec::new();
    for record in items(&body["vulns"]).iter().filter(|record| record["withdrawn"].is_null()) {
        // One record can cover several packages, each with its own fixes.
        let ours = items(&record["affected"]).iter().filter(|affected| {
            let package = &affected["package"];
            package["ecosystem"] == ecosystem.in_osv()
                && package["name"].as_str().is_some_and(|other| ecosystem.normalise(other) == name)
        });
        let ranges =
            ours.flat_map(|affected| items(&affected["ranges"])).filter(|range| range["type"] != "GIT");
        let ranges: Vec<&[Value]> = ranges.map(|range| items(&range["events"])).collect();
        advisories.push(Advisory {
            id: excerpt(record["id"].as_str().ok_or("its reply has an advisory with no id")?),
            aliases: strings(&record["aliases"]).map(|alias| excerpt(&alias)).collect(),
            summary: excerpt(record["summary"].as_str().unwrap_or_default()),
            fixed: ranges
                .iter()
                .copied()
                .flatten()
                .filter_map(|event| event["fixed"].as_str())
                .map(excerpt)
                .collect(),
            affects_every_version: ranges
                .iter()
                .any(|events| matches!(events, [only] if only["introduced"] == "0")),
        });
    }
    Ok((advisories, next_page(&body).map(str::to_owned)))
}

/// OSV's querybatch, whose results are in the order of the queries.
pub fn screenings(response: &Response, queries: usize) -> Answer<Vec<Screening>> {
    let body = object(response)?;
    let results = items(&body["results"]);
    if results.len() != queries || !results.iter().all(Value::is_object) {
        return Err("its reply does not answer each query".to_owned());
    }
    let screening = |result: &Value| {
        let records = items(&result["vulns"]);
        if records.is_empty() && next_page(result).is_none() {
            return Screening::Clean;
        }
        let ids = records.iter().filter_map(|record| record["id"].as_str());
        let advisories = ids.map(|id| Advisory { id: excerpt(id), ..Advisory::default() });
        Screening::Flagged {
            malware: advisories.filter(|advisory| advisory.malware_id().is_some()).collect(),
        }
    };
    Ok(results.iter().map(screening).collect())
}

fn next_page(result: &Value) -> Option<&str> {
    result["next_page_token"].as_str().filter(|token| !token.is_empty())
}

fn object(response: &Response) -> Answer<Value> {
    if response.status != 200 {
        return Err(format!("it answered with status {}", response.status));
    }
    response
        .json::<Value>()
        .ok()
        .filter(Value::is_object)
        .ok_or_else(|| "its reply is not a JSON object".to_owned())
}

/// A package's author writes some of this text and the agent reads it, so it is kept to one short line.
fn excerpt(text: &str) -> String {
    text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(160).collect()
}
