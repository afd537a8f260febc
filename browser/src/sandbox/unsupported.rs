//! A system for which there is no sandbox.

use std::ffi::OsString;
use std::process::ExitCode;

pub fn describe() -> Result<String, String> {
    Err("there is none for this system, so a page that exploits the engine has your rights".to_owned())
}

pub fn enter(token: String) -> anyhow::Result<String> {
    Ok(token)
}

pub fn probe(_: Vec<OsString>) -> ExitCode {
    ExitCode::FAILURE
}

pub fn confine() -> anyhow::Result<()> {
    Ok(())
}
