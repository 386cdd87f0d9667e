use dxil_base::Limits;
use dxil_container::{
    CompilerVersion, DebugName, Features, FourCc, Part, PdbInfo, Program, RootSignature,
    ShaderHash, Signature, SignatureFormat, SourceInfo,
};
use dxil_psv::{PipelineState, Psv};
use dxil_rdat::{Rdat, RuntimeData};

use super::{PartError, PdbTables};

/// The sizes of the STAT part of shader models 4 and 5, which holds counters and no module.
const LEGACY_STAT_SIZES: [usize; 3] = [112, 116, 148];

/// Any part, in its typed form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PartValue<'a> {
    /// DXIL, ILDB or STAT, with its bitcode unread.
    Program(Program<'a>),
    /// SFI0.
    Features(Features),
    /// HASH.
    Hash(ShaderHash),
    /// ISG1, OSG1, PSG1 or a legacy signature.
    Signature(Signature<'a>),
    /// PSV0.
    PipelineState(Box<PipelineState>),
    /// RDAT.
    RuntimeData(RuntimeData),
    /// RTS0.
    RootSignature(RootSignature),
    /// ILDN.
    DebugName(DebugName<'a>),
    /// VERS.
    CompilerVersion(CompilerVersion<'a>),
    /// SRCI.
    SourceInfo(SourceInfo),
    /// PDBI, whose tables are sound.
    PdbInfo(PdbInfo),
    /// PRIV, or a legacy or unknown part.
    Opaque(&'a [u8]),
}

impl<'a> PartValue<'a> {
    /// Decodes a part according to its code.
    pub fn decode(part: Part<'a>, limits: Limits) -> Result<Self, PartError> {
        let data = part.data();
        Ok(match part.code() {
            FourCc::STAT
                if !Program::is_program(data) && LEGACY_STAT_SIZES.contains(&data.len()) =>
            {
                Self::Opaque(data)
            }
            FourCc::DXIL | FourCc::ILDB | FourCc::STAT => Self::Program(part.program()?),
            FourCc::SFI0 => Self::Features(part.decode(Features::parse)?),
            FourCc::HASH => Self::Hash(part.decode(ShaderHash::parse)?),
            FourCc::RTS0 => Self::RootSignature(part.decode(RootSignature::parse)?),
            FourCc::ILDN => Self::DebugName(part.decode(DebugName::parse)?),
            FourCc::VERS => Self::CompilerVersion(part.decode(CompilerVersion::parse)?),
            FourCc::SRCI => {
                Self::SourceInfo(part.decode(|data| SourceInfo::parse_with_limits(data, limits))?)
            }
            FourCc::PDBI => {
                let info = part.decode(|data| PdbInfo::parse_with_limits(data, limits))?;
                PdbTables::parse(&info.tables)?;
                Self::PdbInfo(info)
            }
            FourCc::PSV0 => {
                let state = Psv::parse(data).and_then(|psv| psv.decode());
                Self::PipelineState(state.map_err(|e| PartError::in_payload(part, e))?.into())
            }
            FourCc::RDAT => {
                let runtime = Rdat::parse(data).and_then(|rdat| rdat.decode());
                Self::RuntimeData(runtime.map_err(|error| PartError::in_payload(part, error))?)
            }
            code => match SignatureFormat::of(code) {
                Some(format) => {
                    Self::Signature(part.decode(|data| Signature::parse(data, format))?)
                }
                None => Self::Opaque(data),
            },
        })
    }

    /// Writes a payload.
    pub fn to_bytes(&self) -> Result<Vec<u8>, PartError> {
        Ok(match self {
            Self::Program(program) => program.to_bytes()?,
            Self::Features(features) => features.to_bytes(),
            Self::Hash(hash) => hash.to_bytes(),
            Self::Signature(signature) => signature.to_bytes()?,
            Self::PipelineState(state) => state.to_bytes().map_err(PartError::new)?,
            Self::RuntimeData(runtime) => runtime.to_bytes().map_err(PartError::new)?,
            Self::RootSignature(signature) => signature.to_bytes()?,
            Self::DebugName(name) => name.to_bytes()?,
            Self::CompilerVersion(version) => version.to_bytes()?,
            Self::SourceInfo(info) => info.to_bytes()?,
            Self::PdbInfo(info) => info.to_bytes()?,
            Self::Opaque(data) => data.to_vec(),
        })
    }
}
