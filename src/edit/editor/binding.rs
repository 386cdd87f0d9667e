use std::fmt;

use dxil_base::ResourceClass;
use dxil_metadata::{Resource, Text};

use crate::patch::Register;

/// Where a resource is bound. It prints as `Layers[4] at t1,space0`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The resource's name in the source, or empty if the names were stripped.
    pub name: Text,
    /// Its class.
    pub class: ResourceClass,
    /// Its first register. A library may leave that to the linker.
    pub register: Option<Register>,
    /// How many registers it takes, unless it is an unbounded array.
    pub count: Option<u32>,
}

impl Binding {
    pub(super) fn new(resource: &Resource, name: Text) -> Self {
        let Resource { class, lower_bound, space, range_size, .. } = *resource;
        let register = (lower_bound != u32::MAX).then(|| Register::new(class, lower_bound, space));
        Self { name, class, register, count: (range_size != u32::MAX).then_some(range_size) }
    }

    /// The same resource at another register.
    pub(crate) fn at(&self, register: Register) -> Self {
        Self { register: Some(register), ..self.clone() }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() { self.class.fmt(f) } else { self.name.fmt(f) }?;
        match self.count {
            Some(1) => {}
            Some(count) => write!(f, "[{count}]")?,
            None => f.write_str("[]")?,
        }
        match self.register {
            Some(register) => write!(f, " at {register}"),
            None => f.write_str(" without a register"),
        }
    }
}
