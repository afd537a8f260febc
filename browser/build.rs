//! Sets `cfg(servo_patched)`, under which the functions that the patches add to Servo's API exist.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(servo_patched)");
    println!("cargo::rerun-if-env-changed=HERMES_SERVO_PATCHED");
    if std::env::var_os("HERMES_SERVO_PATCHED").is_some() {
        println!("cargo::rustc-cfg=servo_patched");
    }
}
