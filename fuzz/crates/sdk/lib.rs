//! The SDK with two changes, so that a plugin's unchanged source can be fuzzed whole: the shell analysis is
//! the host's, and the handlers can be called from outside.

pub use tenter_sdk::*;

pub mod shell {
    use std::path::Path;

    pub use tenter_sdk::shell::*;
    use tenter_sdk::{event, testing};

    pub fn analyse(line: &str, folder: Option<&str>) -> Analysis {
        fuzz_shell::analyse(line, &Path::new(testing::PROJECT).join(folder.unwrap_or(testing::PROJECT)))
    }

    pub fn current() -> Analysis {
        analyse(&event::command_line().unwrap_or_default(), None)
    }

    pub fn commands() -> Vec<SimpleCommand> {
        current().commands
    }
}

/// Gives the plugin a public `run`, which takes a guard's name.
#[macro_export]
macro_rules! guards {
    ($($name:literal => $handler:expr),+ $(,)?) => {
        pub fn run(name: &str) -> $crate::Result<Vec<$crate::Decision>> {
            match name {
                $($name => $handler(),)+
                other => $crate::exports::unknown(other),
            }
        }
    };
}
