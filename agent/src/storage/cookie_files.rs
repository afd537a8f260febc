//! The cookie files of other tools: `cookies.txt`, Playwright's storage state and Cookie-Editor's JSON.
//! No message repeats what a file holds, since that may be a secret.

use serde_json::{Value, json};
use url::Url;

use crate::base::cookie::{Cookie, SameSite};
use crate::base::local_storage::LocalStorage;
use crate::base::text::{encoding_of, encoding_remark};

const FORMATS: &str = "a cookies.txt, a Playwright storage state or Cookie-Editor's JSON";
/// No cookie lasts until the year 5138, so a larger time counts something smaller than seconds.
const MAX_SECONDS: f64 = 1e11;

pub(crate) struct CookieFile {
    pub cookies: Vec<Cookie>,
    pub storage: LocalStorage,
    /// The place of each entry that was left out, with the reason.
    pub skipped: Vec<String>,
    /// What to tell the user if it was not UTF-8.
    pub encoding: Option<String>,
}

pub(crate) fn read_cookie_file(bytes: &[u8]) -> Result<CookieFile, String> {
    let encoding = encoding_of(bytes);
    let text = encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let (entries, storage): (Vec<_>, _) =
        if text.trim_start().starts_with(['{', '[']) {
            let json: Value = serde_json::from_str(&text)
                .map_err(|error| format!("its JSON breaks at line {}, column {}", error.line(), error.column()))?;
            let list = json
                .as_array()
                .or(json["cookies"].as_array())
                .ok_or(format!("it has no list of cookies, so it is not {FORMATS}"))?;
            let cookies = list.iter().zip(1..).map(|(entry, number)| {
                Cookie::from_json(entry).map_err(|problem| format!("cookie {number} {problem}"))
            });
            (cookies.collect(), storage_in(&json))
        } else {
            let cookies = text.lines().zip(1..).filter_map(|(line, number)| {
                Some(from_line(line)?.map_err(|problem| format!("line {number} {problem}")))
            });
            (cookies.collect(), LocalStorage::new())
        };
    let skipped: Vec<_> = entries.iter().filter_map(|entry| entry.as_ref().err().cloned()).collect();
    let cookies: Vec<_> = entries.into_iter().flatten().collect();
    if cookies.is_empty() && storage.is_empty() {
        return Err(skipped.into_iter().next().unwrap_or_else(|| format!("it holds no cookie. Give {FORMATS}")));
    }
    Ok(CookieFile { cookies, storage, skipped, encoding: encoding_remark(encoding) })
}

/// The `origins` of a storage state.
fn storage_in(state: &Value) -> LocalStorage {
    let item = |item: &Value| Some((item["name"].as_str()?.to_owned(), item["value"].as_str()?.into()));
    let origins = state["origins"].as_array().into_iter().flatten().filter_map(|entry| {
        let origin = Url::parse(entry["origin"].as_str()?).ok()?.origin().ascii_serialization();
        Some((origin, entry["localStorage"].as_array()?.iter().filter_map(item).collect()))
    });
    let mut storage: LocalStorage = origins.collect();
    storage.retain(|_, items| !items.is_empty());
    storage
}

/// `None` for a comment or a blank line.
fn from_line(line: &str) -> Option<Result<Cookie, String>> {
    let line = line.trim_start();
    let (line, http_only) = line.strip_prefix("#HttpOnly_").map_or((line, false), |rest| (rest, true));
    if line.starts_with('#') || line.trim().is_empty() {
        return None;
    }
    let mut cells: Vec<_> = line.split('\t').map(str::trim).collect();
    // Copying and pasting turns tabs into spaces.
    if cells.len() < 6 {
        cells = line.split_whitespace().collect();
    }
    let [domain, subdomains, path, secure, expires, name, value @ ..] = &cells[..] else {
        return Some(Err("lacks the seven fields of a cookies.txt".to_owned()));
    };
    let Some(subdomains) = truth(&json!(subdomains)) else {
        return Some(Err("has neither TRUE nor FALSE as its second field".to_owned()));
    };
    let entry = json!({
        "domain": domain,
        "hostOnly": !subdomains && !domain.starts_with('.'),
        "path": path,
        "secure": secure,
        "expires": expires,
        "name": name,
        "value": value.join(" ").trim_end(),
        "httpOnly": http_only,
    });
    Some(Cookie::from_json(&entry))
}

fn truth(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok())
}

