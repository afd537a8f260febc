//! What the surfaces need from each operating system.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// A short name that stands for a profile where its path cannot.
fn profile_digest(profile: &hermes_agent::base::profile::Profile) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(profile.dir().as_os_str().as_encoded_bytes())[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
