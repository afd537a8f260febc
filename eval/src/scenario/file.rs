//! Reads scenario files. A mistake in one is reported before anything is installed or started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::check::Check;
use super::step::Step;
use crate::app::App;
use crate::site::Pages;
use crate::variables::Variables;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub about: String,
    /// An application's folder, relative to the file.
    app: Option<PathBuf>,
    /// The scenario is run once with each set of variables, whose `name` tells the runs apart.
    #[serde(default)]
    each: Vec<BTreeMap<String, String>>,
    #[serde(default)]
    pub pages: Pages,
    /// Texts by file name, put in `{{files}}` for uploading.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub settings: String,
    #[serde(default = "default_mode")]
    pub mode: String,
    #[serde(default)]
    pub setup: Vec<Step>,
    pub task: Option<String>,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub checks: Vec<Check>,
}

fn default_mode() -> String {
    "agent".to_owned()
}

/// One run of a scenario.
pub struct Case {
    pub name: String,
    pub scenario: Scenario,
    pub app: Option<App>,
    pub variables: Variables,
}

pub fn load(paths: &[PathBuf]) -> anyhow::Result<Vec<Case>> {
    let mut cases = Vec::new();
    for path in paths {
        if path.is_dir() {
            let mut inner =
                std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
            inner.retain(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "json"));
            inner.sort_by_key(|path| (!path.is_dir(), path.clone()));
            cases.extend(load(&inner)?);
        } else {
            cases.extend(cases_in(path).with_context(|| format!("Cannot use {}", path.display()))?);
        }
    }
    Ok(cases)
}

fn cases_in(path: &Path) -> anyhow::Result<Vec<Case>> {
    let text = std::fs::read_to_string(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let case = |variables: BTreeMap<String, String>| {
        let scenario = parse(&text)?;
        let app = scenario.app.as_ref().map(|folder| App::load(&path.with_file_name(folder))).transpose()?;
        let name = variables.get("name").map_or_else(|| stem.to_string(), |name| format!("{stem} {name}"));
        Ok(Case { name, scenario, app, variables: Variables(variables) })
    };
    let each = parse(&text)?.each;
    if each.is_empty() { vec![BTreeMap::new()] } else { each }.into_iter().map(case).collect()
}

fn parse(text: &str) -> anyhow::Result<Scenario> {
    let scenario: Scenario = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    ensure!(
        !scenario.checks.is_empty() || scenario.steps.iter().any(Step::expects_something),
        "It has no check and no step with an expectation, so it could not fail."
    );
    ensure!(scenario.task.is_none() || !scenario.checks.is_empty(), "A task needs checks, to judge the agent by.");
    ensure!(scenario.each.iter().all(|set| set.contains_key("name")), "Every set in \"each\" needs a \"name\".");
    Ok(scenario)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_applications_are_driven_without_scripts_and_judged_by_their_own_data() {
        let cases = load(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios")]).unwrap();
        let applications: Vec<_> = cases.iter().filter(|case| case.app.is_some()).collect();
        assert!(!applications.is_empty());
        for Case { name, scenario, .. } in applications {
            let scripts = |step: &Step| ["browser_eval", "browser_inject", "browser_cdp"].contains(&&*step.tool);
            assert!(!scenario.setup.iter().chain(&scenario.steps).any(scripts), "{name}");
            assert!(!scenario.checks.is_empty(), "{name}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, complaint) in [
            (r#"{"about": "", "steps": [{"tool": "browser_read"}]}"#, "could not fail"),
            (r#"{"about": "", "steps": [{"tool": "browser_read", "show": ["a"]}]}"#, "unknown field `show`"),
            (r#"{"about": "", "task": "t", "steps": [{"tool": "browser_read", "shows": ["a"]}]}"#, "needs checks"),
        ] {
            assert!(parse(text).err().unwrap().to_string().contains(complaint), "{text}");
        }
    }
}
