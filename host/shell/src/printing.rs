//! The output of the few programs for which it follows from their arguments and input.

use std::path::Path;

use crate::analyser::Analyser;
use crate::escapes::unescape;
use crate::options::{Grammar, all_options};
use crate::paths;
use crate::state::{Context, Stream};
use crate::value::Value;

const MAX_PRINTED: usize = 32 << 20;

fn echo(arguments: &[Value]) -> String {
    let is_option = |value: &&Value| {
        value
            .text
            .strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|flag| matches!(flag, 'n' | 'e' | 'E')))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |flag: char| options.iter().any(|option| option.text.contains(flag));
    let text = Value::join(words, " ").text;
    (if has('e') { unescape(&text, true) } else { text }) + if has('n') { "" } else { "\n" }
}

pub(crate) fn printf(arguments: &[Value]) -> Option<String> {
    let mut arguments = arguments.iter().skip_while(|value| value.text == "--").peekable();
    let format = unescape(&arguments.next()?.text, false);
    let (mut printed, empty) = (String::new(), Value::default());
    // The format is used again while arguments remain.
    for round in 1_usize.. {
        let (mut characters, mut consumed) = (format.chars(), false);
        while let Some(character) = characters.next() {
            let conversion = if character == '%' { characters.next()? } else { '%' };
            if conversion == '%' {
                printed.push(character);
                continue;
            }
            consumed = true;
            let argument = arguments.next().unwrap_or(&empty);
            match conversion {
                's' | 'd' | 'i' => printed.push_str(&argument.text),
                'b' => printed.push_str(&unescape(&argument.text, true)),
                'q' => printed.push_str(&argument.quoted()),
                _ => return None,
            }
        }
        if round * format.len() > MAX_PRINTED {
            return None;
        }
        if !consumed || arguments.peek().is_none() {
            break;
        }
    }
    Some(printed)
}

impl Analyser<'_> {
    pub(crate) fn known_output(
        &mut self,
        program: &str,
        arguments: &[Value],
        context: &Context,
    ) -> Option<String> {
        let operand =
            || arguments.iter().find(|value| value.text != "--").filter(|value| !value.glob)?.known();
        match program {
            "echo" | "printf" if arguments.iter().any(|value| value.glob) => {
                let expand = |value: &Value| match &*value.matches {
                    [] => vec![value.clone()],
                    matches => matches.iter().map(|path| Value::from(path.as_str())).collect(),
                };
                let arguments: Vec<Value> = arguments.iter().flat_map(expand).collect();
                if program == "echo" { Some(echo(&arguments)) } else { printf(&arguments) }
            }
            "echo" => Some(echo(arguments)),
            "printf" => printf(arguments),
            "true" | "false" | ":" => Some(String::new()),
            "pwd" => self.scope.folder.as_ref().map(|folder| format!("{folder}\n")),
            "cat" => self.cat(arguments, context).text.as_deref().map(str::to_owned),
            "tee" => {
                let appends = arguments.iter().any(|value| matches!(value.text.as_str(), "-a" | "--append"));
                for file in arguments.iter().filter(|value| !value.text.starts_with('-')) {
                    self.write_file(file, appends, &context.input, context);
                }
                context.input.text.as_deref().map(str::to_owned)
            }
            "dirname" | "basename" if arguments.len() == 1 => {
                let path = operand()?.trim_end_matches('/');
                let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
                let part = if program == "dirname" { folder } else { name };
                Some(if part.is_empty() || path.is_empty() { "/\n".to_owned() } else { format!("{part}\n") })
            }
            "mktemp" => self.temporary_path(arguments),
            "git" if arguments.iter().map(Value::known).eq([Some("rev-parse"), Some("--show-toplevel")]) => {
                let folder = self.scope.folder.as_deref().filter(|_| context.remote.is_none())?;
                let top = self.disk.top_of_work_tree(Path::new(folder))?;
                top.to_str().map(|top| format!("{top}\n"))
            }
            _ => None,
        }
    }

    fn cat(&mut self, arguments: &[Value], context: &Context) -> Stream {
        if arguments.is_empty() {
            return context.input.clone();
        }
        let read = |file: &Value| {
            let is_input = file.text == "-" || paths::is_standard_input(&file.text);
            if is_input { context.input.clone() } else { self.read_file(file, context) }
        };
        let parts = arguments.iter().map(read).collect();
        self.concatenate(parts)
    }

    /// The random part stays as the template's `X`s: what matters is the folder that the path is in.
    fn temporary_path(&self, arguments: &[Value]) -> Option<String> {
        let options = all_options(arguments, Grammar::with_values(&["-p", "--suffix"]));
        let temp = self.scope.known("TMPDIR").unwrap_or("/tmp");
        let folder = match options.value(&["-p", "--tmpdir"]) {
            Some(folder) => Some(folder.text.as_str()),
            None => (options.has(&["-t", "--tmpdir"]) || options.operands.is_empty()).then_some(temp),
        };
        let default = format!("tmp.XXXXXX{}", self.commands.len());
        let name = options.operands.first().map_or(default.as_str(), |template| template.text.as_str());
        let suffix = options.value(&["--suffix"]).map_or(Some(""), Value::known)?;
        Some(match folder {
            Some(folder) => format!("{}/{name}{suffix}\n", folder.trim_end_matches('/')),
            None => format!("{name}{suffix}\n"),
        })
    }
}
