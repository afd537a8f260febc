//! Shows a page's frame where OpenGL runs on the CPU. Copying it costs a fraction of drawing it as a texture.

use std::sync::Arc;

use eframe::egui::{self, Id, PaintCallback, PaintCallbackInfo, Rect};
use eframe::egui_glow::CallbackFn;
use eframe::glow::{self, HasContext, PixelUnpackData};
use hermes_agent::engine::Bitmap;

/// A frame is copied this many rows at a time, which stay in the processor's cache.
const BAND_HEIGHT: i32 = 64;

pub fn detect(creation: &eframe::CreationContext) {
    let Some(gl) = creation.gl.as_ref().filter(|gl| !gl.version().is_embedded) else { return };
    // SAFETY: eframe's context is current while the application is made.
    let renderer = unsafe { gl.get_parameter_string(glow::RENDERER) };
    creation.egui_ctx.data_mut(|data| data.insert_temp(key(), renderer.starts_with("llvmpipe")));
}

pub fn is_used(ctx: &egui::Context) -> bool {
    ctx.data(|data| data.get_temp(key())).unwrap_or(false)
}

fn key() -> Id {
    Id::unique("software GL")
}

/// Puts the frame in the top left corner of `area`, pixel for pixel.
pub fn copy_of(frame: Arc<Bitmap>, area: Rect) -> PaintCallback {
    let callback = CallbackFn::new(move |info, painter| {
        if let Err(error) = copy(painter.gl(), &frame, &info) {
            tracing::warn!("Cannot show the page: {error}");
        }
    });
    PaintCallback { rect: area, callback: Arc::new(callback) }
}

fn copy(gl: &glow::Context, frame: &Bitmap, info: &PaintCallbackInfo) -> Result<(), String> {
    let (area, frame_width) = (info.viewport_in_pixels(), frame.width as i32);
    let (width, height) = (area.width_px.min(frame_width), area.height_px.min(frame.height as i32));
    let (kind, bytes) = (glow::TEXTURE_2D, glow::UNSIGNED_BYTE);
    // SAFETY: egui's context is current in a callback, and each upload is given as many bytes as it reads.
    unsafe {
        let (texture, framebuffer) = (gl.create_texture()?, gl.create_framebuffer()?);
        gl.bind_texture(kind, Some(texture));
        // Mesa copies without a shader only from the window's own format, and only with no scissor.
        let empty = PixelUnpackData::Slice(None);
        gl.tex_image_2d(kind, 0, glow::RGBA as i32, frame_width, BAND_HEIGHT, 0, glow::BGRA, bytes, empty);
        gl.disable(glow::SCISSOR_TEST);
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer));
        gl.framebuffer_texture_2d(glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, kind, Some(texture), 0);
        for first in (0..height).step_by(BAND_HEIGHT as usize) {
            let (rows, row_length) = (BAND_HEIGHT.min(height - first), frame.width as usize * 4);
            let band = &frame.rgba[first as usize * row_length..][..rows as usize * row_length];
            gl.tex_sub_image_2d(
                kind,
                0,
                0,
                0,
                frame_width,
                rows,
                glow::RGBA,
                bytes,
                PixelUnpackData::Slice(Some(band)),
            );
            let (left, top) = (area.left_px, area.from_bottom_px + area.height_px - first);
            let (mask, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
            gl.blit_framebuffer(0, 0, width, rows, left, top, left + width, top - rows, mask, filter);
        }
        // Deleting them also unbinds them.
        gl.delete_framebuffer(framebuffer);
        gl.delete_texture(texture);
    }
    Ok(())
}
