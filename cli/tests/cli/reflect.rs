//! `dxil reflect`.

use dxil::shader::reflect::Reflection;
use serde_json::json;

use crate::support::*;

fn has_row(text: &str, cells: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().eq(cells.split_whitespace()))
}

#[test]
fn tables_show_bindings_members_and_signatures() {
    let run = dxil(&["reflect", &fixture("vs_cbuffer_layout.default.dxil")]).success();
    for row in [
        "Placed b3 2 1 cbuffer 160 bytes",
        "400 96 rows float3x4[2] row_major, stride 48",
        "544 4 bias int : 11 from bit 5",
        "SV_Position 0 f32 0 xyzw xyzw noperspective",
    ] {
        assert!(has_row(run.text(), row), "no `{row}` in\n{}", run.text());
    }
}

#[test]
fn json_has_the_documented_fields_and_reads_back() {
    let json = dxil(&["reflect", &fixture("node_graph.default.dxil"), "--json"]).success().json();
    assert_eq!(json["kind"], "library");
    let edge = json!({"from": 5, "output": 0, "to": 2, "target": {"name": "Grow", "index": 1}});
    assert!(json["edges"].as_array().unwrap().contains(&edge), "{}", json["edges"]);

    let bytes = fixture_bytes("node_graph.default.dxil");
    let expected = Reflection::of_container(&dxil::container::Container::parse(&bytes).unwrap());
    assert_eq!(serde_json::from_value::<Reflection>(json).unwrap(), expected.unwrap());
}

#[test]
fn the_manual_names_every_json_field() {
    let manual = dxil_test_support::read(dxil_test_support::root().join("docs/reflection.md"));
    let manual = String::from_utf8(manual).unwrap();
    let names = [
        "node_graph.default.dxil",
        "vs_cbuffer_layout.default.dxil",
        "lib_graphics_stages.sm68.dxil",
        "lib_mesh_stages.default.dxil",
        "cs_wave_size.range.dxil",
    ];
    let json = |name| dxil(&["reflect", &fixture(name), "--json"]).success().json();
    let mut pending = Vec::from(names.map(json));
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten().cloned());
        for (field, inner) in value.as_object().into_iter().flatten() {
            assert!(manual.contains(&format!("`{field}`")), "`{field}` is not in the manual");
            pending.extend((field != "counters").then(|| inner.clone()));
        }
    }
}

#[test]
fn the_d3d12_format_is_that_of_dxa() {
    let run = dxil(&["reflect", &fixture("cs_buffers.default.dxil"), "--format", "d3d12"]);
    assert_eq!(run.success().stdout, fixture_bytes("cs_buffers.default.reflection.txt"));
}

#[test]
fn a_pdb_and_a_listing_reflect_like_their_shader() {
    let json = |name| dxil(&["reflect", &fixture(name), "--json"]).success().json();
    assert_eq!(json("debug_modes.pdb.pdb")["bindings"], json("debug_modes.pdb.dxil")["bindings"]);
    let listing = json("cs_buffers.default.listing.txt");
    assert_eq!(listing["entries"], json("cs_buffers.default.dxil")["entries"]);
}

#[test]
fn a_stripped_shader_gets_a_warning_and_a_root_signature_an_error() {
    dxil(&["reflect", &fixture("vs_versions.stripreflect.dxil")]).failure(0, "were stripped");
    dxil(&["reflect", &fixture("rootsig_embedded.alone11.dxil")]).failure(1, "DXIL");
    dxil(&["reflect", "x", "--json", "--format", "d3d12"]).failure(2, "cannot be used with");
}
