//! A saved login, and the sites that it may be given to.

use serde::{Deserialize, Serialize};
use totp_rs::{Builder, Totp};
use url::Url;

use crate::base::origin::Origin;
use crate::base::secret::Secret;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Login {
    pub site: Site,
    pub username: String,
    pub password: Secret,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totp: Option<Seed>,
}

impl Login {
    pub fn is_account(&self, site: &Site, username: &str) -> bool {
        self.site == *site && self.username == username
    }
}

/// An origin, or a bare host, which means https on that host with or without `www.`.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Site(String);

impl Site {
    pub fn covers(&self, origin: &Origin) -> bool {
        let host = origin.as_str().strip_prefix("https://");
        origin.as_str() == self.0 || host.is_some_and(|host| without_www(host) == self.0)
    }

    /// Whether some origin is covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let covers = |site: &Self, other: &Self| other.url().parse().is_ok_and(|origin| site.covers(&origin));
        covers(self, other) || covers(other, self)
    }

    pub fn is_bare_host(&self) -> bool {
        !self.0.contains("://")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn url(&self) -> String {
        if self.is_bare_host() { format!("https://{}", self.0) } else { self.0.clone() }
    }
}

/// `www.co.uk` is a site of its own, and `co.uk` is nobody's.
fn without_www(host: &str) -> &str {
    let is_a_site = |rest: &&str| psl::domain_str(rest.split(':').next().unwrap_or(rest)).is_some();
    host.strip_prefix("www.").filter(is_a_site).unwrap_or(host)
}

impl From<Origin> for Site {
    fn from(origin: Origin) -> Self {
        Self(origin.to_string())
    }
}

impl std::str::FromStr for Site {
    type Err = String;

    /// Any path is dropped, so the address of a sign-in page will do.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let has_scheme = text.contains("://");
        let url = Url::parse(&if has_scheme { text.to_owned() } else { format!("https://{text}") }).ok();
        let is_sound = |url: &Url| url.scheme().starts_with("http") && url.username().is_empty();
        match url.filter(is_sound).as_ref().and_then(Origin::of).filter(|origin| !origin.as_str().contains('*')) {
            Some(origin) if has_scheme => Ok(origin.into()),
            Some(origin) => Ok(Self(without_www(&origin.as_str()["https://".len()..]).to_owned())),
            None => {
                Err("is not a web site. Write a host such as example.com, or an origin such as http://localhost:3000"
                    .to_owned())
            }
        }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What one-time codes are made from: a base32 key, or an `otpauth://` address.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Seed(Secret);

impl Seed {
    pub fn as_secret(&self) -> &Secret {
        &self.0
    }

    pub fn key(&self) -> Option<String> {
        self.generator().map(|generator| generator.secret().to_base32())
    }

    /// The code for a Unix time, and the seconds for which it stays good.
    pub fn code_at(&self, time: u64) -> Option<(String, u64)> {
        self.generator().map(|generator| (generator.generate(time).to_string(), generator.next_step(time) - time))
    }

    fn generator(&self) -> Option<Totp> {
        // Sites print the key in groups, in either case, with or without padding.
        let tidy = |key: &str| key.replace([' ', '-', '='], "").to_uppercase();
        let Ok(mut url) = Url::parse(self.0.expose()) else {
            let key = totp_rs::Secret::try_from_base32(tidy(self.0.expose())).ok()?;
            return Some(Builder::new().with_secret(key).build_noncompliant());
        };
        let pairs: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| name != "issuer").collect();
        url.query_pairs_mut().clear().extend_pairs(pairs.iter().map(|(name, value)| (name, tidy(value))));
        url.set_path("/account");
        Totp::from_url_unchecked(url).ok()
    }
}

impl std::str::FromStr for Seed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const MIN_KEY_BYTES: usize = 5;
        let seed = Self(text.trim().into());
        let is_sound = |generator: Totp| {
            generator.secret().len() >= MIN_KEY_BYTES && generator.step() > 0 && (6..=8).contains(&generator.digits())
        };
        if seed.generator().is_some_and(is_sound) {
            Ok(seed)
        } else {
            Err("is not a one-time-code key. Give the base32 key that the site shows, or its otpauth://totp/ address")
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn covers(site: &str, url: &str) -> bool {
        url.parse()
            .ok()
            .as_ref()
            .and_then(Origin::of)
            .is_some_and(|origin| site.parse::<Site>().unwrap().covers(&origin))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_host_covers_itself_and_no_lookalike(
            name in "[a-v]{1,12}",
            other in "[a-v]{1,12}",
            suffix in "com|co\\.kr|github\\.io",
            port in 1024..u16::MAX,
        ) {
            let host = format!("{name}.{suffix}");
            for url in [format!("https://{host}/a"), format!("https://WWW.{host}:443")] {
                prop_assert!(covers(&host, &url) && covers(&format!("www.{host}"), &url), "{}", url);
            }
            for url in [
                format!("http://{host}"),
                format!("https://{host}:{port}"),
                format!("https://{other}.{host}"),
                format!("https://{other}{host}"),
                format!("https://{host}.{other}"),
                format!("https://{host}@{other}.test"),
                format!("https://www.www.{host}"),
                format!("https://{other}.test/{host}"),
            ] {
                prop_assert!(!covers(&host, &url), "{}", url);
            }
        }

        #[test]
        fn an_origin_covers_only_itself(
            a in "https?://(www\\.)?[ab]\\.com(:8[01])?",
            b in "https?://(www\\.)?[ab]\\.com(:8[01])?",
        ) {
            let origin = |text: &str| Url::parse(text).unwrap().origin();
            prop_assert_eq!(covers(&a, &b), origin(&a) == origin(&b));
        }
    }

    #[test]
    fn what_names_no_site_is_refused() {
        for text in ["", "*.example.com", "android://x@com.app/", "two words", "kim@example.com", "ws://example.com"] {
            assert!(text.parse::<Site>().is_err(), "{text}");
        }
        assert!(!covers("www.github.io", "https://github.io"));
    }

    #[test]
    fn codes_match_rfc_6238() {
        let code = |seed: &str| seed.parse::<Seed>().unwrap().code_at(59).unwrap();
        assert_eq!(code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq"), ("287082".to_owned(), 1));
        assert_eq!(
            code("otpauth://totp/A:kim?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&issuer=B&digits=8").0,
            "94287082"
        );
        for text in [
            "123456",
            "",
            "otpauth://hotp/a?secret=GEZDGNBVGY3TQOJQ",
            "otpauth://totp/a?secret=GEZDGNBVGY3TQOJQ&period=0",
        ] {
            assert!(text.parse::<Seed>().is_err(), "{text}");
        }
    }
}
