use crate::Adapter;

/// Words in which everything from a `$` on is unknown.
#[derive(Clone, Copy)]
struct Texts;

impl Adapter for Texts {
    type Word = String;

    fn text(word: &Self::Word) -> &str {
        word
    }

    fn tail(word: &Self::Word, start: usize) -> Self::Word {
        word[start..].to_owned()
    }

    fn known_length(word: &Self::Word) -> usize {
        word.find('$').unwrap_or(word.len())
    }
}

type Grammar = crate::Grammar<Texts>;
type Options<'a> = crate::Options<'a, Texts>;

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

/// Each option in the line, as `name` or `name=value`.
fn flags(grammar: Grammar, line: &str) -> Vec<String> {
    let words = words(line);
    let show = |flag: &crate::Flag<Texts>| match &flag.value {
        Some(value) => format!("{}={value}", flag.name),
        None => flag.name.clone(),
    };
    let options = grammar.parse(&words);
    options.flags.iter().map(show).collect()
}

#[test]
fn a_value_ends_a_cluster() {
    let words = words("-amn file -F -n --message=x -- -v");
    let options = Grammar::with_values(&["-m", "-F", "--message"]).parse(&words);
    assert!(options.has(&["-a"]) && !options.has(&["-n", "-v"]));
    assert_eq!(options.texts(&["-m", "--message"]), ["n", "x"]);
    assert_eq!((options.operand(0), options.operand(1), options.separator), ("file", "-v", Some(1)));
}

#[test]
fn only_unambiguous_prefixes_are_completed() {
    let grammar = Grammar::FLAGS_ONLY.with_abbreviations(&["--hard", "--merge", "--mixed"]);
    assert_eq!(flags(grammar, "--ha --m"), ["--hard", "--m"]);
}

#[test]
fn the_last_word_on_a_switch_wins() {
    for (line, expected) in
        [("-n --no-dry-run", false), ("--dry-run=false", false), ("--no-dry-run -n", true)]
    {
        assert_eq!(Grammar::FLAGS_ONLY.parse(&words(line)).enabled(&["-n", "--dry-run"]), expected, "{line}");
    }
}

#[test]
fn stopping_at_an_operand_leaves_the_subcommand_alone() {
    let words = words("-C dir push -f");
    let options = Grammar::with_values(&["-C"]).stopping_at_operand().parse(&words);
    assert_eq!((options.operand(0), options.rest.len(), options.has(&["-f"])), ("push", 2, false));
}

#[test]
fn an_attached_value_is_never_the_next_word() {
    assert_eq!(flags(Grammar::FLAGS_ONLY.with_attached_values(&["-i"]), "-i.bak -i file"), ["-i=.bak", "-i"]);
}

#[test]
fn a_plus_and_a_lone_dash_are_options_only_on_request() {
    let grammar = Grammar::with_values(&["-o"]);
    assert!(flags(grammar, "+eo name -").is_empty());
    assert_eq!(
        flags(grammar.with_plus_options().with_lone_dash_option(), "+eo name -"),
        ["+e", "+o=name", "-"]
    );
}

#[test]
fn long_options_can_take_values_by_default() {
    let grammar = Grammar::FLAGS_ONLY.with_long_values_except(&["--rm"]);
    assert_eq!(flags(grammar, "--rm --name n -i image"), ["--rm", "--name=n", "-i"]);
}

#[test]
fn extra_dashes_can_be_ignored() {
    assert_eq!(flags(Grammar::FLAGS_ONLY.ignoring_extra_dashes(), "--c=x --cd"), ["-c=x", "--cd"]);
}

#[test]
fn unknown_and_repeated_letters_add_no_options() {
    assert_eq!(flags(Grammar::FLAGS_ONLY, "-vvér$flags"), ["-v", "-r"]);
}

#[test]
fn a_name_can_have_a_single_dash() {
    let grammar =
        Grammar::with_values(&["-r", "-race"]).with_single_dash_names().with_value_suffix(":registry");
    assert_eq!(
        flags(grammar, "-race a -UrFILE -gD -r=b --@scope:registry c"),
        ["-race=a", "-r=FILE", "-gD", "-r=b", "--@scope:registry=c"]
    );
}

#[test]
fn the_grammar_can_change_after_a_subcommand() {
    let words = words("-p run -p name tool -- -x");
    let mut options = Options::unread(&words);
    assert_eq!(options.next_subcommand(&Grammar::FLAGS_ONLY), "run");
    assert_eq!(options.remaining_operands(&Grammar::with_values(&["-p"])), ["tool", "-x"]);
    assert_eq!(options.texts(&["-p"]), ["name"]);
}
