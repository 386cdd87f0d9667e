//! The shapes of debug-info nodes, stated once for the bitcode and text forms.

use crate::keywords::keywords;
use crate::{MdId, Metadata};

keywords! {
    /// The kind of a debug-info node.
    pub enum DebugKind {
        Location = 7 => "DILocation",
        Generic = 12 => "GenericDINode",
        Subrange = 13 => "DISubrange",
        Enumerator = 14 => "DIEnumerator",
        BasicType = 15 => "DIBasicType",
        File = 16 => "DIFile",
        DerivedType = 17 => "DIDerivedType",
        CompositeType = 18 => "DICompositeType",
        SubroutineType = 19 => "DISubroutineType",
        CompileUnit = 20 => "DICompileUnit",
        Subprogram = 21 => "DISubprogram",
        LexicalBlock = 22 => "DILexicalBlock",
        LexicalBlockFile = 23 => "DILexicalBlockFile",
        Namespace = 24 => "DINamespace",
        TemplateTypeParameter = 25 => "DITemplateTypeParameter",
        TemplateValueParameter = 26 => "DITemplateValueParameter",
        GlobalVariable = 27 => "DIGlobalVariable",
        LocalVariable = 28 => "DILocalVariable",
        Expression = 29 => "DIExpression",
        ObjCProperty = 30 => "DIObjCProperty",
        ImportedEntity = 31 => "DIImportedEntity",
        Module = 32 => "DIModule",
    }
}

/// Where a [`Metadata::Debug`] node keeps a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldSlot {
    /// At this position of its operands. Strings are operands too, and an empty one is `None`.
    Operand(u8),
    /// At this position of its numbers.
    Number(u8),
    /// At this position of its numbers, in two's complement.
    Signed(u8),
}

/// A named field of a debug-info node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugField {
    /// Its name in a listing.
    pub name: &'static str,
    /// Where it is kept.
    pub slot: FieldSlot,
}

macro_rules! fields {
    ($($name:literal: $slot:ident($index:literal)),*) => {
        &[$(DebugField { name: $name, slot: FieldSlot::$slot($index) }),*]
    };
}

