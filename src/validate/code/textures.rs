//! The rules for operations on textures, and for asking a resource's size.

use dxil_base::{ComponentType, ResourceClass, ResourceKind as Kind};
use dxil_ir::{Constant, Inst, InstId, Value};
use dxil_ops::Op;

use super::Walker;
use super::handles::Handle;
use crate::findings::{Count, fail};

/// How a texture is addressed.
#[derive(Clone, Copy)]
struct Shape {
    /// Coordinates, not counting the array slice.
    axes: usize,
    is_array: bool,
    is_cube: bool,
    is_multisampled: bool,
}

impl Shape {
    fn of(kind: Kind) -> Option<Self> {
        let (axes, is_array) = match kind {
            Kind::TEXTURE_1D => (1, false),
            Kind::TEXTURE_1D_ARRAY => (1, true),
            Kind::TEXTURE_2D | Kind::TEXTURE_2D_MS => (2, false),
            Kind::TEXTURE_2D_ARRAY | Kind::TEXTURE_2D_MS_ARRAY => (2, true),
            Kind::TEXTURE_3D | Kind::TEXTURE_CUBE => (3, false),
            Kind::TEXTURE_CUBE_ARRAY => (3, true),
            _ => return None,
        };
        let is_cube = matches!(kind, Kind::TEXTURE_CUBE | Kind::TEXTURE_CUBE_ARRAY);
        let is_multisampled = matches!(kind, Kind::TEXTURE_2D_MS | Kind::TEXTURE_2D_MS_ARRAY);
        Some(Self { axes, is_array, is_cube, is_multisampled })
    }

    fn coordinates(self) -> usize {
        self.axes + usize::from(self.is_array)
    }

    fn offsets(self) -> usize {
        if self.is_cube { 0 } else { self.axes }
    }
}

