//! Points and rectangles, with their coordinate space in their type so that two spaces cannot be mixed.

/// CSS pixels from the top left of one frame's viewport. The page script measures in these.
pub enum FrameSpace {}
/// CSS pixels from the top left of the tab's viewport. Mouse input is given in these.
pub enum ViewportSpace {}
/// CSS pixels from the top left of the whole page, however it is scrolled.
pub enum PageSpace {}
/// Device pixels from the top left of the tab's viewport.
pub enum DeviceSpace {}
/// The pixels of a screenshot.
pub enum ImageSpace {}

pub type FramePoint = euclid::Point2D<f32, FrameSpace>;
pub type FrameRect = euclid::Rect<f32, FrameSpace>;
pub type ViewportPoint = euclid::Point2D<f32, ViewportSpace>;
pub type ViewportRect = euclid::Rect<f32, ViewportSpace>;
pub type PageRect = euclid::Rect<f32, PageSpace>;
pub type DeviceRect = euclid::Rect<i32, DeviceSpace>;
pub type ImageRect = euclid::Rect<u32, ImageSpace>;

/// What two rectangles share, if that is at least half a pixel each way.
pub(crate) fn overlap<Space>(
    one: euclid::Rect<f32, Space>,
    other: euclid::Rect<f32, Space>,
) -> Option<euclid::Rect<f32, Space>> {
    one.intersection(&other).filter(|shared| shared.width() >= 0.5 && shared.height() >= 0.5)
}

/// The whole pixels nearest to a rectangle, and at least one.
pub(crate) fn whole_pixels<Space>(rect: euclid::Rect<f32, Space>) -> euclid::Rect<u32, Space> {
    let rect = rect.round();
    euclid::rect(rect.min_x() as u32, rect.min_y() as u32, rect.width().max(1.0) as u32, rect.height().max(1.0) as u32)
}
