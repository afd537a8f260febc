//! Everything that the gate, a skill or a surface needs to know of a tool. None of them goes by a tool's name.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::page::{Locator, Target};
use crate::policy::Effect;

pub struct Spec {
    pub name: &'static str,
    /// The first sentence also serves as the tool's line in an index.
    pub description: &'static str,
    /// The result's fields beyond the common ones, for the reference.
    pub returns: &'static str,
    /// Arguments as JSON, for the reference.
    pub example: &'static str,
    pub group: ToolGroup,
    /// The most that a call can do, short of activating a risky control.
    pub effect: Effect,

    pub common_args: &'static [CommonArgs],
    pub target_args: Option<TargetArgs>,
    /// The argument with the address that the call goes to.
    pub destination_arg: Option<&'static str>,
    /// The argument that names a tab by its place in the list.
    pub tab_index_arg: Option<&'static str>,
    pub file_args: &'static [FileArg],

    /// Fields, at any depth, that the audit log always masks.
    pub secret_args: &'static [&'static str],
    /// Fields that are entered into a page. The audit log masks them unless they are known not to be a password.
    pub typed_args: &'static [&'static str],
    /// The optional arguments for which an empty text is a value. Any other is then taken to be left out.
    pub empty_text_args: &'static [&'static str],
    /// With `false`, the audit log has only the arguments' names.
    pub logs_arguments: bool,

    /// The tool asks for approval itself, once it has found what the question should name.
    pub authorizes_itself: bool,
    /// A question says this and the target, in place of the tool's name.
    pub approval_verb: Option<&'static str>,
    /// Whether the user can allow the tool for a whole site. That is wrong for one that reaches other sites.
    pub site_grant: bool,

    /// With `false`, it still runs when the client's instance has ended.
    pub needs_instance: bool,
    /// With `false`, it still runs when the browser has been restarted since the client's last call.
    pub needs_earlier_tabs: bool,
    /// It is of no use to a model that cannot see pictures.
    pub needs_vision: bool,
    /// With `false`, outside agents see it only with `--tools all`.
    pub listed_by_default: bool,
    /// Listed under `--tools core`.
    pub is_core: bool,

    pub replay: Replay,
    /// The fields, at any depth, in which a skill's input can stand. Code is never one, so an input stays text.
    pub skill_inputs: &'static [SkillInput],

    pub aliases: &'static [Alias],
    /// The arguments that a command line takes without a flag, in order. `target` is a ref, a selector or a text.
    pub positional_args: &'static [&'static str],
    pub shorthands: &'static [Shorthand],
}

impl Spec {
    /// The cautious choice for each field.
    pub(crate) const DEFAULT: Self = Self {
        name: "",
        description: "",
        returns: "",
        example: "{}",
        group: ToolGroup::Session,
        effect: Effect::HighRisk,
        common_args: &[],
        target_args: None,
        destination_arg: None,
        tab_index_arg: None,
        file_args: &[],
        secret_args: &[],
        typed_args: &[],
        empty_text_args: &[],
        logs_arguments: true,
        authorizes_itself: false,
        approval_verb: None,
        site_grant: false,
        needs_instance: true,
        needs_earlier_tabs: true,
        needs_vision: false,
        listed_by_default: true,
        is_core: false,
        replay: Replay::Unsupported,
        skill_inputs: &[],
        aliases: &[],
        positional_args: &[],
        shorthands: &[],
    };

    pub fn takes(&self, arguments: CommonArgs) -> bool {
        self.common_args.contains(&arguments)
    }
}

/// The heading under which `--help` lists a tool.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum ToolGroup {
    Navigation,
    Reading,
    Acting,
    Developer,
    Logins,
    Session,
}

/// Arguments that the gate handles for a tool.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum CommonArgs {
    /// `tabId` and `timeoutMs`.
    Tab,
    /// `maxChars` and `cursor` are worth listing. Every tool accepts them.
    Paging,
    /// The tool gives `cursor` a meaning of its own.
    OwnCursor,
    /// `path`: the result's body goes to a file, within `--files`.
    OutputPath,
}

/// How a tool's arguments name elements.
#[derive(Clone, Copy)]
pub struct TargetArgs {
    /// The argument that holds a target's text.
    pub text: &'static str,
    pub prefers_fields: bool,
    /// The arguments that hold a further target, or a list of them.
    pub nested: &'static [&'static str],
}

impl TargetArgs {
    pub(crate) const PLAIN: Self = Self { text: "text", prefers_fields: false, nested: &[] };

    /// The target that an object of arguments names, if it names one.
    pub(crate) fn locator_in(self, arguments: &Value) -> Option<Locator> {
        let text = arguments[self.text].as_str().map(str::to_owned);
        let locator = Target { text, ..Target::deserialize(arguments).ok()? }.optional().ok()??;
        Some(if self.prefers_fields { locator.preferring_fields() } else { locator })
    }

    /// The arguments that a target is made of.
    pub fn names(self) -> [&'static str; 7] {
        ["ref", "selector", self.text, "role", "index", "x", "y"]
    }

    pub(crate) fn remove_from(self, arguments: &mut Map<String, Value>) {
        arguments.retain(|name, _| !self.names().contains(&name.as_str()));
    }
}

/// An argument that can name a file. The command line lets a call use a file that the user typed there.
#[derive(Clone, Copy)]
pub enum FileArg {
    Reads(&'static str),
    Writes(&'static str),
}

/// What the recording of a skill does with a call.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Replay {
    /// It is left out. Unless it only read, the user is told so.
    Unsupported,
    /// It is left out with no remark, since it is about the client and not about a page.
    Ignored,
    /// It is a step, unless it only read. A password that it typed becomes a sign-in from the vault.
    Action,
    /// As `Action`, but one that typed a password is left out, since the vault cannot take its place.
    ActionWithoutSecret,
    /// It is a step, although it only reads.
    Wait,
}

#[derive(Clone, Copy)]
pub enum SkillInput {
    Text(&'static str),
    /// An input is percent-encoded here, and can never be the host.
    Url(&'static str),
}

/// A tool name of the earlier Hermes Browser, and the argument that it fixes.
pub struct Alias {
    pub name: &'static str,
    pub fixed: Option<(&'static str, &'static str)>,
}

/// A short command for the tool with some arguments fixed.
pub struct Shorthand {
    pub verb: &'static str,
    /// As JSON.
    pub fixed: &'static str,
    pub about: &'static str,
}
