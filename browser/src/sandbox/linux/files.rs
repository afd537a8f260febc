//! The files that a content process may read. It may write to none.

use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

/// An older kernel enforces the part of this version that it knows.
const VERSION: ABI = ABI::V5;

const SYSTEM: [&str; 15] = [
    // Fonts, time zones and libraries.
    "/usr",
    "/lib",
    "/lib64",
    "/nix/store",
    "/run/host/fonts",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/var/cache/fontconfig",
    // The size of its own stack, and how many cores it has.
    "/proc/self",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/dev/null",
    "/dev/urandom",
    "/dev/zero",
];

pub fn is_supported() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).is_ok()
}

/// It holds for the threads that this one starts later, too.
pub fn restrict_thread() -> Result<(), RulesetError> {
    // The list of media plugins, which may be written only later.
    let plugins = std::env::var_os("GST_REGISTRY").and_then(|list| Some(PathBuf::from(list).parent()?.to_owned()));
    let readable = SYSTEM.map(PathBuf::from).into_iter().chain(user_fonts()).chain(plugins);
    Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile | AccessFs::ReadDir))?
        .restrict_self()
        .map(drop)
}

/// Where fontconfig looks unless it is told otherwise.
fn user_fonts() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let own_data = std::env::var_os("XDG_DATA_HOME").map_or_else(|| home.join(".local/share"), PathBuf::from);
    let shared_data = std::env::var_os("XDG_DATA_DIRS").unwrap_or_default();
    let data = std::env::split_paths(&shared_data).chain([own_data]);
    data.map(|folder| folder.join("fonts")).chain([home.join(".fonts")]).filter(|folder| folder.is_absolute()).collect()
}
