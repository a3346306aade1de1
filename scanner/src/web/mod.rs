//! What the proxy and the crawler both need of the web.

pub mod client;
pub mod coding;
pub mod dial;
pub mod revocation;
pub mod role;

use hyper::{HeaderMap, header::AsHeaderName};

/// All of a header's values as one list, in small letters.
pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> String {
    let values = headers.get_all(name).into_iter();
    let values: Vec<_> = values
        .map(|it| String::from_utf8_lossy(it.as_bytes()))
        .collect();
    values.join(",").to_ascii_lowercase()
}
