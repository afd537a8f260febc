use std::io::{self, PipeWriter};

use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

/// Sends everything that this process prints into `pipe`.
pub fn redirect_stdout(pipe: PipeWriter) -> io::Result<()> {
    Ok(rustix::stdio::dup2_stdout(pipe)?)
}

/// Ends the process without running exit handlers, which a spinning script thread would trip over.
pub fn exit_now() -> ! {
    // SAFETY: `_exit` takes no pointer and does not return.
    unsafe { libc::_exit(0) }
}

/// Leaves Ctrl+C, which a terminal sends to the whole group, to the browser, which ends its content processes in order.
pub fn ignore_interrupts() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
}

pub const GRAPHICS_LIBRARY: &str = "libEGL";

/// Whether the system's EGL can be loaded. Without it surfman panics rather than fails.
pub fn has_graphics_library() -> bool {
    // SAFETY: the name is a C string, and the engine would load the same library next.
    cfg!(target_os = "macos") || !unsafe { libc::dlopen(c"libEGL.so.1".as_ptr(), libc::RTLD_LAZY) }.is_null()
}

/// Gives the process's stdout to the caller alone. Whatever else is printed goes to stderr.
pub fn take_stdout() -> std::io::Result<std::fs::File> {
    let own = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(std::io::stderr())?;
    Ok(own.into())
}

pub fn release_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes the allocator's own locks, and touches no memory that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// On a bare X server, as in a kiosk or a container, no window manager gives a clicked window the keyboard.
#[cfg(target_os = "linux")]
pub fn take_keyboard(event_loop: &ActiveEventLoop, window: WindowId) {
    use winit::platform::x11::ActiveEventLoopExtX11;
    use x11rb::protocol::xproto::{ConnectionExt, InputFocus};

    let focus = || {
        let (server, _) = x11rb::connect(None)?;
        server.set_input_focus(InputFocus::PARENT, u32::try_from(u64::from(window))?, x11rb::CURRENT_TIME)?.check()?;
        anyhow::Ok(())
    };
    if let Some(Err(error)) = event_loop.is_x11().then(focus) {
        tracing::warn!("Cannot take the keyboard: {error}");
    }
}

#[cfg(not(target_os = "linux"))]
pub fn take_keyboard(_: &ActiveEventLoop, _: WindowId) {}

/// The bytes of memory that a process has to itself, where the system has `/proc`.
pub fn own_memory_of(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = |name: &str| status.split_once(name)?.1.split_whitespace().next()?.parse::<u64>().ok();
    Some((kilobytes("RssAnon:")? + kilobytes("VmSwap:").unwrap_or(0)) << 10)
}

/// Allocating more than this fails from now on.
pub fn limit_memory(bytes: u64) {
    let limit = rustix::process::Rlimit { current: Some(bytes), maximum: Some(bytes) };
    // It fails only if the limit is lower already.
    let _ = rustix::process::setrlimit(rustix::process::Resource::Data, limit);
}

/// Whether the environment names a display that answers. winit can be started only once, also if that fails.
pub fn has_display() -> bool {
    #[cfg(target_os = "linux")]
    return std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty() && name != "/dev/null")
        || x11rb::connect(None).is_ok();
    #[cfg(not(target_os = "linux"))]
    true
}
