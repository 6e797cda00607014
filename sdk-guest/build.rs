//! `include_dir` does not notice new files, so cargo is told to watch the embedded folders.

fn main() {
    for folder in ["c", "python", "staged", "templates", "ts"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
