//! Joins the ES modules in `assets` into the one classic script that the engine can inject.

mod bundler;

use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=../assets/page");
    println!("cargo::rerun-if-changed=../assets/shims");
    match bundler::bundle(Path::new("../assets/page/main.js")) {
        Ok(code) => {
            let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
            std::fs::write(out.join("page.js"), code).expect("OUT_DIR is writable");
        }
        Err(problem) => println!("cargo::error={problem}"),
    }
}
