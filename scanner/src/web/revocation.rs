//! Refuses a site whose certificate has been revoked.
//!
//! Browsers do so from lists of their own, but behind the proxy they no longer see a site's
//! certificate. So it is looked up in its issuer's list, which names no site to the issuer.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use http_body_util::{BodyExt, Empty, Limited};
use hyper::body::Bytes;
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use quick_cache::{Weighter, sync::Cache};
use rustls::{
    CertificateError, RootCertStore,
    crypto::WebPkiSupportedAlgorithms,
    pki_types::{CertificateDer, UnixTime},
};
use tokio::{task::spawn_blocking, time::timeout};
use webpki::{
    BorrowedCertRevocationList, CertRevocationList, EndEntityCert, KeyUsage,
    RevocationOptionsBuilder, UnknownStatusPolicy,
};
use x509_parser::{
    extensions::{DistributionPointName, GeneralName, ParsedExtension},
    parse_x509_certificate,
};

use super::dial::Dialer;

const MAX_LIST_BYTES: usize = 32 << 20;
const MAX_KEPT_BYTES: u64 = 64 << 20;
/// How long a connection waits for a list. The download goes on, for later ones.
const PATIENCE: Duration = Duration::from_secs(3);
const DOWNLOAD_TIME: Duration = Duration::from_secs(60);
const KEEP_LIST: Duration = Duration::from_secs(12 * 3600);
const KEEP_FAILURE: Duration = Duration::from_secs(600);

#[derive(Clone)]
struct Download {
    list: Option<Bytes>,
    expires: Instant,
}

#[derive(Clone)]
struct Size;

impl Weighter<String, Download> for Size {
    fn weight(&self, url: &String, download: &Download) -> u64 {
        (size_of::<Download>() + url.len() + download.list.as_ref().map_or(0, Bytes::len)) as u64
    }
}

pub struct Revocations {
    roots: Arc<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
    client: Client<Dialer, Empty<Bytes>>,
    downloads: Cache<String, Download, Size>,
    /// Connections that went ahead although a list could not be had or used.
    pub unchecked: AtomicU64,
}

/// Where the list that covers a certificate is.
fn list_url(certificate: &[u8]) -> Option<String> {
    let (_, certificate) = parse_x509_certificate(certificate).ok()?;
    let mut extensions = certificate.iter_extensions();
    let points = extensions.find_map(|it| match it.parsed_extension() {
        ParsedExtension::CRLDistributionPoints(points) => Some(points),
        _ => None,
    })?;
    let names = points.iter().flat_map(|it| match &it.distribution_point {
        Some(DistributionPointName::FullName(names)) => names.as_slice(),
        _ => &[],
    });
    names.into_iter().find_map(|name| match name {
        GeneralName::URI(url) if url.starts_with("http://") => Some(url.to_string()),
        _ => None,
    })
}

impl Revocations {
    pub fn new(
        roots: Arc<RootCertStore>,
        algorithms: WebPkiSupportedAlgorithms,
        dialer: Dialer,
    ) -> Self {
        let mut client = Client::builder(TokioExecutor::new());
        Self {
            roots,
            algorithms,
            client: client.pool_max_idle_per_host(0).build(dialer),
            // So few are expected that the cache has one shard, in which the largest list fits.
            downloads: Cache::with_weighter(32, MAX_KEPT_BYTES, Size),
            unchecked: AtomicU64::new(0),
        }
    }

    /// `chain` is as a site sent it, and has been verified. As in browsers, a site is not refused
    /// because its issuer does not answer.
    pub async fn check(
        self: &Arc<Self>,
        chain: Vec<CertificateDer<'static>>,
    ) -> Result<(), rustls::Error> {
        let urls = self.verify(&chain, &[]).unwrap_or_default();
        if urls.is_empty() {
            return Ok(());
        }
        let list = async |url| {
            let download = tokio::spawn(Arc::clone(self).list(url));
            timeout(PATIENCE, download).await.ok()?.ok()?
        };
        let lists = join_all(urls.into_iter().map(list)).await;
        let has_all = lists.iter().all(Option::is_some);
        let (this, lists): (_, Vec<_>) = (Arc::clone(self), lists.into_iter().flatten().collect());
        match spawn_blocking(move || this.verify(&chain, &lists)).await {
            Ok(Err(webpki::Error::CertRevoked)) => return Err(CertificateError::Revoked.into()),
            Ok(Ok(_)) if has_all => {}
            _ => _ = self.unchecked.fetch_add(1, Ordering::Relaxed),
        }
        Ok(())
    }

    /// Returns the URLs of the lists for the path to a root. A site can send other certificates
    /// too, which nobody has vouched for.
    fn verify(
        &self,
        chain: &[CertificateDer],
        lists: &[Bytes],
    ) -> Result<Vec<String>, webpki::Error> {
        let (own, others) = chain.split_first().ok_or(webpki::Error::BadDer)?;
        let lists: Vec<CertRevocationList> = lists
            .iter()
            .map(|it| BorrowedCertRevocationList::from_der(it).map(Into::into))
            .collect::<Result<_, _>>()?;
        let lists: Vec<_> = lists.iter().collect();
        let options = RevocationOptionsBuilder::new(&lists).ok();
        let certificate = EndEntityCert::try_from(own)?;
        let path = certificate.verify_for_usage(
            self.algorithms.all,
            &self.roots.roots,
            others,
            UnixTime::now(),
            KeyUsage::server_auth(),
            options.map(|it| it.with_status_policy(UnknownStatusPolicy::Allow).build()),
            None,
        )?;
        let issuers = path.intermediate_certificates();
        let urls = issuers.map(|it| list_url(&it.der())).chain([list_url(own)]);
        Ok(urls.flatten().collect())
    }

    async fn list(self: Arc<Self>, url: String) -> Option<Bytes> {
        let mut last = None;
        if let Some((_, old)) = self
            .downloads
            .remove_if(&url, |it| it.expires < Instant::now())
        {
            last = old.list;
        }
        let download = async {
            let list = timeout(DOWNLOAD_TIME, self.download(&url)).await;
            let list = list.ok().flatten();
            let lifetime = if list.is_some() {
                KEEP_LIST
            } else {
                KEEP_FAILURE
            };
            Ok::<_, !>(Download {
                list: list.or(last),
                expires: Instant::now() + lifetime,
            })
        };
        let Ok(download) = self.downloads.get_or_insert_async(&url, download).await;
        download.list
    }

    async fn download(&self, url: &str) -> Option<Bytes> {
        let response = self.client.get(url.parse().ok()?).await.ok()?;
        let body = Limited::new(response.into_body(), MAX_LIST_BYTES);
        let bytes = body.collect().await.ok()?.to_bytes();
        let is_list = BorrowedCertRevocationList::from_der(&bytes).is_ok();
        is_list.then_some(bytes)
    }
}
