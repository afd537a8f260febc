//! The devices that `browser_viewport` can stand in for.

use crate::engine::Viewport;

pub(crate) struct Device {
    pub name: &'static str,
    pub viewport: Viewport,
    /// Those that have one also have a touch screen.
    pub user_agent: Option<&'static str>,
}

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
                      Version/18.5 Mobile/15E148 Safari/604.1";
const IPAD: &str = "Mozilla/5.0 (iPad; CPU OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
                    Version/18.5 Mobile/15E148 Safari/604.1";
const ANDROID: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";
const ANDROID_TABLET: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

const fn device(name: &'static str, width: u32, height: u32, scale: f32, user_agent: Option<&'static str>) -> Device {
    Device { name, viewport: Viewport { width, height, scale }, user_agent }
}

pub(super) static DEVICES: [Device; 10] = [
    device("iphone", 393, 852, 3.0, Some(IPHONE)),
    device("iphone-se", 375, 667, 2.0, Some(IPHONE)),
    device("iphone-max", 430, 932, 3.0, Some(IPHONE)),
    device("pixel", 412, 915, 2.625, Some(ANDROID)),
    device("galaxy", 360, 780, 3.0, Some(ANDROID)),
    device("ipad", 820, 1180, 2.0, Some(IPAD)),
    device("ipad-pro", 1024, 1366, 2.0, Some(IPAD)),
    device("galaxy-tab", 800, 1280, 2.0, Some(ANDROID_TABLET)),
    device("laptop", 1440, 900, 2.0, None),
    device("desktop", 1920, 1080, 1.0, None),
];

pub(super) fn schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "string", "enum": DEVICES.iter().map(|device| device.name).collect::<Vec<_>>()})
}
