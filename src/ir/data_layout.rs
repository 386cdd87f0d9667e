//! Sizes, alignments and field offsets under a module's data layout string.

use alloc::vec::Vec;

use crate::{Module, Type, TypeId};

#[derive(Clone, Copy, Debug)]
struct Layout {
    size: u64,
    align: u64,
    /// Where a struct's field offsets start in the pool.
    offsets: usize,
}

/// The sizes and alignments, in bytes, of the types that a module had when this was made.
///
/// They follow DXC, where a vector is laid out like an array of its elements. A type without a size
/// (`void`, a function, an opaque struct), one too large for 64 bits and one made later give `None`.
///
/// ```
/// use dxil_ir::{DataLayout, Module, Target, Type, TypeId};
///
/// let mut module = Module::new();
/// module.target_mut().data_layout = Target::NATIVE_16_BIT_LAYOUT.into();
/// let half3 = module.add_type(Type::Vector { element: TypeId::HALF, len: 3 })?;
/// let pair = module.add_type(Type::Struct { fields: &[half3, TypeId::DOUBLE], packed: false })?;
///
/// let layout = DataLayout::new(&module);
/// assert_eq!((layout.size(half3), layout.align(half3)), (Some(6), Some(2)));
/// assert_eq!((layout.size(pair), layout.offset(&module, pair, 1)), (Some(16), Some(8)));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DataLayout {
    layouts: Vec<Option<Layout>>,
    offsets: Vec<u64>,
}

impl DataLayout {
    /// Lays out every type of `module`. Parts of its data layout string that make no sense are
    /// ignored, which leaves LLVM's defaults.
    pub fn new(module: &Module) -> Self {
        Self::with_string(module, &module.target().data_layout)
    }

    /// Like [`new`](Self::new), under another data layout string.
    pub fn with_string(module: &Module, data_layout: &[u8]) -> Self {
        let rules = Rules::parse(data_layout);
        let count = module.types().len();
        let mut all = Self { layouts: alloc::vec![None; count], offsets: Vec::new() };
        // A named struct can be older than its fields, so handle order is not enough.
        let (mut entered, mut pending) = (alloc::vec![false; count], Vec::new());
        for root in module.types() {
            pending.push((root, false));
            while let Some((id, parts_done)) = pending.pop() {
                let ty = module.ty(id);
                if parts_done {
                    all.layouts[id.index()] = all.lay_out(ty, &rules);
                } else if !core::mem::replace(&mut entered[id.index()], true) {
                    pending.push((id, true));
                    if ty.member_count().is_some() {
                        pending.extend(ty.parts().map(|part| (part, false)));
                    }
                }
            }
        }
        all
    }

    /// The allocation size: the distance between two of these in an array.
    #[inline]
    pub fn size(&self, ty: TypeId) -> Option<u64> {
        self.layout(ty).map(|layout| layout.size)
    }

    /// The ABI alignment.
    #[inline]
    pub fn align(&self, ty: TypeId) -> Option<u64> {
        self.layout(ty).map(|layout| layout.align)
    }

    /// Where a member of a struct, array or vector starts.
    pub fn offset(&self, module: &Module, ty: TypeId, index: u64) -> Option<u64> {
        let (layout, shape) = (self.layout(ty)?, module.ty(ty));
        let member = shape.member(index)?;
        match shape {
            Type::Struct { .. } => self.offsets.get(layout.offsets + index as usize).copied(),
            _ => self.size(member)?.checked_mul(index),
        }
    }

    fn layout(&self, ty: TypeId) -> Option<Layout> {
        *self.layouts.get(ty.index())?
    }

