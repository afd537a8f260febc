//! What a new tab shows.

use eframe::egui::{self, Color32, FontId, Rect, Sense, Ui, Vec2, vec2};
use hermes_agent::base::ids::TabId;
use hermes_agent::storage::{HistoryEntry, Source};

use super::import_card::ImportCard;
use crate::ui::action::{Action, keys_for};
use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::{fonts, widgets};

const TILE: Vec2 = vec2(132.0, 104.0);
const GAP: f32 = 12.0;
const TILES_IN_A_ROW: usize = 4;
const TINTS: [u32; 6] = [0x3e63dd, 0x12907d, 0xd6409f, 0xd9640f, 0x0b84b5, 0x5f7a26];

#[derive(Default)]
pub struct Start {
    /// The sites offered, and the tab that they were looked up for.
    places: Option<(TabId, Vec<HistoryEntry>)>,
    logo: Option<egui::TextureHandle>,
    import: ImportCard,
}

impl Start {
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        // A page is on its way, and this would only flash.
        if context.tab.destination.is_some() {
            return;
        }
        self.places.take_if(|(tab, _)| *tab != context.tab.id);
        let (_, places) = self.places.get_or_insert_with(|| (context.tab.id, favourites(context)));
        let logo = self.logo.get_or_insert_with(|| {
            let icon = eframe::icon_data::from_png_bytes(crate::ui::ICON).unwrap_or_default();
            ui.load_texture("logo", egui::ColorImage::from(icon), egui::TextureOptions::LINEAR)
        });
        ui.add_space((ui.available_height() * 0.2).floor());
        ui.vertical_centered(|ui| {
            ui.add(egui::Image::new(&*logo).fit_to_exact_size(Vec2::splat(64.0)).alt_text(tr("The logo")));
            if context.services.is_private {
                ui.heading(tr("Private window"));
                ui.weak(tr("Its cookies and history are gone once it closes, and no agent can reach it."));
                ui.weak(tr("Downloads and bookmarks are kept."));
                return;
            }
            ui.heading("Hermes Browser");
            ui.weak(tr_with!(
                "Search or enter an address with {keys}. An agent that joins works in these same tabs.",
                keys = keys_for(ui.ctx(), &Action::EditAddress)
            ));
            ui.add_space(24.0);
            self.import.show(ui, context);
            for row in places.chunks(TILES_IN_A_ROW) {
                let (_, area) = ui.allocate_space(vec2(
                    (TILE.x + GAP) * row.len() as f32 - GAP,
                    TILE.y + GAP - ui.spacing().item_spacing.y,
                ));
                for (column, place) in row.iter().enumerate() {
                    tile(
                        ui,
                        context,
                        place,
                        Rect::from_min_size(area.min + vec2((TILE.x + GAP) * column as f32, 0.0), TILE),
                    );
                }
            }
        });
    }
}

/// The most used places, one for each site.
fn favourites(context: &FrameContext) -> Vec<HistoryEntry> {
    let mut sites = std::collections::HashSet::new();
    let places = context.or_notify(context.services.history.search(Source::Favourites, "", 100)).unwrap_or_default();
    places.into_iter().filter(|place| sites.insert(site_of(place).to_owned())).take(2 * TILES_IN_A_ROW).collect()
}

fn site_of(place: &HistoryEntry) -> &str {
    widgets::brief(&place.url).split('/').next().unwrap_or_default()
}

fn tile(ui: &Ui, context: &mut FrameContext, place: &HistoryEntry, rect: Rect) {
    let (palette, site) = (palette(ui), site_of(place));
    let label = if place.title.is_empty() { site } else { &place.title };
    let response = ui.interact(rect, egui::Id::unique(("favourite", &place.url)), Sense::click());
    ui.painter().rect(rect, 12, palette.surface, ui.visuals().window_stroke, egui::StrokeKind::Inside);
    widgets::style_button(ui, &response, label, 12);

    let [_, red, green, blue] = TINTS[site.bytes().map(usize::from).sum::<usize>() % TINTS.len()].to_be_bytes();
    let center = rect.center_top() + vec2(0.0, 38.0);
    ui.painter().circle_filled(center, 20.0, Color32::from_rgb(red, green, blue));
    ui.painter().text(
        center,
        egui::Align2::CENTER_CENTER,
        label.chars().take(1).flat_map(char::to_uppercase).collect::<String>(),
        fonts::strong(17.0),
        Color32::WHITE,
    );
    let font = FontId::proportional(12.5);
    let width =
        ui.painter().layout_no_wrap(label.to_owned(), font.clone(), palette.text).size().x.min(TILE.x - 20.0) + 1.0;
    widgets::paint_line(
        ui,
        Rect::from_center_size(rect.center_bottom() - vec2(0.0, 24.0), vec2(width, 18.0)),
        label,
        font,
        palette.text,
    );

    if let Ok(url) = place.url.parse::<url::Url>() {
        context.emit_if(response.middle_clicked(), Action::OpenInNewTab(url.clone()));
        context.emit_if(response.on_hover_text(site).clicked(), Action::Load(url));
    }
}
