//! Pictures of a page: screenshots, the frames of a screencast, and PDFs with the streams that they are read from.

use std::collections::VecDeque;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, RgbaImage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use super::connection::Connection;
use super::session::{Session, SessionId, unique_number};
use crate::base::ids::TabId;
use crate::engine::Bitmap;
use crate::page::{LOAD_TIMEOUT, Paper, encode_jpeg, encode_png};
use crate::{Code, Result};

pub(super) const METHODS: &[&str] = &["Page.captureScreenshot"];
pub(super) const PORT_METHODS: &[&str] = &[
    "Page.printToPDF",
    "Page.startScreencast",
    "Page.stopScreencast",
    "Page.screencastFrameAck",
    "IO.read",
    "IO.close",
];

const MAX_SIDE: f32 = 16384.0;
const DEFAULT_QUALITY: u8 = 80;
/// Past this many open streams, the oldest is closed.
const MAX_STREAMS: usize = 16;
const READ_BYTES: usize = 1 << 20;
const POINTS_PER_INCH: f32 = 72.0;

#[derive(Clone, Copy)]
enum Format {
    Png,
    Jpeg(u8),
}

#[derive(Deserialize)]
struct Clip {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
    scale: f32,
}

pub(super) struct Screencast {
    format: Format,
    max_size: (u32, u32),
    /// The client gets a frame only when it has acknowledged the last. Meanwhile the newest one is kept.
    is_awaiting_ack: bool,
    unsent: Option<Bitmap>,
}

/// A frame of a screencast that is to be sent.
pub(super) struct Picture {
    session: SessionId,
    tab: TabId,
    bitmap: Bitmap,
    format: Format,
    max_size: (u32, u32),
}

/// Each with its handle and the bytes that are left to read.
#[derive(Default)]
pub(super) struct Streams(VecDeque<(String, VecDeque<u8>)>);

impl Format {
    fn of(call: &Call<'_>) -> Result<Self> {
        match call.optional::<String>("format")?.as_deref() {
            None | Some("png") => Ok(Self::Png),
            Some("jpeg") => Ok(Self::Jpeg(call.optional("quality")?.unwrap_or(DEFAULT_QUALITY).clamp(1, 100))),
            Some(_) => call.refuse("make a picture that is neither PNG nor JPEG"),
        }
    }

    /// Gives base64, of the picture at this size.
    async fn encode(self, mut image: RgbaImage, (width, height): (u32, u32)) -> Result<String> {
        let encoding = tokio::task::spawn_blocking(move || {
            if image.dimensions() != (width, height) {
                image = DynamicImage::from(image).thumbnail_exact(width.max(1), height.max(1)).into_rgba8();
            }
            match self {
                Self::Png => encode_png(image),
                Self::Jpeg(quality) => encode_jpeg(image, quality),
            }
        });
        let bytes = encoding.await.map_err(|_| Code::TooLarge.because("The picture could not be encoded."))??;
        Ok(BASE64_STANDARD.encode(bytes))
    }
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    match call.method {
        "Page.captureScreenshot" => return screenshot(call).await,
        "Page.printToPDF" => return print(call).await,
        "Page.startScreencast" | "Page.stopScreencast" => {
            let limit = |name| call.optional(name).map(|given| given.filter(|side| *side > 0).unwrap_or(u32::MAX));
            let (format, max_size) = (Format::of(call)?, (limit("maxWidth")?, limit("maxHeight")?));
            let records = call.method == "Page.startScreencast";
            let screencast = records.then_some(Screencast { format, max_size, is_awaiting_ack: false, unsent: None });
            call.with_session(|session, _| session.screencast = screencast)?;
            call.change_settings(|settings| settings.records = records)?;
        }
        "Page.screencastFrameAck" => {
            let next = call.with_session(|session, _| {
                let screencast = session.screencast.as_mut()?;
                screencast.is_awaiting_ack = false;
                screencast.unsent.take().and_then(|bitmap| session.offer_picture(&bitmap))
            });
            if let Some(picture) = next? {
                send_picture(call.connection()?, picture);
            }
        }
        method => {
            let (handle, size) = (call.required::<String>("handle")?, call.optional("size")?.unwrap_or(READ_BYTES));
            let Streams(streams) = &mut call.connection()?.targets.lock().streams;
            let place = streams
                .iter()
                .position(|(known, _)| *known == handle)
                .ok_or_else(|| call.invalid("handle", "names no open stream"))?;
            if method == "IO.read" {
                let left = &mut streams[place].1;
                let read: Vec<_> = left.drain(..size.min(left.len())).collect();
                return Ok(
                    json!({"base64Encoded": true, "data": BASE64_STANDARD.encode(read), "eof": left.is_empty()}),
                );
            }
            streams.remove(place);
        }
    }
    Ok(json!({}))
}

