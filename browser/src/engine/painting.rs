//! Decides when a tab is painted. Painting is most of the cost of a page, and an agent seldom looks.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hermes_agent::engine::{Bitmap, EngineError, Event, InspectedEvent, Reply, Responder, Visibility};
use servo::{PixelFormat, RgbaImage};

use super::tab::{ActiveView, Tab};
use super::worker::EngineContext;

const FRAME_WHILE_SHOWN: Duration = Duration::from_millis(15);
const FRAME_WHILE_PREVIEWED: Duration = Duration::from_millis(200);
const PREVIEW_SIDE: u32 = 640;
/// Servo ticks animations and `requestAnimationFrame` from painting, so those need some.
const FRAME_WHILE_DRIVEN: Duration = Duration::from_millis(33);
const FRAME_WHILE_UNWATCHED: Duration = Duration::from_millis(500);
const DRIVEN_FOR: Duration = Duration::from_secs(5);
/// Unpainted frames pile up in the renderer, and the next screenshot would pay for them all.
const IDLE: Duration = Duration::from_millis(500);
const MAX_BACKLOG: Duration = Duration::from_secs(3);

pub struct Painting {
    dirty_since: Option<Instant>,
    painted: Instant,
    used: Instant,
    captures: Vec<Capture>,
}

struct Capture {
    /// Taken by whichever comes first: Servo's own screenshot, or the deadline.
    responder: Rc<Cell<Option<Responder>>>,
    deadline: Instant,
}

impl Default for Painting {
    fn default() -> Self {
        Self { dirty_since: None, painted: Instant::now(), used: Instant::now(), captures: Vec::new() }
    }
}

impl Painting {
    pub fn record_frame(&mut self) {
        self.dirty_since.get_or_insert_with(Instant::now);
    }

    pub fn record_use(&mut self) {
        self.used = Instant::now();
    }
}

impl ActiveView {
    /// Frames pile up with rendering disabled too, and Servo announces none. It needs no deadline, since each wakes the
    /// engine.
    fn has_unseen_backlog(&self) -> bool {
        self.canvas.rendering_disabled() && self.painting.painted.elapsed() > MAX_BACKLOG
    }

    pub fn capture(&mut self, timeout: Duration, responder: Responder) {
        let responder = Rc::new(Cell::new(Some(responder)));
        self.painting.captures.push(Capture { responder: responder.clone(), deadline: Instant::now() + timeout });
        self.canvas.enable_rendering(&self.view);
        // Servo waits for every image and font, with no limit of its own.
        self.view.take_screenshot(None, move |image| {
            if let Ok(image) = image {
                deliver(&responder, Some(image));
            }
        });
    }
}

impl Tab {
    pub fn paint_deadline(&self, last_request: Instant) -> Option<Instant> {
        let active = self.active.as_ref()?;
        let painting = &active.painting;
        let for_frame = painting.dirty_since.map(|since| {
            if !painting.captures.is_empty() {
                since
            } else if self.config.visibility == Visibility::Shown {
                painting.painted + FRAME_WHILE_SHOWN
            } else if self.inspector.records() {
                painting.painted + FRAME_WHILE_DRIVEN
            } else if self.inspector.settings.is_some()
                && active.view.animating()
                && painting.used.elapsed() < DRIVEN_FOR
            {
                // A debugging client waits for animation frames before each action.
                painting.painted + FRAME_WHILE_SHOWN
            } else if active.view.animating() {
                painting.painted
                    + if painting.used.elapsed() < DRIVEN_FOR { FRAME_WHILE_DRIVEN } else { FRAME_WHILE_UNWATCHED }
            } else if self.config.visibility == Visibility::Previewed {
                painting.painted + FRAME_WHILE_PREVIEWED
            } else {
                (last_request.max(since) + IDLE).min(since + MAX_BACKLOG)
            }
        });
        painting.captures.iter().map(|capture| capture.deadline).chain(for_frame).min()
    }

    pub fn paint_if_due(&mut self, context: &EngineContext, last_request: Instant) {
        let is_due = self.paint_deadline(last_request).is_some_and(|deadline| deadline <= Instant::now());
        let Some(active) = self.active.as_mut().filter(|active| is_due || active.has_unseen_backlog()) else { return };
        let now = Instant::now();
        active.view.paint();
        if self.config.visibility == Visibility::Shown
            && let Some(image) = active.canvas.read()
        {
            tracing::debug!(target: "frames", "painted in {} µs", now.elapsed().as_micros());
            context.events.emit(self.id, Event::Frame(bitmap(image)));
        } else if self.config.visibility == Visibility::Previewed
            && let Some(image) = active.canvas.read()
        {
            let preview = image::DynamicImage::from(image).thumbnail(PREVIEW_SIDE, PREVIEW_SIDE);
            context.events.emit(self.id, Event::Frame(bitmap(preview.into_rgba8())));
        }
        if self.inspector.records()
            && let Some(image) = active.canvas.read()
        {
            context.events.emit(self.id, Event::Inspected(InspectedEvent::Painted(bitmap(image))));
        }
        active.painting.dirty_since = None;
        active.painting.painted = now;
        active.painting.captures.retain(|capture| {
            if capture.deadline <= now {
                deliver(&capture.responder, active.canvas.read());
            }
            let responder = capture.responder.take();
            let is_open = responder.is_some();
            capture.responder.set(responder);
            is_open
        });
    }
}

fn deliver(responder: &Cell<Option<Responder>>, image: Option<RgbaImage>) {
    if let Some(responder) = responder.take() {
        responder.answer(
            image
                .map(bitmap)
                .map(Reply::Image)
                .ok_or_else(|| EngineError::Unable("The renderer could not draw the page at this size.".to_owned())),
        );
    }
}

fn bitmap(image: RgbaImage) -> Bitmap {
    Bitmap { width: image.width(), height: image.height(), rgba: image.into_raw() }
}

pub fn bitmap_of(image: &servo::Image) -> Option<Bitmap> {
    let rgba: Vec<u8> = match image.format {
        PixelFormat::RGBA8 => image.data().to_vec(),
        PixelFormat::BGRA8 => {
            image.data().chunks_exact(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]).collect()
        }
        PixelFormat::RGB8 => {
            image.data().chunks_exact(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect()
        }
        PixelFormat::KA8 => {
            image.data().chunks_exact(2).flat_map(|pixel| [pixel[0], pixel[0], pixel[0], pixel[1]]).collect()
        }
        PixelFormat::K8 => image.data().iter().flat_map(|grey| [*grey, *grey, *grey, 255]).collect(),
    };
    (rgba.len() as u32 == image.width * image.height * 4).then_some(Bitmap {
        width: image.width,
        height: image.height,
        rgba,
    })
}
