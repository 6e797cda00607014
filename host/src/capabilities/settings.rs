//! The plugin's settings, and the environment variables that it was granted.

use super::Sandbox;
use crate::grants::Capability;
use crate::wit;

impl wit::settings::Host for Sandbox {
    fn json(&mut self) -> String {
        self.permissions().plugin.details().settings.clone()
    }

    fn variable(&mut self, name: String) -> Result<Option<String>, String> {
        let is_it = |had: &Capability| matches!(had, Capability::Variable(granted) if *granted == name);
        self.permissions().require(
            &format!("read the variable {name}"),
            &format!("`env = [{name:?}]`"),
            is_it,
        )?;
        Ok(std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()))
    }
}
