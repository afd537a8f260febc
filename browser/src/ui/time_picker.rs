//! The calendar and the clock that open under a page's date or time field. What is chosen is typed into the field.

use chrono::{Datelike, Days, Local, Months, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Weekday};
use eframe::egui::{self, Align2, Event, Id, Key, Popup, PopupCloseBehavior, Pos2, Rect, Sense, Ui, Vec2, vec2};
use hermes_agent::engine::TimeKind;
use hermes_agent::user::TabView;
use lucide_icons::Icon;

use super::language::{tr, tr_with};
use super::placement::Placement;
use super::theme::{RADIUS, palette};
use super::widgets;

const CELL: Vec2 = vec2(34.0, 28.0);
const WIDTH: f32 = CELL.x * 7.0;

#[derive(Default)]
pub struct TimePicker {
    /// Where the user pressed in the page. The field's focus is heard of only later.
    press: Option<Pos2>,
    /// The field's value when it got the focus, and what has been chosen since.
    chosen: Option<(String, NaiveDateTime)>,
    /// A day of the month that is shown.
    shown: NaiveDate,
    area: Option<Rect>,
}

impl TimePicker {
    /// Gives the field's new value, when the user has chosen one.
    pub fn show(&mut self, ui: &Ui, tab: &TabView, placement: Placement) -> Option<String> {
        let field = tab.surface.text_field.as_ref();
        let rect = field.map(|field| placement.rect_of(field.area));
        self.follow_input(ui, rect);
        let Some((rect, (kind, value))) = rect.zip(field.and_then(|field| field.time.as_ref())) else {
            (self.chosen, self.area) = (None, None);
            return None;
        };
        // The page may have scrolled since the field got the focus.
        let press = self.press.filter(|press| rect.contains(*press) || tab.surface.cursor == "text")?;
        let anchor = if rect.contains(press) { rect } else { rect.translate(vec2(0.0, press.y - rect.center().y)) };
        if self.chosen.as_ref().is_none_or(|(known, _)| known != value) {
            let time = parse(*kind, value).unwrap_or_else(|| Local::now().naive_local());
            (self.chosen, self.shown) = (Some((value.clone(), time)), time.date());
        }

        let mut time = self.chosen.as_ref()?.1;
        let popup = Popup::new(Id::unique("time picker"), ui.ctx().clone(), anchor, ui.layer_id())
            .close_behavior(PopupCloseBehavior::IgnoreClicks)
            .frame(egui::Frame::menu(ui.style()))
            .gap(2.0);
        let shown = popup.show(|ui| self.contents(ui, *kind, &mut time))?;
        self.area = Some(shown.response.rect);
        let is_complete = shown.inner?;
        self.chosen = Some((value.clone(), time));
        self.press.take_if(|_| is_complete);
        Some(time.format(format_of(*kind)).to_string())
    }

    fn follow_input(&mut self, ui: &Ui, field: Option<Rect>) {
        let is_in_picker = |at: Pos2| self.press.is_some() && self.area.is_some_and(|area| area.contains(at));
        let next = ui.input(|input| {
            input.events.iter().rev().find_map(|event| match event {
                Event::PointerButton { pos, pressed: true, .. } if !is_in_picker(*pos) => Some(Some(*pos)),
                Event::Key { key: Key::ArrowDown, modifiers, .. } if modifiers.alt => {
                    Some(field.map(|field| field.center()))
                }
                Event::Key { pressed: true, .. } | Event::MouseWheel { .. } => Some(None),
                _ => None,
            })
        });
        self.press = next.unwrap_or(self.press);
    }

    /// If something was chosen, gives whether nothing is left to choose.
    fn contents(&mut self, ui: &mut Ui, kind: TimeKind, time: &mut NaiveDateTime) -> Option<bool> {
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        ui.spacing_mut().interact_size = CELL;
        let columns = ui.horizontal_top(|ui| {
            let date = ui.vertical(|ui| match kind {
                TimeKind::Time => None,
                TimeKind::Month => self.months(ui, time.date()),
                _ => self.days(ui, time.date()),
            });
            let mut outcome = date.inner.map(|date| {
                *time = date.and_time(time.time());
                kind != TimeKind::DateAndTime
            });
            if matches!(kind, TimeKind::Time | TimeKind::DateAndTime) {
                ui.add_space(if kind == TimeKind::Time { 0.0 } else { 12.0 });
                outcome = outcome.or(ui.vertical(|ui| clock(ui, time)).inner);
            }
            outcome
        });
        columns.inner
    }

    fn header(&mut self, ui: &mut Ui, title: &str, steps: &[(Icon, &str, i32)]) {
        ui.set_width(WIDTH);
        widgets::from_right(ui, |ui| {
            for (icon, label, months) in steps.iter().rev() {
                if widgets::tinted_icon_button(ui, *icon, label, CELL.y, palette(ui).weak).clicked() {
                    let (shown, by) = (self.shown, Months::new(months.unsigned_abs()));
                    let moved = if *months < 0 { shown.checked_sub_months(by) } else { shown.checked_add_months(by) };
                    self.shown = moved.unwrap_or(shown);
                }
            }
            widgets::rest(ui, |ui| {
                ui.add_space(8.0);
                ui.label(egui::RichText::new(title).font(super::fonts::strong(13.0)));
            });
        });
    }

