//! `hermes-browser import`: cookies, bookmarks and history from another browser.

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hermes_agent::base::text::printable;
use hermes_agent::import::{FoundProfile, ImportRequest, Part, find_profiles};

use super::printing::print;
use crate::control::{Connection, Connector};
use crate::lifetime::Lifetime;
use crate::options::Flags;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Arguments {
    /// firefox, chromium, chrome, edge, brave, or a profile's folder. Without it, the profiles are listed
    #[arg(value_name = "BROWSER")]
    source: Option<String>,
    /// Import only these, separated by commas
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = part_parser())]
    only: Vec<Part>,
    #[command(flatten)]
    flags: Flags,
}

fn part_parser() -> impl TypedValueParser<Value = Part> {
    PossibleValuesParser::new(["cookies", "bookmarks", "history"]).map(|name| match name.as_str() {
        "cookies" => Part::Cookies,
        "bookmarks" => Part::Bookmarks,
        _ => Part::History,
    })
}

pub(super) async fn run(Arguments { source, only, flags }: Arguments) -> anyhow::Result<()> {
    let Some(source) = source else {
        let found = find_profiles();
        if found.is_empty() {
            bail!("No profile of Firefox or Chromium was found. Name its folder: hermes-browser import FOLDER");
        }
        print(&format!("{}\nTo import one: hermes-browser import BROWSER", listing(&found)));
        return Ok(());
    };
    let parts = if only.is_empty() { Part::ALL.to_vec() } else { only };
    let request = ImportRequest { folder: folder_of(&source)?, parts };
    super::persistent_profile(&flags)?;
    let connector = Connector::new(flags, Lifetime::WhileUsed)?;
    // Only a running engine can take cookies.
    let _browser = connector.join().await?;
    print(&printable(&Connection::import(&connector.profile, request).await?.join("\n")));
    Ok(())
}

fn folder_of(source: &str) -> anyhow::Result<PathBuf> {
    let mut named = find_profiles();
    named.retain(|profile| profile.browser.eq_ignore_ascii_case(source));
    match &named[..] {
        [only] => Ok(only.folder.clone()),
        [] => dunce::canonicalize(source).ok().with_context(|| {
            format!("There is no profile of {source}, and no such folder. `hermes-browser import` lists the profiles")
        }),
        several => bail!("There are several profiles. Name one by its folder:\n{}", listing(several)),
    }
}

fn listing(profiles: &[FoundProfile]) -> String {
    let line = |profile: &FoundProfile| format!("{:9} {}", profile.browser.to_lowercase(), profile.folder.display());
    printable(&profiles.iter().map(line).collect::<Vec<_>>().join("\n"))
}
