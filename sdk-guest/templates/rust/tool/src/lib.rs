use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter_sdk::Result;

// Each name is that of a [[tool]] in plugin.toml.
tenter_sdk::tools! { "count_words" => count_words }

// The model reads these doc comments, and the host checks its input against this type.
/// Counts the words in a text.
#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The text whose words to count.
    text: String,
}

#[derive(Serialize)]
struct Output {
    words: usize,
}

fn count_words(input: Input) -> Result<Output> {
    Ok(Output { words: input.text.split_whitespace().count() })
}

#[cfg(test)]
mod tests {
    use tenter_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn counts_words() {
        FakeHost::event("tool").install();
        assert_eq!(count_words(Input { text: "one two  three".into() }).unwrap().words, 3);
    }
}
