use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Handler, Spec};
use crate::browser::Conditions;
use crate::engine::{Headers, Order, Treatment};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::{Effect, Origin};
use crate::network::{GivenRule, checked_glob, checked_headers, masked};
use crate::output::Output;
use crate::text::{nearest, quote, shorten};
use crate::{Code, Result};

const MAX_RULES: usize = 1000;
/// What the engine asks about.
const PERMISSIONS: [&str; 13] = [
    "notifications",
    "persistent-storage",
    "geolocation",
    "camera",
    "microphone",
    "speaker",
    "midi",
    "push",
    "device-info",
    "background-sync",
    "bluetooth",
    "screen-wake-lock",
    "gamepad",
];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SetPolicy {
    #[serde(default)]
    action: Deed,
    rules: Option<Vec<GivenRule>>,
    /// Globs
    urls: Option<Vec<String>>,
    headers: Option<Map<String, Value>>,
    origin: Option<String>,
    download_path: Option<String>,
    permissions: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
enum Deed {
    #[default]
    #[serde(rename = "status")]
    Status,
    #[serde(rename = "intercept.enable")]
    Intercept,
    #[serde(rename = "intercept.disable")]
    StopIntercepting,
    #[serde(rename = "net.offline")]
    Offline,
    #[serde(rename = "net.online")]
    Online,
    #[serde(rename = "net.block")]
    Block,
    #[serde(rename = "net.unblock")]
    Unblock,
    #[serde(rename = "net.headers")]
    SetHeaders,
    #[serde(rename = "net.headers.clear")]
    ClearHeaders,
    #[serde(rename = "net.cache.clear")]
    ClearCache,
    #[serde(rename = "cert.ignore")]
    IgnoreCertificate,
    #[serde(rename = "cert.reset")]
    CheckCertificates,
    #[serde(rename = "downloads.set")]
    SetDownloads,
    #[serde(rename = "permissions.grant")]
    Grant,
    #[serde(rename = "permissions.reset")]
    Revoke,
}

impl Handler for SetPolicy {
    const SPEC: Spec = Spec {
        name: "browser_policy",
        description: "Mock, redirect or block requests; set headers, offline, certificate exceptions, permissions or the download folder.",
        effect: Effect::HighRisk,
        shared: &[],
        words: &["action"],
        returns: "The instance's policy: `rules`, `offline`, `blockList`, `headers`, `ignoredCertificates`, `permissions` and `downloadPath`. See [The network](network.md) for each action.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::Status { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        self.check_nothing_is_ignored()?;
        match self.action {
            Deed::Status => {}
            Deed::ClearCache => drop(call.browser.engine.order(Order::ClearCache).await),
            _ => call.browser.change_conditions(|conditions| self.change(call, conditions)).await?,
        }
        let Conditions { policy, permissions, .. } = call.browser.state().conditions.clone();
        let headers = |headers: &Headers| json!(masked(headers).into_iter().collect::<BTreeMap<_, _>>());
        let rules = policy.rules.iter().map(|rule| match &rule.treatment {
            Treatment::Mock { status, body, .. } => {
                json!({"url": rule.url, "type": "mock", "status": status, "body": shorten(body, 80)})
            }
            Treatment::Header { headers: set } => json!({"url": rule.url, "type": "header", "headers": headers(set)}),
            _ => json!(rule),
        });
        let mut output = Output::default()
            .with("rules", rules.collect::<Vec<_>>())
            .with("offline", policy.offline)
            .with("blockList", &policy.blocked)
            .with("headers", headers(&policy.headers))
            .with("ignoredCertificates", &policy.unverified)
            .with(
                "permissions",
                permissions.iter().map(|(name, origin)| json!({"name": name, "origin": origin})).collect::<Vec<_>>(),
            )
            .with("downloadPath", policy.downloads.as_ref().or(call.browser.config.files.first()));
        if policy.guards_login
            && policy
                .rules
                .iter()
                .any(|rule| matches!(rule.treatment, Treatment::Mock { .. } | Treatment::Redirect { .. }))
        {
            output.warn("A page holds a saved login. Until its tab moves on, what a mock or redirect rule matches is blocked instead.");
        }
        Ok(output)
    }
}

impl SetPolicy {
    fn check_nothing_is_ignored(&self) -> Result<()> {
        use Deed::*;
        let arguments: [(_, _, &[Deed]); 6] = [
            ("rules", self.rules.is_some(), &[Intercept]),
            ("urls", self.urls.is_some(), &[Block, Unblock]),
            ("headers", self.headers.is_some(), &[SetHeaders]),
            ("origin", self.origin.is_some(), &[IgnoreCertificate, CheckCertificates, Grant, Revoke]),
            ("downloadPath", self.download_path.is_some(), &[SetDownloads]),
            ("permissions", self.permissions.is_some(), &[Grant]),
        ];
        match arguments.into_iter().find(|(_, is_given, deeds)| *is_given && !deeds.contains(&self.action)) {
            Some((name, ..)) => fail!(
                InvalidArgs,
                "\"{name}\" has no meaning with this \"action\", so nothing was changed. Check the action."
            ),
            None => Ok(()),
        }
    }

    fn change(self, call: &Call, Conditions { policy, permissions, .. }: &mut Conditions) -> Result<()> {
        let origin = self
            .origin
            .map(|origin| {
                origin.parse::<Origin>().map_err(|problem| Code::InvalidArgs.because(format!("\"origin\": {problem}.")))
            })
            .transpose()?;
        let globs = self
            .urls
            .map(|urls| urls.iter().map(|url| checked_glob("urls", url)).collect::<Result<Vec<_>>>())
            .transpose()?;
        match self.action {
            Deed::Status | Deed::ClearCache => {}
            Deed::Intercept => {
                policy.rules = needed("rules", self.rules)?
                    .into_iter()
                    .enumerate()
                    .map(|(at, rule)| rule.checked(call, at))
                    .collect::<Result<_>>()?
            }
            Deed::StopIntercepting => policy.rules.clear(),
            Deed::Offline | Deed::Online => policy.offline = self.action == Deed::Offline,
            Deed::Block => {
                let globs = needed("urls", globs)?;
                policy.blocked.retain(|glob| !globs.contains(glob));
                policy.blocked.extend(globs);
            }
            Deed::Unblock => {
                if let Some(stranger) = globs.iter().flatten().find(|glob| !policy.blocked.contains(glob)) {
                    fail!(NotFound, "{} is not on the block list, which holds {:?}.", quote(stranger), policy.blocked);
                }
                policy.blocked.retain(|glob| globs.as_ref().is_some_and(|globs| !globs.contains(glob)));
            }
            Deed::SetHeaders => policy.headers = checked_headers("headers", &needed("headers", self.headers)?)?,
            Deed::ClearHeaders => policy.headers.clear(),
            Deed::IgnoreCertificate => match needed("origin", origin)? {
                origin if origin.as_str().starts_with("https:") => drop(policy.unverified.insert(origin)),
                origin => fail!(InvalidArgs, "{origin} has no certificate. Write the origin with https://."),
            },
            Deed::CheckCertificates => {
                policy.unverified.retain(|kept| origin.as_ref().is_some_and(|origin| origin != kept))
            }
            Deed::SetDownloads => {
                policy.downloads = self
                    .download_path
                    .map(|path| call.client.files().folder(&call.client.absolute(&path)))
                    .transpose()?
            }
            Deed::Grant => {
                for name in needed("permissions", self.permissions)? {
                    if !PERMISSIONS.contains(&name.as_str()) {
                        fail!(
                            InvalidArgs,
                            "{} is not a permission. Did you mean \"{}\"? They are: {}.",
                            quote(&name),
                            nearest(&name, PERMISSIONS).unwrap_or_default(),
                            PERMISSIONS.join(", ")
                        );
                    }
                    permissions.insert((name, origin.clone()));
                }
            }
            Deed::Revoke => permissions.retain(|(_, granted)| origin.is_some() && *granted != origin),
        }
        if policy.rules.len().max(policy.blocked.len()).max(policy.unverified.len()).max(permissions.len()) > MAX_RULES
        {
            fail!(TooLarge, "A policy holds at most {MAX_RULES} of each kind of entry. Use wider globs.");
        }
        Ok(())
    }
}

fn needed<T>(name: &str, given: Option<T>) -> Result<T> {
    given.ok_or_else(|| Code::InvalidArgs.because(format!("This action of browser_policy needs \"{name}\".")))
}
