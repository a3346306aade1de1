//! Tokens and certificates, as their files hold them. No error repeats the text.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::{
    crypto::{CryptoProvider, aws_lc_rs},
    pki_types::{CertificateDer, pem::PemObject},
};

pub fn cryptography() -> Arc<CryptoProvider> {
    aws_lc_rs::default_provider().into()
}

/// Without the byte-order mark that some editors add.
pub fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub fn token(text: &str) -> Result<String> {
    let token = unmarked(text).trim();
    ensure!(
        !token.is_empty() && token.bytes().all(|it| it.is_ascii_graphic()),
        "it must hold one word of ASCII"
    );
    Ok(token.into())
}

pub fn certificates(text: &str) -> Result<Vec<CertificateDer<'static>>> {
    let all: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(unmarked(text).as_bytes()).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .context("it holds no certificate in PEM, or a damaged one")
}
