//! Shows where the tab is, and takes an address or a search.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    self, Align, Area, Color32, Frame, Id, Key, Layout, Modifiers, Order, Rect, Sense, Stroke, StrokeKind, TextEdit,
    Ui, UiBuilder, vec2,
};
use hermes_agent::base::address;
use hermes_agent::storage::Source;
use hermes_agent::user::TabView;
use lucide_icons::Icon;
use url::{Position, Url};

use super::action::Action;
use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::theme::{Palette, RADIUS, palette};
use super::widgets::{self, CONTROL, Row, paint_line};

const MAX_SUGGESTIONS: usize = 7;
const NAME: &str = "Search or enter address";

#[derive(Default)]
pub struct AddressBar {
    text: String,
    is_editing: bool,
    /// The tab had no page when the editing began.
    began_blank: bool,
    suggestions: Vec<Suggestion>,
    selected: usize,
    /// Where the suggestions are. A press there takes the focus, but is no reason to close them.
    list_area: Option<Rect>,
}

struct Suggestion {
    icon: Icon,
    text: String,
    detail: String,
    url: Url,
}

fn id() -> Id {
    Id::unique("address")
}

impl AddressBar {
    pub fn is_editing(&self) -> bool {
        self.is_editing
    }

    /// Takes the focus, with the whole address selected.
    pub fn begin_editing(&mut self, ctx: &egui::Context, tab: &TabView) {
        self.text = address_of(tab).map(Url::to_string).unwrap_or_default();
        self.is_editing = true;
        self.suggestions = Vec::new();
        let mut state = TextEdit::load_state(ctx, id()).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.text.chars().count()))));
        state.store(ctx, id());
        self.began_blank = tab.url.is_none() && tab.destination.is_none();
        ctx.memory_mut(|memory| memory.request_focus(id()));
    }

    pub fn end_editing(&mut self, ctx: &egui::Context) {
        self.is_editing = false;
        self.suggestions = Vec::new();
        self.list_area = None;
        ctx.memory_mut(|memory| memory.surrender_focus(id()));
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let palette = palette(ui);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width() - 4.0, CONTROL));
        let stroke = if self.is_editing { Stroke::new(1.5, palette.accent) } else { Stroke::NONE };
        ui.painter().rect(rect, RADIUS, palette.field, stroke, StrokeKind::Inside);
        let ui = &mut ui.new_child(
            UiBuilder::new().max_rect(rect.shrink2(vec2(3.0, 0.0))).layout(Layout::right_to_left(Align::Center)),
        );
        if self.is_editing {
            // A tool can take a new tab somewhere while its empty bar has the focus.
            if self.began_blank
                && self.text.is_empty()
                && context.tab.url.as_ref().or(context.tab.destination.as_ref()).is_some()
            {
                self.end_editing(ui.ctx());
            }
        } else {
            page_controls(ui, context);
        }
        widgets::rest(ui, |ui| {
            if self.is_editing {
                self.edit(ui, context, rect);
            } else if display(ui, context.tab) {
                context.emit(Action::EditAddress);
            }
        });
    }

    fn edit(&mut self, ui: &mut Ui, context: &mut FrameContext, bar: Rect) {
        ui.add_space(8.0);
        widgets::icon(ui, Icon::Search, 15.0, palette(ui).weak);
        ui.add_space(5.0);
        for (key, step) in [(Key::ArrowDown, 1), (Key::ArrowUp, self.suggestions.len().saturating_sub(1))] {
            let presses = ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
            self.selected = (self.selected + step * presses).checked_rem(self.suggestions.len()).unwrap_or(0);
        }
        let edit = TextEdit::singleline(&mut self.text)
            .id(id())
            .hint_text(tr(NAME))
            .frame(Frame::NONE)
            .desired_width(f32::INFINITY)
            .align(egui::Align2::LEFT_CENTER);
        let field = ui.add(edit).accessible_name(tr(NAME));
        if field.changed() {
            self.suggest(context);
        }

        let entered = match self.suggestions.get(self.selected) {
            _ if !widgets::entered(&field) => None,
            Some(chosen) => Some(chosen.url.clone()),
            None => address::typed(&self.text),
        };
        let is_on_list =
            self.list_area.zip(ui.pointer_interact_pos()).is_some_and(|(list, pointer)| list.contains(pointer))
                && !ui.input(|input| input.key_pressed(Key::Escape));
        if let Some(url) = entered.or_else(|| self.list(ui, bar)) {
            context.emit(Action::Load(url));
            self.end_editing(ui.ctx());
            // The page takes the focus next, and must not take this Enter with it.
            ui.input_mut(|input| input.events.clear());
        } else if !field.has_focus() && !is_on_list && !ui.memory(|memory| memory.has_focus(id())) {
            self.end_editing(ui.ctx());
        }
    }

    fn suggest(&mut self, context: &FrameContext) {
        let text = self.text.trim();
        self.suggestions = Vec::new();
        self.selected = 0;
        if text.is_empty() {
            return;
        }
        let engine = context.services.settings.chosen_engine();
        let search = Suggestion {
            icon: Icon::Search,
            text: text.to_owned(),
            detail: tr_with!("Search with {label}", label = engine.label()),
            url: engine.url_for(text),
        };
        let visit = address::typed(text).map(|url| Suggestion {
            icon: Icon::Globe,
            text: text.to_owned(),
            detail: tr("Open").to_owned(),
            url,
        });
        let places = context
            .or_notify(context.services.history.search(Source::Favourites, text, MAX_SUGGESTIONS))
            .unwrap_or_default();
        let known = places.into_iter().filter_map(|place| {
            let detail = widgets::brief(&place.url).to_owned();
            let text = if place.title.is_empty() { detail.clone() } else { place.title };
            Some(Suggestion {
                icon: if place.is_bookmark { Icon::Star } else { Icon::History },
                text,
                detail,
                url: place.url.parse().ok()?,
            })
        });
        // The start of a site's name completes to the site, unless it is an address already.
        let (completions, others): (Vec<_>, Vec<_>) = known.partition(|known| {
            visit.is_none() && known.url.path() == "/" && known.detail.starts_with(&text.to_lowercase())
        });
        self.suggestions = completions.into_iter().chain(visit).chain([search]).chain(others).collect();
    }

    /// The suggestion that was clicked, if one was.
    fn list(&mut self, ui: &Ui, bar: Rect) -> Option<Url> {
        self.list_area = None;
        if self.suggestions.is_empty() {
            return None;
        }
        let list = Area::new(id().with("suggestions"))
            .order(Order::Foreground)
            .fixed_pos(bar.left_bottom() + vec2(0.0, 4.0))
            .fade_in(false)
            .show(ui.ctx(), |ui| {
                let rows = Frame::menu(ui.style()).show(ui, |ui| {
                    widgets::menu(ui, bar.width() - 14.0);
                    let rows = self.suggestions.iter().enumerate().filter(|(place, each)| {
                        Row::new(each.icon, &each.text)
                            .detail(&each.detail)
                            .selected(*place == self.selected)
                            .show(ui)
                            .clicked()
                    });
                    rows.map(|(_, clicked)| clicked.url.clone()).collect::<Vec<_>>().pop()
                });
                rows.inner
            });
        self.list_area = Some(list.response.rect);
        list.inner
    }
}

