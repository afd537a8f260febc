use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::address;
use crate::base::cookie::Cookie;
use crate::base::error::fail;
use crate::base::local_storage::{LocalStorage, has_host};
use crate::base::text::{check_name, quote};
use crate::gate::{CommonArgs, FileArg, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::storage::read_cookie_file;
use crate::vault::{Contents, Vault};
use crate::{Code, Result};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// How many of the entries that were left out a warning names.
const MAX_NAMED: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Cookies {
    #[serde(default)]
    #[schemars(title = "What to do with the cookies")]
    action: CookiesAction,
    /// A jar in the vault
    name: Option<String>,
    /// Only this site's
    url: Option<String>,
    /// To import: cookies.txt, Playwright or Cookie-Editor JSON
    path: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum CookiesAction {
    #[default]
    List,
    Export,
    Import,
    Clear,
}

impl Tool for Cookies {
    const SPEC: Spec = Spec {
        name: "browser_cookies",
        description: "List, export, import or clear cookies. Values are never shown.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Paging],
        positional_args: &["action", "name"],
        returns: "`cookies`: each `name`, `domain`, `path`, `expires`, `httpOnly`, `secure` and `sameSite`; `count`; \
                  `localStorage`: the origins whose items a jar or a file holds; and from `list`, the vault's `jars`. With a `name`, `list` shows that jar and `clear` deletes it. \
                  `url` keeps the cookies of its host, whatever their path. An import adds to the cookies that are \
                  there; faulty entries are named in `warnings`.",
        example: r#"{"action": "export", "name": "shop", "url": "shop.example"}"#,
        group: ToolGroup::Logins,
        destination_arg: Some("url"),
        file_args: &[FileArg::Reads("path")],
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == CookiesAction::List { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let host = self.url.as_deref().map(host_of).transpose()?;
        let is_selected = |cookie: &Cookie| host.as_ref().is_none_or(|host| cookie.is_for_host(host));
        let (secrets, mut output) = (context.secrets(), ToolOutput::default());
        let (mut cookies, mut storage) = match (self.action, &self.name, &self.path) {
            (CookiesAction::Import, None, Some(path)) => from_file(context, path, &mut output)?,
            (CookiesAction::Import, Some(_), Some(_)) | (CookiesAction::Import, None, None) => {
                fail!(InvalidArgs, "To import, give either a jar's \"name\" or a file's \"path\".")
            }
            (_, _, Some(_)) => fail!(
                InvalidArgs,
                "\"path\" goes only with the action \"import\". An export goes into the vault, under a \"name\"."
            ),
            (CookiesAction::Export, None, _) => fail!(InvalidArgs, "To export, give the jar a \"name\"."),
            (CookiesAction::Clear, Some(_), _) if host.is_some() => {
                fail!(InvalidArgs, "A jar is deleted whole. Leave \"url\" out.")
            }
            (CookiesAction::Export, ..) => {
                (context.browser().cookies().await?, context.browser().local_storage(host.clone()).await?)
            }
            (_, None, _) => (context.browser().cookies().await?, LocalStorage::new()),
            (_, Some(name), _) => from_jar(context, name).await?,
        };
        cookies.retain(is_selected);
        storage.retain(|origin, _| host.as_ref().is_none_or(|host| has_host(origin, host)));

        match (self.action, self.name) {
            (CookiesAction::List, None) if secrets.vault().stamp().is_some() => {
                if let Ok(contents) = secrets.with_vault(Vault::contents).await
                    && !contents.jars.is_empty()
                {
                    output = output.with_meta("jars", contents.jars.keys().collect::<Vec<_>>());
                }
            }
            (CookiesAction::Export, Some(_)) if cookies.is_empty() && storage.is_empty() => {
                fail!(NotFound, "There is no cookie to export, so no jar was written. Sign in first.")
            }
            (CookiesAction::Export, Some(name)) => {
                check_name("name", &name)?;
                let (jar, items) = (cookies.clone(), storage.clone());
                let save = |vault: &Vault| {
                    vault.change(|contents| {
                        contents.jar_storage.insert(name.clone(), items);
                        contents.jars.insert(name, jar).is_some()
                    })
                };
                output = output.with_meta("replaced", secrets.with_vault(save).await?);
            }
            (CookiesAction::Import, _) => {
                cookies = import(context, cookies, &mut output).await?;
                storage = import_storage(context, storage, &mut output).await?;
                if cookies.is_empty() && storage.is_empty() {
                    fail!(
                        ValueRejected,
                        "No cookie was imported: each has expired, is for another site than \"url\", or breaks the \
                         rules for its name or domain. Sign in again and export anew."
                    );
                }
            }
            (CookiesAction::Clear, Some(name)) => {
                let remove = move |contents: &mut Contents| {
                    contents.jars.remove(&name);
                    contents.jar_storage.remove(&name);
                };
                secrets.with_vault(|vault| vault.change(remove)).await?
            }
            (CookiesAction::Clear, None) => {
                return Ok(output.with_meta("count", context.browser().remove_cookies(is_selected).await?));
            }
            _ => {}
        }
        if !storage.is_empty() {
            output = output.with("localStorage", storage.keys().collect::<Vec<_>>());
        }
        Ok(output.with_meta("count", cookies.len()).with("cookies", cookies.iter().map(describe).collect::<Vec<_>>()))
    }
}

fn host_of(url: &str) -> Result<String> {
    let host = address::parse(url).and_then(|url| url.host_str().map(str::to_owned));
    host.ok_or_else(|| Code::InvalidArgs.because(format!("\"url\" is not a site's address: {}.", quote(url))))
}

fn from_file(context: &ToolContext, path: &str, output: &mut ToolOutput) -> Result<(Vec<Cookie>, LocalStorage)> {
    let path = context.files().readable(path)?;
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        fail!(TooLarge, "{} is over 16 MiB, so it is no cookie file.", path.display());
    }
    let file = std::fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| read_cookie_file(&bytes));
    let file = file.map_err(|problem| {
        Code::InvalidArgs.because(format!("Nothing was imported from {}: {problem}.", path.display()))
    })?;
    if let Some(remark) = file.encoding {
        output.warn(remark);
    }
    if !file.skipped.is_empty() {
        let some: Vec<_> = file.skipped.iter().take(MAX_NAMED).map(String::as_str).collect();
        output.warn(format!("{} were left out: {}.", file.skipped.len(), some.join("; ")));
    }
    Ok((file.cookies, file.storage))
}

async fn from_jar(context: &ToolContext, name: &str) -> Result<(Vec<Cookie>, LocalStorage)> {
    let contents = context.secrets().with_vault(Vault::contents).await?;
    let cookies = contents.jars.get(name).cloned().ok_or_else(|| {
        Code::NotFound.because(format!("The vault has no jar {}. Its jars: {:?}.", quote(name), contents.jars.keys()))
    })?;
    Ok((cookies, contents.jar_storage.get(name).cloned().unwrap_or_default()))
}

/// Gives what was taken.
async fn import_storage(context: &ToolContext, storage: LocalStorage, output: &mut ToolOutput) -> Result<LocalStorage> {
    let taken = context.browser().set_local_storage(storage.clone()).await?;
    let why = match crate::SERVO_IS_PATCHED {
        true => "it is over the quota, or the origin is no web site",
        false => "this build has the published Servo, which cannot take it",
    };
    for origin in storage.keys().filter(|origin| !taken.contains_key(*origin)).take(MAX_NAMED) {
        output.warn(format!("The localStorage of {} was not imported whole: {why}.", quote(origin)));
    }
    Ok(taken)
}

/// Gives those that were taken.
async fn import(context: &ToolContext, cookies: Vec<Cookie>, output: &mut ToolOutput) -> Result<Vec<Cookie>> {
    let latest: std::collections::BTreeMap<_, _> = cookies.into_iter().map(|cookie| (cookie.key(), cookie)).collect();
    // Setting one that has expired would delete the live one of its name.
    let (expired, mut cookies): (Vec<_>, Vec<_>) = latest.into_values().partition(Cookie::has_expired);
    let refused = context.browser().set_cookies(cookies.clone()).await?;
    cookies.retain(|cookie| !refused.contains(cookie));
    for (left_out, why) in [(expired, "have expired"), (refused, "break the rules for their name or domain")] {
        let names: Vec<_> = left_out.iter().take(MAX_NAMED).map(|cookie| quote(&cookie.name)).collect();
        if !names.is_empty() {
            output.warn(format!("{} were left out because they {why}: {}.", left_out.len(), names.join(", ")));
        }
    }
    Ok(cookies)
}

fn describe(cookie: &Cookie) -> Value {
    json!({
        "name": cookie.name,
        "domain": cookie.written_domain(),
        "path": cookie.path,
        "expires": cookie.expires.and_then(|time| chrono::DateTime::from_timestamp(time, 0)),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": cookie.same_site,
    })
}
