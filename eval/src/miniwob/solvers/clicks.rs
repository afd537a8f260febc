use anyhow::{Context, bail};

use super::{Solvers, index_of};
use crate::miniwob::player::{Done, Player, groups};

pub const SOLVERS: Solvers = &[
    ("click-test", |player| player.click_nth("button", 0)),
    ("click-test-2 click-test-transfer click-button-sequence", buttons_in_order),
    ("click-button unicode-test", quoted_button),
    ("click-dialog click-dialog-2", dialog_button),
    ("click-link", link),
    ("click-widget", widget),
    ("click-color", color),
    ("click-shades", shades),
    ("focus-text", |player| player.click_nth("textbox", 0)),
    ("focus-text-2", nth_textbox),
    ("find-greatest", greatest_card),
    ("generate-number", generate_number),
    ("odd-or-even", odd_or_even),
];

fn buttons_in_order(player: &mut Player) -> Done {
    let goal = player.goal.clone();
    for name in goal.split([' ', ',', '.']).filter(|word| ["ONE", "TWO"].contains(word)) {
        player.click_named("button", name)?;
    }
    Ok(())
}

fn quoted_button(player: &mut Player) -> Done {
    let [name] = player.goal_says(r#""(.*)""#)?;
    player.click_named("button", &name)
}

fn dialog_button(player: &mut Player) -> Done {
    let [name] = player.goal_says(r#""(.*)""#)?;
    player.click_named("button", if name == "x" { "Close" } else { &name })
}

fn link(player: &mut Player) -> Done {
    let [name] = player.goal_says(r#""(.*)""#)?;
    player.click_named("clickable", &name)
}

fn widget(player: &mut Player) -> Done {
    let [kind] = player.goal_says(r#""(.*)""#)?;
    if !kind.starts_with("text") {
        return player.click_nth(&kind, 0);
    }
    for field in player.look()?.all("textbox") {
        if player.markup(field)?.contains("<textarea") == (kind == "textarea") {
            return player.click(field);
        }
    }
    bail!("The page has no {kind}")
}

fn color(player: &mut Player) -> Done {
    let page = player.look()?;
    let boxes = page.all("clickable");
    let mut color_of = |node| groups(r"background-color: (\w+)", &player.markup(node)?).map(|[color]| color);
    let mut colors = boxes.iter().map(|node| Ok((color_of(*node)?, *node))).collect::<anyhow::Result<Vec<_>>>()?;
    // A goal that names no colour shows a sample, which is then the first box.
    let [wanted] = player.goal_says(r"the (\w+) colored").unwrap_or_else(|_| [colors.remove(0).0]);
    let (_, node) = colors.into_iter().find(|(color, _)| *color == wanted).context("No box has the colour")?;
    player.click(node)
}

fn shades(player: &mut Player) -> Done {
    let [color] = player.goal_says(r"shades of (\w+)")?;
    for shade in player.look()?.all("clickable") {
        let channels: [String; 3] = groups(r"rgb\((\d+), (\d+), (\d+)", &player.markup(shade)?)?;
        let strongest =
            ["red", "green", "blue"].into_iter().zip(channels).max_by_key(|(_, level)| level.parse::<u8>().ok());
        if strongest.is_some_and(|(name, _)| name == color) {
            player.click(shade)?;
        }
    }
    player.submit()
}

fn nth_textbox(player: &mut Player) -> Done {
    let [place] = player.goal_says(r"the (\w+) input")?;
    player.click_nth("textbox", index_of(&place)?)
}

fn greatest_card(player: &mut Player) -> Done {
    let mut numbers = Vec::new();
    for card in 0..player.look()?.all("clickable").len() {
        player.click_nth("clickable", card)?;
        numbers.push((player.look()?.nth("clickable", card)?.name.parse::<i32>()?, card));
    }
    let (_, greatest) = numbers.into_iter().max().context("The page has no cards")?;
    player.click_nth("clickable", greatest)?;
    player.submit()
}

fn generate_number(player: &mut Player) -> Done {
    let [rule, limit] = player.goal_says(r"(less|greater|odd|even)(?: than (\d+))?")?;
    for _ in 0..100 {
        player.click_named("button", "Generate")?;
        let number: i32 = player.look()?.nth("", 0)?.name.parse()?;
        let fits = match rule.as_str() {
            "less" => number < limit.parse()?,
            "greater" => number > limit.parse()?,
            parity => (number % 2 == 0) == (parity == "even"),
        };
        if fits {
            return player.submit();
        }
    }
    bail!("No number fitted")
}

fn odd_or_even(player: &mut Player) -> Done {
    let page = player.look()?;
    for (row, number) in page.all("").into_iter().enumerate() {
        let is_even = number.name.parse::<i32>()? % 2 == 0;
        player.click(page.nth("button", 2 * row + usize::from(is_even))?)?;
    }
    player.submit()
}
