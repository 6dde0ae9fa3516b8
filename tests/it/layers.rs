//! Imports point one way, as the table in `ARCHITECTURE.md` says.

use std::fs;

use crate::support::project;

#[test]
fn a_module_imports_only_those_above_it() {
    let map = fs::read_to_string(project("ARCHITECTURE.md")).unwrap();
    let table = map.lines().skip_while(|line| !line.starts_with("| Module")).skip(2);
    let rows = table.take_while(|line| line.starts_with('|'));
    let modules: Vec<&str> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    let rank = |name: &str| modules.iter().position(|module| *module == name);
    let import = regex::Regex::new(r"crate::(?:\{([a-z_, ]+)\}|([a-z_]+))").unwrap();
    for entry in ignore::Walk::new(project("src")).map(Result::unwrap) {
        let path = entry.path().strip_prefix(project("src")).unwrap().with_extension("");
        let Ok(code) = fs::read_to_string(entry.path()) else { continue };
        let module = path.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) || path.ends_with("tests") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for found in import.captures_iter(product) {
            for name in found.get(1).or(found.get(2)).unwrap().as_str().split(',') {
                assert!(
                    rank(name.trim()).is_some_and(|other| other <= own),
                    "{path:?} uses {name}"
                );
            }
        }
    }
}
