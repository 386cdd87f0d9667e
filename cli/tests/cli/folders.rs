//! Commands that take several files and folders.

use crate::support::*;

/// More files than are reported at a time, a note, and two wrecks.
fn shaders() -> Sandbox {
    let sandbox = Sandbox::new();
    let shader = fixture_bytes("vs_minimal.default.dxil");
    (0..300).for_each(|n| sandbox.write(&format!("in/{}/{n:03}.bin", n / 100), &shader));
    sandbox.write("in/notes.txt", "not a shader");
    sandbox.write("in/1/cut.bin", &shader[..99]);
    sandbox.write("in/1/empty.cso", "");
    sandbox
}

#[test]
fn bad_files_do_not_stop_the_rest() {
    let sandbox = shaders();
    for _ in 0..2 {
        let run = sandbox.run(&["strip", "in", "-o", "in/out"]);
        let run = run.failure(1, "302 files: 300 stripped, 2 failed; 1 other file skipped");
        assert!(run.stderr.contains("cut.bin: byte 0x18") && run.stderr.contains("empty.cso"));
    }
    assert!(parts(&sandbox.read("in/out/2/299.bin")).iter().all(|(code, _)| code != "STAT"));
    assert!(!sandbox.exists("in/out/1/cut.bin") && !sandbox.exists("in/out/notes.txt"));
}

#[test]
fn results_come_in_the_order_of_their_paths() {
    let run = shaders().run(&["sign", "--check", "in"]).failure(1, "300 accepted");
    let lines: Vec<_> = run.text().lines().collect();
    assert!(lines.len() == 300 && lines.is_sorted());
}

#[test]
fn a_file_can_go_into_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rewrite", &fixture("ps_empty.valzero.dxil"), "-o", "new/"]).success();
    assert!(sandbox.read("new/ps_empty.valzero.dxil") == fixture_bytes("ps_empty.valzero.dxil"));
}

#[test]
fn unclear_destinations_are_refused() {
    let sandbox = Sandbox::new();
    for name in ["a/x.dxil", "b/x.dxil"] {
        sandbox.write(name, fixture_bytes("vs_minimal.default.dxil"));
    }
    sandbox.write("c/readme", "nothing here");
    sandbox.run(&["strip", "a", "b", "-o", "out"]).failure(2, "would both become x.dxil");
    sandbox.run(&["strip", "a", "-o", "b/x.dxil"]).failure(2, "need a folder");
    sandbox.run(&["strip", "c", "-o", "out"]).failure(1, "no shaders in c");
    assert!(!sandbox.exists("out"));
}
