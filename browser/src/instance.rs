//! An instance is this program again, running only a proxy and an engine, since a process can hold one
//! Servo. The engine protocol crosses its stdin and stdout as lines of JSON, and it ends when its stdin does.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;

use anyhow::Context;
use futures_util::{SinkExt, StreamExt};
use hermes_agent::base::ids::{TabId, TabIds};
use hermes_agent::engine::{Command, EngineError, Event, EventSink, PageScript, Reply, Request};
use hermes_agent::tabs::{Spawn, Spawner};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::engine::{self, ProcessWatchdog};
use crate::platform;
use crate::proxy::{Proxy, ProxyConfig};

pub const FLAG: &str = "--instance-process";

/// The first line that an instance reads.
#[derive(Clone, Deserialize, Serialize)]
pub struct InstanceConfig {
    pub proxy: ProxyConfig,
    pub page_script: PageScript,
    pub own_ports: Vec<u16>,
    pub page_memory_mb: u64,
    /// The folder that its own goes in, and then that one.
    pub storage: PathBuf,
}

#[derive(Deserialize, Serialize)]
enum Report {
    Event(TabId, Event),
    Reply(u64, Result<Reply, EngineError>),
    Failed(String),
}

pub fn spawner(config: InstanceConfig) -> Spawner {
    // What the instances of a killed browser left.
    let _ = std::fs::remove_dir_all(&config.storage);
    Box::new(move |spawn| {
        let running = supervise_child(config.clone(), spawn);
        Box::pin(async { running.await.unwrap_or_else(|error| format!("{error:#}")) })
    })
}

/// The browser's end. Dropping it closes the instance's stdin.
async fn supervise_child(
    mut config: InstanceConfig,
    Spawn { proxy: upstream, first_tab_id, mut requests, events }: Spawn,
) -> anyhow::Result<String> {
    std::fs::create_dir_all(&config.storage).context("its folder cannot be made")?;
    let storage = tempfile::tempdir_in(&config.storage).context("its folder cannot be made")?;
    config.storage = storage.path().to_owned();
    config.proxy.upstream = upstream.or(config.proxy.upstream);
    let mut child = tokio::process::Command::new(platform::own_program()?)
        .arg(FLAG)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("its process cannot be started")?;
    let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("both are piped")?;
    // Its folder stays until it has ended, since Servo panics if that is gone as it stops.
    let storage = storage.keep();
    tokio::spawn(async move { child.wait().await.and_then(|_| std::fs::remove_dir_all(storage)) });
    let (mut stdin, mut reports) =
        (FramedWrite::new(stdin, LinesCodec::new()), FramedRead::new(stdout, LinesCodec::new()));

    let waiting = Mutex::new(HashMap::new());
    let sending = async {
        stdin.send(serde_json::to_string(&(config, first_tab_id))?).await?;
        for number in 0u64.. {
            let Some(Request { tab, command, responder }) = requests.recv().await else { break };
            let is_awaited = !responder.is_abandoned();
            waiting.lock().extend(is_awaited.then_some((number, responder)));
            stdin.send(serde_json::to_string(&(number, tab, command))?).await?;
        }
        anyhow::Ok(())
    };
    let receiving = async {
        while let Some(Ok(line)) = reports.next().await {
            match serde_json::from_str(&line) {
                Ok(Report::Event(tab, event)) => events.emit(tab, event),
                Ok(Report::Reply(number, reply)) => {
                    if let Some(responder) = waiting.lock().remove(&number) {
                        responder.answer(reply);
                    }
                }
                Ok(Report::Failed(cause)) => return cause,
                Err(error) => tracing::warn!("An instance sent something unreadable: {error}"),
            }
        }
        "its process ended".to_owned()
    };
    tokio::pin!(receiving);
    tokio::select! {
        cause = &mut receiving => Ok(cause),
        // A write fails only once the process has gone, and what it said last tells why.
        _ = sending => Ok(receiving.await),
    }
}

/// The instance's end.
pub fn run() -> ExitCode {
    platform::ignore_interrupts();
    // Servo prints now and then, and its content processes inherit stdout.
    let Ok(stdout) = platform::take_stdout() else { return ExitCode::FAILURE };
    let stdout = Mutex::new(stdout);
    let report = Arc::new(move |report: Report| {
        // If the browser has gone, stdin ends too.
        let _ = serde_json::to_string(&report).map(|line| stdout.lock().write_all((line + "\n").as_bytes()));
    });
    match serve(report.clone()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(Report::Failed(format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn serve(report: Arc<dyn Fn(Report) + Send + Sync>) -> anyhow::Result<()> {
    let mut lines = std::io::stdin().lock().lines().map_while(Result::ok);
    let (config, first_tab_id): (InstanceConfig, u32) = serde_json::from_str(&lines.next().unwrap_or_default())
        .context("an instance is started by the browser, not by hand")?;
    let watchdog = ProcessWatchdog::open(&config.page_script, config.page_memory_mb)?;
    crate::logging::start();
    let runtime = crate::runtime::build()?;
    let _inside = runtime.enter();

    let (mailbox, inbox) = engine::mailbox();
    let (handle, reporter) = (mailbox.as_engine(), report.clone());
    let events = EventSink::new(move |tab, event| {
        // An instance's cookies are not kept.
        if !matches!(event, Event::Cookies(_)) {
            reporter(Report::Event(tab, event));
        }
    });
    let proxy = Proxy::start(config.proxy, events.clone(), mailbox.on_cookie())?;
    for port in config.own_ports {
        proxy.block_local_port(port);
    }
    let engine = engine::start(engine::Setup {
        inbox,
        mailbox,
        watchdog,
        proxy,
        events,
        page_script: config.page_script,
        tab_ids: TabIds::new(first_tab_id, 2),
        storage: config.storage.clone(),
        has_window: Arc::default(),
    })?;
    runtime.block_on(engine.started())?;

    let failure = engine.failure();
    let watching = runtime.spawn(async {
        failure.await;
        platform::exit_now()
    });
    for line in lines {
        let (number, tab, command): (u64, TabId, Command) = serde_json::from_str(&line)?;
        let (reply, report) = (handle.forward(tab, command), report.clone());
        runtime.spawn(async move { report(Report::Reply(number, reply.await)) });
    }
    watching.abort();
    engine.stop();
    // The browser removes it too, but may have ended.
    let _ = std::fs::remove_dir_all(&config.storage);
    platform::exit_now()
}
