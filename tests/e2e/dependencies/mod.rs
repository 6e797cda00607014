//! The dependency check, against a stand-in for its two services.

mod batches;
mod names;
mod services;

use tempfile::TempDir;

use crate::support::{Run, Scratch};
use services::{Mode, Services};

struct Setup {
    scratch: Scratch,
    services: Services,
    _project: TempDir,
}

fn config(services: &Services, more: &str) -> String {
    format!("[settings.dependencies]\ndeps-dev-url = \"{0}\"\nosv-url = \"{0}/\"\n{more}", services.url)
}

impl Setup {
    /// The developer's own registry settings must not count. Cargo and Yarn find them in any folder above a
    /// project, so it is outside the real home, and pip is told to read none.
    fn unapproved() -> Self {
        let project = tempfile::tempdir().unwrap();
        let mut scratch = Scratch::new().with_env("PIP_CONFIG_FILE", "/dev/null");
        scratch.project = project.path().canonicalize().unwrap();
        scratch.git(&["init", "-q"]);
        let services = Services::start();
        scratch.write("tenter.toml", config(&services, ""));
        Self { scratch, services, _project: project }
    }

    fn with(more: &str) -> Self {
        let setup = Self::unapproved();
        setup.scratch.configure(&config(&setup.services, more));
        setup
    }

    #[track_caller]
    fn sent_nothing(&self) {
        assert_eq!(self.services.take_requests(), Vec::<String>::new());
    }
}

#[track_caller]
fn shows_every_outcome(if_unlisted: &str, add: impl Fn(&Scratch, &str, &str) -> Run) {
    let Setup { scratch, services, _project } = Setup::with("");
    add(&scratch, "sound", "1.2.0").is("pass");
    assert_eq!(services.take_requests().len(), 2);
    add(&scratch, "invented", "1.2.0").is(if_unlisted).says("missing-package").says("invented");
    add(&scratch, "malicious", "1.2.0").is("deny").says("MAL-2025-1");
    add(&scratch, "young", "1.2.0").is("ask").says("first published 29 days ago");
    add(&scratch, "abandoned", "1.2.0").is("ask").says("deprecated").says("Use sound.");
    add(&scratch, "sound", "1.9.9").is("ask").says("missing-version").says("1.2.0");
    add(&scratch, "leaky", "1.0.0")
        .is("ask")
        .says("GHSA-aaaa-bbbb-cccc")
        .says("fixed in 1.2.0")
        .does_not_say("PYSEC");
    services.set(Mode::Failing("/"));
    add(&scratch, "unheard", "1.2.0").is("ask").says("503").does_not_say("does not exist");
}

#[test]
fn npm_by_command() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_shell(&format!("npm install @scope/{name}@{version}"))
    });
}

#[test]
fn npm_by_manifest() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_write("web/package.json", &format!(r#"{{"dependencies": {{"{name}": "{version}"}}}}"#))
    });
}

#[test]
fn python_by_command() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_shell(&format!("pip install {name}=={version}"))
    });
}

#[test]
fn python_by_requirements_file() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_write("requirements-dev.txt", &format!("{name}=={version}\r\n"))
    });
}

#[test]
fn python_by_pyproject() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_write("pyproject.toml", &format!("[project]\ndependencies = ['{name}=={version}']\n"))
    });
}

#[test]
fn go_by_command() {
    shows_every_outcome("ask", |scratch, name, version| {
        scratch.before_shell(&format!("go get github.com/owner/{name}@v{version}"))
    });
}

#[test]
fn go_by_manifest() {
    shows_every_outcome("ask", |scratch, name, version| {
        scratch.before_write("go.mod", &format!("module app\n\nrequire github.com/owner/{name} v{version}\n"))
    });
}

#[test]
fn cargo_by_command() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_shell(&format!("cargo add {name}@={version}"))
    });
}

#[test]
fn cargo_by_manifest() {
    shows_every_outcome("deny", |scratch, name, version| {
        scratch.before_write("Cargo.toml", &format!("[dependencies]\n{name} = \"={version}\"\n"))
    });
}

