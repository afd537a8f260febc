use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Handler, Spec, navigate};
use crate::Result;
use crate::browser::Browser;
use crate::error::fail;
use crate::gate::{Call, MAIN};
use crate::limits::Effect;
use crate::output::Output;
use crate::text::check_name;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Instance {
    #[serde(default)]
    action: Deed,
    id: Option<String>,
    url: Option<String>,
    #[serde(default)]
    visible: bool,
    /// http:// or socks5://
    proxy: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Create,
    Select,
    Close,
}

impl Handler for Instance {
    const SPEC: Spec = Spec {
        name: "browser_instance",
        description: "Use separate browsers that share no cookies or storage. Your calls go to the one you create or select; the first is main.",
        effect: Effect::HighRisk,
        shared: &[],
        words: &["action", "id"],
        returns: "`id`, and `instances`: each `id`, its count of `tabs`, whether it is your `current` one, and why it has `ended` if it has. `create` with a `url` also gives what `browser_navigate` does. `visible` shows it in a small view over the window. Only a `proxy` is high risk. There can be eight beside main; what one stores is deleted with it.",
    };

    fn effect(&self) -> Effect {
        match self.action {
            Deed::List => Effect::Read,
            Deed::Create if self.proxy.is_some() => Effect::HighRisk,
            _ => Effect::Browse,
        }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let (commons, client) = (call.commons(), &call.client);
        if self.action != Deed::Create && (self.url.is_some() || self.proxy.is_some() || self.visible) {
            fail!(InvalidArgs, "\"url\", \"proxy\" and \"visible\" go only with the action \"create\".");
        }
        let output = match (self.action, self.id.clone()) {
            (Deed::List, _) => Output::default().with("id", client.instance()),
            (Deed::Create, _) => self.create(call).await?,
            (Deed::Select, None) => fail!(InvalidArgs, "To select an instance, give its \"id\"."),
            (Deed::Select, Some(id)) => {
                if id != MAIN {
                    commons.instances.browser(&id)?;
                }
                client.select_instance(&id);
                Output::default().with("id", id)
            }
            (Deed::Close, id) => {
                let id = id.unwrap_or_else(|| client.instance());
                if id == MAIN {
                    fail!(InvalidArgs, "The instance \"main\" cannot be closed. Give another's \"id\".");
                }
                commons.instances.close(&id)?;
                if client.instance() == id {
                    client.select_instance(MAIN);
                }
                Output::default().with("id", id)
            }
        };
        Ok(output.with("instances", list(call)))
    }
}

impl Instance {
    async fn create(self, call: &Call) -> Result<Output> {
        let commons = call.commons();
        self.id.as_deref().map(|id| check_name("id", id)).transpose()?;
        self.url.as_deref().map(|url| navigate::permitted_url(call, url)).transpose()?;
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
                &commons.main.config.origins,
                format!("http://{}", &url[url::Position::BeforeHost..url::Position::AfterPort]),
            );
            if let Some(contacted) = contacted.parse().ok().filter(|contacted| !origins.allows(contacted)) {
                fail!(Blocked, "The proxy would see all the instance's traffic, and {}.", origins.refusal(&contacted));
            }
        }
        let visible = self.visible && commons.main.config.headed;
        let id = commons.instances.create(&commons.main, self.id, self.proxy, visible).await?;
        call.client.select_instance(&id);
        let mut output = match self.url {
            Some(url) => call.hand_to("browser_navigate", json!({"url": url})).await.map_err(|error| {
                error.code.because(format!(
                    "The instance \"{id}\" was made and selected, but its page did not open. {}",
                    error.message
                ))
            })?,
            None => Output::default(),
        };
        if self.visible && !visible {
            output.warn("This browser has no window, so the instance runs off screen.");
        }
        Ok(output.with("id", id))
    }
}

pub(super) fn list(call: &Call) -> Vec<Output> {
    let (commons, current) = (call.commons(), call.client.instance());
    let row = |id: &str, browser: &Browser| {
        Output::default().with("id", id).with("tabs", browser.state().tabs.len()).with("current", id == current)
    };
    let others = commons.instances.each(|instance| {
        Some(
            instance
                .ended
                .get()
                .into_iter()
                .fold(row(&instance.id, &instance.browser), |row, cause| row.with("ended", cause)),
        )
    });
    std::iter::once(row(MAIN, &commons.main)).chain(others).collect()
}
