//! `anchor.xml`, which holds the three trees. It is read as a stream, because a recursive program's call tree nests
//! deeper than a recursive parser's stack.

use std::str::FromStr;
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::{Aggregation, CallPath, Metric, Region, SystemKind, SystemNode, Tree};
use crate::platform::input::Unpacker;
use crate::platform::text::{self, line_at};

const NAME: &str = "anchor.xml";
const MOST_MIB: u64 = 1 << 10;

#[derive(Default)]
pub struct Anchor {
    pub metrics: Tree<Metric>,
    pub calls: Tree<CallPath>,
    pub system: Tree<SystemNode>,
    /// Each location's node in `system`.
    pub locations: Vec<usize>,
    pub has_undecoded_names: bool,
}

impl Anchor {
    pub fn read(archive: &Archive) -> Result<Self, String> {
        let stored = archive.read(NAME, MOST_MIB << 20)?;
        let bytes = Unpacker::new(&stored[..]).and_then(|bytes| text::read_bytes(bytes, MOST_MIB));
        let decoded = text::decode(&bytes.map_err(|cause| format!("{NAME}: {cause}"))?);
        let mut parser = Parser::new(&decoded.text);
        parser.anchor.has_undecoded_names = decoded.is_damaged;
        if let Err(why) = parser.parse() {
            let line = line_at(parser.text, parser.reader.buffer_position() as usize);
            return Err(format!("{NAME}, line {line}: {why}"));
        }
        parser.anchor.with_locations().map_err(|why| format!("{NAME}: {why}"))
    }

    fn with_locations(mut self) -> Result<Self, String> {
        let numbered = |(place, node): (usize, &SystemNode)| match node.kind {
            SystemKind::Location(id) => Some((id, place)),
            _ => None,
        };
        let mut locations: Vec<_> = self.system.iter().enumerate().filter_map(numbered).collect();
        locations.sort_unstable();
        if let Some(wanted) = locations.iter().enumerate().position(|(wanted, &(id, _))| id != wanted) {
            return Err(format!("the locations' Ids skip or repeat a number at {wanted}"));
        }
        self.locations = locations.into_iter().map(|(_, place)| place).collect();
        let sizes =
            [("metrics", self.metrics.len()), ("call paths", self.calls.len()), ("locations", self.locations.len())];
        match sizes.into_iter().find(|&(_, size)| size == 0) {
            Some((what, _)) => Err(format!("there are no {what}")),
            None => Ok(self),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    anchor: Anchor,
    regions: FxHashMap<u64, Arc<Region>>,
    open_region: Option<(u64, Region)>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { text, reader, anchor: Anchor::default(), regions: FxHashMap::default(), open_region: None }
    }

    fn parse(&mut self) -> Result<(), String> {
        loop {
            match self.reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(tag) => self.start(&tag)?,
                Event::End(tag) if tag.name().as_ref() == b"cube" => return Ok(()),
                Event::End(tag) => self.end(tag.name().as_ref()),
                Event::Eof => return Err("it ends before </cube>".to_owned()),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart) -> Result<(), String> {
        match tag.name().as_ref() {
            b"cube" | b"metrics" | b"program" | b"system" => {}
            b"metric" => {
                let kind = attribute(tag, "type").unwrap_or_else(|| "EXCLUSIVE".to_owned());
                self.anchor.metrics.enter(Metric { id: number(tag, "id")?, kind, ..Metric::default() });
            }
            b"region" => {
                let [first_line, last_line] = ["begin", "end"].map(|key| number(tag, key).ok().filter(|&it| it > 0));
                let file = attribute(tag, "mod").unwrap_or_default();
                self.open_region =
                    Some((number(tag, "id")?, Region { file, first_line, last_line, ..Region::default() }));
            }
            b"cnode" => {
                let callee = number(tag, "calleeId")?;
                let region = self.regions.get(&callee).ok_or_else(|| format!("there is no region {callee}"))?.clone();
                self.anchor.calls.enter(CallPath { id: number(tag, "id")?, region, parameters: Vec::new() });
            }
            b"parameter" => {
                if let Some(call) = self.anchor.calls.open_node() {
                    call.parameters.extend(attribute(tag, "parkey").zip(attribute(tag, "parvalue")));
                }
            }
            // The later names of each kind are those of older files.
            b"systemtreenode" | b"machine" | b"node" => self.enter_system(SystemKind::Hardware),
            b"locationgroup" | b"process" => self.enter_system(SystemKind::Process),
            b"location" | b"thread" => self.enter_system(SystemKind::Location(number(tag, "Id")?)),
            name => {
                let span = self.reader.read_to_end(tag.name()).map_err(|cause| cause.to_string())?;
                let text = self.text.get(span.start as usize..span.end as usize).unwrap_or_default();
                self.set_field(name, text.trim());
            }
        }
        Ok(())
    }

    fn enter_system(&mut self, kind: SystemKind) {
        self.anchor.system.enter(SystemNode { name: String::new(), kind, rank: None });
    }

    fn set_field(&mut self, name: &[u8], text: &str) {
        if let Some((id, region)) = &mut self.open_region {
            match name {
                b"name" => region.name = text::tell_apart(&unescaped(text), id),
                b"paradigm" => region.paradigm = unescaped(text),
                _ => {}
            }
        } else if let Some(metric) = self.anchor.metrics.open_node() {
            match name {
                b"uniq_name" => metric.name = unescaped(text),
                b"disp_name" => metric.title = unescaped(text),
                b"descr" => metric.description = unescaped(text),
                b"uom" => metric.unit = unescaped(text),
                b"dtype" => {
                    metric.data_type = text.to_uppercase();
                    metric.aggregation = match metric.data_type.as_str() {
                        "MINDOUBLE" => Aggregation::Minimum,
                        "MAXDOUBLE" => Aggregation::Maximum,
                        _ => Aggregation::Sum,
                    };
                }
                _ => {}
            }
        } else if let Some(node) = self.anchor.system.open_node() {
            match name {
                b"name" => node.name = unescaped(text),
                b"rank" => node.rank = text.parse().ok(),
                _ => {}
            }
        }
    }

    fn end(&mut self, name: &[u8]) {
        match name {
            b"metric" => self.anchor.metrics.leave(),
            b"region" => self.regions.extend(self.open_region.take().map(|(id, region)| (id, Arc::new(region)))),
            b"cnode" => self.anchor.calls.leave(),
            b"systemtreenode" | b"machine" | b"node" | b"locationgroup" | b"process" | b"location" | b"thread" => {
                self.anchor.system.leave()
            }
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, key: &str) -> Option<String> {
    Some(unescaped(&text::decode(&tag.try_get_attribute(key).ok()??.value).text))
}

fn number<T: FromStr>(tag: &BytesStart, key: &str) -> Result<T, String> {
    attribute(tag, key)
        .and_then(|text| text.parse().ok())
        .ok_or_else(|| format!("<{}> has no number as its {key}", text::decode(tag.name().as_ref()).text))
}

/// A name with a bare `&` is kept as it is.
fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned()
}
