//! Names that resemble another, and Go modules that deps.dev files under another.

use super::Setup;
use super::services::{LONG_LIVED, Mode, PROLIFIC};

#[test]
fn a_name_one_slip_from_a_popular_one_asks() {
    let setup = Setup::with("");
    for (line, meant) in
        [("npm i expres", "`express`"), ("uv add requets", "`requests`"), ("cargo add tokoi", "`tokio`")]
    {
        setup.scratch.before_shell(line).is("ask").says("look-alike-package").says(meant);
    }
    setup.scratch.before_shell("npm i lodahs").is("deny").says("missing-package").says("`lodash`");
}

#[test]
fn known_and_long_lived_neighbours_pass() {
    let setup = Setup::with("");
    setup.scratch.before_shell(&format!("npm i preact enquirer {LONG_LIVED}")).is("pass");
    setup.scratch.before_shell(&format!("npm i {PROLIFIC}")).is("ask").says("look-alike-package");
}

#[test]
fn a_look_alike_asks_only_until_the_project_has_it() {
    let setup = Setup::with("");
    let manifest = |version: &str| format!(r#"{{"dependencies": {{"expres": "{version}"}}}}"#);
    setup.scratch.before_write("package.json", &manifest("1.0.0")).is("ask").says("look-alike-package");
    setup.scratch.write("package.json", manifest("1.0.0"));
    setup.scratch.before_write("package.json", &manifest("1.2.0")).is("pass");
    setup.scratch.write("Cargo.lock", "[[package]]\nname = \"tokoi\"\n");
    setup.scratch.before_shell("cargo add tokoi").is("pass");
}

#[test]
fn a_look_alike_asks_during_an_outage() {
    let setup = Setup::with("[plugins.dependencies.rules]\nunverified = \"warn\"\n");
    setup.services.set(Mode::Failing("/"));
    setup.scratch.before_shell("npm i expres").is("ask").says("look-alike-package");
}

#[test]
fn an_unlisted_go_module_asks_unless_the_project_has_downloaded_it() {
    let setup = Setup::with("");
    let get = |version: &str| setup.scratch.before_shell(&format!("go get github.com/owner/moved@{version}"));
    get("v1.2.0").is("ask").says("missing-package").says("moved to another path");
    setup.scratch.write("go.sum", "github.com/owner/moved v0.9.0/go.mod h1:AAAA\n");
    get("v1.2.0").is("pass");
    get("v1.0.0").is("ask").says("GHSA-aaaa-bbbb-cccc").does_not_say("missing-package");
    get("latest").is("pass").says("not checked for vulnerabilities");
}
