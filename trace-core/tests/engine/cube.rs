//! Cube profiles, through the public interface.

use std::io::Read;

use crate::cubex::Member;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use trace_core::cube::Scope::{Exclusive, Inclusive};
use trace_core::cube::{Profile, Values};
use trace_core::{Progress, Result};

/// The inclusive walk visits these as 0, 1, 4, 2, 3, 5, which is neither depth-first nor breadth-first.
const CALLS: [(usize, &str); 6] =
    [(0, "main"), (1, "sort&lt;int&gt;"), (2, "sort&lt;int&gt;"), (3, "MPI_Send"), (1, "report"), (2, "MPI_Send")];

fn members() -> Vec<Member> {
    let late = crate::cubex::metric(5, ["late", "Late", "EXCLUSIVE", "DOUBLE", "sec"], "");
    let metrics = [
        crate::cubex::metric(0, ["time", "Time", "INCLUSIVE", "DOUBLE", "sec"], &late),
        crate::cubex::metric(1, ["visits", "Visits", "EXCLUSIVE", "DOUBLE", "occ"], ""),
        crate::cubex::metric(2, ["least", "Least", "EXCLUSIVE", "MINDOUBLE", "sec"], ""),
        crate::cubex::metric(3, ["rate", "Rate", "POSTDERIVED", "DOUBLE", ""], ""),
        crate::cubex::metric(4, ["change", "Change", "EXCLUSIVE", "INT16", ""], ""),
    ];
    let mut members = vec![crate::cubex::anchor(&metrics.concat(), &CALLS, 2, 1)];
    members.extend(crate::cubex::values(0, &[0, 1, 2, 3, 4, 5], [20., 20., 10., 8., 4., 4., 6., 5., 1., 2., 3., 0.]));
    members.extend(crate::cubex::values(1, &[0, 1, 2, 3, 4, 5], [1., 1., 1., 1., 2., 2., 4., 4., 1., 1., 1., 0.]));
    members.extend(crate::cubex::values(2, &[1, 3], [7., 8., 0.5, 9.]));
    members.extend(crate::cubex::values(5, &[3], [0.25, 1.]));
    members
}

fn open(bytes: &[u8]) -> Result<Profile> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.cubex");
    std::fs::write(&path, bytes).unwrap();
    Profile::open(&path, &Progress::default())
}

fn values(profile: &Profile, name: &str) -> Result<Values> {
    profile.values(profile.metric_named(name).unwrap())
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn inclusive_and_exclusive_metrics_each_follow_their_own_walk() {
    let profile = open(&crate::cubex::tar(&members())).unwrap();
    let (time, visits) = (values(&profile, "time").unwrap(), values(&profile, "visits").unwrap());
    assert_eq!([0, 1, 2, 3, 4, 5].map(|path| time.of_call_path(path, Inclusive)), [40., 18., 11., 3., 8., 3.]);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|path| time.of_call_path(path, Exclusive)), [14., 7., 8., 3., 5., 3.]);
    assert_eq!(time.by_location(4, Exclusive), [1., 4.]);
    assert_eq!(time.by_system_node(&[4], Exclusive), [5., 5., 1., 1., 4., 4.]);
    assert_eq!((visits.by_location(1, Inclusive), visits.total()), (vec![7., 7.], 19.));
}

#[test]
fn a_metric_includes_its_parts_and_minima_are_not_summed() {
    let profile = open(&crate::cubex::tar(&members())).unwrap();
    let own = profile.own_values(0).unwrap();
    assert_eq!((own.total(), own.by_location(1, Inclusive)), (38.75, vec![9.75, 7.]));
    let least = values(&profile, "least").unwrap();
    assert_eq!((least.total(), least.by_location(0, Inclusive)), (0.5, vec![0.5, 8.]));
}

#[test]
fn a_derived_metric_is_an_error_and_one_without_files_is_zero() {
    let profile = open(&crate::cubex::tar(&members())).unwrap();
    assert!(values(&profile, "rate").err().unwrap().to_string().contains("\"rate\": it is derived"));
    assert_eq!(values(&profile, "change").unwrap().total(), 0.);
}

#[test]
fn a_function_within_itself_counts_each_call_but_its_time_once() {
    let functions = open(&crate::cubex::tar(&members())).unwrap().functions().unwrap();
    let first = &functions[0];
    assert_eq!((first.name.as_str(), first.calls), ("sort<int>", 6));
    assert_eq!((first.inclusive_ns, first.exclusive_ns), (18_000_000_000, 15_000_000_000));
}

#[test]
fn gzip_zlib_big_endian_and_a_spare_row_are_read() {
    let mut members = members();
    members[0].1 = all_of(GzEncoder::new(&members[0].1[..], Compression::fast()));
    members[2].1.extend([0; 16]);
    let row = all_of(ZlibEncoder::new(&[0xff, 0xfe, 0x01, 0x00][..], Compression::fast()));
    let table = [1, 0, 0, row.len() as u64].map(u64::to_be_bytes).concat();
    members.push(("4.index".into(), b"CUBEX.INDEX\0\0\0\x01\0\0\x01\0\0\0\x01\0\0\0\x02".to_vec()));
    members.push(("4.data".into(), [&b"ZCUBEX.DATA"[..], &table, &row].concat()));
    let profile = open(&all_of(GzEncoder::new(&crate::cubex::tar(&members)[..], Compression::fast()))).unwrap();
    assert_eq!(values(&profile, "change").unwrap().by_location(2, Exclusive), [-2., 256.]);
    assert_eq!(values(&profile, "time").unwrap().total(), 40.);
}

