//! The query of a web address, which names what to open as the command line's flags do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use trace_core::model::{Pattern, TimeRange, units};

use crate::stored::Origin;
use crate::system::samples::Sample;
use crate::views::preset_named;
use crate::workspace::{Clocks, Place};

#[derive(Default)]
pub struct Link {
    pub samples: Vec<&'static Sample>,
    /// The page has fetched these, and keeps each under its name alone.
    pub traces: Vec<PathBuf>,
    pub lab: Option<PathBuf>,
    pub clocks: Clocks,
    pub compares: bool,
    pub place: Place,
}

impl Link {
    pub fn parse(query: &str) -> Result<Self> {
        let mut link = Self::default();
        for (key, value) in form_urlencoded::parse(query.trim_start_matches('?').as_bytes()) {
            link.take(&key, &value).with_context(|| format!("the link has {key}={value}"))?;
        }
        Ok(link)
    }

    fn take(&mut self, key: &str, value: &str) -> Result<()> {
        let (place, name) = (&mut self.place, || PathBuf::from(value.rsplit('/').next().unwrap_or(value)));
        let time = || units::parse_time(value).map_err(|why| anyhow!(why));
        let range = place.range.unwrap_or(TimeRange::new(0, TimeRange::ALL.end));
        match key {
            "sample" => self.samples.push(Sample::named(value).context("there is no such sample")?),
            "trace" => self.traces.push(name()),
            "lab" => self.lab = Some(name()),
            "compare" => self.compares = true,
            "align-clocks" => self.clocks = Clocks::Corrected,
            "recorded-clocks" => self.clocks = Clocks::Recorded,
            "from" => place.range = Some(TimeRange::new(time()?, range.end)),
            "to" => place.range = Some(TimeRange::new(range.start, time()?)),
            "ranks" => place.ranks = Some(value.to_owned()),
            "view" => place.views.push(preset_named(value).context("there is no such view")?.name),
            "pattern" => place.pattern = Some(Pattern::named(value).context("there is no such pattern")?),
            "explain" => place.wait = Some(Place::parse_wait(value).map_err(|why| anyhow!(why))?),
            // Mail programs and course systems add keys of their own.
            _ => {}
        }
        if place.range.is_some_and(|range| range.duration() == 0) {
            bail!("to must be later than from");
        }
        Ok(())
    }

    /// The address that opens `page` at this place.
    pub fn address(page: &str, origin: &Origin, place: &Place, clocks: Clocks) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match origin {
            Origin::Sample(name) => query.append_pair("sample", name),
            other => query
                .append_pair("trace", &Path::new(&other.to_string()).file_name().unwrap_or_default().to_string_lossy()),
        };
        clocks.flag().map(|flag| query.append_key_only(flag.trim_start_matches('-')));
        format!("{page}?{}", query.extend_pairs(place.flags()).finish())
    }
}

#[test]
fn a_link_leads_back_to_its_place_and_a_faulty_one_says_why() {
    let range = Some(TimeRange::new(1_500, 2_000_000));
    let place = Place { range, ranks: Some("0-3,8".into()), views: vec!["waits"], ..Place::of_wait(3, 1_600) };
    let address = Link::address("page", &Origin::File("/files/a b&c.prv".into()), &place, Clocks::Recorded);
    let link = Link::parse(address.strip_prefix("page").unwrap()).unwrap();
    assert!(link.place == place && link.traces == [Path::new("a b&c.prv")] && link.clocks == Clocks::Recorded);
    let why = Link::parse("?lab=mpi&utm_source=mail&view=nothing").map(drop).unwrap_err();
    assert_eq!(format!("{why:#}"), "the link has view=nothing: there is no such view");
}
