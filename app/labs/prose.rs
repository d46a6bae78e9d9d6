//! Markdown as a list of blocks, which the panel shows.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use resvg::tiny_skia::Pixmap;

use super::Folder;
use super::fault::{At, Faults};
use super::folder::MOST_TEXT_BYTES;

const MOST_IMAGE_BYTES: u64 = 4_000_000;
/// Every graphics driver takes a texture of this size.
const MOST_IMAGE_SIDE: u32 = 2_048;

pub type Prose = Vec<Block>;

#[derive(Clone, Default)]
pub struct Block {
    pub kind: Kind,
    /// How many lists and quotations it lies in.
    pub depth: usize,
    pub spans: Vec<Span>,
    pub links: Vec<At<Link>>,
    /// Of a table: its lines, from the headings on, and in each the cells.
    pub lines: Vec<Vec<Vec<Span>>>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Kind {
    #[default]
    Paragraph,
    Heading,
    Code,
    Table,
    /// With its bullet or its number.
    Item(String),
}

#[derive(Clone, Default)]
pub struct Span {
    pub text: String,
    pub is_strong: bool,
    pub is_emphasised: bool,
    pub is_code: bool,
}

/// What a block refers to.
#[derive(Clone)]
pub enum Link {
    /// An address, which is shown and never fetched.
    Web(String),
    /// A text file in the lab's folder.
    File(Arc<str>),
    Image(Arc<str>),
}

impl Block {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

pub fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// The Markdown in one of a step's settings.
pub fn parse(text: &str, line: usize, folder: &Folder, faults: &mut Faults) -> Prose {
    let mut writer = Writer::default();
    parser(text).for_each(|event| _ = faults.keep(line, writer.take(event, line, folder)));
    writer.finish()
}

/// Turns Markdown's events into blocks.
#[derive(Default)]
pub struct Writer {
    blocks: Prose,
    block: Block,
    style: Span,
    /// For each open list or quotation, the next item's number, if it has numbers.
    nesting: Vec<Option<u64>>,
    in_comment: bool,
}

impl Writer {
    pub fn take(&mut self, event: Event, line: usize, folder: &Folder) -> Result<()> {
        match event {
            Event::Text(text) => self.write(&text, false),
            Event::Code(text) => self.write(&text, true),
            // Markup is shown as it was typed, but for comments, which are the teacher's own.
            Event::Html(text) | Event::InlineHtml(text) => {
                self.in_comment |= text.trim_start().starts_with("<!--");
                (!self.in_comment).then(|| self.write(&text, false));
                self.in_comment &= !text.contains("-->");
            }
            Event::SoftBreak => self.write(" ", false),
            Event::HardBreak => self.write("\n", false),
            Event::Start(tag) => return self.start(tag, line, folder),
            Event::End(TagEnd::Strong) => self.style.is_strong = false,
            Event::End(TagEnd::Emphasis) => self.style.is_emphasised = false,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::TableHead | TagEnd::TableRow) => {}
            Event::End(TagEnd::TableCell) => {
                let cell = std::mem::take(&mut self.block.spans);
                self.block.lines.last_mut().map(|line| line.push(cell)).unwrap_or_default()
            }
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => drop(self.nesting.pop()),
            Event::End(_) => self.end_block(),
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: Tag, line: usize, folder: &Folder) -> Result<()> {
        match tag {
            Tag::Strong => self.style.is_strong = true,
            Tag::Emphasis => self.style.is_emphasised = true,
            Tag::Heading { .. } => self.begin_block(Kind::Heading),
            Tag::CodeBlock(_) => self.begin_block(Kind::Code),
            Tag::Table(_) => self.begin_block(Kind::Table),
            Tag::TableHead | Tag::TableRow => self.block.lines.push(Vec::new()),
            Tag::List(first) => self.nest(first),
            Tag::BlockQuote(_) => self.nest(None),
            Tag::Item => {
                let number = self.nesting.last_mut().and_then(Option::as_mut).map(|it| std::mem::replace(it, *it + 1));
                self.begin_block(Kind::Item(number.map_or("•".to_owned(), |number| format!("{number}."))));
            }
            Tag::Link { link_type, dest_url, .. } => {
                let is_web = ["http://", "https://", "mailto:"].iter().any(|scheme| dest_url.starts_with(scheme));
                let value = if is_web || link_type == LinkType::Email {
                    Link::Web(dest_url.to_string())
                } else {
                    folder.holds(&dest_url, MOST_TEXT_BYTES)?;
                    Link::File(dest_url.as_ref().into())
                };
                self.block.links.push(At { line, value });
            }
            Tag::Image { dest_url, .. } => {
                folder.holds(&dest_url, MOST_IMAGE_BYTES)?;
                self.block.links.push(At { line, value: Link::Image(dest_url.as_ref().into()) });
            }
            _ => {}
        }
        Ok(())
    }

    fn write(&mut self, text: &str, is_code: bool) {
        self.block.spans.push(Span { text: text.to_owned(), is_code, ..self.style.clone() });
    }

    fn nest(&mut self, first_number: Option<u64>) {
        self.end_block();
        self.nesting.push(first_number);
    }

    fn begin_block(&mut self, kind: Kind) {
        self.end_block();
        self.block.kind = kind;
    }

    fn end_block(&mut self) {
        let block = Block { depth: self.nesting.len(), ..std::mem::take(&mut self.block) };
        self.blocks.extend(Some(block).filter(|block| block.spans.len() + block.links.len() + block.lines.len() > 0));
    }

    pub fn finish(mut self) -> Prose {
        self.end_block();
        self.blocks
    }
}

pub fn image(folder: &Folder, name: &str) -> Result<Pixmap> {
    let bytes = folder.bytes(name, MOST_IMAGE_BYTES)?;
    // A small file can unpack to gigabytes, so the header is read first.
    let header = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR").and_then(|rest| rest.get(..8));
    let (sides, _) = header.with_context(|| format!("\"{name}\" is not a PNG image"))?.as_chunks();
    let fits = sides.iter().all(|&side| u32::from_be_bytes(side) <= MOST_IMAGE_SIDE);
    ensure!(fits, "\"{name}\" has more than {MOST_IMAGE_SIDE} pixels on a side");
    Pixmap::decode_png(&bytes).with_context(|| format!("\"{name}\" is damaged"))
}
