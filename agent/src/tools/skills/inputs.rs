//! A skill's inputs. In its steps `{{name}}` stands for one, and `{{}}` for two opening braces.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::gate::SkillInput;
use crate::storage::SkillStep;
use crate::tools::registry;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{([\w-]*)\}\}").expect("a constant"));
/// A segment of a path, or the value in a query.
static URL_PART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([/=])([^/?&#=]+)").expect("a constant"));

#[derive(Clone, Copy, PartialEq)]
enum InputKind {
    Text,
    Url,
}

/// Every text of a step that an input can be in.
fn texts(step: &mut SkillStep) -> Vec<(InputKind, &mut String)> {
    let declared = registry().find(&step.tool).map_or(&[][..], |entry| entry.spec().skill_inputs);
    let mut found = Vec::new();
    gather(&mut step.arguments, declared, None, &mut found);
    for target in step.targets.values_mut() {
        found.extend([(InputKind::Text, &mut target.name), (InputKind::Text, &mut target.around)]);
    }
    found
}

/// `kind` is that of the nearest declared field around `value`.
fn gather<'v>(
    value: &'v mut Value,
    declared: &[SkillInput],
    kind: Option<InputKind>,
    found: &mut Vec<(InputKind, &'v mut String)>,
) {
    match value {
        Value::String(text) => found.extend(kind.map(|kind| (kind, text))),
        Value::Array(items) => items.iter_mut().for_each(|item| gather(item, declared, kind, found)),
        Value::Object(fields) => {
            for (name, field) in fields {
                let own_kind = declared.iter().find_map(|input| match input {
                    SkillInput::Text(declared) if declared == name => Some(InputKind::Text),
                    SkillInput::Url(declared) if declared == name => Some(InputKind::Url),
                    _ => None,
                });
                gather(field, declared, own_kind.or(kind), found);
            }
        }
        _ => {}
    }
}

/// The texts in a step's arguments that can become inputs as they stand.
pub(super) fn plain_texts(step: &SkillStep) -> Vec<String> {
    let mut step = SkillStep { targets: BTreeMap::new(), ..step.clone() };
    texts(&mut step).into_iter().filter(|(kind, _)| *kind == InputKind::Text).map(|(_, text)| text.clone()).collect()
}

/// Puts each input's name where its recorded value is.
pub(super) fn name(steps: &mut [SkillStep], inputs: &BTreeMap<String, String>) -> Result<()> {
    for (name, value) in inputs {
        if PLACEHOLDER.captures(&format!("{{{{{name}}}}}")).is_none_or(|found| found[1] != *name || name.is_empty())
            || value.is_empty()
        {
            fail!(InvalidArgs, "The input {} needs a name of letters, digits, - and _, and a value.", quote(name));
        }
    }
    let mut longest_first: Vec<_> = inputs.iter().collect();
    longest_first.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let mut used = BTreeSet::new();
    for step in steps {
        // A quantity may have been given as a number.
        if let Some(number) = step.arguments.get_mut("value").filter(|value| value.is_number()) {
            *number = number.to_string().into();
        }
        for (kind, text) in texts(step) {
            *text = if kind == InputKind::Url {
                name_in_url(text, &longest_first, &mut used)
            } else {
                name_in_text(text, &longest_first, &mut used)
            };
        }
    }
    match inputs.iter().find(|(name, _)| !used.contains(name.as_str())) {
        Some((name, value)) => fail!(
            InvalidArgs,
            "The input {} is {}, which no step has, or which another input has taken.",
            quote(name),
            quote(value)
        ),
        None => Ok(()),
    }
}

type Inputs<'i> = [(&'i String, &'i String)];

fn name_in_text<'i>(text: &str, inputs: &Inputs<'i>, used: &mut BTreeSet<&'i str>) -> String {
    let (mut named, mut at) = (String::new(), 0);
    while let Some(letter) = text[at..].chars().next() {
        let is_word = |letter: Option<char>| letter.is_some_and(|letter| letter.is_ascii_alphanumeric());
        let stands_here = |value: &str| {
            text[at..]
                .strip_prefix(value)
                .is_some_and(|rest| !is_word(text[..at].chars().next_back()) && !is_word(rest.chars().next()))
        };
        let (written, length) = match inputs.iter().find(|(_, value)| stands_here(value)) {
            Some((name, value)) => {
                used.insert(name);
                (format!("{{{{{name}}}}}"), value.len())
            }
            None if text[at..].starts_with("{{") => ("{{}}".to_owned(), 2),
            None => (letter.to_string(), letter.len_utf8()),
        };
        named += &written;
        at += length;
    }
    named
}

/// Only a whole part counts, and never the host, so a new value cannot lead to another site.
fn name_in_url<'i>(url: &str, inputs: &Inputs<'i>, used: &mut BTreeSet<&'i str>) -> String {
    let after_scheme = url.find("://").map_or(0, |at| at + 3);
    let (site, rest) = url.split_at(url[after_scheme..].find(['/', '?']).map_or(url.len(), |at| after_scheme + at));
    let rest = rest.replace("{{", "{{}}");
    let named = URL_PART.replace_all(&rest, |part: &Captures| {
        let is_it = |value: &str| {
            [part[2].to_owned(), part[2].replace('+', " ")]
                .iter()
                .any(|written| percent_decode_str(written).decode_utf8_lossy() == value)
        };
        inputs.iter().find(|(_, value)| is_it(value)).map_or(part[0].to_owned(), |(name, _)| {
            used.insert(name);
            format!("{}{{{{{name}}}}}", &part[1])
        })
    });
    format!("{site}{named}")
}

/// Puts each input's value where its name is.
pub(super) fn fill(step: &mut SkillStep, values: &BTreeMap<String, String>) {
    for (kind, text) in texts(step) {
        let filled = PLACEHOLDER.replace_all(text, |found: &Captures| match values.get(&found[1]) {
            Some(value) if kind == InputKind::Url => utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
            Some(value) => value.clone(),
            None if found[1].is_empty() => "{{".to_owned(),
            None => found[0].to_owned(),
        });
        *text = filled.into_owned();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn replayed(arguments: Value, recorded: &str, new: &str) -> Result<Value> {
        let mut steps = [SkillStep { tool: "browser_wait".to_owned(), arguments, targets: BTreeMap::new(), tab: None }];
        name(&mut steps, &[("a".to_owned(), recorded.to_owned())].into())?;
        fill(&mut steps[0], &[("a".to_owned(), new.to_owned())].into());
        Ok(steps[0].arguments.take())
    }

    #[test]
    fn a_new_value_replaces_whole_words_and_stays_text() {
        let recorded = json!({"url": "http://1:1/1/10?q=1&r=11", "text": "1 of 10", "code": "1"});
        let url = "http://1:1/%2F%3F%26%7B%7Ba%7D%7D/10?q=%2F%3F%26%7B%7Ba%7D%7D&r=11";
        let expected = json!({"url": url, "text": "/?&{{a}} of 10", "code": "1"});
        assert_eq!(replayed(recorded, "1", "/?&{{a}}").unwrap(), expected);
        assert!(replayed(json!({"text": "Seoul"}), "Seo", "").unwrap_err().message.contains("no step has"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_recorded_value_gives_back_the_recorded_text(
            before in "[{}a 고]{0,8}",
            value in "[{}b고]{1,4}",
            after in "[{}a 고]{0,8}",
        ) {
            let arguments = json!({"text": format!("{before} {value} {after}")});
            prop_assert_eq!(replayed(arguments.clone(), &value, &value).unwrap(), arguments);
        }
    }
}
