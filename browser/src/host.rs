//! Puts a running browser together: the profile, the proxy, the engine, the gate, its surfaces, and
//! the window if there is one.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, anyhow};
use hermes_agent::base::ids::TabIds;
use hermes_agent::base::secret::Secret;
use hermes_agent::base::text::random_hex;
use hermes_agent::engine::PageScript;
use hermes_agent::gate::Gate;
use hermes_agent::redact::Secrets;
use hermes_agent::tabs::{Browser, Config};
use hermes_agent::user::CookiePersister;
use hermes_agent::vault::{PASSPHRASE_VARIABLE, Vault};
use hermes_bridge::owner::{Launch, Listeners, Owner, Reporter, ShowRequest};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::engine::{self, EngineThread, ProcessWatchdog};
use crate::environment;
use crate::instance::{self, InstanceConfig};
use crate::proxy::{Proxy, ProxyConfig};
use crate::ui::Desktop;

pub fn run(launch: Launch) -> ExitCode {
    let (mut reporter, is_for_user) = (launch.reporter(), launch.is_for_user());
    match host(launch, &mut reporter) {
        // Exit handlers would free what Servo's and Mesa's threads may still be using, and abort.
        Ok(()) => crate::platform::exit_now(),
        Err(error) => {
            let code = reporter.fail(&error);
            if is_for_user {
                crate::ui::show_refusal(&format!("{error:#}"));
            }
            code
        }
    }
}

fn host(mut launch: Launch, reporter: &mut Reporter) -> anyhow::Result<()> {
    let urls = launch.window.take();
    let owner = Owner::claim(launch)?;
    // These change the environment of the content processes, which is sound only while there is one thread.
    let variables = environment::take_secrets();
    environment::silence_spurious_errors(urls.is_some());
    if urls.is_none() {
        environment::reserve_places();
    }
    crate::media::prepare(&owner.profile().file("media")).context("Cannot write to the profile")?;
    let page_script = PageScript::default();
    let watchdog = ProcessWatchdog::open(&page_script, owner.options().page_memory_mb)
        .context("Cannot listen on the loopback interface")?;
    crate::logging::start();
    let runtime = crate::runtime::build()?;
    let inside = runtime.enter();

    let (options, headed) = (owner.options(), urls.is_some());
    let (mailbox, inbox) = engine::mailbox();
    let tab_ids = TabIds::new(1, 1);
    let proxy_config = ProxyConfig {
        origins: options.origins.clone(),
        upstream: options.proxy.clone(),
        ca_file: options.ca_file.clone(),
        downloads: owner.users_profile().downloads(),
    };
    let config = Config {
        has_proxy: proxy_config.has_proxy(),
        mode: options.mode,
        origins: options.origins.clone(),
        files: options.files.clone(),
        headed,
        page_script: page_script.clone(),
        tab_ids: tab_ids.clone(),
    };
    let browser = Browser::new(config, mailbox.as_engine());
    for notice in owner.notices() {
        browser.announce(notice.clone());
    }

    // A temporary profile must leave no entry in the keychain.
    let passphrase =
        variables.get(PASSPHRASE_VARIABLE).cloned().or(owner.is_temporary().then(|| random_hex(16).into()));
    let secrets = Secrets::new(Vault::new(owner.profile(), passphrase));
    variables.iter().filter(|(name, _)| name.ends_with("_API_KEY")).for_each(|(_, key)| secrets.register(key.clone()));
    let gate = Gate::new(browser.clone(), owner.profile().clone(), secrets.clone(), hermes_agent::tools::registry())?;
    // The key is fetched or derived while the engine starts.
    runtime.spawn(async move { secrets.refresh().await });

    let proxy = Proxy::start(proxy_config.clone(), browser.events(), mailbox.on_cookie())?;
    let cookies = CookiePersister::start(&gate)?;
    let instances = InstanceConfig {
        proxy: proxy_config,
        page_script: page_script.clone(),
        own_ports: Vec::new(),
        page_memory_mb: options.page_memory_mb,
        storage: owner.profile().file("instances"),
    };
    let storage = owner.profile().file("engine");
    let has_window = Arc::new(AtomicBool::new(headed));
    let engine = engine::start(engine::Setup {
        inbox,
        mailbox,
        watchdog,
        proxy: proxy.clone(),
        events: browser.events(),
        page_script,
        tab_ids,
        storage,
        has_window: has_window.clone(),
    })?;

    let served = Running {
        runtime: &runtime,
        owner: &owner,
        browser,
        gate,
        variables,
        proxy,
        instances,
        engine: &engine,
        has_window,
    }
    .serve(urls, reporter);
    engine.stop();
    runtime.block_on(cookies.finish());
    drop((owner, inside));
    runtime.shutdown_background();
    served
}

