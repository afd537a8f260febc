//! Joins the ES modules in `assets` into the one classic script that the engine can inject.
//!
//! Only the forms that those modules use are understood: `import { a, b } from "./x.js";`,
//! `import "./x.js";`, and `export` before `const`, `function` or `class`. Each module keeps its own scope.

use std::fmt::Write;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Bundle {
    code: String,
    done: Vec<PathBuf>,
    open: Vec<PathBuf>,
}

impl Bundle {
    /// Adds a module after those it imports, and gives the variable that holds its exports.
    fn add(&mut self, path: &Path) -> String {
        let path = path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        if let Some(number) = self.done.iter().position(|done| *done == path) {
            return format!("module{number}");
        }
        assert!(!self.open.contains(&path), "{} imports itself, by way of {:?}", path.display(), self.open);
        self.open.push(path.clone());

        let source = std::fs::read_to_string(&path).expect("a module is UTF-8");
        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = source.lines().map(str::trim).filter(|line| !is_comment(line));
        while let Some(line) = lines.next() {
            if line.starts_with("import ") {
                let mut statement = line.to_owned();
                while !statement.ends_with(';') {
                    statement += lines.next().expect("an import ends with a semicolon");
                }
                let module =
                    self.add(&path.with_file_name(statement.split('"').nth(1).expect("an import names a file")));
                if let Some((names, _)) = statement["import ".len()..].split_once(" from ") {
                    let _ = writeln!(body, "const {names} = {module};");
                }
            } else {
                let declaration = line.strip_prefix("export ");
                exports.extend(
                    declaration
                        .and_then(|declaration| declaration.trim_start_matches("async ").split([' ', '(']).nth(1)),
                );
                let _ = writeln!(body, "{}", declaration.unwrap_or(line));
            }
        }

        let variable = format!("module{}", self.done.len());
        // The engine parses `(function` once, and an arrow function twice.
        let _ = writeln!(
            self.code,
            "const {variable} = (function () {{\n{body}return {{ {} }};\n}})();",
            exports.join(", ")
        );
        self.done.extend(self.open.pop());
        variable
    }
}

/// Every document parses the bundle, so it carries no comments.
fn is_comment(line: &str) -> bool {
    line.is_empty()
        || line.starts_with("//")
        || line.starts_with("* ")
        || line == "*"
        || line == "*/"
        || (line.starts_with("/**") && (line.ends_with("*/") || !line.contains("*/")))
}

fn main() {
    println!("cargo::rerun-if-changed=../assets/page");
    println!("cargo::rerun-if-changed=../assets/shims");
    let mut bundle = Bundle::default();
    bundle.add(Path::new("../assets/page/main.js"));
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(out.join("page.js"), bundle.code).expect("OUT_DIR is writable");
}
