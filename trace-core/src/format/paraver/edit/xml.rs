//! A small XML file as a tree, in which each element knows its line.

use std::error::Error;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

/// Paraver's files nest five deep.
const MOST_DEPTH: usize = 32;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub line: usize,
    pub attributes: Vec<(String, String)>,
    /// Without that of its children.
    pub text: String,
    pub children: Vec<Self>,
}

impl Element {
    /// The error says what is wrong, and on which line.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        // The first stands for the document.
        let (mut open, mut line, mut counted) = (vec![Self::default()], 1, 0);
        loop {
            let reached = reader.buffer_position() as usize;
            line +=
                memchr::memchr_iter(b'\n', &text.as_bytes()[std::mem::replace(&mut counted, reached)..reached]).count();
            match take_event(&mut reader, &mut open, line) {
                Err(why) => return Err(format!("line {line}: this is not XML: {why}")),
                _ if open.len() > MOST_DEPTH + 1 => {
                    return Err(format!("line {line}: elements are nested past the limit of {MOST_DEPTH}"));
                }
                Ok(Some(root)) => return Ok(root),
                Ok(None) => {}
            }
        }
    }

    fn opened_by(start: &BytesStart, line: usize) -> Result<Self, Box<dyn Error>> {
        let mut element = Self { name: str::from_utf8(start.name().0)?.to_owned(), line, ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
            element.attributes.push((str::from_utf8(attribute.key.0)?.to_owned(), value));
        }
        Ok(element)
    }
}

/// Returns the root at the end of the text.
fn take_event(
    reader: &mut Reader<&[u8]>,
    open: &mut Vec<Element>,
    line: usize,
) -> Result<Option<Element>, Box<dyn Error>> {
    let mut innermost = open.pop().unwrap_or_default();
    match reader.read_event()? {
        Event::Start(start) => open.push(std::mem::replace(&mut innermost, Element::opened_by(&start, line)?)),
        Event::End(_) => {
            let closed = std::mem::replace(&mut innermost, open.pop().unwrap_or_default());
            innermost.children.push(closed);
        }
        Event::Text(text) => innermost.text += &text.decode()?,
        Event::CData(text) => innermost.text += &text.decode()?,
        Event::GeneralRef(name) => innermost.text += &escape::unescape(&format!("&{};", name.decode()?))?,
        Event::Eof if !open.is_empty() => return Err(format!("<{}> is not closed", innermost.name).into()),
        Event::Eof if innermost.children.len() == 1 && innermost.text.trim().is_empty() => {
            return Ok(innermost.children.pop());
        }
        Event::Eof => return Err("it must be one element".into()),
        _ => {}
    }
    open.push(innermost);
    Ok(None)
}
