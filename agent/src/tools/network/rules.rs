//! Rules, globs and headers as a caller writes them, checked before any takes effect.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{Headers, Rule, RuleAction};
use crate::gate::ToolContext;

/// They say where a request goes and where it ends, which is the proxy's business.
const RESERVED_HEADERS: [&str; 7] =
    ["host", "content-length", "transfer-encoding", "connection", "upgrade", "te", "proxy-authorization"];

#[derive(Deserialize, JsonSchema)]
pub(crate) struct GivenRule {
    /// A glob; * crosses /
    url: String,
    #[serde(rename = "type")]
    kind: RuleKind,
    status: Option<i64>,
    headers: Option<Map<String, Value>>,
    #[schemars(schema_with = "body_schema")]
    #[serde(default)]
    body: Option<Value>,
    to: Option<String>,
}

fn body_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [{"type": "string"}, {"type": "object"}]})
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RuleKind {
    Mock,
    Redirect,
    Block,
    Header,
}

impl GivenRule {
    pub fn checked(self, context: &ToolContext, at: usize) -> Result<Rule> {
        let url = checked_glob(&format!("rules[{at}].url"), &self.url)?;
        let headers =
            self.headers.map(|headers| checked_headers(&format!("rules[{at}].headers"), &headers)).transpose()?;
        let action = match (self.kind, self.status, headers, self.body, self.to) {
            (RuleKind::Mock, Some(status), ..) if !(200..600).contains(&status) => {
                fail!(InvalidArgs, "\"rules[{at}].status\" must be from 200 to 599, not {status}.")
            }
            (RuleKind::Mock, status, headers, body, None) => {
                let body =
                    body.map_or(String::new(), |body| body.as_str().map_or_else(|| body.to_string(), str::to_owned));
                RuleAction::Mock { status: status.unwrap_or(200) as u16, headers: headers.unwrap_or_default(), body }
            }
            (RuleKind::Redirect, None, None, None, Some(to)) => match Url::parse(&to)
                .ok()
                .filter(|to| ["http", "https"].contains(&to.scheme()))
            {
                Some(to) if context.browser().config.origins.allows(&to) => RuleAction::Redirect { to },
                Some(to) => {
                    fail!(Blocked, "\"rules[{at}].to\" is blocked: {}.", context.browser().config.origins.refusal(&to))
                }
                None => fail!(InvalidArgs, "\"rules[{at}].to\" must be a whole http or https URL, not {}.", quote(&to)),
            },
            (RuleKind::Block, None, None, None, None) => RuleAction::Block,
            (RuleKind::Header, None, Some(headers), None, None) => RuleAction::Header { headers },
            _ => fail!(
                InvalidArgs,
                "\"rules[{at}]\" does not fit its type. A mock may have status, headers and body; a redirect needs \
                 to; a header rule needs headers; a block has nothing more."
            ),
        };
        Ok(Rule { url, action })
    }
}

/// A glob must match a whole URL, so one that could match none is a mistake.
pub(crate) fn checked_glob(argument: &str, glob: &str) -> Result<String> {
    let start = glob.split('*').next().unwrap_or_default();
    let can_begin = |scheme: &&str| start.starts_with(scheme) || (glob.contains('*') && scheme.starts_with(start));
    if glob.contains(char::is_whitespace) || !["http://", "https://", "ws://", "wss://"].iter().any(can_begin) {
        fail!(
            InvalidArgs,
            "\"{argument}\" has {}, which can match no URL. A glob covers the whole URL, with * for any run of \
                characters, such as \"*/api/*\" or \"https://example.com/*\".",
            quote(glob)
        );
    }
    // As URLs are written on the wire: with a path, and in ASCII.
    Ok(match Url::parse(glob) {
        Ok(url) if !glob.contains('*') => url.into(),
        _ => percent_encoding::utf8_percent_encode(glob, percent_encoding::CONTROLS).to_string(),
    })
}

pub(crate) fn checked_headers(argument: &str, headers: &Map<String, Value>) -> Result<Headers> {
    let check = |(name, value): (&String, &Value)| {
        if !name.parse::<http::HeaderName>().is_ok_and(|name| !RESERVED_HEADERS.contains(&name.as_str())) {
            fail!(InvalidArgs, "\"{argument}\" has {}, which is no header that can be set.", quote(name));
        }
        match value {
            Value::String(text) if http::HeaderValue::from_bytes(text.as_bytes()).is_ok() => {
                Ok((name.to_lowercase(), text.clone()))
            }
            Value::Number(_) | Value::Bool(_) => Ok((name.to_lowercase(), value.to_string())),
            _ => fail!(InvalidArgs, "\"{argument}\" must give {} one line of text.", quote(name)),
        }
    };
    headers.iter().map(check).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::base::text::glob_matches;

    #[test]
    fn what_could_never_match_or_would_split_a_request_is_refused() {
        for glob in ["", "example.com", "/api/*", "* a"] {
            assert!(checked_glob("", glob).is_err(), "{glob}");
        }
        assert_eq!(
            ["https://a.test", "http*/고"].map(|glob| checked_glob("", glob).unwrap()),
            ["https://a.test/", "http*/%EA%B3%A0"]
        );
        for headers in [json!({"X": "a\r\nY: b"}), json!({"a b": ""}), json!({"Host": "a"}), json!({"X": []})] {
            assert!(checked_headers("", headers.as_object().unwrap()).is_err(), "{headers}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_glob_matches_as_its_regular_expression_does(glob in "[ab/*]{0,6}", text in "[ab/]{0,8}") {
            let expression = regex::Regex::new(&format!("^{}$", glob.replace('*', ".*"))).unwrap();
            prop_assert_eq!(glob_matches(&glob, &text), expression.is_match(&text));
        }
    }
}
