//! Joins the ES modules in `assets` into the classic scripts that the engine can run.

mod bundler;

use std::path::{Path, PathBuf};

const BUNDLES: [(&str, &str); 4] =
    [("realm", "realm/main.js"), ("natives", "realm/natives.js"), ("page", "page/main.js"), ("hooks", "hooks/main.js")];

fn main() {
    for folder in ["hooks", "page", "realm", "shims"] {
        println!("cargo::rerun-if-changed=../assets/{folder}");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for (name, entry) in BUNDLES {
        match bundler::bundle(&Path::new("../assets").join(entry)) {
            Ok(code) => std::fs::write(out.join(format!("{name}.js")), code).expect("OUT_DIR is writable"),
            Err(problem) => println!("cargo::error={problem}"),
        }
    }
}
