//! The audio sink of a content process. It sends the samples to the process's helper.

use std::io::Write;
use std::net::TcpStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU16, Ordering};

use gstreamer::prelude::*;
use gstreamer::subclass::ElementMetadata;
use gstreamer::subclass::prelude::*;
use gstreamer::{Bin, Buffer, Caps, Element, GhostPad, PadDirection, PadPresence, PadTemplate, Rank, glib};
use parking_lot::Mutex;

/// Samples are sent this early, since the helper's sound device holds them for about as long.
const LEAD_NANOSECONDS: i64 = 150_000_000;
/// A whole number of samples, whose length fits the packet's head.
const MAX_PACKET: usize = 32_768;

static HELPER: OnceLock<Mutex<TcpStream>> = OnceLock::new();
static STREAMS: AtomicU16 = AtomicU16::new(0);

glib::wrapper! {
    pub struct HelperSink(ObjectSubclass<Sink>) @extends Bin, Element, gstreamer::Object;
}

/// Makes it the sink that a player picks.
pub fn register(helper: TcpStream) -> Result<(), glib::BoolError> {
    HELPER.get_or_init(|| Mutex::new(helper));
    Element::register(None, "helpersink", Rank::PRIMARY + 100, HelperSink::static_type())
}

#[derive(Default)]
pub struct Sink;

#[glib::object_subclass]
impl ObjectSubclass for Sink {
    const NAME: &'static str = "HermesHelperSink";
    type Type = HelperSink;
    type ParentType = Bin;
}

impl ObjectImpl for Sink {
    fn constructed(&self) {
        self.parent_constructed();
        if let Err(error) = fill(self.obj().upcast_ref()) {
            log::warn!("Sound cannot be played: {error}");
        }
    }
}

impl GstObjectImpl for Sink {}

impl BinImpl for Sink {}

impl ElementImpl for Sink {
    fn metadata() -> Option<&'static ElementMetadata> {
        static METADATA: OnceLock<ElementMetadata> = OnceLock::new();
        Some(METADATA.get_or_init(|| ElementMetadata::new("Helper sink", "Sink/Audio", "Sends samples on", "Hermes")))
    }

    fn pad_templates() -> &'static [PadTemplate] {
        static TEMPLATES: OnceLock<Vec<PadTemplate>> = OnceLock::new();
        TEMPLATES.get_or_init(|| {
            let raw = Caps::new_empty_simple("audio/x-raw");
            PadTemplate::new("sink", PadDirection::Sink, PadPresence::Always, &raw).into_iter().collect()
        })
    }
}

fn fill(bin: &Bin) -> anyhow::Result<()> {
    let description = format!(
        "audioconvert ! audioresample ! {} ! fakesink name=end sync=true signal-handoffs=true \
         ts-offset=-{LEAD_NANOSECONDS}",
        super::SAMPLES
    );
    let chain = gstreamer::parse::bin_from_description(&description, true)?;
    let (Some(start), Some(end)) = (chain.static_pad("sink"), chain.by_name("end")) else {
        anyhow::bail!("its elements are missing")
    };
    let stream = STREAMS.fetch_add(1, Ordering::Relaxed);
    end.connect("handoff", false, move |arguments| {
        send(stream, &arguments.get(1)?.get::<Buffer>().ok()?.map_readable().ok()?);
        None
    });
    bin.add(&chain)?;
    Ok(bin.add_pad(&GhostPad::with_target(&start)?)?)
}

fn send(stream: u16, samples: &[u8]) {
    let Some(helper) = HELPER.get() else { return };
    for part in samples.chunks(MAX_PACKET) {
        // A browser with no window has no helper that listens.
        let _ = helper.lock().write_all(&[&stream.to_be_bytes(), &(part.len() as u16).to_be_bytes(), part].concat());
    }
}
