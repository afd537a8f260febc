//! How Servo is set up.

use std::path::Path;

use servo::user_contents::UserStyleSheet;
use servo::{Opts, Preferences};

pub fn options(storage: &Path, certificates: &Path) -> Opts {
    Opts {
        // A page that overflows its stack or never yields then costs one process, not the browser.
        multiprocess: true,
        hard_fail: false,
        config_dir: Some(storage.to_owned()),
        certificate_path: Some(certificates.to_string_lossy().into_owned()),
        ..Opts::default()
    }
}

pub fn preferences(proxy_url: &str) -> Preferences {
    Preferences {
        network_http_proxy_uri: proxy_url.to_owned(),
        network_https_proxy_uri: proxy_url.to_owned(),
        user_agent: user_agent(),
        intl_locale_override: locale(),
        network_http_no_proxy: String::new(),
        network_local_directory_listing_enabled: false,

        // Each page kept for going back keeps its whole document alive.
        session_history_max_length: 1,
        // Servo counts URLs, whatever their responses weigh, and by default keeps 5,000 in memory.
        network_http_cache_size: 500,
        // A blinking caret would cost a frame twice a second in a browser that is otherwise idle.
        editing_caret_blink_time: 0,
        // Coloured fringes would show in screenshots, which are scaled and shown on other screens.
        gfx_subpixel_text_antialiasing_enabled: false,
        accessibility_enabled: true,
        // Layout recurses, and 300 nested boxes overflow a worker's stack, unless `scripts/env.sh` has made that larger.
        layout_threads: if option_env!("SERVO_STYLE_THREAD_STACK_SIZE_KB").is_some() {
            Preferences::default().layout_threads
        } else {
            1
        },

        // Off by default in Servo, and needed by real sites.
        dom_adoptedstylesheet_enabled: true,
        dom_async_clipboard_enabled: true,
        dom_composition_event_enabled: true,
        dom_exec_command_enabled: true,
        dom_fontface_enabled: true,
        dom_indexeddb_enabled: true,
        dom_intersection_observer_enabled: true,
        dom_notification_enabled: true,
        dom_offscreen_canvas_enabled: true,
        dom_permissions_enabled: true,
        dom_sanitizer_enabled: true,
        dom_storage_manager_api_enabled: true,
        dom_visual_viewport_enabled: true,
        dom_webgl2_enabled: true,
        // The published Servo would claim to support them, and then drop every `@container` rule.
        layout_container_queries_enabled: hermes_agent::SERVO_IS_PATCHED,
        layout_css_ellipse_corners_enabled: true,
        layout_css_progress_function_enabled: true,
        layout_variable_fonts_enabled: true,
        ..Preferences::default()
    }
}

/// Servo's own, in Firefox's exact shape. Sites such as WordPress serve a lesser page unless they see `Gecko`.
pub fn user_agent() -> String {
    let servos = Preferences::default().user_agent;
    let words = servos.split(' ').map(|word| if word.starts_with("Servo/") { "Gecko/20100101" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// The locales `C` and `POSIX` are no languages, and `Intl` throws on them.
fn locale() -> String {
    let is_language = |tag: &String| tag.split('-').next().is_some_and(|language| (2..=3).contains(&language.len()));
    sys_locale::get_locales().find(is_language).unwrap_or_else(|| "en-US".to_owned())
}

/// The style system's own switches, which Servo does not pass on: every process sets them for itself.
pub fn set_style_preferences() {
    stylo_static_prefs::set_pref!("layout.css.has-selector.enabled", true);
    stylo_static_prefs::set_pref!("layout.css.nth-child-of.enabled", true);
}

/// The half of the shims that is CSS. No page can see it, or block it with its content security policy.
pub fn style_sheet() -> UserStyleSheet {
    let source = include_str!("../../../assets/shims/engine.css");
    UserStyleSheet::new(source.to_owned(), "about:blank".parse().expect("a constant URL"))
}
