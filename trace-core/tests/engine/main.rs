//! The engine through its public interface.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod as_people_keep_them;
mod common;
mod computation;
mod configurations;
mod cube;
mod cubex;
mod cutting;
mod difference;
mod findings;
mod gpu;
mod iterations;
mod messages;
mod paraver_answers;
mod planted;
mod queries;
mod reading;
mod regions;
mod replay;
mod runs;
mod saved_by_hand;
mod spread;
mod stores;
mod tasks;
mod waits;
