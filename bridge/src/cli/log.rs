//! `hermes-browser log`.

use hermes_agent::gate::AuditLog;

use super::printing::print;
use crate::options::Flags;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Arguments {
    /// How many of the latest calls; 0 for all that are kept
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    lines: usize,
    /// Only this client's
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let mut entries = AuditLog::read(&super::persistent_profile(&arguments.flags)?)?;
    entries.retain(|entry| arguments.client.as_ref().is_none_or(|client| entry.client == *client));
    if entries.is_empty() {
        eprintln!("No call has been logged.");
    }
    let older = if arguments.lines == 0 { 0 } else { entries.len().saturating_sub(arguments.lines) };
    for entry in &entries[older..] {
        print(&if arguments.json { serde_json::to_string(entry)? } else { entry.to_string() });
    }
    Ok(())
}
