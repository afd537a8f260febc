//! The row under the tabs: navigation, the address bar, the agents, and the menu.

use eframe::egui::{self, Popup, Ui};
use hermes_agent::base::origin::Origin;
use hermes_agent::engine::DownloadState;
use lucide_icons::Icon;
use serde_json::json;

use super::action::{Action, Screen, keys_for};
use super::address_bar::AddressBar;
use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::theme::palette;
use super::widgets::{self, CONTROL, Row, icon_button};

/// Below this width the chips give up their room to the address bar.
const WIDE_LAYOUT_WIDTH: f32 = 820.0;

pub fn show(ui: &mut Ui, context: &mut FrameContext, address_bar: &mut AddressBar, is_on_screen: bool) {
    let (tab, is_wide) = (context.tab, ui.available_width() > WIDE_LAYOUT_WIDTH);
    ui.horizontal(|ui| {
        ui.set_height(CONTROL);
        ui.spacing_mut().item_spacing.x = 4.0;
        let reload = if tab.loading {
            (Icon::X, tr("Stop loading"), Action::StopLoading)
        } else {
            (Icon::RotateCw, tr("Reload"), Action::Reload)
        };
        let buttons = [
            (tab.can_go_back || is_on_screen, (Icon::ArrowLeft, tr("Back"), Action::Go(-1))),
            (tab.can_go_forward, (Icon::ArrowRight, tr("Forward"), Action::Go(1))),
            (tab.url.is_some() || tab.loading, reload),
        ];
        for (enabled, (icon, label, action)) in buttons {
            context.emit_if(ui.add_enabled_ui(enabled, |ui| icon_button(ui, icon, label)).inner.clicked(), action);
        }
        widgets::from_right(ui, |ui| {
            Popup::menu(&icon_button(ui, Icon::Menu, tr("Menu")))
                .show(|ui| widgets::long_menu(ui, 290.0, |ui| main_menu(ui, context)));
            if context.services.is_private {
                widgets::chip(ui, Icon::VenetianMask, tr("Private"), tr("Private window"), palette(ui).text);
            } else {
                let color = if context.services.sidebar.is_working() { palette(ui).agent } else { palette(ui).text };
                let agent =
                    widgets::tinted_icon_button(ui, Icon::Sparkles, tr("Show or hide the agent"), CONTROL, color);
                context.emit_if(agent.clicked(), Action::ToggleSidebar);
                bridge(ui, context, is_wide);
            }
            downloads(ui, context);
            agents(ui, context, is_wide);
            logins(ui, context);
            ui.add_space(4.0);
            address_bar.show(ui, context);
        });
    });
}

fn downloads(ui: &mut Ui, context: &mut FrameContext) {
    if context.view.downloads.is_empty() {
        return;
    }
    let palette = palette(ui);
    let running: Vec<_> =
        context.view.downloads.iter().filter(|download| download.state == DownloadState::Running).collect();
    let button = widgets::tinted_icon_button(
        ui,
        Icon::Download,
        tr("Show downloads"),
        CONTROL,
        if running.is_empty() { palette.text } else { palette.accent },
    );
    if let Some(total @ 1..) = running.iter().map(|download| download.total).sum::<Option<u64>>() {
        let share = running.iter().map(|download| download.bytes).sum::<u64>() as f32 / total as f32;
        let track = button.rect.shrink2(egui::vec2(6.0, 0.0)).with_min_y(button.rect.bottom() - 3.0);
        ui.painter().rect_filled(track, 2, palette.line);
        ui.painter().rect_filled(track.with_max_x(track.left() + track.width() * share), 2, palette.accent);
    }
    context.emit_if(button.clicked(), Action::Show(Screen::Downloads));
}

fn logins(ui: &mut Ui, context: &mut FrameContext) {
    let Some(origin) = context.tab.url.as_ref().and_then(Origin::of) else { return };
    let logins: Vec<_> = context.view.vault.logins().iter().filter(|login| login.site.covers(&origin)).collect();
    if logins.is_empty() {
        return;
    }
    Popup::menu(&icon_button(ui, Icon::KeyRound, tr("Fill in a saved login"))).show(|ui| {
        widgets::menu(ui, 280.0);
        for login in logins {
            if Row::new(Icon::User, if login.username.is_empty() { tr("No user name") } else { &login.username })
                .show(ui)
                .clicked()
            {
                context.services.user.fill_login(context.tab.id, login.clone());
            }
        }
        ui.add(egui::Separator::default().spacing(9.0));
        context.emit_if(
            Row::new(Icon::KeyRound, tr("Manage passwords")).show(ui).clicked(),
            Action::Show(Screen::Passwords),
        );
    });
}

