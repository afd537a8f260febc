//! Hermes Browser: the one binary, which is the browser, its command-line client, and each of its
//! content processes.

mod checks;
mod engine;
mod environment;
mod host;
mod instance;
mod logging;
mod media;
mod pdf;
mod platform;
mod proxy;
mod runtime;
mod sandbox;
mod ui;

use std::process::ExitCode;

use hermes_bridge::cli::{self, Startup};

fn main() -> ExitCode {
    // Servo starts each content process as this same program.
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next().as_ref().and_then(|first| first.to_str()) {
        Some("--content-process") => {
            engine::run_content_process(
                arguments.next().and_then(|token| token.into_string().ok()).unwrap_or_default(),
            );
            return ExitCode::SUCCESS;
        }
        Some(instance::FLAG) => return instance::run(),
        Some(media::FLAG) => return media::run(arguments.next().is_some()),
        Some(pdf::FLAG) => return pdf::run(),
        Some(sandbox::PROBE_FLAG) => return sandbox::probe(arguments.collect()),
        _ => {}
    }
    match cli::run(checks::run) {
        Startup::Finished(code) => code,
        Startup::Host(launch) => host::run(*launch),
        Startup::Refused(reason) => {
            eprintln!("hermes-browser: {reason}");
            ui::show_refusal(&reason);
            ExitCode::FAILURE
        }
    }
}
