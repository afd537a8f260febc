//! A running browser, called over its HTTP bridge.

use std::path::Path;
use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::{RUNTIME, assert_has, eventually};

pub struct Browser {
    pub process: Child,
    pub port: u16,
    pub token: String,
    http: reqwest::Client,
}

/// The bridge's answer to a call, which a test must look at.
#[must_use]
pub struct Reply(pub Value);

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.0["ok"], true, "{}", self.0);
        self.0["result"].clone()
    }

    #[track_caller]
    pub fn text(self, field: &str) -> String {
        let result = self.ok();
        result[field].as_str().map_or_else(|| result[field].to_string(), str::to_owned)
    }

    #[track_caller]
    pub fn fails(self, code: &str, saying: &str) -> String {
        assert_eq!(self.0["code"], code, "{}", self.0);
        let message = self.0["error"].as_str().unwrap();
        assert_has(message, &[saying]);
        message.to_owned()
    }
}

pub fn refs_in(text: &str) -> Vec<String> {
    regex::Regex::new(r"\[(e\d+)\]").unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

impl Browser {
    pub fn start(mut command: Command, profile: &Path) -> Self {
        let mut process = command.spawn().unwrap();
        let bridge = eventually("bridge.json", || {
            assert_eq!(process.try_wait().unwrap(), None, "the browser ended");
            let bridge: Value = serde_json::from_slice(&std::fs::read(profile.join("bridge.json")).ok()?).unwrap();
            (bridge["pid"] == process.id()).then_some(bridge)
        });
        let _inside = RUNTIME.enter();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self {
            process,
            port: bridge["port"].as_u64().unwrap() as u16,
            token: bridge["token"].as_str().unwrap().to_owned(),
            http,
        }
    }

    /// A GET, or with a body a POST. No header is added.
    pub fn http(&self, path: &str, headers: &[(&str, &str)], body: Option<String>) -> (u16, String) {
        let url = format!("http://127.0.0.1:{}{path}", self.port);
        let request = body.map_or_else(
            || self.http.get(&url),
            |body| self.http.post(&url).header("content-type", "application/json").body(body),
        );
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        RUNTIME.block_on(async {
            let response = request.send().await.unwrap();
            (response.status().as_u16(), response.text().await.unwrap())
        })
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    /// `tool` goes without its `browser_`.
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.call_as("", tool, arguments)
    }

    pub fn call_as(&self, client: &str, tool: &str, arguments: Value) -> Reply {
        let name = if tool.starts_with("credential_") { tool.to_owned() } else { format!("browser_{tool}") };
        let (status, text) = self.http(
            "/mcp/tool",
            &[("authorization", &self.bearer()), ("x-client", client)],
            Some(json!({"name": name, "args": arguments}).to_string()),
        );
        let reply: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(status == 200, reply["ok"] == true, "{status}: {text}");
        Reply(reply)
    }

    pub fn open(&self, url: &str) -> Reply {
        self.call("navigate", json!({"url": url}))
    }

    pub fn click(&self, text: &str) -> Reply {
        self.call("click", json!({"text": text}))
    }

    pub fn fill(&self, selector: &str, value: impl Into<Value>) -> Reply {
        self.call("fill", json!({"selector": selector, "value": value.into()}))
    }

    #[track_caller]
    pub fn eval(&self, code: &str) -> Value {
        self.call("eval", json!({"code": code})).ok()["value"].clone()
    }

    #[track_caller]
    pub fn read(&self, mode: &str) -> String {
        self.call("read", json!({"mode": mode})).text("content")
    }

    /// The snapshot without its refs.
    #[track_caller]
    pub fn outline(&self) -> String {
        regex::Regex::new(r" \[e\d+\]").unwrap().replace_all(&self.read("ax"), "").into_owned()
    }

    #[track_caller]
    pub fn ref_of(&self, name: &str) -> String {
        let snapshot = self.read("ax");
        let found =
            snapshot.lines().filter(|line| line.contains(&format!("\"{name}\""))).find_map(|line| refs_in(line).pop());
        found.unwrap_or_else(|| panic!("no ref is named {name:?} in:\n{snapshot}"))
    }

    pub fn tabs(&self) -> Vec<Value> {
        self.call("tabs", json!({})).ok()["tabs"].as_array().unwrap().clone()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
