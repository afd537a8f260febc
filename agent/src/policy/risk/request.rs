//! A request that may change something, and what its address and its body say that it does.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Position, Url};

use crate::base::text::{quote, shorten};

const MAX_LISTED_FIELDS: usize = 20;
/// Fields whose value names what a request does.
const ACTION_FIELDS: &str =
    "action act cmd command do intent method op operation operation_name rest_route route status task";

/// Each kind of request, with the words that name it.
const MEANINGS: [(Meaning, &str); 8] = [
    (
        Meaning::Reads,
        "analytics autocomplete beacon collect count exists fetch filter find get heartbeat impression impressions list \
         load lookup metrics msearch ping pixel poll preview query read refresh render rum search sentry stats suggest \
         suggestions telemetry track tracking typeahead validate vitals",
    ),
    (Meaning::Local, "autosave autosaves bag basket cart carts consent draft drafts wishlist"),
    (
        Meaning::Routine,
        "auth authenticate event events layout like log login logout logs preferences prefs presence report seen session sessions \
         signin signout typing view views workspace workspaces",
    ),
    (Meaning::Removes, "del delete destroy erase expunge purge remove trash wipe"),
    (
        Meaning::Commits,
        "approve ban buy cancel deactivate deploy donate merge pay place publish purchase refund revoke sell send \
         subscribe terminate transfer upgrade withdraw",
    ),
    (
        Meaning::Money,
        "bid bids billing booking bookings charge charges checkout donations invoice invoices order orders payment \
         payments payout payouts purchases reservation reservations subscription subscriptions trade trades \
         transactions transfers withdrawals",
    ),
    (
        Meaning::Access,
        "acl collaborators grant grants invitation invitations invite invites keys member members membership \
         memberships password permission permissions role roles share shares sharing visibility",
    ),
    (Meaning::Message, "chat comment comments contact email mail message messages posts replies reply statuses tweets"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    /// It only reads, or reports on the visit.
    Reads,
    /// It changes a cart or a draft.
    Local,
    Routine,
    Removes,
    Commits,
    Money,
    Access,
    Message,
    Unknown,
}

/// One that the proxy holds until it has been judged.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct OutgoingRequest {
    pub method: String,
    pub url: Url,
    /// Its start, if it is long.
    pub body: String,
}

impl OutgoingRequest {
    /// The method, the address and the fields, for a user to read.
    pub(crate) fn describe(&self) -> String {
        let fields = self.fields();
        let body = match self.body.trim() {
            body if fields.is_empty() && !body.is_empty() => format!(" with {}", quote(body)),
            _ => list_fields(&fields),
        };
        format!("{} {}{body}", self.method, shorten(self.url.as_str(), 300))
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("{} {}", self.method, &self.url[..Position::AfterPath])
    }

    pub(super) fn meaning(&self) -> Meaning {
        static GRAPHQL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\s*(?:(?<reads>query\b|\{)|mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(?<field>\w+))")
                .expect("the pattern is a constant")
        });
        let mut names: Vec<String> = self.url.path_segments().into_iter().flatten().map(str::to_owned).collect();
        let mut is_query = false;
        for (name, value) in self.url.query_pairs().into_owned().chain(self.fields()) {
            let name = name.rsplit('.').next().unwrap_or_default().to_snake_case();
            if ACTION_FIELDS.split(' ').any(|known| known == name) {
                names.extend(value.split('/').map(str::to_owned));
            } else if name == "query" {
                let operations: Vec<_> = GRAPHQL.captures_iter(&value).collect();
                let mutations = operations.iter().filter_map(|found| Some(found.name("field")?.as_str().to_owned()));
                let mutations: Vec<_> = mutations.collect();
                is_query = mutations.is_empty() && !operations.is_empty();
                names.extend(mutations);
            }
        }
        if is_query {
            return Meaning::Reads;
        }
        let meanings: Vec<_> = names.iter().filter_map(|name| meaning_of(name)).collect();
        // The last name is the most specific, as in `/orders/search` and `/drafts/3/send`.
        let last = meanings.last().copied().unwrap_or(Meaning::Unknown);
        match last {
            _ if self.method != "DELETE" && last != Meaning::Removes => last,
            _ if meanings.contains(&Meaning::Local) => Meaning::Local,
            _ => Meaning::Removes,
        }
    }

    /// The values in a JSON, form or multipart body.
    fn fields(&self) -> Vec<(String, String)> {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s)form-data; name="([^"]*)"(?:; filename="([^"]*)"|\r\n\r\n(.*?)\r\n--)"#)
                .expect("the pattern is a constant")
        });
        let mut fields = Vec::new();
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(&self.body) {
            flatten("", &json, &mut fields);
        } else if self.body.starts_with("--") {
            fields.extend(
                PART.captures_iter(&self.body)
                    .filter_map(|part| Some((part[1].to_owned(), part.get(2).or(part.get(3))?.as_str().to_owned()))),
            );
        } else if self.body.contains('=') && !self.body.contains([' ', '{']) {
            fields.extend(url::form_urlencoded::parse(self.body.as_bytes()).into_owned());
        }
        fields
    }
}

/// In a name such as `getOrders` or `add_to_cart`, the word that says the most.
fn meaning_of(name: &str) -> Option<Meaning> {
    let name = name.to_snake_case();
    let of = |word: &str| {
        MEANINGS.iter().find(|(_, words)| words.split_whitespace().any(|known| known == word)).map(|(kind, _)| *kind)
    };
    let meanings: Vec<_> = name.split('_').filter_map(of).collect();
    let strongest = match meanings.first()? {
        Meaning::Reads => Meaning::Reads,
        _ if meanings.contains(&Meaning::Commits) => Meaning::Commits,
        _ if meanings.contains(&Meaning::Local) => Meaning::Local,
        _ if meanings.contains(&Meaning::Removes) => Meaning::Removes,
        _ => *meanings.last()?,
    };
    Some(strongest)
}

fn flatten(path: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                flatten(format!("{path}.{name}").trim_start_matches('.'), member, fields);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(path, item, fields)),
        Value::String(text) => fields.push((path.to_owned(), text.clone())),
        other => fields.push((path.to_owned(), other.to_string())),
    }
}

/// Such as ` with to="kim", amount="20"`. Tokens, passwords and empty fields would tell the user nothing.
pub(super) fn list_fields(fields: &[(String, String)]) -> String {
    let says_something = |(name, value): &&(String, String)| {
        !value.is_empty() && !["csrf", "nonce", "pass", "token"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let shown: Vec<_> = fields.iter().filter(says_something).collect();
    let pairs =
        shown.iter().take(MAX_LISTED_FIELDS).map(|(name, value)| format!("{}={}", shorten(name, 40), quote(value)));
    let listed = pairs.collect::<Vec<_>>().join(", ");
    match shown.len() {
        0 => String::new(),
        1..=MAX_LISTED_FIELDS => format!(" with {listed}"),
        all => format!(" with {listed} and {} more fields", all - MAX_LISTED_FIELDS),
    }
}
