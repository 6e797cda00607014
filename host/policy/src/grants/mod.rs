//! What a plugin may touch in each event: what it asked for, less what the config narrows.

pub(crate) mod approvals;
pub(crate) mod identity;
pub(crate) mod requests;
pub(crate) mod wording;
