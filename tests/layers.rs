//! No part of the code may import a part that imports it back, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each part, the parts that it imports, each with one file that does.
type Imports = BTreeMap<String, BTreeMap<String, PathBuf>>;

#[test]
fn the_folders_of_the_app_form_no_circle() {
    assert_no_circle("app", &[]);
}

#[test]
fn the_parts_of_the_shell_form_no_circle() {
    assert_no_circle("app", &["shell"]);
    for part in entries(&repository().join("app/shell")).iter().filter(|part| part.is_dir()) {
        assert_no_circle("app", &["shell", &name_of(part)]);
    }
}

#[test]
fn the_views_and_the_workspace_form_no_circle() {
    assert_no_circle("app", &["workspace"]);
    assert_no_circle("app", &["views"]);
    let has_parts = |view: &&PathBuf| view.is_dir() && entries(view).len() > 1;
    for view in entries(&repository().join("app/views")).iter().filter(has_parts) {
        assert_no_circle("app", &["views", &name_of(view)]);
    }
}

#[test]
fn the_folders_of_the_engine_form_no_circle() {
    assert_no_circle("trace-core/src", &[]);
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let root = tempfile::tempdir().unwrap();
    let write = |file: &str, code: &str| {
        fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
        fs::write(root.path().join(file), code).unwrap();
    };
    write("lib.rs", "pub use three::{Other, Thing};");
    write("one/deep.rs", "use super::super::two::X;");
    write("two.rs", "use crate::{four::{A, B}, Thing};");
    write("four.rs", "// See crate::one.\n#[cfg(test)]\nmod tests { use crate::one::Y; }");
    write("three/mod.rs", "");
    assert_eq!(circle(&imports(root.path(), &[])), None);
    write("three/mod.rs", "fn f() { crate::one::deep::g() }");
    assert_eq!(circle(&imports(root.path(), &[])).unwrap(), ["one", "two", "three", "one"]);
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_no_circle(root: &str, module: &[&str]) {
    let imports = imports(&repository().join(root), module);
    assert!(!imports.is_empty());
    if let Some(circle) = circle(&imports) {
        let step = |pair: &[String]| format!("{} imports {}", imports[&pair[0]][&pair[1]].display(), pair[1]);
        panic!("a circle of imports:\n{}", circle.windows(2).map(step).collect::<Vec<_>>().join("\n"));
    }
}

/// Among the files and folders in `module` of the crate at `root`. Tests may import anything.
fn imports(root: &Path, module: &[&str]) -> Imports {
    let folder = module.iter().fold(root.to_owned(), |folder, name| folder.join(name));
    let is_part = |path: &PathBuf| !["lib", "main", "mod"].contains(&&*name_of(path));
    let parts: Vec<PathBuf> = entries(&folder).into_iter().filter(is_part).collect();
    // A name that the folder's own file exports stands for the part that it comes from.
    let mut owners: BTreeMap<String, String> = BTreeMap::new();
    let own_words = words(&code(&folder.join(if module.is_empty() { "lib.rs" } else { "mod.rs" })));
    for start in (1..own_words.len()).filter(|&place| own_words[place - 1] == "use") {
        for path in paths(&own_words, &mut { start }) {
            let path: Vec<&String> = path.iter().skip_while(|name| *name == "self").collect();
            owners.insert(path[path.len() - 1].clone(), path[0].clone());
        }
    }
    owners.extend(parts.iter().map(|part| (name_of(part), name_of(part))));

    let mut imports = Imports::new();
    for part in &parts {
        let imported = imports.entry(name_of(part)).or_default();
        for file in files(part) {
            for path in absolute_paths(root, &file) {
                let inside = path.get(module.len()).filter(|_| path[..module.len()] == *module);
                if let Some(other) = inside.and_then(|name| owners.get(name)).filter(|it| **it != name_of(part)) {
                    imported.insert(other.clone(), file.clone());
                }
            }
        }
    }
    imports
}

/// The parts along a circle, with the first again at the end.
fn circle(imports: &Imports) -> Option<Vec<String>> {
    fn search(imports: &Imports, part: &str, way: &mut Vec<String>, clear: &mut BTreeSet<String>) -> bool {
        let earlier = way.iter().position(|it| it == part);
        way.push(part.to_owned());
        if let Some(start) = earlier {
            way.drain(..start);
            return true;
        }
        let mut next = imports.get(part).filter(|_| !clear.contains(part)).into_iter().flat_map(BTreeMap::keys);
        if next.any(|other| search(imports, other, way, clear)) {
            return true;
        }
        clear.extend(way.pop());
        false
    }
    let (mut way, mut clear) = Default::default();
    imports.keys().any(|part| search(imports, part, &mut way, &mut clear)).then_some(way)
}

/// Each path in the file that starts with `crate` or `super`, from the crate's root.
fn absolute_paths(root: &Path, file: &Path) -> Vec<Vec<String>> {
    let inside = file.strip_prefix(root).unwrap().iter().map(|name| name_of(Path::new(name)));
    let module: Vec<String> = inside.filter(|name| name != "mod").collect();
    let (words, mut place, mut found) = (words(&code(file)), 0, Vec::new());
    while place + 1 < words.len() {
        if !["crate", "super"].contains(&&*words[place]) || words[place + 1] != "::" {
            place += 1;
            continue;
        }
        for path in paths(&words, &mut place) {
            let mut absolute = module.clone();
            for name in path {
                match &*name {
                    "crate" => absolute.clear(),
                    "super" => drop(absolute.pop()),
                    _ => absolute.push(name),
                }
            }
            found.push(absolute);
        }
    }
    found
}

/// Reads a path at `place`, or a tree of them such as `a::{b, c::d}`.
fn paths(words: &[String], place: &mut usize) -> Vec<Vec<String>> {
    let first = &words[*place];
    *place += 1;
    if first == "{" {
        let mut all = Vec::new();
        while words[*place] != "}" {
            match &*words[*place] {
                "," => *place += 1,
                "as" => *place += 2,
                _ => all.extend(paths(words, place)),
            }
        }
        *place += 1;
        return all;
    }
    if words.get(*place).is_none_or(|next| next != "::") {
        return vec![vec![first.clone()]];
    }
    *place += 1;
    paths(words, place).into_iter().map(|rest| [vec![first.clone()], rest].concat()).collect()
}

/// Names, `::` and single signs.
fn words(code: &str) -> Vec<String> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut rest, mut words) = (code.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let name_length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(if rest.starts_with("::") { 2 } else { name_length.max(first.len_utf8()) });
        words.push(word.to_owned());
        rest = after.trim_start();
    }
    words
}

/// Without its comments, and without the tests at its end.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[test]" && !line.contains("mod tests {"));
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// The Rust files and the folders, but for those of tests.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_code = |path: &PathBuf| path.is_dir() || path.extension().is_some_and(|it| it == "rs");
    all.filter(is_code).filter(|path| !name_of(path).starts_with("test")).collect()
}

fn files(part: &Path) -> Vec<PathBuf> {
    if part.is_dir() { entries(part).iter().flat_map(|entry| files(entry)).collect() } else { vec![part.to_owned()] }
}
