//! The container's digest: MD5's block function with an ending of its own.

use core::fmt;
use core::str::FromStr;

use byteorder::{ByteOrder, LittleEndian};

use crate::md5_block::{self, START, compress, compress_both};
use crate::{Container, Error, ErrorKind};

/// Where the digest is stored. It covers all that follows it.
const FIELD: core::ops::Range<usize> = 4..20;

/// Sixteen bytes of hash, shown in hexadecimal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 16]);

impl Digest {
    /// The digest with these bytes.
    pub const fn new(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes as they are stored.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// The digest that `container` has when it is signed.
    pub fn of(container: &Container<'_>) -> Self {
        Hasher::new(container.bytes()).retail()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match u128::from_str_radix(text, 16) {
            Ok(number) if text.len() == 32 && !text.starts_with('+') => {
                Ok(Self(number.to_be_bytes()))
            }
            _ => Err(Error::new(ErrorKind::Malformed, "a digest has 32 hexadecimal digits")),
        }
    }
}

#[cfg(feature = "serde")]
crate::wire::serde_as_text!(Digest);

/// What a container's digest says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DigestState {
    /// All zeros: the shader was never validated, and Direct3D refuses it.
    Unsigned,
    /// The digest matches the contents.
    Signed,
    /// The digest matches, but in a "debug" variant of the hash that DXC only preserves.
    DebugSigned,
    /// All `01`: recent Direct3D runtimes accept the shader without checking a digest.
    Bypass,
    /// All `02`: the shader uses a preview shader model and needs developer mode.
    Preview,
    /// This digest does not match the contents. A builder writes it back as it is.
    Mismatch(Digest),
}

impl DigestState {
    pub(crate) fn of(container: &Container<'_>) -> Self {
        Self::of_stored(container.digest(), || Hasher::new(container.bytes()))
    }

    /// Also gives the MD5 of `other`.
    pub(crate) fn beside(container: &Container<'_>, other: &[u8]) -> (Self, Digest) {
        let (covered, mut states) = (&container.bytes()[FIELD.end..], [START; 2]);
        compress_both(&mut states, [covered, other].map(|bytes| bytes.as_chunks().0));
        let state =
            Self::of_stored(container.digest(), || Hasher::after_blocks(states[0], covered));
        (state, Digest(md5_block::finish(states[1], other)))
    }

    fn of_stored<'a>(stored: Digest, hasher: impl FnOnce() -> Hasher<'a>) -> Self {
        match stored.0 {
            bytes if bytes == [0; 16] => Self::Unsigned,
            bytes if bytes == [1; 16] => Self::Bypass,
            bytes if bytes == [2; 16] => Self::Preview,
            _ => match hasher() {
                hasher if hasher.retail() == stored => Self::Signed,
                hasher if hasher.debug() == stored => Self::DebugSigned,
                _ => Self::Mismatch(stored),
            },
        }
    }

    /// Writes the digest into `container`, which ends at its declared size.
    pub(crate) fn store(self, container: &mut [u8]) {
        let digest = match self {
            Self::Unsigned => Digest([0; 16]),
            Self::Bypass => Digest([1; 16]),
            Self::Preview => Digest([2; 16]),
            Self::Signed => Hasher::new(container).retail(),
            Self::DebugSigned => Hasher::new(container).debug(),
            Self::Mismatch(digest) => digest,
        };
        container[FIELD].copy_from_slice(&digest.0);
    }

    /// Whether the digest is a hash, and matches.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Signed | Self::DebugSigned)
    }

    /// `unsigned`, `signed`, `debug_signed`, `bypass`, `preview` or `mismatch`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Unsigned => "unsigned",
            Self::Signed => "signed",
            Self::DebugSigned => "debug_signed",
            Self::Bypass => "bypass",
            Self::Preview => "preview",
            Self::Mismatch(_) => "mismatch",
        }
    }
}

impl fmt::Display for DigestState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Signs a container in place, without allocating.
///
/// The digest tells Direct3D that the shader was validated; this function does not check that.
pub fn sign(container: &mut [u8]) -> Result<(), Error> {
    let size = Container::parse(container)?.bytes().len();
    DigestState::Signed.store(&mut container[..size]);
    Ok(())
}

/// The state after all whole blocks, from which either variant can be finished.
struct Hasher<'a> {
    state: [u32; 4],
    tail: &'a [u8],
    length: u32,
}

impl<'a> Hasher<'a> {
    fn new(container: &'a [u8]) -> Self {
        let covered = &container[FIELD.end..];
        let mut state = START;
        compress(&mut state, covered.as_chunks().0);
        Self::after_blocks(state, covered)
    }

    fn after_blocks(state: [u32; 4], covered: &'a [u8]) -> Self {
        Self { state, tail: covered.as_chunks::<64>().1, length: covered.len() as u32 }
    }

    fn retail(&self) -> Digest {
        self.finish(self.length << 3, self.length << 1 | 1)
    }

    fn debug(&self) -> Digest {
        self.finish(self.length << 4 | 0xf, self.length << 2 | 0x1000_0000)
    }

    /// The closing block starts with `first` and ends with `last`. The tail goes between the two
    /// if it fits, and otherwise into a block before.
    fn finish(&self, first: u32, last: u32) -> Digest {
        let mut blocks = [[0; 64]; 2];
        let fits = self.tail.len() < 56;
        let room = if fits { &mut blocks[1][4..] } else { &mut blocks[0][..] };
        room[..self.tail.len()].copy_from_slice(self.tail);
        room[self.tail.len()] = 0x80;
        LittleEndian::write_u32(&mut blocks[1], first);
        LittleEndian::write_u32(&mut blocks[1][60..], last);

        let mut state = self.state;
        compress(&mut state, &blocks[usize::from(fits)..]);
        let mut digest = Digest::default();
        LittleEndian::write_u32_into(&state, &mut digest.0);
        digest
    }
}
