//! Follows a path through imports and re-exports to the module that defines what it names.

use super::modules::{ModulePath, Modules};

/// None for an item of another crate, and for a module: to name one is not yet to use anything in it.
pub fn defining_module(modules: &Modules, from: &[String], path: &[String]) -> Option<ModulePath> {
    let mut resolver = Resolver { modules, in_progress: Vec::new() };
    match resolver.follow(from, path, Position::Last)? {
        Target::ItemIn(module) => Some(module),
        Target::Module(_) | Target::OtherCrate => None,
    }
}

enum Target {
    Module(ModulePath),
    ItemIn(ModulePath),
    OtherCrate,
}

/// A module and a function may share a name. Before `::`, it is the module.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    BeforeColons,
    Last,
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// A look-up can lead back to itself, as in `use glob::glob`.
    in_progress: Vec<(ModulePath, String, Position)>,
}

impl Resolver<'_> {
    fn follow(&mut self, from: &[String], path: &[String], ending: Position) -> Option<Target> {
        let mut module = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let position = if index + 1 == path.len() { ending } else { Position::BeforeColons };
            match segment.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => {
                    module.pop()?;
                }
                name => match self.look_up(&module, name, position) {
                    Some(Target::Module(inner)) => module = inner,
                    Some(target) => return Some(target),
                    None if index == 0 => return Some(Target::OtherCrate),
                    // The code compiles, so a macro defines it there.
                    None => return Some(Target::ItemIn(module)),
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(&mut self, module: &[String], name: &str, position: Position) -> Option<Target> {
        let question = (module.to_vec(), name.to_owned(), position);
        if self.in_progress.contains(&question) {
            return None;
        }
        self.in_progress.push(question);
        let target = self.search(module, name, position);
        self.in_progress.pop();
        target
    }

    fn search(&mut self, path: &[String], name: &str, position: Position) -> Option<Target> {
        let modules = self.modules;
        let module = modules.get(path)?;
        let child: ModulePath = path.iter().cloned().chain([name.to_owned()]).collect();
        let is_child = modules.contains_key(&child);

        if is_child && position == Position::BeforeColons {
            Some(Target::Module(child))
        } else if module.items.contains(name) {
            Some(Target::ItemIn(path.to_vec()))
        } else if let Some(import) = module.imports.get(name) {
            self.follow(path, import, position)
        } else if is_child {
            Some(Target::Module(child))
        } else {
            module.globs.iter().find_map(|glob| match self.follow(path, glob, Position::BeforeColons)? {
                Target::Module(source) => self.look_up(&source, name, position),
                Target::ItemIn(_) | Target::OtherCrate => None,
            })
        }
    }
}
