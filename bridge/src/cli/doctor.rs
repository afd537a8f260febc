//! `hermes-browser doctor`.

use std::process::ExitCode;

use hermes_agent::base::profile::Profile;
use hermes_agent::storage::Settings;
use hermes_agent::vault::{PASSPHRASE_VARIABLE, Vault};
use serde_json::Value;

use super::printing::print;
use crate::listeners::BRIDGE_FILE;
use crate::options::{Flags, ProfileChoice};
use crate::profile_lock;

pub struct Check {
    pub subject: &'static str,
    /// What was found, or what is missing and how to get it.
    pub outcome: Result<String, String>,
    /// Whether the browser cannot run without it.
    pub is_essential: bool,
}

pub(super) fn run(flags: &Flags, mut checks: Vec<Check>) -> ExitCode {
    let essential = |subject, outcome: anyhow::Result<String>| Check {
        subject,
        outcome: outcome.map_err(|error| format!("{error:#}")),
        is_essential: true,
    };
    match flags.profile_choice() {
        Ok(ProfileChoice::Persistent(profile)) => {
            checks.push(essential("profile", Ok(profile.dir().display().to_string())));
            checks.push(essential(
                "settings",
                Settings::problem(&profile)
                    .map_or(Ok("readable".to_owned()), |problem| Err(anyhow::Error::msg(problem))),
            ));
            let vault = Vault::new(&profile, std::env::var(PASSPHRASE_VARIABLE).ok().map(Into::into));
            let outcome =
                vault.contents().map(|_| format!("opens with {}", vault.route())).map_err(|error| error.to_string());
            checks.push(Check { subject: "vault", outcome, is_essential: false });
            checks.push(essential("browser", running_browser(&profile)));
        }
        Ok(ProfileChoice::Temporary) => checks.push(essential("profile", Ok("temporary".to_owned()))),
        Err(error) => checks.push(essential("profile", Err(error))),
    }
    for Check { subject, outcome, is_essential } in &checks {
        let (mark, text) = match outcome {
            Ok(found) => ("ok", found),
            Err(advice) => (if *is_essential { "MISSING" } else { "note" }, advice),
        };
        print(&format!("{mark:8}{subject:11}{text}"));
    }
    if checks.iter().any(|check| check.is_essential && check.outcome.is_err()) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

fn running_browser(profile: &Profile) -> anyhow::Result<String> {
    if profile_lock::try_lock(profile)?.is_some() {
        return Ok("not running".to_owned());
    }
    let bridge =
        std::fs::read(profile.file(BRIDGE_FILE)).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    Ok(bridge.map_or("running, with no HTTP bridge".to_owned(), |bridge| {
        format!("running as process {}, on http://127.0.0.1:{}", bridge["pid"], bridge["port"])
    }))
}
