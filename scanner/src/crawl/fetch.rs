//! Fetches one thing at a time, at the pace that a site asks for, with no cookies.

use std::{collections::HashMap, time::Duration};

use anyhow::{Result, ensure};
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::*,
};
use minerguard_common::site::Origin;
use texting_robots::Robot;
use tokio::time::{Instant, sleep_until, timeout};
use url::Url;

use super::Lead;
use crate::{
    body::{Format, MAX_BYTES, Unscanned},
    disk::{Problem, unreadable},
    web::{
        client::{Failure, Session, Upstream},
        coding::Codings,
        dial::Dialer,
        header,
        role::Role,
    },
};

const AGENT: &str = "minerguard-scan";
const MAX_REDIRECTS: usize = 10;
/// For a head, and for a body.
const PATIENCE: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(120)];
/// The longest `Crawl-delay` that is honoured.
const MAX_DELAY: f32 = 30.0;
/// RFC 9309 asks that at least 500 KiB be read.
const MAX_ROBOTS_BYTES: usize = 512 << 10;

pub enum Fetched {
    /// With the address that it had in the end.
    Code(Url, Vec<u8>, Format),
    /// No browser would run it, or it is on another site.
    Other,
    Absent(StatusCode),
    Failed(Problem),
}

pub struct Fetcher {
    session: Session<Empty<Bytes>>,
    delay: Duration,
    /// When each host was last asked.
    asked: HashMap<String, Instant>,
    robots: HashMap<url::Origin, Option<Robot>>,
}

impl Fetcher {
    /// Only the host that the analyst named may have a local address.
    pub fn new(start: &Url, delay: Duration) -> Result<Self> {
        let local_hosts = [Origin::of(start)?.host().into()].into();
        Ok(Self {
            session: Upstream::new(Dialer { local_hosts })?.session(),
            delay,
            asked: HashMap::new(),
            robots: HashMap::new(),
        })
    }

    /// Whether `robots.txt` lets a link be followed. It is not asked about code, which a browser
    /// loads whatever it says.
    pub async fn is_welcome(&mut self, link: &Url) -> bool {
        if !self.robots.contains_key(&link.origin()) {
            let robot = self.robot(link).await;
            self.robots.insert(link.origin(), robot);
        }
        self.robots[&link.origin()]
            .as_ref()
            .is_none_or(|robot| robot.allowed(link.as_str()))
    }

    async fn robot(&mut self, link: &Url) -> Option<Robot> {
        let url = link.join("/robots.txt").ok()?;
        let (_, response) = self.follow(&url, Lead::Link, link, None).await.ok()??;
        let rules = match response.status() {
            status if status.is_success() => body(response).await.ok()?,
            status if status.is_server_error() => b"User-agent: *\nDisallow: /".into(),
            _ => return None,
        };
        Robot::new(AGENT, &rules[..rules.len().min(MAX_ROBOTS_BYTES)]).ok()
    }

    /// A redirect is not followed away from `site`, if one is given. It fails if the site asks for
    /// fewer requests.
    pub async fn get(
        &mut self,
        url: &Url,
        lead: Lead,
        page: &Url,
        site: Option<&str>,
    ) -> Result<Fetched> {
        let (url, response) = match self.follow(url, lead, page, site).await {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok(Fetched::Other),
            Err(problem) => return Ok(Fetched::Failed(problem)),
        };
        let status = response.status();
        ensure!(
            status != StatusCode::TOO_MANY_REQUESTS || lead != Lead::Link,
            "the site asks for fewer requests; try again later with a longer --delay"
        );
        let destination = match lead {
            Lead::Source => "script",
            Lead::Guess => "empty",
            Lead::Start | Lead::Link | Lead::Frame => "document",
        };
        let format = match Role::of(destination, &header(response.headers(), CONTENT_TYPE)) {
            _ if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) => {
                return Ok(Fetched::Absent(status));
            }
            _ if !status.is_success() => return Ok(Fetched::Failed(unreadable(status))),
            // Many sites answer any address with their front page.
            Role::Code(format) if lead == Lead::Guess && format.kind == crate::body::Kind::Page => {
                return Ok(Fetched::Other);
            }
            Role::Code(format) | Role::MaybeModule(format) => format,
            _ => return Ok(Fetched::Other),
        };
        Ok(body(response)
            .await
            .map_or_else(Fetched::Failed, |bytes| Fetched::Code(url, bytes, format)))
    }

    async fn follow(
        &mut self,
        url: &Url,
        lead: Lead,
        page: &Url,
        site: Option<&str>,
    ) -> Result<Option<(Url, Response<Incoming>)>, Problem> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(&url, lead, page).await?;
            let location = response
                .headers()
                .get(LOCATION)
                .filter(|_| response.status().is_redirection());
            let Some(location) = location else {
                return Ok(Some((url, response)));
            };
            url = url
                .join(&String::from_utf8_lossy(location.as_bytes()))
                .map_err(unreadable)?;
            url.set_fragment(None);
            if site.is_some_and(|site| site != url.authority()) {
                return Ok(None);
            }
        }
        Err(unreadable("it redirects in a circle"))
    }

    async fn send(
        &mut self,
        url: &Url,
        lead: Lead,
        page: &Url,
    ) -> Result<Response<Incoming>, Problem> {
        let wish = self
            .robots
            .get(&url.origin())
            .and_then(|robot| robot.as_ref()?.delay);
        let wish =
            wish.and_then(|seconds| Duration::try_from_secs_f32(seconds.min(MAX_DELAY)).ok());
        let pause = self.delay.max(wish.unwrap_or_default());
        // Even a timer that is due takes a millisecond.
        if let Some(&last) = self.asked.get(url.authority())
            && last.elapsed() < pause
        {
            sleep_until(last + pause).await;
        }
        let mut request = Request::get(url.as_str())
            .header(USER_AGENT, format!("{AGENT}/{}", env!("CARGO_PKG_VERSION")))
            .header(ACCEPT_ENCODING, "gzip, br, zstd");
        request = match lead {
            Lead::Source | Lead::Guess => request
                .header(ACCEPT, "*/*")
                .header(REFERER, page.origin().ascii_serialization() + "/"),
            _ => request.header(ACCEPT, "text/html,*/*;q=0.8"),
        };
        let request = request.body(Empty::new()).map_err(unreadable)?;
        let response = timeout(PATIENCE[0], self.session.send(request)).await;
        self.asked.insert(url.authority().into(), Instant::now());
        response
            .map_err(|_| (Unscanned::Slow, None))?
            .map_err(|error| unreadable(Failure::of(&error).1))
    }
}

async fn body(response: Response<Incoming>) -> Result<Vec<u8>, Problem> {
    let codings = Codings(header(response.headers(), CONTENT_ENCODING));
    let whole = timeout(
        PATIENCE[1],
        Limited::new(response.into_body(), MAX_BYTES).collect(),
    )
    .await;
    let bytes = match whole.map_err(|_| (Unscanned::Slow, None))? {
        Ok(whole) => whole.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return Err((Unscanned::TooLarge, None)),
        Err(error) => return Err(unreadable(error)),
    };
    codings
        .decode(&bytes)
        .map(|it| it.into_owned())
        .map_err(|reason| (reason, None))
}
