//! Carries out the actions that the parts of a window emit.

use eframe::egui;
use hermes_agent::base::ids::WindowId;
use hermes_agent::base::stored::StoreError;
use hermes_agent::engine::DownloadState;
use hermes_agent::storage::{HistoryDb, HistoryEntry, Settings, Source};
use hermes_agent::user::TabView;

use super::action::Action;
use super::components::Components;
use super::context::Services;
use super::dialogs::Confirmation;
use super::language::{tr, tr_with};

const ZOOM_STEPS: [f32; 13] = [0.3, 0.5, 0.67, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];

pub fn perform(
    ctx: &egui::Context,
    services: &mut Services,
    window: WindowId,
    components: &mut Components,
    action: Action,
) {
    let user = &services.user.clone();
    let view = user.view(window);
    let Some((place, tab)) = view.tabs.iter().enumerate().find(|(_, tab)| Some(tab.id) == view.active) else {
        return;
    };
    let leads_to_a_page = matches!(
        action,
        Action::NewTab
            | Action::Load(_)
            | Action::Activate(_)
            | Action::Cycle(_)
            | Action::Nth(_)
            | Action::Reopen
            | Action::HideScreen
    );
    components.user_turns_tab |= leads_to_a_page || matches!(action, Action::Close(_));
    if leads_to_a_page || matches!(action, Action::EditAddress | Action::Find | Action::Show(_)) {
        components.sidebar.release_keyboard(ctx);
    }
    let screen_was_open = components.screens.is_open();
    if leads_to_a_page || matches!(action, Action::Go(-1) | Action::Close(None)) {
        components.screens.close();
    }
    let running = view.downloads.iter().filter(|download| download.state == DownloadState::Running).count();
    match action {
        Action::Go(-1) | Action::Close(None) if screen_was_open => {}
        Action::NewTab => {
            user.open_tab(None);
        }
        Action::NewWindow => user.open_window(),
        Action::NewPrivateWindow => open_private_window(services),
        Action::CloseWindow if user.windows().len() > 1 => user.close_window(window),
        Action::Load(url) => user.load(tab.id, url),
        Action::OpenInNewTab(url) => user.open_behind(tab.id, url),
        Action::Activate(id) => user.activate(id),
        Action::Cycle(step) => {
            user.activate(view.tabs[(place as isize + step).rem_euclid(view.tabs.len() as isize) as usize].id)
        }
        Action::Nth(place) => user.activate(view.tabs[place.min(view.tabs.len() - 1)].id),
        // As in Firefox, a key does not close a pinned tab.
        Action::Close(None) if tab.is_pinned => {}
        Action::Close(id) => user.close_tab(id.unwrap_or(tab.id)),
        Action::Move(id, to) => user.move_tab(id, to),
        Action::Reopen => user.reopen_closed_tab(),
        Action::Go(steps) if (steps < 0 && tab.can_go_back) || (steps > 0 && tab.can_go_forward) => {
            user.go(tab.id, steps)
        }
        Action::Go(_) | Action::HideScreen => {}
        Action::Reload => user.reload(tab.id),
        Action::StopLoading => user.stop_loading(tab.id),
        Action::EditAddress => components.address_bar.begin_editing(ctx, tab),
        Action::Find => components.find_bar.open(ctx),
        Action::FindAgain(step) => components.find_bar.find_again(ctx, step),
        Action::Print | Action::SaveAsPdf if tab.url.is_none() || tab.failure.is_some() || tab.crashed.is_some() => {}
        Action::Print if !tab.is_pdf => components.dialogs.confirm(Confirmation::Print(tab.id)),
        Action::Print | Action::SaveAsPdf => user.save_as_pdf(tab.id),
        Action::SaveUrl(url) => user.save_url(tab.id, url),
        Action::Zoom(step) => user.set_zoom(tab.id, zoomed(tab.zoom, step)),
        Action::EditBookmark(bookmark) => components.bookmark_editor.open(bookmark),
        Action::ToggleBookmarksBar => {
            services.settings.bookmarks_bar = Some(!components.bookmarks_bar.is_shown(services));
            if let Err(error) = Settings::store(&services.profile, "bookmarks_bar", services.settings.bookmarks_bar) {
                user.announce(error.to_string());
            }
        }
        Action::ToggleBookmark => match toggle_bookmark(&services.history, tab) {
            Ok(message) => components.toast.toast(message),
            Err(error) => user.announce(error.to_string()),
        },
        Action::Show(screen) if services.is_private && !screen.is_in_private_window() => {}
        Action::ToggleSidebar if services.is_private => {}
        Action::Show(screen) => {
            components.address_bar.end_editing(ctx);
            components.screens.open(screen);
        }
        Action::ToggleFullscreen if tab.surface.is_fullscreen => user.leave_fullscreen(tab.id),
        Action::ToggleFullscreen => components.is_fullscreen ^= true,
        Action::ToggleSidebar => {
            components.address_bar.end_editing(ctx);
            components.sidebar.toggle(ctx);
        }
        Action::Answer(answer) => user.answer(tab.id, answer),
        Action::StopAgents(stopped) => user.set_agents_stopped(stopped),
        Action::Toast(message) => components.toast.toast(&message),
        Action::Quit | Action::CloseWindow if running > 0 && !services.outlives_window => {
            components.dialogs.confirm(Confirmation::Quit { downloads: running })
        }
        Action::Quit | Action::CloseWindow | Action::QuitAnyway => {
            let (exit, ctx) = (services.exit.clone(), ctx.clone());
            user.confirm_quit(move || exit.request(&ctx));
        }
    }
}

fn zoomed(zoom: f32, step: isize) -> f32 {
    let next = match step {
        0 => Some(1.0),
        1.. => ZOOM_STEPS.into_iter().find(|next| *next > zoom + 0.01),
        _ => ZOOM_STEPS.into_iter().rfind(|next| *next < zoom - 0.01),
    };
    next.unwrap_or(zoom)
}

fn toggle_bookmark(history: &HistoryDb, tab: &TabView) -> Result<&'static str, StoreError> {
    let Some(url) = &tab.url else { return Ok(tr("There is no page to bookmark")) };
    if history.is_bookmarked(url.as_str()) {
        return history.remove(Source::Bookmarks, url.as_str()).map(|()| tr("Bookmark removed"));
    }
    let place = HistoryEntry {
        url: url.to_string(),
        title: tab.label(),
        folder: String::new(),
        time: chrono::Utc::now().timestamp(),
        is_bookmark: true,
    };
    history.add_bookmarks(&[place]).map(|_| tr("Bookmarked"))
}

/// It is another process, so that it shares no cookie and no cache with this one.
fn open_private_window(services: &Services) {
    let started = crate::platform::own_program()
        .and_then(|program| tokio::process::Command::new(program).args(&services.private_window_arguments).spawn());
    if let Err(error) = started {
        services.user.announce(tr_with!("A private window could not be opened: {error}.", error = error));
    }
}
