fn main() {
    // `include_dir` does not notice new files.
    println!("cargo::rerun-if-changed=commands");
}
