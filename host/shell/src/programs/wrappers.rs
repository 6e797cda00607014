//! Follows the programs in the table to the command that they run.

use std::rc::Rc;

use super::table::{self, Rest, Wrapper};
use crate::analyser::Analyser;
use crate::options::{Grammar, Options, all_options, leading_options};
use crate::state::{Context, Scope, Stream};
use crate::syntax::name_length;
use crate::value::Value;

/// A wrapper's arguments, taken apart.
pub(super) struct Call<'a> {
    wrapper: &'static Wrapper,
    options: Options<'a>,
    /// The operand before the command, such as a host.
    subject: Option<&'a Value>,
    environment: Vec<Value>,
    command: Vec<Value>,
}

/// These take a package, as in `prisma@latest`, and run its program.
const PACKAGE_RUNNERS: &[&str] = &["npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "uv", "uvx", "pipx"];

fn without_version(package: &str) -> &str {
    let name = package.split("==").next().unwrap_or(package);
    let is_a_path = name.starts_with(['.', '/']);
    name.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty() && !is_a_path).unwrap_or(name)
}

fn is_assignment(word: &Value) -> bool {
    let (name, rest) = word.text.split_at(name_length(&word.text));
    !name.is_empty() && rest.starts_with('=')
}

/// Adds the options that `words` start with, and gives the words after them.
fn read_more<'a>(options: &mut Options<'_>, words: &'a [Value], grammar: Grammar) -> &'a [Value] {
    let more = leading_options(words, grammar);
    options.flags.extend(more.flags);
    more.rest
}

/// None if the program is not a wrapper, or runs nothing with these arguments.
pub(super) fn recognise<'a>(program: &str, arguments: &'a [Value]) -> Option<Call<'a>> {
    let mut candidates = table::wrappers().filter(|wrapper| wrapper.names.contains(&program));
    candidates.find_map(|wrapper| read_call(wrapper, program, arguments))
}

fn read_call<'a>(wrapper: &'static Wrapper, program: &str, arguments: &'a [Value]) -> Option<Call<'a>> {
    let grammar = wrapper.grammar;
    let mut options = leading_options(arguments, grammar);
    let mut rest = options.rest;
    for spellings in wrapper.subcommands {
        let (subcommand, after) = rest.split_first()?;
        if !spellings.contains(&subcommand.text.as_str()) {
            return None;
        }
        rest = read_more(&mut options, after, grammar);
    }
    let subject = if wrapper.has_subject { rest.split_off_first() } else { None };
    match wrapper.rest {
        Rest::After(marks)
            if let Some(at) = arguments.iter().position(|word| marks.contains(&word.text.as_str())) =>
        {
            rest = arguments.get(at + 1..)?;
        }
        Rest::Nothing if program == "runuser" && options.has(&["-u", "--user"]) => {}
        Rest::Nothing => {
            options.flags.extend(all_options(rest, grammar).flags);
            rest = &[];
        }
        _ if wrapper.options_after_subject => rest = read_more(&mut options, rest, grammar),
        _ => {}
    }
    let mut command = rest.to_vec();
    if matches!(program, "env" | "genv")
        && let Some(text) = options.value(&["-S", "--split-string"])
    {
        let mut words: Vec<Value> =
            shlex::split(&text.text)?.iter().map(|word| text.with_text(word)).collect();
        words.append(&mut command);
        command = read_more(&mut options, &words, grammar).to_vec();
    }
    let mut environment: Vec<Value> =
        options.values(wrapper.environment_options).into_iter().cloned().collect();
    if matches!(program, "env" | "genv" | "sudo" | "time" | "cross-env" | "cross-env-shell") {
        let count = command.iter().take_while(|word| is_assignment(word)).count();
        environment.extend(command.drain(..count));
    }
    if command.first().is_some_and(|word| word.text == "--") {
        command.remove(0);
    }
    let runs_nothing = options.has(wrapper.idle_options) || options.has(&["--help", "--version"]);
    (!runs_nothing).then_some(Call { wrapper, options, subject, environment, command })
}

