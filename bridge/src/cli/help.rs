//! `--help`, with the commands under headings. Clap itself has one list for all of them.

use clap::Command;
use hermes_agent::gate::ToolGroup;

use super::verbs;

/// A command that is no tool's has no group.
const HEADINGS: [(Option<ToolGroup>, &str); 7] = [
    (None, "Run the browser"),
    (Some(ToolGroup::Navigation), "Open pages and tabs"),
    (Some(ToolGroup::Reading), "Read a page"),
    (Some(ToolGroup::Acting), "Act on a page"),
    (Some(ToolGroup::Logins), "Logins and cookies"),
    (Some(ToolGroup::Developer), "Scripts, network and emulation"),
    (Some(ToolGroup::Session), "Modes, instances and skills"),
];

pub(super) fn grouped(command: Command) -> Command {
    let groups: std::collections::HashMap<_, _> = verbs::groups().collect();
    let listed: Vec<_> = command.get_subcommands().filter(|verb| !verb.is_hide_set()).collect();
    let width = listed.iter().map(|verb| verb.get_name().len()).max().unwrap_or_default();
    let style = command.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (group, heading) in HEADINGS {
        template += &format!("\n{style}{heading}:{style:#}\n");
        for verb in listed.iter().filter(|verb| groups.get(verb.get_name()).copied() == group) {
            template += &format!("  {:width$}  {}\n", verb.get_name(), verb.get_about().unwrap_or_default());
        }
    }
    template += &format!("\n{style}Arguments and options:{style:#}\n{{positionals}}\n{{options}}{{after-help}}");
    command.help_template(template)
}
