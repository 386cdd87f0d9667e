//! Warnings about parts that DXC's validator does not hold against the module.

use dxil_container::{Container, FourCc, ShaderHash};
use dxil_ir::Module;
use dxil_metadata::{DxilMetadata, EntryPoint, Resource, SignatureElement, SignatureKind};

use crate::findings::{Findings, Name, fail};
use crate::resources::Label;

pub(crate) fn check_hash(container: &Container<'_>, findings: &Findings) {
    let Some(part) = container.part(FourCc::HASH) else { return };
    let Some(stored) = ShaderHash::parse(part.data()).ok().filter(|_| part.data().len() == 20)
    else {
        return fail!(
            findings,
            ContainerPartInvalid,
            "the HASH part has {} bytes, not 20",
            part.data().len()
        );
    };
    // A hash that covers the sources is of a module that need not be in the container.
    if let (false, Ok(program)) = (stored.includes_source(), container.program()) {
        let actual = ShaderHash::of_bitcode(program.bitcode()).digest;
        if stored.digest != actual {
            fail!(
                findings,
                ExtraHash,
                "the HASH part holds {}, but the bitcode hashes to {actual}",
                stored.digest
            );
        }
    }
}

/// Compares what reflection would report from STAT with what the shader has.
pub(crate) fn check_reflection(metadata: &DxilMetadata, stat: &Module, findings: &Findings) {
    let difference = match DxilMetadata::decode(stat) {
        Ok(reflected) => first_difference(metadata, &reflected),
        Err(error) => {
            return fail!(findings, ExtraStaleStat, "the metadata in STAT cannot be read: {error}");
        }
    };
    if let Some(difference) = difference {
        fail!(
            findings,
            ExtraStaleStat,
            "STAT differs from the shader in {difference}, which will mislead reflection"
        );
    }
}

fn first_difference(actual: &DxilMetadata, reflected: &DxilMetadata) -> Option<String> {
    if (actual.kind, actual.shader_model) != (reflected.kind, reflected.shader_model) {
        return Some("its profile".into());
    }
    if actual.resources.len() != reflected.resources.len() {
        return Some("its number of resources".into());
    }
    let binding = |r: &Resource| {
        (r.class, r.kind, r.space, r.lower_bound, r.range_size, r.size, r.stride, r.element_type)
    };
    let mut resources = actual.resources.iter().zip(reflected.resources.iter());
    if let Some((resource, _)) = resources.find(|(a, b)| binding(a) != binding(b)) {
        return Some(format!("the resource {}", Label(resource)));
    }
    if actual.shaders().len() != reflected.shaders().len() {
        return Some("its number of entry points".into());
    }
    let mut entries = actual.shaders().iter().zip(reflected.shaders());
    entries.find_map(|(a, b)| Some(format!("the {} of {}", entry_difference(a, b)?, Name(&a.name))))
}

fn entry_difference(a: &EntryPoint, b: &EntryPoint) -> Option<&'static str> {
    fn layout(e: &SignatureElement) -> impl PartialEq {
        (
            &e.name,
            &e.indices,
            e.component_type,
            e.rows,
            e.columns,
            e.start_row,
            e.start_column,
            e.stream,
        )
    }
    let same_signature = |kind: SignatureKind| {
        a.signatures[kind].iter().map(layout).eq(b.signatures[kind].iter().map(layout))
    };
    let (p, q) = (&a.properties, &b.properties);
    let hull = |entry: &EntryPoint| {
        let hull = entry.properties.hull?;
        Some((
            hull.input_control_points,
            hull.output_control_points,
            hull.domain,
            hull.partitioning,
            hull.output_primitive,
        ))
    };
    let same_state = (p.kind, p.geometry, p.domain, p.mesh, p.amplification)
        == (q.kind, q.geometry, q.domain, q.mesh, q.amplification);
    [
        (a.name == b.name, "name"),
        (SignatureKind::ALL.into_iter().all(same_signature), "signatures"),
        (p.num_threads == q.num_threads && p.wave_sizes() == q.wave_sizes(), "thread group"),
        (same_state && hull(a) == hull(b) && p.node == q.node, "attributes"),
    ]
    .into_iter()
    .find_map(|(is_same, what)| (!is_same).then_some(what))
}
