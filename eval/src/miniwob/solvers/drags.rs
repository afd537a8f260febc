use anyhow::Context;

use super::{Solvers, index_of};
use crate::miniwob::player::{Done, Player};
use crate::miniwob::snapshot::Node;

pub const SOLVERS: Solvers = &[
    ("drag-box", box_into_box),
    ("drag-items", item_in_list),
    ("drag-items-grid", item_in_grid),
    ("drag-sort-numbers", sort),
    ("drag-circle drag-single-shape", shape_aside),
];

fn box_into_box(player: &mut Player) -> Done {
    let page = player.look()?;
    let (small, large) = (page.named("clickable", "s")?, page.named("clickable", "L")?);
    player.drag(small, large.point(0.5, 0.5))?;
    player.submit()
}

fn items(player: &mut Player) -> anyhow::Result<Vec<Node>> {
    Ok(player.look()?.all("").into_iter().cloned().collect())
}

fn move_item(player: &mut Player, items: &[Node], from: usize, to: usize) -> Done {
    player.drag(&items[from], items.get(to).context("There is no such place")?)
}

fn place_of(items: &[Node], name: &str) -> anyhow::Result<usize> {
    items.iter().position(|item| item.name == name).with_context(|| format!("The list has no {name:?}"))
}

fn item_in_list(player: &mut Player) -> Done {
    let [name, place] = player.goal_says(r"Drag (.*?) (?:to the )?(up|down|top|bottom|\d\w\w)\b")?;
    let items = items(player)?;
    let from = place_of(&items, &name)?;
    let to = match place.as_str() {
        "up" => from.saturating_sub(1),
        "down" => from + 1,
        "top" => 0,
        "bottom" => items.len() - 1,
        ordinal => index_of(ordinal)?,
    };
    move_item(player, &items, from, to)
}

fn item_in_grid(player: &mut Player) -> Done {
    let [name, way] = player.goal_says(r"Drag (\S+) (.*)\.")?;
    let items = items(player)?;
    let from = place_of(&items, &name)?;
    let step = |back: [&str; 2], forth: [&str; 2]| {
        let says = |words: [&str; 2]| isize::from(words.iter().any(|word| way.contains(word)));
        says(forth) - says(back)
    };
    let offset = 3 * step(["up", "top"], ["down", "bottom"]) + step(["left"; 2], ["right"; 2]);
    let origin = if way.contains("by one") { from } else { items.len() / 2 };
    move_item(player, &items, from, origin.saturating_add_signed(offset))
}

fn sort(player: &mut Player) -> Done {
    for place in 0..items(player)?.len() {
        let items = items(player)?;
        let least = (place..items.len()).min_by_key(|at| items[*at].name.parse::<i32>().ok()).unwrap_or(place);
        if least != place {
            move_item(player, &items, least, place)?;
        }
    }
    player.submit()
}

fn shape_aside(player: &mut Player) -> Done {
    let [way] = player.goal_says("(left|right|up|down)")?;
    let page = player.look()?;
    let shape = page.nth("clickable", 0)?;
    let (across, down) = match way.as_str() {
        "left" => (-0.1, 0.5),
        "right" => (1.1, 0.5),
        "up" => (0.5, -0.1),
        _ => (0.5, 1.1),
    };
    player.drag(shape, shape.point(across, down))?;
    player.submit()
}
