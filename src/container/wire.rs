//! Checked reading, and plain writing, of little-endian fields.

use alloc::vec::Vec;

use byteorder::{ByteOrder, LittleEndian};
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

use crate::{Error, ErrorKind};

/// A position in a buffer. Each read says what it is after, for the error's sake.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, position: 0 }
    }

    /// Starts at an offset that the input gave.
    pub(crate) fn at(bytes: &'a [u8], offset: u32, what: &str) -> Result<Self, Error> {
        let position = offset as usize;
        let rest = bytes.get(position..).ok_or_else(|| {
            let cause = format_args!("the offset of {what}, {offset:#x}, is past the end");
            Error::at(ErrorKind::Truncated, bytes.len(), cause)
        })?;
        Ok(Self { rest, position })
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn bytes(&mut self, size: u32, what: &str) -> Result<&'a [u8], Error> {
        self.records(size, 1, what)
    }

    /// Takes `count` records of `stride` bytes, so that no count outgrows the input.
    pub(crate) fn records(
        &mut self,
        count: u32,
        stride: u32,
        what: &str,
    ) -> Result<&'a [u8], Error> {
        let size = u64::from(count) * u64::from(stride);
        let split = usize::try_from(size).ok().and_then(|size| self.rest.split_at_checked(size));
        let (taken, rest) = split.ok_or_else(|| self.truncated(size, what))?;
        *self = Self { rest, position: self.position + taken.len() };
        Ok(taken)
    }

    pub(crate) fn read<T>(&mut self, what: &str) -> Result<&'a T, Error>
    where
        T: FromBytes + KnownLayout + Immutable + Unaligned,
    {
        let size = size_of::<T>();
        let (value, rest) =
            T::ref_from_prefix(self.rest).map_err(|_| self.truncated(size as u64, what))?;
        *self = Self { rest, position: self.position + size };
        Ok(value)
    }

    pub(crate) fn words<const N: usize>(&mut self, what: &str) -> Result<[u32; N], Error> {
        let mut words = [0; N];
        LittleEndian::read_u32_into(self.records(N as u32, 4, what)?, &mut words);
        Ok(words)
    }

    pub(crate) fn u32(&mut self, what: &str) -> Result<u32, Error> {
        self.words(what).map(|[word]| word)
    }

    /// Takes `size` bytes as a cursor of their own, whose positions go on from this one's.
    pub(crate) fn nested(&mut self, size: u32, what: &str) -> Result<Self, Error> {
        let position = self.position;
        Ok(Self { rest: self.bytes(size, what)?, position })
    }

    /// Takes text up to a NUL, and the NUL.
    pub(crate) fn c_string(&mut self, what: &str) -> Result<&'a [u8], Error> {
        let Some(length) = self.rest.iter().position(|&byte| byte == 0) else {
            return Err(Error::malformed(self.position, format_args!("{what} does not end")));
        };
        let text = &self.rest[..length];
        *self = Self { rest: &self.rest[length + 1..], position: self.position + length + 1 };
        Ok(text)
    }

    /// Refuses bytes that are left over.
    pub(crate) fn finish(self, what: &str) -> Result<(), Error> {
        match self.rest.len() {
            0 => Ok(()),
            spare => Err(Error::malformed(
                self.position,
                format_args!("{spare} unexpected bytes follow {what}"),
            )),
        }
    }

    #[cold]
    fn truncated(&self, size: u64, what: &str) -> Error {
        let left = self.rest.len();
        let cause = format_args!("{size} bytes are needed for {what}, but only {left} remain");
        Error::at(ErrorKind::Truncated, self.position, cause)
    }
}

pub(crate) fn put_words(out: &mut Vec<u8>, words: &[u32]) {
    out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

/// Writes text and a NUL, refusing text that the NUL would not end.
pub(crate) fn put_c_string(out: &mut Vec<u8>, text: &str, what: &str) -> Result<(), Error> {
    if text.contains('\0') {
        return Err(Error::new(ErrorKind::Malformed, format_args!("{what} contains a NUL")));
    }
    out.extend_from_slice(text.as_bytes());
    out.push(0);
    Ok(())
}

/// Adds zeros up to a multiple of four bytes.
pub(crate) fn pad(out: &mut Vec<u8>) {
    out.resize(out.len().next_multiple_of(4), 0);
}

/// Narrows a size to the width of its field.
pub(crate) fn fit<T: TryFrom<usize>>(size: usize, what: &str) -> Result<T, Error> {
    T::try_from(size).map_err(|_| {
        Error::new(ErrorKind::TooLarge, format_args!("{what} is too large to store ({size})"))
    })
}

/// Serializes a type through `Display` and `FromStr`.
#[cfg(feature = "serde")]
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = alloc::string::String::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

#[cfg(feature = "serde")]
pub(crate) use serde_as_text;
