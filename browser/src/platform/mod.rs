//! What the engine needs from each operating system.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// An upgrade may have replaced the file that this process runs, and a child must be the same program.
pub fn own_program() -> std::io::Result<std::path::PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if cfg!(target_os = "linux") && !path.exists() { "/proc/self/exe".into() } else { path })
}
