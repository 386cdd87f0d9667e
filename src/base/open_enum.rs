/// Declares an enumeration that also holds values it has no name for.
///
/// It prints, and serializes, as its name if it has one and as its number otherwise.
#[doc(hidden)]
#[macro_export]
macro_rules! open_enum {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($raw:ty) {
            $($(#[$item_meta:meta])* $item:ident = $value:literal => $text:literal),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name($raw);

        impl $name {
            $(
                $(#[$item_meta])*
                #[doc = concat!("Stored as ", stringify!($value), ", named `", $text, "`.")]
                pub const $item: Self = Self($value);
            )*

            /// Every value that has a name.
            pub const KNOWN: &'static [Self] = &[$(Self::$item),*];

            /// The value that is stored as `raw`, known or not.
            pub const fn from_raw(raw: $raw) -> Self {
                Self(raw)
            }

            /// The number that is stored.
            pub const fn raw(self) -> $raw {
                self.0
            }

            /// The name, if this value has one.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some($text),)*
                    _ => None,
                }
            }

            /// The value with this name, in any ASCII case.
            pub fn from_name(name: &str) -> Option<Self> {
                let matches = |known: &str| known.eq_ignore_ascii_case(name);
                Self::KNOWN.iter().copied().find(|value| value.name().is_some_and(matches))
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => ::core::fmt::Display::fmt(&self.0, f),
                }
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        $crate::__open_enum_serde!($name, $raw);
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __open_enum_serde {
    ($name:ident, $raw:ty) => {};
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __open_enum_serde {
    ($name:ident, $raw:ty) => {
        const _: () = {
            use ::core::result::Result;
            use $crate::__private::serde::{Deserialize, Deserializer, Serialize, Serializer};

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    match self.name() {
                        Some(name) if serializer.is_human_readable() => {
                            serializer.serialize_str(name)
                        }
                        _ => self.0.serialize(serializer),
                    }
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let by_name = |name: &str| Self::from_name(name).map(Self::raw);
                    $crate::__private::deserialize_open_enum(deserializer, by_name).map(Self)
                }
            }
        };
    };
}

/// Reads the number of an open enumeration from its name or its number.
#[cfg(feature = "serde")]
pub fn deserialize_open_enum<'de, D, Raw>(
    deserializer: D,
    by_name: fn(&str) -> Option<Raw>,
) -> Result<Raw, D::Error>
where
    D: serde::Deserializer<'de>,
    Raw: TryFrom<u64> + serde::Deserialize<'de>,
{
    use serde::de::{Error, Unexpected, Visitor};

    struct NameOrNumber<Raw>(fn(&str) -> Option<Raw>);

    impl<Raw: TryFrom<u64>> Visitor<'_> for NameOrNumber<Raw> {
        type Value = Raw;

        fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            f.write_str("the name or number of an enumeration value")
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<Raw, E> {
            Raw::try_from(number).map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<Raw, E> {
            self.0(name).ok_or_else(|| E::invalid_value(Unexpected::Str(name), &self))
        }
    }

    if deserializer.is_human_readable() {
        deserializer.deserialize_any(NameOrNumber(by_name))
    } else {
        Raw::deserialize(deserializer)
    }
}