fn page_controls(ui: &mut Ui, context: &mut FrameContext) {
    let (palette, tab) = (palette(ui), context.tab);
    let Some(url) = &tab.url else { return };
    let (label, color) = if context.services.history.is_bookmarked(url.as_str()) {
        (tr("Remove bookmark"), palette.accent)
    } else {
        (tr("Bookmark this page"), palette.weak)
    };
    context.emit_if(widgets::tinted_icon_button(ui, Icon::Star, label, 28.0, color).clicked(), Action::ToggleBookmark);
    if tab.is_pdf {
        let save = widgets::chip(ui, Icon::Download, tr("Save"), tr("Save this PDF"), palette.weak);
        context.emit_if(save.clicked(), Action::SaveAsPdf);
    }
    if tab.zoom != 1.0 {
        let zoom =
            widgets::chip(ui, Icon::ZoomIn, &format!("{:.0}%", tab.zoom * 100.0), tr("Reset zoom"), palette.weak);
        context.emit_if(zoom.clicked(), Action::Zoom(0));
    }
    if let Some(hermes_agent::engine::Viewport { width, height, .. }) = context.view.emulated
        && widgets::chip(
            ui,
            Icon::Scaling,
            &format!("{width}×{height}"),
            tr("A tool set this size. Fit pages to the window again"),
            palette.agent,
        )
        .clicked()
    {
        context.services.user.end_emulation();
    }
}