async fn screenshot(call: &Call<'_>) -> Result<Value> {
    let (format, clip, page) = (Format::of(call)?, call.optional::<Clip>("clip")?, call.page().await?);
    let metrics = page.metrics().await?;
    let (area, scale) = match clip {
        Some(Clip { x, y, width, height, scale }) => (euclid::rect(x, y, width, height), scale),
        None if call.or_default("captureBeyondViewport")? => (metrics.page(), 1.0),
        None => (metrics.viewport(), 1.0),
    };
    let scale = scale * page.with_tab(|tab| tab.presentation.pixel_ratio().get())?;
    if !(1.0..=MAX_SIDE).contains(&(area.width() * scale).round()) || area.height() * scale < 0.5 {
        return Err(call.invalid("clip", &format!("must come to 1 to {MAX_SIDE} pixels on each side")));
    }
    let picture = page.capture(metrics, area, MAX_SIDE as u32).await?;
    let size = picture.area.size * scale.min(MAX_SIDE / picture.area.height());
    Ok(json!({"data": format.encode(picture.image, size.round().to_u32().to_tuple()).await?}))
}

async fn print(call: &Call<'_>) -> Result<Value> {
    if call.or_default("displayHeaderFooter")? || !call.or_default::<String>("pageRanges")?.is_empty() {
        return call.refuse("print a header, a footer or only some pages");
    }
    let points = |name, inches: f32| call.optional(name).map(|given| given.unwrap_or(inches) * POINTS_PER_INCH);
    let (mut width, mut height) = (points("paperWidth", 8.5)?, points("paperHeight", 11.0)?);
    if call.or_default("landscape")? {
        std::mem::swap(&mut width, &mut height);
    }
    let margin = |name| points(name, 0.4);
    let margins = [margin("marginTop")?, margin("marginRight")?, margin("marginBottom")?, margin("marginLeft")?];
    let paper = Paper { width, height, margins, scale: call.optional("scale")?.unwrap_or(1.0) };
    if !<[f32; 2]>::from(paper.sheet()).iter().all(|side| (16.0..=4096.0).contains(side)) {
        return Err(call.invalid("paperWidth", "and the height must each leave 16 to 4,096 pixels inside the margins"));
    }
    let bytes = call.page().await?.print(paper).await?.bytes;
    if call.or_default::<String>("transferMode")? != "ReturnAsStream" {
        return Ok(json!({"data": BASE64_STANDARD.encode(bytes)}));
    }
    let handle = unique_number().to_string();
    let Streams(streams) = &mut call.connection()?.targets.lock().streams;
    streams.push_front((handle.clone(), bytes.into()));
    streams.truncate(MAX_STREAMS);
    Ok(json!({"data": "", "stream": handle}))
}

impl Session {
    pub fn offer_picture(&mut self, bitmap: &Bitmap) -> Option<Picture> {
        let screencast = self.screencast.as_mut()?;
        if std::mem::replace(&mut screencast.is_awaiting_ack, true) {
            screencast.unsent = Some(bitmap.clone());
            return None;
        }
        let Screencast { format, max_size, .. } = *screencast;
        Some(Picture { session: self.id, tab: self.tab, bitmap: bitmap.clone(), format, max_size })
    }
}

pub(super) fn send_picture(connection: &Arc<Connection>, picture: Picture) {
    let (context, outbox) = (connection.gate.context_for(Some(picture.tab)), connection.outbox.clone());
    let Picture { session, tab, bitmap: Bitmap { width, height, rgba }, format, max_size } = picture;
    let timestamp = chrono::Utc::now().timestamp_micros() as f64 / 1e6;
    tokio::spawn(async move {
        let (page, mut image) = (context.observe(tab, LOAD_TIMEOUT), RgbaImage::from_raw(width, height, rgba)?);
        // A page that cannot be searched for secrets is sent as an empty picture, which the client still acknowledges.
        if page.cover_secrets(&mut image).await.is_err() {
            image.fill(0);
        }
        let fit = (max_size.0 as f32 / width as f32).min(max_size.1 as f32 / height as f32).min(1.0);
        let data =
            format.encode(image, [width, height].map(|side| (side as f32 * fit).round() as u32).into()).await.ok()?;
        let ratio = page.with_tab(|tab| tab.presentation.pixel_ratio().get()).ok()?;
        let metadata = json!({
            "offsetTop": 0,
            "pageScaleFactor": 1,
            "deviceWidth": (width as f32 / ratio).round(),
            "deviceHeight": (height as f32 / ratio).round(),
            "scrollOffsetX": 0,
            "scrollOffsetY": 0,
            "timestamp": timestamp,
        });
        outbox.event(
            Some(session),
            "Page.screencastFrame",
            json!({"data": data, "metadata": metadata, "sessionId": session.0}),
        );
        Some(())
    });
}
