//! Sends requests to sites, whose certificates must lead to one of the system's roots and must not
//! be revoked.

use std::{
    error::Error,
    pin::pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use anyhow::{Result, ensure};
use futures_util::future::BoxFuture;
use hyper::{
    Request, Response, Uri,
    body::{Body, Incoming},
    header::UPGRADE,
};
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::{
    client::legacy::{self, Client, connect::capture_connection},
    rt::{TokioExecutor, TokioTimer},
};
use rustls::{ClientConfig, RootCertStore, crypto::aws_lc_rs};
use tokio::sync::OnceCell;
use tower_service::Service;

use super::{
    dial::{Dialer, LocalAddress},
    revocation::Revocations,
};

/// What a stream may have in flight. The connection's window is larger, so that a few paused
/// videos do not stall the rest.
const STREAM_WINDOW: u32 = 1 << 20;
const CONNECTION_WINDOW: u32 = 16 << 20;
/// As in Chromium.
pub const MAX_HEADER_BYTES: u32 = 256 << 10;
pub const MAX_HEADERS: usize = 500;
const IDLE: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub struct Upstream {
    pub dialer: Dialer,
    pub revocations: Arc<Revocations>,
    /// For HTTP/2 or 1.1, and for 1.1 alone.
    tls: [Arc<ClientConfig>; 2],
}

impl Upstream {
    pub fn new(dialer: Dialer) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        ensure!(
            !roots.is_empty(),
            "the system has no root certificates; install ca-certificates"
        );
        let (roots, provider) = (Arc::new(roots), aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let revocations = Revocations::new(Arc::clone(&roots), algorithms, dialer.clone()).into();
        let old = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let mut any = old.clone();
        any.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Self {
            dialer,
            revocations,
            tls: [any.into(), old.into()],
        })
    }

    pub fn session<B>(&self) -> Session<B>
    where
        B: Body<Data: Send> + Send,
    {
        let mut builder = Client::builder(TokioExecutor::new());
        builder
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE)
            .http1_preserve_header_case(true)
            .http1_max_headers(MAX_HEADERS)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http2_max_header_list_size(MAX_HEADER_BYTES)
            .http2_initial_stream_window_size(STREAM_WINDOW)
            .http2_initial_connection_window_size(CONNECTION_WINDOW);
        let [any, upgrades] = self.tls.clone().map(|tls| {
            builder.build(Connector {
                https: HttpsConnector::from((self.dialer.clone(), tls)),
                revocations: Arc::clone(&self.revocations),
            })
        });
        Session {
            any,
            upgrades,
            connected: OnceCell::new(),
        }
    }
}

/// Hands out a connection only once its certificate has been looked up.
#[derive(Clone)]
struct Connector {
    https: HttpsConnector<Dialer>,
    revocations: Arc<Revocations>,
}

impl Service<Uri> for Connector {
    type Response = <HttpsConnector<Dialer> as Service<Uri>>::Response;
    type Error = Box<dyn Error + Send + Sync>;
    type Future = BoxFuture<'static, Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.https.poll_ready(context)
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let (connecting, revocations) = (self.https.call(uri), Arc::clone(&self.revocations));
        Box::pin(async move {
            let stream = connecting.await?;
            if let MaybeHttpsStream::Https(tls) = &stream {
                let (_, session) = tls.inner().get_ref();
                let chain = session.peer_certificates().unwrap_or_default();
                revocations.check(chain.into()).await?;
            }
            Ok(stream)
        })
    }
}

/// Connections that serve one of a browser's, and no other: a site may tie a login to them.
pub struct Session<B> {
    any: Client<Connector, B>,
    upgrades: Client<Connector, B>,
    connected: OnceCell<()>,
}

impl<B> Session<B>
where
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + Unpin + 'static,
{
    pub async fn send(&self, mut request: Request<B>) -> Result<Response<Incoming>, legacy::Error> {
        let is_upgrade = request.headers().contains_key(UPGRADE);
        let client = if is_upgrade {
            &self.upgrades
        } else {
            &self.any
        };
        let mut connection = capture_connection(&mut request);
        let (mut response, mut early) = (pin!(client.request(request)), None);
        // Until the first connection shows whether it can be shared, each request would open one.
        let connect = async {
            tokio::select! {
                outcome = &mut response => early = Some(outcome),
                () = async { drop(connection.wait_for_connection_metadata().await) } => {}
            }
        };
        self.connected.get_or_init(|| connect).await;
        match early {
            Some(outcome) => outcome,
            None => response.await,
        }
    }
}

/// Why a site gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Failure {
    LocalAddress,
    Tls,
    Network,
}

impl Failure {
    /// With the innermost cause's words.
    pub fn of(mut error: &(dyn Error + 'static)) -> (Self, String) {
        loop {
            // An I/O error's `source` skips the error that it wraps.
            let wrapped = error
                .downcast_ref::<std::io::Error>()
                .and_then(|it| it.get_ref());
            error = match wrapped.map(|it| it as &dyn Error).or(error.source()) {
                _ if error.is::<LocalAddress>() => return (Self::LocalAddress, error.to_string()),
                _ if error.is::<rustls::Error>() => return (Self::Tls, error.to_string()),
                Some(cause) => cause,
                None => return (Self::Network, error.to_string()),
            };
        }
    }
}
