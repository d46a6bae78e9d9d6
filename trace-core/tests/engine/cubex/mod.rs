//! Writes small `.cubex` files. The window's tests use it too.

pub type Member = (String, Vec<u8>);

/// Without checksums, which a reader of profiles cannot rely on.
pub fn tar(members: &[Member]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (name, contents) in members {
        let mut header = [0; 512];
        header[..name.len()].copy_from_slice(name.as_bytes());
        header[124..135].copy_from_slice(format!("{:011o}", contents.len()).as_bytes());
        bytes.extend(header.iter().chain(contents));
        bytes.resize(bytes.len().next_multiple_of(512), 0);
    }
    bytes
}

/// `names` is the unique name, the title, the kind, the type of value and the unit.
pub fn metric(id: usize, names: [&str; 5], children: &str) -> String {
    let [name, title, kind, data_type, unit] = names;
    format!(
        "<metric id=\"{id}\" type=\"{kind}\"><disp_name>{title}</disp_name><uniq_name>{name}</uniq_name>\
         <dtype>{data_type}</dtype><uom>{unit}</uom><descr/>{children}</metric>\n"
    )
}

/// `calls` is each call path's depth and region, depth-first. There are four processes on a node.
pub fn anchor(metrics: &str, calls: &[(usize, &str)], processes: usize, threads: usize) -> Member {
    let mut text = format!("<?xml version=\"1.0\"?>\n<cube version=\"4.4\">\n<metrics>{metrics}</metrics><program>\n");
    for (id, (_, name)) in calls.iter().enumerate() {
        let (file, first, last) =
            if name.starts_with("MPI_") { ("MPI", -1, -1) } else { ("heat.c", 10 * id as i64 + 1, 10 * id as i64 + 9) };
        text += &format!(
            "<region id=\"{id}\" mod=\"{file}\" begin=\"{first}\" end=\"{last}\"><name>{name}</name></region>\n"
        );
    }
    for (id, (depth, _)) in calls.iter().enumerate() {
        let next_depth = calls.get(id + 1).map_or(0, |call| call.0);
        text += &format!("<cnode id=\"{id}\" calleeId=\"{id}\">{}\n", "</cnode>".repeat(depth + 1 - next_depth));
    }
    text += "</program><system><systemtreenode Id=\"0\"><name>cluster</name>\n";
    for node in 0..processes.div_ceil(4) {
        text += &format!("<systemtreenode Id=\"{}\"><name>node {node}</name>\n", node + 1);
        for rank in 4 * node..processes.min(4 * node + 4) {
            text += &format!("<locationgroup Id=\"{rank}\"><name>MPI Rank {rank}</name><rank>{rank}</rank>\n");
            for thread in 0..threads {
                text +=
                    &format!("<location Id=\"{}\"><name>Thread {thread}</name></location>\n", rank * threads + thread);
            }
            text += "</locationgroup>\n";
        }
        text += "</systemtreenode>\n";
    }
    ("anchor.xml".to_owned(), (text + "</systemtreenode></system></cube>\n").into_bytes())
}

/// A metric's index and data, little-endian. `places` count in the metric's own walk of the call tree.
pub fn values(id: usize, places: &[u32], values: impl IntoIterator<Item = f64>) -> [Member; 2] {
    let mut index = b"CUBEX.INDEX\x01\0\0\0\0\0\x01".to_vec();
    index.extend([places.len() as u32].iter().chain(places).flat_map(|it| it.to_le_bytes()));
    let data = b"CUBEX.DATA".iter().copied().chain(values.into_iter().flat_map(f64::to_le_bytes)).collect();
    [(format!("{id}.index"), index), (format!("{id}.data"), data)]
}
