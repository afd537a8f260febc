//! The colours and spacing of the window, light and dark.

use eframe::egui::{self, Color32, CornerRadius, FontFamily, FontId, Margin, Shadow, Stroke, TextStyle, vec2};

use super::fonts;

pub const RADIUS: u8 = 8;

pub struct Palette {
    /// Behind the tabs.
    pub frame: Color32,
    /// The toolbar, the front tab, and cards.
    pub surface: Color32,
    /// Behind the browser's own screens.
    pub canvas: Color32,
    pub field: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    /// Marks whatever an agent does, and nothing else.
    pub agent: Color32,
    pub warning: Color32,
    pub danger: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const LIGHT: Palette = Palette {
    frame: rgb(0xe6e8ee),
    surface: rgb(0xffffff),
    canvas: rgb(0xf6f7fa),
    field: rgb(0xf0f1f5),
    hover: Color32::from_black_alpha(16),
    line: rgb(0xd9dce4),
    text: rgb(0x1b1d24),
    weak: rgb(0x626877),
    accent: rgb(0x2f5be0),
    on_accent: rgb(0xffffff),
    agent: rgb(0x8a3ddb),
    warning: rgb(0xa35c00),
    danger: rgb(0xc62f36),
};

const DARK: Palette = Palette {
    frame: rgb(0x15161b),
    surface: rgb(0x282a33),
    canvas: rgb(0x1d1e25),
    field: rgb(0x1a1b21),
    hover: Color32::from_rgba_premultiplied(20, 20, 22, 22),
    line: rgb(0x3a3d49),
    text: rgb(0xeceef4),
    weak: rgb(0x9da3b4),
    accent: rgb(0x85a5ff),
    on_accent: rgb(0x12141c),
    agent: rgb(0xc79bff),
    warning: rgb(0xf0b35c),
    danger: rgb(0xff8589),
};

pub fn palette(ui: &egui::Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts::definitions());
    ctx.options_mut(|options| {
        // These belong to the page.
        options.zoom_with_keyboard = false;
        options.quit_shortcuts.clear();
        options.input_options.line_scroll_speed = 72.0;
        options.fallback_theme = egui::Theme::Light;
    });
    for (theme, palette) in [(egui::Theme::Light, &LIGHT), (egui::Theme::Dark, &DARK)] {
        ctx.style_mut_of(theme, |style| apply(style, palette));
    }
}

fn apply(style: &mut egui::Style, palette: &Palette) {
    for (kind, size) in [(TextStyle::Small, 12.0), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5)] {
        style.text_styles.insert(kind, FontId::new(size, FontFamily::Proportional));
    }
    style.text_styles.insert(TextStyle::Heading, fonts::strong(22.0));
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = vec2(8.0, 8.0);
    style.spacing.button_padding = vec2(12.0, 6.0);
    style.spacing.interact_size.y = 30.0;
    style.spacing.menu_margin = Margin::same(6);
    style.spacing.icon_width = 16.0;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.canvas;
    visuals.window_fill = palette.surface;
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.extreme_bg_color = palette.field;
    visuals.weak_text_color = Some(palette.weak);
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.3);
    // One colour serves the ring of a focused field and selected text, which must stay easy to read.
    visuals.selection.stroke = Stroke::new(1.5, palette.accent.lerp_to_gamma(palette.text, 0.35));
    visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent);
    // A blinking caret would keep the window from ever being idle.
    visuals.text_cursor.blink = false;
    visuals.window_corner_radius = CornerRadius::same(12);
    visuals.menu_corner_radius = CornerRadius::same(10);
    visuals.popup_shadow = Shadow {
        offset: [0, 6],
        blur: 20,
        spread: 0,
        color: Color32::from_black_alpha(if visuals.dark_mode { 110 } else { 40 }),
    };
    visuals.window_shadow = visuals.popup_shadow;

    let widgets = &mut visuals.widgets;
    let hovered = palette.surface.blend(palette.hover);
    for (widget, fill) in [
        (&mut widgets.noninteractive, palette.surface),
        (&mut widgets.inactive, palette.surface),
        (&mut widgets.hovered, hovered),
        (&mut widgets.active, hovered),
        (&mut widgets.open, hovered),
    ] {
        widget.bg_fill = palette.line;
        widget.weak_bg_fill = fill;
        widget.bg_stroke = Stroke::new(1.0, palette.line);
        widget.fg_stroke = Stroke::new(1.2, palette.text);
        widget.corner_radius = CornerRadius::same(RADIUS);
        widget.expansion = 0.0;
    }
    widgets.active.bg_stroke = Stroke::new(1.0, palette.accent);
}
