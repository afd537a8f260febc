//! Ties each content process to the browser, which Servo does not do.
//!
//! A content process holds a connection to the browser and exits when that closes: so none outlives
//! the browser, and closing it ends one whose script never yields. Over it the process says which
//! views it hosts. Servo gives the embedder no way to ask that, but it prints a form field's failed
//! validation to the process's own stdout, so each document begins by failing one, out of the page's sight.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hermes_agent::base::text::random_hex;
use hermes_agent::engine::PageScript;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt};
use tokio_util::sync::CancellationToken;

use super::trimming::Trimmer;
use super::{EngineMessage, Mailbox, ViewSerial, preferences, private_realm};
use crate::platform;

const VARIABLE: &str = "HERMES_WATCHDOG";
const MAX_LINE: u64 = 200;
/// In place of its id, on the connection by which a process reaches its media helper.
const FOR_MEDIA: &str = "media";
/// How long the process of a closed view gets to end by itself.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
const MEMORY_CHECK: Duration = Duration::from_millis(500);

/// The body of a content process.
pub fn run_content_process(token: String) {
    platform::ignore_interrupts();
    let token = match confine_and_watch(token) {
        Ok(token) => token,
        Err(error) => {
            eprintln!("hermes-browser: a content process is started by the browser, not by hand ({error:#})");
            return;
        }
    };
    preferences::set_style_preferences();
    // Servo learns of a panic, and so that a page has crashed, only through its log.
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    servo::run_content_process(token);
}

/// Gives the token to start Servo with.
fn confine_and_watch(token: String) -> anyhow::Result<String> {
    let address = std::env::var(VARIABLE).map_err(io::Error::other)?;
    let [port, key, script_key] = address.split(':').collect::<Vec<_>>()[..] else {
        anyhow::bail!("{VARIABLE} is malformed")
    };
    let key = key.to_owned();
    private_realm::install(PageScript::with_key(script_key.to_owned()));
    let browser = (Ipv4Addr::LOCALHOST, port.parse::<u16>()?);
    let (mut line, mut media_line) = (TcpStream::connect(browser)?, TcpStream::connect(browser)?);
    media_line.set_nodelay(true)?;
    writeln!(media_line, "{key} {FOR_MEDIA}")?;
    writeln!(line, "{key} {}", std::process::id())?;
    // Before any thread is started, since only those started later are confined.
    let token = crate::sandbox::enter(token)?;
    crate::media::install(media_line);
    let mut watched = line.try_clone()?;
    std::thread::spawn(move || {
        let _ = watched.read(&mut [0]);
        platform::exit_now()
    });

    // Everything else printed there, such as a page's alerts, goes nowhere.
    let (printed, stdout) = io::pipe()?;
    platform::redirect_stdout(stdout)?;
    std::thread::spawn(move || {
        let (mut printed, mut text, mut said) = (io::BufReader::new(printed), Vec::new(), HashSet::new());
        let trimmer = Trimmer::start();
        while printed.by_ref().take(MAX_LINE).read_until(b'\n', &mut text).is_ok_and(|length| length > 0) {
            let serial = String::from_utf8_lossy(&text)
                .split_once(&key)
                .and_then(|(_, serial)| serial.trim().parse::<u64>().ok());
            if let Some(serial) = serial.inspect(|_| trimmer.schedule()).filter(|serial| said.insert(*serial)) {
                let _ = writeln!(line, "{serial}");
            }
            text.clear();
        }
    });
    Ok(token)
}

/// The browser's connections to its content processes.
pub struct ProcessWatchdog {
    key: Arc<str>,
    listener: Option<TcpListener>,
    max_megabytes: u64,
    registry: Arc<Mutex<Registry>>,
}

#[derive(Default)]
struct Registry {
    processes: HashMap<u64, Process>,
    open_views: HashSet<ViewSerial>,
}

struct Process {
    views: HashSet<ViewSerial>,
    kill: CancellationToken,
}

