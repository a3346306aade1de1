//! Serves `/metrics`, `/healthz` and `/readyz`. Every answer comes from the sensor's own loop at
//! the time of asking, so a sensor that hangs never looks healthy.

use std::{collections::VecDeque, convert::Infallible, time::Duration};

use anyhow::{Result, ensure};
use http_body_util::Full;
use hyper::{
    Method, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{ALLOW, CONTENT_TYPE, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, UnixStream},
    sync::mpsc,
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::control::{self, PATIENCE, Peer, Query, Reply, Request};

/// A further client takes the place of the oldest, so idle ones cannot keep a scrape out.
const MAX_CONNECTIONS: usize = 128;
/// Longer than a usual scrape interval, so that Prometheus keeps its connection.
const IDLE: Duration = Duration::from_secs(90);
const MAX_REQUEST_BYTES: usize = 32 << 10;

pub async fn serve(port: TcpListener, sensor: UnixStream) {
    let (queries, waiting) = mpsc::channel(1);
    tokio::select! {
        () = accept(port, queries) => {}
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

async fn accept(port: TcpListener, queries: mpsc::Sender<Query>) {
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
        let queries = queries.clone();
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .max_buf_size(MAX_REQUEST_BYTES)
            .serve_connection(
                TokioIo::new(stream),
                service_fn(move |request| respond(request, queries.clone())),
            );
        connections.push_back(tokio::spawn(connection));
    }
}

async fn respond(
    http: hyper::Request<Incoming>,
    queries: mpsc::Sender<Query>,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let (request, liveness_only) = match http.uri().path() {
        "/metrics" => (Request::Metrics, false),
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
        match timeout(PATIENCE, control::ask(&queries, request, Peer::Network)).await {
            Ok(Ok(Reply::Metrics(metrics))) => {
                let mut response = text(StatusCode::OK, metrics);
                let format = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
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
