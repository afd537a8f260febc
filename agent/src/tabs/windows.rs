//! Which window each tab is in, and in what order.

use super::set::TabSet;
use super::tab::Tab;
use crate::base::ids::{TabId, WindowId};
use crate::engine::Viewport;

#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    pub id: WindowId,
    /// The tab that the user sees in it, or would if it were on a screen.
    pub front: Option<TabId>,
    /// The size of its page area.
    pub viewport: Viewport,
}

impl TabSet {
    pub fn windows(&self) -> impl Iterator<Item = WindowId> {
        self.windows.iter().map(|window| window.id)
    }

    /// The window that the user was last in.
    pub fn focused_window(&self) -> WindowId {
        self.windows[0].id
    }

    pub fn focus_window(&mut self, id: WindowId) {
        self.windows.sort_by_key(|window| window.id != id);
    }

    /// Adds a window with no tab, and gives it the focus.
    pub fn open_window(&mut self) -> WindowId {
        let id = WindowId(self.windows().map(|id| id.0 + 1).max().unwrap_or_default());
        self.windows.insert(0, Window { id, front: None, ..self.windows[0] });
        id
    }

    /// Closes its tabs. The last window stays, empty.
    pub fn close_window(&mut self, id: WindowId) {
        for tab in self.tabs_in(id).map(Tab::id).collect::<Vec<_>>() {
            self.close(tab);
        }
        if self.windows.len() > 1 {
            self.windows.retain(|window| window.id != id);
        }
    }

    pub fn tabs_in(&self, window: WindowId) -> impl Iterator<Item = &Tab> {
        self.all().iter().filter(move |tab| tab.window == window)
    }

    /// The front tab of the window that has the focus.
    pub fn active(&self) -> Option<TabId> {
        self.windows[0].front
    }

    pub fn front_of(&self, id: WindowId) -> Option<TabId> {
        self.windows.iter().find(|window| window.id == id)?.front
    }

    pub(super) fn is_in_front(&self, id: TabId) -> bool {
        self.windows.iter().any(|window| window.front == Some(id))
    }

    /// Brings the tab to the front of its window.
    pub fn activate(&mut self, id: TabId) {
        if let Some(window) = self.get(id).ok().map(|tab| tab.window).and_then(|window| self.window_mut(window)) {
            window.front = Some(id);
        }
    }

    pub(super) fn window_mut(&mut self, id: WindowId) -> Option<&mut Window> {
        self.windows.iter_mut().find(|window| window.id == id)
    }

    /// Gives whether that is a change.
    pub fn set_page_area(&mut self, id: WindowId, viewport: Viewport, dark: bool) -> bool {
        let before = self.window_mut(id).map(|window| std::mem::replace(&mut window.viewport, viewport));
        (before, std::mem::replace(&mut self.has_dark_theme, dark)) != (Some(viewport), dark)
    }

    pub fn set_pinned(&mut self, id: TabId, is_pinned: bool) {
        if let Ok(tab) = self.get_mut(id) {
            tab.is_pinned = is_pinned;
            self.sort();
        }
    }

    /// `place` counts the tabs of its own window.
    pub fn move_to(&mut self, id: TabId, place: usize) {
        let Some(from) = self.position(id) else { return };
        let tab = self.tabs.remove(from);
        let first = self.tabs.partition_point(|other| other.window < tab.window);
        self.tabs.insert((first + place).min(self.tabs.len()), tab);
        self.sort();
    }

    pub fn move_to_new_window(&mut self, id: TabId) {
        if self.contains(id) {
            self.leave_front(id);
            let window = self.open_window();
            self.all_mut().iter_mut().filter(|tab| tab.id() == id).for_each(|tab| tab.window = window);
            self.activate(id);
            self.sort();
        }
    }

    /// If the tab is in front, its opener or else its neighbour takes its place.
    pub(super) fn leave_front(&mut self, id: TabId) {
        let Some(tab) = self.get(id).ok().filter(|_| self.is_in_front(id)) else { return };
        let (window, all): (_, Vec<_>) = (tab.window, self.tabs_in(tab.window).map(Tab::id).collect());
        let next = all.iter().skip_while(|other| **other != id).nth(1).or(all.iter().rfind(|other| **other != id));
        let front = tab.opener().filter(|opener| all.contains(opener)).or(next.copied());
        self.window_mut(window).into_iter().for_each(|window| window.front = front);
    }

    /// Keeps each window's tabs together, with the pinned ones first.
    pub(super) fn sort(&mut self) {
        self.tabs.sort_by_key(|tab| (tab.window, !tab.is_pinned));
    }
}
