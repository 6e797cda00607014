//! The usual test command of each build system.

use super::{Found, Place};
use crate::folders::{matching, parent, text_of, within};

/// Files that make a subfolder a project of its own.
pub(super) const MARKERS: [&str; 16] = [
    "package.json",
    "pyproject.toml",
    "manage.py",
    "go.mod",
    "Cargo.toml",
    "CMakeLists.txt",
    "meson.build",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    "mix.exs",
    "Package.swift",
    "build.zig",
    "pubspec.yaml",
];

pub(super) fn find(place: &Place) -> Vec<Found> {
    let test = |line: &[&str], source: &str| Found::new("test", line, source);
    let simple = |file: &str, line: &[&str], like: &'static str| {
        place.has(file).then(|| test(line, file).like(like, &[]))
    };
    let wrapped = |wrapper: &'static str, program: &'static str| {
        if place.has(wrapper.trim_start_matches("./")) { wrapper } else { program }
    };
    let gradle = place.first(&["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"]);
    let found = [
        python(place),
        place
            .has("go.mod")
            .then(|| test(&["go", "test", "./..."], "go.mod").like("go-test", &["go.test", "go.build"])),
        place.has("Cargo.toml").then(|| {
            test(&["cargo", "test", "--workspace"], "Cargo.toml")
                .like("cargo-test", &["rust.test", "rust.doctest"])
        }),
        simple("pom.xml", &[wrapped("./mvnw", "mvn"), "--batch-mode", "--fail-at-end", "test"], "maven"),
        // A daemon would outlive the check, and could not be shown the project as it was.
        gradle.and_then(|file| {
            simple(
                file,
                &[wrapped("./gradlew", "gradle"), "--no-daemon", "--continue", "--console=plain", "test"],
                "gradle",
            )
        }),
        meson(place),
        ruby(place),
        php(place),
        place
            .first(&["*.sln", "*.slnx", "*.csproj"])
            .and_then(|file| simple(file, &["dotnet", "test", "--disable-build-servers"], "dotnet")),
        simple("mix.exs", &["mix", "test"], "elixir"),
        simple("Package.swift", &["swift", "test"], "swift"),
        simple("build.zig", &["zig", "build", "test"], "zig"),
        place.has("pubspec.yaml").then(|| {
            test(
                &[if place.text("pubspec.yaml").contains("flutter:") { "flutter" } else { "dart" }, "test"],
                "pubspec.yaml",
            )
        }),
        place.has("t/*.t").then(|| test(&["prove", "--lib", "--recurse", "t"], "t/")),
    ];
    found.into_iter().flatten().collect()
}

fn python(place: &Place) -> Option<Found> {
    let says = |file: &&str, words: &[&str]| words.iter().any(|word| place.text(file).contains(word));
    let mut configs = ["pyproject.toml", "setup.cfg", "tox.ini"].into_iter();
    let pytest = place.first(&["pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"]);
    let pytest = pytest.or_else(|| {
        configs
            .find(|file| says(file, &["[tool.pytest", "[tool:pytest]", "[pytest]", "\"pytest", "\npytest"]))
    });
    let tox = ["tox.ini", "tox.toml", "pyproject.toml"]
        .into_iter()
        .find(|file| says(file, &["[testenv]", "env_run_base]"]));
    // tox builds an environment of its own, which is slow, and worth it only where the project has none.
    let has_environment =
        [".venv", "venv", "uv.lock", "poetry.lock"].iter().any(|name| place.has_at_or_above(name));
    let by_poetry = place.has("poetry.lock") && !place.has(".venv");
    let test = |words: &[&str], source: &str, like: &'static str| {
        let launcher: &[&str] = if by_poetry { &["poetry", "run"] } else { &[] };
        let like = if by_poetry {
            if like == "pytest" { "pytest-standalone" } else { "python-managed" }
        } else {
            like
        };
        Some(Found::new("test", &[launcher, words].concat(), source).like(like, &["python.test"]))
    };
    match (pytest, tox) {
        (Some(file), tox) if tox.is_none() || has_environment => {
            test(&["python3", "-m", "pytest"], file, "pytest")
        }
        (None, _) if place.has("manage.py") => {
            test(&["python3", "manage.py", "test", "--noinput"], "manage.py", "django-test")
        }
        (_, Some(file)) => test(&["tox", "-e", "py"], file, "python-managed"),
        _ => None,
    }
}

/// The folder that is configured already, else `build` if git ignores that, else a new one for each run.
fn build_folder(place: &Place, marker: &str) -> String {
    let configured = matching(place.folder, &format!("*/{marker}")).into_iter().next();
    let is_ignored =
        || text_of(".gitignore").lines().any(|line| line.trim_matches(['/', '*', ' ']) == "build");
    let own = configured.map(|file| within(place.folder, parent(&file)).to_owned());
    own.and_then(|folder| Some(shlex::try_quote(&folder).ok()?.into_owned()))
        .unwrap_or_else(|| if is_ignored() { "build" } else { "'{out}'" }.into())
}

pub(super) fn ctest(place: &Place) -> Option<Found> {
    let text = Some(place.text("CMakeLists.txt").to_lowercase()).filter(|text| !text.is_empty())?;
    let build = build_folder(place, "CMakeCache.txt");
    let has_tests = ["enable_testing", "include(ctest", "add_test"].iter().any(|word| text.contains(word));
    let tests =
        if has_tests { format!(" && ctest --test-dir {build} --output-on-failure") } else { String::new() };
    let line = format!("cmake -B {build} && cmake --build {build}{tests}");
    Some(
        Found::new(if has_tests { "test" } else { "build" }, &["sh", "-c", &line], "CMakeLists.txt")
            .like("cmake", &[]),
    )
    .filter(|_| has_tests || !place.has("Makefile"))
}

fn meson(place: &Place) -> Option<Found> {
    let build = place.has("meson.build").then(|| build_folder(place, "meson-info"))?;
    let line = format!("meson setup {build} && meson test -C {build} --print-errorlogs");
    Some(Found::new("test", &["sh", "-c", &line], "meson.build")).filter(|_| !place.has("CMakeLists.txt"))
}

fn ruby(place: &Place) -> Option<Found> {
    let launcher: &[&str] = if place.has("Gemfile") { &["bundle", "exec"] } else { &[] };
    let (words, source): (&[&str], _) = match () {
        () if place.has(".rspec") || place.has("spec/spec_helper.rb") => (&["rspec"], "spec/"),
        () if place.has("bin/rails") => (&["rails", "test"], "bin/rails"),
        () if place.text("Rakefile").contains("TestTask") => (&["rake", "test"], "Rakefile"),
        () => return None,
    };
    Some(Found::new("test", &[launcher, words].concat(), source).like("ruby", &[]))
}

fn php(place: &Place) -> Option<Found> {
    let manifest: serde_json::Value = serde_json::from_str(&place.text("composer.json")).unwrap_or_default();
    let found = match place.first(&["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]) {
        _ if !manifest["scripts"]["test"].is_null() => {
            Found::new("test", &["composer", "run-script", "test"], "composer.json")
        }
        config => Found::new("test", &["phpunit"], config?),
    };
    Some(found.like("php", &[]))
}
