//! The tools for saved logins.

pub mod fill;
pub mod list;
pub mod remove;
pub mod save;

use crate::vault::Site;
use crate::{Code, Result};

fn parse_site(domain: &str) -> Result<Site> {
    domain.parse().map_err(|problem| Code::InvalidArgs.because(format!("\"domain\" {problem}.")))
}
