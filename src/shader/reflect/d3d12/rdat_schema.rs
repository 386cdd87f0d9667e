//! The records of RDAT, under the names that `dxa` prints.

use Format::*;
use dxil_rdat::tables::SectionKind;

use super::STAGES;

pub(super) struct TableSchema {
    pub(super) kind: SectionKind,
    pub(super) name: &'static str,
    pub(super) record: &'static str,
    pub(super) fields: &'static [Field],
}

pub(super) type Field = (&'static str, Format);

/// Lists of names are words in order of value or bit, with `-` for a gap.
#[derive(Clone, Copy)]
pub(super) enum Format {
    /// A number of so many bytes.
    Number(usize),
    Hex,
    Enum(usize, &'static str),
    /// The bytes, the text for zero, and the names.
    Flags(usize, &'static str, &'static str),
    Text,
    Texts,
    Numbers,
    Bytes,
    Record(&'static TableSchema),
    Records(&'static TableSchema),
    Inline(&'static str, &'static [Field]),
    /// The rest of a record, chosen by the word at this position.
    Union(usize, &'static [(u32, &'static str, Format)]),
}

impl Format {
    pub(super) fn size(self) -> usize {
        match self {
            Number(size) | Enum(size, _) | Flags(size, ..) => size,
            Bytes => 8,
            _ => 4,
        }
    }
}

const BYTE: Format = Number(1);
const SHORT: Format = Number(2);
const WORD: Format = Number(4);
const SIGNATURE: Format = Records(&ELEMENTS);

macro_rules! tables {
    ($($kind:ident = $name:literal of $record:literal { $($field:literal: $format:expr,)* })*) => {
        $(const $kind: TableSchema = TableSchema {
            kind: SectionKind::$kind,
            name: $name,
            record: $record,
            fields: &[$(($field, $format)),*],
        };)*
        pub(super) const TABLES: &[TableSchema] = &[$($kind),*];
    };
}

tables! {
    RESOURCES = "ResourceTable" of "RuntimeDataResourceInfo" {
        "Class": Enum(4, "SRV UAV CBuffer Sampler Invalid"),
        "Kind": Enum(4, "Invalid Texture1D Texture2D Texture2DMS Texture3D TextureCube \
            Texture1DArray Texture2DArray Texture2DMSArray TextureCubeArray TypedBuffer RawBuffer \
            StructuredBuffer CBuffer Sampler TBuffer RTAccelerationStructure FeedbackTexture2D \
            FeedbackTexture2DArray"),
        "ID": WORD,
        "Space": WORD,
        "LowerBound": WORD,
        "UpperBound": WORD,
        "Name": Text,
        "Flags": Flags(4, "0 (None)", "UAVGloballyCoherent UAVCounter UAVRasterizerOrderedView \
            DynamicIndexing Atomics64Use UAVReorderCoherent"),
    }
    FUNCTIONS = "FunctionTable" of "RuntimeDataFunctionInfo" {
        "Name": Text,
        "UnmangledName": Text,
        "Resources": Records(&RESOURCES),
        "FunctionDependencies": Texts,
        "ShaderKind": Enum(4, STAGES),
        "PayloadSizeInBytes": WORD,
        "AttributeSizeInBytes": WORD,
        "FeatureInfo1": Flags(4, "0", "Doubles \
            ComputeShadersPlusRawAndStructuredBuffersViaShader4X UAVsAtEveryStage _64UAVs \
            MinimumPrecision _11_1_DoubleExtensions _11_1_ShaderExtensions \
            LEVEL9ComparisonFiltering TiledResources StencilRef InnerCoverage \
            TypedUAVLoadAdditionalFormats ROVs \
            ViewportAndRTArrayIndexFromAnyShaderFeedingRasterizer WaveOps Int64Ops ViewID \
            Barycentrics NativeLowPrecision ShadingRate Raytracing_Tier_1_1 SamplerFeedback \
            AtomicInt64OnTypedResource AtomicInt64OnGroupShared DerivativesInMeshAndAmpShaders \
            ResourceDescriptorHeapIndexing SamplerDescriptorHeapIndexing Reserved \
            AtomicInt64OnHeapResource AdvancedTextureOps WriteableMSAATextures \
            SampleCmpGradientOrBias"),
        "FeatureInfo2": Flags(4, "0", "ExtendedCommandInfo - - - - - - - Opt_UsesDerivatives \
            Opt_RequiresGroup"),
        "ShaderStageFlag": Flags(4, "0", STAGES),
        "MinShaderTarget": Hex,
        "MinimumExpectedWaveLaneCount": BYTE,
        "MaximumExpectedWaveLaneCount": BYTE,
        "ShaderFlags": Flags(2, "0 (None)", "NodeProgramEntry OutputPositionPresent DepthOutput \
            SampleFrequency UsesViewID"),
        "": Union(4, &[
            (0, "PS", Record(&PIXEL_STAGES)),
            (1, "VS", Record(&VERTEX_STAGES)),
            (2, "GS", Record(&GEOMETRY_STAGES)),
            (3, "HS", Record(&HULL_STAGES)),
            (4, "DS", Record(&DOMAIN_STAGES)),
            (5, "CS", Record(&COMPUTE_STAGES)),
            (13, "MS", Record(&MESH_STAGES)),
            (14, "AS", Record(&AMPLIFICATION_STAGES)),
            (15, "Node", Record(&NODES)),
            (16, "RawShaderRef", WORD),
        ]),
    }
    NODE_IDS = "NodeIDTable" of "NodeID" {
        "Name": Text,
        "Index": WORD,
    }
    NODE_ATTRIBUTES = "NodeShaderFuncAttribTable" of "NodeShaderFuncAttrib" {
        "AttribKind": Enum(4, "None ID NumThreads ShareInputOf DispatchGrid MaxRecursionDepth \
            LocalRootArgumentsTableIndex MaxDispatchGrid Reserved_MeshNodePreview1 \
            Reserved_MeshNodePreview2"),
        "": Union(0, &[
            (1, "ID", Record(&NODE_IDS)),
            (2, "NumThreads", Numbers),
            (3, "ShareInputOf", Record(&NODE_IDS)),
            (4, "DispatchGrid", Numbers),
            (5, "MaxRecursionDepth", WORD),
            (6, "LocalRootArgumentsTableIndex", WORD),
            (7, "MaxDispatchGrid", Numbers),
        ]),
    }
    IO_ATTRIBUTES = "NodeShaderIOAttribTable" of "NodeShaderIOAttrib" {
        "AttribKind": Enum(4, "None OutputID MaxRecords MaxRecordsSharedWith RecordSizeInBytes \
            RecordDispatchGrid OutputArraySize AllowSparseNodes RecordAlignmentInBytes"),
        "": Union(0, &[
            (1, "OutputID", Record(&NODE_IDS)),
            (2, "MaxRecords", WORD),
            (3, "MaxRecordsSharedWith", WORD),
            (4, "RecordSizeInBytes", WORD),
            (5, "RecordDispatchGrid", Inline("RecordDispatchGrid", &[
                ("ByteOffset", SHORT),
                ("ComponentNumAndType", SHORT),
            ])),
            (6, "OutputArraySize", WORD),
            (7, "AllowSparseNodes", WORD),
            (8, "RecordAlignmentInBytes", WORD),
        ]),
    }
    NODE_IO = "IONodeTable" of "IONode" {
        "IOFlagsAndKind": WORD,
        "Attribs": Records(&IO_ATTRIBUTES),
    }
    NODES = "NodeShaderInfoTable" of "NodeShaderInfo" {
        "LaunchType": Enum(4, "Invalid Broadcasting Coalescing Thread Reserved_Mesh"),
        "GroupSharedBytesUsed": WORD,
        "Attribs": Records(&NODE_ATTRIBUTES),
        "Outputs": Records(&NODE_IO),
        "Inputs": Records(&NODE_IO),
    }
    ELEMENTS = "SignatureElementTable" of "SignatureElement" {
        "SemanticName": Text,
        "SemanticIndices": Numbers,
        "SemanticKind": Enum(1, "Arbitrary VertexID InstanceID Position RenderTargetArrayIndex \
            ViewPortArrayIndex ClipDistance CullDistance OutputControlPointID DomainLocation \
            PrimitiveID GSInstanceID SampleIndex IsFrontFace Coverage InnerCoverage Target Depth \
            DepthLessEqual DepthGreaterEqual StencilRef DispatchThreadID GroupID GroupIndex \
            GroupThreadID TessFactor InsideTessFactor ViewID Barycentrics ShadingRate \
            CullPrimitive StartVertexLocation StartInstanceLocation Invalid"),
        "ComponentType": Enum(1, "Invalid I1 I16 U16 I32 U32 I64 U64 F16 F32 F64 SNormF16 \
            UNormF16 SNormF32 UNormF32 SNormF64 UNormF64 PackedS8x32 PackedU8x32 I8 U8 F8_E4M3FN \
            F8_E5M2"),
        "InterpolationMode": Enum(1, "Undefined Constant Linear LinearCentroid \
            LinearNoperspective LinearNoperspectiveCentroid LinearSample \
            LinearNoperspectiveSample Invalid"),
        "StartRow": BYTE,
        "ColsAndStream": BYTE,
        "UsageAndDynIndexMasks": BYTE,
    }
    VERTEX_STAGES = "VSInfoTable" of "VSInfo" {
        "SigInputElements": SIGNATURE,
        "SigOutputElements": SIGNATURE,
        "ViewIDOutputMask": Bytes,
    }
    PIXEL_STAGES = "PSInfoTable" of "PSInfo" {
        "SigInputElements": SIGNATURE,
        "SigOutputElements": SIGNATURE,
    }
    HULL_STAGES = "HSInfoTable" of "HSInfo" {
        "SigInputElements": SIGNATURE,
        "SigOutputElements": SIGNATURE,
        "SigPatchConstOutputElements": SIGNATURE,
        "ViewIDOutputMask": Bytes,
        "ViewIDPatchConstOutputMask": Bytes,
        "InputToOutputMasks": Bytes,
        "InputToPatchConstOutputMasks": Bytes,
        "InputControlPointCount": BYTE,
        "OutputControlPointCount": BYTE,
        "TessellatorDomain": BYTE,
        "TessellatorOutputPrimitive": BYTE,
    }
    DOMAIN_STAGES = "DSInfoTable" of "DSInfo" {
        "SigInputElements": SIGNATURE,
        "SigOutputElements": SIGNATURE,
        "SigPatchConstInputElements": SIGNATURE,
        "ViewIDOutputMask": Bytes,
        "InputToOutputMasks": Bytes,
        "PatchConstInputToOutputMasks": Bytes,
        "InputControlPointCount": BYTE,
        "TessellatorDomain": BYTE,
    }
    GEOMETRY_STAGES = "GSInfoTable" of "GSInfo" {
        "SigInputElements": SIGNATURE,
        "SigOutputElements": SIGNATURE,
        "ViewIDOutputMask": Bytes,
        "InputToOutputMasks": Bytes,
        "InputPrimitive": BYTE,
        "OutputTopology": BYTE,
        "MaxVertexCount": BYTE,
        "OutputStreamMask": BYTE,
    }
    COMPUTE_STAGES = "CSInfoTable" of "CSInfo" {
        "NumThreads": Numbers,
        "GroupSharedBytesUsed": WORD,
    }
    MESH_STAGES = "MSInfoTable" of "MSInfo" {
        "SigOutputElements": SIGNATURE,
        "SigPrimOutputElements": SIGNATURE,
        "ViewIDOutputMask": Bytes,
        "ViewIDPrimOutputMask": Bytes,
        "NumThreads": Numbers,
        "GroupSharedBytesUsed": WORD,
        "GroupSharedBytesDependentOnViewID": WORD,
        "PayloadSizeInBytes": WORD,
        "MaxOutputVertices": SHORT,
        "MaxOutputPrimitives": SHORT,
        "MeshOutputTopology": BYTE,
    }
    AMPLIFICATION_STAGES = "ASInfoTable" of "ASInfo" {
        "NumThreads": Numbers,
        "GroupSharedBytesUsed": WORD,
        "PayloadSizeInBytes": WORD,
    }
    SUBOBJECTS = "SubobjectTable" of "RuntimeDataSubobjectInfo" {
        "Kind": Enum(4, "StateObjectConfig GlobalRootSignature LocalRootSignature - - - - - \
            SubobjectToExportsAssociation RaytracingShaderConfig RaytracingPipelineConfig \
            HitGroup RaytracingPipelineConfig1"),
        "Name": Text,
        "": Union(0, &[
            (0, "StateObjectConfig", Inline("StateObjectConfig_t", &[
                ("Flags", Flags(4, "0", "AllowLocalDependenciesOnExternalDefinitions \
                    AllowExternalDependenciesOnLocalDefinitions AllowStateObjectAdditions")),
            ])),
            (1, "RootSignature", Inline("RootSignature_t", &[("Data", Bytes)])),
            (2, "RootSignature", Inline("RootSignature_t", &[("Data", Bytes)])),
            (8, "SubobjectToExportsAssociation", Inline("SubobjectToExportsAssociation_t", &[
                ("Subobject", Text),
                ("Exports", Texts),
            ])),
            (9, "RaytracingShaderConfig", Inline("RaytracingShaderConfig_t", &[
                ("MaxPayloadSizeInBytes", WORD),
                ("MaxAttributeSizeInBytes", WORD),
            ])),
            (10, "RaytracingPipelineConfig", Inline("RaytracingPipelineConfig_t", &[
                ("MaxTraceRecursionDepth", WORD),
            ])),
            (11, "HitGroup", Inline("HitGroup_t", &[
                ("Type", Enum(4, "Triangle ProceduralPrimitive")),
                ("AnyHit", Text),
                ("ClosestHit", Text),
                ("Intersection", Text),
            ])),
            (12, "RaytracingPipelineConfig1", Inline("RaytracingPipelineConfig1_t", &[
                ("MaxTraceRecursionDepth", WORD),
                ("Flags", Flags(4, "0 (None)", "- - - - - - - - SkipTriangles \
                    SkipProceduralPrimitives AllowOpacityMicromaps")),
            ])),
        ]),
    }
}
