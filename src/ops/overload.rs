use core::fmt;

use dxil_ir::{Module, Type, TypeId};

pub(crate) const MAX_DIMENSIONS: usize = 4;

/// The scalar overloads in the order of their bits, each with its letter and its suffix.
pub(crate) const SCALARS: [(TypeId, u8, &str); 8] = [
    (TypeId::HALF, b'h', "f16"),
    (TypeId::FLOAT, b'f', "f32"),
    (TypeId::DOUBLE, b'd', "f64"),
    (TypeId::I1, b'1', "i1"),
    (TypeId::I8, b'8', "i8"),
    (TypeId::I16, b'w', "i16"),
    (TypeId::I32, b'i', "i32"),
    (TypeId::I64, b'l', "i64"),
];

/// The types that one dimension of an operation's overload can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OverloadSet {
    scalars: u8,
    elements: u8,
    struct_pointers: bool,
    objects: bool,
}

impl OverloadSet {
    /// Reads dimensions separated by commas. Each has the letters of [`SCALARS`], `u` for a pointer
    /// to a user's struct and `o` for an object, then `<` and the letters of vector elements.
    pub(crate) const fn parse_all(text: &str) -> ([Self; MAX_DIMENSIONS], u8) {
        let none = Self { scalars: 0, elements: 0, struct_pointers: false, objects: false };
        let (mut sets, text) = ([none; MAX_DIMENSIONS], text.as_bytes());
        let (mut at, mut dimension, mut in_vector) = (0, 0, false);
        while at < text.len() {
            let set = &mut sets[dimension];
            match text[at] {
                b',' => (dimension, in_vector) = (dimension + 1, false),
                b'<' => in_vector = true,
                b'u' => set.struct_pointers = true,
                b'o' => set.objects = true,
                letter => {
                    let mut bit = 0;
                    while SCALARS[bit].1 != letter {
                        bit += 1;
                    }
                    *(if in_vector { &mut set.elements } else { &mut set.scalars }) |= 1 << bit;
                }
            }
            at += 1;
        }
        (sets, dimension as u8 + !text.is_empty() as u8)
    }

    /// The scalar types.
    pub fn scalars(self) -> impl Iterator<Item = TypeId> + Clone {
        members(self.scalars).map(|scalar| scalar.0)
    }

    /// The element types of the vectors.
    pub fn vector_elements(self) -> impl Iterator<Item = TypeId> + Clone {
        members(self.elements).map(|scalar| scalar.0)
    }

    /// Whether it has any vectors.
    pub const fn has_vectors(self) -> bool {
        self.elements != 0
    }

    /// Whether it has pointers to the shader's own structs, such as payloads and records.
    pub const fn has_struct_pointers(self) -> bool {
        self.struct_pointers
    }

    /// Whether it has named structs by value, such as resources and matrices.
    pub const fn has_objects(self) -> bool {
        self.objects
    }

    /// Whether it has this type.
    pub fn contains(self, module: &Module, ty: TypeId) -> bool {
        match module.ty(ty) {
            Type::Vector { element, .. } => self.vector_elements().any(|other| other == element),
            Type::Pointer { pointee, .. } => {
                self.struct_pointers
                    && matches!(module.ty(pointee), Type::Struct { .. } | Type::Opaque)
            }
            Type::Struct { .. } | Type::Opaque => {
                self.objects && module.struct_name(ty).is_some_and(|name| !name.is_empty())
            }
            _ => self.scalars().any(|other| other == ty),
        }
    }

    /// The type, if there is no choice.
    pub fn only(self) -> Option<TypeId> {
        let open = self.has_vectors() || self.struct_pointers || self.objects;
        self.scalars().next().filter(|_| !open && self.scalars.count_ones() == 1)
    }
}

fn members(bits: u8) -> impl Iterator<Item = &'static (TypeId, u8, &'static str)> + Clone {
    SCALARS.iter().zip(0..).filter(move |(_, bit)| bits >> bit & 1 != 0).map(|(scalar, _)| scalar)
}

/// Prints as `f16 f32 <f16> <f32>`, with vectors in angle brackets.
impl fmt::Display for OverloadSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalars = members(self.scalars).map(|scalar| ("", scalar.2, ""));
        let vectors = members(self.elements).map(|scalar| ("<", scalar.2, ">"));
        let others = [(self.struct_pointers, "struct*"), (self.objects, "object")];
        let others = others.into_iter().filter(|other| other.0).map(|other| ("", other.1, ""));
        for (index, (open, name, close)) in scalars.chain(vectors).chain(others).enumerate() {
            write!(f, "{}{open}{name}{close}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// The overload of one function or call: a type for each dimension. It dereferences to a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overloads {
    types: [TypeId; MAX_DIMENSIONS],
    len: u8,
}

impl Overloads {
    /// The overload made of these types; `None` if there are more than any operation has.
    pub fn new(types: &[TypeId]) -> Option<Self> {
        let mut all = [TypeId::VOID; MAX_DIMENSIONS];
        all.get_mut(..types.len())?.copy_from_slice(types);
        Some(Self { types: all, len: types.len() as u8 })
    }
}

impl core::ops::Deref for Overloads {
    type Target = [TypeId];

    #[inline]
    fn deref(&self) -> &[TypeId] {
        &self.types[..self.len.into()]
    }
}
