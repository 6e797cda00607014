//! The real registry, and a web server that can also answer badly. Both are on loopback.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::support::tools_folder;

pub const USER: &str = "ali";
pub const PASSWORD: [&str; 2] = ["open", "sesame"];

pub struct Registry {
    pub host: String,
    child: Child,
    folder: TempDir,
}

impl Registry {
    pub fn start() -> Self {
        Self::with_config(tempfile::tempdir().unwrap(), "")
    }

    /// For `USER`, with the words of `PASSWORD` joined by a hyphen.
    pub fn with_password() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("htpasswd");
        let bcrypt = ["$2b$04$", &"a".repeat(21), "emmOPvbtCdknsEoQJkOAZfqyNkWH3fVy"].concat();
        fs::write(&file, format!("{USER}:{bcrypt}\n")).unwrap();
        Self::with_config(folder, &format!("auth: {{htpasswd: {{realm: test, path: {file:?}}}}}\n"))
    }

    fn with_config(folder: TempDir, more: &str) -> Self {
        let [config, log, data] = ["config.yml", "log", "data"].map(|name| folder.path().join(name));
        let storage = format!("storage: {{filesystem: {{rootdirectory: {data:?}}}}}");
        fs::write(&config, format!("version: 0.1\nhttp: {{addr: '127.0.0.1:0'}}\n{storage}\n{more}"))
            .unwrap();
        let mut command = Command::new(tools_folder("registry").join("bin/docker-registry"));
        command
            .arg("serve")
            .arg(config)
            .env_clear()
            .stdout(Stdio::null())
            .stderr(File::create(&log).unwrap());
        let mut registry = Self { host: String::new(), child: command.spawn().unwrap(), folder };
        loop {
            let text = fs::read_to_string(&log).unwrap();
            if let Some((host, _)) =
                text.split_once("listening on ").and_then(|(_, rest)| rest.split_once('"'))
            {
                registry.host = host.into();
                return registry;
            }
            assert!(registry.child.try_wait().unwrap().is_none(), "the registry stopped: {text}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// `tail` is `:TAG` or nothing.
    pub fn source(&self, tail: &str) -> String {
        format!("oci://{}/security/plaintext{tail}", self.host)
    }

    /// Where the registry keeps these bytes.
    pub fn blob_file(&self, bytes: &[u8]) -> PathBuf {
        let hex = super::digest(bytes).replace("sha256:", "");
        self.folder.path().join(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Default)]
struct Pages {
    /// Whole HTTP answers, by path.
    answers: BTreeMap<String, Vec<u8>>,
    /// Paths under `/v2/` need this `Authorization`, and get this challenge without it.
    lock: Option<(String, String)>,
    /// Each request's target and `Authorization`.
    seen: Vec<(String, Option<String>)>,
}

pub struct Site {
    pub host: String,
    pages: Arc<Mutex<Pages>>,
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { host: listener.local_addr().unwrap().to_string(), pages: Arc::default() };
        let pages = Arc::clone(&site.pages);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                let mut headers = head.iter().filter_map(|line| line.split_once(": "));
                let sent = headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
                let reply = pages.lock().unwrap().answer(target, sent.map(|(_, value)| value));
                // A client may hang up on an answer that it refuses.
                let _ = stream.write_all(&reply);
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.host)
    }

    pub fn serve(&self, path: &str, body: &[u8]) {
        self.serve_raw(path, "200 OK", &format!("Content-Length: {}\r\n", body.len()), body);
    }

    pub fn redirect(&self, path: &str, url: &str) {
        self.serve_raw(
            path,
            "307 Temporary Redirect",
            &format!("Location: {url}\r\nContent-Length: 0\r\n"),
            b"",
        );
    }

    pub fn serve_raw(&self, path: &str, status: &str, headers: &str, body: &[u8]) {
        self.pages.lock().unwrap().answers.insert(format!("/{path}"), answer(status, headers, body));
    }

    pub fn require(&self, authorization: &str, challenge: &str) {
        self.pages.lock().unwrap().lock = Some((authorization.into(), challenge.into()));
    }

    pub fn seen(&self) -> Vec<(String, Option<String>)> {
        self.pages.lock().unwrap().seen.clone()
    }
}

impl Pages {
    fn answer(&mut self, target: &str, authorization: Option<&str>) -> Vec<u8> {
        self.seen.push((target.into(), authorization.map(String::from)));
        if let Some((needed, challenge)) = &self.lock
            && target.starts_with("/v2/")
            && authorization != Some(needed.as_str())
        {
            let headers = format!("WWW-Authenticate: {challenge}\r\nContent-Length: 0\r\n");
            return answer("401 Unauthorized", &headers, b"");
        }
        let page = self.answers.get(target.split('?').next().unwrap()).cloned();
        page.unwrap_or_else(|| answer("404 Not Found", "Content-Length: 0\r\n", b""))
    }
}

fn answer(status: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nConnection: close\r\n{headers}\r\n").as_bytes(), body].concat()
}