#[test]
fn every_tool_is_checked() {
    let setup = Setup::with("");
    setup.scratch.write("web/package.json", "{}");
    for line in [
        "cd web && sudo npm i -g harmless@npm:malicious",
        "pnpm add -D malicious",
        "yarn add malicious",
        "bun add malicious",
        "npx -y malicious",
        "pnpm dlx malicious",
        "bunx malicious",
        "bun create malicious app",
        "bun c malicious",
        "python3 -m pip install --upgrade Malicious",
        "uv add malicious",
        "uv pip install malicious",
        "uv run --with malicious main.py",
        "uvx malicious",
        "poetry add malicious@^1.0",
        "go install github.com/owner/malicious/cmd/tool@latest",
        "cargo install malicious",
    ] {
        setup.scratch.before_shell(line).is("deny").says("MAL-2025-1");
    }
    setup.scratch.write("deps/base.txt", "malicious\n");
    setup.scratch.write("deps/all.txt", "-r base.txt\n");
    setup.scratch.before_shell("pip install -r deps/all.txt").is("deny").says("MAL-2025-1");
    setup.scratch.before_shell("npm install $(cat names)").is("ask").says("computed-name");
}

#[test]
fn the_version_and_name_that_would_be_installed_are_judged() {
    let Setup { scratch, services, _project } = Setup::with("");
    scratch.before_shell("pip install Sound_Name").is("pass");
    assert_eq!(services.take_requests()[0], "GET /v3/systems/pypi/packages/sound-name ");
    scratch.before_shell("npm i leaky@^1.0.0 hijacked retracted").is("pass");
    scratch.before_shell("npm i leaky@~1.0.0").is("ask").says("Use version 1.2.0 or later");
    scratch.before_shell("npm i hijacked@1.0.0").is("deny").says("MAL-2025-2");
    scratch.before_shell("npm i hijacked@next").is("ask").says("Some versions");
    scratch.before_shell("npm i sound@next").is("pass").says("not checked for vulnerabilities");
    scratch.before_shell("go get github.com/owner/sound/some/package").is("pass");
    scratch.before_shell("npm i sound && npx its-program").is("pass");
    scratch.before_shell("npm i sound && npx malicious").is("deny");
}

#[test]
fn every_page_of_advisories_is_read() {
    let setup = Setup::with("");
    setup.scratch.before_shell("npm i paged").is("deny").says("MAL-2025-1");
    let requests = setup.services.take_requests();
    assert_eq!(requests.iter().filter(|request| request.starts_with("POST /v1/query")).count(), 3);
}

#[test]
fn answers_are_cached_by_endpoint_and_failures_are_not() {
    let setup = Setup::with("");
    setup.services.set(Mode::Failing("/v1"));
    setup.scratch.before_shell("npm i malicious").is("ask").says("OSV");
    setup.services.set(Mode::Working);
    setup.services.take_requests();
    setup.scratch.before_shell("npm i malicious").is("deny");
    assert_eq!(setup.services.take_requests().len(), 1);
    setup.scratch.before_shell("npm i malicious").is("deny");
    setup.sent_nothing();

    let other = Services::start();
    setup.scratch.configure(&config(&other, ""));
    setup.scratch.before_shell("npm i malicious").is("deny");
    assert_eq!(other.take_requests().len(), 2);
}

#[test]
fn malware_is_denied_while_the_other_service_hangs() {
    let setup = Setup::with("");
    setup.services.set(Mode::Hanging("/v3"));
    let answer = setup.scratch.before_shell("npm i malicious invented");
    answer.is("deny").says("MAL-2025-1").does_not_say("does not exist");
}

#[test]
fn the_config_can_relax_an_outage_or_turn_the_check_off() {
    let setup = Setup::with("[plugins.dependencies.rules]\nunverified = \"warn\"\n");
    setup.services.set(Mode::Failing("/"));
    setup.scratch.before_shell("npm i invented").is("pass").says("Could not check");
    setup.services.take_requests();
    setup.scratch.configure(&config(&setup.services, "[plugins.dependencies]\nenabled = false\n"));
    setup.scratch.before_shell("npm i malicious").is("pass");
    setup.sent_nothing();
}