struct Running<'a> {
    runtime: &'a Runtime,
    owner: &'a Owner,
    browser: Arc<Browser>,
    gate: Gate,
    variables: HashMap<String, Secret>,
    proxy: Arc<Proxy>,
    instances: InstanceConfig,
    engine: &'a EngineThread,
    has_window: Arc<AtomicBool>,
}

impl Running<'_> {
    fn serve(self, urls: Option<Vec<Url>>, reporter: &mut Reporter) -> anyhow::Result<()> {
        let Self { runtime, owner, browser, gate, variables, proxy, instances, engine, has_window } = self;
        let (show, requests) = mpsc::unbounded_channel();
        let mut desktop = Desktop::new(gate.clone(), variables, owner, requests);
        let window = urls.map(|urls| desktop.prepare(urls)).transpose()?;
        let opening = owner.open_listeners(gate.clone(), show, |notice| browser.announce(notice));
        let listeners = runtime.block_on(opening)?;
        let bridge = listeners.http_bridge();
        let own_ports = listeners.ports();
        own_ports.iter().for_each(|port| proxy.block_local_port(*port));
        gate.start_instances_with(instance::spawner(InstanceConfig { own_ports, ..instances }));
        runtime.block_on(engine.started())?;
        let ended = CancellationToken::new();
        let start_serving = || {
            listeners.publish()?;
            reporter.ready();
            let (serving, guard) = (until_ended(listeners, engine.failure()), ended.clone().drop_guard());
            anyhow::Ok(runtime.spawn(async move { (serving.await, guard).0 }))
        };
        let Some(window) = window else {
            let serving = start_serving()?;
            while let Some(request) = runtime.block_on(ended.run_until_cancelled(desktop.next_request())).flatten() {
                show_later_window(&mut desktop, request, bridge.clone(), &ended, &has_window);
            }
            return runtime.block_on(serving)?;
        };

        // Clients are let in only once the window is known to open.
        let mut serving = None;
        let shown = desktop.show(window, bridge, &ended, || start_serving().map(|task| serving = Some(task)));
        let served = serving.and_then(|serving| {
            serving.abort();
            runtime.block_on(serving).ok()
        });
        shown.and(served.unwrap_or(Ok(())))
    }
}

/// Gives a browser that began with no window one, until the user closes it. The browser then goes on.
fn show_later_window(
    desktop: &mut Desktop,
    ShowRequest { urls, desktop: variables, outcome, usage: _usage }: ShowRequest,
    bridge: Option<(u16, String)>,
    ended: &CancellationToken,
    has_window: &AtomicBool,
) {
    environment::adopt_desktop(variables);
    let mut outcome = Some(outcome);
    // The command that asked may have gone.
    let mut answer = |result| drop(outcome.take().map(|outcome| outcome.send(result)));
    let shown = desktop.prepare(urls).and_then(|window| {
        desktop.show(window.for_running_browser(), bridge, ended, || {
            has_window.store(true, Ordering::Relaxed);
            answer(Ok(()));
            Ok(())
        })
    });
    has_window.store(false, Ordering::Relaxed);
    answer(shown.map_err(|error| format!("{error:#}")));
}

async fn until_ended(listeners: Listeners, engine_failure: impl Future<Output = ()>) -> anyhow::Result<()> {
    tokio::select! {
        () = listeners.run() => Ok(()),
        () = engine_failure => Err(anyhow!("The engine has failed. Start the browser again.")),
    }
}
