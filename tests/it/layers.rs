//! Imports point one way, in the order of the code map in `ARCHITECTURE.md`.

use std::collections::BTreeSet;
use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::project;

/// Crates and parts of `std` that only some layers may use.
const RESTRICTED: [(&str, &[&str]); 3] =
    [("clap", &["render", "cli"]), ("fs", &["project"]), ("rayon", &["course", "project", "cli"])];

/// The first segment of each path that leads through the crate root, and each restricted name.
/// `depth` is the number of modules between the code and the root. Test modules are skipped.
fn imports(code: TokenStream, depth: usize, found: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let word = |at: Option<usize>| match at.and_then(|at| tokens.get(at)) {
        None | Some(TokenTree::Group(_)) => String::new(),
        Some(token) => token.to_string(),
    };
    let mut supers = 0;
    for (at, token) in tokens.iter().enumerate() {
        let (own, before) = (word(Some(at)), |by| word(at.checked_sub(by)));
        supers = match own.as_str() {
            "super" => supers + 1,
            ":" => supers,
            _ => 0,
        };
        match token {
            TokenTree::Group(_) if before(1) == "pub" => {}
            TokenTree::Group(_) if before(2) == "mod" && before(1) == "tests" => {}
            TokenTree::Group(group) if before(2) == "mod" => {
                imports(group.stream(), depth + 1, found)
            }
            TokenTree::Group(group) => {
                // In `super::{super::x}` the group starts one module further up.
                let is_use_list = group.delimiter() == Delimiter::Brace && before(1) == ":";
                let path = (0..at).rev().map(|at| word(Some(at)));
                let up = path.take_while(|it| it == ":" || it == "super").filter(|it| it != ":");
                let up = if is_use_list { up.count() } else { 0 };
                imports(group.stream(), depth.saturating_sub(up), found);
            }
            _ if own == "crate" || own == "super" && supers >= depth => {
                match tokens.get(at + 3).filter(|_| word(Some(at + 1)) == ":") {
                    Some(TokenTree::Group(list)) => {
                        let list: Vec<_> =
                            list.stream().into_iter().map(|t| t.to_string()).collect();
                        found.extend(
                            list.split(|it| it == ",").filter_map(|it| it.first().cloned()),
                        );
                    }
                    next => _ = found.insert(next.map_or("an alias".into(), ToString::to_string)),
                }
            }
            _ if RESTRICTED.iter().any(|(name, _)| *name == own) => _ = found.insert(own),
            _ => {}
        }
    }
}

fn imports_of(code: &str, depth: usize) -> Vec<String> {
    let mut found = BTreeSet::new();
    imports(code.parse().unwrap(), depth, &mut found);
    found.into_iter().collect()
}

#[test]
fn every_form_of_import_is_seen() {
    for code in [
        "use crate::cli::Console;",
        "pub use crate::{cli::{self, Console},};",
        "use super::super::cli;",
        "use super::{super::cli::*};",
        "mod inner { use super::super::super::cli; }",
        "fn f() { println!(\"{}\", crate::cli::NAME); }",
        "macro_rules! m { () => { $crate::cli::run() } }",
    ] {
        assert_eq!(imports_of(code, 2), ["cli"], "{code}");
    }
    assert_eq!(imports_of("use crate as root; use std::{fs, io};", 2), ["an alias", "fs"]);
    assert!(imports_of("use super::a; pub(crate) fn f() {} // crate::cli", 2).is_empty());
}

#[test]
fn a_layer_imports_only_those_above_it() {
    let map = fs::read_to_string(project("ARCHITECTURE.md")).unwrap();
    let table = map.lines().skip_while(|line| !line.starts_with("| In `src/`")).skip(2);
    let rows = table.take_while(|line| line.starts_with('|'));
    let layers: Vec<&str> = rows.map(|row| row.split(['`', '/', '.']).nth(1).unwrap()).collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    for entry in ignore::Walk::new(project("src")).map(Result::unwrap) {
        let path = entry.path().strip_prefix(project("src")).unwrap().with_extension("");
        let modules: Vec<_> = path.iter().map(|it| it.to_str().unwrap()).collect();
        let is_rust = entry.path().extension().is_some_and(|end| end == "rs");
        if !is_rust || ["lib", "main"].contains(&modules[0]) || modules.contains(&"tests") {
            continue;
        }
        let own = rank(modules[0]).unwrap_or_else(|| panic!("the code map lacks {path:?}"));
        let depth = modules.iter().filter(|name| **name != "mod").count();
        for name in imports_of(&fs::read_to_string(entry.path()).unwrap(), depth) {
            let is_allowed = match RESTRICTED.iter().find(|(restricted, _)| *restricted == name) {
                Some((_, users)) => users.contains(&modules[0]),
                None => rank(&name).is_some_and(|other| other <= own),
            };
            assert!(is_allowed, "{path:?} uses {name}");
        }
    }
}
