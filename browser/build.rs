//! Sets `cfg(servo_patched)`, under which the functions that the patches add to Servo's API exist, and how the program
//! is linked.

use std::process::Command;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(servo_patched)");
    println!("cargo::rerun-if-env-changed=HERMES_SERVO_PATCHED");
    if std::env::var_os("HERMES_SERVO_PATCHED").is_some() {
        println!("cargo::rustc-cfg=servo_patched");
    }
    // Each process reads the table of relocations as it starts. Packed, it has 8 MB less.
    if std::env::var("HOST") == std::env::var("TARGET") && glibc_version().is_some_and(|version| version >= (2, 36)) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut parts = printed.trim().strip_prefix("glibc ")?.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}
