//! A new plugin's folder, from the templates that are embedded in this binary.
//!
//! A scaffold is `templates/shared/KIND`, then `templates/LANG/common`, then `templates/LANG/KIND`, with `{{name}}`
//! replaced in each file's text, and that language's SDK copied as it is to `sdk/`. A later file replaces an earlier
//! one. A final `.in` is taken off a file's name, and `gitignore` becomes `.gitignore`, because `cargo package`
//! would otherwise act on such files. host/assets/sdk holds links to the templates and the SDKs in sdk-guest.
