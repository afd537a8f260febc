//! Asks for files: through the system's picker, or by their path where the system has none.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use eframe::egui::Ui;

use super::language::tr;
use super::theme::palette;
use super::widgets;

/// A picker that gives up faster than a user could has not been shown.
const MIN_PICKER_TIME: Duration = Duration::from_millis(700);

pub enum Chosen {
    Files(Vec<PathBuf>),
    Nothing,
}

#[derive(Default)]
pub struct FileChooser {
    system_picker: Option<mpsc::Receiver<Chosen>>,
    path: String,
    problem: String,
}

impl FileChooser {
    pub fn show(&mut self, ui: &mut Ui, multiple: bool, extensions: &[String]) -> Option<Chosen> {
        let picker = self.system_picker.get_or_insert_with(|| open_system_picker(ui, multiple, extensions.to_vec()));
        if let Ok(chosen) = picker.try_recv() {
            return Some(chosen);
        }
        let field = widgets::field(ui, &mut self.path, tr("The file's path"), false);
        let entered = widgets::entered(&field);
        widgets::focus_if_free(&field);
        if !self.problem.is_empty() {
            ui.colored_label(palette(ui).danger, &self.problem);
        }
        ui.add_space(4.0);
        let (open, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, tr("Open")).clicked(), ui.button(tr("Cancel")).clicked())
        });
        if open || entered {
            let typed = self.path.trim().trim_matches(['"', '\'']);
            let path = typed
                .strip_prefix("~/")
                .zip(std::env::home_dir())
                .map_or(PathBuf::from(typed), |(rest, home)| home.join(rest));
            if path.is_file() {
                return Some(Chosen::Files(vec![std::path::absolute(&path).unwrap_or(path)]));
            }
            self.problem = tr("There is no file there. Check the path.").to_owned();
        }
        (cancel || ui.input(|input| input.key_pressed(eframe::egui::Key::Escape))).then_some(Chosen::Nothing)
    }
}

fn open_system_picker(ui: &Ui, multiple: bool, extensions: Vec<String>) -> mpsc::Receiver<Chosen> {
    let ((sender, receiver), ctx) = (mpsc::channel(), ui.ctx().clone());
    // A test must not put a picker on its runner's desktop.
    if !cfg!(test) {
        std::thread::spawn(move || {
            let opened = Instant::now();
            let picker = if extensions.is_empty() {
                rfd::FileDialog::new()
            } else {
                rfd::FileDialog::new().add_filter(tr("Accepted files"), &extensions).add_filter(tr("All files"), &["*"])
            };
            let files = if multiple { picker.pick_files() } else { picker.pick_file().map(|file| vec![file]) };
            if let Some(chosen) =
                files.map(Chosen::Files).or((opened.elapsed() > MIN_PICKER_TIME).then_some(Chosen::Nothing))
            {
                // The question may have been answered by hand meanwhile.
                let _ = sender.send(chosen);
                ctx.request_repaint();
            }
        });
    }
    receiver
}
