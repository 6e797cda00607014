//! Asks deps.dev and OSV side by side, through a cache.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenter_sdk::http::{self, Request, Response};
use tenter_sdk::state::{self, Scope};
use tenter_sdk::terminal;

use crate::Settings;
use crate::package::Ecosystem;
use crate::replies::{self, Advisory, Answer, Listing, Screening};

pub const DAY: u64 = 24 * 60 * 60;

/// The most that the host takes in one call. It paces them itself, so a slow one holds up no other.
const AT_ONCE: usize = 256;

/// A batch costs a second round trip for whatever it flags, which pays only for more queries than this.
const MOST_UNBATCHED: usize = 16;

/// OSV takes 1,000, but answers only when the slowest query of a batch is done.
const BATCH_SIZE: usize = 100;

/// Part of every cache key, so that entries of another shape are never read.
const CACHE_FORMAT: u32 = 1;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const LATE: &str = "it did not answer in time";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub ecosystem: Ecosystem,
    pub text: String,
}

/// Without a version, OSV gives the advisories of every version.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    pub name: Name,
    pub version: Option<String>,
}

enum Task {
    Listing(Name),
    Advisories {
        query: Query,
        page: Option<String>,
        found: Vec<Advisory>,
    },
    /// Gives only ids, so it serves to tell which queries are worth asking in full.
    Batch(Vec<Query>),
}

impl Task {
    fn first_page(query: Query) -> Self {
        Self::Advisories { query, page: None, found: Vec::new() }
    }
}

pub struct Services<'a> {
    settings: &'a Settings,
    started: Instant,
    listings: BTreeMap<Name, Answer<Option<Listing>>>,
    advisories: BTreeMap<Query, Answer<Vec<Advisory>>>,
    malware_in_batches: BTreeMap<Query, Vec<Advisory>>,
}

