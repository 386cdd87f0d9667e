use alloc::vec::Vec;

use dxil_base::*;
use dxil_ir::{Constant, FunctionId, Metadata, Type, TypeId, Value};

use super::{Md, Operand, Reader, Writer};
use crate::error::Result;
use crate::{
    MatrixOrientation, NodeIoFlags, ParameterQualifier, SamplerFeedback, SamplerKind, Text,
};

/// Like DXC, these take an integer of any width and keep its low bits.
macro_rules! integers {
    ($($rust:ty = $make:ident),*) => {$(
        impl Operand for $rust {
            #[inline]
            fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
                reader.int(md).map(|raw| raw as Self)
            }

            fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
                let value = writer.module.$make(*self as _);
                writer.value(value)
            }
        }
    )*};
}
integers!(u8 = i8, i8 = i8, u32 = i32, i32 = i32, u64 = i64, i64 = i64);

macro_rules! enumerations {
    ($($name:ident),*) => {$(
        impl Operand for $name {
            #[inline]
            fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
                u32::read(reader, md).map(Self::from_raw)
            }

            fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
                self.raw().write(writer)
            }
        }
    )*};
}
enumerations! {
    ShaderKind, ComponentType, InterpolationMode, ResourceClass, ResourceKind, TessellatorDomain,
    TessellatorPartitioning, TessellatorOutput, InputPrimitive, PrimitiveTopology, MeshTopology,
    NodeLaunchType, SubobjectKind, HitGroupType, MatrixOrientation, ParameterQualifier,
    SamplerFeedback, SamplerKind
}

/// A number that is stored as an `i8`, though its type is wider.
pub(crate) struct Byte(pub(crate) u32);

impl Operand for Byte {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        u8::read(reader, md).map(|byte| Self(byte.into()))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let message = format_args!("{} does not fit in a byte", self.0);
        let byte = u8::try_from(self.0);
        byte.map_err(|_| crate::Error::new(crate::ErrorKind::Value, message))?.write(writer)
    }
}

impl Operand for NodeIoFlags {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        u32::read(reader, md).map(Self::from_bits_retain)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        self.bits().write(writer)
    }
}

impl Operand for bool {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        reader.int(md).map(|raw| raw != 0)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let value = writer.module.i1(*self);
        writer.value(value)
    }
}

impl Operand for f32 {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let module = reader.module;
        let float = reader.value(md).filter(|&value| module.type_of(value) == TypeId::FLOAT);
        match float.and_then(|value| module.as_constant(value)) {
            Some(Constant::Float(bits)) => Ok(Self::from_bits(bits as u32)),
            _ => Err(reader.expected("a float", md)),
        }
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let value = writer.module.f32(*self);
        writer.value(value)
    }
}

impl Operand for Text {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        match md.map(|id| reader.module.metadata(id)) {
            Some(Metadata::String(text)) => reader.spend(text.len()).map(|()| text.into()),
            _ => Err(reader.expected("a string", md)),
        }
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        Ok(Some(writer.module.add_metadata(Metadata::String(self))?))
    }
}

impl Operand for Value {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let constant = reader.value(md).filter(|value| value.is_constant());
        constant.ok_or_else(|| reader.expected("a constant", md))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        writer.value(*self)
    }
}

impl Operand for FunctionId {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let function = reader.value(md).and_then(Value::as_function);
        function.ok_or_else(|| reader.expected("a function", md))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        writer.value((*self).into())
    }
}

/// A type is stored as an `undef` of it.
impl Operand for TypeId {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        Value::read(reader, md).map(|value| reader.module.type_of(value))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let value = writer.module.undef(*self)?;
        writer.value(value)
    }
}

/// Reading needs a value, since it is the absent tag that stands for `None`.
impl<T: Operand> Operand for Option<T> {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        T::read(reader, md).map(Some)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        self.as_ref().map_or(Ok(None), |value| value.write(writer))
    }
}

/// A value whose default is stored as null.
pub(crate) struct OrNull<T>(pub(crate) T);

