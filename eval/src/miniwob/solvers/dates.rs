use anyhow::{Context, bail};

use super::Solvers;
use super::reading::answer;
use crate::miniwob::player::{Done, Player, groups};
use crate::miniwob::snapshot::Node;

pub const SOLVERS: Solvers = &[
    ("enter-date", enter_date),
    ("enter-time", enter_time),
    ("choose-date choose-date-easy choose-date-medium choose-date-nodelay", choose_date),
];

const DATE: &str = r"(\d\d)/(\d\d)/(\d{4})";
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn enter_date(player: &mut Player) -> Done {
    let [month, day, year] = player.goal_says(DATE)?;
    answer(player, format!("{year}-{month}-{day}"))
}

fn enter_time(player: &mut Player) -> Done {
    let [hour, minute, half] = player.goal_says(r"(\d+):(\d\d)\s*([AP])M")?;
    let hour = hour.parse::<u32>()? % 12 + if half == "P" { 12 } else { 0 };
    answer(player, format!("{hour:02}:{minute}"))
}

fn choose_date(player: &mut Player) -> Done {
    let page = player.look()?;
    pick_in_calendar(player, page.nth("textbox", 0)?)?;
    player.submit()
}

/// Opens the field's calendar, turns to the month of the goal's date, and clicks its day.
pub fn pick_in_calendar(player: &mut Player, field: &Node) -> Done {
    let [month, day, _] = player.goal_says(DATE)?;
    let wanted = month.parse::<usize>()? - 1;
    player.click(field)?;
    for _ in MONTHS {
        let page = player.look()?;
        let [shown] = groups(r"([A-Z][a-z]{2})[a-z]*\s20\d\d", &page.text())?;
        match MONTHS.iter().position(|month| *month == shown).context("The calendar shows no month")? {
            shown if shown == wanted => return player.click(page.named("link", day.trim_start_matches('0'))?),
            shown => player.click(if shown > wanted { "Prev" } else { "Next" })?,
        }
    }
    bail!("The calendar never came to the month")
}
