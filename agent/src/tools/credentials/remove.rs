use schemars::JsonSchema;
use serde::Deserialize;

use super::parse_site;
use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::vault::{Login, Site};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RemoveLogin {
    #[schemars(title = "The host or origin that the login was saved for")]
    domain: String,
    #[schemars(title = "The account, if the site has several")]
    username: Option<String>,
}

impl Tool for RemoveLogin {
    const SPEC: Spec = Spec {
        name: "credential_remove",
        description: "Remove a saved login.",
        effect: Effect::HighRisk,
        positional_args: &["domain", "username"],
        returns: "`domain` and `username`. A site with several accounts needs `username`.",
        example: r#"{"domain": "example.com"}"#,
        group: ToolGroup::Logins,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let site = parse_site(&self.domain)?;
        let remove = move |logins: &mut Vec<Login>| -> Result<Login> {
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
        let removed =
            context.secrets().with_vault(move |vault| vault.change(|contents| remove(&mut contents.logins))).await??;
        Ok(ToolOutput::default().with_meta("domain", removed.site).with_meta("username", removed.username))
    }
}
