//! Shows decisions to operators: as events, as metrics, and through the control socket.

pub mod control;
pub mod events;
pub mod http;
pub mod listener;
pub mod metrics;
pub mod status;
