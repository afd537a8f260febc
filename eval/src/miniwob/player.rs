//! All that a solver has: the tools that read and act. It cannot run a script, or see the reward.

use anyhow::Context;
use regex::Regex;
use serde_json::{Value, json};

use super::snapshot::{Node, Snapshot};
use crate::client::Client;

pub type Done = anyhow::Result<()>;

pub struct Player<'c> {
    client: &'c mut Client,
    /// The instruction, which is the first line of the page.
    pub goal: String,
}

/// What can be acted on: a node of a snapshot, a text, or a point.
pub trait Target {
    fn arguments(&self) -> Value;
}

impl Target for &Node {
    fn arguments(&self) -> Value {
        self.reference.as_ref().map_or_else(|| json!({"text": self.name}), |reference| json!({"ref": reference}))
    }
}

impl Target for &str {
    fn arguments(&self) -> Value {
        json!({"text": self})
    }
}

impl Target for (f64, f64) {
    fn arguments(&self) -> Value {
        json!({"x": self.0, "y": self.1})
    }
}

/// The groups of `pattern` in `text`.
pub fn groups<const N: usize>(pattern: &str, text: &str) -> anyhow::Result<[String; N]> {
    let found = Regex::new(pattern)?.captures(text).with_context(|| format!("/{pattern}/ is not in {text:?}"))?;
    Ok(std::array::from_fn(|group| found.get(group + 1).map_or("", |part| part.as_str()).to_owned()))
}

impl<'c> Player<'c> {
    pub fn new(client: &'c mut Client) -> anyhow::Result<Self> {
        let mut player = Self { client, goal: String::new() };
        player.goal = player.whole_page()?.nth("", 0)?.name.clone();
        Ok(player)
    }

    pub fn goal_says<const N: usize>(&self, pattern: &str) -> anyhow::Result<[String; N]> {
        groups(pattern, &self.goal)
    }

    /// The page below the goal.
    pub fn look(&mut self) -> anyhow::Result<Snapshot> {
        Ok(self.whole_page()?.after(|_| true))
    }

    fn whole_page(&mut self) -> anyhow::Result<Snapshot> {
        Ok(Snapshot::parse(&self.client.call("browser_read", &json!({"geometry": true}))?))
    }

    /// A control that is only a picture has no size, and so is not in a snapshot, until the picture has loaded.
    pub fn look_at_icons(&mut self) -> anyhow::Result<Snapshot> {
        self.client.call("browser_wait", &json!({"idle": true}))?;
        self.look()
    }

    /// For what a snapshot does not say: a colour, an icon or a shape.
    pub fn markup(&mut self, target: impl Target) -> anyhow::Result<String> {
        self.act("browser_read", target, json!({"mode": "html"}))
    }

    pub fn click(&mut self, target: impl Target) -> Done {
        self.act("browser_click", target, json!({})).map(drop)
    }

    pub fn click_named(&mut self, role: &str, name: &str) -> Done {
        let page = self.look()?;
        self.click(page.named(role, name)?)
    }

    pub fn click_nth(&mut self, role: &str, index: usize) -> Done {
        let page = self.look()?;
        self.click(page.nth(role, index)?)
    }

    pub fn submit(&mut self) -> Done {
        self.act("browser_click", "Submit", json!({"role": "button"})).map(drop)
    }

    pub fn hover(&mut self, target: impl Target) -> Done {
        self.act("browser_click", target, json!({"hoverOnly": true})).map(drop)
    }

    pub fn fill(&mut self, target: impl Target, value: impl Into<Value>) -> Done {
        self.act("browser_fill", target, json!({"value": value.into()})).map(drop)
    }

    pub fn type_into(&mut self, field: &Node, text: &str) -> Done {
        self.act("browser_type", field, json!({"text": text})).map(drop)
    }

    /// Wherever the focus is.
    pub fn press(&mut self, key: &str, times: u64) -> Done {
        if times > 0 {
            self.client.call("browser_press", &json!({"key": key, "times": times}))?;
        }
        Ok(())
    }

    pub fn scroll(&mut self, target: impl Target, down: i32) -> Done {
        self.act("browser_scroll", target, json!({"dy": down})).map(drop)
    }

    pub fn drag(&mut self, from: impl Target, to: impl Target) -> Done {
        self.client.call("browser_drag", &json!({"from": from.arguments(), "to": to.arguments()})).map(drop)
    }

    fn act(&mut self, tool: &str, target: impl Target, mut arguments: Value) -> anyhow::Result<String> {
        for (name, value) in target.arguments().as_object().into_iter().flatten() {
            arguments[name] = value.clone();
        }
        self.client.call(tool, &arguments).with_context(|| format!("{tool} {arguments}"))
    }
}
