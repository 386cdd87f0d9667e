//! The walk over reachable metadata, and the named metadata that LLVM knows.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Pass;
use crate::*;

const VISITED: u16 = 1 << 15;

impl<'a> Pass<'a> {
    pub(super) fn named_metadata(&mut self) {
        for (name, nodes) in self.module.named_metadata() {
            match name {
                b"llvm.dbg.cu" => self.compile_units(nodes),
                b"llvm.module.flags" => self.module_flags(nodes),
                b"llvm.ident" => {
                    for &node in nodes {
                        self.place.metadata = Some(node);
                        let valid = matches!(*self.module.md_operands(node), [text] if self.md_string(text).is_some());
                        check!(self, valid, "an entry of !llvm.ident must hold one string");
                    }
                }
                _ => {}
            }
            nodes.iter().for_each(|&node| self.metadata(node));
        }
    }

    fn module_flags(&mut self, nodes: &[MdId]) {
        const REQUIRE: u64 = 3;
        let module = self.module;
        let (mut values, mut requirements) = (HashMap::new(), Vec::new());
        for &node in nodes {
            self.place.metadata = Some(node);
            let flag = || {
                let &[behavior, name, value] = module.md_operands(node) else { return None };
                Some((module.as_int(self.md_constant(behavior)?)?, self.md_string(name)?, value))
            };
            match flag() {
                Some((REQUIRE, _, value)) => requirements.push((node, value)),
                Some((behavior @ 1..=6, name, value)) => {
                    let is_list = value.is_some_and(|id| module.check_node(id).is_ok());
                    check!(
                        self,
                        behavior < 5 || is_list,
                        "a module flag that appends must hold a node"
                    );
                    check!(
                        self,
                        values.insert(name, value).is_none(),
                        "the module flag is set twice"
                    );
                }
                _ => self.report(format_args!(
                    "a module flag must be a behavior from 1 to 6, a name and a value"
                )),
            }
        }
        for (node, pair) in requirements {
            self.place.metadata = Some(node);
            let met = matches!(pair.map(|id| module.md_operands(id)), Some(&[name, value])
                if self.md_string(name).and_then(|name| values.get(name)) == Some(&value));
            check!(self, met, "the module flag that this one requires is missing or different");
        }
    }

    pub(super) fn metadata_argument(&mut self, function: FunctionId, id: MdId) {
        match self.module.metadata(id) {
            Metadata::Value(local) if local.is_local() => {
                // Metadata that wraps a removed instruction is written as an empty node.
                if !self.module.is_removed(local) {
                    self.is_own(function, local);
                }
            }
            _ => self.metadata(id),
        }
    }

    /// Checks everything that `root` reaches and that was not checked before.
    #[inline]
    pub(super) fn metadata(&mut self, root: MdId) {
        if self.mark(root, VISITED) {
            self.walk(root);
        }
        self.place.metadata = None;
    }

    fn walk(&mut self, root: MdId) {
        let module = self.module;
        let mut next = Some(root);
        while let Some(id) = next.take().or_else(|| self.state.md_pending.pop()) {
            self.place.metadata = Some(id);
            if let Metadata::Debug { kind, .. } = module.metadata(id) {
                self.debug_node(id, kind);
            }
            for &operand in module.md_operands(id).iter().flatten() {
                match module.metadata(operand) {
                    Metadata::String(_) => {}
                    Metadata::Value(value) => {
                        check!(
                            self,
                            !value.is_local(),
                            "a node cannot hold an instruction or parameter"
                        );
                    }
                    _ if self.mark(operand, VISITED) => self.state.md_pending.push(operand),
                    _ => {}
                }
            }
        }
    }

    /// Sets a mark on a piece of metadata, and tells whether it is new.
    #[inline]
    pub(super) fn mark(&mut self, id: MdId, mark: u16) -> bool {
        let marks = &mut self.state.md_marks[id.index()];
        core::mem::replace(marks, *marks | mark) & mark == 0
    }

    pub(super) fn md_string(&self, id: Option<MdId>) -> Option<&'a [u8]> {
        if let Metadata::String(text) = self.module.metadata(id?) { Some(text) } else { None }
    }

    pub(super) fn md_constant(&self, id: Option<MdId>) -> Option<Value> {
        match self.module.metadata(id?) {
            Metadata::Value(value) if value.is_constant() => Some(value),
            _ => None,
        }
    }
}
