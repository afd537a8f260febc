//! Audio and video, on real GStreamer.

use hermes_tests::*;
use serde_json::json;

/// Twenty seconds of green with a tone, at `/clip.webm`. As a real server does, it answers for a range.
pub fn serve_clip(env: &TestEnv) {
    let pipeline = "-q videotestsrc pattern=green num-buffers=100 ! video/x-raw,width=160,height=90,framerate=5/1 ! \
                    vp8enc keyframe-max-dist=5 ! webmmux name=both ! filesink location=clip.webm \
                    audiotestsrc num-buffers=860 ! vorbisenc ! both.";
    assert!(env.program("gst-launch-1.0").args(pipeline.split(' ')).status().unwrap().success());
    let clip = std::fs::read(env.dir.join("clip.webm")).unwrap();
    env.site.handle("/clip.webm", move |request| {
        let range = request.headers.get("range").and_then(|range| range.to_str().ok()?.strip_prefix("bytes="));
        let answer = match range.map(|range| range.trim_end_matches('-').parse().unwrap()) {
            Some(start) if start >= clip.len() => Answer::new(416, ""),
            Some(start) => Answer::new(206, &clip[start..])
                .header("content-range", &format!("bytes {start}-{}/{}", clip.len() - 1, clip.len())),
            None => Answer::new(200, clip.clone()),
        };
        answer.header("content-type", "video/webm").header("accept-ranges", "bytes")
    });
}

#[test]
fn a_video_plays_seeks_and_is_seen() {
    let env = TestEnv::default();
    serve_clip(&env);
    let browser = env.show(
        r#"<video src=/clip.webm muted autoplay onplaying="this.onplaying = null; currentTime = 19"
        onended="report([videoWidth, Math.round(duration)])"></video>"#,
    );
    env.site.await_report("160,20");
    let [red, green, blue] = decode_png(&browser.call("screenshot", json!({})).text("data"))[(80, 50)].0;
    assert!(green > 200 && red < 40 && blue < 40);
    let replay = "const video = document.querySelector('video'), { ended } = video;
        video.ontimeupdate = () => Math.floor(video.currentTime) == 1 && report('again');
        await video.play(); await video.play(); return ended";
    assert_eq!(browser.eval(replay), true);
    env.site.await_report("again");
}

#[test]
fn sound_waits_for_the_user() {
    let env = TestEnv::default();
    serve_clip(&env);
    let browser = env.show(
        "<audio id=sound src=/clip.webm autoplay></audio><button onclick=play()>Play</button><script>
        const play = () => sound.play().then(() => report('plays'), (error) => report(error.name)); play()</script>",
    );
    env.site.await_report("NotAllowedError");
    browser.click("Play").ok();
    env.site.await_report("plays");
}

#[test]
fn what_cannot_be_played_raises_an_error() {
    let env = TestEnv::default();
    env.site.route("/noise.mp4", Answer::new(200, "no film ".repeat(999)).header("content-type", "video/mp4"));
    let browser = env.show(
        r#"<video src=/noise.mp4 onerror="report('noise ' + error.code)"></video>
        <audio src=/absent.mp3 onerror="report('absent ' + error.code)"></audio>"#,
    );
    env.site.await_report("noise 4");
    env.site.await_report("absent 4");
    assert_eq!(browser.eval("typeof MediaSource"), "undefined");
}

#[test]
fn gstreamer_starts_at_first_use() {
    let env = TestEnv::default();
    serve_clip(&env);
    let browser = env.show("<video id=video></video>");
    let has_started = || env.processes().iter().any(|(_, words)| words.contains("--media-process"));
    assert_eq!(browser.eval("video.canPlayType('video/webm; codecs=\"vp8, vorbis\"')"), "probably");
    assert!(!has_started());
    browser.eval("video.onloadeddata = () => report('loaded'), video.src = '/clip.webm'");
    env.site.await_report("loaded");
    assert!(env.profile.join("media/plugins.bin").exists());
}
