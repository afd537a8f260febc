//! The flags that say which browser to use and how it runs, and their merging with `settings.toml`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hermes_agent::assistant::NetworkOptions;
use hermes_agent::base::origin::Origin;
use hermes_agent::base::profile::Profile;
use hermes_agent::policy::{AllowedOrigins, Mode};
use hermes_agent::storage::{Settings, ToolSet};

const DEFAULT_PORT: u16 = 8780;
const PORTS_TRIED: u16 = 10;
const DEFAULT_PAGE_MEMORY_MB: u64 = 2048;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Browser", about = None, long_about = None)]
pub struct Flags {
    /// The folder that holds cookies, settings and downloads
    #[arg(long, value_name = "DIR", env = "HERMES_PROFILE")]
    pub profile: Option<PathBuf>,
    /// Use an empty profile, and delete it afterwards
    #[arg(long)]
    pub temp_profile: bool,
    /// The HTTP bridge's port; 0 takes any free one
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Serve Chrome's debugging protocol on this port, for Playwright and Puppeteer. 0 takes any free one.
    #[arg(long, value_name = "N")]
    pub remote_debugging_port: Option<u16>,
    /// What tools may do without asking [default: agent]
    #[arg(long, value_parser = PossibleValuesParser::new(Mode::NAMES).try_map(|name| name.parse::<Mode>()))]
    pub mode: Option<Mode>,
    /// Contact only this origin; repeatable
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<Origin>,
    /// Let tools read and write files in this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub files: Vec<PathBuf>,
    /// An HTTP or SOCKS5 proxy for all page traffic
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Also trust the certificate authorities in this file
    #[arg(long, value_name = "PEM")]
    pub ca_file: Option<PathBuf>,
    /// `core` lists a short set of tools, and `all` also the older names
    #[arg(long, value_name = "SET", value_parser = tool_set_parser())]
    pub tools: Option<ToolSet>,
}

/// Which profile the flags mean.
pub(crate) enum ProfileChoice {
    Persistent(Profile),
    Temporary,
}

fn tool_set_parser() -> impl TypedValueParser<Value = ToolSet> {
    PossibleValuesParser::new(["default", "core", "all"]).map(|name| match name.as_str() {
        "core" => ToolSet::Core,
        "all" => ToolSet::All,
        _ => ToolSet::Default,
    })
}

impl Flags {
    /// The proxy and the certificates to use: each flag, else its setting.
    pub(crate) fn network(&self, settings: &Settings, profile: &Profile) -> NetworkOptions {
        NetworkOptions {
            proxy: self.proxy.clone().or(settings.proxy.clone()),
            ca_file: self.ca_file.clone().or(settings.ca_file.as_ref().map(|file| profile.dir().join(file))),
        }
    }

    pub(crate) fn profile_choice(&self) -> anyhow::Result<ProfileChoice> {
        let open = |dir: &Path| {
            Profile::open(dir)
                .with_context(|| format!("Cannot use {} as a profile. Choose another with --profile", dir.display()))
        };
        if self.temp_profile {
            return Ok(ProfileChoice::Temporary);
        }
        if let Some(dir) = &self.profile {
            return open(dir).map(ProfileChoice::Persistent);
        }
        let default = open(&Profile::default_dir().context("There is no home folder. Give --profile")?)?;
        Ok(match Settings::peek(&default)? {
            Settings { temp_profile: true, .. } => ProfileChoice::Temporary,
            Settings { profile: Some(dir), .. } => ProfileChoice::Persistent(open(&default.dir().join(dir))?),
            _ => ProfileChoice::Persistent(default),
        })
    }

    /// With every path made real, so that they mean the same to another process.
    pub(crate) fn resolved(mut self) -> anyhow::Result<Self> {
        self.files = self.files.iter().map(|dir| real_folder(dir)).collect::<anyhow::Result<_>>()?;
        self.ca_file = self
            .ca_file
            .map(|file| dunce::canonicalize(&file).with_context(|| format!("Cannot find --ca-file {}", file.display())))
            .transpose()?;
        Ok(self)
    }

