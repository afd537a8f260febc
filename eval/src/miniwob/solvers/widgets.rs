use anyhow::Context;

use super::dates::pick_in_calendar;
use super::reading::{answer, buy_ticket};
use super::{Solvers, index_of};
use crate::miniwob::player::{Done, Player};
use crate::miniwob::snapshot::Node;

pub const AUTOCOMPLETE: Solvers =
    &[("use-autocomplete use-autocomplete-nodelay", autocomplete), ("book-flight book-flight-nodelay", book_flight)];

pub const SLIDERS: Solvers =
    &[("use-slider use-slider-2", sliders), ("form-sequence", slider_and_checkbox), ("use-spinner", spinner)];

pub const SCROLLING: Solvers = &[
    ("scroll-text", last_word),
    ("scroll-text-2", scroll_to_an_end),
    ("sign-agreement", agreement),
    ("click-scroll-list", long_list),
];

/// More than any box here can scroll.
const FAR: i32 = 10_000;

fn take_suggestion(player: &mut Player, field: &Node, typed: &str, fits: impl Fn(&str) -> bool) -> Done {
    player.type_into(field, typed)?;
    let page = player.look()?;
    let mut suggestions = page.0.iter().skip_while(|node| node.role != "list");
    player.click(suggestions.find(|node| fits(&node.name)).context("No suggestion fits")?)
}

fn autocomplete(player: &mut Player) -> Done {
    let [start, end] = player.goal_says(r#"starts with "([^"]*)"(?: and ends with "([^"]*)")?"#)?;
    let page = player.look()?;
    take_suggestion(player, page.nth("textbox", 0)?, &start, |item| item.starts_with(&start) && item.ends_with(&end))?;
    player.submit()
}

fn book_flight(player: &mut Player) -> Done {
    let places: [String; 2] = player.goal_says(r"from: (.*) to: (.*) on \d")?;
    let page = player.look()?;
    for (field, place) in page.all("textbox").into_iter().zip(places) {
        take_suggestion(player, field, &place, |item| item.contains(&place))?;
    }
    pick_in_calendar(player, page.nth("textbox", 2)?)?;
    player.click(page.named("button", "Search")?)?;
    buy_ticket(player)
}

/// A click on the slider gives it the focus and some value, which the text after it shows. Keys do the rest.
fn slide(player: &mut Player, slider: usize, wanted: i64) -> Done {
    player.click_nth("clickable", slider)?;
    let now: i64 = player.look()?.nth("", slider)?.name.parse()?;
    player.press(if wanted > now { "ArrowRight" } else { "ArrowLeft" }, wanted.abs_diff(now))
}

fn sliders(player: &mut Player) -> Done {
    let [values] = player.goal_says(r"(-?\d[-\d,]*)")?;
    for (slider, value) in values.split(',').enumerate() {
        slide(player, slider, value.parse()?)?;
    }
    player.submit()
}

fn slider_and_checkbox(player: &mut Player) -> Done {
    let [value, place] = player.goal_says(r"Select (\S+) with .* the (\w+) checkbox")?;
    slide(player, 0, value.parse()?)?;
    player.click_nth("checkbox", index_of(&place)?)?;
    player.submit()
}

fn spinner(player: &mut Player) -> Done {
    let [value] = player.goal_says(r"Select (\S+) with")?;
    let (value, page): (i32, _) = (value.parse()?, player.look()?);
    let arrow = page.nth("button", usize::from(value < 0))?;
    (0..value.abs()).try_for_each(|_| player.click(arrow))?;
    player.submit()
}

fn last_word(player: &mut Player) -> Done {
    let text = player.look()?.nth("textbox", 0)?.value.clone();
    answer(player, text.split_whitespace().last().context("The text is empty")?)
}

fn scroll_to_an_end(player: &mut Player) -> Done {
    let page = player.look()?;
    player.scroll(page.nth("textbox", 0)?, if player.goal.contains("bottom") { FAR } else { -FAR })?;
    player.submit()
}

fn agreement(player: &mut Player) -> Done {
    let Ok([name, button]) = player.goal_says(r#""(.*)" then press "(.*)""#) else {
        return player.click_named("button", "Cancel");
    };
    let page = player.look()?;
    player.scroll(page.nth("textbox", 0)?, FAR)?;
    player.fill(page.nth("textbox", 1)?, name)?;
    player.click_named("button", &button)
}

fn long_list(player: &mut Player) -> Done {
    let [options] = player.goal_says("Select (.*) from the scroll list")?;
    let page = player.look()?;
    player.fill(page.nth("listbox", 0)?, options.split(", ").collect::<Vec<_>>())?;
    player.submit()
}
