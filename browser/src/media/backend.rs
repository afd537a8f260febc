//! Servo's media backend. It starts GStreamer when a page first needs a player, since that takes time and memory.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, OnceLock};

use gstreamer::prelude::*;
use gstreamer::{ElementFactory, ElementFactoryType, Rank};
use mime_guess::Mime;
use servo_base::generic_channel::GenericCallback;
use servo_media::audio::context::{AudioContext, AudioContextOptions};
use servo_media::audio::sink::AudioSinkError;
use servo_media::player::audio::AudioRenderer;
use servo_media::player::context::PlayerGLContext;
use servo_media::player::video::VideoFrameRenderer;
use servo_media::player::{Player, PlayerEvent, StreamType};
use servo_media::streams::capture::MediaTrackConstraintSet;
use servo_media::streams::device_monitor::MediaDeviceMonitor;
use servo_media::streams::{MediaOutput, MediaSocket, MediaStreamId, MediaStreamType};
use servo_media::webrtc::{WebRtcController, WebRtcSignaller};
use servo_media::{Backend, BackendInit, ClientContextId, ServoMedia, SupportsMediaType};
use servo_media_dummy::DummyBackend;
use servo_media_gstreamer::GStreamerBackend;

/// What GStreamer's usual plugins play. Many pages ask as they load, and the answer must not start it.
const CONTAINERS: [&str; 11] = ["aac", "flac", "mp3", "mp4", "mpeg", "ogg", "wav", "webm", "x-flac", "x-m4a", "x-wav"];
const CODECS: [&str; 11] = ["1", "avc1", "avc3", "flac", "mp3", "mp4a", "opus", "vorbis", "vp09", "vp8", "vp9"];

/// Only `<audio>` and `<video>` go to GStreamer. The rest is silent, as in a Servo with no backend.
struct LazyBackend {
    helper: Arc<TcpStream>,
    gstreamer: OnceLock<Box<dyn Backend>>,
}

/// To be called in a content process before Servo starts, which then keeps this backend.
pub fn install(helper: TcpStream) {
    let helper = Arc::new(helper);
    ServoMedia::init_with_backend(move || Box::new(LazyBackend { helper: helper.clone(), gstreamer: OnceLock::new() }));
    ServoMedia::get();
}

impl LazyBackend {
    fn start(&self) -> Box<dyn Backend> {
        // Without the helper's list, GStreamer looks through its plugins by itself.
        let _ = (&*self.helper).write_all(b"\n").and_then(|()| (&*self.helper).read_exact(&mut [0]));
        let backend = GStreamerBackend::init();
        // No device can be opened from here.
        for factory in ElementFactory::factories_with_type(ElementFactoryType::ANY, Rank::MARGINAL) {
            if factory.klass().contains("Hardware") || factory.has_type(ElementFactoryType::SINK) {
                factory.set_rank(Rank::NONE);
            }
        }
        if let Err(error) = self.helper.try_clone().map(super::sink::register) {
            log::warn!("Sound cannot be played: {error}");
        }
        backend
    }
}

impl Backend for LazyBackend {
    fn create_player(
        &self,
        id: &ClientContextId,
        stream_type: StreamType,
        events: GenericCallback<PlayerEvent>,
        video: Option<Arc<Mutex<dyn VideoFrameRenderer>>>,
        audio: Option<Arc<Mutex<dyn AudioRenderer>>>,
        gl_context: Box<dyn PlayerGLContext>,
    ) -> Arc<Mutex<dyn Player>> {
        let backend: &dyn Backend = match stream_type {
            StreamType::Seekable => &**self.gstreamer.get_or_init(|| self.start()),
            StreamType::Stream => &DummyBackend,
        };
        backend.create_player(id, stream_type, events, video, audio, gl_context)
    }

    fn can_play_type(&self, media_type: &str) -> SupportsMediaType {
        let Ok(media_type) = media_type.parse::<Mime>() else { return SupportsMediaType::No };
        let is_known = |codec: &str| CODECS.contains(&codec.trim().split('.').next().unwrap_or_default());
        let is_media = matches!(media_type.type_().as_str(), "audio" | "video");
        match media_type.get_param("codecs") {
            _ if !is_media || !CONTAINERS.contains(&media_type.subtype().as_str()) => SupportsMediaType::No,
            None => SupportsMediaType::Maybe,
            Some(codecs) if codecs.as_str().split(',').all(is_known) => SupportsMediaType::Probably,
            Some(_) => SupportsMediaType::No,
        }
    }

    fn mute(&self, id: &ClientContextId, is_muted: bool) {
        self.gstreamer.get().inspect(|backend| backend.mute(id, is_muted));
    }

    fn suspend(&self, id: &ClientContextId) {
        self.gstreamer.get().inspect(|backend| backend.suspend(id));
    }

    fn resume(&self, id: &ClientContextId) {
        self.gstreamer.get().inspect(|backend| backend.resume(id));
    }

    fn create_audio_context(
        &self,
        id: &ClientContextId,
        options: AudioContextOptions,
    ) -> Result<Arc<Mutex<AudioContext>>, AudioSinkError> {
        DummyBackend.create_audio_context(id, options)
    }

    fn create_audiostream(&self) -> MediaStreamId {
        DummyBackend.create_audiostream()
    }

    fn create_videostream(&self) -> MediaStreamId {
        DummyBackend.create_videostream()
    }

    fn create_stream_output(&self) -> Box<dyn MediaOutput> {
        DummyBackend.create_stream_output()
    }

    fn create_stream_and_socket(&self, kind: MediaStreamType) -> (Box<dyn MediaSocket>, MediaStreamId) {
        DummyBackend.create_stream_and_socket(kind)
    }

    fn create_audioinput_stream(&self, constraints: MediaTrackConstraintSet) -> Option<MediaStreamId> {
        DummyBackend.create_audioinput_stream(constraints)
    }

    fn create_videoinput_stream(&self, constraints: MediaTrackConstraintSet) -> Option<MediaStreamId> {
        DummyBackend.create_videoinput_stream(constraints)
    }

    fn create_webrtc(&self, signaller: Box<dyn WebRtcSignaller>) -> WebRtcController {
        DummyBackend.create_webrtc(signaller)
    }

    fn get_device_monitor(&self) -> Box<dyn MediaDeviceMonitor> {
        DummyBackend.get_device_monitor()
    }
}
