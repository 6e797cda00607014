//! What every end-to-end test starts from: a scratch project and home, and the real binary.

mod answer;
mod scratch;
mod tools;

pub use answer::Run;
pub use scratch::Scratch;
pub use tools::{have, repository, tools_folder};
