//! A screen of its own under Xvfb, with a mouse and a keyboard.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::{Browser, TestEnv, eventually};

pub const ACCENT: [u8; 3] = [0x2f, 0x5b, 0xe0];

pub struct Desktop {
    server: Child,
    pub display: String,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Asked rather than killed, so that it removes its socket.
        Command::new("kill").arg(self.server.id().to_string()).status().ok();
        self.server.wait().ok();
    }
}

impl Default for Desktop {
    fn default() -> Self {
        Self::start()
    }
}

impl Desktop {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x820x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}") }
    }

    /// Opens the window, and gives it the keyboard, as a window manager would.
    pub fn open(&self, env: &TestEnv, words: &[&str]) -> Browser {
        let mut command = env.command(words);
        command.env("DISPLAY", &self.display);
        let browser = Browser::start(command, &env.profile);
        self.focus("Hermes Browser");
        browser
    }

    /// Waits for a window whose title matches this pattern, and gives it the keyboard.
    #[track_caller]
    pub fn focus(&self, title: &str) -> String {
        let window = eventually(&format!("a window named {title}"), || self.windows(title).pop());
        self.xdotool(&["windowraise", &window, "windowfocus", "--sync", &window]);
        window
    }

    pub fn windows(&self, title: &str) -> Vec<String> {
        let found = self.output("xdotool", &["search", "--onlyvisible", "--name", title]);
        String::from_utf8(found).unwrap().lines().map(str::to_owned).collect()
    }

    /// What a program prints when it is run on this screen.
    pub fn output(&self, program: &str, words: &[&str]) -> Vec<u8> {
        Command::new(program).args(words).env("DISPLAY", &self.display).output().unwrap().stdout
    }

    /// Leaves the window as it is on a bare X server.
    pub fn take_keyboard_away(&self) {
        self.xdotool(&["search", "--maxdepth", "0", "--name", "", "windowfocus"]);
    }

    pub fn xdotool(&self, words: &[&str]) {
        assert!(Command::new("xdotool").args(words).env("DISPLAY", &self.display).status().unwrap().success());
    }

    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "sleep", "0.1", "click", "1"]);
    }

    pub fn keys(&self, chord: &str) {
        self.xdotool(&["key", chord]);
    }

    pub fn write(&self, text: &str) {
        self.xdotool(&["type", "--", text]);
    }

    pub fn screenshot(&self) -> image::RgbImage {
        image::load_from_memory(&self.output("import", &["-window", "root", "png:-"])).unwrap().into_rgb8()
    }

    /// Waits until something is drawn over a point that has this colour.
    #[track_caller]
    pub fn await_covered(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("({x}, {y}) to be covered"), || {
            (self.screenshot().get_pixel(x, y).0 != color).then_some(())
        });
    }

    /// Every point that lies in a patch of this colour, from the top left.
    fn patches(&self, color: [u8; 3]) -> Vec<(u32, u32)> {
        let screen = self.screenshot();
        screen
            .enumerate_pixels()
            .filter(|(x, y, _)| {
                [(*x, *y), (x.saturating_sub(20), *y), (*x, y.saturating_sub(12))]
                    .iter()
                    .all(|(x, y)| screen.get_pixel(*x, *y).0 == color)
            })
            .map(|(x, y, _)| (x, y))
            .collect()
    }

    /// The lowest, rightmost point of a patch of this colour, once `least` pixels lie in such patches.
    #[track_caller]
    pub fn find(&self, color: [u8; 3], least: usize) -> (u32, u32) {
        eventually(&format!("the colour {color:?} on the screen"), || {
            let places = self.patches(color);
            (places.len() >= least).then(|| places[places.len() - 1])
        })
    }

    /// Waits until the page fills the window with this colour.
    #[track_caller]
    pub fn shows(&self, color: [u8; 3]) {
        self.find(color, 300_000);
    }

    /// Clicks the lowest button in the light theme's accent colour.
    pub fn press_primary_button(&self) {
        let (x, y) = self.find(ACCENT, 200);
        self.click(x - 10, y - 10);
    }

    pub fn await_primary_button(&self) {
        self.find(ACCENT, 200);
    }

    /// A pressed button stays on the screen until the next frame, where it could be taken for the next one.
    #[track_caller]
    pub fn await_no_primary_button(&self) {
        eventually("the button to go", || self.patches(ACCENT).is_empty().then_some(()));
    }
}
