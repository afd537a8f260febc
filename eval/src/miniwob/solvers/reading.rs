use anyhow::{Context, bail};

use super::{Solvers, index_of};
use crate::miniwob::player::{Done, Player, groups};
use crate::miniwob::snapshot::Snapshot;

pub const SOLVERS: Solvers = &[
    ("copy-paste copy-paste-2", copy),
    ("find-word", find_word),
    ("text-transform", distorted_text),
    ("read-table", table_value),
    ("read-table-2", table_values),
    ("simple-arithmetic", arithmetic),
    ("simple-algebra", algebra),
    ("guess-number", guess),
    ("buy-ticket", buy_ticket),
    ("phone-book", phone_book),
    ("search-engine", search),
    ("terminal", terminal),
];

/// Puts the answer in the last field, and submits it.
pub fn answer(player: &mut Player, text: impl ToString) -> Done {
    let page = player.look()?;
    player.fill(*page.all("textbox").last().context("The page has no field")?, text.to_string())?;
    player.submit()
}

fn copy(player: &mut Player) -> Done {
    let source = player.goal_says(r"the (\d\w+) text area").map_or(Ok(0), |[place]| index_of(&place))?;
    let page = player.look()?;
    let (empty, filled): (Vec<_>, Vec<_>) = page.all("textbox").into_iter().partition(|field| field.value.is_empty());
    let (to, from) = empty.first().zip(filled.get(source)).context("A field is missing")?;
    player.fill(*to, from.value.as_str())?;
    player.submit()
}

fn find_word(player: &mut Player) -> Done {
    let [place] = player.goal_says(r"the (\w+) word")?;
    let text = player.look()?.text();
    answer(player, text.split(' ').nth(index_of(&place)?).context("The text is too short")?)
}

fn distorted_text(player: &mut Player) -> Done {
    let letters: String = player.look()?.all("").iter().flat_map(|text| text.name.split(' ')).collect();
    answer(player, letters)
}

fn value_in_table(page: &Snapshot, key: &str) -> anyhow::Result<String> {
    let value = page.all("row").into_iter().find_map(|row| row.name.strip_prefix(key)?.strip_prefix(" | "));
    Ok(value.with_context(|| format!("The table has no {key:?}"))?.to_owned())
}

fn table_value(player: &mut Player) -> Done {
    let [key] = player.goal_says("value of (.*) into")?;
    let value = value_in_table(&player.look()?, &key)?;
    answer(player, value)
}

fn table_values(player: &mut Player) -> Done {
    let page = player.look()?;
    let keys = page.0.iter().filter_map(|node| node.name.strip_suffix(':'));
    for (field, key) in page.all("textbox").into_iter().zip(keys) {
        player.fill(field, value_in_table(&page, key)?)?;
    }
    player.submit()
}

fn arithmetic(player: &mut Player) -> Done {
    let [left, sign, right] = groups(r"(\d+) (\S) (\d+)", &player.look()?.text())?;
    let (left, right): (i32, i32) = (left.parse()?, right.parse()?);
    let result = match sign.as_str() {
        "+" => left + right,
        "-" => left - right,
        _ => left * right,
    };
    answer(player, result)
}

fn algebra(player: &mut Player) -> Done {
    let [left, sign, right, total] = groups(r"(\w+) ([-+]) (\w+) = (\d+)", &player.look()?.text())?;
    let (known, total): (i32, i32) = (if left == "x" { &right } else { &left }.parse()?, total.parse()?);
    let x = match (sign.as_str(), left.as_str()) {
        ("+", _) => total - known,
        (_, "x") => total + known,
        _ => known - total,
    };
    answer(player, x)
}

fn guess(player: &mut Player) -> Done {
    let (mut low, mut high) = (0, 9);
    while low <= high {
        let (middle, page) = ((low + high) / 2, player.look()?);
        player.fill(page.nth("spinbutton", 0)?, middle)?;
        player.submit()?;
        match player.look()?.text() {
            hint if hint.contains("higher than") => low = middle + 1,
            hint if hint.contains("lower than") => high = middle - 1,
            _ => return Ok(()),
        }
    }
    bail!("The hints left no number")
}

/// Books the offer that the goal asks for. Each has a duration, and then a button with its price.
pub fn buy_ticket(player: &mut Player) -> Done {
    let [wish] = player.goal_says("(cheapest|expensive|shortest|longest)")?;
    let page = player.look()?;
    let durations = page.0.iter().filter_map(|node| groups::<2>(r"(\d+)h (\d+)m", &node.name).ok());
    let mut offers = Vec::new();
    for (button, [hours, minutes]) in
        page.all("button").into_iter().filter(|node| node.name.contains('$')).zip(durations)
    {
        let [price] = groups(r"\$(\d+)", &button.name)?;
        let by_price = ["cheapest", "expensive"].contains(&wish.as_str());
        offers.push((
            if by_price { price.parse()? } else { hours.parse::<u32>()? * 60 + minutes.parse::<u32>()? },
            button,
        ));
    }
    offers.sort_by_key(|(measure, _)| *measure);
    let best = if ["cheapest", "shortest"].contains(&wish.as_str()) { offers.first() } else { offers.last() };
    player.click(best.context("The page has no offers")?.1)
}

fn phone_book(player: &mut Player) -> Done {
    let [name, detail] = player.goal_says(r"Find (.*) in the contact book and click on their (\w+)")?;
    loop {
        let page = player.look()?;
        if page.named("heading", &name).is_ok() {
            return player.click(page.after(|text| text.to_lowercase().starts_with(&detail)).nth("clickable", 0)?);
        }
        player.click(page.named("link", ">")?)?;
    }
}

fn search(player: &mut Player) -> Done {
    const PER_PAGE: usize = 3;
    let [query, place] = player.goal_says(r#"enter "(.*)" and .* the (\w+) search result"#)?;
    let (index, page) = (index_of(&place)?, player.look()?);
    player.type_into(page.nth("textbox", 0)?, &query)?;
    player.click(page.named("button", "Search")?)?;
    player.click_named("link", &(index / PER_PAGE + 1).to_string())?;
    player.click_nth("link", index % PER_PAGE)
}

fn terminal(player: &mut Player) -> Done {
    let run = |player: &mut Player, command: &str| {
        command.chars().try_for_each(|key| player.press(&key.to_string(), 1))?;
        player.press("Enter", 1)
    };
    let [extension] = player.goal_says(r"(\.\S+)?$")?;
    player.click_nth("clickable", 0)?;
    run(player, "ls")?;
    let [listing] = groups(r"\$ ls (.*) user\$", &player.look()?.text())?;
    let fits = |file: &&str| if extension.is_empty() { !file.contains('.') } else { file.ends_with(&extension) };
    let file = listing.split(' ').find(fits).context("No file fits")?;
    run(player, &format!("rm {file}"))
}
