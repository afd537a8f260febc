//! Puts a saved login into the sign-in form of its own site.
//!
//! No keys are sent: they go wherever the focus is, and a frame of another site can take that. The
//! value is set by a script that runs only in the form's own document.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::target::Located;
use super::{Action, Element, Locator, Needs, Page};
use crate::error::fail;
use crate::limits::{Effect, Origin};
use crate::text::quote;
use crate::vault::{Login, Secret};
use crate::{Code, Result};

/// A code with less time left than this may expire on its way, so the next is waited for.
const LEAST_CODE_SECONDS: u64 = 3;

#[derive(Deserialize)]
struct Fields {
    username: Option<u32>,
    password: Option<u32>,
    /// One field, or one for each digit.
    code: Vec<u32>,
    /// The account that the form already names.
    named: String,
    /// A sandboxed frame has its site's address, but not its site's trust.
    opaque: bool,
}

struct Form {
    fields: Fields,
    first: Element,
    origin: Origin,
}

pub(crate) struct Filled {
    pub username: String,
    pub parts: Vec<&'static str>,
    pub last_field: Element,
}

impl Action<'_> {
    /// Fills the step of the sign-in that the page shows.
    pub async fn sign_in(&mut self, logins: &[Login], username: Option<&str>) -> Result<Filled> {
        let form = self.page.find_form(logins).await?;
        let login = self.page.choose_account(&form, logins, username)?;
        self.page
            .authorize(
                Effect::HighRisk,
                "signing in",
                format!("sign in as {}", quote(&login.username)),
                &form.first.frame,
            )
            .await?;

        let Fields { username, password, code, .. } = &form.fields;
        let mut values: Vec<(&str, u32, Secret)> = Vec::new();
        values.extend(
            username.filter(|_| !login.username.is_empty()).map(|id| ("username", id, login.username.as_str().into())),
        );
        values.extend(password.map(|id| ("password", id, login.password.clone())));
        match (one_time_code(login, !code.is_empty()).await, &code[..]) {
            (Some(digits), [id]) => values.push(("code", *id, digits.into())),
            (Some(digits), ids) if ids.len() == digits.len() => {
                values.extend(ids.iter().zip(digits.chars()).map(|(id, digit)| ("code", *id, digit.to_string().into())))
            }
            _ if values.is_empty() => fail!(
                NotFound,
                "The page asks for a code that the vault cannot make for this login. Hand the tab over with browser_wait and \"person\"."
            ),
            _ => {}
        }

        let (page, tab) = (&self.page, self.page.tab);
        for (_, id, _) in &values[..if code.len() > 1 { 1 } else { values.len() }] {
            let field =
                Located { element: form.first.sibling(*id), label: "the sign-in field".to_owned(), exactly: None };
            page.reach(&Locator::Known(field), Needs { enabled: true, for_keys: true, ..Needs::default() }).await?;
        }
        page.call.browser.update(|state| state.permit_login(tab, &form.origin))?;
        page.note(|tab| tab.memory.account = Some(login.username.clone()))?;
        self.arm(&form.first.frame).await?;
        self.note_carried_out();
        let fills: Vec<_> = values
            .iter()
            .map(|(part, id, value)| json!({"id": id, "value": value, "secret": *part != "username"}))
            .collect();
        self.page.run_at_origin(&form.first, &form.origin, "fillLogin", json!({"fills": fills})).await?;
        self.settle(&form.first.frame, false).await?;

        match self.page.ask_element::<Option<String>>(&form.first, "lostLogin", json!({})).await {
            Ok(Some(label)) => fail!(
                ValueRejected,
                "{label} did not keep what was filled in. Hand the tab over with browser_wait and \"person\"."
            ),
            Err(error) if error.code != Code::StaleRef => return Err(error),
            _ => {}
        }
        let mut parts: Vec<_> = values.iter().map(|(part, ..)| *part).collect();
        parts.dedup();
        Ok(Filled {
            username: login.username.clone(),
            parts,
            last_field: form.first.sibling(values.last().map_or(form.first.id, |(_, id, _)| *id)),
        })
    }
}

