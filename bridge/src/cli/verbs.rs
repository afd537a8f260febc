//! Every tool as a subcommand: its arguments as flags, and the usual ones also as bare words.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use heck::ToKebabCase;
use hermes_agent::gate::{CommonArgs, FileArg, ToolEntry, ToolGroup};
use hermes_agent::policy::Mode;
use hermes_agent::tools::{self, ScreenshotFormat};
use serde_json::{Map, Value, json};

use super::{Caller, TypedCall};

const WORDS: &str = "words";

struct Verb {
    name: String,
    about: String,
    entry: &'static ToolEntry,
    fixed: Map<String, Value>,
}

fn verbs() -> impl Iterator<Item = Verb> {
    tools::registry().current().flat_map(|entry| {
        let own = Verb { name: verb_name(entry), about: entry.summary().to_owned(), entry, fixed: Map::new() };
        let short = entry.spec().shorthands.iter().map(move |shorthand| Verb {
            name: shorthand.verb.to_owned(),
            about: shorthand.about.to_owned(),
            entry,
            fixed: serde_json::from_str(shorthand.fixed).expect("a test builds every command"),
        });
        std::iter::once(own).chain(short)
    })
}

/// Each tool's command, and the group that the tool is in.
pub(super) fn groups() -> impl Iterator<Item = (String, ToolGroup)> {
    verbs().map(|verb| (verb.name, verb.entry.spec().group))
}

fn verb_name(entry: &ToolEntry) -> String {
    entry.name.trim_start_matches("browser_").replace('_', "-")
}

fn word_list<'w>(words: impl Iterator<Item = &'w &'static str>) -> String {
    words.map(|word| format!(" [{}]", word.to_kebab_case().to_uppercase())).collect()
}

/// The verb of a tool, with its bare words.
pub(super) fn usage(entry: &ToolEntry) -> String {
    verb_name(entry) + &word_list(entry.spec().positional_args.iter())
}

pub(super) fn commands() -> impl Iterator<Item = Command> {
    verbs().map(|verb| verb.command())
}

pub(super) fn usage_error(verb: &str, problem: &str) -> clap::Error {
    clap::Error::raw(
        clap::error::ErrorKind::InvalidValue,
        format!("{problem}\n\nFor more information, try 'hermes-browser {verb} --help'.\n"),
    )
}

/// The call that the command line makes, if its subcommand is a tool.
pub(super) fn read(matches: &ArgMatches) -> Option<Result<(TypedCall, Caller), clap::Error>> {
    let (name, matches) = matches.subcommand()?;
    let verb = verbs().find(|verb| verb.name == name)?;
    Some(verb.read(matches).map_err(|problem| usage_error(name, &problem)))
}

impl Verb {
    fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.entry.accepts["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !self.fixed.contains_key(*name))
    }

