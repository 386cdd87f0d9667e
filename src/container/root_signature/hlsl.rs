//! Root signatures in HLSL's syntax, with arguments that have their default left out.

use core::fmt::{self, Display, Formatter, Write};

use bitflags::Flags;

use super::*;

impl Display for RootSignature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let flags = fmt::from_fn(|f| write!(f, "RootFlags({})", flag_names(self.flags)));
        let is_empty = self.parameters.is_empty() && self.samplers.is_empty();
        let flags = (is_empty || !self.flags.is_empty()).then_some(&flags as &dyn Display);
        let parameters = self.parameters.iter().map(|parameter| parameter as &dyn Display);
        let samplers = self.samplers.iter().map(|sampler| sampler as &dyn Display);
        let separator = if f.alternate() { ",\n" } else { ", " };
        for (index, item) in flags.into_iter().chain(parameters).chain(samplers).enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { separator })?;
        }
        Ok(())
    }
}

impl Display for RootParameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut call = match self.binding {
            Binding::Table { ref ranges } => {
                let mut call = Call::open(f, "DescriptorTable")?;
                ranges.iter().try_for_each(|range| call.argument(range))?;
                call
            }
            Binding::Constants { register, space, count } => {
                let mut call = Call::open(f, "RootConstants")?;
                call.argument(format_args!("num32BitConstants={count}, b{register}"))?;
                call.number("space", space, 0)?;
                call
            }
            Binding::Descriptor { class, register, space, flags } => {
                let mut call = Call::register(f, class, register)?;
                call.number("space", space, 0)?;
                call.flags(flags)?;
                call
            }
            Binding::Unknown { kind, .. } => Call::open(f, format_args!("Parameter{kind}"))?,
        };
        call.visibility(self.visibility)?;
        call.close()
    }
}

impl Display for DescriptorRange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut call = Call::register(f, self.class, self.register)?;
        match self.count {
            Self::UNBOUNDED => call.argument("numDescriptors=unbounded")?,
            count => call.number("numDescriptors", count, 1)?,
        }
        call.number("space", self.space, 0)?;
        call.number("offset", self.offset, Self::APPEND)?;
        call.flags(self.flags)?;
        call.close()
    }
}

impl Display for StaticSampler {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let default = Self::new(0, 0);
        let mut call = Call::open(f, "StaticSampler")?;
        call.argument(format_args!("s{}", self.register))?;
        call.keyword("filter", "FILTER_", self.filter, default.filter)?;
        for (key, mode) in ["addressU", "addressV", "addressW"].into_iter().zip(self.address) {
            call.keyword(key, "TEXTURE_ADDRESS_", mode, AddressMode::WRAP)?;
        }
        call.float("mipLODBias", self.mip_lod_bias, default.mip_lod_bias)?;
        call.number("maxAnisotropy", self.max_anisotropy, default.max_anisotropy)?;
        call.keyword("comparisonFunc", "COMPARISON_", self.comparison, default.comparison)?;
        let border = self.border_color;
        call.keyword("borderColor", "STATIC_BORDER_COLOR_", border, default.border_color)?;
        call.float("minLOD", self.min_lod, default.min_lod)?;
        call.float("maxLOD", self.max_lod, default.max_lod)?;
        call.number("space", self.space, 0)?;
        call.visibility(self.visibility)?;
        call.flags(self.flags)?;
        call.close()
    }
}

/// Writes `Name(argument, key=value)`.
struct Call<'a, 'f> {
    f: &'a mut Formatter<'f>,
    separator: &'static str,
}

impl<'a, 'f> Call<'a, 'f> {
    fn open(f: &'a mut Formatter<'f>, name: impl Display) -> Result<Self, fmt::Error> {
        write!(f, "{name}(")?;
        Ok(Self { f, separator: "" })
    }

    fn register(
        f: &'a mut Formatter<'f>,
        class: ResourceClass,
        register: u32,
    ) -> Result<Self, fmt::Error> {
        let (mut call, letter) = match class {
            ResourceClass::SRV => (Self::open(f, "SRV")?, "t"),
            ResourceClass::UAV => (Self::open(f, "UAV")?, "u"),
            ResourceClass::CBV => (Self::open(f, "CBV")?, "b"),
            ResourceClass::SAMPLER => (Self::open(f, "Sampler")?, "s"),
            _ => (Self::open(f, format_args!("Range{}", class.raw()))?, ""),
        };
        call.argument(format_args!("{letter}{register}"))?;
        Ok(call)
    }

    fn argument(&mut self, argument: impl Display) -> fmt::Result {
        write!(self.f, "{}{argument}", core::mem::replace(&mut self.separator, ", "))
    }

    fn number(&mut self, key: &str, value: u32, default: u32) -> fmt::Result {
        if value == default { Ok(()) } else { self.argument(format_args!("{key}={value}")) }
    }

    fn float(&mut self, key: &str, value: f32, default: f32) -> fmt::Result {
        match value {
            _ if value.to_bits() == default.to_bits() => Ok(()),
            // The shortest digits for the largest float round up, past what DXC accepts.
            _ if value.abs() == f32::MAX => {
                self.argument(format_args!("{key}={:?}", f64::from(value)))
            }
            _ => self.argument(format_args!("{key}={value:?}")),
        }
    }

    fn keyword<T>(&mut self, key: &str, prefix: &str, value: T, default: T) -> fmt::Result
    where
        T: Display + PartialEq,
    {
        if value == default {
            return Ok(());
        }
        let name = alloc::format!("{value}").to_ascii_uppercase();
        let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "" } else { prefix };
        self.argument(format_args!("{key}={prefix}{name}"))
    }

    fn visibility(&mut self, visibility: Visibility) -> fmt::Result {
        self.keyword("visibility", "SHADER_VISIBILITY_", visibility, Visibility::ALL)
    }

    fn flags(&mut self, flags: impl Flags<Bits = u32>) -> fmt::Result {
        if flags.is_empty() {
            return Ok(());
        }
        self.argument(format_args!("flags={}", flag_names(flags)))
    }

    fn close(self) -> fmt::Result {
        self.f.write_char(')')
    }
}

fn flag_names(flags: impl Flags<Bits = u32>) -> impl Display {
    fmt::from_fn(move |f| match flags.bits() {
        0 => f.write_char('0'),
        _ => bitflags::parser::to_writer(&flags, f),
    })
}