impl Walker<'_> {
    pub(super) fn check_sample(&self, id: InstId, op: Op, args: &[Value]) {
        use ComponentType as C;
        let &[texture, sampler, x, y, z, w, u, v, s, ref rest @ ..] = args else { return };
        let (cx, texture) = (self.cx, self.resource(id, texture));
        let compares =
            !matches!(op, Op::SAMPLE | Op::SAMPLE_BIAS | Op::SAMPLE_LEVEL | Op::SAMPLE_GRAD);
        self.check_sampler(id, op, sampler, compares);
        self.require_srv(id, op, texture);

        let is_filterable = match texture.component() {
            C::F16 | C::F32 | C::SNORM_F16 | C::SNORM_F32 | C::UNORM_F16 | C::UNORM_F32 => true,
            C::I16 | C::U16 | C::I32 | C::U32 => !compares && cx.model.at_least(6, 7),
            _ => false,
        };
        if !is_filterable {
            fail!(
                cx,
                id,
                InstrSampleCompType,
                "{op} cannot read {} components in shader model {}",
                texture.component(),
                cx.model
            );
        }
        let shape = Shape::of(texture.kind).filter(|shape| !shape.is_multisampled);
        if compares && (shape.is_none() || texture.kind == Kind::TEXTURE_3D) {
            fail!(cx, id, InstrResourceKindForSampleC, "{op} cannot read {texture}");
        } else if shape.is_none() {
            fail!(cx, id, InstrResourceKindForSample, "{op} cannot read {texture}");
        }
        if let Some(shape) = shape {
            self.check_coordinates(id, texture, shape.coordinates(), &[x, y, z, w]);
            self.check_offsets(id, texture, shape, [u, v, s]);
        }

        if let (Op::SAMPLE_BIAS, &[bias, ..]) | (Op::SAMPLE_CMP_BIAS, &[_, bias, ..]) = (op, rest)
            && let Some(Constant::Float(bits)) = self.module.as_constant(bias)
            && let bias = f32::from_bits(bits as u32)
            && !(bias.is_nan() || (-16.0..=15.99).contains(&bias))
        {
            fail!(cx, id, InstrImmBiasForSampleB, "the mip bias {bias} is not from -16 to 15.99");
        }
        if matches!(op, Op::SAMPLE | Op::SAMPLE_BIAS | Op::SAMPLE_CMP | Op::SAMPLE_CMP_BIAS) {
            self.require_derivatives(id, op);
        }
    }

    pub(super) fn check_gather(&self, id: InstId, op: Op, args: &[Value]) {
        let &[texture, sampler, x, y, z, w, u, v, ..] = args else { return };
        let (cx, texture) = (self.cx, self.resource(id, texture));
        self.check_sampler(id, op, sampler, op == Op::TEXTURE_GATHER_CMP);
        if !self.require_srv(id, op, texture) {
            return;
        }
        let shape = Shape::of(texture.kind);
        if let Some(shape) = shape {
            self.check_coordinates(id, texture, shape.coordinates(), &[x, y, z, w]);
        }
        let given = [u, v].map(|offset| !self.module.is_undef(offset));
        match shape {
            Some(Shape { is_cube: true, .. }) if given != [false; 2] => {
                fail!(cx, id, InstrResourceOffsetTooMany, "{texture} takes no offsets");
            }
            Some(Shape { axes: 2, is_multisampled: false, .. }) if given == [true, false] => {
                fail!(
                    cx,
                    id,
                    InstrResourceOffsetMiss,
                    "{texture} takes 2 offsets, but offset 1 is undefined"
                );
            }
            Some(Shape { is_cube: true, .. } | Shape { axes: 2, is_multisampled: false, .. }) => {}
            _ => fail!(cx, id, InstrResourceKindForGather, "{op} cannot read {texture}"),
        }
    }

    pub(super) fn check_level_of_detail(&self, id: InstId, args: &[Value]) {
        let &[texture, sampler, x, y, z, ..] = args else { return };
        let (cx, texture, sampler) =
            (self.cx, self.resource(id, texture), self.resource(id, sampler));
        if sampler.kind != Kind::SAMPLER {
            fail!(
                cx,
                id,
                InstrSamplerModeForLOD,
                "the level of detail is computed with {sampler}, not a sampler"
            );
        } else if sampler.compares() && !cx.model.at_least(6, 8) {
            fail!(
                cx,
                id,
                InstrSamplerModeForLOD,
                "a comparison sampler has a level of detail from shader model 6.8, but this is {}",
                cx.model
            );
        }
        if !self.require_srv(id, Op::CALCULATE_LOD, texture) {
            return;
        }
        match Shape::of(texture.kind) {
            Some(shape) if !shape.is_multisampled => {
                self.check_coordinates(id, texture, shape.axes, &[x, y, z])
            }
            _ => fail!(cx, id, InstrResourceKindForCalcLOD, "{texture} has no level of detail"),
        }
        self.require_derivatives(id, Op::CALCULATE_LOD);
    }

    fn check_sampler(&self, id: InstId, op: Op, sampler: Value, compares: bool) {
        let sampler = self.resource(id, sampler);
        if sampler.kind == Kind::SAMPLER && sampler.compares() == compares {
            return;
        }
        if compares {
            fail!(
                self.cx,
                id,
                InstrSamplerModeForSampleC,
                "{op} needs a comparison sampler, not {sampler}"
            );
        } else {
            fail!(
                self.cx,
                id,
                InstrSamplerModeForSample,
                "{op} needs a default sampler, not {sampler}"
            );
        }
    }

    fn require_srv(&self, id: InstId, op: Op, texture: Handle) -> bool {
        let is_srv = texture.class() == Some(ResourceClass::SRV);
        if !is_srv {
            fail!(
                self.cx,
                id,
                InstrResourceClassForSamplerGather,
                "{op} needs an SRV, not {texture}"
            );
        }
        is_srv
    }

    fn check_coordinates(&self, id: InstId, texture: Handle, count: usize, coordinates: &[Value]) {
        for (axis, &coordinate) in coordinates.iter().enumerate() {
            match (axis < count, self.module.is_undef(coordinate)) {
                (true, true) => fail!(
                    self.cx,
                    id,
                    InstrResourceCoordinateMiss,
                    "{texture} takes {}, but coordinate {axis} is undefined",
                    Count(count, "coordinate")
                ),
                (false, false) => fail!(
                    self.cx,
                    id,
                    InstrResourceCoordinateTooMany,
                    "{texture} takes {}, but coordinate {axis} is given",
                    Count(count, "coordinate")
                ),
                _ => {}
            }
        }
    }

    fn check_offsets(&self, id: InstId, texture: Handle, shape: Shape, offsets: [Value; 3]) {
        let (cx, module, count) = (self.cx, self.module, shape.offsets());
        let has_offsets = !module.is_undef(offsets[0]);
        for (axis, offset) in offsets.into_iter().enumerate() {
            let is_given = !module.is_undef(offset);
            // DXC lets a cube have a first offset.
            if axis >= count.max(1) {
                if is_given {
                    fail!(
                        cx,
                        id,
                        InstrResourceOffsetTooMany,
                        "{texture} takes {}, but offset {axis} is given",
                        Count(count, "offset")
                    );
                }
            } else if has_offsets && !is_given {
                fail!(
                    cx,
                    id,
                    InstrResourceOffsetMiss,
                    "{texture} takes {count} offsets, but offset {axis} is undefined"
                );
            } else if has_offsets && !cx.model.at_least(6, 7) {
                match module.as_signed(offset) {
                    Some(-8..=7) => {}
                    Some(texels) => fail!(
                        cx,
                        id,
                        InstrTextureOffset,
                        "offset {axis} is {texels}, not from -8 to 7"
                    ),
                    None => fail!(
                        cx,
                        id,
                        InstrTextureOffset,
                        "offset {axis} must be a constant before shader model 6.7"
                    ),
                }
            }
        }
    }

    pub(super) fn check_texture_load(&self, id: InstId, args: &[Value]) {
        let &[texture, level, _, _, _, u, v, s] = args else { return };
        let (cx, module, texture) = (self.cx, self.module, self.resource(id, texture));
        let shape = Shape::of(texture.kind).filter(|shape| !shape.is_cube);
        let is_multisampled = shape.is_some_and(|shape| shape.is_multisampled);
        self.require_view(id, texture);
        if texture.class() == Some(ResourceClass::UAV) {
            if ![u, v, s].into_iter().all(|offset| module.is_undef(offset)) {
                fail!(cx, id, InstrOffsetOnUAVLoad, "a load from {texture} has a texel offset");
            }
            if !module.is_undef(level) && !is_multisampled {
                fail!(cx, id, InstrMipOnUAVLoad, "a load from {texture} has a mip level");
            }
        }
        if is_multisampled && module.is_undef(level) {
            fail!(cx, id, InstrSampleIndexForLoad2DMS, "a load from {texture} has no sample index");
        }
        match shape {
            Some(shape) => self.check_offsets(id, texture, shape, [u, v, s]),
            None => {
                fail!(cx, id, InstrResourceKindForTextureLoad, "TextureLoad cannot read {texture}")
            }
        }
    }

    pub(super) fn check_texture_store(&self, id: InstId, args: &[Value]) {
        let &[texture, _, _, _, x, y, z, w, mask] = args else { return };
        let texture = self.resource(id, texture);
        self.require_uav(id, texture);
        self.check_write_mask(id, mask, [x, y, z, w], true);
        if Shape::of(texture.kind).is_none_or(|shape| shape.is_cube) {
            fail!(
                self.cx,
                id,
                InstrResourceKindForTextureStore,
                "TextureStore cannot write {texture}"
            );
        }
    }

    pub(super) fn check_dimensions(&self, id: InstId, handle: Value, level: Value) {
        let (cx, resource) = (self.cx, self.resource(id, handle));
        match dimensions_of(resource.kind) {
            None => fail!(cx, id, InstrResourceKindForGetDim, "{resource} has no dimensions"),
            Some(ONLY_A_SIZE) if !self.module.is_undef(level) => {
                fail!(
                    cx,
                    id,
                    InstrMipLevelForGetDimension,
                    "{resource} has no mips, but a level is given"
                );
            }
            Some(_) => {}
        }
    }

    pub(super) fn check_use_of_dimensions(&mut self, first_user: InstId, dimensions: Value) {
        let Some((Op::GET_DIMENSIONS, &[handle, _])) = self.operation(dimensions) else { return };
        let (cx, resource) = (self.cx, self.handle(handle));
        let available = dimensions_of(resource.kind).unwrap_or(0b1111);
        let (mut next, mut pending) = (Some(first_user), Vec::new());
        while let Some(user) = next.take().or_else(|| pending.pop()) {
            match self.module.inst(user) {
                Inst::ExtractValue { indices: &[member, ..], .. } if member > 4 => {
                    fail!(
                        cx,
                        user,
                        InstrDxilStructUserOutOfBound,
                        "dimensions have no member {member}"
                    );
                }
                Inst::ExtractValue { indices: &[member, ..], .. }
                    if available >> member & 1 == 0 =>
                {
                    fail!(
                        cx,
                        user,
                        InstrUndefResultForGetDimension,
                        "member {member} of the dimensions of {resource} is undefined"
                    );
                }
                // A phi is followed once for each set of members, however many results it merges.
                Inst::Phi { .. } if self.dimension_phis.insert((user, available)) => {
                    pending.extend(cx.uses().insts(user))
                }
                Inst::ExtractValue { .. } | Inst::Phi { .. } => {}
                other => fail!(
                    cx,
                    user,
                    InstrDxilStructUser,
                    "dimensions go to {}, but can only be taken apart",
                    other.name()
                ),
            }
        }
    }
}

const ONLY_A_SIZE: u8 = 0b1;

/// The mask of the members that `GetDimensions` defines.
fn dimensions_of(kind: Kind) -> Option<u8> {
    match (Shape::of(kind), kind) {
        // A texture gives its sizes from x on, and its count of mips or samples in w.
        (Some(shape), _) => {
            Some(0b1000 | ((1 << (shape.coordinates() - usize::from(shape.is_cube))) - 1))
        }
        (_, Kind::TYPED_BUFFER | Kind::RAW_BUFFER | Kind::STRUCTURED_BUFFER | Kind::TBUFFER) => {
            Some(ONLY_A_SIZE)
        }
        _ => None,
    }
}
