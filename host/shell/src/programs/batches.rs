//! Programs that run a command on many items: `find`, `fd`, `xargs` and `parallel`.

use std::collections::HashSet;

use crate::analyser::{Analyser, MAX_WORK};
use crate::escapes::unescape;
use crate::options::{Grammar, Options, all_options, leading_options};
use crate::paths;
use crate::state::{Context, Stream};
use crate::value::Value;

/// With more runs than this, items that are paths or numbers are judged in one run. Any other always gets its own.
const MAX_RUNS: usize = 64;

const XARGS: Grammar = Grammar::with_values(&[
    "-a",
    "-d",
    "-E",
    "-I",
    "-J",
    "-L",
    "-n",
    "-P",
    "-R",
    "-s",
    "-S",
    "--arg-file",
    "--delimiter",
    "--max-args",
    "--max-procs",
    "--max-chars",
    "--process-slot-var",
])
.with_attached_values(&["-e", "-i", "-l"]);
const PARALLEL: Grammar = Grammar::with_values(&[
    "-a",
    "-C",
    "-d",
    "-E",
    "-I",
    "-j",
    "-L",
    "-n",
    "-N",
    "-P",
    "-S",
    "--arg-file",
    "--colsep",
    "--delimiter",
    "--jobs",
    "--max-args",
    "--max-procs",
    "--sshlogin",
    "--joblog",
    "--results",
    "--halt",
    "--timeout",
    "--delay",
    "--retries",
    "--tagstring",
    "--workdir",
    "--env",
    "--tmpdir",
    "--block",
    "--load",
    "--memfree",
    "-D",
    "-J",
    "-s",
    "--max-chars",
    "--max-replace-args",
    "--profile",
    "--nice",
    "--sshloginfile",
    "--slf",
    "--sshdelay",
    "--return",
    "--trc",
    "--basefile",
    "--bf",
    "--wd",
    "--work-dir",
    "--tempdir",
    "--halt-on-error",
    "--result",
    "--res",
    "--tag-string",
    "--col-sep",
    "--header",
    "--trim",
    "--rpl",
    "--arg-sep",
    "--arg-file-sep",
    "--recstart",
    "--recend",
    "--block-size",
    "--id",
    "--semaphorename",
]);
const FD: Grammar = Grammar::with_values(&[
    "-c",
    "-d",
    "-e",
    "-E",
    "-j",
    "-o",
    "-S",
    "-t",
    "--color",
    "--max-depth",
    "--min-depth",
    "--exact-depth",
    "--extension",
    "--exclude",
    "--threads",
    "--owner",
    "--size",
    "--type",
    "--changed-within",
    "--changed-before",
    "--search-path",
    "--base-directory",
    "--ignore-file",
    "--max-results",
    "--and",
    "-C",
    "--maxdepth",
    "--mindepth",
    "--newer",
    "--older",
    "--changed-after",
    "--change-newer-than",
    "--change-older-than",
    "--batch-size",
    "--path-separator",
    "--format",
    "--ignore-contain",
    "--max-buffer-time",
]);
/// The options of `find` that come before its start paths.
const FIND_LEADING: &[&str] = &["-H", "-L", "-P", "-E", "-X", "-x", "-s", "-D", "--"];
/// The next word is text, even if it looks like an action.
const FIND_WITH_TEXT: &[&str] = &["-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-printf"];
/// The actions of `find` that run a command.
const FIND_ACTIONS: &[&str] = &["-exec", "-execdir", "-ok", "-okdir"];
/// The flags of `fd` that can share a word with its `-x`, as in `-Hx`.
const FD_FLAG_LETTERS: &[char] = &['H', 'I', 'u', 'i', 's', 'g', 'F', 'a', 'L', 'p'];
/// What `fd` and `parallel` replace with a part of the item's path.
const PLACEHOLDERS: &[&str] = &["{/.}", "{//}", "{/}", "{.}"];

