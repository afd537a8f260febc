//! The names under which tools can be called.

use serde_json::{Map, Value};

use super::schema::{add_common_args, remove_titles};
use super::spec::{CommonArgs, Spec};
use super::tool::ToolDef;
use crate::base::text::{nearest, quote};
use crate::storage::ToolSet;
use crate::{Code, Result};

pub struct Registry(Vec<ToolEntry>);

/// A tool under its own name, or under an alias.
pub struct ToolEntry {
    pub name: &'static str,
    pub description: String,
    /// The arguments as a model is shown them.
    pub schema: Value,
    /// The same, with a title or a description for each, for the reference.
    pub documented: Value,
    /// `documented`, and the arguments that every tool takes unlisted.
    pub accepts: Value,
    pub(super) tool: &'static ToolDef,
    /// The arguments that an alias stands for.
    pub(super) fixed: Map<String, Value>,
}

impl Registry {
    pub(crate) fn new(tools: &'static [ToolDef]) -> Self {
        let mut entries: Vec<_> = tools
            .iter()
            .map(|tool| ToolEntry::new(tool, tool.spec.name, tool.spec.description.to_owned(), Map::new()))
            .collect();
        for tool in tools {
            for alias in tool.spec.aliases {
                let with =
                    alias.fixed.map(|(argument, value)| format!(" with {argument} \"{value}\"")).unwrap_or_default();
                let fixed =
                    alias.fixed.into_iter().map(|(argument, value)| (argument.to_owned(), value.into())).collect();
                entries.push(ToolEntry::new(
                    tool,
                    alias.name,
                    format!("An older name for {}{with}.", tool.spec.name),
                    fixed,
                ));
            }
        }
        Self(entries)
    }

    /// Every tool, under its own name.
    pub fn current(&self) -> impl Iterator<Item = &ToolEntry> {
        self.0.iter().filter(|entry| !entry.is_alias())
    }

    pub fn listed(&self, set: ToolSet) -> impl Iterator<Item = &ToolEntry> {
        self.0.iter().filter(move |entry| match set {
            ToolSet::All => true,
            ToolSet::Default => !entry.is_alias() && entry.spec().listed_by_default,
            ToolSet::Core => !entry.is_alias() && entry.spec().is_core,
        })
    }

    pub fn find(&self, name: &str) -> Result<&ToolEntry> {
        self.0.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let guess = nearest(name, self.0.iter().map(|entry| entry.name)).unwrap_or_default();
            Code::UnknownTool.because(format!("There is no tool {}. Did you mean {guess}?", quote(name)))
        })
    }
}

impl ToolEntry {
    fn new(tool: &'static ToolDef, name: &'static str, description: String, fixed: Map<String, Value>) -> Self {
        let mut documented = (tool.schema)();
        for arguments in tool.spec.common_args {
            add_common_args(&mut documented, *arguments);
        }
        if let Some(properties) = documented["properties"].as_object_mut() {
            properties.retain(|name, _| !fixed.contains_key(name));
        }
        let (mut schema, mut accepts) = (documented.clone(), documented.clone());
        remove_titles(&mut schema);
        add_common_args(&mut accepts, CommonArgs::Paging);
        for name in tool.spec.empty_text_args {
            if let Some(property) = accepts["properties"].get_mut(name) {
                property["minLength"] = 0.into();
            }
        }
        Self { name, description, schema, documented, accepts, tool, fixed }
    }

    pub fn spec(&self) -> &'static Spec {
        &self.tool.spec
    }

    pub fn is_alias(&self) -> bool {
        self.name != self.tool.spec.name
    }

    /// The description's first sentence.
    pub fn summary(&self) -> &str {
        self.description.split_once(". ").map_or(&self.description[..], |(first, _)| first).trim_end_matches('.')
    }
}

#[cfg(test)]
impl ToolEntry {
    /// Whether a call with these arguments would get as far as its handler.
    pub(crate) fn check(&self, arguments: Value) -> Result<()> {
        self.tool.parse(super::arguments::check(self.name, &self.accepts, arguments)?.into()).map(drop)
    }
}
