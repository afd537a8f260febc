//! The real window under Xvfb, with a real mouse and keyboard.

mod basics;
mod input_method;
mod leaving;
mod media;
mod one_browser;
mod pdf;
mod reading;
mod unloading;
mod windows;
mod writing;

use hermes_tests::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// Where the page starts in the window.
const TOP: u32 = 85;

/// A user at a window. Points are the page's, and nothing here goes through a tool.
#[derive(Default)]
struct User {
    browser: Option<Browser>,
    env: TestEnv,
    desktop: Desktop,
}

/// A red page that reports the value of the expression `watched` whenever that changes.
fn watching(html: &str, watched: &str) -> String {
    format!(
        "<style>body {{ margin: 0; background: #f00; font: 20px/30px 'DejaVu Sans Mono' }} p {{ margin: 0 }}
        .box {{ display: block; box-sizing: border-box; margin: 0; width: 300px; height: 60px }}</style><body>{html}
        <script>let last, sent = Promise.resolve(); setInterval(() => {{ const body = String({watched});
        if (body !== last) sent = sent.then(() => fetch('/report', {{ method: 'POST', body }})); last = body }}, 30);
        onpageshow = () => last = null</script>"
    )
}

impl User {
    fn at(html: &str, watched: &str) -> Self {
        let mut user = Self::default();
        user.start(&[&user.env.site.page(&watching(html, watched))]);
        user.desktop.shows(RED);
        user
    }

    fn start(&mut self, words: &[&str]) {
        self.browser = Some(self.desktop.open(&self.env, words));
    }

    fn downloads(&self) -> std::path::PathBuf {
        self.env.profile.join("downloads")
    }

    fn browser(&self) -> &Browser {
        self.browser.as_ref().unwrap()
    }

    #[track_caller]
    fn await_exit(&mut self) {
        let mut browser = self.browser.take().unwrap();
        assert!(eventually("the browser to end", || browser.process.try_wait().unwrap()).success());
    }

    /// Waits until the watched expression has this value.
    #[track_caller]
    fn sees(&self, value: &str) {
        let mut shown = None;
        eventually(&format!("the page to report {value:?}"), || {
            let last = self.env.site.reports().pop();
            if std::mem::replace(&mut shown, last.clone()) != last {
                println!("the page reports {last:?}");
            }
            last.filter(|last| last == value)
        });
    }

    fn point(&self, x: u32, y: u32) {
        self.act(&format!("mousemove {x} {} sleep 0.2", y + TOP));
    }

    fn click(&self, x: u32, y: u32) {
        self.desktop.click(x, y + TOP);
    }

    fn drag(&self, (x, y): (u32, u32), (to_x, to_y): (u32, u32)) {
        self.point(x, y);
        self.act(&format!("mousedown 1 sleep 0.1 mousemove {to_x} {} sleep 0.2 mouseup 1", to_y + TOP));
    }

    /// Words for xdotool.
    fn act(&self, words: &str) {
        self.desktop.xdotool(&words.split(' ').collect::<Vec<_>>());
    }

    fn keys(&self, chords: &str) {
        self.act(&format!("key --delay 60 {chords}"));
    }

    fn write(&self, text: &str) {
        self.desktop.write(text);
    }

    fn go(&self, url: &str) {
        self.keys("ctrl+l");
        self.write(&format!("{url}\n"));
    }

    #[track_caller]
    fn await_covered(&self, x: u32, y: u32) {
        self.desktop.await_covered(x, y + TOP, RED);
    }

    #[track_caller]
    fn await_color(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("{color:?} at ({x}, {y})"), || {
            (self.desktop.screenshot()[(x, y + TOP)].0 == color).then_some(())
        });
    }

    #[track_caller]
    fn await_clipboard(&self, text: &str) {
        eventually(&format!("{text:?} on the clipboard"), || {
            (self.desktop.output("xclip", &["-selection", "clipboard", "-o"]) == text.as_bytes()).then_some(())
        });
    }

    #[track_caller]
    fn await_file(&self, name: &str) -> Vec<u8> {
        eventually(name, || std::fs::read(self.downloads().join(name)).ok().filter(|bytes| !bytes.is_empty()))
    }

    #[track_caller]
    fn await_tabs(&self, count: usize) {
        eventually(&format!("{count} tabs"), || (self.browser().tabs().len() == count).then_some(()));
    }
}
