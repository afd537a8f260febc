//! `hermes-browser install-skill`: teaches an agent that has a shell to use the command line.

use std::path::PathBuf;

use anyhow::{Context, ensure};

const SKILL: &str = include_str!("../../../assets/SKILL.md");

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Arguments {
    /// The agent's folder of skills [default: ~/.claude/skills]
    dir: Option<PathBuf>,
    /// Replace one that differs
    #[arg(long)]
    force: bool,
}

pub(super) fn run(Arguments { dir, force }: Arguments) -> anyhow::Result<()> {
    let dir = dir
        .or_else(|| Some(std::env::home_dir()?.join(".claude").join("skills")))
        .context("There is no home folder. Name the folder of skills")?;
    let (folder, file) = (dir.join("hermes-browser"), dir.join("hermes-browser").join("SKILL.md"));
    let differs = std::fs::read(&file).is_ok_and(|present| present != SKILL.as_bytes());
    ensure!(
        force || !differs,
        "{} is there, and differs: it is older, or you have changed it. --force replaces it.",
        file.display()
    );
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&file, SKILL))
        .with_context(|| format!("Cannot write {}", file.display()))?;
    super::printing::print(&format!("Installed {}.", file.display()));
    Ok(())
}
