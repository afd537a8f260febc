//! The window. It is drawn afresh from the browser's state, holds no web view, and never waits for
//! the engine, so no page can freeze it. A widget emits an [`action::Action`] for what a
//! key can do too, and calls the user's controller for the rest.

mod action;
mod address_bar;
mod agent_marks;
mod app;
mod banners;
mod bookmark_editor;
mod bookmarks_bar;
mod chrome;
mod components;
mod composition;
mod consent;
mod context;
mod desktop;
mod dialogs;
mod event_loop;
mod file_chooser;
mod find_bar;
mod fonts;
mod instances;
mod language;
mod page_hints;
mod page_input;
mod page_view;
mod perform;
mod pickers;
mod placement;
mod refusal;
mod screen_reader;
mod screens;
mod sidebar;
mod software_gl;
mod tab_strip;
#[cfg(test)]
mod tests;
mod theme;
mod time_picker;
mod toolbar;
mod unlock_bar;
mod widgets;

pub use desktop::Desktop;
pub use refusal::show as show_refusal;

const ICON: &[u8] = include_bytes!("../../../assets/icon.png");