    fn days(&mut self, ui: &mut Ui, chosen: NaiveDate) -> Option<NaiveDate> {
        let title = tr_with!("{month} {year}", month = month_name(self.shown.month0()), year = self.shown.year());
        let steps = [
            (Icon::ChevronsLeft, tr("Previous year"), -12),
            (Icon::ChevronLeft, tr("Previous month"), -1),
            (Icon::ChevronRight, tr("Next month"), 1),
            (Icon::ChevronsRight, tr("Next year"), 12),
        ];
        self.header(ui, &title, &steps);
        ui.horizontal(|ui| {
            for name in tr("Mo Tu We Th Fr Sa Su").split(' ') {
                ui.add_sized(CELL, egui::Label::new(egui::RichText::new(name).small().weak()));
            }
        });
        let first = self.shown.with_day(1)?.week(Weekday::Mon).checked_first_day()?;
        let days: Vec<_> = (0..42).filter_map(|number| first.checked_add_days(Days::new(number))).collect();
        grid(ui, &days, 7, CELL, |day| Cell {
            text: day.day().to_string(),
            name: day.to_string(),
            is_chosen: *day == chosen,
            is_weak: day.month() != self.shown.month(),
        })
    }

    fn months(&mut self, ui: &mut Ui, chosen: NaiveDate) -> Option<NaiveDate> {
        let steps = [(Icon::ChevronLeft, tr("Previous year"), -12), (Icon::ChevronRight, tr("Next year"), 12)];
        self.header(ui, &self.shown.year().to_string(), &steps);
        let months: Vec<_> =
            (1..=12).filter_map(|month| NaiveDate::from_ymd_opt(self.shown.year(), month, 1)).collect();
        grid(ui, &months, 3, vec2(WIDTH / 3.0, 36.0), |month| Cell {
            text: month_name(month.month0()).to_owned(),
            name: month.format("%Y-%m").to_string(),
            is_chosen: Some(*month) == chosen.with_day(1),
            is_weak: false,
        })
    }
}

fn month_name(index: u32) -> &'static str {
    tr("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split(' ').nth(index as usize).unwrap_or_default()
}

/// The minute is the last thing to choose.
fn clock(ui: &mut Ui, time: &mut NaiveDateTime) -> Option<bool> {
    let mut choose = |heading: &str, values: Vec<u32>, current: u32| {
        ui.add_sized(vec2(CELL.x * 6.0, CELL.y), egui::Label::new(egui::RichText::new(heading).small().weak()));
        grid(ui, &values, 6, CELL, |value| Cell {
            text: format!("{value:02}"),
            name: format!("{heading} {value:02}"),
            is_chosen: *value == current,
            is_weak: false,
        })
    };
    let hour = choose(tr("Hour"), (0..24).collect(), time.hour());
    let minute = choose(tr("Minute"), (0..60).step_by(5).collect(), time.minute());
    *time = time.with_hour(hour.unwrap_or(time.hour()))?.with_minute(minute.unwrap_or(time.minute()))?;
    hour.or(minute).map(|_| minute.is_some())
}

struct Cell {
    text: String,
    /// For a screen reader.
    name: String,
    is_chosen: bool,
    is_weak: bool,
}

fn grid<T: Copy>(ui: &mut Ui, values: &[T], columns: usize, size: Vec2, describe: impl Fn(&T) -> Cell) -> Option<T> {
    let (palette, mut clicked) = (palette(ui), None);
    for row in values.chunks(columns) {
        ui.horizontal(|ui| {
            for value in row {
                let (cell, response) = (describe(value), ui.allocate_response(size, Sense::click()));
                if cell.is_chosen {
                    ui.painter().rect_filled(response.rect.shrink(1.0), RADIUS - 2, palette.accent);
                }
                widgets::style_button(ui, &response, &cell.name, RADIUS - 2);
                let color = match (cell.is_chosen, cell.is_weak) {
                    (true, _) => palette.on_accent,
                    (_, true) => palette.weak.gamma_multiply(0.7),
                    _ => palette.text,
                };
                ui.painter().text(response.rect.center(), Align2::CENTER_CENTER, cell.text, widgets::body(), color);
                clicked = clicked.or(response.clicked().then_some(*value));
            }
        });
    }
    clicked
}

/// As HTML writes the field's value.
fn format_of(kind: TimeKind) -> &'static str {
    match kind {
        TimeKind::Date => "%Y-%m-%d",
        TimeKind::DateAndTime => "%Y-%m-%dT%H:%M",
        TimeKind::Month => "%Y-%m",
        TimeKind::Week => "%G-W%V",
        TimeKind::Time => "%H:%M",
    }
}

fn parse(kind: TimeKind, value: &str) -> Option<NaiveDateTime> {
    let date = |text: &str, format| NaiveDate::parse_from_str(text, format).ok().map(NaiveDateTime::from);
    match kind {
        TimeKind::Date => date(value, "%F"),
        TimeKind::Month => date(&format!("{value}-01"), "%F"),
        TimeKind::Week => date(&format!("{value}-1"), "%G-W%V-%u"),
        TimeKind::DateAndTime => Some(NaiveDateTime::parse_and_remainder(value, format_of(kind)).ok()?.0),
        TimeKind::Time => Some(NaiveDate::default().and_time(NaiveTime::parse_and_remainder(value, "%H:%M").ok()?.0)),
    }
}