impl Analyser<'_> {
    /// Puts each item in the place of `marker`. A word without it stays one word.
    fn fill(&mut self, command: &[Value], marker: &str, items: &[Value]) -> Vec<Value> {
        let mut filled = Vec::new();
        for word in command {
            let count = if marker.is_empty() { 0 } else { word.text.matches(marker).count() };
            if count == 0 {
                filled.push(word.clone());
                continue;
            }
            for item in items {
                if !self.spend(word.weight() + count.saturating_mul(item.weight()).min(MAX_WORK)) {
                    return filled;
                }
                let whole = word.text == marker;
                filled.push(if whole {
                    item.clone()
                } else {
                    word.with_text(&word.text.replace(marker, &item.text))
                });
            }
        }
        filled
    }

    fn run_in_subshell(&mut self, command: &[Value], inner: &Context, output: &mut Stream) {
        output.from.extend(self.subshell(|this| this.run(command, inner)).from);
    }

    /// One unknown path under each start path. Where the command runs in the folder of what was found,
    /// the paths are made absolute, since that folder is unknown.
    fn found_under(&mut self, starts: &[Value], absolute: bool) -> Vec<Value> {
        let (name, here) = (self.unknown("{}", &[]).text, [Value::from(".")]);
        let under = |start: &Value| {
            let resolved = paths::resolve(self.scope.folder.as_deref(), &start.text).filter(|_| absolute);
            let folder = resolved.as_deref().unwrap_or(&start.text).trim_end_matches('/');
            Value { glob: start.glob, ..start.with_text(&format!("{folder}/{name}")) }
        };
        let starts = if starts.is_empty() { here.as_slice() } else { starts };
        starts.iter().map(under).collect()
    }

    pub(super) fn find(&mut self, words: &[Value], context: &Context) -> Stream {
        let mut rest = words.get(1..).unwrap_or_default();
        while let [option, after @ ..] = rest
            && (FIND_LEADING.contains(&option.text.as_str()) || option.text.starts_with("-O"))
        {
            rest = after.get(usize::from(option.text == "-D")..).unwrap_or_default();
        }
        let is_start =
            |word: &&Value| !word.text.starts_with('-') && !matches!(word.text.as_str(), "(" | "!");
        let (starts, mut rest) = rest.split_at(rest.iter().take_while(is_start).count());
        let mut output = Stream::default();
        while let [action, after @ ..] = rest
            && self.spend(0)
        {
            rest = after;
            if FIND_WITH_TEXT.contains(&action.text.as_str()) {
                rest = after.get(1..).unwrap_or_default();
            } else if FIND_ACTIONS.contains(&action.text.as_str()) {
                let mut previous = "";
                let ends = after.iter().position(|word| {
                    let follows_marker = std::mem::replace(&mut previous, &word.text) == "{}";
                    word.text == ";" || (word.text == "+" && follows_marker)
                });
                let inner =
                    self.context_inside(words.get(..words.len() - after.len()).unwrap_or_default(), context);
                let (command, after) = after.split_at(ends.unwrap_or(after.len()));
                let moves = action.text.ends_with("dir");
                let items = self.found_under(starts, moves);
                let together = after.first().is_some_and(|end| end.text == "+");
                let outer = self.scope.clone();
                if moves {
                    self.scope.enter(None);
                }
                for items in items.chunks(if together { items.len().max(1) } else { 1 }) {
                    let filled = self.fill(command, "{}", items);
                    self.run_in_subshell(&filled, &inner, &mut output);
                }
                (self.scope, rest) = (outer, after);
            }
        }
        output
    }

    pub(super) fn fd(&mut self, words: &[Value], context: &Context) -> Stream {
        let mut output = Stream::default();
        let runs = |word: &Value| {
            let cluster = word.text.strip_prefix('-').and_then(|letters| letters.strip_suffix(['x', 'X']));
            matches!(word.text.as_str(), "--exec" | "--exec-batch")
                || cluster
                    .is_some_and(|letters| letters.chars().all(|letter| FD_FLAG_LETTERS.contains(&letter)))
        };
        let Some(at) = words.iter().position(runs) else { return output };
        let (own, rest) = words.split_at(at + 1);
        let (command, later) = rest.split_at(rest.iter().take_while(|word| word.text != ";").count());
        let arguments = [own.get(1..at).unwrap_or_default(), later.get(1..).unwrap_or_default()].concat();
        let options = all_options(&arguments, FD);
        let given = options.values(&["--search-path", "-C", "--base-directory"]);
        let starts: Vec<Value> = options.operands.iter().copied().skip(1).chain(given).cloned().collect();
        let (items, inner) = (self.found_under(&starts, false), self.context_inside(own, context));
        let mut command = command.to_vec();
        for word in &mut command {
            word.text = PLACEHOLDERS.iter().fold(word.text.clone(), |text, form| text.replace(*form, "{}"));
        }
        if !command.iter().any(|word| word.text.contains("{}")) {
            command.push("{}".into());
        }
        let filled = self.fill(&command, "{}", &items);
        self.run_in_subshell(&filled, &inner, &mut output);
        output
    }

    /// The items on standard input, if they are known.
    fn items(&self, options: &Options, by_line: bool, context: &Context) -> Option<Vec<Value>> {
        let text = context.input.text.as_deref().filter(|_| !options.has(&["-a", "--arg-file"]))?;
        let delimiter = match options.value(&["-d", "--delimiter"]) {
            Some(delimiter) => unescape(&delimiter.text, false).chars().next(),
            None => options.has(&["-0", "--null"]).then_some('\0'),
        };
        let items: Vec<Value> = match delimiter {
            Some(delimiter) => text.split_terminator(delimiter).map(Value::from).collect(),
            None if by_line => {
                text.lines().map(str::trim_start).filter(|line| !line.is_empty()).map(Value::from).collect()
            }
            // To xargs, `#` does not start a comment.
            None if text.contains('#') => text.split_whitespace().map(Value::from).collect(),
            None => shlex::split(text)?.into_iter().map(Value::from).collect(),
        };
        Some(items.into_iter().map(|item| Value { sources: context.input.from.clone(), ..item }).collect())
    }

    /// Unknown items become one unknown value, and so do very many paths or numbers.
    fn items_to_run(&mut self, items: Option<Vec<Value>>, context: &Context) -> Vec<Value> {
        let Some(items) = items else { return vec![self.unknown("{}", &context.input.from)] };
        if items.len() <= MAX_RUNS {
            return items;
        }
        let matched: HashSet<&String> = self.globs.values().flat_map(|paths| paths.iter()).collect();
        let is_plain = |item: &Value| {
            matched.contains(&item.text) || item.text.bytes().all(|byte| byte.is_ascii_digit())
        };
        let (plain, mut others): (Vec<Value>, Vec<Value>) = items.into_iter().partition(is_plain);
        if !plain.is_empty() {
            let paths: Vec<String> = plain.into_iter().map(|item| item.text).collect();
            others.push(self.each_of("", "{}", &paths, &context.input.from));
        }
        others
    }

    pub(super) fn xargs(&mut self, words: &[Value], context: &Context) -> Stream {
        let options = leading_options(words.get(1..).unwrap_or_default(), XARGS);
        let command = options.rest;
        if command.is_empty() || options.has(&["--help", "--version"]) {
            return self.run_program("xargs", words, context);
        }
        let marker = options.value(&["-I", "-i", "-J", "--replace"]).map(|marker| marker.text.as_str());
        let marker = marker.or(options.has(&["-i", "--replace"]).then_some("{}"));
        let most = options.value(&["-n", "--max-args"]).and_then(|most| most.text.parse::<usize>().ok());
        let size = if marker.is_some() { 1 } else { most.unwrap_or(usize::MAX).max(1) };
        let items = self.items(&options, marker.is_some(), context);
        let items = self.items_to_run(items, context);
        let inner =
            self.context_inside(words.get(..words.len() - command.len()).unwrap_or_default(), context);
        let mut output = Stream::default();
        if items.is_empty() {
            self.run_in_subshell(command, &inner, &mut output);
        }
        for items in items.chunks(size) {
            let filled = match marker {
                Some(marker) => self.fill(command, marker, items),
                None => [command, items].concat(),
            };
            self.run_in_subshell(&filled, &inner, &mut output);
        }
        output
    }

    pub(super) fn parallel(&mut self, words: &[Value], context: &Context) -> Stream {
        let options = leading_options(words.get(1..).unwrap_or_default(), PARALLEL);
        if options.has(&["--help", "--version", "--dry-run"]) {
            return self.run_program("parallel", words, context);
        }
        let operands = options.rest;
        let (command, lists) =
            operands.split_at(operands.iter().take_while(|word| !word.text.starts_with(":::")).count());
        let items = match lists {
            [] => self.items(&options, true, context),
            _ if lists.iter().any(|word| word.text.starts_with("::::")) => None,
            _ => Some(lists.iter().filter(|word| !word.text.starts_with(":::")).cloned().collect()),
        };
        let items = self.items_to_run(items.filter(|items| !items.is_empty()), context);
        let inner =
            self.context_inside(words.get(..words.len() - operands.len()).unwrap_or_default(), context);
        let marker = options.value(&["-I"]).map_or("{}", |marker| marker.text.as_str());
        let quote = |word: &Value| {
            if options.has(&["-q", "--quote"]) && word.text != marker {
                word.quoted()
            } else {
                word.text.clone()
            }
        };
        let mut template = command.iter().map(quote).collect::<Vec<_>>().join(" ");
        if PLACEHOLDERS.iter().any(|form| template.contains(*form)) {
            let part = self.unknown("{}", &context.input.from).text;
            template = PLACEHOLDERS.iter().fold(template, |text, form| text.replace(*form, &part));
        } else if !template.contains(marker) {
            template = format!("{template} {marker}");
        }
        let template = [Value::from(template)];
        let mut output = Stream::default();
        for item in items {
            // With no command, each item is a script.
            let item = if command.is_empty() { item } else { item.with_text(&item.quoted()) };
            let script = Value::join(&self.fill(&template, marker, &[item]), "");
            if command.is_empty() && script.known().is_none() {
                let index = self.add_command(words, context);
                self.note_script(index, &script);
            }
            output.from.extend(self.child_shell(&script, &[], inner.clone()).from);
        }
        output
    }
}
