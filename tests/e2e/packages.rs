use std::path::Path;
use std::process::Command;

use hermes_tests::*;

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_archive_and_the_deb_work_away_from_the_checkout() {
    let env = TestEnv::default();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/dist");
    let made = printed(Command::new(script).arg(&env.files).env("HERMES_PROGRAM", binary()));
    let page = env.site.page("<button onclick=\"report('pressed')\">Go</button>");
    for (package, round) in made.lines().zip(1..) {
        let root = env.dir.join(format!("unpacked-{round}"));
        std::fs::create_dir(&root).unwrap();
        let prefix = if package.ends_with(".deb") {
            assert_has(&printed(Command::new("dpkg-deb").args(["--field", package])), &["libegl1", "libc6 (>="]);
            printed(Command::new("dpkg-deb").args(["--extract", package]).arg(&root));
            root.join("usr")
        } else {
            printed(Command::new("tar").args(["--strip-components=1", "-xf", package, "-C"]).arg(&root));
            root
        };
        let run = |words: &[&str]| printed(env.program(prefix.join("bin/hermes-browser")).args(words));
        assert_has(&run(&["open", &page]), &["button \"Go\""]);
        run(&["click", "Go"]);
        run(&["stop"]);
        assert_eq!(env.site.reports().len(), round);
        for file in [
            "applications/hermes-browser.desktop",
            "icons/hicolor/128x128/apps/hermes-browser.png",
            "doc/hermes-browser/patches/LICENSE",
            "doc/hermes-browser/patches/001-svg-styles.patch",
        ] {
            assert!(prefix.join("share").join(file).is_file(), "{file}");
        }
    }
    assert!(!env.site.reports().is_empty());
}