#[test]
fn a_redirect_to_a_host_that_was_not_granted_is_refused() {
    let (setup, elsewhere) = (Setup::with(""), Services::start());
    setup.services.set(Mode::RedirectingTo(elsewhere.url.clone()));
    setup.scratch.before_shell("npm i sound").is("ask").says("unverified");
    assert!(!setup.services.take_requests().is_empty());
    assert_eq!(elsewhere.take_requests(), Vec::<String>::new());
}

#[test]
fn nothing_is_sent_before_approval() {
    let setup = Setup::unapproved();
    setup.scratch.before_shell("npm i sound").is("ask").says("tenter trust");
    setup.scratch.before_shell("npm install").is("pass");
    setup.sent_nothing();
}

#[test]
fn nothing_is_sent_when_registry_settings_cannot_be_read() {
    let setup = Setup::with("");
    let file = setup.scratch.outside("npmrc");
    setup.scratch.write(&file, "registry=https://private.test\n");
    setup
        .scratch
        .before_shell(&format!("npm i secret --userconfig '{}'", file.display()))
        .is("ask")
        .says("nothing was sent");
    setup.scratch.write(".cargo/config.toml", "[source.crates-io\n");
    setup.scratch.before_shell("cargo add secret").is("ask").says("config.toml is not valid TOML");
    setup.sent_nothing();
}

#[test]
fn a_call_that_adds_no_public_package_sends_nothing() {
    let setup = Setup::with("allow = [\"allowed\", \"npm:@ours/*\"]\n");
    let scratch = &setup.scratch;
    scratch.write("package.json", r#"{"workspaces": ["packages/*"], "dependencies": {"old": "1"}}"#);
    scratch.write("packages/member/package.json", r#"{"name": "member"}"#);
    scratch.write("node_modules/.bin/installed", "");
    scratch.write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n");
    scratch.write("crates/member/Cargo.toml", "[package]\nname = 'member'\n");
    for line in [
        "npm install && cargo build && echo npm install secret",
        "npm i allowed @ours/secret member old ./secret github:owner/secret && npx installed",
        "pip install allowed -e ./secret git+https://git.test/secret",
        "cargo add member && cargo add secret --git https://git.test/secret",
        "go install ./...",
    ] {
        scratch.before_shell(line).is("pass");
    }
    let manifest =
        r#"{"workspaces": ["packages/*"], "dependencies": {"old": "1", "member": "*", "a": "file:../a"}}"#;
    scratch.before_write("package.json", manifest).is("pass");
    scratch
        .before_write("Cargo.toml", "[dependencies]\nsecret = { path = 'secret', version = '1' }\n")
        .is("pass");
    setup.sent_nothing();
}

#[test]
fn names_of_private_registries_are_not_sent() {
    let mut setup = Setup::with("");
    setup.scratch.env.insert("GOPRIVATE".into(), "*.corp.test".into());
    let scratch = &setup.scratch;
    scratch.write(scratch.home.join(".npmrc"), "@corp:registry=https://private.test\n");
    scratch.write(scratch.home.join(".cargo/config.toml"), "[source.crates-io]\nreplace-with = 'corp'\n");
    scratch.write("service/pyproject.toml", "[[tool.uv.index]]\nurl = 'https://private.test'\n");
    for line in [
        "npm i @corp/secret",
        "npm_config_registry=https://private.test npm i secret",
        "pip install --extra-index-url https://private.test secret",
        "export PIP_INDEX_URL=https://private.test; pip install secret",
        "cd service && uv add secret",
        "go get git.corp.test/team/secret",
        "cargo add secret",
    ] {
        scratch.before_shell(line).is("pass");
    }
    scratch.before_write("requirements.txt", "--index-url https://private.test\nsecret\n").is("pass");
    setup.sent_nothing();

    scratch.before_shell("npm i @corp/secret invented").is("deny").says("invented");
    let requests = setup.services.take_requests().join("\n");
    assert!(requests.contains("invented") && !requests.contains("secret"), "{requests}");
}