    fn lay_out(&mut self, ty: Type<'_>, rules: &Rules) -> Option<Layout> {
        let offsets = self.offsets.len();
        let (size, align) = match ty {
            Type::Array { element, .. } | Type::Vector { element, .. } => {
                let element = self.layout(element)?;
                (element.size.checked_mul(ty.member_count()?)?, element.align)
            }
            Type::Struct { fields, packed } => {
                let (mut end, mut align) = (0_u64, 1);
                for &field in fields {
                    let field = self.layout(field)?;
                    let field_align = if packed { 1 } else { field.align };
                    let start = end.checked_next_multiple_of(field_align)?;
                    self.offsets.push(start);
                    (end, align) = (start.checked_add(field.size)?, align.max(field_align));
                }
                (end, if packed { 1 } else { align.max(rules.aggregate) })
            }
            Type::Pointer { address_space, .. } => rules.pointer(address_space),
            Type::Int(bits) => (bits.div_ceil(8).into(), rules.integer(bits)),
            _ => {
                let bits = ty.bits()?;
                let bytes = u64::from(bits / 8);
                (bytes, rules.floats.get(&bits).copied().unwrap_or(bytes.next_power_of_two()))
            }
        };
        Some(Layout { size: size.checked_next_multiple_of(align)?, align, offsets })
    }
}

type Map<T> = alloc::collections::BTreeMap<u32, T>;

/// What a data layout string says: alignments by width, and pointers by address space.
struct Rules {
    integers: Map<u64>,
    floats: Map<u64>,
    pointers: Map<(u64, u64)>,
    aggregate: u64,
}

impl Rules {
    fn parse(text: &[u8]) -> Self {
        let mut rules = Self {
            integers: Map::from([(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)]),
            floats: Map::new(),
            pointers: Map::from([(0, (8, 8))]),
            aggregate: 1,
        };
        for item in text.split(|&byte| byte == b'-') {
            rules.apply(item);
        }
        rules
    }

    fn apply(&mut self, item: &[u8]) -> Option<()> {
        let (letter, rest) = item.split_first()?;
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
        let mut numbers = str::from_utf8(rest).ok()?.split(':').map(number);
        let key = numbers.next()??;
        let mut bytes =
            || numbers.next()?.filter(|bits| bits % 8 == 0).map(|bits| u64::from(bits / 8));
        let aligned = |bytes: u64| bytes.is_power_of_two().then_some(bytes);
        match letter {
            b'i' => drop(self.integers.insert(key, aligned(bytes()?)?)),
            b'f' => drop(self.floats.insert(key, aligned(bytes()?)?)),
            b'p' => drop(self.pointers.insert(key, (bytes()?, aligned(bytes()?)?))),
            b'a' => self.aggregate = aligned(bytes()?.max(1))?,
            _ => {}
        }
        Some(())
    }

    /// An unlisted width is aligned like the next wider one, or else like the widest.
    fn integer(&self, bits: u32) -> u64 {
        let wider = self.integers.range(bits..).next();
        wider.or(self.integers.last_key_value()).map_or(1, |(_, &align)| align)
    }

    fn pointer(&self, address_space: u32) -> (u64, u64) {
        self.pointers.get(&address_space).or(self.pointers.get(&0)).copied().unwrap_or((8, 8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Target;

    #[test]
    fn minimum_precision_pads_small_scalars() {
        let mut module = Module::new();
        module.target_mut().data_layout = Target::MIN_PRECISION_LAYOUT.into();
        let outer = module.add_struct("outer");
        let bools = module.add_type(Type::Vector { element: TypeId::I1, len: 3 }).unwrap();
        let pointer = module.pointer_type(outer, 3).unwrap();
        module.set_struct_body(outer, &[TypeId::HALF, bools, pointer, TypeId::I64], false).unwrap();
        let layout = DataLayout::new(&module);
        let offsets = [0, 1, 2, 3, 4].map(|field| layout.offset(&module, outer, field));
        assert_eq!(offsets, [Some(0), Some(4), Some(16), Some(24), None]);
        assert_eq!((layout.size(outer), layout.align(outer)), (Some(32), Some(8)));
    }

    #[test]
    fn huge_and_unsized_types_have_no_size() {
        let mut module = Module::new();
        module.target_mut().data_layout = b"i32:0-i8:x-p:-a:7--f32:24".into();
        let huge = module.add_type(Type::Array { element: TypeId::I32, len: u64::MAX }).unwrap();
        let opaque = module.add_struct("opaque");
        let layout = DataLayout::new(&module);
        assert_eq!([huge, opaque, TypeId::VOID].map(|ty| layout.size(ty)), [None; 3]);
        assert_eq!(layout.align(TypeId::FLOAT), Some(4));
    }
}
