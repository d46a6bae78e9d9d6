//! Each record as the library reads it, against ours.

use super::super::archive::Archive;
use super::super::definitions::Definitions;
use super::super::events::Event;
use super::super::local::LocalDefinitions;
use super::super::records::{Fields, Holds, RecordFile};
use super::write;

const ATTRIBUTES: u8 = 6;

#[test]
fn every_record_reads_as_in_the_library() {
    let Some(written) = write(include_str!("every_record.py")) else { return };
    let archive = Archive::open(&crate::platform::input::InputPath::on_disk(written.path("t.otf2"))).unwrap();
    let mut definitions = Definitions::default();
    definitions.read(&archive).unwrap();
    let mut expected = written.output.lines();
    for &location in definitions.locations.keys() {
        let path = archive.events(location);
        assert!(path.size().unwrap() > 2 * archive.event_chunk_bytes);
        let mut local = LocalDefinitions::default();
        local.read(&archive, location).unwrap();
        let mut file = RecordFile::open(&path, Holds::Events, archive.event_chunk_bytes).unwrap();
        while let Some(record) = file.next_record().unwrap() {
            let event = match Event::decode(record.kind, record.fields, &local).unwrap() {
                _ if record.kind == ATTRIBUTES => continue,
                Event::Metric(id, readings) => format!("Metric({id}, {:?})", readings.collect::<Vec<_>>()),
                event => format!("{event:?}"),
            };
            assert_eq!(Some(&*format!("{location} {} {event}", local.global_ticks(record.ticks))), expected.next());
        }
    }
    assert_eq!(expected.next(), None);
    // The fields are random, so this takes every path that mends something.
    assert!(written.import().outline.counts.calls > 0);
}

#[test]
fn numbers_read_in_both_byte_orders() {
    for bytes in [[3, 0x42, 2, 0x34, 0x12, 0, 255, 9], [3, 0x23, 2, 0x12, 0x34, 0, 255, 9]] {
        let mut fields = Fields::after_byte_order(&bytes).unwrap();
        assert_eq!([(); 4].map(|()| fields.u32()), [Some(0x1234), Some(0), Some(u32::MAX), None]);
    }
}
