//! A stand-in for deps.dev and OSV on loopback, which follows their documented replies.
//!
//! A package's name says what is known about it, in every ecosystem.

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// One slip from `express`, with ten releases over two years.
pub const LONG_LIVED: &str = "expressa";
/// One slip from `express`, with ten releases in a month.
pub const PROLIFIC: &str = "expresss";

#[derive(Clone, Default)]
pub enum Mode {
    #[default]
    Working,
    /// Requests whose path starts with this get 503.
    Failing(&'static str),
    /// Requests for exactly this path get 404.
    Lacking(&'static str),
    /// Requests whose path starts with this get no answer.
    Hanging(&'static str),
    RedirectingTo(String),
}

pub struct Services {
    pub url: String,
    server: Arc<Server>,
    mode: Arc<Mutex<Mode>>,
    requests: Arc<Mutex<Vec<String>>>,
    thread: Option<JoinHandle<()>>,
}

impl Services {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr().to_ip().unwrap());
        let (mode, requests) = (Arc::new(Mutex::new(Mode::Working)), Arc::new(Mutex::new(Vec::new())));
        let shared = (Arc::clone(&server), Arc::clone(&mode), Arc::clone(&requests));
        let thread = thread::spawn(move || serve(&shared.0, &shared.1, &shared.2));
        Self { url, server, mode, requests, thread: Some(thread) }
    }

    pub fn set(&self, mode: Mode) {
        *self.mode.lock().unwrap() = mode;
    }

    /// The requests since the last call, each as its method, path and body.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut *self.requests.lock().unwrap())
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        self.server.unblock();
        self.thread.take().unwrap().join().ok();
    }
}

fn serve(server: &Server, mode: &Mutex<Mode>, requests: &Mutex<Vec<String>>) {
    let mut unanswered = Vec::new();
    for mut request in server.incoming_requests() {
        let path = request.url().to_owned();
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        requests.lock().unwrap().push(format!("{} {path} {body}", request.method()));
        let mode = mode.lock().unwrap().clone();
        let response = match mode {
            Mode::Hanging(start) if path.starts_with(start) => {
                unanswered.push(request);
                continue;
            }
            Mode::Failing(start) if path.starts_with(start) => {
                Response::from_string("").with_status_code(503)
            }
            Mode::Lacking(lacking) if path == lacking => {
                Response::from_string("404 page not found").with_status_code(404)
            }
            Mode::RedirectingTo(url) => {
                let location = Header::from_bytes("Location", format!("{url}{path}")).unwrap();
                Response::from_string("").with_status_code(307).with_header(location)
            }
            _ => {
                let (status, body) = match path.split('/').collect::<Vec<_>>().as_slice() {
                    ["", "v3", "systems", system, "packages", name] => package(system, name),
                    ["", "v1", "query"] => query(&serde_json::from_str(&body).unwrap()),
                    ["", "v1", "querybatch"] => batch(&serde_json::from_str(&body).unwrap()),
                    _ => (404, "404 page not found".to_owned()),
                };
                Response::from_string(body).with_status_code(status)
            }
        };
        request.respond(response).ok();
    }
    drop(unanswered);
}

fn package(system: &str, encoded: &str) -> (u16, String) {
    let name = encoded.replace("%2F", "/").replace("%40", "@");
    let kind = name.rsplit('/').next().unwrap();
    let known = [
        "sound",
        "malicious",
        "hijacked",
        "young",
        "abandoned",
        "leaky",
        "paged",
        "retracted",
        "create-malicious",
    ];
    let near_popular = ["expres", "requets", "tokoi", "preact", "enquirer", LONG_LIVED, PROLIFIC];
    let exists = known.contains(&kind) || near_popular.contains(&kind) || kind.starts_with("sound-");
    if !exists || !["npm", "pypi", "go", "cargo"].contains(&system) {
        return (404, "package not found".to_owned());
    }
    let days_ago =
        |days: i64| jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() - days * 86_400).unwrap();
    let version = |number: &str, days: i64| {
        let prefix = if system == "go" { "v" } else { "" };
        json!({
            "versionKey": { "system": system.to_uppercase(), "name": name, "version": format!("{prefix}{number}") },
            "publishedAt": days_ago(days).to_string(),
            "isDefault": number == "1.2.0",
            "isDeprecated": kind == "abandoned",
            "deprecatedReason": if kind == "abandoned" { "Use sound." } else { "" },
        })
    };
    let mut versions = vec![version("1.0.0", if kind == "young" { 29 } else { 30 }), version("1.2.0", 1)];
    if [LONG_LIVED, PROLIFIC].contains(&kind) {
        let days = if kind == LONG_LIVED { 730 } else { 31 };
        versions.extend((1..=8).map(|minor| version(&format!("0.{minor}.0"), days)));
    }
    (
        200,
        json!({ "packageKey": { "system": system.to_uppercase(), "name": name }, "versions": versions })
            .to_string(),
    )
}

