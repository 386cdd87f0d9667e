use core::fmt;
use core::str::FromStr;

use dxil_base::Escaped;

use crate::{Error, ErrorKind};

/// The four-character code that names a part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FourCc([u8; 4]);

macro_rules! known_parts {
    ($($name:ident = $code:literal => $description:literal,)*) => {
        impl FourCc {
            $(
                #[doc = concat!("The part that holds the ", $description, ".")]
                pub const $name: Self = Self(*$code);
            )*

            /// What a part with this code holds, in a few words.
            pub const fn description(self) -> Option<&'static str> {
                match &self.0 {
                    $($code => Some($description),)*
                    _ => None,
                }
            }
        }
    };
}

known_parts! {
    DXIL = b"DXIL" => "program",
    ILDB = b"ILDB" => "program with debug info",
    STAT = b"STAT" => "reflection and statistics",
    ILDN = b"ILDN" => "debug file name",
    HASH = b"HASH" => "shader hash",
    SFI0 = b"SFI0" => "required features",
    ISG1 = b"ISG1" => "input signature",
    OSG1 = b"OSG1" => "output signature",
    PSG1 = b"PSG1" => "patch constant or primitive signature",
    PSV0 = b"PSV0" => "pipeline state validation data",
    RDAT = b"RDAT" => "library runtime data",
    RTS0 = b"RTS0" => "root signature",
    VERS = b"VERS" => "compiler version",
    PRIV = b"PRIV" => "private data",
    SRCI = b"SRCI" => "sources and arguments",
    PDBI = b"PDBI" => "sources, arguments and libraries",
    ISGN = b"ISGN" => "legacy input signature",
    OSGN = b"OSGN" => "legacy output signature",
    OSG5 = b"OSG5" => "legacy output signature with streams",
    PCSG = b"PCSG" => "legacy patch constant signature",
    RDEF = b"RDEF" => "legacy resource definitions",
    SHDR = b"SHDR" => "shader model 4 program",
    SHEX = b"SHEX" => "shader model 5 program",
    SDBG = b"SDBG" => "legacy debug info",
    SPDB = b"SPDB" => "legacy embedded PDB",
}

impl FourCc {
    /// The code with these bytes.
    pub const fn new(bytes: [u8; 4]) -> Self {
        Self(bytes)
    }

    /// The bytes as they are stored.
    pub const fn to_bytes(self) -> [u8; 4] {
        self.0
    }
}

impl fmt::Display for FourCc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match core::str::from_utf8(&self.0) {
            Ok(text) if self.0.iter().all(u8::is_ascii_graphic) => f.pad(text),
            _ => Escaped::new(&self.0).fmt(f),
        }
    }
}

impl fmt::Debug for FourCc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FourCc({self})")
    }
}

impl FromStr for FourCc {
    type Err = Error;

    /// Takes four bytes, each a character or `\xNN` as `Display` writes it.
    fn from_str(text: &str) -> Result<Self, Error> {
        let mut rest = text.as_bytes();
        let mut bytes = core::iter::from_fn(|| {
            let escape = rest.strip_prefix(b"\\x").filter(|_| text.len() > 4);
            let digits = escape.and_then(|digits| core::str::from_utf8(digits.get(..2)?).ok());
            let (byte, width) = match digits.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
                Some(byte) => (byte, 4),
                None => (*rest.first()?, 1),
            };
            rest = &rest[width..];
            Some(byte)
        });
        match core::array::from_fn(|_| bytes.next()) {
            [Some(a), Some(b), Some(c), Some(d), None] => Ok(Self([a, b, c, d])),
            _ => Err(Error::new(ErrorKind::Malformed, "a part's code has four characters")),
        }
    }
}

#[cfg(feature = "serde")]
crate::wire::serde_as_text!(FourCc);
