//! Takes the secrets out of the environment, which every content process would inherit.

use std::collections::HashMap;

use hermes_agent::vault::Secret;

const SECRET_ENDINGS: [&str; 6] = ["_API_KEY", "_PASSPHRASE", "_PASSWORD", "_SECRET", "_SECRET_ACCESS_KEY", "_TOKEN"];

/// Must be called while the process has one thread.
pub fn take_secrets() -> HashMap<String, Secret> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    // The compositor's activation token only passes the focus on.
    let secrets = variables
        .filter(|(name, _)| SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.starts_with("XDG_"));
    let secrets: HashMap<_, _> = secrets.map(|(name, value)| (name, value.into())).collect();
    for name in secrets.keys() {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::remove_var(name) };
    }
    secrets
}
