//! `dxil scan`.

use serde_json::Value;

use crate::io::c_header;
use crate::support::*;

fn scan(bytes: &[u8]) -> Vec<(u64, String)> {
    let run = Sandbox::new().pipe(&["scan", "-", "--json"], bytes).success();
    let lines = run.text().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let summary = |line: Value| format!("{} {}", line["profile"], line["digest"]).replace('"', "");
    lines.map(|line| (line["offset"].as_u64().unwrap(), summary(line))).collect()
}

#[test]
fn shaders_are_found_wherever_a_read_ends() {
    let shader = fixture_bytes("vs_minimal.default.dxil");
    for before_end in [1, 3, 4, 30, 500] {
        let offset = (1 << 20) - before_end;
        let archive = [&vec![b'D'; offset][..], &shader, b"DXBC"].concat();
        assert_eq!(scan(&archive), [(offset as u64, "vs_6_0 signed".into())]);
    }
}

#[test]
fn decoys_and_cut_shaders_hide_nothing() {
    let (small, large) = ("vs_minimal.default.dxil", "node_graph.default.dxil");
    let (small, large) = (fixture_bytes(small), fixture_bytes(large));
    let cut = &small[..small.len() - 100];
    let found = scan(&[b"DXBCDXBC", cut, &large, &small[..200]].concat());
    let second = (8 + cut.len() as u64, "lib_6_8 signed".into());
    assert_eq!(found, [(8, "vs_6_0 mismatch".into()), second]);
}

#[test]
fn shaders_in_headers_are_written_out() {
    let shaders = ["vs_minimal.default.dxil", "rootsig_flags.empty.dxil"].map(fixture_bytes);
    let sandbox = Sandbox::new();
    sandbox.write("all.h", c_header(&shaders[0]) + &c_header(&shaders[1]));
    let run = sandbox.run(&["scan", "all.h", "-o", "out"]).failure(0, "2 shaders found");
    let paths = run.text().lines().map(|line| line.split_whitespace().last().unwrap());
    assert!(paths.map(|path| sandbox.read(path)).eq(shaders));
}

#[test]
fn finding_nothing_exits_with_1() {
    Sandbox::new().pipe(&["scan", "-"], &b"DXBC".repeat(100)).failure(1, "no shaders found");
}
