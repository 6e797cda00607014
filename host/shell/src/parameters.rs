//! `$name` and the forms of `${name...}`.

use crate::analyser::Analyser;
use crate::expand::{Field, Fields};
use crate::globs;
use crate::state::Context;
use crate::syntax::{Expansion, Parameter};
use crate::value::{Value, is_hole, is_known};

/// Trimming tries every cut, so it is kept to text as short as a path.
const MAX_EDITED: usize = 512;

fn edit(text: &str, operator: &str, operand: &Field) -> Option<String> {
    if text.len() > MAX_EDITED || !is_known(text) {
        return None;
    }
    let literal = operand.value.known()?;
    match operator {
        "^^" | ",," if !literal.is_empty() => None,
        "^^" => Some(text.to_uppercase()),
        ",," => Some(text.to_lowercase()),
        "/" | "//" => {
            let (from, to) = literal.split_once('/').unwrap_or((literal, ""));
            let is_plain =
                !from.is_empty() && !literal.contains(['*', '?', '[', '#', '%', '&']) && !to.contains('/');
            let count = if operator == "/" { 1 } else { usize::MAX };
            (is_plain && to.len() <= MAX_EDITED).then(|| text.replacen(from, to, count))
        }
        _ => {
            let pattern = globs::pattern(&operand.pattern())?;
            let mut cuts: Vec<_> = (0..=text.len()).filter_map(|at| text.split_at_checked(at)).collect();
            if matches!(operator, "##" | "%") {
                cuts.reverse();
            }
            let kept = cuts.into_iter().find_map(|(start, end)| {
                let (removed, kept) = if operator.starts_with('#') { (start, end) } else { (end, start) };
                pattern.matches(removed).then_some(kept)
            });
            Some(kept.unwrap_or(text).to_owned())
        }
    }
}

impl Analyser<'_> {
    /// None if the value is unknown, and no values if it is unset.
    fn look_up(&self, parameter: &Parameter) -> Option<Vec<Value>> {
        let name = parameter.name.as_str();
        let (name, index) = match name.parse::<usize>() {
            Ok(position) if position > 0 => ("@", Some(position - 1)),
            _ if matches!(name, "@" | "*") => ("@", None),
            _ => match parameter.index.as_deref() {
                Some("@" | "*") => (name, None),
                index => (name, Some(index.unwrap_or("0").parse::<usize>().ok()?)),
            },
        };
        let values = self.scope.variables.get(name)?;
        Some(index.map_or_else(|| values.to_vec(), |index| values.get(index).cloned().into_iter().collect()))
    }

    pub(crate) fn parameter(
        &mut self,
        parameter: &Parameter,
        written: &Expansion,
        fields: &mut Fields,
        context: &Context,
    ) {
        let Parameter { name, index, operator, operand } = parameter;
        let values = self.look_up(parameter);
        if !self.spend(values.iter().flatten().map(Value::weight).sum()) {
            return;
        }
        let is_set = values.as_ref().and_then(|values| match values.first() {
            Some(first) if operator.starts_with(':') => first
                .text
                .chars()
                .any(|character| !is_hole(character))
                .then_some(true)
                .or(first.text.is_empty().then_some(false)),
            first => Some(first.is_some()),
        });
        let result = match (operator.trim_start_matches(':'), is_set) {
            ("", _) | ("-" | "=" | "?", Some(true)) => values,
            ("?", _) => {
                self.text(operand, context);
                values
            }
            ("+", Some(false)) => Some(Vec::new()),
            ("-", Some(false)) | ("+", Some(true)) => {
                fields.push_values(&[Value::default()], written.quoted);
                return self.expand(operand, true, fields, context);
            }
            ("=", Some(false)) => {
                let default = vec![self.text(operand, context)];
                self.scope.set(name, default.clone());
                Some(default)
            }
            ("-" | "=" | "+", None) => {
                let default = self.text(operand, context);
                let sources =
                    self.sources(&Value::join(&[values.unwrap_or_default(), vec![default]].concat(), ""));
                Some(vec![self.unknown(&written.source, &sources)])
            }
            (operator, _) => {
                let operand = self.unsplit(operand, context);
                let sources = self.sources(&Value::join(values.as_deref().unwrap_or_default(), ""));
                let edited = values.and_then(|values| {
                    let edited = |value: &Value| {
                        let affordable = self.spend(value.text.len().min(MAX_EDITED).pow(2));
                        Some(value.with_text(&affordable.then(|| edit(&value.text, operator, &operand))??))
                    };
                    values.iter().map(edited).collect::<Option<Vec<Value>>>()
                });
                edited.or_else(|| Some(vec![self.unknown(&written.source, &sources)]))
            }
        };
        let values = result.unwrap_or_else(|| vec![self.unknown(&written.source, &[])]);
        let is_list = name == "@" || index.as_deref() == Some("@");
        if is_list || values.len() == 1 || !written.quoted {
            fields.push_values(&values, written.quoted);
        } else {
            fields.push_values(&[Value::join(&values, " ")], true);
        }
    }
}
