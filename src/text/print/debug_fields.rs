//! The fields of each kind of debug-info node, as a listing orders and shows them.

use dxil_ir::{DebugKind, FieldSlot};

use crate::dwarf::{ENCODINGS, LANGUAGES, Names, TAGS, VIRTUALITIES};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Node,
    String,
    Unsigned,
    Signed,
    Bool,
    Flags,
    Named(&'static Names),
}

#[derive(Clone, Copy)]
pub(super) enum Shown {
    Always,
    /// Unless it is zero, empty or null.
    IfSet,
    /// Unless it has this value.
    Unless(u64),
    /// Unless it is zero in a variable that is not a parameter.
    IfArgument,
}

pub(super) struct Field {
    pub(super) name: &'static str,
    /// Its place among the node's operands or numbers.
    pub(super) index: usize,
    pub(super) form: Form,
    pub(super) shown: Shown,
}

const BASE_TYPE: u64 = 0x24;
const TEMPLATE_VALUE_PARAMETER: u64 = 0x30;
pub(super) const AUTO_VARIABLE: u64 = 0x100;

const TAG: Form = Form::Named(&TAGS);
const LANGUAGE: Form = Form::Named(&LANGUAGES);
const ENCODING: Form = Form::Named(&ENCODINGS);
const VIRTUALITY: Form = Form::Named(&VIRTUALITIES);

/// Looks a field up while compiling, so a misspelled name does not build.
const fn field(kind: DebugKind, name: &'static str, form: Form, shown: Shown) -> Field {
    let mut position = 0;
    while !kind.fields()[position].name.eq_ignore_ascii_case(name) {
        position += 1;
    }
    let (FieldSlot::Operand(index) | FieldSlot::Number(index) | FieldSlot::Signed(index)) =
        kind.fields()[position].slot;
    Field { name, index: index as usize, form, shown }
}

macro_rules! kinds {
    (@shown) => { IfSet };
    (@shown $shown:expr) => { $shown };
    ($($kind:ident { $($name:ident: $form:ident $(= $shown:expr)?),* })*) => {
        pub(super) fn fields(kind: DebugKind) -> &'static [Field] {
            use {Form::*, Shown::*};
            match kind {
                $(DebugKind::$kind => const {
                    &[$(field(
                        DebugKind::$kind,
                        stringify!($name),
                        $form,
                        kinds!(@shown $($shown)?),
                    )),*]
                },)*
                _ => &[],
            }
        }
    };
}

kinds! {
    Location { line: Unsigned = Always, column: Unsigned, scope: Node = Always, inlinedAt: Node }
    Generic { tag: TAG = Always }
    Subrange { count: Signed = Always, lowerBound: Signed }
    Enumerator { name: String = Always, value: Signed = Always }
    BasicType {
        tag: TAG = Unless(BASE_TYPE), name: String, size: Unsigned, align: Unsigned,
        encoding: ENCODING
    }
    File { filename: String = Always, directory: String = Always }
    DerivedType {
        tag: TAG = Always, name: String, scope: Node, file: Node, line: Unsigned,
        baseType: Node = Always, size: Unsigned, align: Unsigned, offset: Unsigned, flags: Flags,
        extraData: Node
    }
    CompositeType {
        tag: TAG = Always, name: String, scope: Node, file: Node, line: Unsigned, baseType: Node,
        size: Unsigned, align: Unsigned, offset: Unsigned, flags: Flags, elements: Node,
        runtimeLang: LANGUAGE, vtableHolder: Node, templateParams: Node, identifier: String
    }
    SubroutineType { flags: Flags, types: Node = Always }
    CompileUnit {
        language: LANGUAGE, file: Node = Always, producer: String, isOptimized: Bool = Always,
        flags: String, runtimeVersion: Unsigned = Always, splitDebugFilename: String,
        emissionKind: Unsigned = Always, enums: Node, retainedTypes: Node, subprograms: Node,
        globals: Node, imports: Node, dwoId: Unsigned
    }
    Subprogram {
        name: String, linkageName: String, scope: Node = Always, file: Node, line: Unsigned,
        type: Node, isLocal: Bool = Always, isDefinition: Bool = Always, scopeLine: Unsigned,
        containingType: Node, virtuality: VIRTUALITY, virtualIndex: Unsigned, flags: Flags,
        isOptimized: Bool = Always, function: Node, templateParams: Node, declaration: Node,
        variables: Node
    }
    LexicalBlock { scope: Node = Always, file: Node, line: Unsigned, column: Unsigned }
    LexicalBlockFile { scope: Node = Always, file: Node, discriminator: Unsigned = Always }
    Namespace { name: String, scope: Node = Always, file: Node, line: Unsigned }
    TemplateTypeParameter { name: String, type: Node = Always }
    TemplateValueParameter {
        tag: TAG = Unless(TEMPLATE_VALUE_PARAMETER), name: String, type: Node, value: Node = Always
    }
    GlobalVariable {
        name: String, linkageName: String, scope: Node = Always, file: Node, line: Unsigned,
        type: Node, isLocal: Bool = Always, isDefinition: Bool = Always, variable: Node,
        declaration: Node
    }
    LocalVariable {
        tag: TAG = Always, name: String, arg: Unsigned = IfArgument, scope: Node = Always,
        file: Node, line: Unsigned, type: Node, flags: Flags
    }
    ObjCProperty {
        name: String, file: Node, line: Unsigned, setter: String, getter: String,
        attributes: Unsigned, type: Node
    }
    ImportedEntity {
        tag: TAG = Always, name: String, scope: Node = Always, entity: Node, line: Unsigned
    }
    Module {
        scope: Node = Always, name: String, configMacros: String, includePath: String,
        isysroot: String
    }
}
