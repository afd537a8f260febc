use anyhow::Context;

use super::Solvers;
use crate::miniwob::player::{Done, Player};

pub const SOLVERS: Solvers =
    &[("ascending-numbers", ascending), ("grid-coordinate", grid_point), ("click-pie click-pie-nodelay", pie_menu)];

/// The first click hides the other numbers, so their places are noted before it.
fn ascending(player: &mut Player) -> Done {
    let page = player.look()?;
    let mut numbers = page.all("clickable");
    numbers.sort_by_key(|number| &number.name);
    numbers.into_iter().try_for_each(|number| player.click(number.point(0.5, 0.5)))
}

fn grid_point(player: &mut Player) -> Done {
    let [x, y] = player.goal_says(r"\((-?\d),(-?\d)\)")?;
    let page = player.look()?;
    let mut points = page.all("clickable");
    points.sort_by_key(|point| (point.area[0] as i32, -point.area[1] as i32));
    let index = usize::try_from((x.parse::<i32>()? + 2) * 5 + y.parse::<i32>()? + 2)?;
    player.click(*points.get(index).context("The grid has no such point")?)
}

fn pie_menu(player: &mut Player) -> Done {
    let [item] = player.goal_says(r#""(.*)""#)?;
    player.click_named("clickable", "+")?;
    player.click_named("clickable", &item)
}