impl DebugKind {
    /// The fixed fields, in the order of the bitcode record. Operands are kept in the order in
    /// which LLVM numbers them, which differs.
    ///
    /// An [`Expression`](Self::Expression) has any count of numbers, and a
    /// [`Generic`](Self::Generic) node any count of operands.
    pub const fn fields(self) -> &'static [DebugField] {
        match self {
            Self::Location => fields![
                "line": Number(0), "column": Number(1), "scope": Operand(0),
                "inlinedAt": Operand(1)
            ],
            Self::Generic => fields!["tag": Number(0), "version": Number(1)],
            Self::Subrange => fields!["count": Number(0), "lowerBound": Signed(1)],
            Self::Enumerator => fields!["value": Signed(0), "name": Operand(0)],
            Self::BasicType => fields![
                "tag": Number(0), "name": Operand(0), "size": Number(1),
                "align": Number(2), "encoding": Number(3)
            ],
            Self::File => fields!["filename": Operand(0), "directory": Operand(1)],
            Self::DerivedType => fields![
                "tag": Number(0), "name": Operand(2), "file": Operand(0),
                "line": Number(1), "scope": Operand(1), "baseType": Operand(3),
                "size": Number(2), "align": Number(3), "offset": Number(4),
                "flags": Number(5), "extraData": Operand(4)
            ],
            Self::CompositeType => fields![
                "tag": Number(0), "name": Operand(2), "file": Operand(0),
                "line": Number(1), "scope": Operand(1), "baseType": Operand(3),
                "size": Number(2), "align": Number(3), "offset": Number(4),
                "flags": Number(5), "elements": Operand(4), "runtimeLang": Number(6),
                "vtableHolder": Operand(5), "templateParams": Operand(6), "identifier": Operand(7)
            ],
            Self::SubroutineType => fields!["flags": Number(0), "types": Operand(0)],
            Self::CompileUnit => fields![
                "language": Number(0), "file": Operand(0), "producer": Operand(1),
                "isOptimized": Number(1), "flags": Operand(2), "runtimeVersion": Number(2),
                "splitDebugFilename": Operand(3), "emissionKind": Number(3), "enums": Operand(4),
                "retainedTypes": Operand(5), "subprograms": Operand(6), "globals": Operand(7),
                "imports": Operand(8), "dwoId": Number(4)
            ],
            Self::Subprogram => fields![
                "scope": Operand(1), "name": Operand(2), "linkageName": Operand(3),
                "file": Operand(0), "line": Number(0), "type": Operand(4),
                "isLocal": Number(1), "isDefinition": Number(2), "scopeLine": Number(3),
                "containingType": Operand(5), "virtuality": Number(4), "virtualIndex": Number(5),
                "flags": Number(6), "isOptimized": Number(7), "function": Operand(6),
                "templateParams": Operand(7), "declaration": Operand(8), "variables": Operand(9)
            ],
            Self::LexicalBlock => fields![
                "scope": Operand(1), "file": Operand(0), "line": Number(0),
                "column": Number(1)
            ],
            Self::LexicalBlockFile => {
                fields!["scope": Operand(1), "file": Operand(0), "discriminator": Number(0)]
            }
            Self::Namespace => fields![
                "scope": Operand(1), "file": Operand(0), "name": Operand(2),
                "line": Number(0)
            ],
            Self::TemplateTypeParameter => fields!["name": Operand(0), "type": Operand(1)],
            Self::TemplateValueParameter => fields![
                "tag": Number(0), "name": Operand(0), "type": Operand(1),
                "value": Operand(2)
            ],
            Self::GlobalVariable => fields![
                "scope": Operand(0), "name": Operand(1), "linkageName": Operand(4),
                "file": Operand(2), "line": Number(0), "type": Operand(3),
                "isLocal": Number(1), "isDefinition": Number(2), "variable": Operand(5),
                "declaration": Operand(6)
            ],
            Self::LocalVariable => fields![
                "tag": Number(0), "scope": Operand(0), "name": Operand(1),
                "file": Operand(2), "line": Number(1), "type": Operand(3),
                "arg": Number(2), "flags": Number(3)
            ],
            Self::Expression => fields![],
            Self::ObjCProperty => fields![
                "name": Operand(0), "file": Operand(1), "line": Number(0),
                "setter": Operand(3), "getter": Operand(2), "attributes": Number(1),
                "type": Operand(4)
            ],
            Self::ImportedEntity => fields![
                "tag": Number(0), "scope": Operand(0), "entity": Operand(1),
                "line": Number(1), "name": Operand(2)
            ],
            Self::Module => fields![
                "scope": Operand(0), "name": Operand(1), "configMacros": Operand(2),
                "includePath": Operand(3), "isysroot": Operand(4)
            ],
        }
    }

    /// How many operands and how many numbers the fixed fields take.
    pub fn shape(self) -> (usize, usize) {
        let fields = self.fields();
        let operands =
            fields.iter().filter(|field| matches!(field.slot, FieldSlot::Operand(_))).count();
        (operands, fields.len() - operands)
    }
}

impl Metadata<'_> {
    /// The operand field of a debug-info node with this name, such as `"file"`, if it is set.
    pub fn debug_operand(&self, name: &str) -> Option<MdId> {
        let Self::Debug { kind, operands, .. } = self else { return None };
        match kind.fields().iter().find(|field| field.name == name)?.slot {
            FieldSlot::Operand(index) => *operands.get(usize::from(index))?,
            _ => None,
        }
    }

    /// The numeric field of a debug-info node with this name, such as `"line"`.
    pub fn debug_number(&self, name: &str) -> Option<u64> {
        let Self::Debug { kind, numbers, .. } = self else { return None };
        match kind.fields().iter().find(|field| field.name == name)?.slot {
            FieldSlot::Number(index) | FieldSlot::Signed(index) => {
                numbers.get(usize::from(index)).copied()
            }
            FieldSlot::Operand(_) => None,
        }
    }
}

/// The source position of an instruction: its `!dbg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugLoc {
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 if unknown.
    pub column: u32,
    /// The subprogram or lexical block.
    pub scope: MdId,
    /// The [`DebugKind::Location`] of the call that this code was inlined into.
    pub inlined_at: Option<MdId>,
}
