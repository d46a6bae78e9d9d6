//! What users see, compared with what was accepted. `docs/architecture.md` says how to accept a change.

mod figures;
mod screenshots;
mod views;