    /// The flags that make a browser started for this client run as the client asked.
    pub(crate) fn for_browser(&self) -> Vec<OsString> {
        let texts = [
            ("--port", self.port.map(|port| port.to_string())),
            ("--remote-debugging-port", self.remote_debugging_port.map(|port| port.to_string())),
            ("--mode", self.mode.map(|mode| mode.to_string())),
            ("--proxy", self.proxy.clone()),
            ("--tools", self.tools.map(|tools| format!("{tools:?}").to_lowercase())),
        ];
        let texts = texts.into_iter().filter_map(|(flag, value)| Some((flag, OsString::from(value?))));
        let origins = self.allow_origin.iter().map(|origin| ("--allow-origin", origin.as_str().into()));
        let paths =
            self.files.iter().map(|dir| ("--files", dir)).chain(self.ca_file.iter().map(|file| ("--ca-file", file)));
        texts
            .chain(origins)
            .chain(paths.map(|(flag, path)| (flag, path.into())))
            .flat_map(|(flag, value)| [flag.into(), value])
            .collect()
    }
}

fn real_folder(dir: &Path) -> anyhow::Result<PathBuf> {
    match dunce::canonicalize(dir) {
        Ok(real) if real.is_dir() => Ok(real),
        _ => bail!("--files {} is not a folder. Make it first, or give another.", dir.display()),
    }
}

/// How a browser runs: each flag, else its variable, else its setting, else the default.
pub struct Options {
    pub mode: Mode,
    pub origins: AllowedOrigins,
    /// The profile's downloads folder first.
    pub files: Vec<PathBuf>,
    pub proxy: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub tools: ToolSet,
    pub page_memory_mb: u64,
    /// The ports to try for the HTTP bridge, in order. Empty if it is off.
    pub ports: Vec<u16>,
    pub debugging_port: Option<u16>,
}

impl Options {
    /// What calls to a model have to go through.
    pub fn network(&self) -> NetworkOptions {
        NetworkOptions { proxy: self.proxy.clone(), ca_file: self.ca_file.clone() }
    }

    pub(crate) fn merge(
        flags: Flags,
        settings: &Settings,
        profile: &Profile,
        notices: &mut Vec<String>,
    ) -> anyhow::Result<Self> {
        let NetworkOptions { proxy, ca_file } = flags.network(settings, profile);
        let downloads = profile.downloads();
        std::fs::create_dir_all(&downloads)
            .with_context(|| format!("Cannot make {}. Check that the profile can be written", downloads.display()))?;
        let mut files = vec![real_folder(&downloads)?];
        files.extend(flags.files);
        for dir in &settings.files {
            match real_folder(&profile.dir().join(dir)) {
                Ok(real) => files.push(real),
                Err(_) => {
                    notices.push(format!("settings.toml lists {} under files, which is not a folder.", dir.display()))
                }
            }
        }
        let debugging_port = flags.remote_debugging_port.or(settings.remote_debugging_port);
        if debugging_port.is_some() && !hermes_agent::SERVO_IS_PATCHED {
            bail!("--remote-debugging-port needs the patched Servo. Install the package, or build with `make`.");
        }
        Ok(Self {
            mode: flags.mode.or(settings.mode).unwrap_or_default(),
            origins: if flags.allow_origin.is_empty() { settings.allow_origin.clone() } else { flags.allow_origin }
                .into_iter()
                .collect(),
            files,
            proxy,
            ca_file,
            tools: flags.tools.or(settings.tools).unwrap_or_default(),
            page_memory_mb: settings.page_memory_mb.map_or(DEFAULT_PAGE_MEMORY_MB, Into::into),
            ports: ports(flags.port, settings.port)?,
            debugging_port,
        })
    }
}

fn ports(flag: Option<u16>, setting: Option<u16>) -> anyhow::Result<Vec<u16>> {
    let variable =
        |name| std::env::var(name).ok().map(|value| value.trim().to_lowercase()).filter(|value| !value.is_empty());
    match variable("HERMES_MCP_BRIDGE").as_deref() {
        Some("off" | "0" | "false" | "no") => return Ok(Vec::new()),
        None | Some("on" | "1" | "true" | "yes") => {}
        Some(other) => bail!("HERMES_MCP_BRIDGE is {other:?}. Set it to on or off."),
    }
    let from_variable = variable("HERMES_MCP_PORT").map(|port| {
        port.parse().with_context(|| format!("HERMES_MCP_PORT is {port:?}. Set it to a number from 0 to 65535"))
    });
    Ok(match flag.or(from_variable.transpose()?).or(setting).unwrap_or(DEFAULT_PORT) {
        0 => vec![0],
        first => (first..=first.saturating_add(PORTS_TRIED - 1)).collect(),
    })
}
