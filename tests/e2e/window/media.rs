//! A video's own controls, and its sound.

use std::process::Stdio;

use hermes_tests::*;

use super::{RED, User, watching};
use crate::media::serve_clip;

#[test]
fn a_video_has_controls_and_full_screen() {
    let mut user = User::default();
    serve_clip(&user.env);
    let html = watching(
        "<video id=video src=/clip.webm controls style=display:block;width:640px></video>",
        "[video.readyState > 1, video.paused, video.currentTime > 12, document.fullscreenElement === video]",
    );
    let page = Answer::page(&html.replace("<script", "<script nonce=a"));
    user.start(&[&user.env.site.route("/", page.header("content-security-policy", "script-src 'nonce-a'"))]);
    user.sees("true,true,false,false");
    let await_video = |x| eventually("the video", || (user.desktop.screenshot()[(x, 300)][1] > 200).then_some(()));
    await_video(300);
    user.click(320, 340);
    user.sees("true,true,true,false");
    user.click(620, 340);
    user.sees("true,true,true,true");
    await_video(1200);
    user.keys("Escape");
    user.await_color(1200, 300, RED);
    user.click(20, 340);
    user.sees("true,false,true,false");
}

#[test]
fn sound_reaches_the_sound_server() {
    let mut user = User::default();
    serve_clip(&user.env);
    let (folder, heard) = (user.env.dir.to_str().unwrap(), user.env.dir.join("heard"));
    user.env.set_variable("HOME", folder);
    user.env.set_variable("PULSE_SERVER", &format!("unix:{folder}/pulse"));
    let modules = [
        format!("--load=module-native-protocol-unix auth-anonymous=1 socket={folder}/pulse"),
        format!("--load=module-pipe-sink use_system_clock_for_timing=1 file={folder}/heard"),
    ];
    let mut server = user.env.program("pulseaudio").arg("-n").args(modules).stderr(Stdio::null()).spawn().unwrap();
    let speaker = eventually("the sound server", || std::fs::File::open(&heard).ok());
    user.start(&[&user
        .env
        .site
        .page(&watching("<audio id=sound src=/clip.webm controls></audio>", "sound.readyState > 1"))]);
    user.sees("true");
    user.await_covered(20, 20);
    user.click(20, 20);
    // The server writes silence when nothing plays, 176 kB of it a second.
    let samples = std::io::Read::bytes(std::io::BufReader::new(speaker)).take(5_000_000);
    assert!(samples.flatten().any(|byte| byte != 0));
    server.kill().unwrap();
    server.wait().unwrap();
}
