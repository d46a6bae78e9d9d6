//! Taking labs.
