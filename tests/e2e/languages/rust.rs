use super::{assert_gate_passes, begin};
use crate::support::{Scratch, have, tools_folder};

const DOUBLE: &str = "pub fn double(n: i32) -> i32 {\n    n * 2\n}\npub struct Number;\n";

fn with_test(wanted: i32) -> String {
    format!(
        "{DOUBLE}\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn doubles() {{\n        \
         assert_eq!(super::double(2), {wanted});\n    }}\n}}\n"
    )
}

/// A workspace in which `user` depends on `calc`.
fn workspace(scratch: Scratch) -> Scratch {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition.workspace = true\n");
    let root = "[workspace]\nmembers = [\"calc\", \"user\"]\nresolver = \"2\"\npackage.edition = \"2021\"\n";
    begin(
        scratch.with_rust(),
        &[
            (".gitignore", "target\nCargo.lock\n"),
            ("clippy.toml", ""),
            ("Cargo.toml", root),
            ("calc/Cargo.toml", &package("calc")),
            ("calc/src/lib.rs", "pub struct Number;\n"),
            ("user/Cargo.toml", &(package("user") + "[dependencies]\ncalc.path = \"../calc\"\n")),
            ("user/src/lib.rs", "pub use calc::Number;\n"),
        ],
    )
}

#[test]
fn only_the_edited_file_is_formatted() {
    let scratch = workspace(Scratch::initialised());
    scratch.write("calc/src/other.rs", "fn  untidy(){}\n");
    scratch.edit("calc/src/lib.rs", "mod other;\npub async fn  f(){}").is("pass").says("reformatted");
    assert_eq!(scratch.read("calc/src/lib.rs"), "mod other;\npub async fn f() {}\n");
    assert_eq!(scratch.read("calc/src/other.rs"), "fn  untidy(){}\n");

    scratch
        .edit("calc/src/lib.rs", "fn f( {")
        .is("block")
        .says("calc/src/lib.rs:1")
        .says("unclosed delimiter");
    assert_eq!(scratch.read("calc/src/lib.rs"), "fn f( {");
}

#[test]
fn the_gate_lints_and_wants_passing_tests_that_cover_the_change() {
    if !have(&["rust-coverage"]) {
        return;
    }
    let tools = tools_folder("rust-coverage").join("bin");
    let scratch = workspace(
        Scratch::initialised()
            .with_tools(&["rust-coverage"])
            .with_env("LLVM_COV", tools.join("llvm-cov"))
            .with_env("LLVM_PROFDATA", tools.join("llvm-profdata")),
    );
    scratch.write("calc/src/lib.rs", DOUBLE.replace("n * 2", "return n * 2;"));
    let answer = scratch.stop().is("block").says("calc/src/lib.rs:2").says("unneeded `return`");
    answer.says("Lines that no test runs: 1-2");
    scratch.write("calc/src/lib.rs", with_test(5));
    scratch.stop().is("block").says("calc/src/lib.rs:10").says("tests.doubles");
    scratch.write("calc/src/lib.rs", with_test(4));
    assert_gate_passes(&scratch);
}

#[test]
fn a_change_that_breaks_another_crate_is_held() {
    let scratch = workspace(Scratch::initialised());
    scratch.write("calc/src/lib.rs", "pub struct Renamed;\n");
    scratch.stop().is("block").says("user/src/lib.rs:1").says("E0432");
}

#[test]
fn a_build_folder_outside_is_writable_and_never_keeps_the_earlier_code() {
    let scratch = Scratch::initialised();
    let target = scratch.outside("target");
    let scratch = workspace(scratch.with_env("CARGO_BUILD_TARGET_DIR", &target));
    scratch.write("calc/src/lib.rs", with_test(4));
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("calc/src/lib.rs", with_test(4).replace("n * 2", "n  * 3")));
    scratch.stop().is("block").says("tests.doubles").says("not formatted").does_not_say("flaky");
    assert!(target.join("debug").exists());
    scratch.run("cargo", &["test"]).exits(101);
}
