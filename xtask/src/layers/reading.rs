//! Reads a crate's source into its modules, leaving tests out.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, ItemUse, Macro, Meta, UseTree, Visibility};

use super::modules::{Module, Modules, WrittenPath};

/// `file` is the crate's `lib.rs` or `main.rs`, relative to `root`.
pub fn read_crate(root: &Path, file: &Path) -> Result<Modules> {
    let folder = file.parent().context("a crate's root file has no folder")?;
    let mut reader = CrateReader { root, source_folder: folder, modules: Modules::new() };
    reader.read_file(&[], file)?;
    Ok(reader.modules)
}

struct CrateReader<'a> {
    root: &'a Path,
    source_folder: &'a Path,
    modules: Modules,
}

impl CrateReader<'_> {
    fn read_file(&mut self, path: &[String], file: &Path) -> Result<()> {
        let text = fs::read_to_string(self.root.join(file));
        let text = text.with_context(|| format!("cannot read {}", file.display()))?;
        let syntax = syn::parse_file(&text).with_context(|| format!("cannot parse {}", file.display()))?;
        self.read_items(path, file, &syntax.items)
    }

    fn read_items(&mut self, path: &[String], file: &Path, items: &[Item]) -> Result<()> {
        self.module(path).file = file.to_owned();
        for item in items.iter().filter(|item| !is_for_tests(attributes(item))) {
            if let Item::Mod(child) = item {
                let child_path = with_name(path, &child.ident);
                match &child.content {
                    Some((_, items)) => self.read_items(&child_path, file, items)?,
                    None => self.read_own_file(&child_path)?,
                }
                continue;
            }
            if let Some(name) = name_of(item) {
                self.module(path).items.insert(name.to_string());
                // An exported macro is named from the crate's root, wherever it is defined.
                if attributes(item).iter().any(|attribute| attribute.path().is_ident("macro_export")) {
                    self.module(&[]).imports.insert(name.to_string(), with_name(path, name));
                }
            }
            PathCollector(self.module(path)).visit_item(item);
        }
        Ok(())
    }

    fn read_own_file(&mut self, path: &[String]) -> Result<()> {
        let folder = self.source_folder.join(path.join("/"));
        let flat = folder.with_extension("rs");
        let file = if self.root.join(&flat).is_file() { flat } else { folder.join("mod.rs") };
        self.read_file(path, &file)
    }

    fn module(&mut self, path: &[String]) -> &mut Module {
        self.modules.entry(path.to_vec()).or_default()
    }
}

struct PathCollector<'a>(&'a mut Module);

impl<'ast> Visit<'ast> for PathCollector<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        if !is_for_tests(attributes(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        if !matches!(item, ImplItem::Fn(function) if is_for_tests(&function.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &'ast ItemUse) {
        let imported = self.import(&[], &item.tree);
        // A re-export only passes a name on.
        if matches!(item.vis, Visibility::Inherited) {
            self.0.used.extend(imported);
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.0.used.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        self.0.macros.extend(call.path.segments.last().map(|segment| segment.ident.to_string()));
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    // The paths in these two name no code.
    fn visit_attribute(&mut self, _: &'ast Attribute) {}
    fn visit_visibility(&mut self, _: &'ast Visibility) {}
}

impl PathCollector<'_> {
    /// Notes the names that a `use` brings in, and returns their paths.
    fn import(&mut self, prefix: &[String], tree: &UseTree) -> Vec<WrittenPath> {
        let (name, alias) = match tree {
            UseTree::Path(step) => return self.import(&with_name(prefix, &step.ident), &step.tree),
            UseTree::Group(group) => {
                return group.items.iter().flat_map(|tree| self.import(prefix, tree)).collect();
            }
            UseTree::Glob(_) => {
                self.0.globs.push(prefix.to_vec());
                return vec![prefix.to_vec()];
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        let path = if name == "self" { prefix.to_vec() } else { with_name(prefix, name) };
        if let Some(local_name) = alias.or_else(|| path.last().cloned()) {
            self.0.imports.insert(local_name, path.clone());
        }
        vec![path]
    }

    /// A macro's arguments have no known grammar, so whatever looks like a path is taken as one.
    fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = tokens.as_slice();
        loop {
            rest = match rest {
                [] => return,
                [TokenTree::Group(group), after @ ..] => {
                    self.scan(group.stream());
                    after
                }
                [TokenTree::Ident(first), after @ ..] => self.scan_path(first, after),
                // A field, a method, or the two dots of a range.
                [dot, next, after @ ..]
                    if is_mark(dot, '.') && (is_mark(next, '.') || matches!(next, TokenTree::Ident(_))) =>
                {
                    after
                }
                [_, after @ ..] => after,
            };
        }
    }

    /// Returns the tokens after the path.
    fn scan_path<'t>(&mut self, first: &Ident, mut rest: &'t [TokenTree]) -> &'t [TokenTree] {
        let mut path = vec![first.to_string()];
        while let [one, two, TokenTree::Ident(next), after @ ..] = rest
            && is_mark(one, ':')
            && is_mark(two, ':')
        {
            path.push(next.to_string());
            rest = after;
        }
        if matches!(rest, [bang, TokenTree::Group(_), ..] if is_mark(bang, '!')) {
            self.0.macros.extend(path.last().cloned());
        }
        self.0.used.insert(path);
        rest
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn with_name(prefix: &[String], name: &Ident) -> Vec<String> {
    prefix.iter().cloned().chain([name.to_string()]).collect()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => {
            let condition = list.tokens.to_string().replace(' ', "");
            condition == "test" || condition.starts_with("all(test,")
        }
        _ => false,
    })
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}
