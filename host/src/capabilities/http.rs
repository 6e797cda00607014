//! HTTP to the granted hosts. Every step of a redirect is checked like the first.

use std::time::{Duration, Instant};

use url::Url;

use super::{Permissions, Sandbox, side_by_side};
use crate::grants::Capability;
use crate::wit::http::{self as wit, Request, Response};
use crate::{limits, network};

const MOST_REDIRECTS: usize = 5;
const AT_ONCE: usize = 32;

impl wit::Host for Sandbox {
    fn send(&mut self, requests: Vec<Request>) -> Vec<Result<Response, String>> {
        let (permissions, started, deadline) = (self.permissions(), Instant::now(), self.deadline);
        side_by_side(&requests, AT_ONCE, |request| {
            follow(
                request.clone(),
                deadline.min(started + Duration::from_millis(request.timeout_ms.into())),
                permissions,
            )
        })
    }
}

fn follow(mut request: Request, deadline: Instant, permissions: Permissions) -> Result<Response, String> {
    let mut url =
        Url::parse(&request.url).map_err(|error| format!("`{}` is not a URL: {error}", request.url))?;
    // The `Host` header could reach another site behind a granted address.
    request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("host"));
    for _ in 0..=MOST_REDIRECTS {
        check_host(&url, permissions)?;
        let response = exchange(&request, &url, deadline)
            .map_err(|error| format!("no answer from {}: {error}", url.authority()))?;
        let location = response.headers.iter().find(|(name, _)| name == "location");
        let Some((_, location)) = location.filter(|_| matches!(response.status, 301..=303 | 307 | 308))
        else {
            return Ok(response);
        };
        let next = url
            .join(location)
            .map_err(|error| format!("a redirect to `{location}` is not a URL: {error}"))?;
        if next.origin() != url.origin() {
            request
                .headers
                .retain(|(name, _)| !["authorization", "cookie"].contains(&name.to_lowercase().as_str()));
        }
        if response.status <= 303 && request.method != "HEAD" {
            (request.method, request.body) = ("GET".into(), Vec::new());
        }
        url = next;
    }
    Err(format!("more than {MOST_REDIRECTS} redirects from {}", request.url))
}

fn check_host(url: &Url, permissions: Permissions) -> Result<(), String> {
    let name = url.host_str().unwrap_or_default();
    let host = url.port().map_or(name.into(), |port| format!("{name}:{port}"));
    let with_port = format!("{name}:{}", url.port_or_known_default().unwrap_or_default());
    let is_it = |had: &Capability| matches!(had, Capability::Host(granted) if *granted == host || *granted == with_port);
    permissions.require(&format!("connect to {host}"), &format!("`hosts = [{host:?}]`"), is_it)?;
    match url.scheme() {
        "https" => Ok(()),
        "http" if network::is_loopback(url) => Ok(()),
        scheme => {
            Err(permissions.refuse(&format!("use {scheme} with {host}: only https, or http on loopback")))
        }
    }
}

fn exchange(request: &Request, url: &Url, deadline: Instant) -> Result<Response, ureq::Error> {
    let left =
        deadline.checked_duration_since(Instant::now()).ok_or(ureq::Error::Timeout(ureq::Timeout::Global))?;
    let agent = network::agent_for(url, left);
    let start = ureq::http::Request::builder().method(request.method.as_str()).uri(url.as_str());
    let head = request.headers.iter().fold(start, |head, (name, value)| head.header(name, value));
    let mut response = match request.body.is_empty() {
        true => agent.run(head.body(())?)?,
        false => agent.run(head.body(request.body.as_slice())?)?,
    };
    let body = response.body_mut().with_config().limit(limits::HTTP_BODY_BYTES as u64).read_to_vec()?;
    let headers = response.headers().iter();
    let headers = headers
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
    Ok(Response { status: response.status().as_u16(), headers: headers.collect(), body })
}
