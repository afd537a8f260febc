//! The window's fonts: the system's own, with Korean, Chinese and Japanese behind them, and the icons.

use std::sync::Arc;

use eframe::egui::{FontData, FontDefinitions, FontFamily, FontId};
use fontdb::{Database, Family, Query, Source, Weight};

const INTERFACE: &[&str] = &[
    "Inter",
    "Segoe UI",
    "Helvetica Neue",
    "Adwaita Sans",
    "Ubuntu Sans",
    "Noto Sans",
    "Cantarell",
    "Noto Sans CJK KR",
    "DejaVu Sans",
];
/// One of each list stands behind the first font, for the characters that it lacks.
const FALLBACKS: &[&[&str]] = &[
    &["Noto Sans CJK KR", "Source Han Sans", "Apple SD Gothic Neo", "Malgun Gothic", "NanumGothic"],
    &["PingFang SC", "Microsoft YaHei", "WenQuanYi Micro Hei", "Droid Sans Fallback"],
    &["Hiragino Sans", "Yu Gothic", "IPAGothic"],
    &["Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji"],
    &["DejaVu Sans", "Arial Unicode MS", "Arial"],
];

/// A character has other forms in a Korean font, so a Chinese window tries these first.
const CHINESE: &[&str] = &["Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"];

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

pub fn definitions() -> FontDefinitions {
    let mut system = Database::new();
    system.load_system_fonts();
    let mut fonts = FontDefinitions::default();
    let chinese = (super::language::tag() == "zh").then_some(&CHINESE);
    let built_in = fonts.families[&FontFamily::Proportional].clone();
    for (family, weight) in [(FontFamily::Proportional, Weight::NORMAL), (strong(0.0).family, Weight::SEMIBOLD)] {
        let mut names = Vec::new();
        for (name, data) in [&INTERFACE]
            .into_iter()
            .chain(chinese)
            .chain(FALLBACKS)
            .filter_map(|choices| load(&system, choices, weight))
        {
            fonts.font_data.insert(name.clone(), Arc::new(data));
            names.push(name);
        }
        fonts.families.insert(family, [names, built_in.clone()].concat());
    }
    // A family of their own, since text fonts use the same private characters.
    fonts.font_data.insert("lucide".to_owned(), Arc::new(FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)));
    fonts.families.insert(icons(0.0).family, [vec!["lucide".to_owned()], built_in].concat());
    fonts
}

/// Mapped rather than read: a CJK font is 20 MB, of which a few glyphs are used.
fn load(system: &Database, choices: &[&str], weight: Weight) -> Option<(String, FontData)> {
    let families: Vec<_> = choices.iter().map(|name| Family::Name(name)).collect();
    let face = system.face(system.query(&Query { families: &families, weight, ..Query::default() })?)?;
    let (Source::File(path) | Source::SharedFile(path, _)) = &face.source else { return None };
    // SAFETY: an installed font is replaced, not rewritten, so the mapped bytes do not change.
    let bytes = unsafe { memmap2::Mmap::map(&std::fs::File::open(path).ok()?) }.ok()?;
    Some((face.post_script_name.clone(), FontData::from_blob(Arc::new(bytes), face.index)))
}
