//! The running sensor's parts, and what it does at each step and for each request.

use std::io;

use anyhow::{Context, Result};

use crate::{
    collect::Health,
    report::{
        control::{Peer, Reply, Request},
        events,
        metrics::Metrics,
        status::Status,
    },
    respond::{Notice, Responder},
    sensor::Sensor,
};

pub struct Service {
    pub sensor: Sensor,
    pub responder: Responder,
    pub metrics: Metrics,
}

impl Service {
    pub fn step(&mut self) -> Result<()> {
        let (snapshot, mut decision) = self.sensor.step()?;
        let Sensor {
            detector,
            collector,
            model,
            ..
        } = &mut self.sensor;
        self.responder.step(
            &snapshot,
            &mut decision,
            detector,
            collector,
            &model.metadata().version,
        );
        self.metrics.count(&snapshot, &decision);
        self.settle()
    }

    pub fn settle(&mut self) -> Result<()> {
        let notices = self.responder.settle()?;
        notices
            .iter()
            .for_each(|notice| self.metrics.count_event(&notice.event));
        print(&notices, &self.sensor)
    }

    pub fn stop(mut self) -> Result<()> {
        print(
            &self.responder.stop(&mut self.sensor.detector),
            &self.sensor,
        )
    }

    fn health(&mut self) -> Health {
        let mut health = self.sensor.collector.health();
        health.sources.extend(self.responder.sources());
        health
    }

    pub fn answer(&mut self, request: Request, peer: Peer) -> Result<Reply> {
        let refusal = |error: anyhow::Error| Reply::Refused(format!("{error:#}"));
        // An administrator sees every user's tabs, but answers only for their own.
        let (uid, user) = match (&request, peer) {
            (Request::Metrics, _) => {
                let health = self.health();
                return self
                    .metrics
                    .render(&self.sensor.detector, &health)
                    .map(Reply::Metrics);
            }
            (Request::Ready, _) => {
                let blindness = self.health().blindness().map(String::from);
                return Ok(blindness.map_or(Reply::Ready, Reply::NotReady));
            }
            (_, Peer::Network) => return Ok(Reply::Refused("not over the network".into())),
            (
                _,
                Peer::Local {
                    uid,
                    is_administrator,
                },
            ) => (uid, (!is_administrator).then_some(uid)),
        };
        let detector = &mut self.sensor.detector;
        let reply = match request {
            Request::Status => {
                let sources = self.health().sources;
                let Sensor {
                    detector, model, ..
                } = &self.sensor;
                let status = Status::new(
                    detector,
                    &self.responder,
                    &model.metadata().version,
                    sources,
                    user,
                );
                return Ok(Reply::Status(Box::new(status)));
            }
            Request::Release(only) if user.is_none() => self
                .responder
                .release(only, detector)
                .map_or_else(refusal, Reply::Released),
            Request::Answer { incident, choice } => {
                let answered = self.responder.answer(uid, &incident, choice, detector);
                answered.map_or_else(refusal, |()| Reply::Answered)
            }
            Request::Consents => Reply::Consents(self.responder.consents(user)),
            Request::Withdraw(origin) => {
                Reply::Consents(self.responder.withdraw(user, origin.as_ref()))
            }
            _ => Reply::Refused("only root or the sensor's user may do that".into()),
        };
        self.settle()?;
        Ok(reply)
    }
}

fn print(notices: &[Notice], sensor: &Sensor) -> Result<()> {
    let version = &sensor.model.metadata().version;
    for Notice {
        at,
        event,
        incident,
    } in notices
    {
        events::write(&mut io::stdout(), *at, event, incident.as_ref(), version)
            .context("cannot write an event to stdout")?;
    }
    Ok(())
}
