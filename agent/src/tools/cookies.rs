use schemars::JsonSchema;
use serde::Deserialize;

use super::{Handler, Shared, Spec};
use crate::cookies::{Cookie, read_cookie_file};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::address;
use crate::text::{check_name, quote};
use crate::vault::Vault;
use crate::{Code, Result};

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Cookies {
    #[serde(default)]
    action: Deed,
    /// A jar in the vault
    name: Option<String>,
    /// Only this site's
    url: Option<String>,
    /// To import: cookies.txt, Playwright or Cookie-Editor JSON
    path: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Export,
    Import,
    Clear,
}

impl Handler for Cookies {
    const SPEC: Spec = Spec {
        name: "browser_cookies",
        description: "List, export, import or clear cookies. Values are never shown.",
        effect: Effect::HighRisk,
        shared: &[Shared::Paging],
        words: &["action", "name"],
        returns: "`cookies`: each `name`, `domain`, `path`, `expires`, `httpOnly`, `secure` and `sameSite`; `count`; and from `list`, the vault's `jars`. With a `name`, `list` shows that jar and `clear` deletes it. `url` keeps the cookies of its host, whatever their path. An import adds to the cookies that are there; a faulty file changes nothing.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::List { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let host = self.url.as_deref().map(host_of).transpose()?;
        let is_meant = |cookie: &Cookie| host.as_ref().is_none_or(|host| cookie.is_for_host(host));
        let (secrets, mut output) = (&call.commons().secrets, Output::default());
        let mut cookies = match (self.action, &self.name, &self.path) {
            (Deed::Import, None, Some(path)) => from_file(call, path, &mut output)?,
            (Deed::Import, Some(_), Some(_)) | (Deed::Import, None, None) => {
                fail!(InvalidArgs, "To import, give either a jar's \"name\" or a file's \"path\".")
            }
            (_, _, Some(_)) => fail!(
                InvalidArgs,
                "\"path\" goes only with the action \"import\". An export goes into the vault, under a \"name\"."
            ),
            (Deed::Export, None, _) => fail!(InvalidArgs, "To export, give the jar a \"name\"."),
            (Deed::Clear, Some(_), _) if host.is_some() => {
                fail!(InvalidArgs, "A jar is deleted whole. Leave \"url\" out.")
            }
            (Deed::Export, ..) | (_, None, _) => call.browser.cookies().await?,
            (_, Some(name), _) => from_jar(call, name).await?,
        };
        cookies.retain(is_meant);

        match (self.action, self.name) {
            (Deed::List, None) if secrets.vault().stamp().is_some() => {
                output.extend(
                    "jars",
                    secrets.with_vault(Vault::contents).await.iter().flat_map(|contents| contents.jars.keys()),
                );
            }
            (Deed::Export, Some(_)) if cookies.is_empty() => {
                fail!(NotFound, "There is no cookie to export, so no jar was written. Sign in first.")
            }
            (Deed::Export, Some(name)) => {
                check_name("name", &name)?;
                let jar = cookies.clone();
                output.set(
                    "replaced",
                    secrets
                        .with_vault(|vault| vault.change(|contents| contents.jars.insert(name, jar).is_some()))
                        .await?,
                );
            }
            (Deed::Import, _) => cookies = import(call, cookies, &mut output).await?,
            (Deed::Clear, Some(name)) => {
                secrets.with_vault(move |vault| vault.change(|contents| drop(contents.jars.remove(&name)))).await?
            }
            (Deed::Clear, None) => return Ok(output.with("count", call.browser.remove_cookies(is_meant).await?)),
            _ => {}
        }
        Ok(output.with("count", cookies.len()).with("cookies", cookies.iter().map(describe).collect::<Vec<_>>()))
    }
}

fn host_of(url: &str) -> Result<String> {
    let host = address::parse(url).and_then(|url| url.host_str().map(str::to_owned));
    host.ok_or_else(|| Code::InvalidArgs.because(format!("\"url\" is not a site's address: {}.", quote(url))))
}

fn from_file(call: &Call, path: &str, output: &mut Output) -> Result<Vec<Cookie>> {
    let path = call.readable(path)?;
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        fail!(TooLarge, "{} is over 16 MiB, so it is no cookie file.", path.display());
    }
    let file = std::fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| read_cookie_file(&bytes));
    let file = file.map_err(|problem| {
        Code::InvalidArgs.because(format!("Nothing was imported from {}: {problem}.", path.display()))
    })?;
    if file.has_storage {
        output.warn("The file also holds localStorage, which was not imported.");
    }
    Ok(file.cookies)
}

async fn from_jar(call: &Call, name: &str) -> Result<Vec<Cookie>> {
    let contents = call.commons().secrets.with_vault(Vault::contents).await?;
    contents.jars.get(name).cloned().ok_or_else(|| {
        Code::NotFound.because(format!("The vault has no jar {}. Its jars: {:?}.", quote(name), contents.jars.keys()))
    })
}

/// Gives those that were taken.
async fn import(call: &Call, cookies: Vec<Cookie>, output: &mut Output) -> Result<Vec<Cookie>> {
    let latest: std::collections::BTreeMap<_, _> = cookies.into_iter().map(|cookie| (cookie.key(), cookie)).collect();
    // Setting one that has expired would delete the live one of its name.
    let (expired, mut cookies): (Vec<_>, Vec<_>) = latest.into_values().partition(Cookie::has_expired);
    let refused = call.browser.set_cookies(cookies.clone()).await?;
    cookies.retain(|cookie| !refused.contains(cookie));
    for (left_out, why) in [(expired, "have expired"), (refused, "break the rules for their name or domain")] {
        let names: Vec<_> = left_out.iter().take(5).map(|cookie| quote(&cookie.name)).collect();
        if !names.is_empty() {
            output.warn(format!("{} were left out because they {why}: {}.", left_out.len(), names.join(", ")));
        }
    }
    if cookies.is_empty() {
        fail!(
            ValueRejected,
            "No cookie was imported: each has expired, is for another site than \"url\", or breaks the rules for its name or domain. Sign in again and export anew."
        );
    }
    Ok(cookies)
}

fn describe(cookie: &Cookie) -> Output {
    let expires = cookie.expires.and_then(|time| chrono::DateTime::from_timestamp(time, 0));
    let row =
        Output::default().with("name", &cookie.name).with("domain", cookie.written_domain()).with("path", &cookie.path);
    row.with("expires", expires)
        .with("httpOnly", cookie.http_only)
        .with("secure", cookie.secure)
        .with("sameSite", cookie.same_site)
}
