//! The process that parses one PDF file. It reads the file, answers with its text, and then draws pages on request.
//! Each message starts with its length.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use super::text;

pub const FLAG: &str = "--pdf-process";
const MAX_PAGES: usize = 2000;
const MAX_SIDE: f32 = 5000.0;
const MAX_MEMORY_BYTES: u64 = 2 << 30;

pub fn run() -> ExitCode {
    crate::platform::ignore_interrupts();
    crate::platform::limit_memory(MAX_MEMORY_BYTES);
    if crate::sandbox::confine().and_then(|()| serve()).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn serve() -> anyhow::Result<()> {
    let pdf = match Pdf::new(receive()?) {
        Ok(pdf) if (1..=MAX_PAGES).contains(&pdf.pages().len()) => pdf,
        Ok(pdf) if !pdf.pages().is_empty() => return refuse(&format!("it has more than {MAX_PAGES} pages")),
        Err(LoadPdfError::Decryption(_)) => return refuse("it is protected by a password"),
        _ => return refuse("it is damaged, or is not a PDF"),
    };
    send(&serde_json::to_vec(&Ok::<_, ()>(text::pages_of(&pdf)))?)?;
    let cache = RenderCache::new();
    loop {
        let (number, width): (usize, u32) = serde_json::from_slice(&receive()?).unwrap_or_default();
        let page = pdf.pages().get(number.wrapping_sub(1));
        send(&page.and_then(|page| draw(page, &cache, width as f32).ok()).unwrap_or_default())?;
    }
}

fn draw<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>, pixels_across: f32) -> image::ImageResult<Vec<u8>> {
    let (width, height) = page.render_dimensions();
    // A little more, since the size is rounded down.
    let scale = ((pixels_across + 0.5) / width).min(MAX_SIDE / width.max(height));
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixmap = hayro::render(page, cache, &InterpreterSettings::default(), &RenderSettings::default(), &settings);
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up).write_image(
        pixmap.data_as_u8_slice(),
        pixmap.width().into(),
        pixmap.height().into(),
        ExtendedColorType::Rgba8,
    )?;
    Ok(png)
}

fn refuse(cause: &str) -> anyhow::Result<()> {
    Ok(send(&serde_json::to_vec(&Err::<(), _>(cause))?)?)
}

fn receive() -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    io::stdin().read_exact(&mut length)?;
    let mut message = vec![0; u32::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut message).map(|()| message)
}

fn send(message: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(&(message.len() as u32).to_be_bytes())?;
    stdout.write_all(message)?;
    stdout.flush()
}