impl Cookie {
    /// In Playwright's shape, Cookie-Editor's, or the DevTools protocol's.
    pub(crate) fn from_json(entry: &Value) -> Result<Self, String> {
        let text = |field: &str| {
            entry[field].as_str().map(str::to_owned).or(entry[field].as_number().map(ToString::to_string))
        };
        let flag = |field: &str| {
            Some(&entry[field])
                .filter(|given| !given.is_null())
                .map(|given| truth(given).ok_or(format!("has a \"{field}\" that is neither true nor false")))
                .transpose()
        };
        let (name, value) = text("name").zip(text("value")).ok_or("lacks a name or a value")?;
        if [&name, &value].iter().any(|part| part.contains(|letter: char| letter == ';' || letter.is_control()))
            || name.contains('=')
        {
            return Err("has a name or a value that no cookie can have".to_owned());
        }
        if name.trim().is_empty() {
            return Err("has no name, which this browser needs".to_owned());
        }
        let url = text("url").and_then(|url| Url::parse(&url).ok());
        let written = text("domain")
            .or(url.as_ref().and_then(|url| url.host_str().map(str::to_owned)))
            .ok_or("lacks a domain")?;
        let bare = written.trim().trim_start_matches('.');
        let host = url::Host::parse(bare)
            .or_else(|_| url::Host::parse(&format!("[{bare}]")))
            .map_err(|_| "has a domain that is no host name")?;
        let mut expires =
            match ["expires", "expirationDate", "expiry"].into_iter().find_map(text).filter(|time| !time.is_empty()) {
                Some(time) => time
                    .parse::<f64>()
                    .ok()
                    .filter(|time| time.is_finite())
                    .or_else(|| Some(chrono::DateTime::parse_from_rfc3339(&time).ok()?.timestamp() as f64))
                    .ok_or("has an expiry that is not a Unix time")?,
                None => 0.0,
            };
        while expires > MAX_SECONDS {
            expires /= 1000.0;
        }
        Ok(Self {
            name,
            value: value.into(),
            host_only: flag("hostOnly")?.unwrap_or(!written.trim().starts_with('.'))
                || !matches!(host, url::Host::Domain(_)),
            domain: host.to_string(),
            path: text("path").filter(|path| path.starts_with('/')).unwrap_or_else(|| "/".to_owned()),
            secure: flag("secure")?.unwrap_or(url.is_some_and(|url| url.scheme() == "https")),
            http_only: flag("httpOnly")?.unwrap_or_default(),
            same_site: match text("sameSite").unwrap_or_default().to_lowercase().as_str() {
                "strict" => Some(SameSite::Strict),
                "lax" => Some(SameSite::Lax),
                "none" | "no_restriction" => Some(SameSite::None),
                _ => None,
            },
            expires: (expires > 0.0 && flag("session")? != Some(true)).then_some(expires as i64),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_three_formats_agree() {
        let expected = Cookie {
            name: "sid".to_owned(),
            value: "a=b c".into(),
            domain: "a.test".to_owned(),
            host_only: false,
            path: "/app".to_owned(),
            secure: true,
            http_only: true,
            same_site: None,
            expires: Some(2_000_000_000),
        };
        for text in [
            "\u{feff}# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.a.test\tTRUE\t/app\tTRUE\t2000000000\tsid\ta=b \
             c\r\n",
            "#HttpOnly_A.test  true  /app  true  2000000000000  sid  a=b c ",
            r#"{"cookies": [{"name": "sid", "value": "a=b c", "domain": ".a.test", "path": "/app",
                "expires": 2000000000.5, "httpOnly": true, "secure": true}], "origins": []}"#,
            r#"[{"name": "sid", "value": "a=b c", "domain": "a.test", "hostOnly": false, "path": "/app",
                "expirationDate": 2e9, "httpOnly": true, "secure": "true", "sameSite": "unspecified"}]"#,
            r#"[{"name": "sid", "value": "a=b c", "domain": ".a.test", "path": "/app", "expiry": 2000000000,
                "httpOnly": true, "secure": true}]"#,
        ] {
            assert_eq!(read_cookie_file(text.as_bytes()).unwrap().cookies, std::slice::from_ref(&expected), "{text}");
        }
    }

    #[test]
    fn a_fault_is_placed_and_not_quoted() {
        for (text, saying) in [
            ("a.test\tFALSE\t/\tFALSE\t0\ta\t1\nhunter2", "line 2 lacks"),
            ("a.test\tFALSE\t/\tFALSE\thunter2\ta\t1", "line 1 has an expiry"),
            (r#"[{"name": "a", "value": "hunter2; Path=/", "domain": "a.test"}]"#, "cookie 1 has a name or a value"),
            ("{\"cookies\": [hunter2", "line 1, column"),
            ("# empty", "no cookie"),
            (
                r#"[{"name": "", "value": "hunter2"}, {"name": "a", "value": "", "domain": "a.test"}]"#,
                "cookie 1 has no name",
            ),
        ] {
            let problem = read_cookie_file(text.as_bytes()).map_or_else(|whole| whole, |file| file.skipped.concat());
            assert!(problem.contains(saying) && !problem.contains("hunter2"), "{problem}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_read_can_be_set(
            domain in "\\.?[a-c.:\\[ ]{0,6}",
            path in "/?[a é?#]{0,4}",
            expires in "-?[0-9e.]{0,20}",
            name in "[a;= ]{0,3}",
        ) {
            let line = format!("{domain}\tTRUE\t{path}\tFALSE\t{expires}\t{name}\tv");
            for cookie in read_cookie_file(line.as_bytes()).map(|file| file.cookies).unwrap_or_default() {
                prop_assert!(cookie.url().is_some() && cookie.path.starts_with('/'));
                prop_assert!(!cookie.name.contains([';', '=']));
            }
        }
    }
}
