//! The command line.

mod ask;
mod doctor;
mod help;
mod import;
mod install_skill;
mod log;
mod printing;
mod reference;
mod vault;
mod verbs;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::bail;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
pub use doctor::Check;
use hermes_agent::base::profile::Profile;
use serde_json::Value;

use crate::caller::DEFAULT_CLIENT;
use crate::control::{Connection, Connector};
use crate::lifetime::Lifetime;
use crate::options::{Flags, ProfileChoice};
use crate::owner::Launch;
use crate::{http, mcp, profile_lock, terminal};

const STOP_TIMEOUT: Duration = Duration::from_secs(15);

/// What is left to do once the command line has been read.
pub enum Startup {
    Finished(ExitCode),
    /// Be the browser, which only the binary's own crate can.
    Host(Box<Launch>),
    /// The window cannot open, for this reason.
    Refused(String),
}

#[derive(clap::Parser)]
#[command(
    name = "hermes-browser",
    version,
    about = "A web browser on Servo that people and agents drive together",
    args_conflicts_with_subcommands = true
)]
#[command(after_help = "With no command, it opens the window.\nExit codes: 0 done, 1 failed, 2 bad usage.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Subcommand>,
    /// Pages or files to open in the window
    #[arg(value_name = "URL", value_parser = window::address)]
    urls: Vec<url::Url>,
    /// Open a private window, which keeps no cookies or history and which no agent can reach
    #[arg(long)]
    private: bool,
    #[command(flatten)]
    hosting: Hosting,
}

/// The flags of a command that is the browser itself.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Hosting {
    #[command(flatten)]
    flags: Flags,
    #[arg(long, hide = true, value_enum, default_value_t)]
    lifetime: Lifetime,
    #[arg(long, hide = true)]
    discard_profile: bool,
}

impl Hosting {
    fn launch(self, window: Option<Vec<url::Url>>, is_private: bool) -> Startup {
        Startup::Host(Box::new(Launch {
            flags: self.flags,
            window,
            lifetime: self.lifetime,
            discards_profile: self.discard_profile,
            is_private,
        }))
    }
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Serve MCP on stdio, joining the profile's browser or starting one
    Mcp {
        /// If it starts a browser, give that a window
        #[arg(long)]
        headed: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Run the browser with no window until it is stopped
    Serve(Hosting),
    /// Have the built-in agent carry out a task
    Ask {
        /// What to do, in words
        #[arg(required = true)]
        task: Vec<String>,
        /// Callers with different names have different current tabs
        #[arg(long, value_name = "NAME", default_value = DEFAULT_CLIENT, hide_default_value = true)]
        client: String,
        #[command(flatten)]
        flags: Flags,
    },
    /// Install the SKILL.md that teaches another agent this command line
    InstallSkill(install_skill::Arguments),
    /// Bring cookies, bookmarks and history over from Firefox or Chromium
    Import(import::Arguments),
    /// End the profile's browser
    Stop(Flags),
    /// Add, list, import and export saved logins
    #[command(subcommand)]
    Vault(vault::Command),
    /// Print the audit log: every call, and what became of it
    Log(log::Arguments),
    /// Print the HTTP bridge's bearer token
    Token(Flags),
    /// Say what this machine lacks, and how to get it
    Doctor(Flags),
    /// Print a completion script for a shell
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
    /// Run any tool, with its arguments as JSON
    Call {
        /// Such as browser_click
        tool: String,
        /// An object, or - to read it from stdin
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        #[command(flatten)]
        caller: Caller,
    },
    /// Print docs/tools.md
    #[command(hide = true)]
    Reference,
}

/// The flags of every command that runs a tool.
#[derive(clap::Args)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
struct Caller {
    /// Print the result as a JSON object
    #[arg(long = "json")]
    as_json: bool,
    /// Callers with different names have different current tabs
    #[arg(long, value_name = "NAME", default_value = DEFAULT_CLIENT, hide_default_value = true)]
    client: String,
    #[command(flatten)]
    flags: Flags,
}

/// A tool call as it was typed.
struct TypedCall {
    tool: String,
    arguments: Value,
    /// Where the command itself is to write the result.
    out: Option<PathBuf>,
    /// The files that were named in it, which it may therefore read.
    named_files: Vec<PathBuf>,
}

fn command() -> clap::Command {
    help::grouped(Cli::command().subcommands(verbs::commands()))
}

/// Reads the command line and does all that needs no engine. `checks` are the engine's, for `doctor`.
pub fn run(checks: fn() -> Vec<Check>) -> Startup {
    let matches = command().get_matches();
    let outcome = match verbs::read(&matches) {
        Some(Ok((call, caller))) => block_on(call_tool(call, caller)),
        Some(Err(usage)) => usage.exit(),
        None => match builtin(&matches, checks) {
            Ok(Startup::Finished(code)) => Ok(code),
            Ok(host) => return host,
            Err(error) => Err(error),
        },
    };
    Startup::Finished(outcome.unwrap_or_else(|error| {
        eprintln!("hermes-browser: {error:#}");
        ExitCode::FAILURE
    }))
}

fn builtin(matches: &ArgMatches, checks: fn() -> Vec<Check>) -> anyhow::Result<Startup> {
    let Cli { command: subcommand, urls, private, hosting } = Cli::from_arg_matches(matches)?;
    let Some(subcommand) = subcommand else {
        let may_join = hosting.lifetime == Lifetime::UntilStopped && !private;
        return Ok(match may_join.then(|| window::hand_over(&hosting.flags, &urls)) {
            Some(Ok(true)) => Startup::Finished(ExitCode::SUCCESS),
            Some(Err(error)) => Startup::Refused(format!("{error:#}")),
            None | Some(Ok(false)) => hosting.launch(Some(urls), private),
        });
    };
    match subcommand {
        Subcommand::Serve(hosting) => return Ok(hosting.launch(None, false)),
        Subcommand::Call { tool, arguments, caller } => {
            let text = if arguments == "-" { std::io::read_to_string(std::io::stdin())? } else { arguments };
            let arguments = serde_json::from_str(&text).unwrap_or_else(|error| {
                verbs::usage_error(
                    "call",
                    &format!("the arguments are not JSON ({error}); write them like '{{\"url\": \"example.com\"}}'"),
                )
                .exit()
            });
            return block_on(call_tool(TypedCall { tool, arguments, out: None, named_files: Vec::new() }, caller))
                .map(Startup::Finished);
        }
        Subcommand::Doctor(flags) => return Ok(Startup::Finished(doctor::run(&flags, checks()))),
        Subcommand::Mcp { flags, headed } => block_on(mcp::serve_stdio(flags, headed))?,
        Subcommand::Stop(flags) => block_on(stop(&persistent_profile(&flags)?))?,
        Subcommand::Ask { task, client, flags } => block_on(ask::run(task.join(" "), client, flags))?,
        Subcommand::InstallSkill(arguments) => install_skill::run(arguments)?,
        Subcommand::Import(arguments) => block_on(import::run(arguments))?,
        Subcommand::Vault(command) => vault::run(command)?,
        Subcommand::Log(arguments) => log::run(&arguments)?,
        Subcommand::Token(flags) => printing::print(&http::token(&persistent_profile(&flags)?)?),
        Subcommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "hermes-browser", &mut script);
            printing::print(&String::from_utf8_lossy(&script));
        }
        Subcommand::Reference => printing::print(reference::tools_markdown().trim_end()),
    }
    Ok(Startup::Finished(ExitCode::SUCCESS))
}

fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A read of stdin cannot be interrupted, and would hold the exit up.
    runtime.shutdown_background();
    outcome
}

fn persistent_profile(flags: &Flags) -> anyhow::Result<Profile> {
    match flags.profile_choice()? {
        ProfileChoice::Persistent(profile) => Ok(profile),
        ProfileChoice::Temporary => bail!("A temporary profile cannot be found again. Name its folder with --profile."),
    }
}

async fn call_tool(call: TypedCall, caller: Caller) -> anyhow::Result<ExitCode> {
    let mut connector = Connector::new(caller.flags, Lifetime::WhileUsed)?;
    connector.hello.name = caller.client;
    connector.hello.is_named = true;
    connector.hello.options.working_dir = std::env::current_dir().ok();
    connector.hello.options.files.extend(call.named_files);
    let outcome = connector.join().await?.call(&call.tool, call.arguments, terminal::approver()).await;
    printing::report(outcome, call.out, caller.as_json)
}

async fn stop(profile: &Profile) -> anyhow::Result<()> {
    let deadline = Instant::now() + STOP_TIMEOUT;
    let mut was_running = false;
    // The lock is free only once the browser has written what it keeps.
    while profile_lock::try_lock(profile)?.is_none() {
        was_running = was_running || Connection::stop(profile).await;
        if Instant::now() > deadline {
            bail!(
                "The browser on {} has not stopped. End its process by hand; nothing will be left locked.",
                profile.dir().display()
            );
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    if !was_running {
        eprintln!("No browser is running on {}.", profile.dir().display());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_argument_has_help() {
        fn check(command: &clap::Command) {
            for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
                let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
                assert!(!help.is_empty(), "{} of {}", argument.get_id(), command.get_name());
            }
            command.get_subcommands().for_each(check);
        }
        check(&super::command());
    }

    #[test]
    fn the_help_lists_every_command_once() {
        let mut command = super::command();
        let help = command.render_help().to_string();
        for verb in command.get_subcommands().filter(|verb| !verb.is_hide_set() && verb.get_name() != "help") {
            assert_eq!(help.matches(&format!("\n  {} ", verb.get_name())).count(), 1, "{}", verb.get_name());
        }
    }

    #[test]
    fn no_tool_argument_clashes_with_another_flag() {
        for verb in super::command().get_subcommands() {
            let mut flags: Vec<_> = verb.get_arguments().filter_map(clap::Arg::get_long).collect();
            let count = flags.len();
            flags.sort_unstable();
            flags.dedup();
            assert_eq!(flags.len(), count, "{}", verb.get_name());
        }
    }
}
