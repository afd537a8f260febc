//! Puts a saved login into the sign-in form of its own site.
//!
//! No keys are sent: they go wherever the focus is, and a frame of another site can take that. The
//! value is set by a script that runs only in the form's own document.

use std::time::Duration;

use super::Result;
use super::act::action::Action;
use super::handle::Page;
use super::locate::target::Locator;
use crate::Code;
use crate::base::error::fail;
use crate::base::origin::Origin;
use crate::base::secret::Secret;
use crate::base::text::quote;
use crate::rpc::{Actionability, LoginFields, LoginFill, TypedLogin, ops};
use crate::tabs::Element;
use crate::vault::Login;

/// A code with less time left than this may expire on its way, so the next is waited for.
const MIN_CODE_SECONDS: u64 = 3;

struct Form {
    fields: LoginFields,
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
        self.authorize_high_risk("signing in", format!("sign in as {}", quote(&login.username)), &form.first.frame)
            .await?;

        let LoginFields { username, password, code, .. } = &form.fields;
        let mut values: Vec<(&str, u32, Secret)> = Vec::new();
        if !login.username.is_empty() {
            values.extend(username.map(|id| ("username", id, login.username.as_str().into())));
        }
        values.extend(password.map(|id| ("password", id, login.password.clone())));
        let digits = if code.is_empty() { None } else { one_time_code(login).await };
        match (digits, &code[..]) {
            (Some(digits), [id]) => values.push(("code", *id, digits.into())),
            (Some(digits), ids) if ids.len() == digits.len() => {
                values.extend(ids.iter().zip(digits.chars()).map(|(id, digit)| ("code", *id, digit.to_string().into())))
            }
            _ if values.is_empty() => fail!(
                NotFound,
                "The page asks for a code that the vault cannot make for this login. Hand the tab over with \
                 browser_wait and \"person\"."
            ),
            _ => {}
        }

        let (page, tab) = (&self.page, self.page.tab);
        for (_, id, _) in &values[..if code.len() > 1 { 1 } else { values.len() }] {
            let field = Locator::known(&form.first.sibling(*id), "the sign-in field");
            page.wait_actionable(&field, Actionability::FOR_KEYS).await?;
        }
        page.env.browser.tabs.update(|tabs| tabs.permit_login(tab, &form.origin))?;
        page.with_tab_mut(|tab| tab.memory.set_account(login.username.clone()))?;
        self.start_tracking(&form.first.frame).await?;
        self.mark_dispatched();
        let fills: Vec<_> = values
            .iter()
            .map(|(part, id, value)| LoginFill { id: *id, value: value.clone(), secret: *part != "username" })
            .collect();
        self.page.call_at_origin(&form.first, &form.origin, ops::FillLogin { fills }).await?;
        self.settle(&form.first.frame, false).await?;

        match self.page.call_on(&form.first, ops::LostLogin {}).await {
            Ok(Some(label)) => fail!(
                ValueRejected,
                "{label} did not keep what was filled in. Hand the tab over with browser_wait and \"person\"."
            ),
            Err(error) if !error.is_stale() => return Err(error),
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
            let (mut forms, mut without_login) = (Vec::new(), Vec::new());
            for (frame, reply) in self.call_in_every_frame(ops::FindLoginFields {}).await? {
                let fields = reply.value;
                let Some(id) = fields.username.or(fields.password).or(fields.code.first().copied()) else { continue };
                let origin = if fields.opaque { None } else { self.origin_of(&frame).await? };
                match origin {
                    Some(origin) if logins.iter().any(|login| login.site.covers(&origin)) => {
                        forms.push(Form { first: Element { frame, document: reply.document, id }, fields, origin })
                    }
                    origin => without_login.push((
                        fields.password.is_some(),
                        origin.map_or("a frame with no origin".to_owned(), |origin| origin.to_string()),
                    )),
                }
            }
            if let Some(form) = forms.into_iter().min_by_key(|form| form.fields.password.is_none()) {
                return Ok(form);
            }
            match without_login.into_iter().max() {
                Some((has_password, origin)) if has_password || self.time_left().is_zero() => fail!(
                    NotFound,
                    "No login is saved for {origin}, which the sign-in form belongs to. A login goes only to its own \
                     site; credential_list shows those."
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
        let earlier = match form.fields.username {
            Some(_) => None,
            None => self.with_tab(|tab| tab.memory.account().map(str::to_owned))?,
        };
        let implied = Some(&form.fields.named)
            .filter(|name| !name.is_empty())
            .into_iter()
            .chain(&earlier)
            .find_map(|name| named(name));
        let list = accounts.iter().map(|login| quote(&login.username)).collect::<Vec<_>>().join(", ");
        Ok(match (username, &accounts[..]) {
            (Some(name), _) => named(name).ok_or_else(|| {
                Code::NotFound.because(format!("{} has no login for {}. It has: {list}.", form.origin, quote(name)))
            })?,
            (None, [only]) => only,
            (None, _) => implied.ok_or_else(|| {
                Code::Ambiguous
                    .because(format!("{} has several logins. Give one as \"username\": {list}.", form.origin))
            })?,
        })
    }

    /// What the user has typed into a sign-in form, in any frame, and whether the form is still there.
    pub async fn typed_login(&self) -> Result<Option<(Login, bool)>> {
        for (frame, reply) in self.call_in_every_frame(ops::GetTypedLogin {}).await? {
            if let Some(TypedLogin { username, password, is_shown }) = reply.value {
                let origin = match frame.owner() {
                    // The page may be gone by the time that it is asked again.
                    None => self.with_tab(|tab| tab.navigation.origin())?,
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

async fn one_time_code(login: &Login) -> Option<String> {
    let (seed, now) = (login.totp.as_ref()?, chrono::Utc::now().timestamp().unsigned_abs());
    match seed.code_at(now)? {
        (_, left @ ..MIN_CODE_SECONDS) => {
            tokio::time::sleep(Duration::from_secs(left)).await;
            seed.code_at(now + left).map(|(code, _)| code)
        }
        (code, _) => Some(code),
    }
}
