//! An instance is this program again, running only a relay and an engine, since a process can hold one
//! Servo. The seam crosses its stdin and stdout as lines of JSON, and it ends when its stdin does.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;

use anyhow::Context;
use futures_util::{SinkExt, StreamExt};
use hermes_agent::browser::Events;
use hermes_agent::engine::{Command, Event, Fault, Reply, Request, TabId, TabIds};
use hermes_agent::gate::{Spawn, Spawner};
use hermes_agent::page::PageScript;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::engine::{self, Lifelines};
use crate::platform;
use crate::relay::{Relay, RelayConfig};

pub const FLAG: &str = "--instance-process";

/// The first line that an instance reads.
#[derive(Clone, Deserialize, Serialize)]
pub struct Brief {
    pub relay: RelayConfig,
    pub page_script: PageScript,
    pub bridge_port: Option<u16>,
    /// The folder that its own goes in, and then that one.
    pub storage: PathBuf,
}

#[derive(Deserialize, Serialize)]
enum Report {
    Event(TabId, Event),
    Reply(u64, Result<Reply, Fault>),
    Failed(String),
}

pub fn spawner(brief: Brief) -> Spawner {
    // What the instances of a killed browser left.
    let _ = std::fs::remove_dir_all(&brief.storage);
    Box::new(move |spawn| {
        let running = attend(brief.clone(), spawn);
        Box::pin(async { running.await.unwrap_or_else(|error| format!("{error:#}")) })
    })
}

/// The browser's end. Dropping it closes the instance's stdin.
async fn attend(
    mut brief: Brief,
    Spawn { proxy, first_tab_id, mut requests, events }: Spawn,
) -> anyhow::Result<String> {
    std::fs::create_dir_all(&brief.storage).context("its folder cannot be made")?;
    let storage = tempfile::tempdir_in(&brief.storage).context("its folder cannot be made")?;
    (brief.storage, brief.relay.proxy) = (storage.path().to_owned(), proxy.or(brief.relay.proxy));
    let mut child = tokio::process::Command::new(std::env::current_exe()?)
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
        stdin.send(serde_json::to_string(&(brief, first_tab_id))?).await?;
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
                Ok(Report::Reply(number, reply)) => waiting
                    .lock()
                    .remove(&number)
                    .into_iter()
                    .zip([reply])
                    .for_each(|(responder, reply)| responder.answer(reply)),
                Ok(Report::Failed(cause)) => return cause,
                Err(error) => log::warn!("An instance sent something unreadable: {error}"),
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
    let (brief, first_tab_id): (Brief, u32) = serde_json::from_str(&lines.next().unwrap_or_default())
        .context("an instance is started by the browser, not by hand")?;
    let lifelines = Lifelines::open()?;
    let runtime = crate::host::runtime()?;
    let _inside = runtime.enter();

    let (mailbox, inbox) = engine::mailbox();
    let (seam, reporter) = (mailbox.as_engine(), report.clone());
    let events = Events::new(move |tab, event| {
        // An instance's cookies are not kept.
        if !matches!(event, Event::Cookies(_)) {
            reporter(Report::Event(tab, event));
        }
    });
    let relay = Relay::start(brief.relay, events.clone(), mailbox.on_cookie())?;
    brief.bridge_port.into_iter().for_each(|port| relay.keep_pages_from(port));
    let engine = engine::start(engine::Setup {
        inbox,
        mailbox,
        lifelines,
        relay,
        events,
        page_script: brief.page_script,
        tab_ids: TabIds::new(first_tab_id, 2),
        storage: brief.storage.clone(),
        headed: false,
    })?;
    runtime.block_on(engine.started())?;

    let failure = engine.failure();
    let watching = runtime.spawn(async {
        failure.await;
        platform::exit_now()
    });
    for line in lines {
        let (number, tab, command): (u64, TabId, Command) = serde_json::from_str(&line)?;
        let (reply, report) = (seam.relay(tab, command), report.clone());
        runtime.spawn(async move { report(Report::Reply(number, reply.await)) });
    }
    watching.abort();
    engine.stop();
    // The browser removes it too, but may have ended.
    let _ = std::fs::remove_dir_all(&brief.storage);
    platform::exit_now()
}
