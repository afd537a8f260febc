//! The parts of one window, and how they are laid out.

use eframe::egui::{self, CentralPanel, Frame, Key, Margin, Modifiers, Panel, Ui, ViewportCommand};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Prompt, Viewport};

use super::action::Action;
use super::address_bar::AddressBar;
use super::banners::{self, Toast};
use super::bookmark_editor::BookmarkEditor;
use super::bookmarks_bar::BookmarksBar;
use super::composition::CompositionOrder;
use super::consent::Consents;
use super::context::FrameContext;
use super::dialogs::Dialogs;
use super::find_bar::FindBar;
use super::instances::InstanceViews;
use super::language::{tr, tr_with};
use super::page_view::PageView;
use super::screen_reader::ScreenReader;
use super::screens::{self, Screens};
use super::sidebar::SidebarPanel;
use super::tab_strip::TabStrip;
use super::theme::palette;
use super::toolbar;
use super::unlock_bar::UnlockBar;
use super::widgets;

#[derive(Default)]
pub struct Components {
    tab_strip: TabStrip,
    pub address_bar: AddressBar,
    pub bookmarks_bar: BookmarksBar,
    pub bookmark_editor: BookmarkEditor,
    pub find_bar: FindBar,
    page: PageView,
    pub composition: CompositionOrder,
    pub dialogs: Dialogs,
    consents: Consents,
    pub sidebar: SidebarPanel,
    instances: InstanceViews,
    pub screens: Screens,
    pub screen_reader: ScreenReader,
    pub toast: Toast,
    unlock_bar: UnlockBar,
    front: Option<TabId>,
    /// Since the last frame the user has done something that may bring another tab to the front.
    pub user_turns_tab: bool,
    title: String,
    /// The user asked for it, rather than a page.
    pub is_fullscreen: bool,
    fills_screen: bool,
}

impl Components {
    pub fn follow_active_tab(&mut self, ctx: &egui::Context, context: &FrameContext) {
        let tab = context.tab;
        // An agent that turns to another tab does not take the keyboard from a field of the window.
        let is_typing = ctx.memory(|memory| memory.focused().is_some_and(|focused| focused != widgets::page_id()));
        let keeps_keyboard = !std::mem::take(&mut self.user_turns_tab) && (is_typing || self.sidebar.has_keyboard());
        if self.front.replace(tab.id) != Some(tab.id) && !keeps_keyboard {
            self.find_bar.close(context);
            match tab.url.as_ref().or(tab.destination.as_ref()) {
                None => self.address_bar.begin_editing(ctx, tab),
                Some(_) => self.address_bar.end_editing(ctx),
            }
        }
        let title = match context.services.is_private {
            true => tr_with!("{page} – Hermes Browser, private", page = widgets::tab_label(tab)),
            false => format!("{} – Hermes Browser", widgets::tab_label(tab)),
        };
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let fills_screen = self.is_fullscreen || tab.surface.is_fullscreen;
        if std::mem::replace(&mut self.fills_screen, fills_screen) != fills_screen {
            ctx.send_viewport_cmd(ViewportCommand::Fullscreen(fills_screen));
            if fills_screen {
                self.toast.toast(if tab.surface.is_fullscreen {
                    tr("This page fills the screen. Press Esc to leave.")
                } else {
                    tr("Press F11 to leave full screen.")
                });
            }
        }
    }

    pub fn lay_out(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let (palette, tab) = (palette(ui), context.tab);
        if tab.surface.is_fullscreen && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            context.emit(Action::ToggleFullscreen);
        }
        if !self.fills_screen || self.address_bar.is_editing() {
            let bar = |name: &'static str, fill, margin| {
                Panel::top(name).resizable(false).frame(Frame::new().fill(fill).inner_margin(margin))
            };
            bar("tabs", palette.frame, Margin { left: 8, right: 8, top: 6, bottom: 0 })
                .show_separator_line(false)
                .show(ui, |ui| self.tab_strip.show(ui, context));
            bar("toolbar", palette.surface, Margin::symmetric(8, 6))
                .show(ui, |ui| toolbar::show(ui, context, &mut self.address_bar, self.screens.is_open()));
            if self.bookmarks_bar.is_shown(context.services) {
                bar("bookmarks", palette.surface, Margin::symmetric(8, 3))
                    .show(ui, |ui| self.bookmarks_bar.show(ui, context));
            }
        }
        banners::show(ui, context);
        if !self.screens.is_open() {
            self.unlock_bar.show(ui, context);
        }
        let asks_in_sidebar = !self.fills_screen && self.sidebar.show(ui, context, &mut self.consents);

        CentralPanel::no_frame().show(ui, |ui| {
            let area = ui.max_rect();
            let viewport = Viewport {
                width: area.width().ceil() as u32,
                height: area.height().ceil() as u32,
                scale: ui.pixels_per_point(),
            };
            context.services.user.set_page_area(context.view.id, viewport, ui.visuals().dark_mode);
            if self.screens.is_open() {
                self.screens.show(ui, context);
            } else if tab.failure.is_some() || tab.crashed.is_some() || tab.empty_error.is_some() {
                screens::error_page(ui, context);
            } else if tab.url.is_none() {
                self.screens.show_start(ui, context);
            } else {
                let placement = self.page.show(ui, context);
                self.screen_reader.attach(ui, context);
                self.find_bar.show(ui, context, area);
                super::pickers::show(ui, context, placement);
            }
            if !self.screens.is_open() || matches!(tab.prompt, Some((_, Prompt::Leave))) {
                self.dialogs.show(ui, context, area);
            }
            self.dialogs.show_confirmation(ui, context, area);
            self.bookmark_editor.show(ui, context, area);
            self.instances.show(ui, context, area);
            if !asks_in_sidebar {
                self.consents.show(ui, context, area);
            }
            self.toast.announce_downloads(context);
            self.toast.show(ui, area);
        });
    }
}
