//! Opens the lab's pages in real browsers that have no network.
//!
//! ```no_run
//! # use std::time::Duration;
//! use minerguard_lab::{Browser, Engine, Page};
//!
//! minerguard_lab::build(&["sha256d-js"])?;
//! let browser = Browser::launch(Engine::Chromium)?;
//! let tab = browser.open(&Page::new("sha256d-js").share(0.1))?;
//! tab.start()?;
//! tab.wait_running(Duration::from_secs(30))?;
//! println!("process {} is hashing", tab.pid());
//! # anyhow::Ok(())
//! ```

mod browser;
mod bundles;
mod catalogue;
mod download;
mod engine;
mod family;
mod namespace;
mod page;
mod protocol;
mod renderer;
mod server;
mod site;
mod tab;
mod usage;

pub use browser::Browser;
pub use bundles::build;
pub use catalogue::{Class, Workload, catalogue, root};
pub use engine::{Engine, on_path};
pub use page::Page;
pub use server::PRIVATE;
pub use tab::Tab;
pub use usage::Usage;
