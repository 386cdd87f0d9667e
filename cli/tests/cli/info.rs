//! `dxil info`.

use dxil::container::{DebugName, FourCc};
use serde_json::json;

use crate::support::*;

#[test]
fn json_has_the_documented_fields() {
    let info =
        dxil(&["info", &fixture("rootsig_embedded.default.dxil"), "--json"]).success().json();
    assert_eq!((&info["format"], &info["profile"]), (&json!("container"), &json!("ps_6_0")));
    assert_eq!(info["digest"]["state"], "signed");
    assert_eq!(info["parts"][0], json!({"code": "SFI0", "offset": 0x48, "size": 8}));
    assert_eq!(info["program"]["validator_version"], json!({"major": 1, "minor": 9}));
    assert_eq!(info["signatures"]["input"][0]["name"], "TEXCOORD");
    assert_eq!(info["pipeline_state"]["resources"][1]["space"], 2);
    let constants = json!({"constants": {"register": 0, "space": 0, "count": 4}});
    assert_eq!(info["root_signature"]["parameters"][0]["binding"], constants);

    let manual = dxil_test_support::read(dxil_test_support::root().join("docs/command.md"));
    let manual = String::from_utf8(manual).unwrap();
    for field in info.as_object().unwrap().keys() {
        assert!(manual.contains(&format!("| `{field}` |")), "{field} is not in the manual");
    }
}

#[test]
fn text_shows_each_kind_of_part() {
    for (name, expected) in [
        ("hs_quad_viewid.default.dxil", "features view_id"),
        ("hs_quad_viewid.default.dxil", "SV_TessFactor 3 3 w w f32 quad_edge_tess_factor"),
        ("hs_quad_viewid.default.dxil", "view id out0.w"),
        ("rootsig_embedded.default.dxil", "t0- 5 srv_typed texture_2d"),
        ("rootsig_embedded.alone10.dxil", "Root signature 1.0"),
        ("node_graph.default.dxil", "output to Grow[0], 3 nodes, max records 16, 16 bytes"),
        ("rt_subobjects.default.dxil", "Foliage hit_group triangles: any hit Perforate"),
        ("debug_modes.slim.pdb", "-T ps_6_6 -Zs"),
        ("debug_modes.od.dxil", "debug_modes.hlsl"),
    ] {
        let run = dxil(&["info", &fixture(name)]).success();
        let words = run.text().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(expected), "{}", run.text());
    }
}

#[test]
fn a_damaged_part_does_not_hide_the_others() {
    for code in [FourCc::PSV0, FourCc::OSG1, FourCc::RTS0, FourCc::HASH, FourCc::DXIL] {
        let bytes = with_part("rootsig_embedded.default.dxil", code, &[0xee; 12]);
        let message = format!("{code} part, byte 0x");
        let text = Sandbox::new().pipe(&["info", "-"], &bytes).failure(1, &message);
        assert!(text.text().contains("TEXCOORD") && text.text().contains("(damaged)"));
        let json =
            Sandbox::new().pipe(&["info", "-", "--json"], &bytes).failure(1, &message).json();
        assert_eq!(json["errors"][0]["part"], code.to_string());
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    let name = "\x1b[2J\u{9b}\u{202e}\x7f";
    let part = DebugName::new(name).to_bytes().unwrap();
    let bytes = with_part("vs_minimal.default.dxil", FourCc::ILDN, &part);
    let text = Sandbox::new().pipe(&["info", "-", "--color", "always"], &bytes).success();
    assert!(text.text().contains(r"\x1b[2J\u{9b}\u{202e}\x7f"));
    let json = Sandbox::new().pipe(&["info", "-", "--json"], &bytes).success();
    assert!(json.stdout.iter().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
    assert_eq!(json.json()["debug_name"], name);
}
