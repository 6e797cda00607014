//! Follows the programs in the table to the command that they run.

use std::rc::Rc;

use super::options::{Options, listed};
use super::table::{Rest, WRAPPERS, Wrapper};
use crate::shell::Analyser;
use crate::shell::state::{Context, Scope, Stream};
use crate::shell::syntax::name_length;
use crate::shell::value::Value;

/// A wrapper's arguments, taken apart. The operands of `options` are the command.
pub(super) struct Call {
    wrapper: &'static Wrapper,
    options: Options,
    /// The operand before the command, such as a host.
    subject: Option<Value>,
    environment: Vec<Value>,
}

fn is_assignment(word: &Value) -> bool {
    let (name, rest) = word.text.split_at(name_length(&word.text));
    !name.is_empty() && rest.starts_with('=')
}

pub(super) fn recognise(program: &str, arguments: &[Value]) -> Option<Call> {
    WRAPPERS.iter().filter(|wrapper| listed(wrapper.names, program)).find_map(|wrapper| {
        let grammar = &wrapper.grammar;
        let mut options = Options::leading(arguments, grammar);
        for spellings in wrapper.path {
            options.take_operand().filter(|word| listed(spellings, &word.text))?;
            options.read_more(grammar, false);
        }
        let subject = if wrapper.operands > 0 { options.take_operand() } else { None };
        match wrapper.rest {
            Rest::After(marks)
                if let Some(at) = arguments.iter().position(|word| listed(marks, &word.text)) =>
            {
                options.operands = arguments.get(at + 1..)?.to_vec();
            }
            Rest::Nothing if program == "runuser" && options.has("u user") => {}
            Rest::Nothing => {
                options.read_more(grammar, true);
                options.operands.clear();
            }
            _ if wrapper.options_after_operands => options.read_more(grammar, false),
            _ => {}
        }
        let mut environment = Vec::new();
        if listed("env genv", program)
            && let Some(text) = options.value("S split-string")
        {
            let mut words: Vec<Value> =
                shlex::split(&text.text)?.iter().map(|word| text.with_text(word)).collect();
            words.append(&mut options.operands);
            options.operands = words;
            options.read_more(grammar, false);
        }
        if listed("env genv sudo time", program) {
            let count = options.operands.iter().take_while(|word| is_assignment(word)).count();
            environment.extend(options.operands.drain(..count));
        } else if wrapper.grammar.inverted {
            environment.extend(options.values("e env").into_iter().cloned());
        }
        if options.operands.first().is_some_and(|word| word.text == "--") {
            options.take_operand();
        }
        let is_inert = options.has(wrapper.inert) || options.has("help version");
        (!is_inert).then_some(Call { wrapper, options, subject, environment })
    })
}

impl Analyser {
    pub(super) fn wrapped(
        &mut self,
        program: &str,
        call: &Call,
        words: &[Value],
        context: &Context,
    ) -> Stream {
        let Call { wrapper, options, .. } = call;
        let mut command = options.operands.clone();
        let own = words.get(..words.len().saturating_sub(command.len()).max(1)).unwrap_or_default();
        let mut inner = self.inside(own, context);
        if let Some(entrypoint) = options.value("entrypoint").filter(|entrypoint| !entrypoint.text.is_empty())
        {
            command.insert(0, entrypoint.clone());
        }
        let mut scripts: Vec<Value> = options.values(wrapper.script).into_iter().cloned().collect();
        let joins = match program {
            "watch" => !options.has("x exec"),
            "git" => wrapper.rest == Rest::Script && command.len() == 1,
            "pnpm" => options.has("c shell-mode"),
            _ => wrapper.rest == Rest::Script,
        };
        if joins && !command.is_empty() {
            scripts.push(Value::join(&std::mem::take(&mut command), " "));
        }
        let is_idle = command.is_empty() && scripts.is_empty();
        let starts_shell =
            wrapper.starts_shell || (listed("sudo doas", program) && options.has("s i shell login"));
        let is_reported =
            wrapper.reported || is_idle || scripts.iter().any(|script| script.known().is_none());
        let index = is_reported.then(|| self.emit(words, context));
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
        let is_env = listed("env genv", program);
        if wrapper.remote || (is_env && options.has("i - ignore-environment")) {
            inner.assignments.drain(..inherited.min(inner.assignments.len()));
            self.scope.exported.clear();
        }
        if is_env {
            for name in options.values("u unset") {
                inner.assignments.retain(|(set, _)| *set != name.text);
                self.scope.exported.remove(&name.text);
            }
        }
        if wrapper.remote {
            inner.remote =
                Some(self.display(subject.as_ref().map_or(program, |subject| subject.text.as_str())));
            self.scope = Scope::new(None, "~");
        }
        let moves = match program {
            "sudo" => options.has("i login"),
            "su" | "runuser" => options.has("- l login"),
            "git" => wrapper.rest == Rest::Script,
            _ => program == "chroot",
        };
        if moves {
            self.scope.enter(None);
        }
        for folder in options.values(wrapper.folder) {
            let folder = self.folder_at(folder, inner);
            self.scope.enter(folder);
        }
    }
}
