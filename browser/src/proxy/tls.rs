//! The HTTP clients that reach real servers, and the certificates that each accepts.

use std::sync::{Arc, OnceLock};

use anyhow::bail;
use http::uri::Scheme;
use http::{Request, Response};
use hyper::body::Incoming;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::Connect;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::body::Body;
use super::connector::{BoxError, Connector};
use super::crypto;
use super::unverified::AnyCertificate;

/// As in Chromium. Large sites pass hyper's 16 kB with their cookies and content security policy.
const MAX_HEADER_BYTES: u32 = 256 << 10;

/// Made at its first request, since reading the system's roots takes a while.
type SecureClient = OnceLock<Result<Client<HttpsConnector<Connector>, Body>, rustls::Error>>;

pub struct Clients {
    connector: Connector,
    extra_roots: Vec<CertificateDer<'static>>,
    plain: Client<Connector, Body>,
    verifying: SecureClient,
    /// For origins with a certificate exception. Its connections must never serve another's requests.
    unverifying: SecureClient,
}

impl Clients {
    pub fn new(connector: Connector, extra_roots_pem: Option<&str>) -> anyhow::Result<Self> {
        let extra_roots: Vec<_> =
            CertificateDer::pem_slice_iter(extra_roots_pem.unwrap_or_default().as_bytes()).flatten().collect();
        if extra_roots_pem.is_some() && extra_roots.is_empty() {
            bail!("--ca-file holds no certificate. It should be PEM text, with a BEGIN CERTIFICATE line.");
        }
        Ok(Self {
            plain: client(connector.clone()),
            connector,
            extra_roots,
            verifying: OnceLock::new(),
            unverifying: OnceLock::new(),
        })
    }

    pub async fn request(&self, request: Request<Body>, is_unverified: bool) -> Result<Response<Incoming>, BoxError> {
        if request.uri().scheme() != Some(&Scheme::HTTPS) {
            return Ok(self.plain.request(request).await?);
        }
        let secure = if is_unverified {
            self.unverifying.get_or_init(|| self.secure_client(Arc::new(AnyCertificate(crypto()))))
        } else {
            self.verifying.get_or_init(|| {
                let verifier =
                    rustls_platform_verifier::Verifier::new_with_extra_roots(self.extra_roots.clone(), crypto())?;
                self.secure_client(Arc::new(verifier))
            })
        };
        Ok(secure.as_ref().map_err(Clone::clone)?.request(request).await?)
    }

    fn secure_client(
        &self,
        verifier: Arc<dyn ServerCertVerifier>,
    ) -> Result<Client<HttpsConnector<Connector>, Body>, rustls::Error> {
        let builder = ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions()?;
        let config = builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth();
        let builder = HttpsConnectorBuilder::new().with_tls_config(config).https_only().enable_all_versions();
        Ok(client(builder.wrap_connector(self.connector.clone())))
    }
}

fn client<C: Connect + Clone>(connector: C) -> Client<C, Body> {
    Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .http2_max_header_list_size(MAX_HEADER_BYTES)
        .http1_title_case_headers(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .build(connector)
}
