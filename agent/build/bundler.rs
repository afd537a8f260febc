//! A small bundler, so that building the browser needs no Node.js. Each module keeps its own scope.
//!
//! It knows `import { a, b } from "./x.js";`, `import "./x.js";`, and `export` before one `const`,
//! `function` or `class`. It works line by line, and refuses whatever it could get wrong.

use std::path::{Path, PathBuf};

/// The body of a function, which returns what `entry` exports.
pub fn bundle(entry: &Path) -> Result<String, String> {
    let mut bundle = Bundle::default();
    let number = bundle.add(entry)?;
    Ok(format!("{}return module{number};\n", bundle.code))
}

#[derive(Default)]
struct Bundle {
    code: String,
    /// Each finished module, with the names that it exports.
    done: Vec<(PathBuf, Vec<String>)>,
    open: Vec<PathBuf>,
}

impl Bundle {
    /// Adds a module after those it imports, and gives its number.
    fn add(&mut self, path: &Path) -> Result<usize, String> {
        let in_file = |problem: String| format!("{}: {problem}", path.display());
        let path = path.canonicalize().map_err(|error| in_file(error.to_string()))?;
        if let Some(number) = self.done.iter().position(|(done, _)| *done == path) {
            return Ok(number);
        }
        if self.open.contains(&path) {
            return Err(in_file("it imports itself".to_owned()));
        }
        self.open.push(path.clone());

        let source = std::fs::read_to_string(&path).map_err(|error| in_file(error.to_string()))?;
        let mut lines = code_lines(&source).map_err(in_file)?.into_iter();
        let (mut body, mut exports) = (String::new(), Vec::new());
        while let Some(line) = lines.next() {
            match first_word(line) {
                "import" => {
                    let mut statement = line.to_owned();
                    while !statement.ends_with(';')
                        && let Some(more) = lines.next()
                    {
                        statement += more;
                    }
                    body += &self.import(&path, &statement).map_err(in_file)?;
                }
                "export" => {
                    let declaration = line["export".len()..].trim_start();
                    exports.push(exported_name(declaration).ok_or_else(|| in_file(unknown(line)))?.to_owned());
                    body += declaration;
                }
                _ => body += line,
            }
            body.push('\n');
        }

        let (number, names) = (self.done.len(), exports.join(", "));
        // The engine parses `(function` once, and an arrow function twice.
        self.code += &format!("const module{number} = (function () {{\n{body}return {{ {names} }};\n}})();\n");
        self.open.pop();
        self.done.push((path, exports));
        Ok(number)
    }

    /// Adds the module that `statement` names, and gives the code that takes its place.
    fn import(&mut self, importer: &Path, statement: &str) -> Result<String, String> {
        let [before, file, ";"] = statement.split('"').collect::<Vec<_>>()[..] else { return Err(unknown(statement)) };
        let names = match before {
            "import " => "",
            _ => before
                .strip_prefix("import {")
                .and_then(|rest| rest.strip_suffix("} from "))
                .ok_or(unknown(statement))?,
        };
        let number = self.add(&importer.with_file_name(file))?;
        let exports = &self.done[number].1;
        match names
            .split(',')
            .map(str::trim)
            .find(|name| !name.is_empty() && !exports.iter().any(|known| known == name))
        {
            Some(name) if name.contains(' ') => Err(unknown(statement)),
            Some(name) => Err(format!("{file} does not export {name}")),
            None => Ok(format!("const {{{names}}} = module{number};")),
        }
    }
}

fn exported_name(declaration: &str) -> Option<&str> {
    let rest = ["const ", "function ", "async function ", "class "]
        .iter()
        .find_map(|start| declaration.strip_prefix(start))?;
    Some(first_word(rest)).filter(|name| !name.is_empty())
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$').next().unwrap_or_default()
}

/// The lines without their indentation, and with no comment that has its lines to itself. Every document parses the
/// bundle.
fn code_lines(source: &str) -> Result<Vec<&str>, String> {
    let (mut lines, mut is_in_comment) = (Vec::new(), false);
    for mut line in source.lines().map(str::trim) {
        if is_in_comment || line.starts_with("/*") {
            let after = line.split_once("*/").map(|(_, after)| after.trim_start());
            is_in_comment = after.is_none();
            line = after.unwrap_or_default();
        }
        if line.is_empty() || line.starts_with("//") {
            continue;
        }
        if line.matches('`').count() % 2 == 1 {
            return Err(format!("a template string must end on the line that it starts on: {line}"));
        }
        let code = line.split("/*").next().unwrap_or_default();
        if code.contains("import(") || code.contains("import.meta") {
            return Err(unknown(line));
        }
        lines.push(line);
    }
    Ok(lines)
}

fn unknown(statement: &str) -> String {
    format!("the bundler does not know this form: {statement}")
}
