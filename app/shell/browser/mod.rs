//! Weft in a browser. Threads would need special headers from the server, so the module runs twice instead.
//!
//! In a worker, [`worker`] has the whole window with its traces, and turns input into meshes. In the page, [`canvas`]
//! only sends it the input and paints those, so the page never waits. `web/` has the scripts that join the two.

// The code that `wasm_bindgen` generates is unsafe.
#![allow(unsafe_code)]

mod canvas;
mod frame;
mod worker;
