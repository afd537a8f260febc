use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use hermes_agent::base::profile::Profile;
use hermes_agent::base::stored;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// The shortest limit among the systems on a socket's path.
const MAX_SOCKET_PATH: usize = 100;

fn socket_path(profile: &Profile) -> io::Result<PathBuf> {
    let path = profile.file("control.sock");
    if path.as_os_str().len() <= MAX_SOCKET_PATH {
        return Ok(path);
    }
    // Not TMPDIR, which a client and the browser may not share.
    let dir = PathBuf::from(format!("/tmp/hermes-browser-{}", geteuid().as_raw()));
    stored::create_private_dir(&dir)?;
    if dir.symlink_metadata()?.uid() != geteuid().as_raw() {
        return Err(io::Error::other(format!("{} belongs to another user", dir.display())));
    }
    Ok(dir.join(super::profile_digest(profile)))
}

fn is_this_user(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == geteuid().as_raw())
}

pub(crate) struct ControlListener {
    listener: UnixListener,
    path: PathBuf,
}

impl ControlListener {
    /// Only for the profile's owner, since it replaces whatever a killed one left.
    pub fn bind(profile: &Profile) -> io::Result<Self> {
        let path = socket_path(profile)?;
        let _ = std::fs::remove_file(&path);
        let listener = UnixListener::bind(&path)?;
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600))?;
        Ok(Self { listener, path })
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        let (stream, _) = self.listener.accept().await?;
        if is_this_user(&stream) { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }
}

impl Drop for ControlListener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

pub(crate) async fn connect_control(profile: &Profile) -> io::Result<UnixStream> {
    let stream = UnixStream::connect(socket_path(profile)?).await?;
    if is_this_user(&stream) { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

pub(crate) struct Signals([Signal; 3]);

impl Signals {
    pub fn watch() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?, signal(SignalKind::hangup())?]))
    }

    pub async fn next(&mut self) {
        futures_util::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

/// Keeps the process that `command` starts alive when the terminal or the group of this one is ended.
pub(crate) fn detach(command: &mut std::process::Command) {
    // SAFETY: `setsid` is a bare system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

pub(crate) fn send_stdout_to_stderr() {
    // With no stderr either, there is nowhere better for it to go.
    let _ = rustix::stdio::dup2_stdout(io::stderr());
}

/// Drops what has been typed ahead. `false` for a background job, which reading the terminal would stop.
pub(crate) fn take_terminal() -> bool {
    use rustix::termios::{QueueSelector, tcflush, tcgetpgrp};
    tcgetpgrp(io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
        && tcflush(io::stdin(), QueueSelector::IFlush).is_ok()
}

/// Every tab takes dozens of descriptors, and the usual soft limit is 1,024.
pub(crate) fn raise_descriptor_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    // macOS refuses more than 10,240 whatever its hard limit says.
    for wanted in [65_536, 10_240].map(|wanted| maximum.map_or(wanted, |maximum| maximum.min(wanted))) {
        if current.is_none_or(|current| current >= wanted)
            || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok()
        {
            return;
        }
    }
}

/// Whether the process at `peer`, connected to our `port`, runs as this user. `None` if that cannot be told.
pub(crate) fn is_peer_this_user(peer: SocketAddr, port: u16) -> Option<bool> {
    let SocketAddr::V4(peer) = peer else { return None };
    let address = |ip: std::net::Ipv4Addr, port: u16| format!("{:08X}:{port:04X}", u32::from_ne_bytes(ip.octets()));
    let (theirs, ours) = (address(*peer.ip(), peer.port()), address(std::net::Ipv4Addr::LOCALHOST, port));
    // A client with a dual-stack socket is listed among the IPv6 ones, its address at the end.
    let tables: String =
        ["/proc/net/tcp", "/proc/net/tcp6"].iter().filter_map(|table| std::fs::read_to_string(table).ok()).collect();
    let owner = tables.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        // A socket that is closing belongs to nobody, and is listed as root's.
        [_, local, remote, "01", _, _, _, user, ..] if local.ends_with(&theirs) && remote.ends_with(&ours) => {
            user.parse::<u32>().ok()
        }
        _ => None,
    });
    owner.map(|owner| owner == geteuid().as_raw())
}