#[test]
fn a_very_deep_call_tree_needs_no_deep_stack() {
    let calls: Vec<_> = (0..50_000).map(|depth| (depth, "descend")).collect();
    let metric = crate::cubex::metric(0, ["visits", "Visits", "EXCLUSIVE", "DOUBLE", "occ"], "");
    let mut members = vec![crate::cubex::anchor(&metric, &calls, 1, 1)];
    members.extend(crate::cubex::values(0, &[49_999], [3.]));
    assert_eq!(open(&crate::cubex::tar(&members)).unwrap().values(0).unwrap().by_location(0, Inclusive), [3.]);
}

#[test]
fn errors_name_the_file_the_place_and_the_cause() {
    let error = |change: fn(&mut Vec<Member>)| {
        let mut members = members();
        change(&mut members);
        open(&crate::cubex::tar(&members)).and_then(|profile| profile.functions()).unwrap_err().to_string()
    };
    for (error, wanted) in [
        (error(|it| it.clear()), "run.cubex: byte 0: there is no tar header"),
        (error(|it| drop(it.remove(0))), "run.cubex: the archive has no anchor.xml"),
        (error(|it| it[0].1.truncate(50)), "anchor.xml, line 3"),
        (error(|it| it[1].1[22] = 9), "metric \"time\": 0.index: it lists call path 9, but there are 6"),
        (error(|it| it[1].1[21] = 0x7f), "0.index: it is cut short"),
        (error(|it| it[2].1.truncate(26)), "0.data: it has 16 bytes of values, not 6 rows of 16"),
    ] {
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn damage_anywhere_never_panics() {
    let (sound, mut random) = (crate::cubex::tar(&members()), fastrand::Rng::with_seed(1));
    for round in 0..2_000 {
        let mut bytes = sound.clone();
        (0..3).for_each(|_| bytes[random.usize(..sound.len())] = *random.choice(b"\0\xff079<>/\"").unwrap());
        if round % 10 == 0 {
            bytes.truncate(random.usize(..sound.len()));
        }
        let Ok(profile) = open(&bytes) else { continue };
        drop(profile.functions());
        for values in (0..profile.metrics().len()).flat_map(|metric| profile.own_values(metric)) {
            values.by_system_node(&[0], Inclusive);
        }
    }
}

#[test]
fn a_flat_list_of_metrics_becomes_the_hierarchy_of_the_time() {
    let stored = |id, name| crate::cubex::metric(id, [name, name, "EXCLUSIVE", "DOUBLE", "sec"], "");
    let metrics = ["time", "visits", "mpi_barrier_wait", "omp_ibarrier_wait", "omp_management", "delay_barrier"];
    let metrics: String = metrics.into_iter().enumerate().map(|(id, name)| stored(id, name)).collect();
    let calls = [(0, "main"), (1, "MPI_Barrier"), (1, "!$omp parallel @a.c:1"), (2, "!$omp implicit barrier @a.c:9")];
    let mut members = vec![crate::cubex::anchor(&metrics, &calls, 1, 2)];
    members.extend(crate::cubex::values(0, &[0, 1, 2, 3], [1., 0., 2., 0., 8., 4., 0., 4.]));
    members.extend(crate::cubex::values(1, &[0, 1, 2, 3], [1., 0., 1., 0., 1., 1., 1., 1.]));
    for (id, path, values) in [(2, 1, [1.5, 0.]), (3, 3, [0., 3.]), (4, 2, [0.5, 0.]), (5, 0, [1.5, 0.])] {
        members.extend(crate::cubex::values(id, &[path], values));
    }
    let profile = open(&crate::cubex::tar(&members)).unwrap();
    let (tree, totals) = (profile.metrics(), profile.totals(&Progress::default()).unwrap());
    let line = |(node, total): (usize, Result<f64>)| {
        format!("{}{} {}", " ".repeat(tree.depth(node)), tree[node].title, total.unwrap())
    };
    let expected = "Time 22
 Execution 19
  Computation 12.5
  MPI 2
   Synchronization 2
    Collective 2
     mpi_barrier_wait 1.5
  OpenMP 4.5
   omp_management 0.5
   Synchronization 4
    Barrier 4
     Implicit 4
      omp_ibarrier_wait 3
 Idle threads 3
visits 6
Delay costs 1.5
 delay_barrier 1.5";
    assert_eq!(Vec::from_iter(totals.into_iter().enumerate().map(line)).join("\n"), expected);
    assert_eq!(profile.functions().unwrap().iter().map(|it| it.exclusive_ns).sum::<u64>(), 19_000_000_000);
}
