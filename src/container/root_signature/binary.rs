//! The RTS0 payload.

use alloc::vec::Vec;

use byteorder::{ByteOrder, LittleEndian};

use super::*;
use crate::wire::{Cursor, fit, put_words};
use crate::{ContainerBuilder, DigestState, Error, ErrorKind, FourCc};

const HEADER_SIZE: usize = 24;
const PARAMETER_SIZE: usize = 12;
const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
/// The parameter types of root descriptors.
const DESCRIPTORS: [(u32, ResourceClass); 3] =
    [(2, ResourceClass::CBV), (3, ResourceClass::SRV), (4, ResourceClass::UAV)];
const FIRST_UNKNOWN: u32 = 5;

impl RootSignature {
    /// Reads a payload, as found in an RTS0 part or a subobject.
    pub fn parse(data: &[u8]) -> Result<Self, Error> {
        let [version, parameter_count, parameters_at, sampler_count, samplers_at, flags] =
            Cursor::new(data).words("the root signature's header")?;
        let version = RootSignatureVersion::from_raw(version);
        check_version(version)?;
        let mut reader = Reader { data, version, budget: data.len() };

        let mut list = reader.list(parameters_at, parameter_count, 12, "the root parameters")?;
        let headers = (0..parameter_count).map(|_| list.words("a root parameter"));
        let headers: Vec<[u32; 3]> = headers.collect::<Result<_, _>>()?;
        let next_offsets = headers.iter().skip(1).map(|[.., offset]| *offset);
        let last_end = if sampler_count == 0 { data.len() as u32 } else { samplers_at };
        let parameters = headers.iter().zip(next_offsets.chain([last_end]));
        let parameters = parameters.map(|(&[kind, visibility, offset], next)| {
            let binding = reader.binding(kind, offset, next)?;
            Ok(RootParameter { visibility: Visibility::from_raw(visibility), binding })
        });
        let parameters = parameters.collect::<Result<_, Error>>()?;

        let stride = if version >= RootSignatureVersion::V1_2 { 56 } else { 52 };
        let mut list = reader.list(samplers_at, sampler_count, stride, "the static samplers")?;
        let samplers = (0..sampler_count).map(|_| reader.sampler(&mut list));
        let samplers = samplers.collect::<Result<_, _>>()?;
        Ok(Self { version, flags: RootFlags::from_bits_retain(flags), parameters, samplers })
    }

    /// Writes a payload in Direct3D's layout. This fails on flags that the version cannot store.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        check_version(self.version)?;
        let bodies_start = HEADER_SIZE + PARAMETER_SIZE * self.parameters.len();
        let mut writer = Writer { out: alloc::vec![0; bodies_start], version: self.version };
        for (index, parameter) in self.parameters.iter().enumerate() {
            let offset = writer.out.len() as u32;
            let kind = writer.binding(&parameter.binding)?;
            let header = [kind, parameter.visibility.raw(), offset];
            writer.fill(HEADER_SIZE + PARAMETER_SIZE * index, &header);
        }
        let header = [
            self.version.raw(),
            self.parameters.len() as u32,
            HEADER_SIZE as u32,
            self.samplers.len() as u32,
            writer.out.len() as u32,
            self.flags.bits(),
        ];
        writer.fill(0, &header);
        self.samplers.iter().try_for_each(|sampler| writer.sampler(sampler))?;
        fit::<u32>(writer.out.len(), "the root signature")?;
        Ok(writer.out)
    }

    /// Writes a signed container with only this root signature, as `CreateRootSignature` takes it.
    pub fn to_container(&self) -> Result<Vec<u8>, Error> {
        let mut builder = ContainerBuilder::new();
        builder.push(FourCc::RTS0, self.to_bytes()?).set_digest_state(DigestState::Signed);
        builder.to_bytes()
    }
}

fn check_version(version: RootSignatureVersion) -> Result<(), Error> {
    version.name().map(drop).ok_or_else(|| {
        let kind = if version.raw() == 0 { ErrorKind::Malformed } else { ErrorKind::Unsupported };
        Error::at(kind, 0, format_args!("{:#x} is no known root signature version", version.raw()))
    })
}

struct Reader<'a> {
    data: &'a [u8],
    version: RootSignatureVersion,
    /// Bytes that lists may still claim; many tables could otherwise share one long list.
    budget: usize,
}