    fn words(&self) -> impl Iterator<Item = &&'static str> {
        self.entry.spec().positional_args.iter().filter(|word| !self.fixed.contains_key(**word))
    }

    fn heading_of(&self, argument: &str) -> &'static str {
        if self.entry.spec().target_args.is_some_and(|target| target.names().contains(&argument)) {
            "Target"
        } else if ["tabId", "timeoutMs", "maxChars", "cursor"].contains(&argument) {
            "Common options"
        } else {
            "Arguments"
        }
    }

    fn command(&self) -> Command {
        let words = word_list(self.words());
        let mut command = Command::new(self.name.clone())
            .override_usage(format!("hermes-browser {}{words} [OPTIONS]", self.name))
            .allow_negative_numbers(true);
        if !words.is_empty() {
            command = command.arg(Arg::new(WORDS).num_args(0..).hide(true));
        }
        if words.contains("TARGET") || words.contains("FROM") {
            command = command.after_help(
                "A target is a ref (e5), a point (120,40), a CSS selector that starts with # . or [, or else a text.",
            );
        }
        command = command.args(
            self.properties()
                .filter(|(name, _)| *name != "mode")
                .map(|(name, schema)| flag(name, schema).help_heading(self.heading_of(name))),
        );
        command = Caller::augment_args(command).about(self.about.clone()).long_about(self.entry.description.clone());
        if self.properties().any(|(name, _)| name == "proxy") {
            // Here `--proxy` is the instance's own.
            command = command.mut_arg("proxy", |proxy| proxy.long("browser-proxy"));
        }
        match self.properties().find(|(name, _)| *name == "mode") {
            // One flag serves the tool's `mode` and the browser's, whose values differ.
            Some((_, schema)) => command.mut_arg("mode", |mode| {
                mode.action(ArgAction::Append)
                    .value_parser(PossibleValuesParser::new(
                        choices(schema).into_iter().chain(Mode::NAMES.map(String::from)),
                    ))
                    .help("The tool's mode, or the browser's")
            }),
            None => command,
        }
    }

    fn read(&self, matches: &ArgMatches) -> Result<(TypedCall, Caller), String> {
        let mut matches = matches.clone();
        let mut arguments = self.fixed.clone();
        let mut browser_mode = None;
        for (name, schema) in self.properties() {
            let mut given: Vec<String> = matches.remove_many(&argument_id(name)).into_iter().flatten().collect();
            if name == "mode" {
                browser_mode = given
                    .extract_if(.., |mode| !choices(schema).contains(mode))
                    .last()
                    .and_then(|mode| mode.parse().ok());
            }
            if !given.is_empty() {
                arguments.insert(name.clone(), one_or_list(given));
            }
        }
        let words = matches.try_remove_many(WORDS).ok().flatten().into_iter().flatten().collect();
        self.place_words(words, &mut arguments)?;
        if let Some(missing) = self.required().find(|name| !arguments.contains_key(*name)) {
            return Err(format!("{} is required", missing.to_kebab_case().to_uppercase()));
        }

        let mut named_files = self.named_files(&arguments);
        let mut out = self.take_output_path(&mut arguments);
        // The name says what format the browser is to write, so the browser has to see it.
        let picture = out.take_if(|path| {
            self.entry.name == "browser_screenshot" && ScreenshotFormat::of(path) != ScreenshotFormat::Png
        });
        if let Some(path) = picture.and_then(|path| std::path::absolute(path).ok()) {
            named_files.extend(path.parent().map(PathBuf::from));
            arguments.shift_remove("maxChars");
            arguments.insert("path".to_owned(), path.to_string_lossy().into());
        }
        let mut caller = Caller::from_arg_matches(&matches).map_err(|error| error.to_string())?;
        caller.flags.mode = caller.flags.mode.or(browser_mode);
        Ok((TypedCall { tool: self.entry.name.to_owned(), arguments: arguments.into(), out, named_files }, caller))
    }

    fn named_files(&self, arguments: &Map<String, Value>) -> Vec<PathBuf> {
        let paths_in = |name: &str| {
            let values =
                arguments.get(name).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
            values.into_iter().flatten().filter_map(Value::as_str)
        };
        let mut files = Vec::new();
        for argument in self.entry.spec().file_args {
            match argument {
                FileArg::Reads(name) => files.extend(
                    paths_in(name).filter_map(|path| dunce::canonicalize(path).ok()).filter(|path| path.is_file()),
                ),
                FileArg::Writes(name) => files.extend(paths_in(name).filter_map(real_place)),
            }
        }
        files
    }

    fn required(&self) -> impl Iterator<Item = &str> {
        self.entry.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// A path that the user typed is written by this command, so `--files` has no say in it.
    fn take_output_path(&self, arguments: &mut Map<String, Value>) -> Option<PathBuf> {
        let path = self.entry.spec().takes(CommonArgs::OutputPath).then(|| arguments.shift_remove("path"))??;
        arguments.insert("maxChars".to_owned(), u32::MAX.into());
        path.as_str().map(PathBuf::from)
    }

    /// Gives the bare words, in order, to the arguments that no flag has set.
    fn place_words(&self, words: Vec<String>, arguments: &mut Map<String, Value>) -> Result<(), String> {
        let text_argument = self.entry.spec().target_args.map_or("text", |target| target.text);
        let text_names_target = text_argument == "text";
        let has_target = ["ref", "selector", "x", text_argument].iter().any(|name| arguments.contains_key(*name));
        let mut open: Vec<_> = self
            .words()
            .copied()
            .filter(|word| if *word == "target" { !has_target } else { !arguments.contains_key(*word) })
            .collect();
        if words.len() < open.len() {
            let fits = |word: &str| {
                words.first().is_none_or(|first| choices(&self.entry.schema["properties"][word]).contains(first))
            };
            let can_wait = |word: &str| {
                if word == "target" {
                    !text_names_target
                } else {
                    self.entry.schema["properties"][word]["enum"].is_array() && !fits(word)
                }
            };
            if open.len() > 1 && can_wait(open[0]) {
                open.remove(0);
            }
        }

        let mut words = words.into_iter();
        for name in open {
            let Some(word) = words.next() else { break };
            match (name, word.as_str()) {
                ("target", _) => arguments.extend(target(&word, text_argument)),
                ("from" | "to", _) => {
                    arguments.insert(name.to_owned(), target(&word, "text").into());
                }
                ("tab", _) => {
                    arguments.insert(if word.parse::<u32>().is_ok() { "tabId" } else { "url" }.to_owned(), word.into());
                }
                ("accept", "accept" | "dismiss") => {
                    arguments.insert(name.to_owned(), (word == "accept").into());
                }
                ("value", _) => {
                    drop(arguments.insert(name.to_owned(), one_or_list([word].into_iter().chain(&mut words).collect())))
                }
                _ => {
                    arguments.insert(name.to_owned(), word.into());
                }
            }
        }
        words
            .next()
            .map_or(Ok(()), |extra| Err(format!("unexpected word {extra:?}; put quotes around a text that has spaces")))
    }
}

