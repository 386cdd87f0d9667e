//! Opens a shader, whatever it comes in.

use std::borrow::Cow;

use dxil_base::Limits;
use dxil_container::{Container, FourCc, Part, Pdb, Program};
use dxil_ir::Module;
use dxil_metadata::DxilMetadata;
use dxil_rdat::{Rdat, Subobject};

use crate::{Error, derive};

/// A module with its `dx.*` metadata decoded.
#[derive(Clone, Debug)]
pub struct DxilModule {
    /// The module.
    pub module: Module,
    /// Its metadata. Changes reach the module through [`DxilMetadata::encode`].
    pub metadata: DxilMetadata,
}

impl DxilModule {
    /// Decodes a module's metadata.
    pub fn new(module: Module) -> Result<Self, Error> {
        Ok(Self { metadata: DxilMetadata::decode(&module)?, module })
    }

    /// `offset` is where the bitcode starts in the input, for errors.
    pub(crate) fn read(bitcode: &[u8], offset: usize, limits: Limits) -> Result<Self, Error> {
        let mut module = Module::new();
        let read = dxil_bitcode::Reader::with_limits(limits).read_into(bitcode, &mut module);
        read.map_err(|error| error.offset_by(offset))?;
        Self::new(module)
    }

    pub(crate) fn of_part(part: Part<'_>, limits: Limits) -> Result<Self, Error> {
        let program = part.program()?;
        let offset = program.bitcode_offset();
        Self::read(program.bitcode(), offset, limits).map_err(|error| error.in_part(part.code()))
    }
}

/// A shader that was read from a container, a PDB or bare bitcode.
///
/// Opening it reads one module: that of the DXIL part or, in a PDB, of ILDB or else STAT. The
/// others are read when they are asked for.
#[derive(Clone, Debug)]
pub struct Shader<'a> {
    container: Option<Cow<'a, [u8]>>,
    main: DxilModule,
    limits: Limits,
}

impl<'a> Shader<'a> {
    /// Recognises the input by its content and reads it.
    pub fn open(input: &'a [u8]) -> Result<Self, Error> {
        Self::open_with_limits(input, Limits::DEFAULT)
    }

    /// The same, with other limits.
    pub fn open_with_limits(input: &'a [u8], limits: Limits) -> Result<Self, Error> {
        check_size(input, limits)?;
        let bytes = if input.starts_with(b"DXBC") {
            Cow::Borrowed(input)
        } else if input.starts_with(b"Microsoft C/C++ MSF") {
            Cow::Owned(Pdb::parse(input)?.container()?.bytes().to_vec())
        } else {
            let (bitcode, offset) = bare_bitcode(input)?;
            return Ok(Self {
                container: None,
                main: DxilModule::read(bitcode, offset, limits)?,
                limits,
            });
        };
        let container = Container::parse(&bytes)?;
        let side_module =
            || module_part(&container, FourCc::ILDB).or(module_part(&container, FourCc::STAT));
        let part = container.part(FourCc::DXIL).or_else(side_module).ok_or(Error::NoModule)?;
        let main = DxilModule::of_part(part, limits)?;
        Ok(Self { container: Some(bytes), main, limits })
    }

    /// The container, unless the input was bare bitcode. A PDB gives the one inside it.
    pub fn container(&self) -> Option<Container<'_>> {
        Container::parse(self.container.as_deref()?).ok()
    }

    /// The module.
    pub fn module(&self) -> &Module {
        &self.main.module
    }

    /// The module's metadata.
    pub fn metadata(&self) -> &DxilMetadata {
        &self.main.metadata
    }

    /// The module and its metadata, for editing.
    pub fn into_module(self) -> DxilModule {
        self.main
    }

    /// Reads the module of STAT, which has the names and layouts that the DXIL part lost.
    pub fn reflection(&self) -> Result<Option<DxilModule>, Error> {
        self.side_module(FourCc::STAT)
    }

    /// Reads the module of ILDB, which has debug info.
    pub fn debug(&self) -> Result<Option<DxilModule>, Error> {
        self.side_module(FourCc::ILDB)
    }

    /// A library's subobjects: from the module if it still has them, and otherwise from RDAT.
    pub fn subobjects(&self) -> Result<Vec<Subobject>, Error> {
        find_subobjects(self.metadata(), self.container().as_ref())
    }

    fn side_module(&self, code: FourCc) -> Result<Option<DxilModule>, Error> {
        let part = self.container().and_then(|container| container.part(code));
        part.map(|part| DxilModule::of_part(part, self.limits)).transpose()
    }
}

pub(crate) fn check_size(input: &[u8], limits: Limits) -> Result<(), Error> {
    let (size, limit) = (input.len(), limits.input_bytes);
    if size > limit { Err(Error::TooLarge { size, limit }) } else { Ok(()) }
}

/// A part that holds a module. The STAT of a legacy shader does not.
pub(crate) fn module_part<'a>(container: &Container<'a>, code: FourCc) -> Option<Part<'a>> {
    container.part(code).filter(|part| Program::is_program(part.data()))
}

fn bare_bitcode(input: &[u8]) -> Result<(&[u8], usize), Error> {
    const WRAPPER: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();
    if input.starts_with(b"BC\xc0\xde") || input.starts_with(&WRAPPER) {
        Ok((input, 0))
    } else if Program::is_program(input) {
        let program = Program::parse(input)?;
        Ok((program.bitcode(), program.bitcode_offset()))
    } else {
        Err(Error::Unrecognized)
    }
}

pub(crate) fn find_subobjects(
    metadata: &DxilMetadata,
    container: Option<&Container<'_>>,
) -> Result<Vec<Subobject>, Error> {
    match container.and_then(|container| container.part(FourCc::RDAT)) {
        Some(part) if metadata.is_library() && metadata.subobjects.is_empty() => {
            Ok(Rdat::parse(part.data())?.subobjects()?.collect::<Result<_, _>>()?)
        }
        _ => Ok(derive::subobjects(metadata)),
    }
}
