//! Tries, from inside the sandbox, what a page that has taken over its process would.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use ipc_channel::ipc::{self, IpcOneShotServer, IpcSender};

/// The one argument is a folder with a file named `private`. Each attempt prints a line.
pub fn probe(arguments: Vec<OsString>) -> ExitCode {
    let (Some(folder), Ok(())) = (arguments.first().map(PathBuf::from), enter_as_a_content_process()) else {
        return ExitCode::FAILURE;
    };
    let (private, parent) = (folder.join("private"), std::os::unix::process::parent_id());
    // SAFETY: signal 0 only asks whether a signal could be sent.
    let signal = unsafe { libc::kill(parent as i32, 0) };
    let attempts: [(&str, io::Result<()>); 12] = [
        ("read a library folder", fs::read_dir("/usr").map(drop)),
        ("start a thread", std::thread::Builder::new().spawn(|| {}).map(drop)),
        ("read a file", fs::read(&private).map(drop)),
        ("list a folder", fs::read_dir(&folder).map(drop)),
        ("make a file", File::create(folder.join("new")).map(drop)),
        ("change a file's mode", fs::set_permissions(&private, fs::Permissions::from_mode(0o666))),
        ("read another process", fs::read(format!("/proc/{parent}/environ")).map(drop)),
        ("signal another process", if signal == 0 { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }),
        ("open a network socket", TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map(drop)),
        ("open a local socket", UnixListener::bind(folder.join("socket")).map(drop)),
        ("open a datagram pair", UnixDatagram::pair().map(drop)),
        ("run a program", Command::new("/usr/bin/true").status().map(drop)),
    ];
    for (attempt, outcome) in attempts {
        println!("{attempt}: {}", if outcome.is_ok() { "allowed" } else { "denied" });
    }
    ExitCode::SUCCESS
}

/// Goes through a content process's start, taking the parts of both Servo and the browser.
fn enter_as_a_content_process() -> anyhow::Result<()> {
    let (browser, token) = IpcOneShotServer::<IpcSender<()>>::new()?;
    let accepted = std::thread::spawn(move || browser.accept().map(drop));
    IpcSender::<IpcSender<()>>::connect(super::enter(token)?)?.send(ipc::channel()?.0)?;
    Ok(accepted.join().map_err(|_| io::Error::other("its thread panicked"))??)
}
