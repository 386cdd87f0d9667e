//! `dxil sign`.

use dxil::container::{ContainerBuilder, DigestState, FourCc};

use crate::support::*;

const SHADER: &str = "vs_minimal.default.dxil";

#[test]
fn signing_restores_the_digest() {
    for name in [SHADER, "node_graph.default.dxil", "rootsig_embedded.alone11.dxil"] {
        let mut bytes = fixture_bytes(name);
        bytes[4..20].fill(0);
        let sandbox = Sandbox::new();
        sandbox.write("a", bytes);
        sandbox.run(&["sign", "a", "-o", "a"]).success();
        assert!(sandbox.read("a") == fixture_bytes(name));
    }
}

#[test]
fn an_invalid_shader_is_signed_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("a", with_part(SHADER, FourCc::SFI0, &[1; 8]));
    sandbox.run(&["sign", "a", "-o", "b"]).failure(1, "not signed, as it is not valid");
    assert!(!sandbox.exists("b"));
    sandbox.run(&["sign", "a", "-o", "b", "--no-validate", "--bypass"]).success();
    assert_eq!(digest_state(&sandbox.read("b")), DigestState::Bypass);
}

#[test]
fn a_legacy_container_is_just_signed() {
    let legacy = ContainerBuilder::new().push(FourCc::SHEX, b"\x50\0\0\0").to_bytes().unwrap();
    let run = Sandbox::new().pipe(&["sign", "-", "-o", "-"], &legacy).success();
    assert_eq!(digest_state(&run.stdout), DigestState::Signed);
}

#[test]
fn check_names_each_state() {
    let mut bytes = fixture_bytes(SHADER);
    let check = |bytes: &[u8]| Sandbox::new().pipe(&["sign", "--check", "-"], bytes);
    assert_eq!(check(&bytes).success().text(), "<stdin>: signed\n");
    for (fill, state, code) in
        [(0, "unsigned", 1), (1, "bypass", 0), (2, "preview", 1), (3, "mismatch", 1)]
    {
        bytes[4..20].fill(fill);
        assert!(check(&bytes).failure(code, "").text().starts_with(&format!("<stdin>: {state}")));
    }
}
