//! Programs that run a command on many items: `find`, `fd`, `xargs` and `parallel`.

use std::collections::HashSet;

use super::options::{Grammar, Options, listed};
use crate::shell::printing::unescape;
use crate::shell::state::{Context, Stream};
use crate::shell::value::Value;
use crate::shell::{Analyser, MAX_WORK, paths};

/// With more runs than this, items that are paths or numbers are judged in one run. Any other always gets its own.
const MAX_RUNS: usize = 64;

const XARGS: Grammar = Grammar {
    attached: "eil",
    ..Grammar::new("adEIJLnPRsS", "arg-file delimiter max-args max-procs max-chars process-slot-var")
};
const PARALLEL: Grammar = Grammar::new(
    "aCdEIjLnNPS",
    "arg-file colsep delimiter jobs max-args max-procs sshlogin joblog results halt timeout delay retries \
     tagstring workdir env tmpdir block load memfree",
);
const FD: Grammar = Grammar::new(
    "cdeEjoSt",
    "color max-depth min-depth exact-depth extension exclude threads owner size type changed-within \
     changed-before search-path base-directory ignore-file max-results and",
);
const PLACEHOLDERS: &[&str] = &["{/.}", "{//}", "{/}", "{.}"];

impl Analyser {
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

    fn run_apart(&mut self, command: &[Value], inner: &Context, output: &mut Stream) {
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
            && (listed("-H -L -P -E -X -x -s -D --", &option.text) || option.text.starts_with("-O"))
        {
            rest = after.get(usize::from(option.text == "-D")..).unwrap_or_default();
        }
        let is_start = |word: &&Value| !word.text.starts_with('-') && !listed("( !", &word.text);
        let (starts, mut rest) = rest.split_at(rest.iter().take_while(is_start).count());
        let mut output = Stream::default();
        while let [action, after @ ..] = rest
            && self.spend(0)
        {
            rest = after;
            if listed("-name -iname -path -ipath -regex -iregex -printf", &action.text) {
                rest = after.get(1..).unwrap_or_default();
            } else if listed("-exec -execdir -ok -okdir", &action.text) {
                let mut previous = "";
                let ends = after.iter().position(|word| {
                    let follows_marker = std::mem::replace(&mut previous, &word.text) == "{}";
                    word.text == ";" || (word.text == "+" && follows_marker)
                });
                let inner = self.inside(words.get(..words.len() - after.len()).unwrap_or_default(), context);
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
                    self.run_apart(&filled, &inner, &mut output);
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
            listed("--exec --exec-batch", &word.text)
                || cluster.is_some_and(|letters| letters.chars().all(|letter| "HIuisgFaLp".contains(letter)))
        };
        let Some(at) = words.iter().position(runs) else { return output };
        let (own, rest) = words.split_at(at + 1);
        let (command, later) = rest.split_at(rest.iter().take_while(|word| word.text != ";").count());
        let arguments = [own.get(1..at).unwrap_or_default(), later.get(1..).unwrap_or_default()].concat();
        let options = Options::anywhere(&arguments, &FD);
        let given = options.values("search-path base-directory");
        let starts: Vec<Value> = options.operands.iter().skip(1).chain(given).cloned().collect();
        let (items, inner) = (self.found_under(&starts, false), self.inside(own, context));
        let mut command = command.to_vec();
        for word in &mut command {
            word.text = PLACEHOLDERS.iter().fold(word.text.clone(), |text, form| text.replace(*form, "{}"));
        }
        if !command.iter().any(|word| word.text.contains("{}")) {
            command.push("{}".into());
        }
        let filled = self.fill(&command, "{}", &items);
        self.run_apart(&filled, &inner, &mut output);
        output
    }

    /// The items on standard input, if they are known.
    fn items(&self, options: &Options, by_line: bool, context: &Context) -> Option<Vec<Value>> {
        let text = context.input.text.as_deref().filter(|_| !options.has("a arg-file"))?;
        let delimiter = match options.value("d delimiter") {
            Some(delimiter) => unescape(&delimiter.text, false).chars().next(),
            None => options.has("0 null").then_some('\0'),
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

    fn condensed(&mut self, items: Option<Vec<Value>>, context: &Context) -> Vec<Value> {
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
        let options = Options::leading(words.get(1..).unwrap_or_default(), &XARGS);
        let command = options.operands.as_slice();
        if command.is_empty() || options.has("help version") {
            return self.reported("xargs", words, context);
        }
        let marker = options.value("I i J replace").map(|marker| marker.text.as_str());
        let marker = marker.or(options.has("i replace").then_some("{}"));
        let most = options.value("n max-args").and_then(|most| most.text.parse::<usize>().ok());
        let size = if marker.is_some() { 1 } else { most.unwrap_or(usize::MAX).max(1) };
        let items = self.items(&options, marker.is_some(), context);
        let items = self.condensed(items, context);
        let inner = self.inside(words.get(..words.len() - command.len()).unwrap_or_default(), context);
        let mut output = Stream::default();
        if items.is_empty() {
            self.run_apart(command, &inner, &mut output);
        }
        for items in items.chunks(size) {
            let filled = match marker {
                Some(marker) => self.fill(command, marker, items),
                None => [command, items].concat(),
            };
            self.run_apart(&filled, &inner, &mut output);
        }
        output
    }

    pub(super) fn parallel(&mut self, words: &[Value], context: &Context) -> Stream {
        let options = Options::leading(words.get(1..).unwrap_or_default(), &PARALLEL);
        if options.has("help version dry-run") {
            return self.reported("parallel", words, context);
        }
        let operands = options.operands.as_slice();
        let (command, lists) =
            operands.split_at(operands.iter().take_while(|word| !word.text.starts_with(":::")).count());
        let items = match lists {
            [] => self.items(&options, true, context),
            _ if lists.iter().any(|word| word.text.starts_with("::::")) => None,
            _ => Some(lists.iter().filter(|word| !word.text.starts_with(":::")).cloned().collect()),
        };
        let items = self.condensed(items.filter(|items| !items.is_empty()), context);
        let inner = self.inside(words.get(..words.len() - operands.len()).unwrap_or_default(), context);
        let marker = options.value("I").map_or("{}", |marker| marker.text.as_str());
        let quote = |word: &Value| {
            if options.has("q quote") && word.text != marker { word.quoted() } else { word.text.clone() }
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
                let index = self.emit(words, context);
                self.note_script(index, &script);
            }
            output.from.extend(self.child_shell(&script, &[], inner.clone()).from);
        }
        output
    }
}
