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
use std::time::Duration;

use hermes_agent::base::text::random_hex;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt};
use tokio_util::sync::CancellationToken;

use super::trimming::Trimmer;
use super::{EngineMessage, Mailbox, ViewSerial, preferences};
use crate::platform;

const VARIABLE: &str = "HERMES_WATCHDOG";
const MAX_LINE: u64 = 200;
/// How long the process of a closed view gets to end by itself.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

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
    let (port, key) = address
        .split_once(':')
        .and_then(|(port, key)| Some((port.parse::<u16>().ok()?, key.to_owned())))
        .ok_or(io::Error::from(io::ErrorKind::InvalidInput))?;
    let mut line = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    writeln!(line, "{key}")?;
    // Before any thread is started, since only those started later are confined.
    let token = crate::sandbox::enter(token)?;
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
            if let Some(serial) = serial.inspect(|_| trimmer.record_document()).filter(|serial| said.insert(*serial)) {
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
    pub fn open() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let key = random_hex(16);
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var(VARIABLE, format!("{}:{key}", listener.local_addr()?.port())) };
        Ok(Self { key: key.into(), listener: Some(listener), registry: Arc::default() })
    }

    pub(super) fn listen(&mut self, mailbox: Mailbox) -> io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(self.listener.take().ok_or(io::ErrorKind::AlreadyExists)?)?;
        let (key, registry) = (self.key.clone(), self.registry.clone());
        tokio::spawn(async move {
            for number in 0.. {
                let stream = hermes_bridge::accept(&listener).await;
                tokio::spawn(follow(number, stream, key.clone(), registry.clone(), mailbox.clone()));
            }
        });
        Ok(())
    }

    /// Notes a new view, and gives the script by which its documents name their process.
    pub(super) fn register(&self, view: ViewSerial) -> String {
        self.registry.lock().open_views.insert(view);
        // Only the first run comes before the page's scripts. The page script is no sign of it: a tool may have sent
        // that earlier.
        format!(
            r#"if (typeof __hermesView !== "boolean") {{
                Object.defineProperty(window, "__hermesView", {{value: true}});
                const field = document.createElement("input");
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

async fn follow(
    number: u64,
    stream: tokio::net::TcpStream,
    key: Arc<str>,
    registry: Arc<Mutex<Registry>>,
    mailbox: Mailbox,
) {
    let mut stream = tokio::io::BufReader::new(stream);
    let mut next_line = async || {
        let mut line = String::new();
        (&mut stream)
            .take(MAX_LINE)
            .read_line(&mut line)
            .await
            .ok()
            .filter(|length| *length > 0)
            .map(|_| line.trim().to_owned())
    };
    if next_line().await.as_deref() != Some(&key) {
        return;
    }
    let kill = CancellationToken::new();
    registry.lock().processes.insert(number, Process { views: HashSet::new(), kill: kill.clone() });
    while let Some(Some(line)) = kill.run_until_cancelled(next_line()).await {
        if let (Ok(serial), Some(process)) = (line.parse(), registry.lock().processes.get_mut(&number)) {
            process.views.insert(ViewSerial(serial));
        }
    }
    let ended = registry.lock().processes.remove(&number);
    mailbox.post(EngineMessage::ProcessEnded { views: ended.into_iter().flat_map(|process| process.views).collect() });
}
