//! Debug info: what each field of a node may refer to, and how code refers to scopes.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Pass;
use crate::DebugKind as Kind;
use crate::{DebugLoc, FunctionId, InstId, MdId, Metadata, Type, Value};

const ENUMERATION_TAG: u64 = 0x04;
const MEMBER_POINTER_TAG: u64 = 0x1f;
const ARTIFICIAL: u64 = 1 << 6;
const BOTH_REFERENCES: u64 = 3 << 13;

/// What a field may refer to.
#[derive(Clone, Copy, Debug)]
enum Class {
    Type,
    Scope,
    Node,
    LocalScope,
    Location,
    File,
    Signature,
    Declaration,
    Member,
    Enumeration,
    Subprogram,
    GlobalVariable,
    LocalVariable,
    Import,
    TemplateParameter,
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    Required(Class),
    Optional(Class),
    /// Optional, and the identifier of a type will do.
    Reference(Class),
    /// An optional tuple without nulls.
    List(Class),
    /// An optional tuple of references to types.
    Types,
    Tuple,
    Name,
    Function,
    Variable,
}

/// The allowed tags of a kind, if it has a choice, and the rules for its fields.
#[rustfmt::skip]
fn rules(kind: Kind) -> (&'static [u64], &'static [(&'static str, Rule)]) {
    use {Class::*, Rule::*};
    const FILE: (&str, Rule) = ("file", Optional(File));
    const TYPE: (&str, Rule) = ("type", Reference(Type));
    const BASE: (&str, Rule) = ("baseType", Reference(Type));
    const OWNER: (&str, Rule) = ("scope", Reference(Scope));
    const SCOPE: (&str, Rule) = ("scope", Optional(Scope));
    const LOCAL: (&str, Rule) = ("scope", Required(LocalScope));
    const TEMPLATE: (&str, Rule) = ("templateParams", List(TemplateParameter));
    match kind {
        Kind::Location => (&[], &[LOCAL, ("inlinedAt", Optional(Location))]),
        Kind::BasicType => (&[0x24, 0x3b], &[]),
        Kind::DerivedType => (
            &[0x0d, 0x0f, 0x10, 0x16, 0x1c, 0x1f, 0x26, 0x2a, 0x35, 0x37, 0x42],
            &[FILE, OWNER, BASE],
        ),
        Kind::CompositeType => (
            &[0x01, 0x02, 0x04, 0x13, 0x15, 0x17],
            &[FILE, OWNER, BASE, TEMPLATE, ("elements", Tuple), ("vtableHolder", Reference(Type))],
        ),
        Kind::SubroutineType => (&[], &[("types", Types)]),
        Kind::CompileUnit => (&[], &[
            ("file", Required(File)), ("enums", List(Enumeration)), ("retainedTypes", List(Type)),
            ("subprograms", List(Subprogram)), ("globals", List(GlobalVariable)),
            ("imports", List(Import)),
        ]),
        Kind::Subprogram => (&[], &[
            OWNER, TEMPLATE, ("type", Optional(Signature)), ("containingType", Reference(Type)),
            ("function", Function), ("declaration", Optional(Declaration)),
            ("variables", List(LocalVariable)),
        ]),
        Kind::LexicalBlock | Kind::LexicalBlockFile => (&[], &[LOCAL]),
        Kind::Namespace => (&[], &[SCOPE]),
        Kind::Module => (&[], &[("name", Name)]),
        Kind::TemplateTypeParameter => (&[], &[TYPE]),
        Kind::TemplateValueParameter => (&[0x30, 0x4106, 0x4107], &[TYPE]),
        Kind::GlobalVariable => (&[], &[
            SCOPE, TYPE, FILE, ("name", Name), ("variable", Variable),
            ("declaration", Optional(Member)),
        ]),
        Kind::LocalVariable => (&[0x100, 0x101], &[LOCAL, TYPE, FILE]),
        Kind::ObjCProperty => (&[], &[TYPE, FILE]),
        Kind::ImportedEntity => (&[0x08, 0x3a], &[SCOPE, ("entity", Reference(Node))]),
        _ => (&[], &[]),
    }
}

/// Chains that are followed once, however many start on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Chain {
    /// From a scope to its subprogram.
    Scope,
    /// From a location to the one in the function that it was finally inlined into.
    Inlining,
    /// From a type to the first underlying one that has a size.
    Size,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tables {
    has_units: bool,
    /// The retained types, by the string that identifies them.
    identified: HashMap<MdId, MdId>,
    /// Identifiers, and the nodes that use them.
    references: Vec<(MdId, Option<MdId>)>,
    /// The functions that a subprogram names.
    described: hashbrown::HashSet<Value>,
    ends: HashMap<(Chain, MdId), Option<MdId>>,
    path: Vec<MdId>,
    last_position: Option<(FunctionId, MdId, Option<MdId>)>,
}

impl Tables {
    pub(super) fn clear(&mut self) {
        (self.has_units, self.last_position) = (false, None);
        self.identified.clear();
        self.references.clear();
        self.described.clear();
        self.ends.clear();
    }
}

/// The offset and size of the piece that a valid expression ends in, if any.
fn piece_of(mut numbers: &[u64]) -> Result<Option<(u64, u64)>, ()> {
    loop {
        numbers = match numbers {
            [] => return Ok(None),
            &[0x9d, offset, size] => return Ok(Some((offset, size))),
            [0x06, rest @ ..] | [0x22, _, rest @ ..] => rest,
            _ => return Err(()),
        };
    }
}

impl Pass<'_> {
    pub(super) fn compile_units(&mut self, units: &[MdId]) {
        self.state.debug.has_units = true;
        for &unit in units {
            self.place.metadata = Some(unit);
            check!(
                self,
                self.kind(unit) == Some(Kind::CompileUnit),
                "!llvm.dbg.cu can only hold compile units"
            );
        }
    }

    pub(super) fn debug_node(&mut self, id: MdId, kind: Kind) {
        let node = self.module.metadata(id);
        let (name, (tags, fields)) = (kind.name(), rules(kind));
        let number = |field| node.debug_number(field).unwrap_or(0);
        check!(
            self,
            tags.is_empty() || tags.contains(&number("tag")),
            "a {name} cannot have this tag"
        );
        for &(field, rule) in fields {
            check!(
                self,
                self.obeys(node.debug_operand(field), rule),
                "the {field} of a {name} is missing or of the wrong kind"
            );
        }
        if matches!(kind, Kind::CompositeType | Kind::SubroutineType | Kind::Subprogram) {
            check!(
                self,
                number("flags") & BOTH_REFERENCES != BOTH_REFERENCES,
                "a {name} cannot be both kinds of reference"
            );
        }
        let has_file = |pass: &Self| {
            let file = node.debug_operand("file").and_then(|file| pass.field(file, "filename"));
            pass.md_string(file).is_some_and(|name| !name.is_empty())
        };
        match (kind, node) {
            (Kind::Generic, _) => check!(self, number("tag") != 0, "a {name} needs a tag"),
            (Kind::Subrange, _) => {
                check!(self, number("count") as i64 >= -1, "a {name} cannot count less than -1")
            }
            (Kind::CompileUnit, _) => check!(self, has_file(self), "a {name} needs a file name"),
            (Kind::CompositeType, _) => {
                let is_class_or_union = matches!(number("tag"), 0x02 | 0x17);
                check!(
                    self,
                    !is_class_or_union || has_file(self),
                    "a class or union needs a file name"
                );
            }
            (Kind::DerivedType, _) if number("tag") == MEMBER_POINTER_TAG => {
                check!(
                    self,
                    self.obeys(node.debug_operand("extraData"), Rule::Reference(Class::Type)),
                    "a pointer to a member needs a type as extraData"
                );
            }
            (Kind::LexicalBlock, _) => check!(
                self,
                number("line") != 0 || number("column") == 0,
                "a {name} with a column needs a line"
            ),
            (Kind::Expression, Metadata::Debug { numbers, .. }) => {
                check!(self, piece_of(numbers).is_ok(), "the {name} is malformed")
            }
            (Kind::Subprogram, _) => {
                self.state.debug.described.extend(self.md_constant(node.debug_operand("function")))
            }
            _ => {}
        }
        if kind == Kind::CompileUnit
            && let Some(retained) = node.debug_operand("retainedTypes")
            && self.state.done.insert(super::Shared::Retained(retained))
        {
            for &ty in self.module.md_operands(retained).iter().flatten() {
                if let Some(identifier) = self.field(ty, "identifier") {
                    self.state.debug.identified.entry(identifier).or_insert(ty);
                }
            }
        }
    }

    fn obeys(&mut self, operand: Option<MdId>, rule: Rule) -> bool {
        let module = self.module;
        let Some(id) = operand else { return !matches!(rule, Rule::Required(_) | Rule::Name) };
        match (rule, module.metadata(id)) {
            (Rule::Reference(_), Metadata::String(text)) => {
                self.state.debug.references.push((id, self.place.metadata));
                !text.is_empty()
            }
            (Rule::Required(class) | Rule::Optional(class) | Rule::Reference(class), _) => {
                self.is(id, class)
            }
            (Rule::List(class), Metadata::Tuple { operands, .. }) => {
                !self.mark(id, 1 << class as u8)
                    || operands.iter().all(|item| item.is_some_and(|item| self.is(item, class)))
            }
            // No list is of plain nodes, which leaves that mark free.
            (Rule::Types, Metadata::Tuple { operands, .. }) => {
                !self.mark(id, 1 << Class::Node as u8)
                    || operands.iter().all(|&item| self.obeys(item, Rule::Reference(Class::Type)))
            }
            (Rule::Tuple, Metadata::Tuple { .. }) => true,
            (Rule::Name, Metadata::String(text)) => !text.is_empty(),
            (Rule::Function, Metadata::Value(value)) => {
                matches!(module.ty(module.value_type(value)), Type::Function { .. })
            }
            (Rule::Variable, Metadata::Value(value)) => value.as_function().is_none(),
            _ => false,
        }
    }

    fn is(&self, id: MdId, class: Class) -> bool {
        let Some(kind) = self.kind(id) else { return false };
        let number = |field| self.module.metadata(id).debug_number(field);
        let is_type = matches!(
            kind,
            Kind::BasicType | Kind::DerivedType | Kind::CompositeType | Kind::SubroutineType
        );
        let is_local =
            matches!(kind, Kind::Subprogram | Kind::LexicalBlock | Kind::LexicalBlockFile);
        match class {
            Class::Type => is_type,
            Class::Scope => {
                is_type
                    || is_local
                    || matches!(
                        kind,
                        Kind::File | Kind::CompileUnit | Kind::Namespace | Kind::Module
                    )
            }
            Class::Node => !matches!(kind, Kind::Location | Kind::Expression),
            Class::LocalScope => is_local,
            Class::Location => kind == Kind::Location,
            Class::File => kind == Kind::File,
            Class::Signature => kind == Kind::SubroutineType,
            Class::Declaration => kind == Kind::Subprogram && number("isDefinition") == Some(0),
            Class::Member => kind == Kind::DerivedType,
            Class::Enumeration => {
                kind == Kind::CompositeType && number("tag") == Some(ENUMERATION_TAG)
            }
            Class::Subprogram => kind == Kind::Subprogram,
            Class::GlobalVariable => kind == Kind::GlobalVariable,
            Class::LocalVariable => kind == Kind::LocalVariable,
            Class::Import => kind == Kind::ImportedEntity,
            Class::TemplateParameter => {
                matches!(kind, Kind::TemplateTypeParameter | Kind::TemplateValueParameter)
            }
        }
    }

    pub(super) fn source_position(&mut self, function: FunctionId, loc: DebugLoc) {
        let position = Some((function, loc.scope, loc.inlined_at));
        if core::mem::replace(&mut self.state.debug.last_position, position) == position {
            return;
        }
        self.metadata(loc.scope);
        loc.inlined_at.iter().for_each(|&call| self.metadata(call));
        check!(
            self,
            self.is(loc.scope, Class::LocalScope),
            "the scope of !dbg must be a subprogram or block"
        );
        check!(
            self,
            loc.inlined_at.is_none_or(|call| self.is(call, Class::Location)),
            "the inlinedAt of !dbg must be a location"
        );
        if !self.state.debug.described.contains(&Value::from(function)) {
            return;
        }
        let outermost = loc.inlined_at.map(|call| self.follow(Chain::Inlining, call));
        let scope = outermost.map_or(Some(loc.scope), |call| self.field(call?, "scope"));
        // LLVM only looks at a subprogram that it first meets through a block, and DXC's own
        // output depends on that.
        if let Some(subprogram) = scope.and_then(|scope| self.follow(Chain::Scope, scope))
            && self.state.done.insert(super::Shared::Subprogram(function, subprogram))
            && scope != Some(subprogram)
        {
            let name = self.field(subprogram, "linkageName").or(self.field(subprogram, "name"));
            let describes = self.md_constant(self.field(subprogram, "function"))
                == Some(function.into())
                || self.md_string(name).unwrap_or_default() == self.module.name(function);
            check!(self, describes, "!dbg lies in the subprogram of another function");
        }
    }

    /// Checks a call of `llvm.dbg.declare` or `llvm.dbg.value`.
    pub(super) fn debug_variable(&mut self, call: InstId, args: &[Value]) {
        let module = self.module;
        let &[subject, .., variable, expression] = args else { return };
        let [Some(subject), Some(variable), Some(expression)] =
            [subject, variable, expression].map(Value::as_metadata)
        else {
            return;
        };
        let valid = matches!(
            module.metadata(subject),
            Metadata::Value(_) | Metadata::Tuple { operands: [], .. }
        );
        check!(self, valid, "a debug intrinsic describes a value or !{{}}");
        let (true, Metadata::Debug { kind: Kind::Expression, numbers, .. }) =
            (self.is(variable, Class::LocalVariable), module.metadata(expression))
        else {
            return self.report(format_args!(
                "a debug intrinsic needs a local variable and an expression"
            ));
        };
        let Some(loc) = module.debug_loc(call) else {
            return self.report(format_args!("a debug intrinsic needs !dbg"));
        };
        let own = self.field(variable, "scope").and_then(|scope| self.follow(Chain::Scope, scope));
        let pair = own.zip(self.follow(Chain::Scope, loc.scope));
        check!(
            self,
            pair.is_none_or(|(a, b)| a == b),
            "the variable and !dbg lie in different subprograms"
        );

        let flags = module.metadata(variable).debug_number("flags").unwrap_or(0);
        if self.state.debug.has_units
            && flags & ARTIFICIAL == 0
            && let &[.., 0x9d, offset, size] = numbers
            && let Some(ty) =
                self.field(variable, "type").and_then(|ty| self.follow(Chain::Size, ty))
            && let Some(total) = module.metadata(ty).debug_number("size")
        {
            check!(
                self,
                offset.saturating_add(size) <= total && size != total,
                "the piece must be a proper part of its variable"
            );
        }
    }

    pub(super) fn finish_debug_info(&mut self) {
        while let Some((identifier, user)) = self.state.debug.references.pop() {
            self.place.metadata = user;
            let tables = &self.state.debug;
            check!(
                self,
                !tables.has_units || tables.identified.contains_key(&identifier),
                "no retained type has the identifier that this node refers to"
            );
        }
    }

    /// The end of a chain; `None` if it breaks off or runs in a circle.
    fn follow(&mut self, chain: Chain, start: MdId) -> Option<MdId> {
        let mut next = Some(start);
        let end = loop {
            let Some(id) = next else { break None };
            if let Some(&end) = self.state.debug.ends.get(&(chain, id)) {
                break end;
            }
            let node = self.module.metadata(id);
            next = match (chain, self.kind(id)) {
                (Chain::Scope, Some(Kind::Subprogram)) => break Some(id),
                (Chain::Scope, Some(Kind::LexicalBlock | Kind::LexicalBlockFile)) => {
                    node.debug_operand("scope")
                }
                (Chain::Inlining, Some(Kind::Location)) => match node.debug_operand("inlinedAt") {
                    None => break Some(id),
                    outer => outer,
                },
                (Chain::Size, _) if node.debug_number("size") > Some(0) => break Some(id),
                (Chain::Size, Some(Kind::DerivedType)) => node.debug_operand("baseType"),
                (Chain::Size, None) => self.state.debug.identified.get(&id).copied(),
                _ => None,
            };
            self.state.debug.ends.insert((chain, id), None);
            self.state.debug.path.push(id);
        };
        let Tables { ends, path, .. } = &mut self.state.debug;
        ends.extend(path.drain(..).map(|id| ((chain, id), end)));
        end
    }

    fn kind(&self, id: MdId) -> Option<Kind> {
        if let Metadata::Debug { kind, .. } = self.module.metadata(id) { Some(kind) } else { None }
    }

    fn field(&self, id: MdId, name: &str) -> Option<MdId> {
        self.module.metadata(id).debug_operand(name)
    }
}
