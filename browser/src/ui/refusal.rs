//! Says why the browser cannot start, to a user who has no terminal to read it in.

use std::io::IsTerminal;

use eframe::egui::{self, CentralPanel, Frame, Key, ScrollArea, Ui, ViewportCommand};

use super::event_loop::EventLoop;
use super::language::{self, tr};
use super::{app, theme, widgets};

struct Refusal(String);

/// Returns once the user has closed it.
pub fn show(reason: &str) {
    if std::io::stderr().is_terminal() {
        return;
    }
    let viewport = app::viewport().with_inner_size([520.0, 240.0]).with_min_inner_size([320.0, 160.0]);
    let create = |creation: &eframe::CreationContext| {
        language::choose(None);
        theme::install(&creation.egui_ctx);
        Ok(Box::new(Refusal(reason.to_owned())) as Box<dyn eframe::App>)
    };
    // The reason has been printed, which is all that can be done with no display.
    let _ = EventLoop::default().run(eframe::NativeOptions { viewport, ..Default::default() }, Box::new(create));
}

impl eframe::App for Refusal {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let frame = Frame::new().fill(theme::palette(ui).surface).inner_margin(20);
        CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            widgets::title(ui, tr("Hermes Browser cannot start"));
            let text = ScrollArea::vertical().max_height(ui.available_height() - 44.0).auto_shrink(false);
            text.show(ui, |ui| ui.add(egui::Label::new(&self.0).selectable(true)));
            let close = widgets::from_right(ui, |ui| widgets::primary_button(ui, tr("Close")));
            if close.clicked() || ui.input(|input| input.key_pressed(Key::Escape) || input.key_pressed(Key::Enter)) {
                ui.send_viewport_cmd(ViewportCommand::Close);
            }
        });
    }
}
