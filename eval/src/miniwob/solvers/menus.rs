use anyhow::bail;

use super::Solvers;
use crate::miniwob::player::{Done, Player};

pub const MENUS: Solvers = &[("click-menu", nested_menu), ("navigate-tree", file_tree)];

pub const TABS: Solvers = &[
    ("click-tab", tab),
    ("click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard", link_behind_a_tab),
    ("click-collapsible click-collapsible-nodelay", expand),
    ("click-collapsible-2 click-collapsible-2-nodelay", link_behind_a_tab),
];

fn nested_menu(player: &mut Player) -> Done {
    let [path, item] = player.goal_says("Select (.*>)?(.*)")?;
    for parent in path.split_terminator('>') {
        let page = player.look()?;
        player.hover(page.named("menuitem", parent)?)?;
    }
    player.click_named("menuitem", &item)
}

fn file_tree(player: &mut Player) -> Done {
    let [name] = player.goal_says(r#""(.*)""#)?;
    let mut opened = Vec::new();
    loop {
        let page = player.look()?;
        if let Some(found) = page.0.iter().find(|node| node.name == name) {
            return player.click(found);
        }
        // Beside each folder is a control with no name, which opens it.
        let Some(closed) =
            page.all("clickable").into_iter().find(|node| node.name.is_empty() && !opened.contains(&node.reference))
        else {
            bail!("Every folder is open")
        };
        opened.push(closed.reference.clone());
        player.click(closed)?;
    }
}

fn tab(player: &mut Player) -> Done {
    let [name] = player.goal_says(r"(Tab #\d)")?;
    player.click_named("tab", &name)
}

fn link_behind_a_tab(player: &mut Player) -> Done {
    let [name] = player.goal_says(r#""(.*)""#)?;
    let first = player.look()?;
    for tab in [None].into_iter().chain(first.all("tab").into_iter().map(Some)) {
        tab.map(|tab| player.click(tab)).transpose()?;
        if let Ok(link) = player.look()?.named("clickable", &name) {
            return player.click(link);
        }
    }
    // One variant has no link behind its second tab, and rewards the switch itself.
    Ok(())
}

fn expand(player: &mut Player) -> Done {
    player.click_nth("tab", 0)?;
    player.submit()
}
