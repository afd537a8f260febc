//! Shows a tool's result, or writes it to the file that was asked for.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use hermes_agent::gate::ToolOutput;
use serde_json::json;

/// Unlike `println!`, takes a reader that has had enough, such as `head`, in its stride.
pub(super) fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub(super) fn report(
    outcome: hermes_agent::Result<ToolOutput>,
    out: Option<PathBuf>,
    as_json: bool,
) -> anyhow::Result<ExitCode> {
    let mut output = match outcome {
        Ok(output) => output,
        Err(error) => {
            if as_json {
                print(&json!({"ok": false, "code": error.code, "error": error.text()}).to_string());
            }
            eprintln!("{error}");
            return Ok(ExitCode::FAILURE);
        }
    };
    let must_save_image = output.image().is_some() && !as_json;
    let out = out.or_else(|| must_save_image.then(unused_picture_name));
    if let Some((path, bytes)) = out.and_then(|path| Some((path, output.take_body()?))) {
        std::fs::write(&path, &bytes).with_context(|| format!("Cannot write {}", path.display()))?;
        output = output.with_meta("path", path.to_string_lossy()).with_meta("bytes", bytes.len());
    }
    print(&match (as_json, std::io::stdout().is_terminal()) {
        (true, _) => output.into_result_object().to_string(),
        (false, true) => output.to_terminal_text(),
        // What reads a pipe may well be a model.
        (false, false) => output.to_fenced_text(),
    });
    Ok(ExitCode::SUCCESS)
}

fn unused_picture_name() -> PathBuf {
    (1..)
        .map(|number| PathBuf::from(format!("screenshot-{number}.png")))
        .find(|path| !path.exists())
        .unwrap_or_default()
}
