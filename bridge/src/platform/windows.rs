use std::io;
use std::net::SocketAddr;
use std::os::windows::process::CommandExt;

use hermes_agent::base::profile::Profile;
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use tokio::signal::windows::{CtrlC, ctrl_c};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

fn pipe_name(profile: &Profile) -> String {
    format!(r"\\.\pipe\hermes-browser-{}", super::profile_digest(profile))
}

/// A pipe's default access lets only its maker and administrators write to it.
pub(crate) struct ControlListener {
    name: String,
    next: NamedPipeServer,
}

impl ControlListener {
    pub fn bind(profile: &Profile) -> io::Result<Self> {
        let name = pipe_name(profile);
        Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&name)?, name })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        self.next.connect().await?;
        Ok(std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }
}

pub(crate) async fn connect_control(profile: &Profile) -> io::Result<NamedPipeClient> {
    ClientOptions::new().open(pipe_name(profile))
}

pub(crate) struct Signals(CtrlC);

impl Signals {
    pub fn watch() -> io::Result<Self> {
        ctrl_c().map(Self)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}

/// Keeps the process that `command` starts alive when the console of this one is closed.
pub(crate) fn detach(command: &mut std::process::Command) {
    // A child gets every inheritable handle, also those that it is given others in place of. It would hold the
    // caller's pipes open, and a caller that reads to their end would wait for the browser to stop.
    for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: this only clears a flag of a handle, and fails harmlessly if the process has no such stream.
        unsafe { SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

pub(crate) fn send_stdout_to_stderr() {
    // SAFETY: both calls only read and set this process's table of standard handles.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE)) };
}

pub(crate) fn raise_descriptor_limit() {}

pub(crate) fn is_peer_this_user(_peer: SocketAddr, _port: u16) -> Option<bool> {
    None
}

pub(crate) fn take_terminal() -> bool {
    true
}
