use dxil_base::{ComponentType, SemanticKind, ShaderKind, ShaderModel};
use dxil_metadata::*;
use dxil_test_support::{files, modules, read};

#[test]
fn the_interpretation_says_which_elements_dxc_allocates() {
    let mut checked = 0;
    for path in files(&["dxc"], ".dxil") {
        let bytes = read(&path);
        let Some(&(_, bitcode)) = modules(&bytes).first() else { continue };
        let metadata = DxilMetadata::decode(&dxil_bitcode::read(bitcode).unwrap()).unwrap();
        for (entry, kind) in
            metadata.shaders().iter().flat_map(|entry| SignatureKind::ALL.map(|kind| (entry, kind)))
        {
            for element in &entry.signatures[kind] {
                let point = SignaturePoint::new(metadata.kind_of(entry), kind).unwrap();
                let point = point.for_semantic(element.semantic);
                let meaning = point.interpretation(element.semantic, metadata.shader_model);
                assert!(meaning.is_in_signature(), "{}: {element:?}", path.display());
                assert_eq!(
                    meaning.is_allocated(),
                    element.is_allocated(),
                    "{}: {element:?}",
                    path.display()
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn a_system_value_needs_its_stage_and_shader_model() {
    let vertex = SignaturePoint::new(ShaderKind::VERTEX, SignatureKind::Output).unwrap();
    let at = |semantic, minor| vertex.interpretation(semantic, ShaderModel::new(6, minor));
    assert_eq!(at(SemanticKind::SHADING_RATE, 3), Interpretation::NotAvailable);
    assert_eq!(at(SemanticKind::SHADING_RATE, 4), Interpretation::SystemValue);
    assert_eq!(at(SemanticKind::TARGET, 8), Interpretation::NotAvailable);
    assert_eq!(at(SemanticKind::from_raw(200), 8), Interpretation::NotAvailable);
}

#[test]
fn an_element_is_made_from_its_semantic() {
    let target = SignatureElement::new("sv_target3", ComponentType::F32, 4);
    assert_eq!(
        (target.semantic, target.semantic_name()),
        (SemanticKind::TARGET, &b"SV_Target"[..])
    );
    assert_eq!((target.is_allocated(), target.indices), (false, vec![3]));
}

#[test]
fn view_id_state_is_split_by_its_counts() {
    let state =
        ViewIdState::from_words(&[2, 4, 0b1000, 0b1, 0b110], ShaderKind::VERTEX, true).unwrap();
    let expected = Dependencies { scalars: 4, view_id_mask: vec![0b1000], masks: vec![0b1, 0b110] };
    assert_eq!((state.input_scalars, state.outputs), (2, vec![expected]));
    assert!(ViewIdState::from_words(&[u32::MAX, u32::MAX], ShaderKind::VERTEX, false).is_err());
}