impl<'a> Reader<'a> {
    fn list(&mut self, at: u32, count: u32, stride: u32, what: &str) -> Result<Cursor<'a>, Error> {
        // Some writers leave the offset of an empty list unset.
        let start = Cursor::at(self.data, if count == 0 { 0 } else { at }, what)?;
        let size = { start }.records(count, stride, what)?.len();
        self.budget = self.budget.checked_sub(size).ok_or_else(|| {
            Error::malformed(start.position(), format_args!("{what} overlap other lists"))
        })?;
        Ok(start)
    }

    /// Reads a word of flags, if this version has it.
    fn flags(&self, cursor: &mut Cursor<'_>, since: RootSignatureVersion) -> Result<u32, Error> {
        if self.version >= since { cursor.u32("flags") } else { Ok(0) }
    }

    fn descriptor_flags(&self, cursor: &mut Cursor<'_>) -> Result<DescriptorFlags, Error> {
        self.flags(cursor, RootSignatureVersion::V1_1).map(DescriptorFlags::from_bits_retain)
    }

    fn binding(&mut self, kind: u32, offset: u32, next_offset: u32) -> Result<Binding, Error> {
        let mut body = Cursor::at(self.data, offset, "a root parameter")?;
        if kind == TABLE {
            let [count, at] = body.words("a descriptor table")?;
            let stride = if self.version >= RootSignatureVersion::V1_1 { 24 } else { 20 };
            let mut list = self.list(at, count, stride, "a table's ranges")?;
            let ranges = (0..count).map(|_| self.range(&mut list));
            Ok(Binding::Table { ranges: ranges.collect::<Result<_, _>>()? })
        } else if kind == CONSTANTS {
            let [register, space, count] = body.words("root constants")?;
            Ok(Binding::Constants { register, space, count })
        } else if let Some(&(_, class)) = DESCRIPTORS.iter().find(|(known, _)| *known == kind) {
            let [register, space] = body.words("a root descriptor")?;
            let flags = self.descriptor_flags(&mut body)?;
            Ok(Binding::Descriptor { class, register, space, flags })
        } else {
            let (size, what) = (next_offset.saturating_sub(offset), "a parameter's bytes");
            let body = self.list(offset, size, 1, what)?.bytes(size, what)?;
            Ok(Binding::Unknown { kind, body: body.into() })
        }
    }

    fn range(&self, cursor: &mut Cursor<'_>) -> Result<DescriptorRange, Error> {
        let [class, count, register, space] = cursor.words("a descriptor range")?;
        let flags = self.descriptor_flags(cursor)?;
        let (class, offset) = (ResourceClass::from_raw(class), cursor.u32("a descriptor range")?);
        Ok(DescriptorRange { class, register, space, count, offset, flags })
    }

    fn sampler(&self, cursor: &mut Cursor<'_>) -> Result<StaticSampler, Error> {
        let what = "a static sampler";
        let [filter, u, v, w, bias, max_anisotropy, comparison, border] = cursor.words(what)?;
        let [min_lod, max_lod, register, space, visibility] = cursor.words(what)?;
        Ok(StaticSampler {
            register,
            space,
            visibility: Visibility::from_raw(visibility),
            filter: Filter::from_raw(filter),
            address: [u, v, w].map(AddressMode::from_raw),
            mip_lod_bias: f32::from_bits(bias),
            max_anisotropy,
            comparison: Comparison::from_raw(comparison),
            border_color: BorderColor::from_raw(border),
            min_lod: f32::from_bits(min_lod),
            max_lod: f32::from_bits(max_lod),
            flags: SamplerFlags::from_bits_retain(self.flags(cursor, RootSignatureVersion::V1_2)?),
        })
    }
}

struct Writer {
    out: Vec<u8>,
    version: RootSignatureVersion,
}

impl Writer {
    fn fill(&mut self, offset: usize, words: &[u32]) {
        LittleEndian::write_u32_into(words, &mut self.out[offset..][..4 * words.len()]);
    }

    fn flags(&mut self, bits: u32, since: RootSignatureVersion) -> Result<(), Error> {
        if self.version >= since {
            put_words(&mut self.out, &[bits]);
        } else if bits != 0 {
            let cause = format_args!("flags {bits:#x} need root signature version {since}");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        Ok(())
    }

    /// Writes a parameter's body and returns its type.
    fn binding(&mut self, binding: &Binding) -> Result<u32, Error> {
        match *binding {
            Binding::Table { ref ranges } => {
                let ranges_at = self.out.len() + 8;
                put_words(&mut self.out, &[ranges.len() as u32, ranges_at as u32]);
                for &DescriptorRange { class, register, space, count, offset, flags } in ranges {
                    put_words(&mut self.out, &[class.raw(), count, register, space]);
                    self.flags(flags.bits(), RootSignatureVersion::V1_1)?;
                    put_words(&mut self.out, &[offset]);
                }
                Ok(TABLE)
            }
            Binding::Constants { register, space, count } => {
                put_words(&mut self.out, &[register, space, count]);
                Ok(CONSTANTS)
            }
            Binding::Descriptor { class, register, space, flags } => {
                put_words(&mut self.out, &[register, space]);
                self.flags(flags.bits(), RootSignatureVersion::V1_1)?;
                let known = DESCRIPTORS.iter().find(|(_, known)| *known == class);
                known.map(|&(kind, _)| kind).ok_or_else(|| {
                    let cause = format_args!("a root descriptor cannot have the class {class}");
                    Error::new(ErrorKind::Malformed, cause)
                })
            }
            Binding::Unknown { kind: kind @ FIRST_UNKNOWN.., ref body } => {
                self.out.extend_from_slice(body);
                Ok(kind)
            }
            Binding::Unknown { kind, .. } => {
                let cause = format_args!("parameter type {kind} is not an unknown one");
                Err(Error::new(ErrorKind::Malformed, cause))
            }
        }
    }

    fn sampler(&mut self, sampler: &StaticSampler) -> Result<(), Error> {
        let [u, v, w] = sampler.address.map(AddressMode::raw);
        let words = [
            sampler.filter.raw(),
            u,
            v,
            w,
            sampler.mip_lod_bias.to_bits(),
            sampler.max_anisotropy,
            sampler.comparison.raw(),
            sampler.border_color.raw(),
            sampler.min_lod.to_bits(),
            sampler.max_lod.to_bits(),
            sampler.register,
            sampler.space,
            sampler.visibility.raw(),
        ];
        put_words(&mut self.out, &words);
        self.flags(sampler.flags.bits(), RootSignatureVersion::V1_2)
    }
}
