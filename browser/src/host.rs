//! Puts a running browser together: the profile, the relay, the engine, the gate and its surfaces.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use hermes_agent::browser::{Browser, Config};
use hermes_agent::engine::TabIds;
use hermes_agent::gate::Gate;
use hermes_agent::page::PageScript;
use hermes_bridge::owner::{Launch, Owner};

use crate::engine::{self, Lifelines};
use crate::relay::{Relay, RelayConfig};

pub fn run(launch: Launch) -> ExitCode {
    let mut reporter = launch.reporter();
    match host(launch, &mut reporter) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => reporter.fail(&error),
    }
}

fn host(launch: Launch, reporter: &mut hermes_bridge::owner::Reporter) -> anyhow::Result<()> {
    let owner = Owner::claim(launch)?;
    // It sets a variable for the content processes, which is sound only while there is one thread.
    let lifelines = Lifelines::open().context("Cannot listen on the loopback interface")?;
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).thread_name("hermes").enable_all().build()?;
    let _inside = runtime.enter();

    let options = owner.options();
    let (mailbox, inbox) = engine::mailbox();
    let (page_script, tab_ids) = (PageScript::default(), TabIds::default());
    let config = Config {
        mode: options.mode,
        origins: options.origins.clone(),
        files: options.files.clone(),
        headed: false,
        page_script: page_script.clone(),
        tab_ids: tab_ids.clone(),
    };
    let browser = Browser::new(config, mailbox.as_engine());
    for notice in owner.notices() {
        browser.announce(notice.clone());
    }

    let storage = owner.profile().file("engine");
    let relay_config = RelayConfig {
        origins: options.origins.clone(),
        proxy: options.proxy.clone(),
        ca_file: options.ca_file.clone(),
        downloads: owner.profile().downloads(),
    };
    let relay = Relay::start(relay_config, browser.events())?;
    let engine = engine::start(engine::Setup {
        inbox,
        mailbox,
        lifelines,
        relay: Arc::clone(&relay),
        events: browser.events(),
        page_script,
        tab_ids,
        storage,
        headed: false,
    })?;

    let served = runtime.block_on(async {
        let surfaces = owner.open_surfaces(Gate::new(browser.clone()), |notice| browser.announce(notice)).await?;
        if let Some(port) = surfaces.http_port() {
            relay.keep_pages_from(port);
        }
        engine.started().await?;
        surfaces.publish()?;
        reporter.ready();
        tokio::select! {
            () = surfaces.run() => Ok(()),
            () = engine.failed() => Err(anyhow::anyhow!("The engine has failed. Start the browser again.")),
        }
    });
    engine.stop();
    drop(owner);
    runtime.shutdown_background();
    served
}
