//! Models: what every model can do, the forms that they take, and a reader for each format. Readers take text and
//! do no I/O.

pub mod aiger;
pub mod counters;
mod description;
mod dynamics;
pub mod formats;
mod front_end;
mod handle;
mod kripke;
mod listed;
mod listing;
pub mod lists;
mod log;
mod nets;
pub mod network;
pub mod smv;
pub mod system;
pub mod terms;
pub mod timelines;
mod tokens;
mod watch;
pub mod words;

pub use description::{Description, Value};
pub use dynamics::{Dynamics, Form, Wanted};
pub use formats::Format;
pub use front_end::{Definition, FrontEnd, Lane, Planning};
pub use handle::Model;
pub(crate) use kripke::Draft;
pub use kripke::{Builder, Kripke};
pub use listed::Listed;
pub use listing::Listing;
pub use log::{Listener, Live, Log, LogFormat, LogOptions, Recording, Scope, Truths, Visit, is_set};
pub use nets::fast::{Counters, FastOptions};
pub use watch::{Gauge, with_owners};
