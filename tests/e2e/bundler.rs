//! The build script's bundler, which has no test binary of its own.

#[path = "../../agent/build/bundler.rs"]
mod subject;

fn bundle(main: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.js"), "/**\n * Two.\n */\nexport const two = 2;\n").unwrap();
    std::fs::write(folder.path().join("main.js"), main).unwrap();
    subject::bundle(&folder.path().join("main.js"))
}

#[test]
fn a_bundle_runs_as_its_modules_would() {
    let code = bundle("import {\n  two,\n} from \"./a.js\";\n// A note.\nconsole.log(two\n  * 3);\n").unwrap();
    let printed =
        std::process::Command::new("node").args(["-e", &format!("(() => {{ {code} }})()")]).output().unwrap().stdout;
    assert_eq!(printed, b"6\n");
    hermes_tests::assert_lacks(&code, &["Two.", "A note."]);
}

#[test]
fn what_the_bundler_could_get_wrong_fails_the_build() {
    for (source, saying) in [
        ("import { two as pair } from \"./a.js\";", "does not know"),
        ("import all from \"./a.js\";", "does not know"),
        ("import * as all from \"./a.js\";", "does not know"),
        ("const later = import(\"./a.js\");", "does not know"),
        ("export let count = 0;", "does not know"),
        ("export { two };", "does not know"),
        ("export default 1;", "does not know"),
        ("export const { a } = b;", "does not know"),
        ("const text = `\n// kept\n`;", "template string"),
        ("import { three } from \"./a.js\";", "does not export three"),
        ("import \"./main.js\";", "imports itself"),
    ] {
        hermes_tests::assert_has(&bundle(source).unwrap_err(), &["main.js", saying]);
    }
}