impl Analyser<'_> {
    pub(super) fn run_wrapper(
        &mut self,
        program: &str,
        call: &Call,
        words: &[Value],
        context: &Context,
    ) -> Stream {
        let Call { wrapper, options, .. } = call;
        let mut command = call.command.clone();
        if let Some(first) = command.first_mut().filter(|_| PACKAGE_RUNNERS.contains(&program)) {
            *first = first.with_text(without_version(&first.text));
        }
        let own = words.get(..words.len().saturating_sub(command.len()).max(1)).unwrap_or_default();
        let mut inner = self.context_inside(own, context);
        if let Some(entrypoint) =
            options.value(&["--entrypoint"]).filter(|entrypoint| !entrypoint.text.is_empty())
        {
            command.insert(0, entrypoint.clone());
        }
        let mut scripts: Vec<Value> = options.values(wrapper.script_options).into_iter().cloned().collect();
        let joins = match program {
            "watch" => !options.has(&["-x", "--exec"]),
            "git" => wrapper.rest == Rest::Script && command.len() == 1,
            "pnpm" => options.has(&["-c", "--shell-mode"]),
            _ => wrapper.rest == Rest::Script,
        };
        if joins && !command.is_empty() {
            scripts.push(Value::join(&std::mem::take(&mut command), " "));
        }
        let is_idle = command.is_empty() && scripts.is_empty();
        let starts_shell = wrapper.starts_shell
            || (matches!(program, "sudo" | "doas") && options.has(&["-s", "-i", "--shell", "--login"]));
        let is_reported =
            wrapper.reported || is_idle || scripts.iter().any(|script| script.known().is_none());
        let index = is_reported.then(|| self.add_command(words, context));
        if is_idle && !starts_shell {
            return Stream { text: None, from: index.into_iter().collect() };
        }
        for (name, text) in call.environment.iter().filter_map(|word| word.text.split_once('=')) {
            inner.assignments.push((name.to_owned(), Rc::new(text.into())));
        }
        match program {
            "command" | "builtin" => return self.run(&command, &inner),
            "time" => return self.run_in_shell(&command, &inner),
            _ => {}
        }
        let mut output = self.subshell(|this| {
            this.relocate(program, call, context.assignments.len(), &mut inner);
            if let Some(index) = index.filter(|_| is_idle) {
                return this.shell_on_input(index, &[], inner);
            }
            let mut outputs = Vec::new();
            for script in &scripts {
                if index.is_none_or(|index| this.note_script(index, script)) {
                    outputs.push(this.child_shell(script, &[], inner.clone()));
                } else {
                    outputs.push(Stream::default());
                }
            }
            if scripts.is_empty() { this.run(&command, &inner) } else { this.concatenate(outputs) }
        });
        output.from.extend(index);
        output
    }

    /// Applies what the wrapper does to the machine, the folder and the environment.
    fn relocate(&mut self, program: &str, call: &Call, inherited: usize, inner: &mut Context) {
        let Call { wrapper, options, subject, .. } = call;
        let is_env = matches!(program, "env" | "genv");
        if wrapper.remote || (is_env && options.has(&["-i", "-", "--ignore-environment"])) {
            inner.assignments.drain(..inherited.min(inner.assignments.len()));
            self.scope.exported.clear();
        }
        if is_env {
            for name in options.values(&["-u", "--unset"]) {
                inner.assignments.retain(|(set, _)| *set != name.text);
                self.scope.exported.remove(&name.text);
            }
        }
        if wrapper.remote {
            inner.remote = Some(self.display(subject.map_or(program, |subject| subject.text.as_str())));
            self.scope = Scope::new(None, "~");
        }
        let moves = match program {
            "sudo" => options.has(&["-i", "--login"]),
            "su" | "runuser" => options.has(&["-", "-l", "--login"]),
            "git" => wrapper.rest == Rest::Script,
            _ => program == "chroot",
        };
        if moves {
            self.scope.enter(None);
        }
        for folder in options.values(wrapper.folder_options) {
            let folder = self.folder_at(folder, inner);
            self.scope.enter(folder);
        }
    }
}
