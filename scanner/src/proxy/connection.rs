//! One connection from a browser: plain requests, or a tunnel to a site.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use hyper::{
    Method, Request, Response, StatusCode, Uri,
    body::Incoming,
    http::uri::{Authority, Scheme},
    service::service_fn,
    upgrade,
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto,
};
use minerguard_common::site::Origin;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, copy_bidirectional},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::{
    Proxy, exchange,
    reply::{Reply, refusal},
};
use crate::web::client::{MAX_HEADER_BYTES, MAX_HEADERS, Session};

/// For a handshake or the next request.
const IDLE: Duration = Duration::from_secs(120);
const TLS_HANDSHAKE: u8 = 0x16;
const MAX_STREAMS: u32 = 128;

/// What the requests of one connection share.
pub struct Connection {
    pub proxy: Arc<Proxy>,
    pub session: Session<Incoming>,
    _seat: OwnedSemaphorePermit,
}

/// Errors are the browser's to show. In a log they would be a history of its sites.
pub async fn serve(proxy: Arc<Proxy>, stream: TcpStream, seat: OwnedSemaphorePermit) {
    let session = proxy.settings.upstream.session();
    let connection = Arc::new(Connection {
        proxy,
        session,
        _seat: seat,
    });
    speak(stream, server().http1_only(), |request| {
        Arc::clone(&connection).outside(request)
    })
    .await;
}

fn server() -> auto::Builder<TokioExecutor> {
    let mut server = auto::Builder::new(TokioExecutor::new());
    (server
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE))
    .max_headers(MAX_HEADERS)
    .preserve_header_case(true)
    .auto_date_header(false);
    (server.http2().max_concurrent_streams(MAX_STREAMS))
        .max_header_list_size(MAX_HEADER_BYTES)
        .auto_date_header(false);
    server
}

async fn speak<F: Future<Output = Reply> + Send + 'static>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    server: auto::Builder<TokioExecutor>,
    answer: impl Fn(Request<Incoming>) -> F,
) {
    let service = service_fn(|request| {
        let reply = answer(request);
        async { Ok::<_, !>(reply.await) }
    });
    let _ = server
        .serve_connection_with_upgrades(TokioIo::new(stream), service)
        .await;
}

fn origin(scheme: &Scheme, authority: &Authority) -> Option<Origin> {
    format!("{scheme}://{authority}").parse().ok()
}

impl Connection {
    async fn outside(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        let is_tunnel = request.method() == Method::CONNECT;
        let scheme = if is_tunnel {
            Some(&Scheme::HTTPS)
        } else {
            request.uri().scheme()
        };
        let site = scheme
            .zip(request.uri().authority())
            .and_then(|(scheme, host)| origin(scheme, host).zip(Some(host.clone())));
        match site {
            Some((origin, authority)) if is_tunnel => self.tunnel(request, origin, authority).await,
            Some((origin, _)) => exchange::pass(self, request, origin).await,
            None => refusal(
                StatusCode::BAD_REQUEST,
                "this is a proxy, and the request names no site",
            ),
        }
    }

    async fn tunnel(
        self: Arc<Self>,
        request: Request<Incoming>,
        origin: Origin,
        authority: Authority,
    ) -> Reply {
        let Proxy {
            settings, counts, ..
        } = &*self.proxy;
        let mut site = None;
        if settings.uninspected.has(&origin) {
            counts.add("uninspected", "");
            let uri = origin.to_string().parse().unwrap_or_default();
            match settings.upstream.dialer.clone().dial(uri).await {
                Ok(stream) => site = Some(stream.into_inner()),
                Err(error) => return exchange::failure(&self.proxy, &error),
            }
        }
        tokio::spawn(async move {
            let mut browser = TokioIo::new(upgrade::on(request).await?);
            match site {
                Some(mut site) => drop(copy_bidirectional(&mut browser, &mut site).await),
                None => self.intercept(browser, authority).await?,
            }
            anyhow::Ok(())
        });
        Response::default()
    }

    /// A WebSocket without TLS comes through a tunnel too.
    async fn intercept(
        self: Arc<Self>,
        browser: TokioIo<upgrade::Upgraded>,
        authority: Authority,
    ) -> Result<()> {
        let mut browser = BufReader::with_capacity(1, browser);
        let inside = |scheme: Scheme| {
            let (this, authority) = (&self, &authority);
            move |request| Arc::clone(this).inside(request, scheme.clone(), authority.clone())
        };
        if timeout(IDLE, browser.fill_buf()).await?? != [TLS_HANDSHAKE] {
            speak(browser, server().http1_only(), inside(Scheme::HTTP)).await;
            return Ok(());
        }
        let acceptor = TlsAcceptor::from(
            self.proxy
                .settings
                .authority
                .pose_as(authority.host().trim_end_matches('.'))?,
        );
        let accepted = timeout(IDLE, acceptor.accept(browser)).await?;
        let stream = accepted.inspect_err(|_| self.proxy.counts.add("handshakes", ""))?;
        speak(stream, server(), inside(Scheme::HTTPS)).await;
        Ok(())
    }

    /// A request goes to the tunnel's site, whatever it names itself.
    async fn inside(
        self: Arc<Self>,
        mut request: Request<Incoming>,
        scheme: Scheme,
        authority: Authority,
    ) -> Reply {
        let site = origin(&scheme, &authority);
        let is_other = request
            .uri()
            .authority()
            .is_some_and(|named| origin(&scheme, named) != site);
        let path = request.uri().path_and_query().map_or("/", |it| it.as_str());
        let usual_port = if scheme == Scheme::HTTPS { 443 } else { 80 };
        let host = if authority.port_u16() == Some(usual_port) {
            authority.host()
        } else {
            authority.as_str()
        };
        match (
            site,
            Uri::builder()
                .scheme(scheme)
                .authority(host)
                .path_and_query(path)
                .build(),
        ) {
            (Some(site), Ok(uri)) if !is_other && request.method() != Method::CONNECT => {
                *request.uri_mut() = uri;
                exchange::pass(self, request, site).await
            }
            _ => refusal(
                StatusCode::MISDIRECTED_REQUEST,
                "this connection is for another site",
            ),
        }
    }
}
