//! Translates the window's text.
//!
//! The English stands in the code. Its words make the id of its message in the Fluent files of `assets/locales`, and
//! a text that has no message there stays English.

use std::cell::RefCell;
use std::collections::HashMap;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource};

/// Each with its tag, its own name for itself, and its messages.
pub const LANGUAGES: [(&str, &str, &str); 3] = [
    ("en", "English", ""),
    ("ko", "한국어", include_str!("../../../assets/locales/ko.ftl")),
    ("zh", "中文", include_str!("../../../assets/locales/zh.ftl")),
];
const WORDS_IN_AN_ID: usize = 8;

thread_local! {
    static CURRENT: RefCell<Language> = RefCell::new(Language::new(LANGUAGES[0]));
}

struct Language {
    tag: &'static str,
    bundle: FluentBundle<FluentResource>,
    known: HashMap<&'static str, &'static str>,
}

/// Translates a text with `{name}` places, and fills them in.
macro_rules! tr_with {
    ($english:literal, $($name:ident = $value:expr),+ $(,)?) => {
        $crate::ui::language::translate($english, &[$((stringify!($name), $value.to_string())),+])
    };
}
pub(super) use tr_with;

/// Takes the setting, or else the first of the system's languages that it has. Gives whether that is a change.
pub fn choose(setting: Option<&str>) -> bool {
    static SYSTEM: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| sys_locale::get_locales().collect());
    let is_it =
        |wanted: &str, tag: &str| wanted.split(['-', '_']).next().is_some_and(|it| it.eq_ignore_ascii_case(tag));
    let mut wanted = setting.into_iter().chain(SYSTEM.iter().map(String::as_str));
    let found = wanted.find_map(|wanted| LANGUAGES.into_iter().find(|(tag, ..)| is_it(wanted, tag)));
    let language = found.unwrap_or(LANGUAGES[0]);
    let is_change = language.0 != tag();
    if is_change {
        CURRENT.set(Language::new(language));
    }
    is_change
}

pub fn tag() -> &'static str {
    CURRENT.with_borrow(|language| language.tag)
}

pub fn tr(english: &'static str) -> &'static str {
    CURRENT.with_borrow_mut(|Language { bundle, known, .. }| {
        *known.entry(english).or_insert_with(|| format(bundle, english, &[]).map_or(english, |text| text.leak()))
    })
}

/// Also for the texts of the engine, which are not known here.
pub fn translate(english: &str, values: &[(&str, String)]) -> String {
    CURRENT.with_borrow(|language| format(&language.bundle, english, values)).unwrap_or_else(|| {
        let filled = |part: &str| {
            let (name, rest) = part.split_once('}')?;
            values.iter().find(|(known, _)| *known == name).map(|(_, value)| format!("{value}{rest}"))
        };
        let mut parts = english.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| text + &filled(part).unwrap_or_else(|| format!("{{{part}")))
    })
}

pub fn id_of(english: &str) -> String {
    let text = english.to_lowercase().replace('?', " q").replace('…', " more");
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(WORDS_IN_AN_ID).collect::<Vec<_>>().join("-")
}

fn format(bundle: &FluentBundle<FluentResource>, english: &str, values: &[(&str, String)]) -> Option<String> {
    let pattern = bundle.get_message(&id_of(english))?.value()?;
    let values: FluentArgs = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
    Some(bundle.format_pattern(pattern, Some(&values), &mut Vec::new()).into_owned())
}

impl Language {
    fn new((tag, _, messages): (&'static str, &str, &str)) -> Self {
        let mut bundle = FluentBundle::new(tag.parse().into_iter().collect());
        // egui would draw the marks that isolate a value.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(FluentResource::try_new(messages.to_owned()).unwrap_or_else(|(sound, _)| sound));
        Self { tag, bundle, known: HashMap::new() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use regex::Regex;

    use super::*;

    #[test]
    fn every_text_has_a_message_with_the_same_places() {
        let call = Regex::new(r#"(?s)(?:\btr\(|tr_with!\(|NAME: &str = )\s*"((?:\\.|[^"\\])*)""#).unwrap();
        let place = Regex::new(r"\{(\w+)\}").unwrap();
        let places = |text: &str| place.find_iter(text).map(|found| found.as_str().to_owned()).collect::<BTreeSet<_>>();
        let folders =
            ["", "screens", "sidebar"].map(|folder| format!("{}/src/ui/{folder}", env!("CARGO_MANIFEST_DIR")));
        let files =
            folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|file| file.unwrap().path());
        let source: String =
            files.filter(|file| !file.ends_with("language.rs")).flat_map(std::fs::read_to_string).collect();
        let texts: BTreeSet<_> = call.captures_iter(&source).map(|found| found[1].replace("\\n", "\n")).collect();
        assert!(texts.len() > 300);
        assert_eq!(texts.iter().map(|text| id_of(text)).collect::<BTreeSet<_>>().len(), texts.len(), "two share an id");
        for language in &LANGUAGES[1..] {
            assert!(FluentResource::try_new(language.2.to_owned()).is_ok());
            let bundle = Language::new(*language).bundle;
            for text in &texts {
                let values: Vec<_> =
                    place.captures_iter(text).map(|found| (found.extract::<1>().1[0], found[0].to_owned())).collect();
                let message = format(&bundle, text, &values).unwrap_or_else(|| panic!("{}: {text}", language.0));
                assert_eq!((places(&message), message.contains("{$")), (places(text), false), "{message}");
            }
        }
    }

    #[test]
    fn a_value_stays_text() {
        let say = || tr_with!("{speaker} says", speaker = "{ $speaker } {speaker}");
        choose(Some("en"));
        assert_eq!(say(), "{ $speaker } {speaker} says");
        choose(Some("zh_CN"));
        assert_eq!(say(), "{ $speaker } {speaker} 显示");
    }
}
