//! Hands the engine's accessibility tree to screen readers, under the page's node in the window's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::Ui;
use eframe::egui::accesskit::{Action, Invalid, Node, NodeId, Role, Toggled, TreeUpdate};
use hermes_agent::engine::{Bitmap, TreeNode};

use super::context::FrameContext;
use super::widgets;

/// Reading the tree costs the page a layout, so one that keeps changing is read no more often than this.
const REFRESH: Duration = Duration::from_millis(250);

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
        for (number, node) in context.tab.surface.tree.iter().enumerate() {
            for action in [Action::Focus, Action::Click] {
                if ui.input(|input| input.has_accesskit_action_request(widgets::page_id().with(number), action)) {
                    ui.memory_mut(|memory| memory.request_focus(widgets::page_id()));
                    context.services.user.act_on_node(context.tab.id, node.id, action == Action::Click);
                }
            }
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
        let has_focus = update.focus == widgets::page_id().accesskit_id();
        for (number, source) in tree.iter().enumerate() {
            let id: NodeId = widgets::page_id().with(number).accesskit_id();
            path.truncate(source.depth + 1);
            update.nodes[path[path.len() - 1]].1.push_child(id);
            path.push(update.nodes.len());
            update.nodes.push((id, convert(source)));
            if has_focus && source.states.iter().any(|state| state == "focused") {
                update.focus = id;
            }
        }
    }
}

fn convert(source: &TreeNode) -> Node {
    let has = |state: &str| source.states.iter().any(|known| known == state);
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
        "button" | "<button>" => Role::Button,
        "textbox" if has("type=password") => Role::PasswordInput,
        "textbox" | "<input>" | "<textarea>" => Role::TextInput,
        "searchbox" => Role::SearchInput,
        "spinbutton" => Role::SpinButton,
        "slider" => Role::Slider,
        "checkbox" | "menuitemcheckbox" => Role::CheckBox,
        "switch" => Role::Switch,
        "radio" | "menuitemradio" => Role::RadioButton,
        "combobox" | "<select>" => Role::ComboBox,
        "listbox" => Role::ListBox,
        "option" => Role::ListBoxOption,
        "menuitem" => Role::MenuItem,
        "tab" => Role::Tab,
        "treeitem" => Role::TreeItem,
        "form" => Role::Form,
        "dialog" | "alertdialog" => Role::Dialog,
        "alert" => Role::Alert,
        "img" => Role::Image,
        "table" | "grid" => Role::Table,
        "row" => Role::Row,
        "cell" | "gridcell" => Role::Cell,
        "columnheader" => Role::ColumnHeader,
        "rowheader" => Role::RowHeader,
        "list" => Role::List,
        "listitem" => Role::ListItem,
        _ => Role::Group,
    };
    let mut node = Node::new(role);
    match role {
        Role::Label => node.set_value(source.text.as_str()),
        _ if source.text.is_empty() => {}
        _ => node.set_label(source.text.as_str()),
    }
    if !source.value.is_empty() {
        node.set_value(source.value.as_str());
    }
    if matches!(role, Role::CheckBox | Role::Switch | Role::RadioButton) {
        node.set_toggled(Toggled::False);
    }
    for state in &source.states {
        match state.as_str() {
            "checked" => node.set_toggled(Toggled::True),
            "mixed" => node.set_toggled(Toggled::Mixed),
            "expanded" | "collapsed" => node.set_expanded(state == "expanded"),
            "selected" => node.set_selected(true),
            "disabled" => node.set_disabled(),
            "required" => node.set_required(),
            "readonly" => node.set_read_only(),
            "invalid" => node.set_invalid(Invalid::True),
            _ => {}
        }
    }
    if role != Role::Label {
        node.add_action(Action::Focus);
        node.add_action(Action::Click);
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
            states: Vec::from_iter((role == "link").then(|| "focused".to_owned())),
            ..TreeNode::default()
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
        assert_eq!(update.focus, *link_id);
    }
}
