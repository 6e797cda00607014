//! Keeps the agent away from the files that hold secrets.

use tenter_credentials::{SecretFile, secret_file};
use tenter_sdk::Decision;

pub fn judge(path: &str, shown: &str) -> Option<Decision> {
    let (rule, holds, instead) = match secret_file(path)? {
        SecretFile::Environment => (
            "env-file",
            "secrets, which must stay out of the conversation and unchanged",
            "Use the template, as in `cat .env.example`, and ask the user to set the real values.",
        ),
        SecretFile::PrivateKey => (
            "private-key",
            "private key material",
            "Use the public key, or give the path to the program that needs it: `ssh -i KEY HOST`.",
        ),
        SecretFile::Passwords => (
            "credential-file",
            "passwords or tokens",
            "Let the program that owns the file use it, and ask the user to change it.",
        ),
    };
    Some(Decision::deny(rule, format!("{shown} holds {holds}.")).instead(instead))
}
