use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::check_name;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tabs::{Browser, MAIN};
use crate::tools::navigation::navigate::{Navigate, permitted_url};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Instance {
    #[serde(default)]
    #[schemars(title = "What to do with the instances")]
    action: InstanceAction,
    #[schemars(title = "The instance's name")]
    id: Option<String>,
    #[schemars(title = "For create: a page to open in it")]
    url: Option<String>,
    #[serde(default)]
    #[schemars(title = "For create: show it in a small view over the window")]
    visible: bool,
    /// http:// or socks5://
    proxy: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum InstanceAction {
    #[default]
    List,
    Create,
    Select,
    Close,
}

impl Tool for Instance {
    const SPEC: Spec = Spec {
        name: "browser_instance",
        description: "Use separate browsers that share no cookies or storage. Your calls go to the one you create or \
                      select; the first is main.",
        effect: Effect::HighRisk,
        positional_args: &["action", "id"],
        returns: "`id`, and `instances`: each `id`, its count of `tabs`, whether it is your `current` one, and why it \
                  has `ended` if it has. `create` with a `url` also gives what `browser_navigate` does. `visible` \
                  shows it in a small view over the window. Only a `proxy` is high risk. There can be eight beside \
                  main; what one stores is deleted with it.",
        example: r#"{"action": "create", "id": "second", "url": "example.com"}"#,
        group: ToolGroup::Session,
        destination_arg: Some("url"),
        // Its address may hold its password.
        secret_args: &["proxy"],
        needs_instance: false,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        match self.action {
            InstanceAction::List => Effect::Read,
            InstanceAction::Create if self.proxy.is_some() => Effect::HighRisk,
            _ => Effect::Browse,
        }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (services, client) = (context.services(), context.client());
        if self.action != InstanceAction::Create && (self.url.is_some() || self.proxy.is_some() || self.visible) {
            fail!(InvalidArgs, "\"url\", \"proxy\" and \"visible\" go only with the action \"create\".");
        }
        let output = match (self.action, self.id.clone()) {
            (InstanceAction::List, _) => ToolOutput::default().with_meta("id", client.session().instance()),
            (InstanceAction::Create, _) => self.create(context).await?,
            (InstanceAction::Select, None) => fail!(InvalidArgs, "To select an instance, give its \"id\"."),
            (InstanceAction::Select, Some(id)) => {
                if id != MAIN {
                    services.instances.browser(&id)?;
                }
                client.session().select_instance(&id);
                ToolOutput::default().with_meta("id", id)
            }
            (InstanceAction::Close, id) => {
                let id = id.unwrap_or_else(|| client.session().instance());
                if id == MAIN {
                    fail!(InvalidArgs, "The instance \"main\" cannot be closed. Give another's \"id\".");
                }
                services.instances.close(&id)?;
                if client.session().instance() == id {
                    client.session().select_instance(MAIN);
                }
                ToolOutput::default().with_meta("id", id)
            }
        };
        Ok(output.with("instances", list_instances(context)))
    }
}

impl Instance {
    async fn create(self, context: &ToolContext) -> Result<ToolOutput> {
        let services = context.services();
        self.id.as_deref().map(|id| check_name("id", id)).transpose()?;
        self.url.as_deref().map(|url| permitted_url(context, url)).transpose()?;
        if let Some(proxy) = &self.proxy {
            let Some(url) = Url::parse(proxy)
                .ok()
                .filter(|url| ["http", "socks5", "socks5h"].contains(&url.scheme()) && url.has_host())
            else {
                fail!(
                    InvalidArgs,
                    "\"proxy\" is not an HTTP or SOCKS5 proxy. Write it like http://host:3128 or socks5://host:1080."
                );
            };
            let (origins, contacted) = (
                &services.main.config.origins,
                format!("http://{}", &url[url::Position::BeforeHost..url::Position::AfterPort]),
            );
            if let Some(contacted) = contacted.parse().ok().filter(|contacted| !origins.allows(contacted)) {
                fail!(Blocked, "The proxy would see all the instance's traffic, and {}.", origins.refusal(&contacted));
            }
        }
        let visible = self.visible && services.main.has_window();
        let id = services.instances.create(&services.main, self.id, self.proxy, visible).await?;
        context.client().session().select_instance(&id);
        let mut output = match self.url {
            Some(url) => context.delegate::<Navigate>(json!({"url": url})).await.map_err(|error| {
                error.context(format!("The instance \"{id}\" was made and selected, but its page did not open."))
            })?,
            None => ToolOutput::default(),
        };
        if self.visible && !visible {
            output.warn("This browser has no window, so the instance runs off screen.");
        }
        Ok(output.with_meta("id", id))
    }
}

pub(super) fn list_instances(context: &ToolContext) -> Vec<Value> {
    let (services, current) = (context.services(), context.client().session().instance());
    let row = |id: &str, browser: &Browser| {
        json!({
            "id": id,
            "tabs": browser.tabs.lock().all().len(),
            "current": id == current,
        })
    };
    let others = services.instances.each(|instance| {
        let mut row = row(&instance.id, &instance.browser);
        if let Some(cause) = instance.ended.get() {
            row["ended"] = cause.as_str().into();
        }
        Some(row)
    });
    std::iter::once(row(MAIN, &services.main)).chain(others).collect()
}
