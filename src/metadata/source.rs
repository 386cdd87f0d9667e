//! What a debug build records about its compilation.

use alloc::vec::Vec;

use dxil_base::ResourceClass;

use crate::Text;
use crate::codec::record;

/// The `dx.source.*` nodes and `dx.binding.table`. A field that is empty or `None` has no node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sources {
    /// The main file and all that it includes.
    pub files: Vec<SourceFile>,
    /// The macros defined on the command line.
    pub defines: Option<Vec<Text>>,
    /// The name of the main file.
    pub main_file: Option<Text>,
    /// The compiler's arguments.
    pub arguments: Option<Vec<Text>>,
    /// The bindings that a table gave to resources without a register.
    pub binding_table: Vec<BindingTableEntry>,
    /// Whether the nodes are named `llvm.dbg.*`, as by early compilers.
    pub legacy_names: bool,
}

/// An embedded file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// The path that the compiler saw. It is not safe to write to as it stands.
    pub name: Text,
    /// The contents.
    pub text: Text,
}
record!(SourceFile { name, text });

/// A row of the compiler's binding table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BindingTableEntry {
    /// The resource's name.
    pub name: Text,
    /// Its class.
    pub class: ResourceClass,
    /// Its register.
    pub register: u32,
    /// Its register space.
    pub space: u32,
}
record!(BindingTableEntry { name, class, register, space });
