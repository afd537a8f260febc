//! The connection to a model's server: its address, its key, and the user's proxy and authorities.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::TryStreamExt;
use reqwest::{Certificate, Method, Proxy, RequestBuilder, Response};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, Lines};
use tokio_util::io::StreamReader;
use url::Url;

use super::choice::ModelChoice;
use super::failure::ModelError;
use crate::base::address;
use crate::base::secret::Secret;
use crate::redact::Redactor;
use crate::storage::Provider;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A model on a laptop can take minutes to read its prompt.
const READ_TIMEOUT: Duration = Duration::from_secs(600);
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// `--proxy` and `--ca-file`.
#[derive(Clone, Default)]
pub struct NetworkOptions {
    pub proxy: Option<String>,
    pub ca_file: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Server {
    pub(super) provider: Provider,
    pub(super) url: Url,
    pub(super) key: Option<Secret>,
    pub(super) http: reqwest::Client,
}

impl Server {
    pub fn new(choice: &ModelChoice, key: Option<Secret>, network: &NetworkOptions) -> Result<Self, String> {
        let (url, provider) = (choice.url()?, choice.provider);
        if key.is_none() && provider.needs_key() {
            return Err(format!(
                "There is no API key for {}. Enter it in the sidebar's set-up, run `hermes-browser vault key {}`, or \
                 set HERMES_API_KEY.",
                provider.label(),
                choice.key_name()?
            ));
        }
        let http = client(&url, network).map_err(|cause| format!("No connection to a model can be made: {cause}."))?;
        Ok(Self { provider, url, key, http })
    }

    pub(super) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub(super) fn without_key(&self, text: &str) -> String {
        Redactor::new(self.key.as_ref().map(Secret::expose)).text(text).into_owned()
    }

    /// A request for a path under the server's address, with the key where this provider takes it.
    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path()));
        let request = self.http.request(method, url);
        let Some(key) = self.key.as_ref().map(Secret::expose) else { return request };
        match self.provider {
            Provider::Anthropic => request.header("x-api-key", key).header("anthropic-version", ANTHROPIC_VERSION),
            Provider::Gemini => request.header("x-goog-api-key", key),
            _ if self.is_azure() => request.header("api-key", key).bearer_auth(key),
            _ => request.bearer_auth(key),
        }
    }

    fn is_azure(&self) -> bool {
        self.url.query_pairs().any(|(name, _)| name == "api-version")
    }

    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let response = request.send().await.map_err(|error| ModelError::of_connection(&self.origin(), &error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Err(ModelError::of_refusal(&self.origin(), status, &headers, &response.text().await.unwrap_or_default()))
    }

    /// Posts the body, and gives the answer line by line as it arrives.
    pub(super) async fn stream(
        &self,
        path: &str,
        body: &Value,
    ) -> Result<Lines<impl AsyncBufRead + Unpin + use<>>, ModelError> {
        let response = self.send(self.request(Method::POST, path).json(body)).await?;
        Ok(StreamReader::new(Box::pin(response.bytes_stream().map_err(std::io::Error::other))).lines())
    }
}

fn client(url: &Url, network: &NetworkOptions) -> Result<reqwest::Client, Box<dyn std::error::Error>> {
    // A redirect would take the key along, in a header that nothing knows to strip.
    let mut http = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT);
    match &network.proxy {
        _ if address::is_loopback(url) => http = http.no_proxy(),
        // As for pages, a SOCKS proxy looks up the host's name.
        Some(proxy) => http = http.proxy(Proxy::all(proxy.replacen("socks5://", "socks5h://", 1))?),
        None => {}
    }
    if let Some(file) = &network.ca_file {
        http = http.tls_certs_merge(Certificate::from_pem_bundle(&std::fs::read(file)?)?);
    }
    Ok(http.build()?)
}
