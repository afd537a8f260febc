//! The certificate authority that vouches for the proxy to Servo. Its key never leaves memory.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::kx_group;
use rustls::pki_types::PrivatePkcs8KeyDer;

const MAX_HOSTS: usize = 512;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    leaf_key: KeyPair,
    hosts: Mutex<HashMap<String, Arc<ServerConfig>>>,
}

impl Authority {
    pub fn new() -> anyhow::Result<Self> {
        let mut params = dated(CertificateParams::default());
        params.distinguished_name.push(DnType::CommonName, "Hermes Browser proxy");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok(Self {
            issuer: CertifiedIssuer::self_signed(params, new_key()?)?,
            leaf_key: new_key()?,
            hosts: Mutex::default(),
        })
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// A TLS server that passes for `host`.
    pub fn server_for(&self, host: &str) -> anyhow::Result<Arc<ServerConfig>> {
        if let Some(config) = self.hosts.lock().get(host) {
            return Ok(config.clone());
        }
        let mut params =
            dated(CertificateParams::new([host.trim_matches(['[', ']']).trim_end_matches('.').to_owned()])?);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.serial_number = Some(rand::random::<u64>().into());
        let certificate = params.signed_by(&self.leaf_key, &self.issuer)?;
        let key = PrivatePkcs8KeyDer::from(self.leaf_key.serialize_der());
        // The handshake never leaves the machine, so a post-quantum one would only cost time.
        let crypto = CryptoProvider { kx_groups: vec![kx_group::X25519], ..CryptoProvider::clone(&super::crypto()) };
        let config = Arc::new(
            ServerConfig::builder_with_provider(Arc::new(crypto))
                .with_safe_default_protocol_versions()?
                .with_no_client_auth()
                .with_single_cert(vec![certificate.der().clone()], key.into())?,
        );

        let mut hosts = self.hosts.lock();
        if hosts.len() == MAX_HOSTS {
            hosts.clear();
        }
        hosts.insert(host.to_owned(), config.clone());
        Ok(config)
    }
}

/// Servo opens a connection for each request that is under way, and this curve makes the handshakes cheap.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

/// macOS refuses a server certificate that is valid for more than 825 days.
fn dated(mut params: CertificateParams) -> CertificateParams {
    const DAY: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
    let now = std::time::SystemTime::now();
    params.not_before = (now - 2 * DAY).into();
    params.not_after = (now + 800 * DAY).into();
    params
}
