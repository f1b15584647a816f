//! Each layer imports only those below it, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const LAYERS: &str =
    "base solver syntax logic model monitor search reduce engine evidence procedure checker report cli";

/// A path such as `base::budget::tick`, by its segments.
type Name = Vec<String>;

/// The words and signs of each file, by its module, without comments and tests.
struct Sources(BTreeMap<Name, Vec<String>>);

impl Sources {
    fn read(&mut self, path: &Path, module: Name) {
        if path.is_dir() {
            for path in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let stem = path.file_stem().unwrap().to_str().unwrap();
                match stem {
                    "tests" | "main" => {}
                    "mod" | "lib" => self.read(&path, module.clone()),
                    _ => self.read(&path, [&module[..], &[stem.into()]].concat()),
                }
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join(" ");
            let spaced = String::from_iter(code.chars().map(|it| match it {
                _ if it.is_alphanumeric() || it == '_' => it.to_string(),
                _ => format!(" {it} "),
            }));
            self.0.insert(
                module,
                format!("; ; {}", spaced.replace(":  :", "::")).split_whitespace().map(String::from).collect(),
            );
        }
    }

    /// Every path that `module` writes, with the keyword before it: `pub use`, `use` or none.
    fn paths(&self, module: &Name) -> Vec<(Name, &'static str)> {
        let (words, mut found) = (&self.0[module], Vec::new());
        for at in (2..words.len() - 1).filter(|&at| words[at + 1] == "::" && words[at - 1] != "::") {
            let keyword = match (&*words[at - 2], &*words[at - 1]) {
                ("pub" | ")", "use") => "pub use",
                (_, "use") => "use",
                _ => "",
            };
            found.extend(expand(&[], &mut &words[at..]).into_iter().map(|path| (path, keyword)));
        }
        found
    }
}

/// The paths of the tree at the start of `words`, such as `a::{b, c::d}`.
fn expand(prefix: &[String], words: &mut &[String]) -> Vec<Name> {
    let first = words.split_off_first().unwrap();
    let mut paths = Vec::new();
    if first == "{" {
        while words[0] != "}" {
            paths.extend(expand(prefix, words));
            *words = &words[words.iter().position(|it| it == "," || it == "}").unwrap()..];
            *words = &words[usize::from(words[0] == ",")..];
        }
        *words = &words[1..];
        return paths;
    }
    let path = if first == "self" && !prefix.is_empty() {
        prefix.into()
    } else {
        [prefix, std::slice::from_ref(first)].concat()
    };
    if words[0] != "::" {
        return vec![path];
    }
    *words = &words[1..];
    expand(&path, words)
}

type Paths = BTreeMap<Name, Vec<(Name, &'static str)>>;

/// The module that defines what `path` means in `module`, past any re-exports.
fn home(paths: &Paths, module: &[String], path: &[String]) -> Name {
    let Some((first, rest)) = path.split_first() else { return module.into() };
    let child = [module, std::slice::from_ref(first)].concat();
    let is_import = |(import, keyword): &&(Name, &str)| !keyword.is_empty() && import.last() == Some(first);
    match &**first {
        "crate" => home(paths, &[], rest),
        "self" => home(paths, module, rest),
        "super" => home(paths, &module[..module.len() - 1], rest),
        _ if paths.contains_key(&child) => home(paths, &child, rest),
        _ => match paths[module].iter().find(is_import).filter(|(import, _)| import[0] != *first) {
            Some((import, _)) => home(paths, module, &[import, rest].concat()),
            None => module.into(),
        },
    }
}

/// The other modules that each one uses. To hand a name on is not to use it.
fn imports() -> BTreeMap<Name, BTreeSet<Name>> {
    let mut sources = Sources(BTreeMap::new());
    sources.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Name::new());
    let paths = Paths::from_iter(sources.0.keys().map(|module| (module.clone(), sources.paths(module))));
    let used_by = |module: &Name| {
        let is_used = |name: &String| {
            sources.0[module]
                .windows(3)
                .filter(|it| {
                    it[1] == *name && it[0] != "mod" && (it[2] != "::" || name.starts_with(char::is_uppercase))
                })
                .count()
                > 1
        };
        let used =
            paths[module].iter().filter(|(path, keyword)| *keyword != "pub use" || path.last().is_some_and(is_used));
        used.map(|(path, _)| home(&paths, module, path)).filter(|home| home != module).collect()
    };
    paths.keys().filter(|module| !module.is_empty()).map(|module| (module.clone(), used_by(module))).collect()
}

#[test]
fn each_layer_imports_only_those_below_it() {
    let layer = |module: &Name| {
        LAYERS.split(' ').position(|layer| layer == module[0]).unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    let imports = imports();
    let name = |text: &str| Name::from_iter(text.split("::").map(String::from));
    assert!(imports[&name("checker::owner")].contains(&name("model::handle")), "re-exports are not followed");
    let edges = imports.iter().flat_map(|(module, used)| used.iter().map(move |used| (module, used)));
    assert_eq!(Vec::from_iter(edges.filter(|(module, used)| layer(used) > layer(module))), []);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let reached_from = |module: &Name| {
        let (mut reached, mut open) = (BTreeSet::new(), Vec::from_iter(&imports[module]));
        while let Some(next) = open.pop() {
            open.extend(reached.insert(next).then(|| &imports[next]).into_iter().flatten());
        }
        reached
    };
    let on_circles = imports.iter().flat_map(|(module, used)| {
        let back = used.iter().filter(move |used| reached_from(used).contains(module));
        back.map(move |used| format!("{} imports {}\n", module.join("::"), used.join("::")))
    });
    let on_circles = String::from_iter(on_circles);
    assert!(on_circles.is_empty(), "{on_circles}");
}
