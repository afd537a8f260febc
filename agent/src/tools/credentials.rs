use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Chord, address};
use crate::text::quote;
use crate::vault::{Login, Site};
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Save {
    /// A host (https) or an origin
    domain: String,
    username: String,
    password: String,
    /// A base32 key or an otpauth: address
    totp: Option<String>,
}

fn site(domain: &str) -> Result<Site> {
    domain.parse().map_err(|problem| Code::InvalidArgs.because(format!("\"domain\" {problem}.")))
}

impl Handler for Save {
    const SPEC: Spec = Spec {
        name: "credential_save",
        description: "Save a login in the vault.",
        effect: Effect::HighRisk,
        shared: &[],
        words: &["domain", "username", "password"],
        returns: "`domain`, `username`, and whether it `replaced` that account's password. A bare host means https on that host, with or without `www.`. A person should use `hermes-browser vault add`, which shows the password to no model and no shell history.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        if self.password.is_empty() {
            fail!(InvalidArgs, "\"password\" is empty.");
        }
        call.note_secret(self.password.as_str().into());
        let totp = self.totp.filter(|seed| !seed.trim().is_empty()).map(|seed| seed.parse()).transpose();
        let totp = totp.map_err(|problem| Code::InvalidArgs.because(format!("\"totp\" {problem}.")))?;
        let login = Login { site: site(&self.domain)?, username: self.username, password: self.password.into(), totp };
        let mut output = Output::default().with("domain", &login.site).with("username", &login.username);
        if login.site.is_bare_host() && login.site.url().parse().is_ok_and(|url| address::is_loopback(&url)) {
            output.warn(format!("A bare host means https. For plain http, save it as http://{}.", login.site));
        }
        let replaced = call.commons().secrets.with_vault(|vault| vault.change(|contents| contents.save(login))).await?;
        Ok(output.with("replaced", replaced.is_some()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct List {}

impl Handler for List {
    const SPEC: Spec = Spec {
        name: "credential_list",
        description: "List the saved logins, without their secrets.",
        effect: Effect::Read,
        shared: &[],
        words: &[],
        returns: "`credentials`: each `domain` and `username`, and `oneTimeCode` if it has a key for those.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let contents = call.commons().secrets.with_vault(|vault| vault.contents()).await?;
        let rows = contents.logins.iter().map(|login| {
            let row = Output::default().with("domain", &login.site).with("username", &login.username);
            if login.totp.is_some() { row.with("oneTimeCode", true) } else { row }
        });
        Ok(Output::default().with("credentials", rows.collect::<Vec<_>>()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Remove {
    domain: String,
    username: Option<String>,
}

impl Handler for Remove {
    const SPEC: Spec = Spec {
        name: "credential_remove",
        description: "Remove a saved login.",
        effect: Effect::HighRisk,
        shared: &[],
        words: &["domain", "username"],
        returns: "`domain` and `username`. A site with several accounts needs `username`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let site = site(&self.domain)?;
        let remove = move |logins: &mut Vec<Login>| {
            let named = |login: &Login| self.username.as_ref().is_none_or(|username| *username == login.username);
            let places = |fits: &dyn Fn(&Site) -> bool| {
                (0..logins.len()).filter(|at| fits(&logins[*at].site) && named(&logins[*at])).collect::<Vec<_>>()
            };
            let places = Some(places(&|saved| *saved == site))
                .filter(|exact| !exact.is_empty())
                .unwrap_or_else(|| places(&|saved| saved.overlaps(&site)));
            match places[..] {
                [place] => Ok(logins.remove(place)),
                [] => fail!(NotFound, "No such login is saved for {site}. credential_list shows those that are."),
                _ => fail!(
                    Ambiguous,
                    "{site} has several logins. Give one's \"username\": {}.",
                    places.iter().map(|at| quote(&logins[*at].username)).collect::<Vec<_>>().join(", ")
                ),
            }
        };
        let removed = call
            .commons()
            .secrets
            .with_vault(move |vault| vault.change(|contents| remove(&mut contents.logins)))
            .await??;
        Ok(Output::default().with("domain", removed.site).with("username", removed.username))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Fill {
    /// If the site has several
    username: Option<String>,
    #[serde(default)]
    submit: bool,
}

impl Handler for Fill {
    const SPEC: Spec = Spec {
        name: "credential_fill",
        description: "Fill the page's sign-in form from the vault; you never see the password. Call it again for each later step, such as a one-time code.",
        effect: Effect::HighRisk,
        shared: &[Shared::Tab],
        words: &["username"],
        returns: "`username`, `filled` (any of `username`, `password` and `code`) and `changes`. Later steps in a tab go on with the same account. See [Security](security.md) for the pages that get no login.",
    };
    const ASKS_FOR_ITSELF: bool = true;

    async fn run(self, call: &Call) -> Result<Output> {
        let contents = call.commons().secrets.with_vault(|vault| vault.contents()).await?;
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            action.remaining = self.submit.into();
            let filled = action.sign_in(&contents.logins, self.username.as_deref()).await?;
            // A form may send itself as soon as it is complete.
            if self.submit
                && action.page.give_focus(&filled.last_field, "focus", json!({})).await.is_ok_and(|has_focus| has_focus)
            {
                action.page.renew(ACTION_TIMEOUT);
                action.press_key(&Chord::named("Enter"), 1).await?;
            } else if self.submit {
                action.page.warn("Enter was not pressed, since the field has gone or takes no focus.");
            }
            Ok(Output::default().with("username", filled.username).with("filled", filled.parts))
        };
        let outcome = outcome.await;
        action.finish(outcome).await
    }
}
