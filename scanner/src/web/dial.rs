//! Connects to sites, and to nothing on this machine or its network.
//!
//! A browser keeps public pages away from local addresses. Behind a proxy it no longer sees what a
//! name resolves to, so the check is made here, on the very addresses that are then used.

use std::{
    future::{self, Ready},
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, LazyLock},
    task::{Context, Poll},
    time::Duration,
};

use futures_util::future::BoxFuture;
use hyper::Uri;
use hyper_util::{
    client::legacy::connect::{HttpConnector, dns::Name},
    rt::TokioIo,
};
use ipnet::IpNet;
use tokio::net::{TcpStream, lookup_host};
use tower_service::Service;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const KEEPALIVE: Duration = Duration::from_secs(60);

/// Loopback, private, shared, link-local, reserved and multicast addresses.
pub static LOCAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 \
     198.18.0.0/15 224.0.0.0/3 ::/127 2001:db8::/32 3fff::/20 fc00::/7 fe80::/9 ff00::/8"
        .split_whitespace()
        .flat_map(str::parse)
        .collect()
});

fn is_local(address: IpAddr) -> bool {
    LOCAL
        .iter()
        .any(|range| range.contains(&address.to_canonical()))
}

#[derive(Debug, thiserror::Error)]
#[error("it has a local address")]
pub struct LocalAddress;

#[derive(Clone, Default)]
pub struct Dialer {
    /// The hosts that may have a local address, as an `Origin` spells them.
    pub local_hosts: Arc<[String]>,
}

impl Dialer {
    pub async fn dial(self, uri: Uri) -> io::Result<TokioIo<TcpStream>> {
        let host = uri.host().unwrap_or_default();
        let usual_port = if uri.scheme_str() == Some("https") {
            443
        } else {
            80
        };
        let port = uri.port_u16().unwrap_or(usual_port);
        let may_be_local = self
            .local_hosts
            .iter()
            .any(|it| it.eq_ignore_ascii_case(host.trim_end_matches('.')));
        let found = lookup_host((host.trim_matches(['[', ']']), port)).await?;
        let addresses: Vec<_> = found
            .filter(|it| may_be_local || !is_local(it.ip()))
            .collect();
        if addresses.is_empty() {
            return Err(io::Error::other(LocalAddress));
        }
        let mut connector = HttpConnector::new_with_resolver(Resolved(addresses));
        connector.enforce_http(false);
        connector.set_nodelay(true);
        connector.set_keepalive(Some(KEEPALIVE));
        connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
        connector.call(uri).await.map_err(io::Error::other)
    }
}

impl Service<Uri> for Dialer {
    type Response = TokioIo<TcpStream>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        Box::pin(self.clone().dial(uri))
    }
}

/// Answers with the addresses that were checked, so that a name is not looked up twice.
#[derive(Clone)]
struct Resolved(Vec<SocketAddr>);

impl Service<Name> for Resolved {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = !;
    type Future = Ready<Result<Self::Response, !>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), !>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Name) -> Self::Future {
        future::ready(Ok(self.0.clone().into_iter()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn local_addresses_are_known_in_each_spelling() {
        assert_eq!(LOCAL.len(), 15);
        for address in [
            "0.0.0.0",
            "127.8.0.1",
            "172.31.0.1",
            "169.254.0.1",
            "::",
            "::1",
            "::ffff:10.0.0.1",
            "fd00::1",
            "fec0::1",
        ] {
            assert!(is_local(address.parse().unwrap()), "{address}");
        }
        for address in ["192.0.2.1", "172.32.0.1", "2600::1"] {
            assert!(!is_local(address.parse().unwrap()), "{address}");
        }
    }
}
