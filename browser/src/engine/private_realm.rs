//! Puts the page script in the global that Servo keeps for its debugger, which no page can reach.

use std::cell::UnsafeCell;
use std::path::PathBuf;

use hermes_agent::engine::PageScript;
use servo::resources::_inventory::{self as inventory, ErasedNode, Node};
use servo::resources::{Resource, ResourceReader, ResourceReaderMethods};

/// Servo's own resources, but for the debugger's script.
struct Resources {
    defaults: ResourceReader,
    script: PageScript,
}

impl ResourceReaderMethods for Resources {
    fn read(&self, resource: Resource) -> Vec<u8> {
        let runs_pages = || std::thread::current().name().is_some_and(|name| name.starts_with("Script#"));
        match resource {
            Resource::DebuggerJS if runs_pages() => self.script.realm_source().into_bytes(),
            Resource::DebuggerJS => Vec::new(),
            other => self.defaults.read(other),
        }
    }

    fn sandbox_access_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn sandbox_access_files_dirs(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// To be called in a content process, before Servo starts and sets up its log.
///
/// Servo takes the reader that was registered last. Its macro registers one before `main`, in an order that is the
/// linker's, so this one is registered by hand.
pub fn install(script: PageScript) {
    let defaults = *inventory::iter::<ResourceReader>.into_iter().next().expect("Servo has its resources built in");
    let reader: ResourceReader = Box::leak(Box::new(Resources { defaults, script }));
    let reader: &'static ResourceReader = Box::leak(Box::new(reader));
    let node = Box::leak(Box::new(Node { value: reader, next: UnsafeCell::new(None) }));
    // SAFETY: the node holds this reader and is in no list yet, as in the macro's own code.
    unsafe { reader.submit(node) };
    // Servo makes its choice at the first read, and would log that there are two readers.
    servo::resources::sandbox_access_files();
}
