use crate::{Call, Op};

/// An LLVM intrinsic that stands for an operation, such as `llvm.dx.wave.reduce.sum` or `llvm.sin`.
///
/// ```
/// # use dxil_ops::{Intrinsic, Op};
/// let max = Intrinsic::from_name("llvm.dx.wave.reduce.umax.v4i32").unwrap();
/// assert_eq!((max.op(), max.fixed_operands()), (Op::WAVE_ACTIVE_OP, &[("op", 3), ("sop", 1)][..]));
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct Intrinsic {
    name: &'static str,
    op: Op,
    fixed: &'static [(&'static str, u8)],
}

impl Intrinsic {
    /// Every intrinsic, sorted by name.
    pub fn all() -> &'static [Self] {
        INTRINSICS
    }

    /// The intrinsic with this name, which may end in overload suffixes such as `.v4f32`.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<&'static Self> {
        let name = name.as_ref();
        let is_prefix = |item: &&Self| {
            matches!(name.strip_prefix(item.name.as_bytes()), Some([] | [b'.', _, ..]))
        };
        // No name continues another after a dot, and a dot sorts before letters and digits.
        let after = INTRINSICS.partition_point(|item| item.name.as_bytes() <= name);
        INTRINSICS[..after].last().filter(is_prefix)
    }

    /// The intrinsic that a call amounts to.
    pub fn of_call(call: &Call<'_>) -> Option<&'static Self> {
        let agrees = |&(name, value): &(&str, u8)| call.int_arg(name) == Some(value.into());
        call.op().intrinsics().find(|item| item.fixed.iter().all(agrees))
    }

    /// Its name, without an overload.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its operation.
    pub const fn op(&self) -> Op {
        self.op
    }

    /// The `i8` parameters of the operation that the name decides, with their values.
    pub const fn fixed_operands(&self) -> &'static [(&'static str, u8)] {
        self.fixed
    }
}

impl Op {
    /// The intrinsics that stand for this operation.
    pub fn intrinsics(self) -> impl Iterator<Item = &'static Intrinsic> + Clone {
        INTRINSICS.iter().filter(move |item| item.op == self)
    }
}

macro_rules! intrinsics {
    ($($name:literal => $op:ident $(($($param:ident = $value:literal),*))?;)*) => {
        static INTRINSICS: &[Intrinsic] = &[$(
            Intrinsic { name: $name, op: Op::$op, fixed: &[$($((stringify!($param), $value)),*)?] }
        ),*];
    };
}

