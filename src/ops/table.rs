//! Every operation, stated once.
//!
//! A row is `opcode CONSTANT Name: class<overloads>(parameters) -> result`, then what sets it apart
//! from an operation that every stage has in shader model 6.0. The letters of the overloads are
//! those of [`OverloadSet::parse_all`](crate::OverloadSet::parse_all).

use dxil_ir::AttrKind::{ArgMemOnly, NoDuplicate, NoReturn, ReadNone, ReadOnly};

use crate::info::vocabulary::*;
use crate::{Op, OpInfo, Param};

macro_rules! operations {
    ($(
        $code:literal $constant:ident $name:ident: $class:ident $(<$overloads:literal>)?
        ($($param:ident: $ty:ident $(= $fixed:ident)?),*) -> $result:ident
        $($property:ident($($value:expr)?))*;
    )*) => {
        impl Op {$(
            #[doc = concat!("`", stringify!($name), "(", stringify!($($param),*), ")`, opcode ", stringify!($code), ".")]
            pub const $constant: Self = Self::from_raw($code);
        )*}

        pub(crate) static TABLE: &[OpInfo] = &[$(
            OpInfo::new(
                Op::$constant,
                stringify!($name),
                stringify!($class),
                concat!($($overloads)?),
                &[$(Param::new(stringify!($param), $ty, !stringify!($($fixed)?).is_empty())),*],
                $result,
            )$(.$property($($value)?))*
        ),*];
    };
}