impl<T: Operand + Default + PartialEq> Operand for OrNull<T> {
    #[inline]
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        if md.is_some() { T::read(reader, md).map(Self) } else { Ok(Self(T::default())) }
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        if self.0 == T::default() { Ok(None) } else { self.0.write(writer) }
    }
}

impl<T: Operand> Operand for Vec<T> {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let operands = reader.tuple(md)?;
        reader.each(md, operands.iter().copied(), T::read)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        writer.list(self)
    }
}

impl<const N: usize> Operand for [u32; N] {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let mut numbers = [0; N];
        for (number, operand) in numbers.iter_mut().zip(reader.at_least::<N>(md, true)?) {
            *number = u32::read(reader, operand).map_err(|error| error.at(md))?;
        }
        Ok(numbers)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        writer.list(self)
    }
}

/// A tuple of numbers whose length is the validator's to judge. Missing ones read as zero.
pub(crate) struct Loose<const N: usize>(pub(crate) [u32; N]);

impl<const N: usize> Operand for Loose<N> {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let (operands, mut numbers) = (reader.tuple(md)?, [0; N]);
        if operands.len() != N {
            reader.tolerate_count(md, N, operands.len(), true);
        }
        for (number, &operand) in numbers.iter_mut().zip(operands) {
            *number = u32::read(reader, operand).map_err(|error| error.at(md))?;
        }
        Ok(Self(numbers))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        self.0.write(writer)
    }
}

/// A tuple around one constant array.
pub(crate) struct Array<T>(pub(crate) Vec<T>);

macro_rules! arrays {
    ($($rust:ty = $element:ident, $what:literal;)*) => {$(
        impl Operand for Array<$rust> {
            fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
                let ([operand], module) = (reader.exactly(md)?, reader.module);
                let array = reader.value(operand).map(|value| {
                    (module.ty(module.type_of(value)), module.as_constant(value))
                });
                let misfit = |reader: &Reader<'_>| reader.expected($what, operand).at(md);
                let Some((Type::Array { element: TypeId::$element, len }, constant)) = array else {
                    return Err(misfit(reader));
                };
                let len = usize::try_from(len).unwrap_or(usize::MAX);
                reader.spend(len.saturating_mul(size_of::<$rust>()))?;
                Ok(Self(match constant {
                    Some(Constant::Data(words)) => words.iter().map(|&raw| raw as _).collect(),
                    Some(Constant::Null) => alloc::vec![0; len],
                    _ => return Err(misfit(reader)),
                }))
            }

            fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
                let words: Vec<u64> = self.0.iter().map(|&item| item.into()).collect();
                let ty = Type::Array { element: TypeId::$element, len: words.len() as u64 };
                let ty = writer.module.add_type(ty)?;
                let array = writer.module.add_constant(ty, Constant::Data(&words))?;
                writer.list(&[array])
            }
        }
    )*};
}
arrays! {
    u8 = I8, "an array of bytes";
    u32 = I32, "an array of 32-bit words";
}

/// Maps a struct to a tuple of its fields. `at_least` names a way to tolerate further operands.
macro_rules! record {
    ($name:ident { $($field:ident),* } $(at_least(harmless: $harmless:literal))?) => {
        const _: () = {
            use $crate::codec::{Md, Operand, Reader, Writer};

            impl Operand for $name {
                fn read(reader: &mut Reader<'_>, md: Md) -> $crate::error::Result<Self> {
                    let [$($field),*] = $crate::codec::record!(@take reader, md $(, $harmless)?)?;
                    Ok(Self { $($field: reader.field(md, stringify!($field), $field)?),* })
                }

                fn write(&self, writer: &mut Writer<'_>) -> $crate::error::Result<Md> {
                    let operands = [$(self.$field.write(writer)?),*];
                    writer.tuple(&operands)
                }
            }
        };
    };
    (@take $reader:ident, $md:ident) => { $reader.exactly($md) };
    (@take $reader:ident, $md:ident, $harmless:literal) => { $reader.at_least($md, $harmless) };
}
pub(crate) use record;
