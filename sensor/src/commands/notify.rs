//! `minerguard notify`: shows a user's questions as desktop notifications, and sends the answers.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use futures_lite::StreamExt;
use minerguard_common::site::joined;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::UnixStream,
};
use zbus::Variant;

use super::{flags, stop_signal};
use crate::{
    report::control::{Reply, Request, client},
    respond::{Choice, Question},
};

const RETRY: Duration = Duration::from_secs(3);
const BUS_PATIENCE: Duration = Duration::from_secs(10);
/// It stays until it is answered.
const CRITICAL: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: flags::Place,
}

#[zbus::proxy(
    interface = "org.freedesktop.Notifications",
    default_service = "org.freedesktop.Notifications",
    default_path = "/org/freedesktop/Notifications"
)]
trait Notifications {
    #[expect(clippy::too_many_arguments, reason = "the specification has them")]
    fn notify(
        &self,
        app: &str,
        replaces: u32,
        icon: &str,
        summary: &str,
        body: &str,
        actions: &[String],
        hints: HashMap<&str, Variant<'_>>,
        timeout: i32,
    ) -> zbus::Result<u32>;

    fn get_capabilities(&self) -> zbus::Result<Vec<String>>;

    fn close_notification(&self, id: u32) -> zbus::Result<()>;

    #[zbus(signal)]
    fn action_invoked(&self, id: u32, key: String) -> zbus::Result<()>;
}

struct Desktop {
    daemon: NotificationsProxy<'static>,
    /// The notification of each incident.
    shown: BTreeMap<String, u32>,
    /// The latest failure, so that it is logged once.
    problem: Option<String>,
}

pub async fn main(args: Args) -> Result<()> {
    let state_dir = args.place.state_dir()?;
    let mut stop = std::pin::pin!(stop_signal()?);
    let bus = zbus::connection::Builder::session()
        .method_timeout(BUS_PATIENCE)
        .build()
        .await
        .context("cannot reach the session bus; run this in the user's desktop login")?;
    let daemon = NotificationsProxy::new(&bus).await?;
    let clicks = daemon.receive_action_invoked().await?;
    let mut desktop = Desktop {
        daemon,
        shown: BTreeMap::new(),
        problem: None,
    };
    let result = tokio::select! {
        () = &mut stop => Ok(()),
        () = desktop.follow(&state_dir) => Ok(()),
        () = pass_on(clicks, &state_dir) => Err(anyhow::anyhow!("the session bus has closed")),
    };
    let _ = desktop.show(&[]).await;
    result
}

async fn pass_on(mut clicks: ActionInvokedStream, state_dir: &Path) {
    while let Some(click) = clicks.next().await {
        if let Some(answer) = click.args().ok().and_then(|it| answer(&it.key)) {
            match client::exchange(state_dir, &answer) {
                Ok(Reply::Answered) => {}
                other => tracing::warn!(
                    "the answer was not taken: {:#}",
                    other.map_or_else(|error| error, Reply::into_error)
                ),
            }
        }
    }
}

/// A button's key names its incident, so that no other program's button can pass for it.
fn key(question: &Question, choice: Choice) -> String {
    format!("minerguard/{}/{}", question.incident, <&str>::from(choice))
}

fn answer(key: &str) -> Option<Request> {
    let (incident, choice) = key.strip_prefix("minerguard/")?.split_once('/')?;
    Some(Request::Answer {
        incident: incident.into(),
        choice: choice.parse().ok()?,
    })
}

impl Desktop {
    /// Outlasts restarts of the sensor and of the notification daemon.
    async fn follow(&mut self, state_dir: &Path) {
        loop {
            let Err(error) = self.follow_once(state_dir).await;
            let problem = format!("{error:#}");
            if self
                .problem
                .replace(problem.clone())
                .is_none_or(|last| last != problem)
            {
                tracing::warn!("{problem}; trying again every few seconds");
            }
            let _ = self.show(&[]).await;
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn follow_once(&mut self, state_dir: &Path) -> Result<!> {
        let mut new_daemons = self.daemon.inner().receive_owner_changed().await?;
        let stream = client::send(state_dir, &Request::Questions)?;
        stream.set_nonblocking(true)?;
        let mut lines = BufReader::new(UnixStream::from_std(stream)?).lines();
        if self.problem.is_none() {
            tracing::info!("waiting for questions from the sensor in {state_dir:?}");
        }
        loop {
            tokio::select! {
                line = lines.next_line() => match serde_json::from_str(&line?.context("the sensor has stopped")?)? {
                    Reply::Questions(questions) => self.show(&questions).await?,
                    reply => bail!(reply.into_error()),
                },
                Some(None) = new_daemons.next() => {
                    // Its numbers mean nothing to the next one.
                    self.shown.clear();
                    bail!("the notification daemon has stopped");
                }
            }
        }
    }

    /// Leaves exactly these on the screen, except those that the user has dismissed.
    async fn show(&mut self, questions: &[Question]) -> Result<()> {
        let is_settled =
            |incident: &String, _: &mut u32| questions.iter().all(|it| it.incident != *incident);
        let settled: Vec<_> = self.shown.extract_if(.., is_settled).collect();
        for (_, id) in settled {
            // It is an error to close one that has been clicked away.
            let _ = self.daemon.close_notification(id).await;
        }
        for question in questions {
            if !self.shown.contains_key(&question.incident) {
                let id = self
                    .ask(question)
                    .await
                    .context("cannot show a notification")?;
                self.shown.insert(question.incident.clone(), id);
            }
        }
        Ok(())
    }

    /// Neither an origin nor a browser's name can hold markup.
    async fn ask(&self, question: &Question) -> zbus::Result<u32> {
        let browser = &question.browser;
        // With its scheme, a daemon would make it a link to the miner.
        let sites = joined(&question.origins, ", ")
            .replace("https://", "")
            .replace("http://", "");
        let who = match question.origins.len() {
            0 => format!("A tab in {browser}, whose site is unknown,"),
            _ => format!("A tab in {browser} with {sites}"),
        };
        let body = format!("{who} is using your processor to mine. It has been slowed down.");
        let button = |&choice: &Choice| {
            let label = match choice {
                Choice::Allow => "Allow",
                Choice::KeepSlow => "Keep slow",
                Choice::Close => "Close",
            };
            [key(question, choice), label.into()]
        };
        let buttons: Vec<_> = question.choices.iter().flat_map(button).collect();
        let abilities = self.daemon.get_capabilities().await?;
        if !abilities.iter().any(|it| it == "actions") {
            tracing::warn!("this notification daemon shows no buttons, so the tab stays slow");
        }
        let hints = [("urgency", CRITICAL.into())].into();
        let summary = "A site is mining cryptocurrency";
        self.daemon
            .notify(
                "minerguard",
                0,
                "dialog-warning",
                summary,
                &body,
                &buttons,
                hints,
                0,
            )
            .await
    }
}
