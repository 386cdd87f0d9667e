//! The rules for single operations: which family each belongs to, and the small families.

use dxil_base::{ResourceKind, ShaderKind};
use dxil_ir::{Constant, InstId, TypeId, Value};
use dxil_ops::{DxStruct, Op, OpInfo, OpType};

use super::Walker;
use crate::context::{describe_stage, has_thread_group};
use crate::findings::fail;

impl Walker<'_> {
    /// `args` follow the opcode, and are as many as the operation has parameters.
    #[inline]
    pub(super) fn check_operation(&mut self, id: InstId, info: &OpInfo, args: &[Value]) {
        let (cx, op) = (self.cx, info.op());
        match (op, args) {
            (Op::ASIN, &[value]) if self.is_infinity(value) => {
                fail!(cx, id, InstrNoIndefiniteAsin, "the arcsine of infinity is not defined");
            }
            (Op::ACOS, &[value]) if self.is_infinity(value) => {
                fail!(cx, id, InstrNoIndefiniteAcos, "the arccosine of infinity is not defined");
            }
            (Op::LOG, &[value]) if self.is_infinity(value) => {
                fail!(cx, id, InstrNoIndefiniteLog, "the logarithm is taken of infinity");
            }
            (
                Op::DERIV_COARSE_X | Op::DERIV_COARSE_Y | Op::DERIV_FINE_X | Op::DERIV_FINE_Y,
                &[value],
            ) => {
                if self.is_infinity(value) {
                    fail!(
                        cx,
                        id,
                        InstrNoIndefiniteDsxy,
                        "the derivative of infinity is not defined"
                    );
                }
                self.require_derivatives(id, op);
            }
            (Op::IS_NAN | Op::IS_INF | Op::IS_FINITE | Op::IS_NORMAL, &[value])
                if !cx.model.at_least(6, 9)
                    && self.module.scalar_type(self.module.type_of(value)) == TypeId::HALF =>
            {
                fail!(
                    cx,
                    id,
                    SmIsSpecialFloat,
                    "{op} on a half needs shader model 6.9, but this is {}",
                    cx.model
                );
            }

            (
                Op::CREATE_HANDLE
                | Op::CREATE_HANDLE_FROM_BINDING
                | Op::CREATE_HANDLE_FOR_LIB
                | Op::ANNOTATE_HANDLE,
                _,
            ) => {
                self.check_handle_creation(id, op, args);
            }
            (
                Op::SAMPLE
                | Op::SAMPLE_BIAS
                | Op::SAMPLE_LEVEL
                | Op::SAMPLE_GRAD
                | Op::SAMPLE_CMP
                | Op::SAMPLE_CMP_BIAS
                | Op::SAMPLE_CMP_LEVEL
                | Op::SAMPLE_CMP_LEVEL_ZERO
                | Op::SAMPLE_CMP_GRAD,
                _,
            ) => self.check_sample(id, op, args),
            (Op::TEXTURE_GATHER | Op::TEXTURE_GATHER_CMP, _) => self.check_gather(id, op, args),
            (Op::CALCULATE_LOD, _) => self.check_level_of_detail(id, args),
            (Op::TEXTURE_LOAD, _) => self.check_texture_load(id, args),
            (Op::TEXTURE_STORE, _) => self.check_texture_store(id, args),
            (Op::GET_DIMENSIONS, &[handle, mip]) => self.check_dimensions(id, handle, mip),
            (
                Op::BUFFER_LOAD
                | Op::BUFFER_STORE
                | Op::RAW_BUFFER_LOAD
                | Op::RAW_BUFFER_STORE
                | Op::RAW_BUFFER_VECTOR_LOAD
                | Op::RAW_BUFFER_VECTOR_STORE,
                _,
            ) => self.check_buffer_access(id, op, args),
            (Op::CBUFFER_LOAD, &[handle, offset, _]) => {
                self.check_cbuffer_load(id, handle, offset, 1)
            }
            (Op::CBUFFER_LOAD_LEGACY, &[handle, row]) => {
                self.check_cbuffer_load(id, handle, row, 16)
            }
            (Op::BUFFER_UPDATE_COUNTER, &[handle, step]) => self.check_counter(id, handle, step),
            (Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE, &[handle, ..]) => {
                self.check_resource_atomic(id, handle)
            }
            (Op::CHECK_ACCESS_FULLY_MAPPED, &[status]) => self.check_status(id, status),

            (Op::STORE_VERTEX_OUTPUT | Op::STORE_PRIMITIVE_OUTPUT, _) => {
                self.ordered.push((op, id));
                self.check_signature_access(id, op, args);
            }
            (
                Op::LOAD_INPUT
                | Op::STORE_OUTPUT
                | Op::DOMAIN_LOCATION
                | Op::OUTPUT_CONTROL_POINT_ID
                | Op::LOAD_OUTPUT_CONTROL_POINT
                | Op::STORE_PATCH_CONSTANT
                | Op::COVERAGE
                | Op::INNER_COVERAGE
                | Op::VIEW_ID
                | Op::EVAL_CENTROID
                | Op::EVAL_SAMPLE_INDEX
                | Op::EVAL_SNAPPED
                | Op::ATTRIBUTE_AT_VERTEX
                | Op::EMIT_STREAM
                | Op::CUT_STREAM
                | Op::EMIT_THEN_CUT_STREAM,
                _,
            ) => self.check_signature_access(id, op, args),
            (
                Op::SET_MESH_OUTPUT_COUNTS
                | Op::EMIT_INDICES
                | Op::GET_MESH_PAYLOAD
                | Op::DISPATCH_MESH
                | Op::OUTPUT_COMPLETE,
                _,
            ) => {
                self.ordered.push((op, id));
            }

            (
                Op::THREAD_ID
                | Op::GROUP_ID
                | Op::THREAD_ID_IN_GROUP
                | Op::FLATTENED_THREAD_ID_IN_GROUP,
                _,
            ) => {
                self.check_launch_type(id, op);
            }
            (Op::BARRIER, &[mode]) => self.check_barrier(id, mode),
            (
                Op::BARRIER_BY_MEMORY_TYPE
                | Op::BARRIER_BY_MEMORY_HANDLE
                | Op::BARRIER_BY_NODE_RECORD_HANDLE,
                &[memory, semantics],
            ) => {
                self.check_flexible_barrier(id, op, memory, semantics);
            }

            (Op::ALLOCATE_RAY_QUERY, &[flags]) if !flags.is_constant() => {
                fail!(
                    cx,
                    id,
                    DeclAllocateRayQueryFlagsAreConst,
                    "the ray flags of a query are not a constant"
                );
            }
            (Op::ALLOCATE_RAY_QUERY2, &[ray, query]) => self.check_ray_query_flags(id, ray, query),
            _ if (Op::HIT_OBJECT_TRACE_RAY.raw()
                ..=Op::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT.raw())
                .contains(&op.raw()) =>
            {
                self.check_hit_object(id, info, args);
            }
            _ => {}
        }
    }

    fn is_infinity(&self, value: Value) -> bool {
        let Some(Constant::Float(bits)) = self.module.as_constant(value) else { return false };
        match self.module.type_of(value) {
            TypeId::HALF => bits & 0x7fff == 0x7c00,
            TypeId::FLOAT => f32::from_bits(bits as u32).is_infinite(),
            _ => f64::from_bits(bits).is_infinite(),
        }
    }

    pub(super) fn require_derivatives(&self, id: InstId, op: Op) {
        let cx = self.cx;
        if has_thread_group(cx.kind) && !cx.model.at_least(6, 6) {
            fail!(
                cx,
                id,
                SmOpcodeInInvalidFunction,
                "{op} uses derivatives, which {} has from shader model 6.6, but this is {}",
                describe_stage(cx.kind),
                cx.model
            );
        }
    }

    /// The value of an argument that must be a constant.
    pub(super) fn constant_argument(&self, id: InstId, name: &str, value: Value) -> Option<u64> {
        let constant = self.module.as_int(value);
        if constant.is_none() {
            fail!(self.cx, id, InstrOpConst, "the {name} is not a constant");
        }
        constant
    }

    /// Whether the function may run in a thread group. In a library's plain function that is
    /// left to the entry points that call it.
    fn may_have_group(&self) -> bool {
        has_thread_group(self.stage) || self.stage == ShaderKind::LIBRARY
    }

    fn check_barrier(&self, id: InstId, mode: Value) {
        const UAV_GLOBAL: u32 = 2;
        const UAV_GROUP: u32 = 4;
        const GROUP_SHARED: u32 = 8;

        let cx = self.cx;
        let Some(mode) = self.constant_argument(id, "barrier mode", mode) else { return };
        let mode = mode as u32;
        if !self.may_have_group() {
            if mode != UAV_GLOBAL {
                fail!(
                    cx,
                    id,
                    InstrBarrierModeForNonCS,
                    "{} has no thread group, so its barrier mode must be {UAV_GLOBAL}, not {mode}",
                    describe_stage(self.stage)
                );
            }
        } else if mode & UAV_GLOBAL != 0 && mode & UAV_GROUP != 0 {
            fail!(
                cx,
                id,
                InstrBarrierModeUselessUGroup,
                "barrier mode {mode} fences UAVs for the group as well as globally"
            );
        } else if mode & (UAV_GLOBAL | UAV_GROUP | GROUP_SHARED) == 0 {
            fail!(cx, id, InstrBarrierModeNoMemory, "barrier mode {mode} fences no memory");
        }
    }

    fn check_flexible_barrier(&self, id: InstId, op: Op, memory: Value, semantics: Value) {
        const GROUP_SHARED: u64 = 2;
        const RECORDS: u64 = 4 | 8;
        const ALL_MEMORY: u64 = 15;
        const GROUP_SYNC_OR_SCOPE: u64 = 1 | 2;

        let cx = self.cx;
        let flags = |name: &str, value, known: u64| {
            let flags = self.module.as_int(value);
            match flags {
                None => fail!(
                    cx,
                    id,
                    InstrBarrierNonConstantFlagArgument,
                    "the barrier's {name} flags are not a constant"
                ),
                Some(flags) if flags & !known != 0 => {
                    fail!(
                        cx,
                        id,
                        InstrBarrierFlagInvalid,
                        "the barrier's {name} flags {flags:#x} go beyond {known:#x}"
                    );
                }
                Some(_) => {}
            }
            flags.unwrap_or(0)
        };
        let memory =
            if op == Op::BARRIER_BY_MEMORY_TYPE { flags("memory", memory, ALL_MEMORY) } else { 0 };
        let semantics =
            flags("semantic", semantics, if cx.model.at_least(6, 9) { 0xf } else { 0x7 });
        // "All memory" means whatever the stage has.
        let memory = if memory == ALL_MEMORY { 0 } else { memory };

        let on_records = op == Op::BARRIER_BY_NODE_RECORD_HANDLE || memory & RECORDS != 0;
        if on_records && !matches!(self.stage, ShaderKind::NODE | ShaderKind::LIBRARY) {
            fail!(
                cx,
                id,
                InstrBarrierRequiresNode,
                "the barrier is on node records, which {} does not have",
                describe_stage(self.stage)
            );
        }
        if (memory & GROUP_SHARED != 0 || semantics & GROUP_SYNC_OR_SCOPE != 0)
            && !self.may_have_group()
        {
            fail!(
                cx,
                id,
                InstrBarrierModeForNonCS,
                "the barrier is for a thread group, which {} does not have",
                describe_stage(self.stage)
            );
        }
    }

    fn check_ray_query_flags(&self, id: InstId, ray: Value, query: Value) {
        const FORCE_OMM_2_STATE: u64 = 0x400;
        const ALLOW_OPACITY_MICROMAPS: u64 = 1;

        let flags = |value| self.module.as_int(value).unwrap_or(0);
        if !ray.is_constant() || !query.is_constant() {
            fail!(
                self.cx,
                id,
                DeclAllocateRayQuery2FlagsAreConst,
                "the ray flags or the query flags are not a constant"
            );
        } else if flags(ray) & FORCE_OMM_2_STATE != 0 && flags(query) & ALLOW_OPACITY_MICROMAPS == 0
        {
            fail!(
                self.cx,
                id,
                DeclAllowOpacityMicromapsExpectedGivenForceOMM2State,
                "the ray flags {:#x} force two-state micromaps, but the query flags do not allow \
                 micromaps",
                flags(ray)
            );
        }
    }

    fn check_hit_object(&self, id: InstId, info: &OpInfo, args: &[Value]) {
        let (cx, module, op) = (self.cx, self.module, info.op());
        // The positions of the arguments, other than the hit object, that must be defined.
        let defined = match op {
            Op::HIT_OBJECT_TRACE_RAY => 1..args.len(),
            Op::HIT_OBJECT_FROM_RAY_QUERY | Op::HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS => {
                0..args.len()
            }
            Op::HIT_OBJECT_MAKE_MISS => 0..2,
            Op::HIT_OBJECT_INVOKE
            | Op::HIT_OBJECT_SET_SHADER_TABLE_INDEX
            | Op::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT => 1..2,
            _ => 0..0,
        };
        for (position, (param, &arg)) in info.params().iter().zip(args).enumerate() {
            if !module.is_undef(arg) {
                continue;
            }
            if param.ty() == OpType::Struct(DxStruct::HitObject) {
                fail!(cx, id, InstrUndefHitObject, "the hit object of {op} is undefined");
            } else if defined.contains(&position) {
                fail!(
                    cx,
                    id,
                    InstrNoReadingUninitialized,
                    "the argument {} of {op} is undefined",
                    param.name()
                );
            }
        }

        let at_most = |name: &str, value, last: u64| {
            if let Some(index) =
                self.constant_argument(id, name, value).filter(|&index| index > last)
            {
                fail!(cx, id, InstrOperandRange, "{name} {index} is not from 0 to {last}");
            }
        };
        match (op, args) {
            (Op::HIT_OBJECT_TRACE_RAY, &[scene, ..]) => {
                let kind = self.handle(scene).kind;
                if kind != ResourceKind::ACCELERATION_STRUCTURE {
                    fail!(
                        cx,
                        id,
                        InstrResourceKindForTraceRay,
                        "the ray is traced through a resource of kind {kind}, not an acceleration \
                         structure"
                    );
                }
            }
            (Op::MAYBE_REORDER_THREAD, &[_, hint, bits]) => {
                if module.is_undef(bits) {
                    fail!(
                        cx,
                        id,
                        InstrMayReorderThreadUndefCoherenceHintParam,
                        "the number of coherence hint bits is undefined"
                    );
                } else if let (true, Some(bits @ 1..)) =
                    (module.is_undef(hint), module.as_int(bits))
                {
                    fail!(
                        cx,
                        id,
                        InstrMayReorderThreadUndefCoherenceHintParam,
                        "{bits} bits are taken from an undefined coherence hint"
                    );
                }
            }
            (Op::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT, &[_, offset]) => {
                if let Some(offset) = module.as_int(offset).filter(|offset| offset % 4 != 0) {
                    fail!(cx, id, InstrParamMultiple, "the offset {offset} is not a multiple of 4");
                }
            }
            (
                Op::HIT_OBJECT_WORLD_RAY_ORIGIN
                | Op::HIT_OBJECT_WORLD_RAY_DIRECTION
                | Op::HIT_OBJECT_OBJECT_RAY_ORIGIN
                | Op::HIT_OBJECT_OBJECT_RAY_DIRECTION,
                &[_, component],
            ) => at_most("component", component, 2),
            (
                Op::HIT_OBJECT_OBJECT_TO_WORLD_3X4 | Op::HIT_OBJECT_WORLD_TO_OBJECT_3X4,
                &[_, row, column],
            ) => {
                at_most("row", row, 2);
                at_most("column", column, 3);
            }
            _ => {}
        }
    }
}
