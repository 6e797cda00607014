use crate::scratch::folder_with;

fn problems(files: &[(&str, &str)]) -> Vec<String> {
    super::problems(folder_with(files).path()).unwrap()
}

/// The first line of each problem, for a top crate that is this one file.
fn cycles(source: &str) -> Vec<String> {
    let problems = problems(&[("host/src/lib.rs", source)]);
    problems.iter().map(|text| text.lines().next().unwrap().replace("Modules form a cycle: ", "")).collect()
}

#[test]
fn a_clean_tree_passes() {
    let found = problems(&[
        ("host/src/lib.rs", "mod cli; mod store; pub fn main() { cli::run(); }"),
        (
            "host/src/cli.rs",
            "use glob::glob; use crate::store::{self, Key}; pub fn run() { store::open(Key); }",
        ),
        (
            "host/src/store/mod.rs",
            "mod key; mod disk; pub use key::Key; pub fn open(_: Key) { disk::read(); }",
        ),
        ("host/src/store/key.rs", "pub struct Key; #[cfg(test)] mod tests { use crate::cli::run; }"),
        ("host/src/store/disk.rs", "use super::Key; pub(super) fn read() -> Key { let open = Key; open }"),
    ]);
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_is_named_once_with_its_files() {
    let found = problems(&[
        ("host/core/Cargo.toml", ""),
        ("host/core/src/lib.rs", "mod a; mod b; mod c;"),
        ("host/core/src/a.rs", "pub struct A(Vec<crate::b::B>);"),
        ("host/core/src/b/mod.rs", "mod inner; pub use inner::B;"),
        ("host/core/src/b/inner.rs", "pub struct B; fn f() { format!(\"{}\", super::super::c::C); }"),
        ("host/core/src/c.rs", "pub const C: u8 = 0; fn f() { use crate::{a::A as Renamed}; }"),
    ]);
    let expected = [
        "Modules form a cycle: a -> b -> c -> a",
        "  host/core/src/a.rs uses `crate::b::B` of host/core/src/b/inner.rs",
        "  host/core/src/b/inner.rs uses `super::super::c::C` of host/core/src/c.rs",
        "  host/core/src/c.rs uses `crate::a::A` of host/core/src/a.rs",
    ];
    assert_eq!(found, [expected.join("\n")]);
}

#[test]
fn a_parent_and_its_child_can_form_a_cycle() {
    let parent = "pub struct Own; pub use child::run; mod child { use super::*; pub fn run(_: Own) {} }";
    assert!(cycles(&format!("mod outer {{ {parent} }}")).is_empty());
    let using_the_child = format!("mod outer {{ {parent} fn start() {{ run(Own); }} }}");
    assert_eq!(cycles(&using_the_child), ["outer -> outer::child -> outer"]);
}

#[test]
fn a_reexport_leads_to_the_defining_module() {
    let source =
        "pub use a::A; pub use b::*; mod a { pub struct A(crate::B); } mod b { pub struct B(super::A); }";
    assert_eq!(cycles(source), ["a -> b -> a"]);
}

#[test]
fn an_exported_macro_belongs_to_the_module_that_defines_it() {
    let source = "mod log { #[macro_export] macro_rules! trace { () => {} } }
        mod work { pub fn run() { crate::trace!(); } }
        fn start() { work::run(); }";
    assert!(cycles(source).is_empty());
}

#[test]
fn only_the_top_crate_and_tests_may_use_the_terminal() {
    let source = "use std::io::{self, Write};
        fn ask() { eprintln!(); writeln!(io::stdout()); command.stdin(Stdio::null()); }
        #[cfg(test)] mod tests { fn show() { println!(); } }";
    let found = problems(&[
        ("host/src/lib.rs", source),
        ("host/core/Cargo.toml", ""),
        ("host/core/src/lib.rs", source),
    ]);
    let expected = ["eprintln!", "std::io::stdout"].map(|name| {
        format!("host/core/src/lib.rs uses `{name}`, but only the top crate talks to a terminal.")
    });
    assert_eq!(found, expected);
}
