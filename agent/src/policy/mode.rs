//! How much a client may do without asking.

use serde::{Deserialize, Serialize};

/// Ordered from the least freedom to the most.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Ask,
    Assist,
    #[default]
    Agent,
    Auto,
}

/// What a call does to the world.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Effect {
    Read,
    Browse,
    HighRisk,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

impl Mode {
    pub const NAMES: [&str; 4] = ["ask", "assist", "agent", "auto"];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ask => "Agents may only read.",
            Self::Assist => "Agents may read. Anything else needs your approval.",
            Self::Agent => {
                "Agents may browse and fill in forms. Paying, deleting, sending, uploading and running code need your \
                 approval."
            }
            Self::Auto => "Agents may do anything without asking, paying and deleting included.",
        }
    }

    pub fn judge(self, effect: Effect) -> Verdict {
        match (self, effect) {
            (_, Effect::Read) | (Self::Auto, _) | (Self::Agent, Effect::Browse) => Verdict::Allow,
            (Self::Ask, _) => Verdict::Deny,
            (Self::Assist | Self::Agent, _) => Verdict::Ask,
        }
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::str::FromStr for Mode {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}
