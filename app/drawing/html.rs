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
.sheet { font-size: 14px; border-collapse: collapse; margin: .6em 0 } .sheet tr { border-bottom: 1px solid #dde1e7 }
.sheet td, .sheet th { padding: .15em .5em } .sheet .number { white-space: nowrap } .sheet td:first-child { white-space: pre }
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

/// The first line is the headings. A cell that starts with a digit is a number.
pub fn table(lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = "<table class=\"sheet\">\n".to_owned();
    for (place, line) in lines.into_iter().enumerate() {
        let cell = |text: &String| match text.starts_with(|first: char| first.is_ascii_digit()) {
            _ if place == 0 => format!("<th>{}", escape(text)),
            true => format!("<td class=\"number\">{}", escape(text)),
            false => format!("<td>{}", escape(text)),
        };
        table += &format!("<tr>{}\n", line.iter().map(cell).collect::<String>());
    }
    table + "</table>\n"
}

pub fn image(svg: &str, description: &str) -> String {
    format!("<img alt=\"{}\" src=\"data:image/svg+xml;base64,{}\">\n", escape(description), BASE64_STANDARD.encode(svg))
}
