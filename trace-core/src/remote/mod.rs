//! Traces that stay on another machine, which is asked through the user's `ssh`.
