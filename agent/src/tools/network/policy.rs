use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::log::masked_headers;
use super::rules::{GivenRule, checked_glob, checked_headers};
use crate::base::error::fail;
use crate::base::origin::Origin;
use crate::base::text::{nearest, quote, shorten};
use crate::engine::{GlobalCommand, Headers, RuleAction};
use crate::gate::{FileArg, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tabs::Overrides;
use crate::{Code, Result};

const MAX_RULES: usize = 1000;
/// What the engine asks about.
pub(crate) const PERMISSIONS: [&str; 13] = [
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
pub(crate) struct SetPolicy {
    #[serde(default)]
    #[schemars(title = "What to change, or status to only look")]
    action: PolicyAction,
    #[schemars(title = "For intercept.enable: the rules, which replace any earlier ones")]
    rules: Option<Vec<GivenRule>>,
    /// Globs
    urls: Option<Vec<String>>,
    #[schemars(title = "For net.headers: the headers to add to every request")]
    headers: Option<Map<String, Value>>,
    #[schemars(title = "The site that a certificate exception or a permission is for")]
    origin: Option<String>,
    #[schemars(title = "For downloads.set: the folder for downloads")]
    download_path: Option<String>,
    #[schemars(title = "For permissions.grant: names such as geolocation")]
    permissions: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
enum PolicyAction {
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

impl Tool for SetPolicy {
    const SPEC: Spec = Spec {
        name: "browser_policy",
        description: "Mock, redirect or block requests; set headers, offline, certificate exceptions, permissions or \
                      the download folder.",
        effect: Effect::HighRisk,
        positional_args: &["action"],
        returns: "The instance's policy: `rules`, `offline`, `blockList`, `headers`, `ignoredCertificates`, \
                  `permissions` and `downloadPath`. See [The network](network.md) for each action.",
        example: r#"{"action": "net.block", "urls": ["*.doubleclick.net/*"]}"#,
        group: ToolGroup::Developer,
        file_args: &[FileArg::Writes("downloadPath")],
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == PolicyAction::Status { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        self.check_nothing_is_ignored()?;
        match self.action {
            PolicyAction::Status => {}
            PolicyAction::ClearCache => {
                let cleared = context.browser().engine.global(GlobalCommand::ClearCache).await;
                cleared.map_err(|_| Code::TabCrashed.because("The engine has ended, so its cache was not cleared."))?;
            }
            _ => context.browser().change_overrides(|overrides| self.change(context, overrides)).await?,
        }
        let Overrides { policy, permissions, .. } = context.browser().tabs.lock().overrides().clone();
        let headers = |headers: &Headers| json!(masked_headers(headers).into_iter().collect::<BTreeMap<_, _>>());
        let rules = policy.rules.iter().map(|rule| match &rule.action {
            RuleAction::Mock { status, body, .. } => {
                json!({"url": rule.url, "type": "mock", "status": status, "body": shorten(body, 80)})
            }
            RuleAction::Header { headers: set } => json!({"url": rule.url, "type": "header", "headers": headers(set)}),
            _ => json!(rule),
        });
        let mut output = ToolOutput::default()
            .with_meta("rules", rules.collect::<Vec<_>>())
            .with_meta("offline", policy.offline)
            .with_meta("blockList", &policy.blocked)
            .with_meta("headers", headers(&policy.headers))
            .with_meta("ignoredCertificates", &policy.unverified)
            .with_meta(
                "permissions",
                permissions.iter().map(|(name, origin)| json!({"name": name, "origin": origin})).collect::<Vec<_>>(),
            )
            .with_meta("downloadPath", policy.downloads.as_ref().or(context.browser().config.files.first()));
        if policy.protects_login
            && policy
                .rules
                .iter()
                .any(|rule| matches!(rule.action, RuleAction::Mock { .. } | RuleAction::Redirect { .. }))
        {
            output.warn(
                "A page holds a saved login. Until its tab moves on, what a mock or redirect rule matches is blocked \
                 instead.",
            );
        }
        Ok(output)
    }
}

impl SetPolicy {
    fn check_nothing_is_ignored(&self) -> Result<()> {
        use PolicyAction::*;
        let arguments: [(_, _, &[PolicyAction]); 6] = [
            ("rules", self.rules.is_some(), &[Intercept]),
            ("urls", self.urls.is_some(), &[Block, Unblock]),
            ("headers", self.headers.is_some(), &[SetHeaders]),
            ("origin", self.origin.is_some(), &[IgnoreCertificate, CheckCertificates, Grant, Revoke]),
            ("downloadPath", self.download_path.is_some(), &[SetDownloads]),
            ("permissions", self.permissions.is_some(), &[Grant]),
        ];
        match arguments.into_iter().find(|(_, is_given, actions)| *is_given && !actions.contains(&self.action)) {
            Some((name, ..)) => fail!(
                InvalidArgs,
                "\"{name}\" has no meaning with this \"action\", so nothing was changed. Check the action."
            ),
            None => Ok(()),
        }
    }

    fn change(self, context: &ToolContext, Overrides { policy, permissions, .. }: &mut Overrides) -> Result<()> {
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
            PolicyAction::Status | PolicyAction::ClearCache => {}
            PolicyAction::Intercept => {
                policy.rules = needed("rules", self.rules)?
                    .into_iter()
                    .enumerate()
                    .map(|(at, rule)| rule.checked(context, at))
                    .collect::<Result<_>>()?
            }
            PolicyAction::StopIntercepting => policy.rules.clear(),
            PolicyAction::Offline | PolicyAction::Online => policy.offline = self.action == PolicyAction::Offline,
            PolicyAction::Block => {
                let globs = needed("urls", globs)?;
                policy.blocked.retain(|glob| !globs.contains(glob));
                policy.blocked.extend(globs);
            }
            PolicyAction::Unblock => {
                if let Some(unknown) = globs.iter().flatten().find(|glob| !policy.blocked.contains(glob)) {
                    fail!(NotFound, "{} is not on the block list, which holds {:?}.", quote(unknown), policy.blocked);
                }
                policy.blocked.retain(|glob| globs.as_ref().is_some_and(|globs| !globs.contains(glob)));
            }
            PolicyAction::SetHeaders => policy.headers = checked_headers("headers", &needed("headers", self.headers)?)?,
            PolicyAction::ClearHeaders => policy.headers.clear(),
            PolicyAction::IgnoreCertificate => match needed("origin", origin)? {
                origin if origin.as_str().starts_with("https:") => {
                    policy.unverified.insert(origin);
                }
                origin => fail!(InvalidArgs, "{origin} has no certificate. Write the origin with https://."),
            },
            PolicyAction::CheckCertificates => {
                policy.unverified.retain(|kept| origin.as_ref().is_some_and(|origin| origin != kept))
            }
            PolicyAction::SetDownloads => {
                policy.downloads = self.download_path.map(|path| context.files().folder(&path)).transpose()?
            }
            PolicyAction::Grant => {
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
            PolicyAction::Revoke => permissions.retain(|(_, granted)| origin.is_some() && *granted != origin),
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
