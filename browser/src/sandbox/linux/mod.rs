//! Landlock for files, and seccomp for everything else. A kernel that lacks one runs with the other.

mod files;
mod probe;
mod syscalls;

use anyhow::Context;
use ipc_channel::ipc::{IpcOneShotServer, IpcSender};
pub use probe::probe;

/// What confines content processes on this machine, or what is missing.
pub fn describe() -> Result<String, String> {
    match (files::is_supported(), syscalls::is_supported()) {
        (true, true) => Ok("Landlock and seccomp".to_owned()),
        (false, true) => {
            Err("this kernel has no Landlock, so a page that exploits the engine can read your files".into())
        }
        (_, false) => Err("this kernel has no seccomp, so a page that exploits the engine has your rights".into()),
    }
}

/// Confines this process, which must have one thread, to the descriptors that it has open.
pub fn confine() -> anyhow::Result<()> {
    files::restrict_thread()?;
    syscalls::restrict_process()
}

/// Confines this content process, which must have one thread. Gives the token to start Servo with.
///
/// Servo connects to the browser by the token, and then runs pages without calling us again. So it is given
/// a token of ours, and its request is passed on to the browser only once connecting has been forbidden.
pub fn enter(token: String) -> anyhow::Result<String> {
    let browser = IpcSender::<IpcSender<()>>::connect(token).context("Cannot reach the browser")?;
    let (server, own_token) = IpcOneShotServer::<IpcSender<()>>::new()?;
    std::thread::spawn(move || {
        let relay = || {
            // Accepting deletes the socket's folder, so this thread gives up files only afterwards.
            let (_, servo) = server.accept()?;
            confine()?;
            anyhow::Ok(browser.send(servo)?)
        };
        if let Err(error) = relay() {
            eprintln!("hermes-browser: a content process could not be confined: {error:#}");
            crate::platform::exit_now();
        }
    });
    files::restrict_thread()?;
    Ok(own_token)
}
