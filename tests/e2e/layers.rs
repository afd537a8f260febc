//! The order of the project's layers, as docs/architecture.md gives it. Each may import only those before it.

use std::path::{Path, PathBuf};

use regex::Regex;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let nested = paths.flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    nested.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// The file or folder directly under `root` that `path` is in.
fn layer_of(root: &Path, path: &Path) -> Option<String> {
    let first = path.strip_prefix(root).ok()?.iter().next()?;
    Some(Path::new(first).file_stem()?.to_str()?.to_owned())
}

#[track_caller]
fn assert_order(order: &str, file: &Path, importer: &str, imported: &str) {
    let place = |layer: &str| order.split_whitespace().position(|known| known == layer);
    assert!(place(importer).is_some(), "{importer} has no place in the order");
    assert!(place(imported) <= place(importer), "{} imports {imported}, a higher layer", file.display());
}

/// `prefix` is the path by which the layers name one another.
fn assert_rust_layers(root: &str, prefix: &str, order: &str) {
    let root = project(root);
    for file in files_under(&root, "rs") {
        let layer = layer_of(&root, &file).unwrap();
        if ["lib", "main", "mod"].contains(&layer.as_str()) {
            continue;
        }
        let depth = file.strip_prefix(&root).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
        let to_root = "super::".repeat(depth);
        let paths = Regex::new(&format!(r"(?:\b{prefix}::|[ (]{to_root})(\w+|\{{[^}}]*\}})")).unwrap();
        let source = std::fs::read_to_string(&file).unwrap();
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in paths.captures_iter(code) {
            for imported in path[1].split([' ', ',', '{', '}', '\n']) {
                assert_order(order, &file, &layer, imported);
            }
        }
    }
}

#[test]
fn the_agent_is_layered() {
    let order = "base policy engine vault redact storage rpc tabs page gate tools assistant import user fuzzing";
    assert_rust_layers("agent/src", "crate", order);
}

#[test]
fn the_bridge_is_layered() {
    let order = "platform caller approver lifetime options profile_lock terminal control mcp http listeners owner cli";
    assert_rust_layers("bridge/src", "crate", order);
}

#[test]
fn the_browser_and_its_window_are_layered() {
    let order = "platform environment logging runtime sandbox media pdf proxy engine checks instance ui host";
    assert_rust_layers("browser/src", "crate", order);
    let order = "composition language fonts theme widgets action context placement file_chooser event_loop agent_marks page_input \
                 page_hints time_picker page_view pickers dialogs consent banners unlock_bar address_bar find_bar \
                 instances screen_reader tab_strip toolbar bookmarks_bar bookmark_editor screens sidebar components \
                 perform chrome app refusal desktop tests";
    assert_rust_layers("browser/src/ui", "crate::ui", order);
}

#[test]
fn the_page_script_is_layered_and_shims_use_only_its_core() {
    let order = "realm core shims hooks a11y read locate input login document wait devtools rpc main";
    let [assets, page] = ["assets", "assets/page"].map(|root| project(root).canonicalize().unwrap());
    let layer = |path: &Path| {
        let path = path.canonicalize().unwrap();
        layer_of(&page, &path).or(layer_of(&assets, &path)).unwrap()
    };
    let imports = Regex::new(r#"(?:from|import) "(\.[^"]+)";"#).unwrap();
    for file in files_under(&project("assets"), "js") {
        for import in imports.captures_iter(&std::fs::read_to_string(&file).unwrap()) {
            let (importer, imported) = (layer(&file), layer(&file.with_file_name(&import[1])));
            assert_order(order, &file, &importer, &imported);
            let is_in_pages_realm = |layer: &str| ["hooks", "shims"].contains(&layer);
            assert!(is_in_pages_realm(&importer) || !is_in_pages_realm(&imported), "{}", file.display());
        }
    }
}
