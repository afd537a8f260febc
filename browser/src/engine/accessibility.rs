//! Reads Servo's own accessibility tree, which is switched on only while that takes, or while a screen reader listens.

use std::collections::HashMap;

use accesskit::{Action, ActionRequest, Node, NodeId, Role, Toggled, TreeId, TreeUpdate};
use hermes_agent::engine::{Reply, Responder, TreeNode};

use super::tab::ActiveView;
use super::worker::EngineContext;

/// The roles whose ARIA name is not their own in lower case.
const ARIA_NAMES: [(&str, &[Role]); 10] = [
    ("button", &[Role::DisclosureTriangle, Role::ColorWell]),
    ("img", &[Role::Image]),
    ("option", &[Role::ListBoxOption]),
    ("progressbar", &[Role::ProgressIndicator]),
    ("radio", &[Role::RadioButton]),
    ("searchbox", &[Role::SearchInput]),
    ("separator", &[Role::Splitter]),
    ("spinbutton", &[Role::NumberInput]),
    ("textbox", &[Role::TextInput, Role::MultilineTextInput, Role::EmailInput, Role::PasswordInput, Role::UrlInput]),
    (
        "textbox",
        &[
            Role::PhoneNumberInput,
            Role::DateInput,
            Role::DateTimeInput,
            Role::MonthInput,
            Role::WeekInput,
            Role::TimeInput,
        ],
    ),
];

#[derive(Default)]
pub struct Tree {
    readers: Vec<Responder>,
    stays_on: bool,
    id: Option<TreeId>,
}

pub(super) fn request(active: &mut ActiveView, stays_on: bool, responder: Responder) {
    active.tree.readers.retain(|reader| !reader.is_abandoned());
    active.tree.readers.push(responder);
    active.tree.stays_on |= stays_on;
    // Only the first update after switching it on holds the whole tree.
    active.view.set_accessibility_active(false);
    active.view.set_accessibility_active(true);
}

pub(super) fn deliver(active: &mut ActiveView, update: &TreeUpdate) {
    let is_the_documents = Some(update.tree_id) != active.view.accesskit_tree_id();
    if is_the_documents && !active.tree.readers.is_empty() && is_whole(update) {
        for reader in active.tree.readers.drain(..) {
            reader.answer(Ok(Reply::Tree(flatten(update))));
        }
        active.tree.id = Some(update.tree_id);
        if !active.tree.stays_on {
            active.view.set_accessibility_active(false);
        }
    }
}

pub(super) fn act(context: &EngineContext, active: &ActiveView, node: u64, clicks: bool) {
    if let Some(target_tree) = active.tree.id {
        let action = if clicks { Action::Click } else { Action::Focus };
        let request = ActionRequest { action, target_tree, target_node: NodeId(node), data: None };
        context.servo.forward_accessibility_action(request);
    }
}

/// A tree that was left on may still send its changes.
fn is_whole(update: &TreeUpdate) -> bool {
    let children: usize = update.nodes.iter().map(|(_, node)| node.children().len()).sum();
    update.tree.as_ref().is_some_and(|tree| update.nodes.iter().any(|(id, _)| *id == tree.root))
        && update.nodes.len() == children + 1
}

/// The nodes that say something, in document order.
fn flatten(update: &TreeUpdate) -> Vec<TreeNode> {
    let nodes: HashMap<_, _> = update.nodes.iter().map(|(id, node)| (*id, node)).collect();
    let mut lines = Vec::new();
    let mut stack: Vec<_> = update.tree.iter().map(|tree| (tree.root, 0)).collect();
    while let Some((id, depth)) = stack.pop() {
        let Some(node) = nodes
            .get(&id)
            .filter(|node| !node.is_hidden() && !matches!(node.html_tag(), Some("head" | "script" | "style")))
        else {
            continue;
        };
        let line = describe(node, id == update.focus).map(|line| TreeNode { id: id.0, depth, ..line });
        let inner_depth = depth + usize::from(line.is_some());
        lines.extend(line);
        // What a control holds is in its name or its value already.
        let is_control = node.supports_action(Action::Click) || node.role() == Role::Link;
        if !is_control || matches!(node.role(), Role::ListBox | Role::TreeItem) {
            stack.extend(node.children().iter().rev().map(|child| (*child, inner_depth)));
        }
    }
    lines
}

fn describe(node: &Node, is_focused: bool) -> Option<TreeNode> {
    let collapsed = |text: Option<&str>| text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let role = match (node.role(), node.html_tag()) {
        (Role::TextRun, _) => {
            return Some(TreeNode { text: collapsed(node.value()), ..TreeNode::default() })
                .filter(|line| !line.text.is_empty());
        }
        // The published Servo has no role for these, and their tags still tell what they are.
        (Role::GenericContainer, Some(tag @ ("button" | "input" | "select" | "textarea"))) => format!("<{tag}>"),
        (Role::GenericContainer, _) => return None,
        (role, _) => match ARIA_NAMES.iter().find(|(_, roles)| roles.contains(&role)) {
            Some((name, _)) => (*name).to_owned(),
            None => format!("{role:?}").to_lowercase(),
        },
    };
    let states = [
        (node.toggled() == Some(Toggled::True), "checked"),
        (node.toggled() == Some(Toggled::Mixed), "mixed"),
        (node.is_expanded() == Some(true), "expanded"),
        (node.is_expanded() == Some(false), "collapsed"),
        (node.is_selected() == Some(true), "selected"),
        (node.is_disabled(), "disabled"),
        (node.is_required(), "required"),
        (node.is_read_only(), "readonly"),
        (node.invalid().is_some(), "invalid"),
        (node.role() == Role::PasswordInput, "type=password"),
        (is_focused && node.supports_action(Action::Focus), "focused"),
    ];
    let is_masked = node.role() == Role::PasswordInput && node.value().is_some_and(|value| !value.is_empty());
    Some(TreeNode {
        role,
        text: if node.role() == Role::Heading { String::new() } else { collapsed(node.label()) },
        value: if is_masked { hermes_agent::redact::MASK } else { node.value().unwrap_or_default() }.to_owned(),
        states: states.into_iter().filter(|(holds, _)| *holds).map(|(_, state)| state.to_owned()).collect(),
        ..TreeNode::default()
    })
}
