//! Reads Servo's own accessibility tree, which is switched on only for as long as that takes.

use std::collections::HashMap;

use accesskit::{Role, TreeUpdate};
use hermes_agent::engine::{Reply, Responder, TreeNode};

use super::tab::ActiveView;

pub fn request(active: &mut ActiveView, responder: Responder) {
    active.tree_readers.retain(|reader| !reader.is_abandoned());
    active.tree_readers.push(responder);
    // Only the first update after switching it on holds the whole tree.
    active.view.set_accessibility_active(false);
    active.view.set_accessibility_active(true);
}

pub fn deliver(active: &mut ActiveView, update: &TreeUpdate) {
    let is_the_documents = update.tree.is_some() && Some(update.tree_id) != active.view.accesskit_tree_id();
    if is_the_documents && !active.tree_readers.is_empty() {
        for reader in active.tree_readers.drain(..) {
            reader.answer(Ok(Reply::Tree(flatten(update))));
        }
        active.view.set_accessibility_active(false);
    }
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
        let text = node.label().or(node.value()).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let role = match (node.role(), node.html_tag()) {
            (Role::TextRun, _) if text.is_empty() => continue,
            (Role::TextRun, _) => Some(String::new()),
            // Servo has no role yet for these, and their tags still tell what they are.
            (
                Role::GenericContainer,
                Some(tag @ ("button" | "input" | "select" | "textarea" | "img" | "iframe" | "table" | "tr" | "li")),
            ) => Some(format!("<{tag}>")),
            (Role::GenericContainer, _) => None,
            (role, _) => Some(format!("{role:?}").to_lowercase()),
        };
        let is_named_by_content = node.label().is_some() && node.role() == Role::Link;
        let inner_depth = depth + usize::from(role.is_some());
        let text = if node.role() == Role::Heading { String::new() } else { text };
        lines.extend(role.map(|role| TreeNode { depth, role, text }));
        if !is_named_by_content {
            stack.extend(node.children().iter().rev().map(|child| (*child, inner_depth)));
        }
    }
    lines
}
