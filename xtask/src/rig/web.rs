//! A web server on loopback, which answers one request on each connection.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    thread,
};

use anyhow::{Context, Result, ensure};

use super::PATIENCE;

/// `answer` gets the path and the body. The server lasts as long as this process.
pub fn serve(answer: impl Fn(&str, &[u8]) -> String + Send + 'static) -> Result<SocketAddr> {
    let port = TcpListener::bind("127.0.0.1:0")?;
    let address = port.local_addr()?;
    thread::spawn(move || {
        for stream in port.incoming().flatten() {
            // The client sees the failure.
            let _ = respond(&stream, &answer);
        }
    });
    Ok(address)
}

fn respond(mut stream: &TcpStream, answer: impl Fn(&str, &[u8]) -> String) -> Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        ensure!(reader.read_line(&mut head)? > 0);
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(head.as_bytes())?;
    let length = (request.headers.iter()).find(|it| it.name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; length.map_or(Ok(0), |it| String::from_utf8_lossy(it.value).parse())?];
    reader.read_exact(&mut body)?;
    let text = answer(request.path.context("no path")?, &body);
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\nConnection: close";
    Ok(stream
        .write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{text}", text.len()).as_bytes())?)
}