intrinsics! {
    "llvm.bitreverse" => BFREV;
    "llvm.ceil" => ROUND_PI;
    "llvm.cos" => COS;
    "llvm.dx.barrier" => BARRIER;
    "llvm.dx.barrierbymemorytype" => BARRIER_BY_MEMORY_TYPE;
    "llvm.dx.flattenedthreadidingroup" => FLATTENED_THREAD_ID_IN_GROUP;
    "llvm.dx.frac" => FRC;
    "llvm.dx.getremainingrecursionlevels" => GET_REMAINING_RECURSION_LEVELS;
    "llvm.dx.groupid" => GROUP_ID;
    "llvm.dx.gsstream.cut" => CUT_STREAM;
    "llvm.dx.gsstream.emit" => EMIT_STREAM;
    "llvm.dx.gsstream.emitthencut" => EMIT_THEN_CUT_STREAM;
    "llvm.dx.imad" => IMAD;
    "llvm.dx.isinf" => IS_INF;
    "llvm.dx.node.allocaterecords" => ALLOCATE_NODE_OUTPUT_RECORDS;
    "llvm.dx.node.annotate" => ANNOTATE_NODE_HANDLE;
    "llvm.dx.node.createoutputhandle" => CREATE_NODE_OUTPUT_HANDLE;
    "llvm.dx.node.incrementoutputcount" => INCREMENT_OUTPUT_COUNT;
    "llvm.dx.node.indexhandle" => INDEX_NODE_HANDLE;
    "llvm.dx.node.isvalid" => NODE_OUTPUT_IS_VALID;
    "llvm.dx.noderecord.annotate" => ANNOTATE_NODE_RECORD_HANDLE;
    "llvm.dx.noderecord.createinputhandle" => CREATE_NODE_INPUT_RECORD_HANDLE;
    "llvm.dx.noderecord.finishedcrossgroupsharing" => FINISHED_CROSS_GROUP_SHARING;
    "llvm.dx.noderecord.getinputrecordcount" => GET_INPUT_RECORD_COUNT;
    "llvm.dx.noderecord.getptr" => GET_NODE_RECORD_PTR;
    "llvm.dx.noderecord.outputcomplete" => OUTPUT_COMPLETE;
    "llvm.dx.quad.readacrossdiagonal" => QUAD_OP(op = 2);
    "llvm.dx.quad.readacrossx" => QUAD_OP(op = 0);
    "llvm.dx.quad.readacrossy" => QUAD_OP(op = 1);
    "llvm.dx.quad.readat" => QUAD_READ_LANE_AT;
    "llvm.dx.quad.vote" => QUAD_VOTE;
    "llvm.dx.rayquery.abort" => RAY_QUERY_ABORT;
    "llvm.dx.rayquery.allocate" => ALLOCATE_RAY_QUERY;
    "llvm.dx.rayquery.candidateclusterid" => RAY_QUERY_CANDIDATE_CLUSTER_ID;
    "llvm.dx.rayquery.candidategeometryindex" => RAY_QUERY_CANDIDATE_GEOMETRY_INDEX;
    "llvm.dx.rayquery.candidateinstancecontributiontohitgroupindex" => RAY_QUERY_CANDIDATE_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX;
    "llvm.dx.rayquery.candidateinstanceid" => RAY_QUERY_CANDIDATE_INSTANCE_ID;
    "llvm.dx.rayquery.candidateinstanceindex" => RAY_QUERY_CANDIDATE_INSTANCE_INDEX;
    "llvm.dx.rayquery.candidateobjectraydirection" => RAY_QUERY_CANDIDATE_OBJECT_RAY_DIRECTION;
    "llvm.dx.rayquery.candidateobjectrayorigin" => RAY_QUERY_CANDIDATE_OBJECT_RAY_ORIGIN;
    "llvm.dx.rayquery.candidateobjecttoworld3x4" => RAY_QUERY_CANDIDATE_OBJECT_TO_WORLD_3X4;
    "llvm.dx.rayquery.candidateprimitiveindex" => RAY_QUERY_CANDIDATE_PRIMITIVE_INDEX;
    "llvm.dx.rayquery.candidateproceduralprimitivenonopaque" => RAY_QUERY_CANDIDATE_PROCEDURAL_PRIMITIVE_NON_OPAQUE;
    "llvm.dx.rayquery.candidatetrianglebarycentrics" => RAY_QUERY_CANDIDATE_TRIANGLE_BARYCENTRICS;
    "llvm.dx.rayquery.candidatetrianglefrontface" => RAY_QUERY_CANDIDATE_TRIANGLE_FRONT_FACE;
    "llvm.dx.rayquery.candidatetriangleobjectposition" => RAY_QUERY_CANDIDATE_TRIANGLE_OBJECT_POSITION;
    "llvm.dx.rayquery.candidatetrianglerayt" => RAY_QUERY_CANDIDATE_TRIANGLE_RAY_T;
    "llvm.dx.rayquery.candidatetype" => RAY_QUERY_CANDIDATE_TYPE;
    "llvm.dx.rayquery.candidateworldtoobject3x4" => RAY_QUERY_CANDIDATE_WORLD_TO_OBJECT_3X4;
    "llvm.dx.rayquery.commitnonopaquetrianglehit" => RAY_QUERY_COMMIT_NON_OPAQUE_TRIANGLE_HIT;
    "llvm.dx.rayquery.commitproceduralprimitivehit" => RAY_QUERY_COMMIT_PROCEDURAL_PRIMITIVE_HIT;
    "llvm.dx.rayquery.committedclusterid" => RAY_QUERY_COMMITTED_CLUSTER_ID;
    "llvm.dx.rayquery.committedgeometryindex" => RAY_QUERY_COMMITTED_GEOMETRY_INDEX;
    "llvm.dx.rayquery.committedinstancecontributiontohitgroupindex" => RAY_QUERY_COMMITTED_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX;
    "llvm.dx.rayquery.committedinstanceid" => RAY_QUERY_COMMITTED_INSTANCE_ID;
    "llvm.dx.rayquery.committedinstanceindex" => RAY_QUERY_COMMITTED_INSTANCE_INDEX;
    "llvm.dx.rayquery.committedobjectraydirection" => RAY_QUERY_COMMITTED_OBJECT_RAY_DIRECTION;
    "llvm.dx.rayquery.committedobjectrayorigin" => RAY_QUERY_COMMITTED_OBJECT_RAY_ORIGIN;
    "llvm.dx.rayquery.committedobjecttoworld3x4" => RAY_QUERY_COMMITTED_OBJECT_TO_WORLD_3X4;
    "llvm.dx.rayquery.committedprimitiveindex" => RAY_QUERY_COMMITTED_PRIMITIVE_INDEX;
    "llvm.dx.rayquery.committedrayt" => RAY_QUERY_COMMITTED_RAY_T;
    "llvm.dx.rayquery.committedstatus" => RAY_QUERY_COMMITTED_STATUS;
    "llvm.dx.rayquery.committedtrianglebarycentrics" => RAY_QUERY_COMMITTED_TRIANGLE_BARYCENTRICS;
    "llvm.dx.rayquery.committedtrianglefrontface" => RAY_QUERY_COMMITTED_TRIANGLE_FRONT_FACE;
    "llvm.dx.rayquery.committedtriangleobjectposition" => RAY_QUERY_COMMITTED_TRIANGLE_OBJECT_POSITION;
    "llvm.dx.rayquery.committedworldtoobject3x4" => RAY_QUERY_COMMITTED_WORLD_TO_OBJECT_3X4;
    "llvm.dx.rayquery.proceed" => RAY_QUERY_PROCEED;
    "llvm.dx.rayquery.rayflags" => RAY_QUERY_RAY_FLAGS;
    "llvm.dx.rayquery.raytmin" => RAY_QUERY_RAY_TMIN;
    "llvm.dx.rayquery.tracerayinline" => RAY_QUERY_TRACE_RAY_INLINE;
    "llvm.dx.rayquery.worldraydirection" => RAY_QUERY_WORLD_RAY_DIRECTION;
    "llvm.dx.rayquery.worldrayorigin" => RAY_QUERY_WORLD_RAY_ORIGIN;
    "llvm.dx.resource.annotatehandle" => ANNOTATE_HANDLE;
    "llvm.dx.resource.atomicbinop" => ATOMIC_BIN_OP;
    "llvm.dx.resource.atomiccmpxchg" => ATOMIC_COMPARE_EXCHANGE;
    "llvm.dx.resource.gather" => TEXTURE_GATHER;
    "llvm.dx.resource.gathercmp" => TEXTURE_GATHER_CMP;
    "llvm.dx.resource.gatherraw" => TEXTURE_GATHER_RAW;
    "llvm.dx.resource.getdimensions" => GET_DIMENSIONS;
    "llvm.dx.resource.handlefrombinding" => CREATE_HANDLE_FROM_BINDING;
    "llvm.dx.resource.handlefromheap" => CREATE_HANDLE_FROM_HEAP;
    "llvm.dx.resource.load.cbuffer" => CBUFFER_LOAD;
    "llvm.dx.resource.load.cbufferrow" => CBUFFER_LOAD_LEGACY;
    "llvm.dx.resource.load.rawbuffer" => RAW_BUFFER_LOAD;
    "llvm.dx.resource.load.texture" => TEXTURE_LOAD;
    "llvm.dx.resource.load.typedbuffer" => BUFFER_LOAD;
    "llvm.dx.resource.sample" => SAMPLE;
    "llvm.dx.resource.samplebias" => SAMPLE_BIAS;
    "llvm.dx.resource.samplecmp" => SAMPLE_CMP;
    "llvm.dx.resource.samplecmpbias" => SAMPLE_CMP_BIAS;
    "llvm.dx.resource.samplecmpgrad" => SAMPLE_CMP_GRAD;
    "llvm.dx.resource.samplecmplevel" => SAMPLE_CMP_LEVEL;
    "llvm.dx.resource.samplecmplevelzero" => SAMPLE_CMP_LEVEL_ZERO;
    "llvm.dx.resource.samplegrad" => SAMPLE_GRAD;
    "llvm.dx.resource.samplelevel" => SAMPLE_LEVEL;
    "llvm.dx.resource.store.rawbuffer" => RAW_BUFFER_STORE;
    "llvm.dx.resource.store.texture" => TEXTURE_STORE;
    "llvm.dx.resource.store.texturesample" => TEXTURE_STORE_SAMPLE;
    "llvm.dx.resource.store.typedbuffer" => BUFFER_STORE;
    "llvm.dx.resource.texturesamplepos" => TEXTURE_2D_MS_GET_SAMPLE_POSITION;
    "llvm.dx.resource.updatecounter" => BUFFER_UPDATE_COUNTER;
    "llvm.dx.resource.writesamplerfeedback" => WRITE_SAMPLER_FEEDBACK;
    "llvm.dx.resource.writesamplerfeedbackbias" => WRITE_SAMPLER_FEEDBACK_BIAS;
    "llvm.dx.resource.writesamplerfeedbackgrad" => WRITE_SAMPLER_FEEDBACK_GRAD;
    "llvm.dx.resource.writesamplerfeedbacklevel" => WRITE_SAMPLER_FEEDBACK_LEVEL;
    "llvm.dx.rsqrt" => RSQRT;
    "llvm.dx.siginput.attributeatvertex" => ATTRIBUTE_AT_VERTEX;
    "llvm.dx.siginput.evalcentroid" => EVAL_CENTROID;
    "llvm.dx.siginput.evalsampleindex" => EVAL_SAMPLE_INDEX;
    "llvm.dx.siginput.evalsnapped" => EVAL_SNAPPED;
    "llvm.dx.siginput.load" => LOAD_INPUT;
    "llvm.dx.siginput.loadoutputcontrolpoint" => LOAD_OUTPUT_CONTROL_POINT;
    "llvm.dx.sigoutput.store" => STORE_OUTPUT;
    "llvm.dx.sigpatchconstant.load" => LOAD_PATCH_CONSTANT;
    "llvm.dx.sigpatchconstant.store" => STORE_PATCH_CONSTANT;
    "llvm.dx.threadid" => THREAD_ID;
    "llvm.dx.threadidingroup" => THREAD_ID_IN_GROUP;
    "llvm.dx.umad" => UMAD;
    "llvm.dx.wave.all" => WAVE_ALL_TRUE;
    "llvm.dx.wave.allequal" => WAVE_ACTIVE_ALL_EQUAL;
    "llvm.dx.wave.any" => WAVE_ANY_TRUE;
    "llvm.dx.wave.ballot" => WAVE_ACTIVE_BALLOT;
    "llvm.dx.wave.bitcount" => WAVE_ALL_BIT_COUNT;
    "llvm.dx.wave.getlanecount" => WAVE_GET_LANE_COUNT;
    "llvm.dx.wave.getlaneindex" => WAVE_GET_LANE_INDEX;
    "llvm.dx.wave.isfirstlane" => WAVE_IS_FIRST_LANE;
    "llvm.dx.wave.match" => WAVE_MATCH;
    "llvm.dx.wave.prefixballot" => WAVE_PREFIX_BIT_COUNT;
    "llvm.dx.wave.prefixop" => WAVE_PREFIX_OP;
    "llvm.dx.wave.readat" => WAVE_READ_LANE_AT;
    "llvm.dx.wave.readfirst" => WAVE_READ_LANE_FIRST;
    "llvm.dx.wave.reduce.and" => WAVE_ACTIVE_BIT(op = 0);
    "llvm.dx.wave.reduce.or" => WAVE_ACTIVE_BIT(op = 1);
    "llvm.dx.wave.reduce.product" => WAVE_ACTIVE_OP(op = 1);
    "llvm.dx.wave.reduce.smax" => WAVE_ACTIVE_OP(op = 3, sop = 0);
    "llvm.dx.wave.reduce.smin" => WAVE_ACTIVE_OP(op = 2, sop = 0);
    "llvm.dx.wave.reduce.sum" => WAVE_ACTIVE_OP(op = 0);
    "llvm.dx.wave.reduce.umax" => WAVE_ACTIVE_OP(op = 3, sop = 1);
    "llvm.dx.wave.reduce.umin" => WAVE_ACTIVE_OP(op = 2, sop = 1);
    "llvm.dx.wave.reduce.xor" => WAVE_ACTIVE_BIT(op = 2);
    "llvm.dx.wavemulti.and" => WAVE_MULTI_PREFIX_OP(op = 1);
    "llvm.dx.wavemulti.ballot" => WAVE_MULTI_PREFIX_BIT_COUNT;
    "llvm.dx.wavemulti.or" => WAVE_MULTI_PREFIX_OP(op = 2);
    "llvm.dx.wavemulti.product" => WAVE_MULTI_PREFIX_OP(op = 4);
    "llvm.dx.wavemulti.sum" => WAVE_MULTI_PREFIX_OP(op = 0);
    "llvm.dx.wavemulti.xor" => WAVE_MULTI_PREFIX_OP(op = 3);
    "llvm.exp2" => EXP;
    "llvm.fabs" => FABS;
    "llvm.floor" => ROUND_NI;
    "llvm.log2" => LOG;
    "llvm.maxnum" => FMAX;
    "llvm.minnum" => FMIN;
    "llvm.roundeven" => ROUND_NE;
    "llvm.sin" => SIN;
    "llvm.smax" => IMAX;
    "llvm.smin" => IMIN;
    "llvm.sqrt" => SQRT;
    "llvm.trunc" => ROUND_Z;
    "llvm.umax" => UMAX;
    "llvm.umin" => UMIN;
}