impl<'a> Services<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            started: Instant::now(),
            listings: BTreeMap::new(),
            advisories: BTreeMap::new(),
            malware_in_batches: BTreeMap::new(),
        }
    }

    pub fn listing(&self, name: &Name) -> Answer<Option<&Listing>> {
        outcome("deps.dev", self.listings.get(name)).map(Option::as_ref)
    }

    pub fn advisories(&self, query: &Query) -> Answer<&[Advisory]> {
        outcome("OSV", self.advisories.get(query)).map(Vec::as_slice)
    }

    /// The malware that a batch named, for when the full advisories did not come.
    pub fn malware_in_batch(&self, query: &Query) -> &[Advisory] {
        self.malware_in_batches.get(query).map(Vec::as_slice).unwrap_or_default()
    }

    /// Gets what is not known yet: the queries first, then the names in their order. `deadline` counts from
    /// `new`.
    pub fn fetch(&mut self, names: Vec<Name>, queries: BTreeSet<Query>, deadline: Duration) {
        let mut pending = self.query_tasks(queries);
        pending.extend(self.listing_tasks(names));
        while !pending.is_empty() {
            let left = deadline.saturating_sub(self.started.elapsed());
            if left.as_millis() == 0 {
                return;
            }
            let tasks: Vec<Task> = pending.drain(..pending.len().min(AT_ONCE)).collect();
            let requests: Vec<Request> = tasks.iter().map(|task| self.request(task).timeout(left)).collect();
            for (task, response) in tasks.into_iter().zip(http::send_all(&requests)) {
                pending.extend(self.receive(task, response));
            }
        }
    }

    fn listing_tasks(&mut self, names: Vec<Name>) -> Vec<Task> {
        let mut seen = BTreeSet::new();
        let mut tasks = Vec::new();
        for name in names {
            if !seen.insert(name.clone()) || self.listings.get(&name).is_some_and(Result::is_ok) {
                continue;
            }
            match recall(&self.listing_url(&name)) {
                Some(listing) => drop(self.listings.insert(name, Ok(listing))),
                None => tasks.push(Task::Listing(name)),
            }
        }
        tasks
    }

    fn query_tasks(&mut self, queries: BTreeSet<Query>) -> Vec<Task> {
        let mut unknown = Vec::new();
        for query in queries {
            match recall(&self.query_key(&query)) {
                Some(advisories) => drop(self.advisories.insert(query, Ok(advisories))),
                None => unknown.push(query),
            }
        }
        if unknown.len() <= MOST_UNBATCHED {
            return unknown.into_iter().map(Task::first_page).collect();
        }
        unknown.chunks(BATCH_SIZE).map(|batch| Task::Batch(batch.to_vec())).collect()
    }

    fn request(&self, task: &Task) -> Request {
        match task {
            Task::Listing(name) => Request::get(self.listing_url(name)),
            Task::Advisories { query, page, .. } => {
                Request::post_json(self.osv_url("query"), &query_body(query, page.as_deref()))
            }
            Task::Batch(queries) => {
                let queries: Vec<Value> = queries.iter().map(|query| query_body(query, None)).collect();
                Request::post_json(self.osv_url("querybatch"), &json!({ "queries": queries }))
            }
        }
    }

    /// Returns the tasks that the response calls for.
    fn receive(&mut self, task: Task, response: Answer<Response>) -> Vec<Task> {
        match task {
            Task::Listing(name) => {
                let answer = response.and_then(|response| replies::listing(&response));
                remember(&self.listing_url(&name), &answer);
                self.listings.insert(name, answer);
            }
            Task::Advisories { query, mut found, .. } => {
                let Name { ecosystem, text } = &query.name;
                let answer =
                    match response.and_then(|response| replies::advisories(&response, *ecosystem, text)) {
                        Ok((advisories, page)) => {
                            found.extend(advisories);
                            if page.is_some() {
                                return vec![Task::Advisories { query, page, found }];
                            }
                            Ok(found)
                        }
                        Err(cause) => Err(cause),
                    };
                self.settle(query, answer);
            }
            Task::Batch(queries) => return self.receive_batch(queries, response),
        }
        Vec::new()
    }

    fn receive_batch(&mut self, queries: Vec<Query>, response: Answer<Response>) -> Vec<Task> {
        let Ok(screenings) = response.and_then(|response| replies::screenings(&response, queries.len()))
        else {
            // One query that OSV rejects fails its whole batch, and a mirror may not take batches at all.
            return queries.into_iter().map(Task::first_page).collect();
        };
        let mut tasks = Vec::new();
        for (query, screening) in queries.into_iter().zip(screenings) {
            match screening {
                Screening::Clean => self.settle(query, Ok(Vec::new())),
                Screening::Flagged { malware } => {
                    self.malware_in_batches.insert(query.clone(), malware);
                    tasks.push(Task::first_page(query));
                }
            }
        }
        tasks
    }

    fn settle(&mut self, query: Query, answer: Answer<Vec<Advisory>>) {
        remember(&self.query_key(&query), &answer);
        self.advisories.insert(query, answer);
    }

    fn listing_url(&self, name: &Name) -> String {
        let base = self.settings.deps_dev_url.trim_end_matches('/');
        format!(
            "{base}/v3/systems/{}/packages/{}",
            name.ecosystem.system(),
            utf8_percent_encode(&name.text, ESCAPED)
        )
    }

    fn osv_url(&self, method: &str) -> String {
        format!("{}/v1/{method}", self.settings.osv_url.trim_end_matches('/'))
    }

    fn query_key(&self, query: &Query) -> String {
        format!("{} {}", self.osv_url("query"), query_body(query, None))
    }
}

fn outcome<'a, T>(service: &str, answer: Option<&'a Answer<T>>) -> Answer<&'a T> {
    let answer = answer.map_or(Err(LATE), |answer| answer.as_ref().map_err(String::as_str));
    answer.map_err(|cause| format!("{service} could not be asked ({cause})"))
}

fn query_body(query: &Query, page: Option<&str>) -> Value {
    let mut body =
        json!({ "package": { "ecosystem": query.name.ecosystem.in_osv(), "name": query.name.text } });
    if let Some(version) = &query.version {
        // OSV writes Go's versions without their `v`.
        body["version"] = version.trim_start_matches('v').into();
    }
    if let Some(page) = page {
        body["page_token"] = page.into();
    }
    body
}

/// In seconds since 1970.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub fn cache_key(request: &str) -> String {
    format!("{CACHE_FORMAT} {request}")
}

fn recall<T: DeserializeOwned>(request: &str) -> Option<T> {
    let (saved, value): (u64, T) = state::get(Scope::Cache, &cache_key(request)).ok().flatten()?;
    now().checked_sub(saved).is_some_and(|age| age < DAY).then_some(value)
}

fn remember<T: Serialize>(request: &str, answer: &Answer<T>) {
    if let Ok(value) = answer
        && let Err(error) = state::set(Scope::Cache, &cache_key(request), &(now(), value))
    {
        terminal::log(&format!("an answer was not cached: {error}"));
    }
}
