//! The process that lists GStreamer's plugins for a content process, and plays its samples.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Context;
use gstreamer::prelude::*;
use gstreamer::{Bin, Buffer, Element, FlowReturn, State};

pub const FLAG: &str = "--media-process";
pub const MUTE: &str = "--mute";
/// The sound device is given back this long after a stream's last samples.
const IDLE: Duration = Duration::from_secs(3);
const MAX_STREAMS: usize = 16;

/// One element's way to the speakers.
struct Output {
    pipeline: Bin,
    source: Element,
    used: Instant,
}

impl Drop for Output {
    fn drop(&mut self) {
        self.pipeline.set_state(State::Null).ok();
    }
}

pub fn run(is_muted: bool) -> ExitCode {
    crate::platform::ignore_interrupts();
    let is_ready = gstreamer::init().is_ok();
    if std::io::stdout().write_all(b"\n").is_ok() && is_ready && !is_muted {
        play();
    }
    ExitCode::SUCCESS
}

fn play() {
    let (sender, packets) = mpsc::sync_channel(64);
    std::thread::spawn(move || while read_packet().is_ok_and(|packet| sender.send(packet).is_ok()) {});
    let mut outputs = HashMap::<u16, Output>::new();
    loop {
        match packets.recv_timeout(if outputs.is_empty() { Duration::MAX } else { IDLE }) {
            Ok((stream, samples)) => {
                if !outputs.contains_key(&stream) && outputs.len() < MAX_STREAMS {
                    outputs.extend(Output::open().ok().map(|output| (stream, output)));
                }
                if let Some(output) = outputs.get_mut(&stream) {
                    output.used = Instant::now();
                    let _ =
                        output.source.emit_by_name::<FlowReturn>("push-buffer", &[&Buffer::from_mut_slice(samples)]);
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        outputs.retain(|_, output| output.used.elapsed() < IDLE);
    }
}

/// A stream's number, a length, and that many bytes of samples.
fn read_packet() -> std::io::Result<(u16, Vec<u8>)> {
    let mut head = [0; 4];
    std::io::stdin().read_exact(&mut head)?;
    let mut samples = vec![0; u16::from_be_bytes([head[2], head[3]]).into()];
    std::io::stdin().read_exact(&mut samples)?;
    Ok((u16::from_be_bytes([head[0], head[1]]), samples))
}

impl Output {
    /// The samples come when they are due, so they are played as they come.
    fn open() -> anyhow::Result<Self> {
        let description = format!(
            "appsrc name=source format=time max-bytes=96000 leaky-type=downstream caps=\"{}\" ! audioconvert ! \
             audioresample ! autoaudiosink sync=false",
            super::SAMPLES
        );
        let pipeline = gstreamer::parse::launch(&description)?.downcast::<Bin>().ok().context("it is a pipeline")?;
        let source = pipeline.by_name("source").context("it has a source")?;
        pipeline.set_state(State::Playing)?;
        Ok(Self { pipeline, source, used: Instant::now() })
    }
}
