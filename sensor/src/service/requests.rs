//! Answers the control socket and the HTTP listener, each peer as far as it may ask.

use anyhow::Result;

use super::Service;
use crate::{
    report::{
        control::{Peer, Reply, Request},
        status::Status,
    },
    sensor::Sensor,
};

impl Service {
    pub fn answer(&mut self, request: Request, peer: Peer) -> Result<Reply> {
        let refusal = |error: anyhow::Error| Reply::Refused(format!("{error:#}"));
        // An administrator sees every user's tabs, but answers only for their own.
        let (uid, user) = match (&request, peer) {
            // The listener has checked who its client is.
            (&Request::Metrics { with_sites }, Peer::Network) => {
                return Ok(Reply::Metrics(self.page(with_sites)));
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
            Request::Reload if user.is_none() => {
                self.reload().map_or_else(refusal, |()| Reply::Reloaded)
            }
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
