//! `hermes-browser [URL…]`, up to the point where a window is needed.

use std::time::Duration;

use anyhow::bail;
use hermes_agent::base::address;
use hermes_agent::base::text::nearest;
use url::Url;

use crate::control::Connection;
use crate::options::{Flags, ProfileChoice};
use crate::profile_lock;

/// How often to look for a browser that holds the profile but is still starting, or already ending.
const ATTEMPTS: usize = 250;
const RETRY: Duration = Duration::from_millis(20);

pub(super) fn address(text: &str) -> Result<Url, String> {
    let file =
        dunce::canonicalize(text).ok().filter(|path| path.is_file()).and_then(|path| Url::from_file_path(path).ok());
    file.or_else(|| address::typed(text)).ok_or_else(|| {
        let command = super::command();
        let guess = nearest(text, command.get_subcommands().map(clap::Command::get_name)).unwrap_or_default();
        format!("it is no address, file or command. Did you mean '{guess}'?")
    })
}

/// Gives the URLs to the browser that already has the profile, to show in its window. `false` if there is none.
pub(super) fn hand_over(flags: &Flags, urls: &[Url]) -> anyhow::Result<bool> {
    let ProfileChoice::Persistent(profile) = flags.profile_choice()? else { return Ok(false) };
    for _ in 0..ATTEMPTS {
        if profile_lock::try_lock(&profile)?.is_some() {
            break;
        }
        if flags.mode.is_some()
            || !flags.allow_origin.is_empty()
            || !flags.files.is_empty()
            || flags.proxy.is_some()
            || flags.ca_file.is_some()
            || flags.remote_debugging_port.is_some()
        {
            bail!(
                "A browser is already running on this profile, and these flags hold only from a browser's start. End \
                 it with `hermes-browser stop`, or choose another --profile."
            );
        }
        if super::block_on(Connection::show(&profile, urls.to_vec()))? {
            return Ok(true);
        }
        std::thread::sleep(RETRY);
    }
    Ok(false)
}
