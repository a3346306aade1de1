//! The lab's recordings: which there should be, what happens in each, and which are kept from
//! training.

mod browsing;
pub mod choice;
mod pages;
mod plan;
mod run;
mod start;
mod variant;
mod visit;

use minerguard_lab::Engine;

pub use self::{run::Run, start::Start, variant::Variant, visit::Visit};

pub const ENGINES: [Engine; 2] = [Engine::Chromium, Engine::Firefox];
