use std::io::{self, PipeWriter};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};

use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle};
use windows_sys::Win32::System::LibraryLoader::LoadLibraryA;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

/// Sends everything that this process prints into `pipe`.
pub fn redirect_stdout(pipe: PipeWriter) -> io::Result<()> {
    // SAFETY: the handle is given up, so it stays open for as long as the process runs.
    match unsafe { SetStdHandle(STD_OUTPUT_HANDLE, pipe.into_raw_handle()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Ends the process without running exit handlers, which a spinning script thread would trip over.
pub fn exit_now() -> ! {
    // SAFETY: the pseudo-handle of the current process is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

/// Leaves Ctrl+C, which a console sends to every process on it, to the browser.
pub fn ignore_interrupts() {
    // SAFETY: with no handler given, this only sets a flag.
    unsafe { SetConsoleCtrlHandler(None, 1) };
}

/// Servo's build makes ANGLE's two libraries, and they must be copied beside the program.
pub const GRAPHICS_LIBRARY: &str = "libEGL.dll, which belongs beside the program,";

/// Whether ANGLE can be loaded. Without it surfman panics rather than fails.
pub fn has_graphics_library() -> bool {
    // SAFETY: the name is a C string, and the engine would load the same library next.
    !unsafe { LoadLibraryA(c"libEGL.dll".as_ptr().cast()) }.is_null()
}

/// Gives the process's stdout to the caller alone. Whatever else is printed goes to stderr.
pub fn take_stdout() -> std::io::Result<std::fs::File> {
    let own = std::io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: stderr's handle lives as long as the process.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, std::io::stderr().as_raw_handle()) };
    Ok(own.into())
}

/// The system's heap does this by itself.
pub fn release_freed_memory() {}

/// The system gives a clicked window the keyboard.
pub fn take_keyboard(_: &winit::event_loop::ActiveEventLoop, _: winit::window::WindowId) {}

pub fn own_memory_of(_: u32) -> Option<u64> {
    None
}

pub fn limit_memory(_bytes: u64) {}

pub fn has_display() -> bool {
    true
}
