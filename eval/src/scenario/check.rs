//! What must be true after a scenario, asked of the application's own data rather than of its pages.

use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::expect_text;
use crate::RUNTIME;
use crate::app::Server;
use crate::client::Client;

/// An application may store a change a little after it has shown it.
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    of: Source,
    /// JSON that the data must match. An object may have more fields than are given here.
    is: Option<Value>,
    #[serde(default)]
    shows: Vec<String>,
    #[serde(default)]
    lacks: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Source {
    /// The body of the answer to a GET of this path.
    Get(String),
    /// The rows of a query, as a list of lists.
    Sqlite {
        file: String,
        query: String,
    },
    File(String),
    /// The value of this key on the scenario's origin.
    LocalStorage(String),
    /// The bodies of the requests that began so, as a list.
    Requests(String),
}

impl Check {
    pub fn verify(&self, server: &Server, client: &mut Client) -> anyhow::Result<()> {
        ensure!(self.is.is_some() || !self.shows.is_empty() || !self.lacks.is_empty(), "It expects nothing.");
        let deadline = Instant::now() + TIMEOUT;
        loop {
            match self.of.read(server, client).and_then(|text| self.judge(&text)) {
                Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(200)),
                outcome => return outcome,
            }
        }
    }

    fn judge(&self, text: &str) -> anyhow::Result<()> {
        if let Some(wanted) = &self.is {
            let found = serde_json::from_str(text).with_context(|| format!("This is not JSON:\n{text}"))?;
            ensure!(matches(&found, wanted), "Expected {wanted}, and found {found}");
        }
        expect_text(text, &self.shows, &self.lacks)
    }
}

impl Source {
    fn read(&self, server: &Server, client: &mut Client) -> anyhow::Result<String> {
        match (self, server) {
            (Self::Get(path), _) => get(&format!("{}/{}", server.origin(), path.trim_start_matches('/'))),
            (Self::Sqlite { file, query }, _) => Ok(rows(file, query)?.to_string()),
            (Self::File(path), _) => {
                let bytes = std::fs::read(path).with_context(|| format!("Cannot read {path}"))?;
                Ok(String::from_utf8_lossy(&bytes).into_owned())
            }
            (Self::LocalStorage(key), _) => {
                client.call("browser_navigate", &json!({"url": server.origin()}))?;
                let value = client.evaluate(&format!("localStorage.getItem({})", json!(key)))?;
                value.as_str().map(str::to_owned).with_context(|| format!("Nothing is stored under {key:?}"))
            }
            (Self::Requests(start), Server::Site(site)) => {
                let requests = site.requests().into_iter().filter(|request| request_line(request).starts_with(start));
                let bodies = requests.map(|request| serde_json::from_str(&request.body).unwrap_or(json!(request.body)));
                Ok(bodies.collect::<Value>().to_string())
            }
            (Self::Requests(_), _) => bail!("The requests to an application that is its own server cannot be seen."),
        }
    }
}

fn get(url: &str) -> anyhow::Result<String> {
    RUNTIME.block_on(async {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(30)).build()?;
        Ok(http.get(url).send().await?.error_for_status()?.text().await?)
    })
}

fn rows(file: &str, query: &str) -> anyhow::Result<Value> {
    let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut statement = database.prepare(query)?;
    let columns = statement.column_count();
    let cell = |value: ValueRef| match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    };
    let rows = statement.query_map([], |row| (0..columns).map(|at| row.get_ref(at).map(cell)).collect())?;
    Ok(rows.collect::<Result<Vec<Value>, _>>()?.into())
}

fn matches(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(found), Value::Object(wanted)) => {
            wanted.iter().all(|(name, wanted)| found.get(name).is_some_and(|found| matches(found, wanted)))
        }
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| matches(found, wanted))
        }
        _ => found == wanted,
    }
}

/// Such as `POST /pets?name=Rex`.
fn request_line(request: &hermes_tests::Request) -> String {
    let separator = if request.query.is_empty() { "" } else { "?" };
    format!("{} {}{separator}{}", request.method, request.path, request.query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_may_hold_more_but_a_list_may_not() {
        let found = json!([{"id": 7, "title": "Milk"}]);
        assert!(matches(&found, &json!([{"title": "Milk"}])));
        for wanted in [json!([]), json!([{"title": "Tea"}]), json!([{"done": null}]), json!([{}, {}])] {
            assert!(!matches(&found, &wanted), "{wanted}");
        }
    }
}
