//! Servo, on a thread of its own. Requests and Servo's callbacks are only queued; one loop does
//! the work, and sleeps until its waker or a deadline calls it.

mod accessibility;
mod clipboard;
mod contexts;
mod cookies;
mod damaged_storage;
mod delegate;
mod document_events;
mod global_commands;
mod graphics;
mod history;
mod input;
mod inspection;
mod loading;
mod local_storage;
#[cfg(servo_patched)]
mod observed_loads;
mod page_commands;
mod painting;
mod pdfs;
mod preferences;
mod private_realm;
mod prompts;
mod scripts;
mod tab;
mod trimming;
mod watchdog;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, anyhow};
pub use graphics::probe as probe_graphics;
use hermes_agent::base::ids::{TabId, TabIds};
use hermes_agent::engine::{Engine, EventSink, PageScript, Request};
use tokio::sync::watch;
pub use watchdog::{ProcessWatchdog, run_content_process};

use crate::proxy::Proxy;

/// Servo waits for every page before it stops. A dead one never answers.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

/// One `WebView` in the life of a tab, which gets a new one after a crash.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
struct ViewSerial(u64);

enum EngineMessage {
    Wake,
    Request(Request),
    /// A view was asked whether its script thread still turns.
    Pinged {
        tab: TabId,
        view: ViewSerial,
        liveness: scripts::Liveness,
    },
    WebDriver(Box<servo::WebDriverCommandMsg>),
    ProcessEnded {
        views: Vec<ViewSerial>,
    },
    /// A process that these views use is about to be ended.
    OverMemoryLimit {
        views: Vec<ViewSerial>,
        megabytes: u64,
    },
    CookieSet(url::Url),
    /// A page of a PDF has been drawn for the request with this number, or could not be.
    PdfPicture {
        tab: TabId,
        number: u64,
        png: Option<bytes::Bytes>,
    },
    Shutdown,
}

#[derive(Clone)]
pub struct Mailbox(mpsc::Sender<EngineMessage>);

pub struct Inbox(mpsc::Receiver<EngineMessage>);

pub fn mailbox() -> (Mailbox, Inbox) {
    let (sender, receiver) = mpsc::channel();
    (Mailbox(sender), Inbox(receiver))
}

impl Mailbox {
    pub fn as_engine(&self) -> Engine {
        let mailbox = self.clone();
        Engine::new(move |request| mailbox.post(EngineMessage::Request(request)))
    }

    pub fn on_cookie(&self) -> impl Fn(url::Url) + Send + Sync + use<> {
        let mailbox = self.clone();
        move |place| mailbox.post(EngineMessage::CookieSet(place))
    }

    fn post(&self, message: EngineMessage) {
        // Once the engine has stopped, dropping a request is its answer.
        let _ = self.0.send(message);
    }
}

impl servo::EventLoopWaker for Mailbox {
    fn clone_box(&self) -> Box<dyn servo::EventLoopWaker> {
        Box::new(self.clone())
    }

    fn wake(&self) {
        self.post(EngineMessage::Wake);
    }
}

pub struct Setup {
    pub inbox: Inbox,
    pub mailbox: Mailbox,
    pub watchdog: ProcessWatchdog,
    pub proxy: Arc<Proxy>,
    pub events: EventSink,
    pub page_script: PageScript,
    pub tab_ids: TabIds,
    /// The folder for site storage.
    pub storage: PathBuf,
    /// Whether there is a window, which may come and go.
    pub has_window: Arc<AtomicBool>,
}

pub struct EngineThread {
    mailbox: Mailbox,
    startup: watch::Receiver<Option<Result<(), String>>>,
    ended: mpsc::Receiver<()>,
    storage: PathBuf,
}

pub fn start(setup: Setup) -> anyhow::Result<EngineThread> {
    hermes_agent::base::stored::create_private_dir(&setup.storage)
        .with_context(|| format!("Cannot make {}", setup.storage.display()))?;
    let (announce, startup) = watch::channel(None);
    let (ending, ended) = mpsc::channel();
    let thread = EngineThread { mailbox: setup.mailbox.clone(), startup, ended, storage: setup.storage.clone() };
    let runtime = tokio::runtime::Handle::current();
    std::thread::Builder::new().name("engine".to_owned()).stack_size(16 << 20).spawn(move || {
        let _ending: mpsc::Sender<()> = ending;
        let _inside = runtime.enter();
        match worker::Worker::new(setup) {
            Ok((worker, inbox)) => {
                announce.send_replace(Some(Ok(())));
                worker.run(&inbox);
            }
            Err(error) => {
                announce.send_replace(Some(Err(format!("{error:#}"))));
            }
        }
    })?;
    Ok(thread)
}

impl EngineThread {
    pub async fn started(&self) -> anyhow::Result<()> {
        let mut startup = self.startup.clone();
        let outcome = startup.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or(Err("it panicked".to_owned())).map_err(|cause| {
            anyhow!("The engine could not start: {cause}. Run `hermes-browser doctor` to see what is missing.")
        })
    }

    /// Ends when the engine's thread does, which while the browser runs means that it has failed.
    pub fn failure(&self) -> impl Future<Output = ()> + use<> {
        let mut startup = self.startup.clone();
        async move { while startup.changed().await.is_ok() {} }
    }

    pub fn stop(self) {
        self.mailbox.post(EngineMessage::Shutdown);
        if self.ended.recv_timeout(SHUTDOWN_TIMEOUT) == Err(mpsc::RecvTimeoutError::Timeout) {
            tracing::warn!("The engine did not stop in time");
        }
        // Servo writes HTTP sign-in passwords there in the clear.
        let _ = std::fs::remove_file(self.storage.join("auth_cache.json"));
    }
}
