//! `hermes-browser vault …`. It works on the file itself, so a browser need not run, and one that does
//! sees each change at its next call.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use hermes_agent::assistant::ModelChoice;
use hermes_agent::base::profile::Profile;
use hermes_agent::base::secret::Secret;
use hermes_agent::base::stored;
use hermes_agent::base::text::printable;
use hermes_agent::storage::Provider;
use hermes_agent::vault;
use hermes_agent::vault::{Import, Login, PASSPHRASE_VARIABLE, Site, Vault, VaultError};

use super::printing::print;
use crate::control::Connection;
use crate::options::Flags;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Save a login; the password is asked for unseen, or read from stdin
    Add {
        /// A host (https) or an origin
        #[arg(value_parser = site)]
        domain: Site,
        /// The account's name
        username: String,
        /// Also ask for the key of its one-time codes
        #[arg(long)]
        totp: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// List the logins, without their secrets
    List(Flags),
    /// Remove a login
    Remove {
        /// The host or origin that it was saved for
        #[arg(value_parser = site)]
        domain: Site,
        /// The account's name
        username: String,
        #[command(flatten)]
        flags: Flags,
    },
    /// Read the CSV export of Chrome, Firefox, Safari, Bitwarden, 1Password or KeePassXC
    Import {
        /// The exported CSV file
        file: PathBuf,
        /// Let the file's password replace a different one that is saved
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Write every login, unencrypted, to a new CSV file
    Export {
        /// The file to make
        file: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Save a model's API key, which is asked for unseen
    Key {
        /// anthropic, openai, gemini, deepseek, or the address of another server
        #[arg(value_parser = key_name)]
        provider: String,
        /// Remove it instead
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Unlock the running browser's vault, or make one under a passphrase
    Unlock(Flags),
    /// Put the vault under a new passphrase
    Passphrase {
        /// Under the system's keychain instead
        #[arg(long)]
        keychain: bool,
        #[command(flatten)]
        flags: Flags,
    },
}

fn site(text: &str) -> Result<Site, String> {
    text.parse().map_err(|problem| format!("it {problem}"))
}

fn key_name(text: &str) -> Result<String, String> {
    let choice = match Provider::ALL.into_iter().find(|provider| provider.name().eq_ignore_ascii_case(text)) {
        Some(provider) => ModelChoice { provider, ..ModelChoice::default() },
        None => ModelChoice { provider: Provider::Compatible, base_url: text.to_owned(), ..ModelChoice::default() },
    };
    choice.key_name().map_err(|_| "it is neither a provider nor a server's address".to_owned())
}

/// A server that needs no key is not held up by a locked vault.
pub(super) fn api_key(profile: &Profile, choice: &ModelChoice) -> anyhow::Result<Option<Secret>> {
    if Vault::new(profile, None).stamp().is_none() {
        return Ok(None);
    }
    match open_in(profile.clone(), choice.may_have_key()) {
        Ok(opened) => Ok(choice.key_in(&opened.vault.contents()?.api_keys)),
        Err(error) if choice.may_have_key() => Err(error),
        Err(_) => Ok(None),
    }
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Add { domain, username, totp, flags } => {
            let vault = open(&flags)?.vault;
            let password = hidden("Password")?;
            let totp = totp
                .then(|| hidden("One-time-code key")?.expose().parse().map_err(|problem| anyhow!("That {problem}.")))
                .transpose()?;
            let replaced = vault.change(|contents| contents.save(Login { site: domain, username, password, totp }))?;
            print(if replaced.is_some() { "Saved, in place of that account's earlier password." } else { "Saved." });
        }
        Command::List(flags) => {
            for Login { site, username, totp, .. } in &open(&flags)?.vault.contents()?.logins {
                print(&printable(&format!(
                    "{site}\t{username}{}",
                    if totp.is_some() { "\tone-time codes" } else { "" }
                )));
            }
        }
        Command::Remove { domain, username, flags } => {
            let removed = open(&flags)?.vault.change(|contents| {
                contents.logins.extract_if(.., |login| login.is_account(&domain, &username)).count()
            })?;
            ensure!(
                removed > 0,
                "No login for {username:?} is saved under {domain}. `hermes-browser vault list` shows those that are."
            );
            print("Removed.");
        }
        Command::Import { file, replace, flags } => import(&file, replace, &flags)?,
        Command::Export { file, flags } => {
            let logins = &open(&flags)?.vault.contents()?.logins;
            let written = stored::private_file()
                .write(true)
                .create_new(true)
                .open(&file)
                .and_then(|mut file| file.write_all(&vault::write_export(logins)));
            written.with_context(|| format!("Cannot write {}. Name a file that does not exist yet", file.display()))?;
            print(&format!(
                "Wrote {} to {}. It is not encrypted: delete it when you are done.",
                count(logins.len()),
                file.display()
            ));
        }
        Command::Key { provider, remove, flags } => {
            let vault = open(&flags)?.vault;
            match (!remove).then(|| hidden("API key")).transpose()? {
                Some(key) => {
                    vault.change(|contents| drop(contents.api_keys.insert(provider, key.expose().trim().into())))?
                }
                None => ensure!(
                    vault.change(|contents| contents.api_keys.remove(&provider))?.is_some(),
                    "No key is saved for {provider}."
                ),
            }
            print(if remove { "Removed." } else { "Saved." });
        }
        Command::Unlock(flags) => {
            let Opened { profile, vault, passphrase } = open(&flags)?;
            vault.unlock(None)?;
            print(&match super::block_on(Connection::unlock(&profile, passphrase))? {
                true => "The running browser's vault is unlocked.".to_owned(),
                false => format!(
                    "The vault opens with {}. No browser is running; one that starts needs the same.",
                    vault.route()
                ),
            });
        }
        Command::Passphrase { keychain, flags } => {
            let vault = open(&flags)?.vault;
            vault.rekey((!keychain).then(new_passphrase).transpose()?.as_ref())?;
            print(&format!("The vault now opens with {}.", vault.route()));
        }
    }
    Ok(())
}

fn import(file: &Path, replace: bool, flags: &Flags) -> anyhow::Result<()> {
    let bytes = std::fs::read(file).with_context(|| format!("Cannot read {}", file.display()))?;
    let import = vault::read_export(&bytes)
        .map_err(|problem| anyhow!("Nothing was imported from {}: {problem}.", file.display()))?;
    let Import { logins, skipped, encoding } = open(flags)?.vault.change(|contents| import.apply(contents, replace))?;
    if let Some(remark) = encoding {
        print(&remark);
    }
    for line in &skipped {
        print(&printable(&format!("Skipped {line}.")));
    }
    print(&format!("Imported {}. The file is not encrypted: delete it when you are done.", count(logins.len())));
    Ok(())
}

fn count(logins: usize) -> String {
    format!("{logins} login{}", if logins == 1 { "" } else { "s" })
}

struct Opened {
    profile: Profile,
    vault: Vault,
    passphrase: Option<Secret>,
}

fn open(flags: &Flags) -> anyhow::Result<Opened> {
    open_in(super::persistent_profile(flags)?, true)
}

fn open_in(profile: Profile, may_prompt: bool) -> anyhow::Result<Opened> {
    let mut passphrase = std::env::var(PASSPHRASE_VARIABLE).ok().map(Secret::from);
    let vault = Vault::new(&profile, passphrase.clone());
    match vault.contents() {
        Err(error) if may_prompt && error.wants_passphrase() && std::io::stdin().is_terminal() => {
            let is_new = matches!(error, VaultError::NoKeychain);
            if is_new {
                eprintln!("This machine has no keychain, so the vault needs a passphrase. It cannot be recovered.");
            }
            passphrase = Some(if is_new { new_passphrase()? } else { hidden("Vault passphrase")? });
            vault.unlock(passphrase.clone())?;
        }
        opened => {
            opened?;
        }
    }
    Ok(Opened { profile, vault, passphrase })
}

fn new_passphrase() -> anyhow::Result<Secret> {
    let passphrase = hidden("New passphrase")?;
    if std::io::stdin().is_terminal() && hidden("Once more")? != passphrase {
        bail!("The two differ. Nothing was changed.");
    }
    Ok(passphrase)
}

/// From the terminal with no echo, or else the next line of stdin.
fn hidden(name: &str) -> anyhow::Result<Secret> {
    let typed = match std::io::stdin().is_terminal() {
        true => rpassword::prompt_password(format!("{name}: "))?,
        false => std::io::stdin().lines().next().transpose()?.unwrap_or_default(),
    };
    ensure!(
        !typed.is_empty(),
        "{name}: nothing was given, so nothing was changed. Type it, or pipe it in as one line."
    );
    Ok(typed.into())
}
