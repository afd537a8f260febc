//! The async runtime of a browser or an instance.

use tokio::runtime::Runtime;

pub fn build() -> std::io::Result<Runtime> {
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).thread_name("hermes").enable_all().build()
}
