//! One short script for each family of tasks. It knows how the goal is worded, and learns the rest from the tools.

mod clicks;
mod dates;
mod drags;
mod forms;
mod inbox;
mod menus;
mod reading;
mod shapes;
mod widgets;

use super::player::{Done, Player};

pub type Solver = fn(&mut Player) -> Done;
/// Solvers, each with the names of its tasks between spaces.
pub type Solvers = &'static [(&'static str, Solver)];

/// The episode is lost through no fault of the tools.
#[derive(Debug, thiserror::Error)]
#[error("The goal fits several things on the page, and only one of them is rewarded")]
pub struct Undecidable;

pub const KINDS: &[(&str, Solvers)] = &[
    ("clicks", clicks::SOLVERS),
    ("forms", forms::SOLVERS),
    ("reading, then answering", reading::SOLVERS),
    ("dates", dates::SOLVERS),
    ("menus and trees", menus::MENUS),
    ("tabs and sections", menus::TABS),
    ("autocomplete", widgets::AUTOCOMPLETE),
    ("sliders and spinners", widgets::SLIDERS),
    ("scrolling", widgets::SCROLLING),
    ("drags", drags::SOLVERS),
    ("SVG shapes", shapes::SOLVERS),
    ("mail and feeds", inbox::SOLVERS),
];

/// The task's kind and its solver.
pub fn find(task: &str) -> Option<(&'static str, Solver)> {
    KINDS.iter().find_map(|(kind, solvers)| {
        let (_, solver) = solvers.iter().find(|(tasks, _)| tasks.split_whitespace().any(|name| name == task))?;
        Some((*kind, *solver))
    })
}

/// The index that "1st", "2nd" and so on stand for.
fn index_of(ordinal: &str) -> anyhow::Result<usize> {
    Ok(ordinal.trim_end_matches(char::is_alphabetic).parse::<usize>()?.saturating_sub(1))
}
