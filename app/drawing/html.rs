//! Pages that stand alone. They can load nothing and run nothing, whatever a trace calls its functions.

use base64::prelude::{BASE64_STANDARD, Engine};
pub use quick_xml::escape::escape;

const STYLE: &str = "\
body { font: 16px/1.5 system-ui, sans-serif; color: #14171c; background: #fff; max-width: 960px; margin: 2em auto; padding: 0 1em }
h1, h2, p { overflow-wrap: anywhere }
h2 { margin-top: 1.8em; font-size: 1.25em }
small, .note { color: #545b66; font-weight: normal; font-size: 14px }
.verdict { font-size: 1.15em; background: #e8f1fb; padding: .6em 1em; border-radius: 6px }
.warning { color: #a34200 }
.number { text-align: right; padding: 0 1.2em; font-variant-numeric: tabular-nums }
td { vertical-align: baseline } td:first-child { white-space: nowrap }
img { max-width: 100%; margin-top: .6em }
pre { background: #f4f5f7; padding: .5em 1em; border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px }";

/// `body` is markup, and `title` is text.
pub fn page(title: &str, body: &str) -> String {
    let title = escape(title);
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE}
</style>
<h1>{title}</h1>
{body}</html>
"#
    )
}

pub fn image(svg: &str, description: &str) -> String {
    format!("<img alt=\"{}\" src=\"data:image/svg+xml;base64,{}\">\n", escape(description), BASE64_STANDARD.encode(svg))
}
