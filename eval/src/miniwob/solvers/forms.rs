use anyhow::Context;

use super::{Solvers, index_of};
use crate::miniwob::player::{Done, Player};

pub const SOLVERS: Solvers = &[
    ("click-checkboxes click-checkboxes-large click-checkboxes-transfer", |player| tick(player, "checkbox")),
    ("click-option", |player| tick(player, "radio")),
    ("choose-list", choose),
    ("enter-text enter-text-dynamic enter-text-2 enter-password", enter_text),
    ("login-user login-user-popup", log_in),
    ("form-sequence-2", radio_and_textbox),
    ("form-sequence-3", styled_dropdown),
    ("multi-orderings multi-layouts", movie_search),
];

fn tick(player: &mut Player, role: &str) -> Done {
    let [names] = player.goal_says("Select (.*) and click")?;
    let page = player.look()?;
    for name in names.split(", ").filter(|name| *name != "nothing") {
        player.fill(page.named(role, name)?, true)?;
    }
    player.submit()
}

fn choose(player: &mut Player) -> Done {
    let [option] = player.goal_says("Select (.*) from the list")?;
    let page = player.look()?;
    player.fill(page.nth("combobox", 0)?, option)?;
    player.submit()
}

fn enter_text(player: &mut Player) -> Done {
    let [text, case] = player.goal_says(r#""(.*)"(?: in all (\w+) case)?"#)?;
    let text = match case.as_str() {
        "upper" => text.to_uppercase(),
        "lower" => text.to_lowercase(),
        _ => text,
    };
    for field in player.look()?.all("textbox") {
        player.type_into(field, &text)?;
    }
    player.submit()
}

fn log_in(player: &mut Player) -> Done {
    let values: [String; 2] = player.goal_says(r#""(.*)" and the password "(.*)""#)?;
    let page = player.look()?;
    for (field, value) in page.all("textbox").into_iter().zip(values) {
        player.click(field)?;
        if let Ok(cancel) = player.look()?.named("button", "Cancel") {
            player.click(cancel)?;
        }
        player.fill(field, value)?;
    }
    player.click(page.nth("button", 0)?)
}

fn radio_and_textbox(player: &mut Player) -> Done {
    let [radio, number, textbox] = player.goal_says(r#"the (\w+) radio .* "(.*)" into the (\w+)"#)?;
    let page = player.look()?;
    player.fill(page.nth("radio", index_of(&radio)?)?, true)?;
    player.fill(page.nth("textbox", index_of(&textbox)?)?, number)?;
    player.submit()
}

fn styled_dropdown(player: &mut Player) -> Done {
    let [option, button] = player.goal_says(r#"Choose (.*) from .* "(.*)""#)?;
    player.click_nth("clickable", 0)?;
    player.click_named("listitem", &option)?;
    player.click_named("button", &button)
}

/// The fields have no labels of their own, only words that stand before or after them.
fn movie_search(player: &mut Player) -> Done {
    let [genre, director, year] = player.goal_says(r"for (.*) movies directed by (.*) from year (\d+)")?;
    let page = player.look()?;
    let captions = page.0.iter().filter_map(|node| {
        let caption = node.name.to_lowercase();
        [("genre", &genre), ("director", &director), ("year", &year), ("date", &year)]
            .into_iter()
            .find_map(|(word, value)| caption.contains(word).then_some(value.as_str()))
    });
    for (field, value) in page.all("textbox").into_iter().zip(captions) {
        player.fill(field, value)?;
    }
    let send = page.0.iter().rfind(|node| ["button", "clickable"].contains(&node.role.as_str()));
    player.click(send.context("The form has no button")?)
}
