//! Hands the engine's accessibility tree to screen readers, under the page's node in the window's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::Ui;
use eframe::egui::accesskit::{Node, NodeId, Role, TreeUpdate};
use hermes_agent::engine::{Bitmap, TreeNode};

use super::context::FrameContext;
use super::widgets;

/// Reading the tree costs the page a layout, so one that keeps changing is read no more often than this.
const REFRESH: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct ScreenReader {
    /// Whether one is listening, as the last frame showed.
    is_listening: bool,
    /// The frame that the tree was last asked for, and when.
    read: Option<(Arc<Bitmap>, Instant)>,
    shown: Option<Arc<[TreeNode]>>,
}

impl ScreenReader {
    pub fn attach(&mut self, ui: &Ui, context: &FrameContext) {
        self.shown = Some(context.tab.surface.tree.clone());
        if !self.is_listening {
            return;
        }
        let Some(frame) = &context.tab.surface.frame else { return };
        match &self.read {
            Some((read, _)) if Arc::ptr_eq(read, frame) => {}
            Some((_, when)) if when.elapsed() < REFRESH => {
                ui.request_repaint_after(REFRESH.saturating_sub(when.elapsed()))
            }
            _ => {
                self.read = Some((frame.clone(), Instant::now()));
                context.services.user.read_tree(context.tab.id);
            }
        }
    }

    /// `update` is the window's tree, which egui makes only while something listens.
    pub fn attach_tree(&mut self, update: Option<&mut TreeUpdate>) {
        self.is_listening = update.is_some();
        let Some((update, tree)) = update.zip(self.shown.take()) else { return };
        let Some(page) = update.nodes.iter().position(|(id, _)| *id == widgets::page_id().accesskit_id()) else {
            return;
        };
        // The places in `update.nodes` of the page and of each ancestor of the next node.
        let mut path = vec![page];
        for (number, source) in tree.iter().enumerate() {
            let id: NodeId = widgets::page_id().with(number).accesskit_id();
            path.truncate(source.depth + 1);
            update.nodes[path[path.len() - 1]].1.push_child(id);
            path.push(update.nodes.len());
            update.nodes.push((id, convert(source)));
        }
    }
}

fn convert(source: &TreeNode) -> Node {
    let role = match source.role.as_str() {
        "" => Role::Label,
        "link" => Role::Link,
        "heading" => Role::Heading,
        "paragraph" => Role::Paragraph,
        "article" => Role::Article,
        "main" => Role::Main,
        "navigation" => Role::Navigation,
        "complementary" => Role::Complementary,
        "header" | "banner" => Role::Banner,
        "footer" | "contentinfo" => Role::ContentInfo,
        "<button>" => Role::Button,
        "<input>" | "<textarea>" => Role::TextInput,
        "<select>" => Role::ComboBox,
        "<img>" => Role::Image,
        "<table>" => Role::Table,
        "<tr>" => Role::Row,
        "<li>" | "listitem" => Role::ListItem,
        _ => Role::Group,
    };
    let mut node = Node::new(role);
    match role {
        Role::Label => node.set_value(source.text.as_str()),
        _ if source.text.is_empty() => {}
        _ => node.set_label(source.text.as_str()),
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_tree_hangs_under_its_node() {
        let nodes = [(0, "heading", ""), (1, "", "Title"), (0, "link", "Home")].map(|(depth, role, text)| TreeNode {
            depth,
            role: role.to_owned(),
            text: text.to_owned(),
        });
        let page = widgets::page_id().accesskit_id();
        let mut update = TreeUpdate {
            nodes: vec![(page, Node::new(Role::WebView))],
            tree: None,
            tree_id: eframe::egui::accesskit::TreeId::ROOT,
            focus: page,
        };
        ScreenReader { shown: Some(nodes.into()), ..ScreenReader::default() }.attach_tree(Some(&mut update));
        let [(_, root), (heading_id, heading), (text_id, text), (link_id, link)] = &update.nodes[..] else { panic!() };
        assert_eq!((root.children(), heading.children()), (&[*heading_id, *link_id][..], &[*text_id][..]));
        assert_eq!((text.value(), link.role(), link.label()), (Some("Title"), Role::Link, Some("Home")));
    }
}
