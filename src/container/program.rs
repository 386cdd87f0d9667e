use alloc::vec::Vec;

use dxil_base::{ShaderKind, ShaderModel, Version};
use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::wire::{Cursor, fit, pad};
use crate::{Error, ErrorKind};

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct WireHeader {
    model: u8,
    reserved: u8,
    kind: U16,
    size_in_words: U32,
    magic: [u8; 4],
    dxil_version: U32,
    /// Counts from `magic`.
    bitcode_offset: U32,
    bitcode_size: U32,
}

const MAGIC: [u8; 4] = *b"DXIL";
const MAGIC_OFFSET: usize = 8;
const HEADER_SIZE: usize = size_of::<WireHeader>();

/// What the header of a DXIL, ILDB or STAT part says about its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ProgramHeader {
    /// The stage, or [`ShaderKind::LIBRARY`].
    pub kind: ShaderKind,
    /// The shader model.
    pub shader_model: ShaderModel,
    /// The version of DXIL.
    pub dxil_version: Version,
}

impl ProgramHeader {
    /// A header with the DXIL version that goes with `shader_model`.
    pub const fn new(kind: ShaderKind, shader_model: ShaderModel) -> Self {
        Self { kind, shader_model, dxil_version: shader_model.dxil_version() }
    }
}

/// The payload of a DXIL, ILDB or STAT part: a header and LLVM bitcode.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// The stage and versions.
    pub header: ProgramHeader,
    bitcode: &'a [u8],
    bitcode_offset: usize,
    reserved: u8,
    /// Bytes between the header and the bitcode.
    gap: &'a [u8],
    /// How a parsed payload ends, which holds only while the bitcode keeps its size.
    ending: Option<Ending<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Ending<'a> {
    size_in_words: u32,
    padding: &'a [u8],
}

impl<'a> Program<'a> {
    /// A program laid out as DXC does it.
    pub const fn new(header: ProgramHeader, bitcode: &'a [u8]) -> Self {
        Self { header, bitcode, bitcode_offset: HEADER_SIZE, reserved: 0, gap: &[], ending: None }
    }

    /// Whether `data` starts like a program. The STAT part of a legacy shader does not.
    pub fn is_program(data: &[u8]) -> bool {
        data.get(MAGIC_OFFSET..).is_some_and(|rest| rest.starts_with(&MAGIC))
    }

    /// Reads a payload. The bitcode is not examined.
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        Self::parse_at(data, 0)
    }

    pub(crate) fn parse_at(data: &'a [u8], base: usize) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let wire: &WireHeader = cursor.read("the program header")?;
        if wire.magic != MAGIC {
            return Err(Error::malformed(MAGIC_OFFSET, "the program header lacks its `DXIL` mark"));
        }
        let size_in_words = wire.size_in_words.get();
        if size_in_words as usize > data.len() / 4 {
            let found = data.len();
            let cause =
                format_args!("the program declares {size_in_words} words, but has {found} bytes");
            return Err(Error::at(ErrorKind::Truncated, 4, cause));
        }
        let gap = wire.bitcode_offset.get().checked_sub((HEADER_SIZE - MAGIC_OFFSET) as u32);
        let gap = gap.ok_or_else(|| Error::malformed(16, "the bitcode overlaps the header"))?;
        let gap = cursor.bytes(gap, "the space before the bitcode")?;
        let bitcode_offset = base + cursor.position();
        let bitcode = cursor.bytes(wire.bitcode_size.get(), "the bitcode")?;

        let dxil_version = wire.dxil_version.get();
        let header = ProgramHeader {
            kind: ShaderKind::from_raw(wire.kind.get().into()),
            shader_model: ShaderModel::new((wire.model >> 4).into(), (wire.model & 0xf).into()),
            dxil_version: Version::new(dxil_version >> 8, dxil_version & 0xff),
        };
        let ending = Some(Ending { size_in_words, padding: cursor.rest() });
        Ok(Self { header, bitcode, bitcode_offset, reserved: wire.reserved, gap, ending })
    }

    /// The module's bitcode.
    pub const fn bitcode(&self) -> &'a [u8] {
        self.bitcode
    }

    /// Where the bitcode starts: in the container if the program came from one, else in the payload.
    pub const fn bitcode_offset(&self) -> usize {
        self.bitcode_offset
    }

    /// This program with other bitcode.
    pub fn with_bitcode(self, bitcode: &'a [u8]) -> Self {
        let ending = self.ending.filter(|_| bitcode.len() == self.bitcode.len());
        Self { bitcode, ending, ..self }
    }

    /// Writes a payload. This fails if a version or size does not fit its field.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let ProgramHeader { kind, shader_model: model, dxil_version: dxil } = self.header;
        if model.major() > 15 || model.minor() > 15 || dxil.major() >> 24 != 0 || dxil.minor() > 255
        {
            let cause = format_args!("no program header can hold model {model} with DXIL {dxil}");
            return Err(Error::new(ErrorKind::TooLarge, cause));
        }
        let size = HEADER_SIZE + self.gap.len() + self.bitcode.len();
        let words = fit::<u32>(size, "the program")?.div_ceil(4);
        let wire = WireHeader {
            model: (model.major() << 4 | model.minor()) as u8,
            reserved: self.reserved,
            kind: fit::<u16>(kind.raw() as usize, "the shader kind")?.into(),
            size_in_words: self.ending.map_or(words, |ending| ending.size_in_words).into(),
            magic: MAGIC,
            dxil_version: (dxil.major() << 8 | dxil.minor()).into(),
            bitcode_offset: ((HEADER_SIZE - MAGIC_OFFSET + self.gap.len()) as u32).into(),
            bitcode_size: (self.bitcode.len() as u32).into(),
        };
        let padding = self.ending.map_or(&[][..], |ending| ending.padding);
        let mut out = [wire.as_bytes(), self.gap, self.bitcode, padding].concat();
        if self.ending.is_none() {
            pad(&mut out);
        }
        Ok(out)
    }
}
