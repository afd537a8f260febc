//! What the engine needs of this machine, for `doctor`.

use hermes_agent::{ENGINE, SERVO_IS_PATCHED};
use hermes_bridge::cli::Check;

/// Must be called while the process has one thread.
pub fn run() -> Vec<Check> {
    crate::environment::silence_spurious_errors(false);
    let graphics = crate::engine::probe_graphics().map_err(|cause| {
        format!("{cause}. On Debian or Ubuntu: sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri")
    });
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let any_font = match fonts.len() {
        0 => Err("no font is installed. On Debian or Ubuntu: sudo apt install fontconfig fonts-dejavu-core".to_owned()),
        count => Ok(format!("{count} installed")),
    };
    let mut families = fonts.faces().flat_map(|face| &face.families).map(|(family, _)| family);
    let cjk = families.find(|family| CJK_FAMILIES.iter().any(|known| family.contains(known))).cloned();
    let cjk = cjk.ok_or_else(|| {
        "Korean, Chinese and Japanese will show as boxes. On Debian or Ubuntu: sudo apt install fonts-noto-cjk"
            .to_owned()
    });
    let engine = if SERVO_IS_PATCHED {
        Ok(ENGINE.to_owned())
    } else {
        Err(format!(
            "{ENGINE}. Many sites are drawn wrongly without the patches. Build with `make install` to get them."
        ))
    };
    vec![
        Check { subject: "engine", outcome: engine, is_essential: false },
        Check { subject: "sandbox", outcome: crate::sandbox::describe(), is_essential: false },
        Check { subject: "graphics", outcome: graphics, is_essential: true },
        Check { subject: "fonts", outcome: any_font, is_essential: true },
        Check { subject: "CJK fonts", outcome: cjk, is_essential: false },
    ]
}

const CJK_FAMILIES: [&str; 8] = [
    "Noto Sans CJK",
    "Source Han Sans",
    "WenQuanYi",
    "Nanum",
    "PingFang",
    "Apple SD Gothic",
    "Malgun Gothic",
    "Microsoft YaHei",
];
