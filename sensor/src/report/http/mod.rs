//! Serves `/metrics`, `/healthz` and `/readyz`. Every answer comes from the sensor's own loop at
//! the time of asking, so a sensor that hangs never looks healthy.

pub mod access;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use http_body_util::Full;
use hyper::{
    Method, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use minerguard_common::metrics::MEDIA_TYPE;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream, UnixStream},
    sync::mpsc,
    task::JoinHandle,
    time::{sleep, timeout},
};

use self::access::{Gate, Leave};
use super::control::{self, PATIENCE, Peer, Query, Reply, Request};

/// A further client takes the place of the oldest, so idle ones cannot keep a scrape out.
const MAX_CONNECTIONS: usize = 128;
/// Longer than a usual scrape interval, so that Prometheus keeps its connection.
const IDLE: Duration = Duration::from_secs(90);
const MAX_REQUEST_BYTES: usize = 32 << 10;

struct Server {
    gate: Gate,
    queries: mpsc::Sender<Query>,
}

pub async fn serve(port: TcpListener, sensor: UnixStream, gate: Gate) {
    let (queries, waiting) = mpsc::channel(1);
    tokio::select! {
        () = accept(port, Arc::new(Server { gate, queries })) => {}
        _ = relay(sensor, waiting) => {}
    }
}

/// Puts queries to the sensor one at a time, until it has gone.
async fn relay(sensor: UnixStream, mut waiting: mpsc::Receiver<Query>) -> Result<()> {
    let mut sensor = BufReader::new(sensor);
    let mut text = String::new();
    loop {
        let query = tokio::select! {
            Some(query) = waiting.recv() => query,
            // The sensor never speaks first, so this is its end.
            _ = sensor.fill_buf() => return Ok(()),
        };
        sensor.write_all(&control::line(&query.request)?).await?;
        text.clear();
        ensure!(sensor.read_line(&mut text).await? > 0);
        let _ = query.reply.send(serde_json::from_str(&text)?);
    }
}

async fn accept(port: TcpListener, server: Arc<Server>) {
    let mut connections: VecDeque<JoinHandle<_>> = VecDeque::new();
    loop {
        let accepted = port.accept().await;
        connections.retain(|connection| !connection.is_finished());
        if accepted.is_err() || connections.len() >= MAX_CONNECTIONS {
            // An error is most likely a lack of descriptors, which this cures as well.
            match connections.pop_front() {
                Some(oldest) => {
                    oldest.abort();
                    let _ = oldest.await;
                }
                None => sleep(Duration::from_millis(100)).await,
            }
        }
        let Ok((stream, _)) = accepted else { continue };
        connections.push_back(tokio::spawn(greet(stream, Arc::clone(&server))));
    }
}

async fn greet(stream: TcpStream, server: Arc<Server>) -> Result<()> {
    let Some(tls) = &server.gate.tls else {
        return converse(stream, false, &server).await;
    };
    let stream = timeout(IDLE, tls.accept(stream)).await??;
    // One that did not verify has ended the handshake.
    let has_certificate = stream.get_ref().1.peer_certificates().is_some();
    converse(Box::new(stream), has_certificate, &server).await
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    has_certificate: bool,
    server: &Server,
) -> Result<()> {
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_buf_size(MAX_REQUEST_BYTES)
        .serve_connection(
            TokioIo::new(stream),
            service_fn(|request| respond(request, has_certificate, server)),
        );
    Ok(connection.await?)
}

async fn respond(
    http: hyper::Request<Incoming>,
    has_certificate: bool,
    server: &Server,
) -> Result<Response<Full<Bytes>>, !> {
    let authorization = http.headers().get(AUTHORIZATION);
    let leave = (server.gate).leave(
        has_certificate,
        authorization.and_then(|it| it.to_str().ok()),
    );
    let with_sites = leave == Leave::WithSites;
    let (request, liveness_only) = match http.uri().path() {
        "/metrics" if leave == Leave::Refused => {
            let why = "this takes the sensor's token or a client certificate\n";
            let mut response = text(StatusCode::UNAUTHORIZED, why);
            let challenge = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
            return Ok(response);
        }
        "/metrics" => (Request::Metrics { with_sites }, false),
        "/healthz" => (Request::Ready, true),
        "/readyz" => (Request::Ready, false),
        _ => {
            return Ok(text(
                StatusCode::NOT_FOUND,
                "try /metrics, /healthz or /readyz\n",
            ));
        }
    };
    if !matches!(*http.method(), Method::GET | Method::HEAD) {
        let mut response = text(StatusCode::METHOD_NOT_ALLOWED, "use GET\n");
        response
            .headers_mut()
            .insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
        return Ok(response);
    }
    Ok(
        match timeout(
            PATIENCE,
            control::ask(&server.queries, request, Peer::Network),
        )
        .await
        {
            Ok(Ok(Reply::Metrics(metrics))) => {
                let mut response = text(StatusCode::OK, metrics);
                let format = HeaderValue::from_static(MEDIA_TYPE);
                response.headers_mut().insert(CONTENT_TYPE, format);
                response
            }
            Ok(Ok(Reply::NotReady(why))) if !liveness_only => {
                text(StatusCode::SERVICE_UNAVAILABLE, why + "\n")
            }
            Ok(Ok(Reply::Ready | Reply::NotReady(_))) => text(StatusCode::OK, "ok\n"),
            _ => text(
                StatusCode::SERVICE_UNAVAILABLE,
                "the sensor does not answer\n",
            ),
        },
    )
}

fn text(status: StatusCode, body: impl Into<Bytes>) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(
        CONTENT_TYPE,
        HeaderValue::from_static("text/plain; charset=utf-8"),
    );
    response
}