operations! {
    0 TEMP_REG_LOAD TempRegLoad: tempRegLoad<"hfwi">(index: I32) -> T with(ReadOnly);
    1 TEMP_REG_STORE TempRegStore: tempRegStore<"hfwi">(index: I32, value: T) -> Void;
    2 MIN_PREC_X_REG_LOAD MinPrecXRegLoad: minPrecXRegLoad<"hw">(regIndex: FloatPointer, index: I32, component: I8) -> T with(ReadOnly);
    3 MIN_PREC_X_REG_STORE MinPrecXRegStore: minPrecXRegStore<"hw">(regIndex: FloatPointer, index: I32, component: I8, value: T) -> Void;
    4 LOAD_INPUT LoadInput: loadInput<"hfwi">(inputSigId: I32, rowIndex: I32, colIndex: I8, gsVertexAxis: I32) -> T with(ReadNone);
    5 STORE_OUTPUT StoreOutput: storeOutput<"hfwi">(outputSigId: I32, rowIndex: I32, colIndex: I8, value: T) -> Void;
    6 FABS FAbs: unary<"hfd<hfd">(value: T) -> T with(ReadNone);
    7 SATURATE Saturate: unary<"hfd<hfd">(value: T) -> T with(ReadNone);
    8 IS_NAN IsNaN: isSpecialFloat<"hf<hf">(value: T) -> BoolShape with(ReadNone);
    9 IS_INF IsInf: isSpecialFloat<"hf<hf">(value: T) -> BoolShape with(ReadNone);
    10 IS_FINITE IsFinite: isSpecialFloat<"hf<hf">(value: T) -> BoolShape with(ReadNone);
    11 IS_NORMAL IsNormal: isSpecialFloat<"hf<hf">(value: T) -> BoolShape with(ReadNone);
    12 COS Cos: unary<"hf<hf">(value: T) -> T with(ReadNone);
    13 SIN Sin: unary<"hf<hf">(value: T) -> T with(ReadNone);
    14 TAN Tan: unary<"hf<hf">(value: T) -> T with(ReadNone);
    15 ACOS Acos: unary<"hf<hf">(value: T) -> T with(ReadNone);
    16 ASIN Asin: unary<"hf<hf">(value: T) -> T with(ReadNone);
    17 ATAN Atan: unary<"hf<hf">(value: T) -> T with(ReadNone);
    18 HCOS Hcos: unary<"hf<hf">(value: T) -> T with(ReadNone);
    19 HSIN Hsin: unary<"hf<hf">(value: T) -> T with(ReadNone);
    20 HTAN Htan: unary<"hf<hf">(value: T) -> T with(ReadNone);
    21 EXP Exp: unary<"hf<hf">(value: T) -> T with(ReadNone);
    22 FRC Frc: unary<"hf<hf">(value: T) -> T with(ReadNone);
    23 LOG Log: unary<"hf<hf">(value: T) -> T with(ReadNone);
    24 SQRT Sqrt: unary<"hf<hf">(value: T) -> T with(ReadNone);
    25 RSQRT Rsqrt: unary<"hf<hf">(value: T) -> T with(ReadNone);
    26 ROUND_NE Round_ne: unary<"hf<hf">(value: T) -> T with(ReadNone);
    27 ROUND_NI Round_ni: unary<"hf<hf">(value: T) -> T with(ReadNone);
    28 ROUND_PI Round_pi: unary<"hf<hf">(value: T) -> T with(ReadNone);
    29 ROUND_Z Round_z: unary<"hf<hf">(value: T) -> T with(ReadNone);
    30 BFREV Bfrev: unary<"wil<wil">(value: T) -> T with(ReadNone);
    31 COUNTBITS Countbits: unaryBits<"wil<wil">(value: T) -> IntShape with(ReadNone);
    32 FIRSTBIT_LO FirstbitLo: unaryBits<"wil<wil">(value: T) -> IntShape with(ReadNone);
    33 FIRSTBIT_HI FirstbitHi: unaryBits<"wil<wil">(value: T) -> IntShape with(ReadNone);
    34 FIRSTBIT_SHI FirstbitSHi: unaryBits<"wil<wil">(value: T) -> IntShape with(ReadNone);
    35 FMAX FMax: binary<"hfd<hfd">(a: T, b: T) -> T with(ReadNone);
    36 FMIN FMin: binary<"hfd<hfd">(a: T, b: T) -> T with(ReadNone);
    37 IMAX IMax: binary<"wil<wil">(a: T, b: T) -> T with(ReadNone);
    38 IMIN IMin: binary<"wil<wil">(a: T, b: T) -> T with(ReadNone);
    39 UMAX UMax: binary<"wil<wil">(a: T, b: T) -> T with(ReadNone);
    40 UMIN UMin: binary<"wil<wil">(a: T, b: T) -> T with(ReadNone);
    41 IMUL IMul: binaryWithTwoOuts<"i">(a: T, b: T) -> TWO_I32 with(ReadNone);
    42 UMUL UMul: binaryWithTwoOuts<"i">(a: T, b: T) -> TWO_I32 with(ReadNone);
    43 UDIV UDiv: binaryWithTwoOuts<"i">(a: T, b: T) -> TWO_I32 with(ReadNone);
    44 UADDC UAddc: binaryWithCarryOrBorrow<"i">(a: T, b: T) -> I32_CARRY with(ReadNone);
    45 USUBB USubb: binaryWithCarryOrBorrow<"i">(a: T, b: T) -> I32_CARRY with(ReadNone);
    46 FMAD FMad: tertiary<"hfd<hfd">(a: T, b: T, c: T) -> T with(ReadNone);
    47 FMA Fma: tertiary<"d<d">(a: T, b: T, c: T) -> T with(ReadNone);
    48 IMAD IMad: tertiary<"wil<wil">(a: T, b: T, c: T) -> T with(ReadNone);
    49 UMAD UMad: tertiary<"wil<wil">(a: T, b: T, c: T) -> T with(ReadNone);
    50 MSAD Msad: tertiary<"i">(a: T, b: T, c: T) -> T with(ReadNone);
    51 IBFE Ibfe: tertiary<"i">(a: T, b: T, c: T) -> T with(ReadNone);
    52 UBFE Ubfe: tertiary<"i">(a: T, b: T, c: T) -> T with(ReadNone);
    53 BFI Bfi: quaternary<"i">(width: T, offset: T, value: T, replacedValue: T) -> T with(ReadNone);
    54 DOT2 Dot2: dot2<"hf">(ax: T, ay: T, bx: T, by: T) -> T with(ReadNone);
    55 DOT3 Dot3: dot3<"hf">(ax: T, ay: T, az: T, bx: T, by: T, bz: T) -> T with(ReadNone);
    56 DOT4 Dot4: dot4<"hf">(ax: T, ay: T, az: T, aw: T, bx: T, by: T, bz: T, bw: T) -> T with(ReadNone);
    57 CREATE_HANDLE CreateHandle: createHandle(resourceClass: I8 = const, rangeId: I32 = const, index: I32, nonUniformIndex: I1 = const) -> HANDLE with(ReadOnly);
    58 CBUFFER_LOAD CBufferLoad: cbufferLoad<"hfd8wil">(handle: HANDLE, byteOffset: I32, alignment: I32 = const) -> T with(ReadOnly);
    59 CBUFFER_LOAD_LEGACY CBufferLoadLegacy: cbufferLoadLegacy<"hfdwil">(handle: HANDLE, regIndex: I32) -> CbufferRow with(ReadOnly);
    60 SAMPLE Sample: sample<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, clamp: Float) -> ResourceResult only(QUADS) with(ReadOnly) is(GRADIENT);
    61 SAMPLE_BIAS SampleBias: sampleBias<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, bias: Float, clamp: Float) -> ResourceResult only(QUADS) with(ReadOnly) is(GRADIENT);
    62 SAMPLE_LEVEL SampleLevel: sampleLevel<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, LOD: Float) -> ResourceResult with(ReadOnly);
    63 SAMPLE_GRAD SampleGrad: sampleGrad<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, ddx0: Float, ddx1: Float, ddx2: Float, ddy0: Float, ddy1: Float, ddy2: Float, clamp: Float) -> ResourceResult with(ReadOnly);
    64 SAMPLE_CMP SampleCmp: sampleCmp<"hf">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, compareValue: Float, clamp: Float) -> ResourceResult only(QUADS) with(ReadOnly) is(GRADIENT);
    65 SAMPLE_CMP_LEVEL_ZERO SampleCmpLevelZero: sampleCmpLevelZero<"hf">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, compareValue: Float) -> ResourceResult with(ReadOnly);
    66 TEXTURE_LOAD TextureLoad: textureLoad<"hfwi">(srv: HANDLE, mipLevelOrSampleCount: I32, coord0: I32, coord1: I32, coord2: I32, offset0: I32, offset1: I32, offset2: I32) -> ResourceResult with(ReadOnly);
    67 TEXTURE_STORE TextureStore: textureStore<"hfwi">(srv: HANDLE, coord0: I32, coord1: I32, coord2: I32, value0: T, value1: T, value2: T, value3: T, mask: I8) -> Void;
    68 BUFFER_LOAD BufferLoad: bufferLoad<"hfwi">(srv: HANDLE, index: I32, wot: I32) -> ResourceResult with(ReadOnly);
    69 BUFFER_STORE BufferStore: bufferStore<"hfwi">(uav: HANDLE, coord0: I32, coord1: I32, value0: T, value1: T, value2: T, value3: T, mask: I8) -> Void;
    70 BUFFER_UPDATE_COUNTER BufferUpdateCounter: bufferUpdateCounter(uav: HANDLE, inc: I8) -> I32;
    71 CHECK_ACCESS_FULLY_MAPPED CheckAccessFullyMapped: checkAccessFullyMapped<"i">(status: T) -> I1 with(ReadOnly);
    72 GET_DIMENSIONS GetDimensions: getDimensions(handle: HANDLE, mipLevel: I32) -> DIMENSIONS with(ReadOnly);
    73 TEXTURE_GATHER TextureGather: textureGather<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, channel: I32) -> ResourceResult with(ReadOnly);
    74 TEXTURE_GATHER_CMP TextureGatherCmp: textureGatherCmp<"hfwi">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, channel: I32, compareValue: Float) -> ResourceResult with(ReadOnly);
    75 TEXTURE_2D_MS_GET_SAMPLE_POSITION Texture2DMSGetSamplePosition: texture2DMSGetSamplePosition(srv: HANDLE, index: I32) -> SAMPLE_POS with(ReadOnly);
    76 RENDER_TARGET_GET_SAMPLE_POSITION RenderTargetGetSamplePosition: renderTargetGetSamplePosition(index: I32) -> SAMPLE_POS only(PIXEL) with(ReadOnly);
    77 RENDER_TARGET_GET_SAMPLE_COUNT RenderTargetGetSampleCount: renderTargetGetSampleCount() -> I32 only(PIXEL) with(ReadOnly);
    78 ATOMIC_BIN_OP AtomicBinOp: atomicBinOp<"li">(handle: HANDLE, atomicOp: I32, offset0: I32, offset1: I32, offset2: I32, newValue: T) -> T;
    79 ATOMIC_COMPARE_EXCHANGE AtomicCompareExchange: atomicCompareExchange<"li">(handle: HANDLE, offset0: I32, offset1: I32, offset2: I32, compareValue: T, newValue: T) -> T;
    80 BARRIER Barrier: barrier(barrierMode: I32 = const) -> Void with(NoDuplicate) is(BARRIER);
    81 CALCULATE_LOD CalculateLOD: calculateLOD<"f">(handle: HANDLE, sampler: HANDLE, coord0: T, coord1: T, coord2: T, clamped: I1) -> Float only(QUADS) with(ReadOnly) is(GRADIENT);
    82 DISCARD Discard: discard(condition: I1) -> Void only(PIXEL);
    83 DERIV_COARSE_X DerivCoarseX: unary<"hf<hf">(value: T) -> T only(QUADS) with(ReadNone) is(DERIVATIVE | GRADIENT);
    84 DERIV_COARSE_Y DerivCoarseY: unary<"hf<hf">(value: T) -> T only(QUADS) with(ReadNone) is(DERIVATIVE | GRADIENT);
    85 DERIV_FINE_X DerivFineX: unary<"hf<hf">(value: T) -> T only(QUADS) with(ReadNone) is(DERIVATIVE | GRADIENT);
    86 DERIV_FINE_Y DerivFineY: unary<"hf<hf">(value: T) -> T only(QUADS) with(ReadNone) is(DERIVATIVE | GRADIENT);
    87 EVAL_SNAPPED EvalSnapped: evalSnapped<"hf">(inputSigId: I32, inputRowIndex: I32, inputColIndex: I8, offsetX: I32, offsetY: I32) -> T only(PIXEL) with(ReadNone);
    88 EVAL_SAMPLE_INDEX EvalSampleIndex: evalSampleIndex<"hf">(inputSigId: I32, inputRowIndex: I32, inputColIndex: I8, sampleIndex: I32) -> T only(PIXEL) with(ReadNone);
    89 EVAL_CENTROID EvalCentroid: evalCentroid<"hf">(inputSigId: I32, inputRowIndex: I32, inputColIndex: I8) -> T only(PIXEL) with(ReadNone);
    90 SAMPLE_INDEX SampleIndex: sampleIndex<"i">() -> T only(PIXEL) with(ReadNone);
    91 COVERAGE Coverage: coverage<"i">() -> T only(PIXEL) with(ReadNone);
    92 INNER_COVERAGE InnerCoverage: innerCoverage<"i">() -> T only(PIXEL) with(ReadNone);
    93 THREAD_ID ThreadId: threadId<"i">(component: I32) -> T only(GROUPS) with(ReadNone);
    94 GROUP_ID GroupId: groupId<"i">(component: I32) -> T only(GROUPS) with(ReadNone);
    95 THREAD_ID_IN_GROUP ThreadIdInGroup: threadIdInGroup<"i">(component: I32) -> T only(GROUPS) with(ReadNone);
    96 FLATTENED_THREAD_ID_IN_GROUP FlattenedThreadIdInGroup: flattenedThreadIdInGroup<"i">() -> T only(GROUPS) with(ReadNone);
    97 EMIT_STREAM EmitStream: emitStream(streamId: I8) -> Void only(GEOMETRY);
    98 CUT_STREAM CutStream: cutStream(streamId: I8) -> Void only(GEOMETRY);
    99 EMIT_THEN_CUT_STREAM EmitThenCutStream: emitThenCutStream(streamId: I8) -> Void only(GEOMETRY);
    100 GS_INSTANCE_ID GSInstanceID: gsInstanceID<"i">() -> T only(GEOMETRY) with(ReadNone);
    101 MAKE_DOUBLE MakeDouble: makeDouble<"d">(lo: I32, hi: I32) -> T with(ReadNone);
    102 SPLIT_DOUBLE SplitDouble: splitDouble<"d">(value: T) -> SPLIT_DOUBLE with(ReadNone);
    103 LOAD_OUTPUT_CONTROL_POINT LoadOutputControlPoint: loadOutputControlPoint<"hfwi">(inputSigId: I32, row: I32, col: I8, index: I32) -> T only(DOMAIN | HULL) with(ReadNone);
    104 LOAD_PATCH_CONSTANT LoadPatchConstant: loadPatchConstant<"hfwi">(inputSigId: I32, row: I32, col: I8) -> T only(DOMAIN | HULL) with(ReadNone);
    105 DOMAIN_LOCATION DomainLocation: domainLocation<"f">(component: I8 = const) -> T only(DOMAIN) with(ReadNone);
    106 STORE_PATCH_CONSTANT StorePatchConstant: storePatchConstant<"hfwi">(outputSigID: I32, row: I32, col: I8, value: T) -> Void only(HULL);
    107 OUTPUT_CONTROL_POINT_ID OutputControlPointID: outputControlPointID<"i">() -> T only(HULL) with(ReadNone);
    108 PRIMITIVE_ID PrimitiveID: primitiveID<"i">() -> T only(GEOMETRY | DOMAIN | HULL) with(ReadNone);
    109 CYCLE_COUNTER_LEGACY CycleCounterLegacy: cycleCounterLegacy() -> TWO_I32;
    110 WAVE_IS_FIRST_LANE WaveIsFirstLane: waveIsFirstLane() -> I1 is(WAVE);
    111 WAVE_GET_LANE_INDEX WaveGetLaneIndex: waveGetLaneIndex() -> I32 with(ReadOnly) is(WAVE);
    112 WAVE_GET_LANE_COUNT WaveGetLaneCount: waveGetLaneCount() -> I32 with(ReadNone) is(WAVE);
    113 WAVE_ANY_TRUE WaveAnyTrue: waveAnyTrue(cond: I1) -> I1 is(WAVE);
    114 WAVE_ALL_TRUE WaveAllTrue: waveAllTrue(cond: I1) -> I1 is(WAVE);
    115 WAVE_ACTIVE_ALL_EQUAL WaveActiveAllEqual: waveActiveAllEqual<"hfd18wil<hfd18wil">(value: T) -> BoolShape is(WAVE);
    116 WAVE_ACTIVE_BALLOT WaveActiveBallot: waveActiveBallot(cond: I1) -> FOUR_I32 is(WAVE);
    117 WAVE_READ_LANE_AT WaveReadLaneAt: waveReadLaneAt<"hfd18wil<hfd18wil">(value: T, lane: I32) -> T is(WAVE);
    118 WAVE_READ_LANE_FIRST WaveReadLaneFirst: waveReadLaneFirst<"hfd18wil<hfd18wil">(value: T) -> T is(WAVE);
    119 WAVE_ACTIVE_OP WaveActiveOp: waveActiveOp<"hfd18wil<hfd18wil">(value: T, op: I8 = const, sop: I8 = const) -> T is(WAVE);
    120 WAVE_ACTIVE_BIT WaveActiveBit: waveActiveBit<"8wil<8wil">(value: T, op: I8 = const) -> T is(WAVE);
    121 WAVE_PREFIX_OP WavePrefixOp: wavePrefixOp<"hfd8wil<hfd8wil">(value: T, op: I8 = const, sop: I8 = const) -> T is(WAVE);
    122 QUAD_READ_LANE_AT QuadReadLaneAt: quadReadLaneAt<"hfd18wil<hfd18wil">(value: T, quadLane: I32) -> T only(QUADS) is(WAVE);
    123 QUAD_OP QuadOp: quadOp<"hfd8wil<hfd8wil">(value: T, op: I8 = const) -> T only(QUADS) is(WAVE);
    124 BITCAST_I16_TO_F16 BitcastI16toF16: bitcastI16toF16(value: I16) -> Half with(ReadNone);
    125 BITCAST_F16_TO_I16 BitcastF16toI16: bitcastF16toI16(value: Half) -> I16 with(ReadNone);
    126 BITCAST_I32_TO_F32 BitcastI32toF32: bitcastI32toF32(value: I32) -> Float with(ReadNone);
    127 BITCAST_F32_TO_I32 BitcastF32toI32: bitcastF32toI32(value: Float) -> I32 with(ReadNone);
    128 BITCAST_I64_TO_F64 BitcastI64toF64: bitcastI64toF64(value: I64) -> Double with(ReadNone);
    129 BITCAST_F64_TO_I64 BitcastF64toI64: bitcastF64toI64(value: Double) -> I64 with(ReadNone);
    130 LEGACY_F32_TO_F16 LegacyF32ToF16: legacyF32ToF16(value: Float) -> I32 with(ReadNone);
    131 LEGACY_F16_TO_F32 LegacyF16ToF32: legacyF16ToF32(value: I32) -> Float with(ReadNone);
    132 LEGACY_DOUBLE_TO_FLOAT LegacyDoubleToFloat: legacyDoubleToFloat(value: Double) -> Float with(ReadNone);
    133 LEGACY_DOUBLE_TO_SINT32 LegacyDoubleToSInt32: legacyDoubleToSInt32(value: Double) -> I32 with(ReadNone);
    134 LEGACY_DOUBLE_TO_UINT32 LegacyDoubleToUInt32: legacyDoubleToUInt32(value: Double) -> I32 with(ReadNone);
    135 WAVE_ALL_BIT_COUNT WaveAllBitCount: waveAllOp(value: I1) -> I32 is(WAVE);
    136 WAVE_PREFIX_BIT_COUNT WavePrefixBitCount: wavePrefixOp(value: I1) -> I32 is(WAVE);
    137 ATTRIBUTE_AT_VERTEX AttributeAtVertex: attributeAtVertex<"hfiw">(inputSigId: I32, inputRowIndex: I32, inputColIndex: I8, VertexID: I8) -> T since(1) only(PIXEL) with(ReadNone);
    138 VIEW_ID ViewID: viewID<"i">() -> T since(1) only(VERTEX | HULL | DOMAIN | GEOMETRY | PIXEL | MESH) with(ReadNone);
    139 RAW_BUFFER_LOAD RawBufferLoad: rawBufferLoad<"hfwidl">(srv: HANDLE, index: I32, elementOffset: I32, mask: I8 = const, alignment: I32 = const) -> ResourceResult since(2) translated() with(ReadOnly);
    140 RAW_BUFFER_STORE RawBufferStore: rawBufferStore<"hfwidl">(uav: HANDLE, index: I32, elementOffset: I32, value0: T, value1: T, value2: T, value3: T, mask: I8 = const, alignment: I32 = const) -> Void since(2) translated();
    141 INSTANCE_ID InstanceID: instanceID<"i">() -> T since(3) only(HITS) with(ReadNone);
    142 INSTANCE_INDEX InstanceIndex: instanceIndex<"i">() -> T since(3) only(HITS) with(ReadNone);
    143 HIT_KIND HitKind: hitKind<"i">() -> T since(3) only(HITS) with(ReadNone);
    144 RAY_FLAGS RayFlags: rayFlags<"i">() -> T since(3) only(HITS | MISS) with(ReadNone);
    145 DISPATCH_RAYS_INDEX DispatchRaysIndex: dispatchRaysIndex<"i">(col: I8) -> T since(3) only(HITS | TRACERS | CALLABLE) with(ReadNone);
    146 DISPATCH_RAYS_DIMENSIONS DispatchRaysDimensions: dispatchRaysDimensions<"i">(col: I8) -> T since(3) only(HITS | TRACERS | CALLABLE) with(ReadNone);
    147 WORLD_RAY_ORIGIN WorldRayOrigin: worldRayOrigin<"f">(col: I8) -> T since(3) only(HITS | MISS) with(ReadNone);
    148 WORLD_RAY_DIRECTION WorldRayDirection: worldRayDirection<"f">(col: I8) -> T since(3) only(HITS | MISS) with(ReadNone);
    149 OBJECT_RAY_ORIGIN ObjectRayOrigin: objectRayOrigin<"f">(col: I8) -> T since(3) only(HITS) with(ReadNone);
    150 OBJECT_RAY_DIRECTION ObjectRayDirection: objectRayDirection<"f">(col: I8) -> T since(3) only(HITS) with(ReadNone);
    151 OBJECT_TO_WORLD ObjectToWorld: objectToWorld<"f">(row: I32, col: I8) -> T since(3) only(HITS) with(ReadNone);
    152 WORLD_TO_OBJECT WorldToObject: worldToObject<"f">(row: I32, col: I8) -> T since(3) only(HITS) with(ReadNone);
    153 RAY_TMIN RayTMin: rayTMin<"f">() -> T since(3) only(HITS | MISS) with(ReadNone);
    154 RAY_TCURRENT RayTCurrent: rayTCurrent<"f">() -> T since(3) only(HITS | MISS) with(ReadOnly);
    155 IGNORE_HIT IgnoreHit: ignoreHit() -> Void since(3) only(ANY_HIT) with(NoReturn);
    156 ACCEPT_HIT_AND_END_SEARCH AcceptHitAndEndSearch: acceptHitAndEndSearch() -> Void since(3) only(ANY_HIT) with(NoReturn);
    157 TRACE_RAY TraceRay: traceRay<"u">(AccelerationStructure: HANDLE, RayFlags: I32, InstanceInclusionMask: I32, RayContributionToHitGroupIndex: I32, MultiplierForGeometryContributionToShaderIndex: I32, MissShaderIndex: I32, Origin_X: Float, Origin_Y: Float, Origin_Z: Float, TMin: Float, Direction_X: Float, Direction_Y: Float, Direction_Z: Float, TMax: Float, payload: T) -> Void since(3) only(TRACERS);
    158 REPORT_HIT ReportHit: reportHit<"u">(THit: Float, HitKind: I32, Attributes: T) -> I1 since(3) only(LIBRARY | INTERSECTION);
    159 CALL_SHADER CallShader: callShader<"u">(ShaderIndex: I32, Parameter: T) -> Void since(3) only(LIBRARY | CLOSEST_HIT | RAY_GENERATION | MISS | CALLABLE);
    160 CREATE_HANDLE_FOR_LIB CreateHandleForLib: createHandleForLib<"o">(Resource: T) -> HANDLE since(3) translated() with(ReadOnly);
    161 PRIMITIVE_INDEX PrimitiveIndex: primitiveIndex<"i">() -> T since(3) only(HITS) with(ReadNone);
    162 DOT2_ADD_HALF Dot2AddHalf: dot2AddHalf<"f">(acc: T, ax: Half, ay: Half, bx: Half, by: Half) -> T since(4) with(ReadNone);
    163 DOT4_ADD_I8_PACKED Dot4AddI8Packed: dot4AddPacked<"i">(acc: T, a: I32, b: I32) -> T since(4) with(ReadNone);
    164 DOT4_ADD_U8_PACKED Dot4AddU8Packed: dot4AddPacked<"i">(acc: T, a: I32, b: I32) -> T since(4) with(ReadNone);
    165 WAVE_MATCH WaveMatch: waveMatch<"hfd8wil<hfd8wil">(value: T) -> FOUR_I32 since(5) is(WAVE);
    166 WAVE_MULTI_PREFIX_OP WaveMultiPrefixOp: waveMultiPrefixOp<"hfd8wil<hfd8wil">(value: T, mask0: I32, mask1: I32, mask2: I32, mask3: I32, op: I8 = const, sop: I8 = const) -> T since(5) is(WAVE);
    167 WAVE_MULTI_PREFIX_BIT_COUNT WaveMultiPrefixBitCount: waveMultiPrefixBitCount(value: I1, mask0: I32, mask1: I32, mask2: I32, mask3: I32) -> I32 since(5) is(WAVE);
    168 SET_MESH_OUTPUT_COUNTS SetMeshOutputCounts: setMeshOutputCounts(numVertices: I32, numPrimitives: I32) -> Void since(5) only(MESH);
    169 EMIT_INDICES EmitIndices: emitIndices(PrimitiveIndex: I32, VertexIndex0: I32, VertexIndex1: I32, VertexIndex2: I32) -> Void since(5) only(MESH);
    170 GET_MESH_PAYLOAD GetMeshPayload: getMeshPayload<"u">() -> T since(5) only(MESH) with(ReadOnly);
    171 STORE_VERTEX_OUTPUT StoreVertexOutput: storeVertexOutput<"hfwi">(outputSigId: I32, rowIndex: I32, colIndex: I8, value: T, vertexIndex: I32) -> Void since(5) only(MESH);
    172 STORE_PRIMITIVE_OUTPUT StorePrimitiveOutput: storePrimitiveOutput<"hfwi">(outputSigId: I32, rowIndex: I32, colIndex: I8, value: T, primitiveIndex: I32) -> Void since(5) only(MESH);
    173 DISPATCH_MESH DispatchMesh: dispatchMesh<"u">(threadGroupCountX: I32, threadGroupCountY: I32, threadGroupCountZ: I32, payload: T) -> Void since(5) only(AMPLIFICATION);
    174 WRITE_SAMPLER_FEEDBACK WriteSamplerFeedback: writeSamplerFeedback(feedbackTex: HANDLE, sampledTex: HANDLE, sampler: HANDLE, c0: Float, c1: Float, c2: Float, c3: Float, clamp: Float) -> Void since(5) only(LIBRARY | PIXEL) is(GRADIENT | FEEDBACK);
    175 WRITE_SAMPLER_FEEDBACK_BIAS WriteSamplerFeedbackBias: writeSamplerFeedbackBias(feedbackTex: HANDLE, sampledTex: HANDLE, sampler: HANDLE, c0: Float, c1: Float, c2: Float, c3: Float, bias: Float, clamp: Float) -> Void since(5) only(LIBRARY | PIXEL) is(GRADIENT | FEEDBACK);
    176 WRITE_SAMPLER_FEEDBACK_LEVEL WriteSamplerFeedbackLevel: writeSamplerFeedbackLevel(feedbackTex: HANDLE, sampledTex: HANDLE, sampler: HANDLE, c0: Float, c1: Float, c2: Float, c3: Float, lod: Float) -> Void since(5) is(FEEDBACK);
    177 WRITE_SAMPLER_FEEDBACK_GRAD WriteSamplerFeedbackGrad: writeSamplerFeedbackGrad(feedbackTex: HANDLE, sampledTex: HANDLE, sampler: HANDLE, c0: Float, c1: Float, c2: Float, c3: Float, ddx0: Float, ddx1: Float, ddx2: Float, ddy0: Float, ddy1: Float, ddy2: Float, clamp: Float) -> Void since(5) is(FEEDBACK);
    178 ALLOCATE_RAY_QUERY AllocateRayQuery: allocateRayQuery(constRayFlags: I32 = const) -> I32 since(5);
    179 RAY_QUERY_TRACE_RAY_INLINE RayQuery_TraceRayInline: rayQuery_TraceRayInline(rayQueryHandle: I32, accelerationStructure: HANDLE, rayFlags: I32, instanceInclusionMask: I32, origin_X: Float, origin_Y: Float, origin_Z: Float, tMin: Float, direction_X: Float, direction_Y: Float, direction_Z: Float, tMax: Float) -> Void since(5);
    180 RAY_QUERY_PROCEED RayQuery_Proceed: rayQuery_Proceed<"1">(rayQueryHandle: I32) -> T since(5);
    181 RAY_QUERY_ABORT RayQuery_Abort: rayQuery_Abort(rayQueryHandle: I32) -> Void since(5);
    182 RAY_QUERY_COMMIT_NON_OPAQUE_TRIANGLE_HIT RayQuery_CommitNonOpaqueTriangleHit: rayQuery_CommitNonOpaqueTriangleHit(rayQueryHandle: I32) -> Void since(5);
    183 RAY_QUERY_COMMIT_PROCEDURAL_PRIMITIVE_HIT RayQuery_CommitProceduralPrimitiveHit: rayQuery_CommitProceduralPrimitiveHit(rayQueryHandle: I32, t: Float) -> Void since(5);
    184 RAY_QUERY_COMMITTED_STATUS RayQuery_CommittedStatus: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    185 RAY_QUERY_CANDIDATE_TYPE RayQuery_CandidateType: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    186 RAY_QUERY_CANDIDATE_OBJECT_TO_WORLD_3X4 RayQuery_CandidateObjectToWorld3x4: rayQuery_StateMatrix<"f">(rayQueryHandle: I32, row: I32, col: I8) -> T since(5) with(ReadOnly);
    187 RAY_QUERY_CANDIDATE_WORLD_TO_OBJECT_3X4 RayQuery_CandidateWorldToObject3x4: rayQuery_StateMatrix<"f">(rayQueryHandle: I32, row: I32, col: I8) -> T since(5) with(ReadOnly);
    188 RAY_QUERY_COMMITTED_OBJECT_TO_WORLD_3X4 RayQuery_CommittedObjectToWorld3x4: rayQuery_StateMatrix<"f">(rayQueryHandle: I32, row: I32, col: I8) -> T since(5) with(ReadOnly);
    189 RAY_QUERY_COMMITTED_WORLD_TO_OBJECT_3X4 RayQuery_CommittedWorldToObject3x4: rayQuery_StateMatrix<"f">(rayQueryHandle: I32, row: I32, col: I8) -> T since(5) with(ReadOnly);
    190 RAY_QUERY_CANDIDATE_PROCEDURAL_PRIMITIVE_NON_OPAQUE RayQuery_CandidateProceduralPrimitiveNonOpaque: rayQuery_StateScalar<"1">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    191 RAY_QUERY_CANDIDATE_TRIANGLE_FRONT_FACE RayQuery_CandidateTriangleFrontFace: rayQuery_StateScalar<"1">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    192 RAY_QUERY_COMMITTED_TRIANGLE_FRONT_FACE RayQuery_CommittedTriangleFrontFace: rayQuery_StateScalar<"1">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    193 RAY_QUERY_CANDIDATE_TRIANGLE_BARYCENTRICS RayQuery_CandidateTriangleBarycentrics: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    194 RAY_QUERY_COMMITTED_TRIANGLE_BARYCENTRICS RayQuery_CommittedTriangleBarycentrics: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    195 RAY_QUERY_RAY_FLAGS RayQuery_RayFlags: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    196 RAY_QUERY_WORLD_RAY_ORIGIN RayQuery_WorldRayOrigin: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    197 RAY_QUERY_WORLD_RAY_DIRECTION RayQuery_WorldRayDirection: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    198 RAY_QUERY_RAY_TMIN RayQuery_RayTMin: rayQuery_StateScalar<"f">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    199 RAY_QUERY_CANDIDATE_TRIANGLE_RAY_T RayQuery_CandidateTriangleRayT: rayQuery_StateScalar<"f">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    200 RAY_QUERY_COMMITTED_RAY_T RayQuery_CommittedRayT: rayQuery_StateScalar<"f">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    201 RAY_QUERY_CANDIDATE_INSTANCE_INDEX RayQuery_CandidateInstanceIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    202 RAY_QUERY_CANDIDATE_INSTANCE_ID RayQuery_CandidateInstanceID: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    203 RAY_QUERY_CANDIDATE_GEOMETRY_INDEX RayQuery_CandidateGeometryIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    204 RAY_QUERY_CANDIDATE_PRIMITIVE_INDEX RayQuery_CandidatePrimitiveIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    205 RAY_QUERY_CANDIDATE_OBJECT_RAY_ORIGIN RayQuery_CandidateObjectRayOrigin: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    206 RAY_QUERY_CANDIDATE_OBJECT_RAY_DIRECTION RayQuery_CandidateObjectRayDirection: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    207 RAY_QUERY_COMMITTED_INSTANCE_INDEX RayQuery_CommittedInstanceIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    208 RAY_QUERY_COMMITTED_INSTANCE_ID RayQuery_CommittedInstanceID: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    209 RAY_QUERY_COMMITTED_GEOMETRY_INDEX RayQuery_CommittedGeometryIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    210 RAY_QUERY_COMMITTED_PRIMITIVE_INDEX RayQuery_CommittedPrimitiveIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    211 RAY_QUERY_COMMITTED_OBJECT_RAY_ORIGIN RayQuery_CommittedObjectRayOrigin: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    212 RAY_QUERY_COMMITTED_OBJECT_RAY_DIRECTION RayQuery_CommittedObjectRayDirection: rayQuery_StateVector<"f">(rayQueryHandle: I32, component: I8 = const) -> T since(5) with(ReadOnly);
    213 GEOMETRY_INDEX GeometryIndex: geometryIndex<"i">() -> T since(5) only(HITS) with(ReadNone);
    214 RAY_QUERY_CANDIDATE_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX RayQuery_CandidateInstanceContributionToHitGroupIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    215 RAY_QUERY_COMMITTED_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX RayQuery_CommittedInstanceContributionToHitGroupIndex: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(5) with(ReadOnly);
    216 ANNOTATE_HANDLE AnnotateHandle: annotateHandle(res: HANDLE, props: RESOURCE_PROPERTIES = const) -> HANDLE since(6) translated() with(ReadNone);
    217 CREATE_HANDLE_FROM_BINDING CreateHandleFromBinding: createHandleFromBinding(bind: RES_BIND = const, index: I32, nonUniformIndex: I1 = const) -> HANDLE since(6) translated() with(ReadNone);
    218 CREATE_HANDLE_FROM_HEAP CreateHandleFromHeap: createHandleFromHeap(index: I32, samplerHeap: I1 = const, nonUniformIndex: I1 = const) -> HANDLE since(6) with(ReadNone);
    219 UNPACK_4X8 Unpack4x8: unpack4x8<"iw">(unpackMode: I8, pk: I32) -> FourOf since(6) with(ReadNone);
    220 PACK_4X8 Pack4x8: pack4x8<"iw">(packMode: I8, x: T, y: T, z: T, w: T) -> I32 since(6) with(ReadNone);
    221 IS_HELPER_LANE IsHelperLane: isHelperLane<"1">() -> T since(6) with(ReadOnly);
    222 QUAD_VOTE QuadVote: quadVote<"1">(cond: I1, op: I8 = const) -> BoolShape since(7) translated() only(QUADS) is(WAVE);
    223 TEXTURE_GATHER_RAW TextureGatherRaw: textureGatherRaw<"wil">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32) -> ResourceResult since(7) with(ReadOnly);
    224 SAMPLE_CMP_LEVEL SampleCmpLevel: sampleCmpLevel<"hf">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, compareValue: Float, lod: Float) -> ResourceResult since(7) with(ReadOnly);
    225 TEXTURE_STORE_SAMPLE TextureStoreSample: textureStoreSample<"hfwi">(srv: HANDLE, coord0: I32, coord1: I32, coord2: I32, value0: T, value1: T, value2: T, value3: T, mask: I8 = const, sampleIdx: I32) -> Void since(7);
    238 ALLOCATE_NODE_OUTPUT_RECORDS AllocateNodeOutputRecords: allocateNodeOutputRecords(output: NODE_HANDLE, numRecords: I32, perThread: I1 = const) -> NODE_RECORD_HANDLE since(8) only(NODE);
    239 GET_NODE_RECORD_PTR GetNodeRecordPtr: getNodeRecordPtr<"u">(recordhandle: NODE_RECORD_HANDLE, arrayIndex: I32) -> T since(8) only(NODE) with(ReadNone);
    240 INCREMENT_OUTPUT_COUNT IncrementOutputCount: incrementOutputCount(output: NODE_HANDLE, count: I32, perThread: I1 = const) -> Void since(8) only(NODE);
    241 OUTPUT_COMPLETE OutputComplete: outputComplete(output: NODE_RECORD_HANDLE) -> Void since(8) only(NODE);
    242 GET_INPUT_RECORD_COUNT GetInputRecordCount: getInputRecordCount(input: NODE_RECORD_HANDLE) -> I32 since(8) only(NODE) with(ReadOnly);
    243 FINISHED_CROSS_GROUP_SHARING FinishedCrossGroupSharing: finishedCrossGroupSharing(input: NODE_RECORD_HANDLE) -> I1 since(8) only(NODE);
    244 BARRIER_BY_MEMORY_TYPE BarrierByMemoryType: barrierByMemoryType(MemoryTypeFlags: I32 = const, SemanticFlags: I32 = const) -> Void since(8) translated() with(NoDuplicate) is(BARRIER);
    245 BARRIER_BY_MEMORY_HANDLE BarrierByMemoryHandle: barrierByMemoryHandle(object: HANDLE, SemanticFlags: I32 = const) -> Void since(8) with(NoDuplicate) is(BARRIER);
    246 BARRIER_BY_NODE_RECORD_HANDLE BarrierByNodeRecordHandle: barrierByNodeRecordHandle(object: NODE_RECORD_HANDLE, SemanticFlags: I32 = const) -> Void since(8) only(NODE) with(NoDuplicate) is(BARRIER);
    247 CREATE_NODE_OUTPUT_HANDLE CreateNodeOutputHandle: createNodeOutputHandle(MetadataIdx: I32 = const) -> NODE_HANDLE since(8) only(NODE) with(ReadNone);
    248 INDEX_NODE_HANDLE IndexNodeHandle: indexNodeHandle(NodeOutputHandle: NODE_HANDLE, ArrayIndex: I32) -> NODE_HANDLE since(8) only(NODE) with(ReadNone);
    249 ANNOTATE_NODE_HANDLE AnnotateNodeHandle: annotateNodeHandle(node: NODE_HANDLE, props: NODE_INFO = const) -> NODE_HANDLE since(8) only(NODE) with(ReadNone);
    250 CREATE_NODE_INPUT_RECORD_HANDLE CreateNodeInputRecordHandle: createNodeInputRecordHandle(MetadataIdx: I32 = const) -> NODE_RECORD_HANDLE since(8) only(NODE) with(ReadNone);
    251 ANNOTATE_NODE_RECORD_HANDLE AnnotateNodeRecordHandle: annotateNodeRecordHandle(noderecord: NODE_RECORD_HANDLE, props: NODE_RECORD_INFO = const) -> NODE_RECORD_HANDLE since(8) only(NODE) with(ReadNone);
    252 NODE_OUTPUT_IS_VALID NodeOutputIsValid: nodeOutputIsValid(output: NODE_HANDLE) -> I1 since(8) only(NODE) with(ReadOnly);
    253 GET_REMAINING_RECURSION_LEVELS GetRemainingRecursionLevels: getRemainingRecursionLevels() -> I32 since(8) only(NODE) with(ReadOnly);
    254 SAMPLE_CMP_GRAD SampleCmpGrad: sampleCmpGrad<"hf">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, compareValue: Float, ddx0: Float, ddx1: Float, ddx2: Float, ddy0: Float, ddy1: Float, ddy2: Float, clamp: Float) -> ResourceResult since(8) with(ReadOnly);
    255 SAMPLE_CMP_BIAS SampleCmpBias: sampleCmpBias<"hf">(srv: HANDLE, sampler: HANDLE, coord0: Float, coord1: Float, coord2: Float, coord3: Float, offset0: I32, offset1: I32, offset2: I32, compareValue: Float, bias: Float, clamp: Float) -> ResourceResult since(8) only(QUADS) with(ReadOnly) is(GRADIENT);
    256 START_VERTEX_LOCATION StartVertexLocation: startVertexLocation<"i">() -> T since(8) only(VERTEX) with(ReadNone);
    257 START_INSTANCE_LOCATION StartInstanceLocation: startInstanceLocation<"i">() -> T since(8) only(VERTEX) with(ReadNone);
    258 ALLOCATE_RAY_QUERY2 AllocateRayQuery2: allocateRayQuery2(constRayFlags: I32 = const, constRayQueryFlags: I32 = const) -> I32 since(9);
    262 HIT_OBJECT_TRACE_RAY HitObject_TraceRay: hitObject_TraceRay<"u">(accelerationStructure: HANDLE, rayFlags: I32, instanceInclusionMask: I32, rayContributionToHitGroupIndex: I32, multiplierForGeometryContributionToHitGroupIndex: I32, missShaderIndex: I32, Origin_X: Float, Origin_Y: Float, Origin_Z: Float, TMin: Float, Direction_X: Float, Direction_Y: Float, Direction_Z: Float, TMax: Float, payload: T) -> HIT_OBJECT since(9) only(TRACERS);
    263 HIT_OBJECT_FROM_RAY_QUERY HitObject_FromRayQuery: hitObject_FromRayQuery(rayQueryHandle: I32) -> HIT_OBJECT since(9) only(TRACERS) with(ReadOnly);
    264 HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS HitObject_FromRayQueryWithAttrs: hitObject_FromRayQueryWithAttrs<"u">(rayQueryHandle: I32, HitKind: I32, CommittedAttribs: T) -> HIT_OBJECT since(9) only(TRACERS) with(ReadOnly);
    265 HIT_OBJECT_MAKE_MISS HitObject_MakeMiss: hitObject_MakeMiss(RayFlags: I32, MissShaderIndex: I32, Origin_X: Float, Origin_Y: Float, Origin_Z: Float, TMin: Float, Direction_X: Float, Direction_Y: Float, Direction_Z: Float, TMax: Float) -> HIT_OBJECT since(9) only(TRACERS) with(ReadNone);
    266 HIT_OBJECT_MAKE_NOP HitObject_MakeNop: hitObject_MakeNop() -> HIT_OBJECT since(9) only(TRACERS) with(ReadNone);
    267 HIT_OBJECT_INVOKE HitObject_Invoke: hitObject_Invoke<"u">(hitObject: HIT_OBJECT, payload: T) -> Void since(9) only(TRACERS);
    268 MAYBE_REORDER_THREAD MaybeReorderThread: maybeReorderThread(hitObject: HIT_OBJECT, coherenceHint: I32, numCoherenceHintBitsFromLSB: I32) -> Void since(9) only(LIBRARY | RAY_GENERATION);
    269 HIT_OBJECT_IS_MISS HitObject_IsMiss: hitObject_StateScalar<"1">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    270 HIT_OBJECT_IS_HIT HitObject_IsHit: hitObject_StateScalar<"1">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    271 HIT_OBJECT_IS_NOP HitObject_IsNop: hitObject_StateScalar<"1">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    272 HIT_OBJECT_RAY_FLAGS HitObject_RayFlags: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    273 HIT_OBJECT_RAY_TMIN HitObject_RayTMin: hitObject_StateScalar<"f">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    274 HIT_OBJECT_RAY_TCURRENT HitObject_RayTCurrent: hitObject_StateScalar<"f">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    275 HIT_OBJECT_WORLD_RAY_ORIGIN HitObject_WorldRayOrigin: hitObject_StateVector<"f">(hitObject: HIT_OBJECT, component: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    276 HIT_OBJECT_WORLD_RAY_DIRECTION HitObject_WorldRayDirection: hitObject_StateVector<"f">(hitObject: HIT_OBJECT, component: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    277 HIT_OBJECT_OBJECT_RAY_ORIGIN HitObject_ObjectRayOrigin: hitObject_StateVector<"f">(hitObject: HIT_OBJECT, component: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    278 HIT_OBJECT_OBJECT_RAY_DIRECTION HitObject_ObjectRayDirection: hitObject_StateVector<"f">(hitObject: HIT_OBJECT, component: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    279 HIT_OBJECT_OBJECT_TO_WORLD_3X4 HitObject_ObjectToWorld3x4: hitObject_StateMatrix<"f">(hitObject: HIT_OBJECT, row: I32 = const, col: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    280 HIT_OBJECT_WORLD_TO_OBJECT_3X4 HitObject_WorldToObject3x4: hitObject_StateMatrix<"f">(hitObject: HIT_OBJECT, row: I32 = const, col: I32 = const) -> T since(9) only(TRACERS) with(ReadNone);
    281 HIT_OBJECT_GEOMETRY_INDEX HitObject_GeometryIndex: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    282 HIT_OBJECT_INSTANCE_INDEX HitObject_InstanceIndex: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    283 HIT_OBJECT_INSTANCE_ID HitObject_InstanceID: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    284 HIT_OBJECT_PRIMITIVE_INDEX HitObject_PrimitiveIndex: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    285 HIT_OBJECT_HIT_KIND HitObject_HitKind: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    286 HIT_OBJECT_SHADER_TABLE_INDEX HitObject_ShaderTableIndex: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(9) only(TRACERS) with(ReadNone);
    287 HIT_OBJECT_SET_SHADER_TABLE_INDEX HitObject_SetShaderTableIndex: hitObject_SetShaderTableIndex(hitObject: HIT_OBJECT, shaderTableIndex: I32) -> HIT_OBJECT since(9) only(TRACERS) with(ReadNone);
    288 HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT HitObject_LoadLocalRootTableConstant: hitObject_LoadLocalRootTableConstant(hitObject: HIT_OBJECT, offset: I32) -> I32 since(9) only(TRACERS) with(ReadOnly);
    289 HIT_OBJECT_ATTRIBUTES HitObject_Attributes: hitObject_Attributes<"u">(hitObject: HIT_OBJECT, attributes: T) -> Void since(9) only(TRACERS) with(ArgMemOnly);
    303 RAW_BUFFER_VECTOR_LOAD RawBufferVectorLoad: rawBufferVectorLoad<"hfwidl<hfwidl">(buf: HANDLE, index: I32, elementOffset: I32, alignment: I32 = const) -> ResourceResult since(9) with(ReadOnly);
    304 RAW_BUFFER_VECTOR_STORE RawBufferVectorStore: rawBufferVectorStore<"hfwidl<hfwidl">(uav: HANDLE, index: I32, elementOffset: I32, value0: T, alignment: I32 = const) -> Void since(9);
    309 VECTOR_REDUCE_AND VectorReduceAnd: vectorReduce<"<18wil">(a: T) -> Element with(ReadNone);
    310 VECTOR_REDUCE_OR VectorReduceOr: vectorReduce<"<18wil">(a: T) -> Element with(ReadNone);
    311 FDOT FDot: dot<"<hf">(a: T, b: T) -> Element with(ReadNone);
    0x8000_0000 EXPERIMENTAL_NOP ExperimentalNop: nop() -> Void since(10) with(ReadNone);
    0x8000_0001 GET_GROUP_WAVE_INDEX GetGroupWaveIndex: getGroupWaveIndex() -> I32 since(10) only(GROUPS) with(ReadNone) is(WAVE);
    0x8000_0002 GET_GROUP_WAVE_COUNT GetGroupWaveCount: getGroupWaveCount() -> I32 since(10) only(GROUPS) with(ReadNone) is(WAVE);
    0x8000_0003 CLUSTER_ID ClusterID: clusterID() -> I32 since(10) only(LIBRARY | ANY_HIT | CLOSEST_HIT) with(ReadNone);
    0x8000_0004 RAY_QUERY_CANDIDATE_CLUSTER_ID RayQuery_CandidateClusterID: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(10) with(ReadOnly);
    0x8000_0005 RAY_QUERY_COMMITTED_CLUSTER_ID RayQuery_CommittedClusterID: rayQuery_StateScalar<"i">(rayQueryHandle: I32) -> T since(10) with(ReadOnly);
    0x8000_0006 HIT_OBJECT_CLUSTER_ID HitObject_ClusterID: hitObject_StateScalar<"i">(hitObject: HIT_OBJECT) -> T since(10) only(TRACERS) with(ReadNone);
    0x8000_0007 TRIANGLE_OBJECT_POSITION TriangleObjectPosition: triangleObjectPosition<"f">() -> NineOf since(10) only(LIBRARY | ANY_HIT | CLOSEST_HIT) with(ReadNone);
    0x8000_0008 RAY_QUERY_CANDIDATE_TRIANGLE_OBJECT_POSITION RayQuery_CandidateTriangleObjectPosition: rayQuery_CandidateTriangleObjectPosition<"f">(rayQueryHandle: I32) -> NineOf since(10) with(ReadOnly);
    0x8000_0009 RAY_QUERY_COMMITTED_TRIANGLE_OBJECT_POSITION RayQuery_CommittedTriangleObjectPosition: rayQuery_CommittedTriangleObjectPosition<"f">(rayQueryHandle: I32) -> NineOf since(10) with(ReadOnly);
    0x8000_000a HIT_OBJECT_TRIANGLE_OBJECT_POSITION HitObject_TriangleObjectPosition: hitObject_TriangleObjectPosition<"f">(hitObject: HIT_OBJECT) -> NineOf since(10) only(TRACERS) with(ReadNone);
    0x8000_000b LIN_ALG_MATRIX_MULTIPLY_ACCUMULATE LinAlgMatrixMultiplyAccumulate: linAlgMatrixMultiplyAccumulate<"o,o,o,o">(matrixA: T1, matrixB: T2, matrixC: T3) -> T since(10) only(COMPUTE);
    0x8000_000c LIN_ALG_FILL_MATRIX LinAlgFillMatrix: linAlgFillMatrix<"o,hfdwil">(value: T1) -> T since(10) only(COMPUTE);
    0x8000_000d LIN_ALG_COPY_CONVERT_MATRIX LinAlgCopyConvertMatrix: linAlgCopyConvertMatrix<"o,o">(srcMatrix: T1, transpose: I1) -> T since(10) only(COMPUTE);
    0x8000_000e LIN_ALG_MATRIX_LOAD_FROM_DESCRIPTOR LinAlgMatrixLoadFromDescriptor: linAlgMatrixLoadFromDescriptor<"o">(handle: HANDLE, offset: I32, stride: I32, layout: I32, align: I32) -> T since(10);
    0x8000_000f LIN_ALG_MATRIX_LOAD_FROM_MEMORY LinAlgMatrixLoadFromMemory: linAlgMatrixLoadFromMemory<"o,hfdwil">(memory: SHARED_T1, offset: I32, stride: I32, layout: I32) -> T since(10) only(COMPUTE);
    0x8000_0010 LIN_ALG_MATRIX_LENGTH LinAlgMatrixLength: linAlgMatrixLength<"o">(matrix: T) -> I32 since(10) only(COMPUTE);
    0x8000_0011 LIN_ALG_MATRIX_GET_COORDINATE LinAlgMatrixGetCoordinate: linAlgMatrixGetCoordinate<"o">(matrix: T, threadLocalIndex: I32) -> IntPair since(10) only(COMPUTE);
    0x8000_0012 LIN_ALG_MATRIX_GET_ELEMENT LinAlgMatrixGetElement: linAlgMatrixGetElement<"hfdwil,o">(matrix: T1, threadLocalIndex: I32) -> T since(10) only(COMPUTE);
    0x8000_0013 LIN_ALG_MATRIX_SET_ELEMENT LinAlgMatrixSetElement: linAlgMatrixSetElement<"o,o,hfdwil">(matrix: T1, threadLocalIndex: I32, value: T2) -> T since(10) only(COMPUTE);
    0x8000_0014 LIN_ALG_MATRIX_STORE_TO_DESCRIPTOR LinAlgMatrixStoreToDescriptor: linAlgMatrixStoreToDescriptor<"o">(matrix: T, handle: HANDLE, offset: I32, stride: I32, layout: I32, align: I32) -> Void since(10) only(COMPUTE);
    0x8000_0015 LIN_ALG_MATRIX_STORE_TO_MEMORY LinAlgMatrixStoreToMemory: linAlgMatrixStoreToMemory<"o,hfdwil">(matrix: T, memory: SHARED_T1, offset: I32, stride: I32, layout: I32) -> Void since(10) only(COMPUTE);
    0x8000_0016 LIN_ALG_MATRIX_QUERY_ACCUMULATOR_LAYOUT LinAlgMatrixQueryAccumulatorLayout: linAlgMatrixQueryAccumulatorLayout() -> I32 since(10);
    0x8000_0017 LIN_ALG_MATRIX_MULTIPLY LinAlgMatrixMultiply: linAlgMatrixMultiply<"o,o,o">(matrixA: T1, matrixB: T2) -> T since(10) only(COMPUTE);
    0x8000_0018 LIN_ALG_MATRIX_ACCUMULATE LinAlgMatrixAccumulate: linAlgMatrixAccumulate<"o,o,o">(matrixLHS: T1, matrixRHS: T2) -> T since(10) only(COMPUTE);
    0x8000_0019 LIN_ALG_MAT_VEC_MUL LinAlgMatVecMul: linAlgMatVecMul<"<hfdwil,o,<hfdwil">(matrix: T1, isOutputSigned: I1, inputVector: T2, interpretation: I32) -> T since(10);
    0x8000_001a LIN_ALG_MAT_VEC_MUL_ADD LinAlgMatVecMulAdd: linAlgMatVecMulAdd<"<hfdwil,o,<hfdwil,<hfdwil">(matrix: T1, isOutputSigned: I1, inputVector: T2, inputInterpretation: I32, biasVector: T3, biasInterpretation: I32) -> T since(10);
    0x8000_001b LIN_ALG_MATRIX_ACCUMULATE_TO_DESCRIPTOR LinAlgMatrixAccumulateToDescriptor: linAlgMatrixAccumulateToDescriptor<"o">(matrix: T, handle: HANDLE, offset: I32, stride: I32, layout: I32, align: I32) -> Void since(10);
    0x8000_001c LIN_ALG_MATRIX_ACCUMULATE_TO_MEMORY LinAlgMatrixAccumulateToMemory: linAlgMatrixAccumulateToMemory<"o,hfdwil">(matrix: T, memory: SHARED_T1, offset: I32, stride: I32, layout: I32) -> Void since(10) only(COMPUTE);
    0x8000_001d LIN_ALG_MATRIX_OUTER_PRODUCT LinAlgMatrixOuterProduct: linAlgMatrixOuterProduct<"o,<hfdwil,<hfdwil">(vectorA: T1, vectorB: T2) -> T since(10);
    0x8000_001e LIN_ALG_CONVERT LinAlgConvert: linAlgConvert<"<hfdwil,<hfdwil">(inputVector: T1, inputInterpretation: I32, outputInterpretation: I32) -> T since(10);
    0x8000_001f LIN_ALG_VECTOR_ACCUMULATE_TO_DESCRIPTOR LinAlgVectorAccumulateToDescriptor: linAlgVectorAccumulateToDescriptor<"<hfdwil">(vector: T, handle: HANDLE, offset: I32, align: I32) -> Void since(10);
    0x8000_0021 DEBUG_BREAK DebugBreak: debugBreak() -> Void since(10) with(NoDuplicate);
    0x8000_0022 IS_DEBUGGER_PRESENT IsDebuggerPresent: isDebuggerPresent() -> I1 since(10) with(ReadOnly);
}

/// The numbers that are set aside, with their names.
#[rustfmt::skip]
pub(crate) static RESERVED: &[(u32, &str)] = &[
    (226, "Reserved0"), (227, "Reserved1"), (228, "Reserved2"), (229, "Reserved3"),
    (230, "Reserved4"), (231, "Reserved5"), (232, "Reserved6"), (233, "Reserved7"),
    (234, "Reserved8"), (235, "Reserved9"), (236, "Reserved10"), (237, "Reserved11"),
    (259, "ReservedA0"), (260, "ReservedA1"), (261, "ReservedA2"), (290, "ReservedB28"),
    (291, "ReservedB29"), (292, "ReservedB30"), (293, "ReservedC0"), (294, "ReservedC1"),
    (295, "ReservedC2"), (296, "ReservedC3"), (297, "ReservedC4"), (298, "ReservedC5"),
    (299, "ReservedC6"), (300, "ReservedC7"), (301, "ReservedC8"), (302, "ReservedC9"),
    (305, "ReservedD0"), (306, "ReservedD1"), (307, "ReservedD2"), (308, "ReservedD3"),
    (0x8000_0020, "ReservedE0"),
];
