use schemars::JsonSchema;
use serde::Deserialize;

use super::parse_site;
use crate::base::address;
use crate::base::error::fail;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::vault::Login;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SaveLogin {
    /// A host (https) or an origin
    domain: String,
    #[schemars(title = "The account's name")]
    username: String,
    #[schemars(title = "The account's password")]
    password: String,
    /// A base32 key or an otpauth: address
    totp: Option<String>,
}

impl Tool for SaveLogin {
    const SPEC: Spec = Spec {
        name: "credential_save",
        description: "Save a login in the vault.",
        effect: Effect::HighRisk,
        positional_args: &["domain", "username", "password"],
        returns: "`domain`, `username`, and whether it `replaced` that account's password. A bare host means https on \
                  that host, with or without `www.`. A person should use `hermes-browser vault add`, which shows the \
                  password to no model and no shell history.",
        example: r#"{"domain": "example.com", "username": "kim", "password": "correct horse"}"#,
        group: ToolGroup::Logins,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        if self.password.is_empty() {
            fail!(InvalidArgs, "\"password\" is empty.");
        }
        context.env().secret_typed(self.password.as_str().into());
        let totp = self.totp.filter(|seed| !seed.trim().is_empty()).map(|seed| seed.parse()).transpose();
        let totp = totp.map_err(|problem| Code::InvalidArgs.because(format!("\"totp\" {problem}.")))?;
        let login =
            Login { site: parse_site(&self.domain)?, username: self.username, password: self.password.into(), totp };
        let mut output = ToolOutput::default().with_meta("domain", &login.site).with_meta("username", &login.username);
        if login.site.is_bare_host() && login.site.url().parse().is_ok_and(|url| address::is_loopback(&url)) {
            output.warn(format!("A bare host means https. For plain http, save it as http://{}.", login.site));
        }
        let replaced = context.secrets().with_vault(|vault| vault.change(|contents| contents.save(login))).await?;
        Ok(output.with_meta("replaced", replaced.is_some()))
    }
}
