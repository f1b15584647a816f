//! Recorded runs: tables and scheduler traces. A log is never held in memory. It is read again for each pass, in blocks
//! that are parsed side by side and then played in order, and a [`Listener`] hears where each atom changes.

mod atoms;
mod blocks;
mod clock;
mod definition;
mod events;
mod front_end;
mod json_lines;
mod live;
mod open;
mod options;
mod pass;
mod playback;
mod player;
mod records;
mod replay;
mod rows;
mod separated;
mod value;
mod vocabulary;

pub use atoms::{Truths, is_set};
pub use definition::{Log, Scope};
pub use live::Live;
pub use options::{LogFormat, LogOptions};
pub use pass::Recording;
pub use playback::{Listener, Visit};