/// Shows the address with its host standing out. Gives whether the user wants to edit it.
fn display(ui: &mut Ui, tab: &TabView) -> bool {
    let palette = palette(ui);
    let url = address_of(tab);
    let (icon, color, security) = security(tab, palette);
    ui.add_space(8.0);
    let (mark, response) = ui.allocate_exact_size(vec2(15.0, 20.0), Sense::hover());
    widgets::paint_icon(ui, mark.center(), icon, 15.0, color);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, security));
    response.on_hover_text(security);
    ui.add_space(5.0);
    if matches!(icon, Icon::LockOpen) {
        ui.colored_label(color, tr("Not secure"));
        ui.add_space(4.0);
    }

    let response = ui.allocate_response(ui.available_size(), Sense::click()).on_hover_cursor(egui::CursorIcon::Text);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Button,
            true,
            tr_with!("Address {url}", url = url.map_or("", Url::as_str)).trim_end(),
        )
    });
    let mut area = response.rect;
    // The host is in its ASCII form, which no other script can imitate, and its end always shows.
    let (host, rest) = match url {
        Some(url) if url.has_host() => (
            end_of(&url[Position::BeforeHost..Position::AfterPort], (area.width() / 9.0) as usize),
            &url[Position::BeforePath..],
        ),
        url => (String::new(), url.map_or(tr(NAME), Url::as_str)),
    };
    area.min.x += paint_line(ui, area, &host, widgets::body(), palette.text);
    let rest = percent_encoding::percent_decode_str(&rest[..rest.floor_char_boundary(600)])
        .decode_utf8_lossy()
        .replace(|character: char| character.is_whitespace() && url.is_some(), "%20");
    paint_line(ui, area, if rest == "/" { "" } else { &rest }, widgets::body(), palette.weak);
    response.clicked() || response.gained_focus()
}

/// While the page that was asked for is on its way, its address.
fn address_of(tab: &TabView) -> Option<&Url> {
    tab.requested.as_ref().or(tab.url.as_ref()).or(tab.destination.as_ref())
}

fn end_of(host: &str, length: usize) -> String {
    host.len().checked_sub(length).filter(|cut| *cut > 0).map_or(host.to_owned(), |cut| format!("…{}", &host[cut..]))
}

fn security(tab: &TabView, palette: &Palette) -> (Icon, Color32, &'static str) {
    match &tab.url {
        // The lock would be the old page's.
        _ if tab.requested.is_some() => (Icon::Globe, palette.weak, tr("The page is on its way")),
        None => (Icon::Search, palette.weak, tr("No page is open")),
        Some(_) if tab.failure.is_some() => (Icon::TriangleAlert, palette.warning, tr("The page did not load")),
        Some(_) if tab.is_unverified => (
            Icon::LockOpen,
            palette.warning,
            tr("The connection is not secure: this site's certificate is not checked"),
        ),
        Some(url) if url.scheme() == "https" => (Icon::Lock, palette.weak, tr("The connection is secure")),
        Some(url) if url.scheme() == "file" || address::is_loopback(url) => {
            (Icon::Laptop, palette.weak, tr("This page is on your computer"))
        }
        Some(url) if url.scheme() == "http" => {
            (Icon::LockOpen, palette.warning, tr("The connection is not secure: others can read and change it"))
        }
        Some(_) => (Icon::Info, palette.weak, tr("This page comes from no site")),
    }
}
