//! The first line of a `.prv`:
//!
//! ```text
//! #Paraver (DATE):DURATION[_UNIT]:NODES[(CPUS,…)]:APPLICATIONS:TASKS(THREADS:NODE,…)[,COMMUNICATORS][:TASKS(…)…]
//! ```

use crate::model::{Hierarchy, Level, MAX_TIME, Outline};
use crate::platform::text::excerpt;

pub fn parse(line: &str) -> Result<Outline, String> {
    if line.is_empty() {
        return Err("the file is empty".to_owned());
    }
    let Some(rest) = line.strip_prefix("#Paraver") else {
        if line.contains(|it: char| it == char::REPLACEMENT_CHARACTER || it.is_control() && !it.is_whitespace()) {
            return Err("this is not a Paraver trace, nor any other kind of file that Weft reads".to_owned());
        }
        return Err(format!("this is not a Paraver trace: it starts with {}, not with \"#Paraver\"", excerpt(line)));
    };
    if rest.starts_with("CFG") {
        return Err("this is a Paraver configuration, which describes a view, not a trace".to_owned());
    }
    // The whole file is then one line, and would seem to have no records.
    if line.contains('\r') {
        return Err("its lines end in a carriage return alone; convert it with mac2unix".to_owned());
    }
    let (date, rest) = rest.split_once(')').ok_or("line 1: the header has no date in brackets")?;
    let mut outline = parse_after_date(&mut Cursor(rest)).map_err(|why| format!("line 1: {why}"))?;
    outline.date = date.trim_start_matches([' ', '(']).to_owned();
    Ok(outline)
}

fn parse_after_date(cursor: &mut Cursor) -> Result<Outline, String> {
    cursor.expect(":")?;
    let duration = cursor.number("the duration")?;
    let units = [("_ns", 1), ("_us", 1_000), ("_ms", 1_000_000), ("_s", 1_000_000_000)];
    let source_unit_ns = units.iter().find(|(suffix, _)| cursor.take(suffix)).map_or(1_000, |&(_, ns)| ns);
    let duration = i64::try_from(duration).ok().and_then(|duration| duration.checked_mul(source_unit_ns));
    let duration = duration.filter(|&ns| ns <= MAX_TIME).ok_or("the duration is past the limit of 73 years")?;

    let mut hierarchy = Hierarchy::default();
    cursor.expect(":")?;
    parse_nodes(cursor, &mut hierarchy)?;
    cursor.expect(":")?;
    for _ in 0..cursor.count("applications", 0)? {
        // The format says a colon, and some cutters write a comma.
        if !cursor.take(",") {
            cursor.expect(":")?;
        }
        parse_application(cursor, &mut hierarchy)?;
    }
    Ok(Outline { format: "paraver".to_owned(), duration, source_unit_ns, hierarchy, ..Outline::default() })
}

fn parse_nodes(cursor: &mut Cursor, hierarchy: &mut Hierarchy) -> Result<(), String> {
    let nodes = cursor.count("nodes", 0)?;
    if !cursor.take("(") {
        // Old traces give only a number, and mean one CPU on each node.
        (0..nodes).for_each(|_| hierarchy.add_node(1));
        return Ok(());
    }
    while !cursor.take(")") {
        if hierarchy.rows(Level::Node) == Hierarchy::MAX_ROWS {
            return Err(past_limit("nodes"));
        }
        hierarchy.add_node(cursor.count("CPUs", hierarchy.rows(Level::Cpu))?);
        cursor.take(",");
    }
    Ok(())
}

fn parse_application(cursor: &mut Cursor, hierarchy: &mut Hierarchy) -> Result<(), String> {
    let promised = cursor.count("tasks", hierarchy.rows(Level::Task))?;
    cursor.expect("(")?;
    let mut tasks = Vec::new();
    let mut threads_so_far = hierarchy.rows(Level::Thread);
    while !cursor.take(")") {
        let threads = cursor.count("threads", threads_so_far)?;
        if tasks.len() == Hierarchy::MAX_ROWS as usize {
            return Err(past_limit("tasks"));
        }
        threads_so_far += threads;
        cursor.expect(":")?;
        tasks.push((threads, cursor.count("nodes", 0)?));
        cursor.take(",");
    }
    if tasks.len() != promised as usize {
        return Err(format!("the header promises {promised} tasks and describes {}", tasks.len()));
    }
    hierarchy.add_application(&tasks);

    // The number of communicators is of no use, since their lines are marked. The next application's number of
    // tasks can also follow a comma, but a bracket follows that.
    let mut ahead = Cursor(cursor.0);
    if ahead.take(",") && ahead.number("communicators").is_ok() && !ahead.take("(") {
        *cursor = ahead;
    }
    Ok(())
}

fn past_limit(what: &str) -> String {
    format!("the header has more {what} than the limit of {}", Hierarchy::MAX_ROWS)
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn take(&mut self, text: &str) -> bool {
        self.0.trim_start().strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), String> {
        if self.take(text) { Ok(()) } else { Err(self.unexpected(&format!("\"{text}\""))) }
    }

    fn number(&mut self, what: &str) -> Result<u64, String> {
        let text = self.0.trim_start();
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().map_err(|_| self.unexpected(what))?;
        self.0 = rest;
        Ok(number)
    }

    /// A number of rows that, with the `before` already counted, is within the limit.
    fn count(&mut self, what: &str, before: u32) -> Result<u32, String> {
        let count = self.number(&format!("a number of {what}"))?;
        if count > u64::from(Hierarchy::MAX_ROWS - before) {
            return Err(past_limit(what));
        }
        Ok(count as u32)
    }

    fn unexpected(&self, wanted: &str) -> String {
        let found = if self.0.is_empty() { "its end".to_owned() } else { excerpt(self.0) };
        format!("the header should have {wanted} at {found}")
    }
}
