use core::fmt;
use core::str::FromStr;

/// Text that is not a version of the form `6.8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseVersionError;

impl fmt::Display for ParseVersionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected a major and a minor version, such as 6.8")
    }
}

impl core::error::Error for ParseVersionError {}

macro_rules! version {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name {
            major: u32,
            minor: u32,
        }

        impl $name {
            /// The version `major.minor`.
            pub const fn new(major: u32, minor: u32) -> Self {
                Self { major, minor }
            }

            /// The number before the dot.
            pub const fn major(self) -> u32 {
                self.major
            }

            /// The number after the dot.
            pub const fn minor(self) -> u32 {
                self.minor
            }

            /// Whether this is `major.minor` or newer.
            pub fn at_least(self, major: u32, minor: u32) -> bool {
                self >= Self::new(major, minor)
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                self.rank().cmp(&other.rank())
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}.{}", self.major, self.minor)
            }
        }

        impl FromStr for $name {
            type Err = ParseVersionError;

            /// Takes `6.8` or `6_8`.
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let (major, minor) = text.split_once(['.', '_']).ok_or(ParseVersionError)?;
                let number = |digits: &str| digits.parse().map_err(|_| ParseVersionError);
                Ok(Self::new(number(major)?, number(minor)?))
            }
        }
    };
}

version! {
    /// A plain version, such as that of DXIL itself.
    Version
}

impl Version {
    fn rank(self) -> (u32, u32) {
        (self.major, self.minor)
    }
}

version! {
    /// A shader model, such as 6.8.
    ShaderModel
}

impl ShaderModel {
    /// The model of `lib_6_x`, a library that is only meant to be linked. It is stored as 6.15.
    pub const OFFLINE: Self = Self::new(6, 15);

    /// The DXIL version that goes with this model: 1.*n* for 6.*n*.
    pub const fn dxil_version(self) -> Version {
        Version::new(1, if self.minor == Self::OFFLINE.minor { 9 } else { self.minor })
    }

    fn rank(self) -> (u32, u32) {
        (self.major, self.minor)
    }
}

version! {
    /// The validator that a shader was made for, which selects the layout of its parts.
    ///
    /// 0.0 means "no validator" and compares as newer than any other version.
    ValidatorVersion
}

impl ValidatorVersion {
    /// 0.0: the shader is not meant to be validated, and its parts have the newest layouts.
    pub const NONE: Self = Self::new(0, 0);

    /// The newest released validator that these crates know.
    pub const LATEST: Self = Self::new(1, 9);

    fn rank(self) -> (bool, u32, u32) {
        (self == Self::NONE, self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_validator_is_the_newest() {
        assert!(ValidatorVersion::NONE > ValidatorVersion::new(1, 10));
        assert!(ValidatorVersion::new(1, 10).at_least(1, 9));
        assert!(!ValidatorVersion::new(1, 4).at_least(1, 5));
    }

    #[test]
    fn versions_parse_with_a_dot_or_an_underscore() {
        assert_eq!("6_10".parse(), Ok(ShaderModel::new(6, 10)));
        assert_eq!("6".parse::<ShaderModel>(), Err(ParseVersionError));
    }
}
