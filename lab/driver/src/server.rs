//! Serves one browser: the files in `lab/dist`, each page's mailbox and a large download.
//! Every request has its own connection and thread, so long polls cannot starve anything.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddrV4, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use rustix::net::{Shutdown, shutdown};

use crate::bundles::dist;
use crate::download;
use crate::site::Site;

/// Always free, because each browser has its own network namespace.
pub(crate) const PORT: u16 = 8000;
/// The path, query and fragment of every page, so that a test can tell if one leaks.
pub const PRIVATE: &str = "private-to-the-user";
pub(crate) const FIRST_SITE: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::LOCALHOST, PORT);

/// Takes `?workload=NAME`.
pub(crate) const SERVICE_WORKER: &str = "/service-worker-main.js";

const NEVER_CACHED: &str = "no-store";
/// As on a real site, a new worker finds its code in the cache.
const CACHED: &str = "max-age=3600";

#[derive(Clone, Default)]
struct Sites(Arc<Mutex<HashMap<IpAddr, Arc<Site>>>>);

impl Sites {
    fn lock(&self) -> MutexGuard<'_, HashMap<IpAddr, Arc<Site>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self) -> Arc<Site> {
        let mut sites = self.lock();
        let ip = Ipv4Addr::from_bits(FIRST_SITE.ip().to_bits() + sites.len() as u32);
        let site = Arc::new(Site::new(SocketAddrV4::new(ip, PORT)));
        sites.insert(ip.into(), Arc::clone(&site));
        site
    }
}

pub(crate) struct Server {
    listener: TcpListener,
    sites: Sites,
    /// The page that the browser starts on.
    pub first_site: Arc<Site>,
}

impl Server {
    pub fn start(listener: TcpListener) -> Result<Self> {
        let sites = Sites::default();
        let server = Self {
            listener: listener.try_clone()?,
            first_site: sites.add(),
            sites: sites.clone(),
        };
        thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let sites = sites.clone();
                // Browsers drop connections at will; a page that needed the answer reports it.
                thread::spawn(move || answer(&stream, &sites).ok());
            }
        });
        Ok(server)
    }

    pub fn add_site(&self) -> Arc<Site> {
        self.sites.add()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This makes the pending `accept` fail, which ends its thread.
        shutdown(&self.listener, Shutdown::Both).ok();
        self.sites.lock().values().for_each(|site| site.abandon());
    }
}

fn answer(stream: &TcpStream, sites: &Sites) -> Result<()> {
    let (target, body) = read_request(stream)?;
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    let parameter = |name| {
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find_map(|(key, value)| (key == name).then_some(value))
    };
    let site = sites.lock().get(&stream.local_addr()?.ip()).cloned();
    let site = site.context("no such site")?;
    match path {
        "/order" => {
            let order = site.next_order().context("the browser has ended")?;
            respond(
                stream,
                "application/json",
                NEVER_CACHED,
                &serde_json::to_vec(&order)?,
            )
        }
        "/report" => {
            site.receive(serde_json::from_slice(&body)?);
            respond(stream, "text/plain", NEVER_CACHED, &[])
        }
        "/download" => {
            let Ok(rate) = parameter("rate").map(str::parse).transpose() else {
                return refuse(stream, "400 Bad Request");
            };
            let kind = "application/octet-stream";
            send_head(stream, "200 OK", kind, NEVER_CACHED, download::BYTES)?;
            Ok(download::send(stream, rate)?)
        }
        SERVICE_WORKER => {
            let workload = parameter("workload").context("no workload")?;
            let script = format!(
                "import setup from '/workloads/{workload}.js';\n\
                 import {{ serve }} from '/service-worker.js';\n\
                 serve(setup);\n"
            );
            respond(stream, "text/javascript", CACHED, script.as_bytes())
        }
        _ if path == "/" || path.ends_with(PRIVATE) => send_file(stream, "index.html"),
        path => send_file(stream, path.trim_start_matches('/')),
    }
}

/// The path with its query, and the body.
fn read_request(stream: &TcpStream) -> Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        ensure!(reader.read_until(b'\n', &mut head)? > 0, "no request");
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head)?;

    let mut body = Vec::new();
    let mut headers = request.headers.iter();
    if let Some(length) = headers.find(|header| header.name.eq_ignore_ascii_case("content-length"))
    {
        let length = str::from_utf8(length.value)?.parse()?;
        reader.take(length).read_to_end(&mut body)?;
    }
    Ok((request.path.context("no path")?.to_owned(), body))
}

fn send_file(stream: &TcpStream, path: &str) -> Result<()> {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js" | "mjs") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let inside = path.split('/').all(|part| part != "..");
    match inside.then(|| fs::read(dist().join(path))) {
        Some(Ok(contents)) => respond(stream, kind, CACHED, &contents),
        _ => refuse(stream, "404 Not Found"),
    }
}

fn refuse(stream: &TcpStream, status: &str) -> Result<()> {
    send_head(stream, status, "text/plain", NEVER_CACHED, 0)
}

fn respond(mut stream: &TcpStream, kind: &str, cache: &str, body: &[u8]) -> Result<()> {
    send_head(stream, "200 OK", kind, cache, body.len())?;
    Ok(stream.write_all(body)?)
}

/// The cross-origin headers give pages `SharedArrayBuffer` and a fine clock, and let them be framed.
fn send_head(
    mut stream: &TcpStream,
    status: &str,
    kind: &str,
    cache: &str,
    length: usize,
) -> Result<()> {
    let head = format!(
        "HTTP/1.1 {status}\r\n\
         Content-Type: {kind}\r\n\
         Content-Length: {length}\r\n\
         Cache-Control: {cache}\r\n\
         Connection: close\r\n\
         Cross-Origin-Resource-Policy: cross-origin\r\n\
         Cross-Origin-Opener-Policy: same-origin\r\n\
         Cross-Origin-Embedder-Policy: require-corp\r\n\r\n"
    );
    Ok(stream.write_all(head.as_bytes())?)
}