/// A tool's `mode` shares the browser's flag. The others get a prefix, to keep them apart from the browser's.
fn argument_id(name: &str) -> String {
    if name == "mode" { name.to_owned() } else { format!("tool.{name}") }
}

fn choices(schema: &Value) -> Vec<String> {
    schema["enum"].as_array().into_iter().flatten().filter_map(|choice| Some(choice.as_str()?.to_owned())).collect()
}

/// What the reference and `--help` say of an argument.
pub(super) fn help_of(schema: &Value) -> &str {
    schema["description"].as_str().or(schema["title"].as_str()).unwrap_or_default()
}

/// Values stay text here. The gate gives them their types, as it does for any client.
fn flag(name: &str, schema: &Value) -> Arg {
    let arg = Arg::new(argument_id(name)).long(name.to_kebab_case()).help(help_of(schema).to_owned());
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => {
            arg.value_name("NAME").value_parser(PossibleValuesParser::new(choices(schema)))
        }
        Some("boolean") => arg
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(["true", "false"])
            .hide_possible_values(true),
        Some("integer" | "number") => {
            arg.value_name("N").value_parser(|text: &str| text.parse::<f64>().map(|_| text.to_owned()))
        }
        Some("string") if name == "path" => arg.value_name("FILE").visible_alias("out"),
        Some("string") => arg.value_name("TEXT"),
        Some("object") => arg.value_name("JSON"),
        _ => arg.value_name("VALUE").action(ArgAction::Append),
    }
}

/// The real path of something that may not exist yet, in a folder that does.
fn real_place(path: &str) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    dunce::canonicalize(&path).ok().or_else(|| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?)))
}

fn one_or_list(mut values: Vec<String>) -> Value {
    if values.len() == 1 { values.remove(0).into() } else { values.into() }
}

fn target(word: &str, text_argument: &str) -> Map<String, Value> {
    let is_ref = word.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok());
    let is_selector = word.len() > 1
        && (word.starts_with(['#', '.', '[']) || (word.contains('[') && word.ends_with(']') && !word.contains(' ')));
    let target = match word.split_once(',').and_then(|(x, y)| Some((x.parse::<f32>().ok()?, y.parse::<f32>().ok()?))) {
        Some((x, y)) => json!({"x": x, "y": y}),
        None if is_ref => json!({"ref": word}),
        None if is_selector => json!({"selector": word}),
        None => json!({text_argument: word}),
    };
    target.as_object().cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(line: &[&str]) -> Result<(TypedCall, Caller), clap::Error> {
        read(&super::super::command().try_get_matches_from([&["hermes-browser"], line].concat())?).unwrap()
    }

    #[test]
    fn words_and_flags_become_arguments() {
        for (line, expected) in [
            (&["type", "e5", "hello", "--submit"][..], json!({"ref": "e5", "text": "hello", "submit": "true"})),
            (&["type", "Email", "a@b"], json!({"label": "Email", "text": "a@b"})),
            (&["type", "hello"], json!({"text": "hello"})),
            (&["fill", "--selector", "select", "a", "b"], json!({"selector": "select", "value": ["a", "b"]})),
            (&["click", "10,20", "--count", "2"], json!({"x": 10.0, "y": 20.0, "count": "2"})),
            (&["read", "#main"], json!({"selector": "#main"})),
            (&["ax", "e1"], json!({"mode": "ax", "ref": "e1"})),
            (&["scroll", "--dy", "-40"], json!({"dy": "-40"})),
            (&["tabs", "close", "2"], json!({"action": "close", "tabId": "2"})),
            (&["drag", "e1", "Bin"], json!({"from": {"ref": "e1"}, "to": {"text": "Bin"}})),
            (&["dialog", "dismiss"], json!({"accept": false})),
        ] {
            assert_eq!(call(line).unwrap().0.arguments, expected, "{line:?}");
        }
    }

    #[test]
    fn one_flag_serves_both_kinds_of_mode() {
        let (typed, caller) = call(&["read", "--mode", "ask", "--mode", "text"]).unwrap();
        assert_eq!((typed.arguments, caller.flags.mode), (json!({"mode": "text"}), Some(Mode::Ask)));
    }

    #[test]
    fn bad_usage_is_refused() {
        for line in [&["open"][..], &["click", "Sign", "in"], &["click", "e1", "--count", "many"]] {
            assert_eq!(call(line).err().unwrap().exit_code(), 2, "{line:?}");
        }
    }
}
