//! `HERMES_LOG` switches on a log of each call and of what it waited for. It takes a filter such as `debug`.

use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

const VARIABLE: &str = "HERMES_LOG";

pub fn start() {
    let Ok(filter) = std::env::var(VARIABLE) else { return };
    // A bare level means this project's crates. Libraries would log whole requests, with their secrets.
    let filter = match filter.parse::<tracing::Level>() {
        Ok(level) => format!("hermes={level}"),
        Err(_) => filter,
    };
    let subscriber = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_span_events(FmtSpan::CLOSE)
        .with_target(false)
        .with_ansi(false)
        .with_writer(std::io::stderr)
        .finish();
    // Not `init`, which would also take the `log` crate's one logger. Servo needs that.
    let _ = tracing::subscriber::set_global_default(subscriber);
}
