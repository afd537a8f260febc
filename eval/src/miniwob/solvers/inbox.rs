use anyhow::{Context, ensure};

use super::{Solvers, Undecidable};
use crate::miniwob::player::{Done, Player};
use crate::miniwob::snapshot::{Node, Snapshot};

pub const SOLVERS: Solvers = &[
    (
        "email-inbox email-inbox-delete email-inbox-forward email-inbox-important email-inbox-noscroll
        email-inbox-reply email-inbox-star-reply",
        mail,
    ),
    ("social-media", one_post),
    ("social-media-all social-media-some", several_posts),
];

/// The controls that are only a picture, which the solvers tell apart by their order.
fn icon(page: &Snapshot, index: usize) -> anyhow::Result<&Node> {
    page.all("clickable").into_iter().filter(|node| node.name.is_empty()).nth(index).context("The icon is not there")
}

fn mail(player: &mut Player) -> Done {
    let [sender, action] = player.goal_says(r"email by (\S+) and (?:click the )?(\w+)")?;
    let inbox = player.look()?;
    let is_from_sender = |node: &Node| node.name.split(' ').next() == Some(&sender);
    // Any of them can be answered, but only one is the right one to forward.
    ensure!(action != "forward" || inbox.0.iter().filter(|node| is_from_sender(node)).count() < 2, Undecidable);
    let thread = inbox.0.iter().position(is_from_sender).context("No mail is from the sender")?;
    player.click(
        inbox.0[..=thread].iter().rfind(|node| node.reference.is_some()).context("The mail cannot be opened")?,
    )?;
    let message = player.look_at_icons()?;
    let (button, [text]) = match action.as_str() {
        "trash" => return player.click(icon(&message, 1)?),
        "star" => return player.click(icon(&message, 2)?),
        "reply" => ("Reply", player.goal_says(r#""(.*)""#)?),
        _ => ("Forward", player.goal_says(r"that email to (.*)\.")?),
    };
    player.click(message.named("clickable", button)?)?;
    let draft = player.look_at_icons()?;
    player.fill(draft.nth("textbox", 0)?, text)?;
    player.click(icon(&draft, 1)?)
}

fn is_by(text: &str, user: &str) -> bool {
    text.split(' ').any(|word| word == user)
}

/// The fourth is "Share" in one feed, and opens a menu in the other.
fn icon_index(action: &str) -> usize {
    ["Reply", "Retweet", "Like"].iter().position(|name| *name == action).unwrap_or(3)
}

fn one_post(player: &mut Player) -> Done {
    let [user, action] = player.goal_says(r#"user (\S+), click on the "(.*)""#)?;
    let post = player.look_at_icons()?.after(|text| is_by(text, &user));
    player.click(icon(&post, icon_index(&action))?)?;
    if icon_index(&action) < 3 {
        return Ok(());
    }
    let menu = player.look()?.after(|text| is_by(text, &user));
    player.click(menu.0.iter().find(|node| node.name.starts_with(&action)).context("The menu lacks the action")?)
}

fn several_posts(player: &mut Player) -> Done {
    let [action, count, user] = player.goal_says(r#""(.*)" button on (\w+) posts? by (\S+)"#)?;
    let mut rest = player.look_at_icons()?;
    for _ in 0..count.parse().unwrap_or(usize::MAX) {
        rest = rest.after(|text| is_by(text, &user));
        let Ok(button) = icon(&rest, icon_index(&action)) else { break };
        player.click(button)?;
    }
    player.submit()
}