impl ProcessWatchdog {
    /// Must be called while the process has one thread.
    pub fn open(script: &PageScript, max_megabytes: u64) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let key = random_hex(16);
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var(VARIABLE, format!("{}:{key}:{}", listener.local_addr()?.port(), script.key())) };
        Ok(Self { key: key.into(), listener: Some(listener), max_megabytes, registry: Arc::default() })
    }

    pub(super) fn listen(&mut self, mailbox: Mailbox, has_window: Arc<AtomicBool>) -> io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(self.listener.take().ok_or(io::ErrorKind::AlreadyExists)?)?;
        let (key, registry, limit) = (self.key.clone(), self.registry.clone(), self.max_megabytes);
        tokio::spawn(async move {
            for number in 0.. {
                let mut stream = tokio::io::BufReader::new(hermes_bridge::accept(&listener).await);
                let (key, registry, mailbox, has_window) =
                    (key.clone(), registry.clone(), mailbox.clone(), has_window.clone());
                tokio::spawn(async move {
                    match next_line(&mut stream).await?.strip_prefix(&*key)?.trim() {
                        FOR_MEDIA => crate::media::serve(stream, || has_window.load(Ordering::Relaxed)).await.ok()?,
                        pid => follow(number, pid.parse().ok()?, stream, limit, registry, mailbox).await,
                    }
                    Some(())
                });
            }
        });
        Ok(())
    }

    /// Notes a new view, and gives the script by which its documents name their process.
    pub(super) fn register(&self, view: ViewSerial) -> String {
        self.registry.lock().open_views.insert(view);
        // Only the first run comes before the page's scripts.
        format!(
            r#"if (typeof __hermesView !== "boolean") {{
                Object.defineProperty(window, "__hermesView", {{value: true}});
                const field = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
                field.setCustomValidity("{} {}");
                field.reportValidity();
            }}"#,
            self.key, view.0
        )
    }

    /// Ends the processes that only closed views use, if they do not end by themselves.
    pub(super) fn release(&self, view: ViewSerial) {
        self.registry.lock().open_views.remove(&view);
        let registry = self.registry.clone();
        tokio::spawn(async move {
            tokio::time::sleep(EXIT_TIMEOUT).await;
            let registry = registry.lock();
            let orphans = registry
                .processes
                .values()
                .filter(|process| process.views.contains(&view) && process.views.is_disjoint(&registry.open_views));
            orphans.for_each(|process| process.kill.cancel());
        });
    }

    /// Ends every process of a view that has hung. Any view that shares one has hung with it.
    pub(super) fn kill(&self, view: ViewSerial) {
        self.registry
            .lock()
            .processes
            .values()
            .filter(|process| process.views.contains(&view))
            .for_each(|process| process.kill.cancel());
    }
}

async fn next_line(stream: &mut tokio::io::BufReader<tokio::net::TcpStream>) -> Option<String> {
    let mut line = String::new();
    stream.take(MAX_LINE).read_line(&mut line).await.ok().filter(|length| *length > 0).map(|_| line.trim().to_owned())
}

async fn follow(
    number: u64,
    pid: u32,
    mut stream: tokio::io::BufReader<tokio::net::TcpStream>,
    max_megabytes: u64,
    registry: Arc<Mutex<Registry>>,
    mailbox: Mailbox,
) {
    let kill = CancellationToken::new();
    registry.lock().processes.insert(number, Process { views: HashSet::new(), kill: kill.clone() });
    let listening = async {
        while let Some(line) = next_line(&mut stream).await {
            if let (Ok(serial), Some(process)) = (line.parse(), registry.lock().processes.get_mut(&number)) {
                process.views.insert(ViewSerial(serial));
            }
        }
    };
    let is_over_limit = tokio::select! {
        () = listening => false,
        () = kill.cancelled() => false,
        () = exceeds_memory(pid, max_megabytes) => true,
    };
    let ended = registry.lock().processes.remove(&number);
    let views: Vec<_> = ended.into_iter().flat_map(|process| process.views).collect();
    if is_over_limit {
        mailbox.post(EngineMessage::OverMemoryLimit { views: views.clone(), megabytes: max_megabytes });
    }
    drop(stream);
    if is_over_limit {
        tokio::time::sleep(MEMORY_CHECK).await;
    }
    mailbox.post(EngineMessage::ProcessEnded { views });
}

/// Never ends on a system that does not say how much memory a process has.
async fn exceeds_memory(pid: u32, megabytes: u64) {
    while platform::own_memory_of(pid).is_none_or(|bytes| bytes >> 20 <= megabytes) {
        tokio::time::sleep(MEMORY_CHECK).await;
    }
}
