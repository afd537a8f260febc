//! Prepares the environment, which every content process inherits.

use std::collections::HashMap;

use hermes_agent::base::secret::Secret;
use hermes_bridge::owner::DesktopVariables;

const RESERVED_PLACES: usize = 12;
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

/// Keeps libraries from printing errors where nothing is wrong. Must be called while the process has one thread.
pub fn silence_spurious_errors(headed: bool) {
    let is_unset = |name| std::env::var_os(name).is_none();
    // SAFETY: no other thread exists yet to read the environment.
    let set = |name, value| unsafe { std::env::set_var(name, value) };
    // Servo's hang monitor reports every shutdown.
    if is_unset("RUST_LOG") {
        set("RUST_LOG", "error,servo_background_hang_monitor=off");
    }
    // Wayland is tried before EGL without a display, and complains if it has nowhere to look. It needs none for a whole
    // path.
    if cfg!(target_os = "linux") && !headed && is_unset("XDG_RUNTIME_DIR") && is_unset("WAYLAND_DISPLAY") {
        set("WAYLAND_DISPLAY", "/dev/null");
    }
}

/// Holds places in the environment for [`adopt_desktop`]. Must be called while the process has one thread.
pub fn reserve_places() {
    for number in 0..RESERVED_PLACES {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var(reserved_name(number), "") };
    }
}

/// Takes over the display of the command that asks for the window. winit reads it from the environment alone.
pub fn adopt_desktop(variables: DesktopVariables) {
    for (number, (name, value)) in variables.into_iter().take(RESERVED_PLACES).enumerate() {
        // SAFETY: Rust's own readers take a lock. A C library could be hurt only by the list moving in memory, and it
        // does not grow here, since each new variable takes a reserved place.
        unsafe {
            match value {
                Some(value) if std::env::var_os(&name).is_some() => std::env::set_var(name, value),
                Some(value) => {
                    std::env::remove_var(reserved_name(number));
                    std::env::set_var(name, value);
                }
                None if name.ends_with("DISPLAY") && std::env::var_os(&name).is_some() => std::env::set_var(name, ""),
                None => {}
            }
        }
    }
}

fn reserved_name(number: usize) -> String {
    format!("HERMES_RESERVED_{number}")
}