impl Page<'_> {
    /// The sign-in form of a site that has a login, once there is one.
    async fn find_form(&self, logins: &[Login]) -> Result<Form> {
        loop {
            let (mut forms, mut strangers) = (Vec::new(), Vec::new());
            for (frame, answered) in self.ask_every_frame::<Fields>("loginFields", json!({})).await? {
                let fields = answered.value;
                let Some(id) = fields.username.or(fields.password).or(fields.code.first().copied()) else { continue };
                match self.origin_of(&frame).await?.filter(|_| !fields.opaque) {
                    Some(origin) if logins.iter().any(|login| login.site.covers(&origin)) => {
                        forms.push(Form { first: Element { frame, document: answered.document, id }, fields, origin })
                    }
                    origin => strangers.push((
                        fields.password.is_some(),
                        origin.map_or("a frame with no origin".to_owned(), |origin| origin.to_string()),
                    )),
                }
            }
            if let Some(form) = forms.into_iter().min_by_key(|form| form.fields.password.is_none()) {
                return Ok(form);
            }
            match strangers.into_iter().max() {
                Some((has_password, origin)) if has_password || self.time_left().is_zero() => fail!(
                    NotFound,
                    "No login is saved for {origin}, which the sign-in form belongs to. A login goes only to its own site; credential_list shows those."
                ),
                None if self.time_left().is_zero() => {
                    fail!(NotFound, "The page shows no sign-in field. Open its sign-in form first.")
                }
                _ => self.next_change().await?,
            }
        }
    }

    fn choose_account<'l>(&self, form: &Form, logins: &'l [Login], username: Option<&str>) -> Result<&'l Login> {
        let mut accounts: Vec<_> = logins.iter().filter(|login| login.site.covers(&form.origin)).collect();
        // One saved for the very origin outranks the same account's for the host.
        accounts.sort_by_key(|login| (&login.username, login.site.is_bare_host()));
        accounts.dedup_by_key(|login| login.username.clone());
        let named = |name: &str| {
            accounts
                .iter()
                .find(|login| login.username == name)
                .or(accounts.iter().find(|login| login.username.eq_ignore_ascii_case(name)))
                .copied()
        };
        let earlier = self.look(|tab| tab.memory.account.clone())?.filter(|_| form.fields.username.is_none());
        let implied = Some(&form.fields.named)
            .filter(|name| !name.is_empty())
            .into_iter()
            .chain(&earlier)
            .find_map(|name| named(name));
        let list = accounts.iter().map(|login| quote(&login.username)).collect::<Vec<_>>().join(", ");
        match (username, &accounts[..]) {
            (Some(name), _) => named(name).ok_or_else(|| {
                Code::NotFound.because(format!("{} has no login for {}. It has: {list}.", form.origin, quote(name)))
            }),
            (None, [only]) => Ok(only),
            (None, _) => implied.ok_or_else(|| {
                Code::Ambiguous
                    .because(format!("{} has several logins. Give one as \"username\": {list}.", form.origin))
            }),
        }
    }

    /// What the person has typed into a sign-in form, in any frame, and whether the form is still there.
    pub async fn typed_login(&self) -> Result<Option<(Login, bool)>> {
        for (frame, answered) in self.ask_every_frame::<Option<(String, Secret, bool)>>("typedLogin", json!({})).await?
        {
            if let Some((username, password, is_shown)) = answered.value {
                let origin = match frame.owner() {
                    // The page may be gone by the time that it is asked again.
                    None => self.look(|tab| tab.url().and_then(Origin::of))?,
                    Some(_) => self.origin_of(&frame).await?,
                };
                return Ok(
                    origin.map(|origin| (Login { site: origin.into(), username, password, totp: None }, is_shown))
                );
            }
        }
        Ok(None)
    }
}

async fn one_time_code(login: &Login, is_wanted: bool) -> Option<String> {
    let (seed, now) = (login.totp.as_ref().filter(|_| is_wanted)?, chrono::Utc::now().timestamp().unsigned_abs());
    match seed.code_at(now)? {
        (_, left @ ..LEAST_CODE_SECONDS) => {
            tokio::time::sleep(Duration::from_secs(left)).await;
            seed.code_at(now + left).map(|(code, _)| code)
        }
        (code, _) => Some(code),
    }
}