/// The first page of each query, with nothing of an advisory but its id and date.
fn batch(request: &Value) -> (u16, String) {
    let mut results = Vec::new();
    for one in request["queries"].as_array().unwrap() {
        let (status, body) = query(one);
        if status != 200 {
            return (status, body);
        }
        let mut result: Value = serde_json::from_str(&body).unwrap();
        if one["package"]["name"] == "paged" {
            // The queries before it may have used up the page.
            result = json!({ "next_page_token": "second" });
        }
        for record in result.get_mut("vulns").and_then(Value::as_array_mut).into_iter().flatten() {
            *record = json!({ "id": record["id"], "modified": record["modified"] });
        }
        results.push(result);
    }
    (200, json!({ "results": results }).to_string())
}

fn query(query: &Value) -> (u16, String) {
    let package = &query["package"];
    if !["npm", "PyPI", "Go", "crates.io"].contains(&package["ecosystem"].as_str().unwrap()) {
        return (400, json!({ "code": 3, "message": "Invalid ecosystem." }).to_string());
    }
    let advisory = |id: &str, events: Value| {
        json!({
            "id": id, "summary": "A flaw", "modified": "2024-01-01T00:00:00Z",
            "affected": [
                { "package": { "ecosystem": package["ecosystem"], "name": "another" },
                  "ranges": [{ "type": "ECOSYSTEM", "events": [{ "introduced": "0" }, { "fixed": "1.0.1" }] }] },
                { "package": package, "ranges": [{ "type": "ECOSYSTEM", "events": events }] },
            ],
        })
    };
    let always = json!([{ "introduced": "0" }]);
    let first_only =
        json!([{ "introduced": "0" }, { "fixed": "0.9.0" }, { "introduced": "1.0.0" }, { "fixed": "1.2.0" }]);
    let may_be_first = query["version"].as_str().is_none_or(|version| version == "1.0.0");
    let kind = package["name"].as_str().unwrap().rsplit('/').next().unwrap();
    let reply = match (kind, query["page_token"].as_str()) {
        ("malicious" | "create-malicious", _) | ("paged", Some("third")) => {
            json!({ "vulns": [advisory("MAL-2025-1", always)] })
        }
        ("hijacked", _) if may_be_first => json!({ "vulns": [advisory("MAL-2025-2", first_only)] }),
        ("leaky" | "moved", _) if may_be_first => {
            let mut duplicate = advisory("PYSEC-2025-3", first_only.clone());
            duplicate["aliases"] = json!(["GHSA-aaaa-bbbb-cccc"]);
            json!({ "vulns": [advisory("GHSA-aaaa-bbbb-cccc", first_only), duplicate] })
        }
        ("retracted", _) => {
            let mut withdrawn = advisory("MAL-2025-4", always);
            withdrawn["withdrawn"] = json!("2025-01-01T00:00:00Z");
            json!({ "vulns": [withdrawn] })
        }
        ("paged", None) => {
            json!({ "vulns": [advisory("GHSA-page-one", always)], "next_page_token": "second" })
        }
        ("paged", Some("second")) => json!({ "next_page_token": "third" }),
        _ => json!({}),
    };
    (200, reply.to_string())
}