fn agents(ui: &mut Ui, context: &mut FrameContext, is_wide: bool) {
    let palette = palette(ui);
    if context.view.tabs.iter().any(|tab| tab.owner_name.is_some()) && !context.view.agents_stopped {
        context.emit_if(
            widgets::chip(ui, Icon::CircleStop, tr("Stop"), tr("Stop all agents"), palette.danger).clicked(),
            Action::StopAgents(true),
        );
    }
    if is_wide && let Some(owner_name) = &context.tab.owner_name {
        let label =
            tr_with!("{owner_name} drives this tab, in {mode} mode", owner_name = owner_name, mode = context.view.mode);
        context.emit_if(
            widgets::chip(ui, Icon::Bot, owner_name, &label, palette.agent).clicked(),
            Action::Show(Screen::Settings),
        );
    }
}

fn bridge(ui: &mut Ui, context: &mut FrameContext, is_wide: bool) {
    let bridge = context.services.bridge.clone();
    let (text, status) =
        bridge.as_ref().map_or(("MCP".to_owned(), tr("The HTTP bridge is off").to_owned()), |(port, _)| {
            (format!("MCP {port}"), tr_with!("The bridge is on port {port}", port = port))
        });
    let button = if is_wide {
        widgets::chip(ui, Icon::Plug, &text, &status, palette(ui).weak)
    } else {
        icon_button(ui, Icon::Plug, &status)
    };
    Popup::menu(&button).show(|ui| {
        widgets::menu(ui, 300.0);
        let program = std::env::current_exe().unwrap_or_else(|_| "hermes-browser".into());
        let stdio = json!({
            "command": program.to_string_lossy(),
            "args": ["mcp", "--profile", context.services.profile.dir().to_string_lossy()],
        });
        let http = bridge.map(|(port, token)| {
            json!({
                "type": "http",
                "url": format!("http://127.0.0.1:{port}/mcp"),
                "headers": {"Authorization": format!("Bearer {token}")},
            })
        });
        for (label, detail, server) in
            [(tr("Copy MCP configuration"), "stdio", Some(stdio)), (tr("Copy it with the token"), "HTTP", http)]
        {
            if let Some(server) = server
                && Row::new(Icon::Copy, label).detail(detail).show(ui).clicked()
            {
                ui.copy_text(format!("{:#}", json!({"mcpServers": {"hermes": server}})));
                context.emit(Action::Toast(tr("Copied. Paste it into your MCP client's settings.").to_owned()));
            }
        }
    });
}

fn main_menu(ui: &mut Ui, context: &mut FrameContext) {
    let groups = [
        vec![
            (Icon::Plus, tr("New tab"), Action::NewTab),
            (Icon::AppWindow, tr("New window"), Action::NewWindow),
            (Icon::VenetianMask, tr("New private window"), Action::NewPrivateWindow),
        ],
        Screen::ALL.map(|screen| (screen.icon(), screen.name(), Action::Show(screen))).into(),
        vec![
            (Icon::Sparkles, tr("Agent"), Action::ToggleSidebar),
            (Icon::Search, tr("Find in page"), Action::Find),
            (Icon::Printer, tr("Print to PDF…"), Action::Print),
            (Icon::PanelTop, tr("Bookmarks bar"), Action::ToggleBookmarksBar),
            (Icon::ZoomIn, tr("Zoom in"), Action::Zoom(1)),
            (Icon::ZoomOut, tr("Zoom out"), Action::Zoom(-1)),
            (Icon::Maximize, tr("Full screen"), Action::ToggleFullscreen),
        ],
        vec![
            (Icon::CircleStop, tr("Stop every agent"), Action::StopAgents(true)),
            (Icon::LogOut, tr("Quit"), Action::Quit),
        ],
    ];
    for (place, group) in groups.into_iter().enumerate() {
        if place > 0 {
            ui.add(egui::Separator::default().spacing(9.0));
        }
        for (icon, label, action) in group {
            match action {
                Action::Show(screen) if context.services.is_private && !screen.is_in_private_window() => continue,
                Action::ToggleSidebar | Action::StopAgents(_) if context.services.is_private => continue,
                _ => {}
            }
            let clicked = Row::new(icon, label).detail(&keys_for(ui.ctx(), &action)).show(ui).clicked();
            context.emit_if(clicked, action);
        }
    }
}
