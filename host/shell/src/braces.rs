//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::analyser::Analyser;
use crate::syntax::{Part, Written};

const MAX_WORDS: usize = 1_024;
/// A longer range becomes one unknown word.
const MAX_RANGE: u64 = 128;

#[derive(Clone, Copy)]
enum Atom<'a> {
    Character(char),
    Other(&'a Part),
}

/// The positions of a group's `{`, commas and `}`.
type Group = Vec<usize>;

struct Range {
    first: i64,
    last: i64,
    step: u64,
    letters: bool,
    width: usize,
}

fn characters(atoms: &[Atom<'_>]) -> Option<String> {
    let character = |atom: &Atom<'_>| match atom {
        Atom::Character(character) => Some(*character),
        Atom::Other(_) => None,
    };
    atoms.iter().map(character).collect()
}

fn range(atoms: &[Atom<'_>]) -> Option<Range> {
    if atoms.len() > 40 {
        return None;
    }
    let text = characters(atoms)?;
    let mut ends = text.splitn(3, "..");
    let (first, last) = (ends.next()?, ends.next()?);
    let step = ends.next().unwrap_or("1").parse::<i64>().ok()?.unsigned_abs().max(1);
    if let ([first], [last]) = (first.as_bytes(), last.as_bytes())
        && first.is_ascii_alphabetic()
        && last.is_ascii_alphabetic()
    {
        return Some(Range { first: (*first).into(), last: (*last).into(), step, letters: true, width: 0 });
    }
    let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if padded { first.len().max(last.len()) } else { 0 };
    Some(Range { first: first.parse().ok()?, last: last.parse().ok()?, step, letters: false, width })
}

impl Range {
    fn items(&self) -> Option<Vec<String>> {
        let steps = self.first.abs_diff(self.last) / self.step;
        let direction: i128 = if self.first <= self.last { 1 } else { -1 };
        let item = |count: u64| {
            let number = i128::from(self.first) + direction * i128::from(count * self.step);
            match u8::try_from(number) {
                Ok(letter) if self.letters => char::from(letter).to_string(),
                _ => format!("{number:0width$}", width = self.width),
            }
        };
        (steps < MAX_RANGE).then(|| (0..=steps).map(item).collect())
    }
}

fn first_group(atoms: &[Atom<'_>]) -> Option<Group> {
    let (mut open, mut first): (Vec<Group>, Option<Group>) = (Vec::new(), None);
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Character('{'), _) => open.push(vec![at]),
            (Atom::Character(','), Some(group)) => group.push(at),
            (Atom::Character('}'), Some(_)) => {
                let mut group = open.pop()?;
                let start = *group.first()?;
                let expands = group.len() > 1 || range(atoms.get(start + 1..at)?).is_some();
                if expands && first.as_ref().is_none_or(|first| first.first() > Some(&start)) {
                    group.push(at);
                    first = Some(group);
                }
            }
            _ => {}
        }
    }
    first
}

fn assemble(atoms: &[Atom<'_>]) -> Written {
    let mut word = Written::new();
    for atom in atoms {
        match (atom, word.last_mut()) {
            (Atom::Character(character), Some(Part::Bare(text))) => text.push(*character),
            (Atom::Character(character), _) => word.push(Part::Bare(character.to_string())),
            (Atom::Other(part), _) => word.push(Part::clone(part)),
        }
    }
    word
}

impl Analyser<'_> {
    /// None if the word has no braces.
    pub(crate) fn braces(&mut self, word: &[Part]) -> Option<Vec<Written>> {
        word.iter().find(|part| matches!(part, Part::Bare(text) if text.contains('{')))?;
        let (mut atoms, mut weight): (Vec<Atom<'_>>, usize) = (Vec::new(), 0);
        for part in word {
            match part {
                Part::Bare(text) => atoms.extend(text.chars().map(Atom::Character)),
                other => atoms.push(Atom::Other(other)),
            }
            if let Part::Quoted(text) = part {
                weight += text.len();
            }
        }
        weight += 16 * atoms.len();
        let (mut words, mut waiting) = (Vec::new(), vec![atoms]);
        while let Some(atoms) = waiting.pop() {
            let Some(group) = first_group(&atoms) else {
                words.push(assemble(&atoms));
                continue;
            };
            let (start, end) = (*group.first()?, *group.last()?);
            let choices = self.choices(&atoms, &group)?;
            if words.len() + waiting.len() + choices.len() > MAX_WORDS || !self.spend(weight * choices.len())
            {
                self.complain("a brace expansion makes too many words to follow");
                return None;
            }
            for choice in choices.iter().rev() {
                waiting.push([atoms.get(..start)?, choice.as_slice(), atoms.get(end + 1..)?].concat());
            }
        }
        Some(words)
    }

    fn choices<'a>(&mut self, atoms: &[Atom<'a>], group: &[usize]) -> Option<Vec<Vec<Atom<'a>>>> {
        let &[start, end] = group else {
            let pairs = group.iter().zip(group.iter().skip(1));
            return pairs.map(|(left, right)| Some(atoms.get(left + 1..*right)?.to_vec())).collect();
        };
        let written = characters(atoms.get(start..=end)?)?;
        let items = range(atoms.get(start + 1..end)?)?.items();
        let items = items.unwrap_or_else(|| vec![self.unknown(&written, &[]).text]);
        Some(items.iter().map(|item| item.chars().map(Atom::Character).collect()).collect())
    }
}
