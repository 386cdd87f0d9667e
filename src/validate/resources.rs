//! The rules for the resources that the metadata declares.

use std::fmt;

use dxil_base::{ComponentType, ResourceClass, ResourceKind as Kind, ShaderKind};
use dxil_ir::Type;
use dxil_metadata::{Resource, SamplerKind};

use crate::cbuffers::Layouts;
use crate::context::{Context, describe_stage};
use crate::findings::{Name, fail};
use crate::types::unpacked;

const LARGEST_STRIDE: u32 = 2048;
const INVALID_SAMPLER: SamplerKind = SamplerKind::from_raw(3);

/// Names a resource by its name, if that was not stripped, and its first register.
#[derive(Clone, Copy)]
pub(crate) struct Label<'a>(pub(crate) &'a Resource);

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Resource { class, id, name, space, lower_bound, .. } = self.0;
        match name.as_bytes() {
            [] => write!(f, "{class} {id}")?,
            name => Name(name).fmt(f)?,
        }
        match class.register_letter() {
            Some(letter) if *lower_bound != u32::MAX => {
                write!(f, " ({letter}{lower_bound}, space{space})")
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn check(cx: &Context<'_>) {
    let all = &cx.metadata.resources;
    all.srvs.iter().for_each(|srv| check_view(cx, srv));
    for uav in &all.uavs {
        check_view(cx, uav);
        check_uav(cx, uav);
    }
    let mut layouts = Layouts::default();
    all.cbvs.iter().for_each(|cbv| layouts.check(cx, cbv));
    for sampler in all.samplers.iter().filter(|sampler| sampler.sampler_kind == INVALID_SAMPLER) {
        fail!(
            cx,
            MetaValidSamplerMode,
            "{} has the invalid mode {}",
            Label(sampler),
            sampler.sampler_kind
        );
    }
    for &class in ResourceClass::KNOWN {
        let resources = all.of_class(class);
        if let Some((position, stray)) =
            (0..).zip(resources).find(|(position, resource)| resource.id != *position)
        {
            fail!(
                cx,
                MetaDenseResIDs,
                "{} has id {}, but is at position {position}",
                Label(stray),
                stray.id
            );
        }
        check_overlaps(cx, resources);
    }
}

fn check_view(cx: &Context<'_>, view: &Resource) {
    use ComponentType as C;
    let (name, kind) = (Label(view), view.kind);
    let is_feedback = matches!(kind, Kind::FEEDBACK_TEXTURE_2D | Kind::FEEDBACK_TEXTURE_2D_ARRAY);
    match kind {
        Kind::TEXTURE_2D_MS | Kind::TEXTURE_2D_MS_ARRAY | Kind::ACCELERATION_STRUCTURE => {}
        _ if is_feedback => {
            if let Some(feedback) = view.feedback.filter(|feedback| feedback.name().is_none()) {
                fail!(
                    cx,
                    SmInvalidSamplerFeedbackType,
                    "{name} records the unknown feedback type {feedback}"
                );
            }
        }
        _ if kind.name().is_none()
            || matches!(kind, Kind::INVALID | Kind::CBUFFER | Kind::SAMPLER) =>
        {
            fail!(
                cx,
                SmInvalidResourceKind,
                "{name} is of kind {kind}, which no {} can be",
                view.class
            );
        }
        _ if view.sample_count > 0 => {
            fail!(
                cx,
                SmSampleCountOnlyOn2DMS,
                "{name} has {} samples, but is a {kind}",
                view.sample_count
            );
        }
        _ => {}
    }

    let component = unpacked(view.element_type.unwrap_or_default());
    let is_supported = matches!(
        component,
        C::I16
            | C::U16
            | C::I32
            | C::U32
            | C::I64
            | C::U64
            | C::F16
            | C::F32
            | C::F64
            | C::SNORM_F32
            | C::UNORM_F32
    );
    if !is_supported && !is_feedback && !matches!(kind, Kind::RAW_BUFFER | Kind::STRUCTURED_BUFFER)
    {
        fail!(cx, SmInvalidResourceCompType, "{name} cannot have {component} components");
    }

    if kind == Kind::STRUCTURED_BUFFER {
        let stride = view.element_stride();
        if cx.min_precision && !stride.is_multiple_of(4) {
            fail!(
                cx,
                MetaStructBufAlignment,
                "the stride {stride} of {name} is not a multiple of 4"
            );
        }
        if stride > LARGEST_STRIDE {
            fail!(
                cx,
                MetaStructBufAlignmentOutOfBound,
                "the stride {stride} of {name} is over {LARGEST_STRIDE}"
            );
        }
    }
    if (Kind::TEXTURE_1D..=Kind::TYPED_BUFFER).contains(&kind) {
        let ty = view.hlsl_type(cx.module);
        match cx.module.ty(ty) {
            Type::Struct { fields: &[element, ..], .. } => {
                if !is_small_vector(cx, element) && cx.size_of(element) > 16 {
                    fail!(
                        cx,
                        MetaTextureType,
                        "an element of {name} takes {} bytes, but at most 16 fit",
                        cx.size_of(element)
                    );
                }
            }
            _ => fail!(
                cx,
                MetaTextureType,
                "{name} has the type {}, not a struct that starts with its element",
                cx.module.describe(ty)
            ),
        }
    }
}

/// Spares most shaders the layout of all their types.
fn is_small_vector(cx: &Context<'_>, ty: dxil_ir::TypeId) -> bool {
    let scalar = cx.module.ty(cx.module.scalar_type(ty));
    matches!(scalar.bits(), Some(..=32)) && cx.module.ty(ty).member_count().unwrap_or(1) <= 4
}

fn check_uav(cx: &Context<'_>, uav: &Resource) {
    let name = Label(uav);
    if uav.rasterizer_ordered && cx.kind != ShaderKind::PIXEL && !cx.is_library {
        fail!(
            cx,
            SmROVOnlyInPS,
            "{name} is rasterizer-ordered, but this is {}",
            describe_stage(cx.kind)
        );
    }
    if matches!(uav.kind, Kind::TEXTURE_CUBE | Kind::TEXTURE_CUBE_ARRAY) {
        fail!(cx, SmInvalidTextureKindOnUAV, "{name} is a {}, which cannot be written", uav.kind);
    }
    if uav.has_counter && uav.kind != Kind::STRUCTURED_BUFFER {
        fail!(cx, SmCounterOnlyOnStructBuf, "{name} has a counter, but is a {}", uav.kind);
    }
    if uav.has_counter && (uav.globally_coherent || uav.reorder_coherent) {
        let keyword = if uav.globally_coherent { "globallycoherent" } else { "reordercoherent" };
        fail!(
            cx,
            MetaCoherenceNotOnAppendConsume,
            "{name} has a counter, so it cannot be {keyword}"
        );
    }
    if uav.reorder_coherent && !cx.model.at_least(6, 9) {
        fail!(
            cx,
            InstrReorderCoherentRequiresSM69,
            "{name} is reordercoherent, which needs shader model 6.9, but this is {}",
            cx.model
        );
    }
}

fn check_overlaps(cx: &Context<'_>, resources: &[Resource]) {
    if resources.len() < 2 {
        return;
    }
    // DXC takes a range that wraps around to end at its size, which suits an unbounded one.
    let last = |resource: &Resource| match resource
        .lower_bound
        .wrapping_add(resource.range_size)
        .wrapping_sub(1)
    {
        last if last >= resource.lower_bound => last,
        _ => resource.range_size,
    };
    let mut bound: Vec<_> = resources
        .iter()
        .filter(|resource| !cx.is_library || resource.lower_bound != u32::MAX)
        .collect();
    bound.sort_by_key(|resource| (resource.space, resource.lower_bound));

    for space in bound.chunk_by(|a, b| a.space == b.space) {
        let mut furthest = space[0];
        for &resource in &space[1..] {
            if resource.lower_bound <= last(furthest) {
                fail!(
                    cx,
                    SmResourceRangeOverlap,
                    "{} overlaps {}, whose last register is {}",
                    Label(resource),
                    Label(furthest),
                    last(furthest)
                );
            }
            if last(resource) > last(furthest) {
                furthest = resource;
            }
        }
    }
}
