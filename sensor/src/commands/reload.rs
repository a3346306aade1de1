//! `minerguard reload`: what SIGHUP does, with an answer.

use anyhow::{Result, bail};

use super::flags;
use crate::report::control::{Reply, Request, client};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: flags::Place,
}

pub fn main(args: Args) -> Result<()> {
    match client::exchange(&args.place.state_dir()?, &Request::Reload)? {
        Reply::Reloaded => Ok(()),
        reply => bail!(reply.into_error()),
    }
}
