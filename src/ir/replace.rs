//! Edits that touch several places at once: replacing uses, splitting blocks, resizing phis.

use alloc::vec::Vec;

use crate::error::{Result, ensure, error};
use crate::metadata::Stored;
use crate::operation::Form;
use crate::*;

type Replacements = ValueTable<Option<Value>>;

/// Replacing values and reshaping control flow.
impl Module {
    /// Makes everything that uses the first value of a pair use the second: instructions,
    /// constants, initialisers and metadata. It takes one pass over the module, so gather the pairs
    /// and call it once.
    ///
    /// - Chains are followed: `(a, b)` with `(b, c)` turns both into `c`. A cycle is an error.
    /// - A replacement keeps its own operands, so `(a, f(a))` wraps `a`.
    /// - A symbol or constant expression can only give way to a constant. Other constants, such as
    ///   `i32 1`, have no identity and cannot be replaced.
    pub fn replace_all_uses(&mut self, pairs: &[(Value, Value)]) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let mut replacements = self.replacements(pairs)?;
        if pairs.iter().any(|(old, _)| old.is_constant()) {
            self.check_symbols()?;
            self.rebuild_constants(&mut replacements)?;
            self.replace_in_symbols(&replacements);
        }
        self.edited();
        for (index, node) in self.insts.iter().enumerate() {
            let itself = Value::from(InstId::new(index));
            let may_use_itself = matches!(node.operation.form, Form::Phi(_));
            for operand in &mut self.pools.values[node.operation.values.range()] {
                match replacements[*operand] {
                    Some(new) if new != itself || may_use_itself => *operand = new,
                    _ => {}
                }
            }
        }
        let mut changed = false;
        for entry in &mut self.metadata.entries {
            if let Stored::Value(value) = entry
                && let Some(new) = replacements[*value]
            {
                (*value, changed) = (new, true);
            }
        }
        if changed {
            self.metadata_changed();
        }
        Ok(())
    }

    /// Checks the pairs, and maps each old value to the end of its chain.
    fn replacements(&self, pairs: &[(Value, Value)]) -> Result<Replacements> {
        let mut table = Replacements::new(self, None);
        for &(old, new) in pairs.iter().filter(|(old, new)| old != new) {
            self.expect_type(new, self.data_type_of(old)?)?;
            let has_identity = matches!(self.as_constant(old), None | Some(Constant::Expr(_)));
            ensure!(has_identity, Invalid, "a plain constant cannot be replaced everywhere");
            ensure!(
                new.is_constant() || !old.is_constant(),
                Invalid,
                "only a constant can replace {old:?}"
            );
            let earlier = table[old].replace(new);
            ensure!(earlier.is_none_or(|v| v == new), Invalid, "{old:?} has two replacements");
        }
        let mut chain = Vec::new();
        for &(old, _) in pairs.iter().filter(|(old, new)| old != new) {
            let mut end = old;
            while let Some(next) = table[end] {
                ensure!(chain.len() < pairs.len(), Invalid, "the replacements form a cycle");
                chain.push(core::mem::replace(&mut end, next));
            }
            chain.drain(..).for_each(|link| table[link] = Some(end));
        }
        Ok(table)
    }

    /// Constants are shared and never change, so each that holds a replaced value gets a successor.
    fn rebuild_constants(&mut self, replacements: &mut Replacements) -> Result<()> {
        let mut operands = Vec::new();
        for id in self.constants() {
            let old = self.constant_operands(id);
            let affected = old.iter().any(|&operand| replacements[operand].is_some());
            if affected && replacements[id.into()].is_none() {
                operands.clear();
                operands.extend(old.iter().map(|&value| replacements[value].unwrap_or(value)));
                replacements[id.into()] = Some(self.constant_with_operands(id, &operands)?);
            }
        }
        Ok(())
    }

    fn constant_with_operands(&mut self, id: ConstId, operands: &[Value]) -> Result<Value> {
        let ty = self.type_of(id);
        let Constant::Expr(expr) = self.constant(id) else {
            return self.add_constant(ty, Constant::Aggregate(operands));
        };
        let mut scratch = operation::Pools::default();
        let operation = scratch.store(expr);
        scratch.values.copy_from_slice(operands);
        self.add_expression(scratch.view(&operation, ty))
    }

    fn replace_in_symbols(&mut self, replacements: &Replacements) {
        let initializers = self.globals.entries.iter_mut().filter(|entry| entry.live);
        let initializers = initializers.filter_map(|entry| entry.properties.initializer.as_mut());
        let functions = self.functions.entries.iter_mut().filter(|entry| entry.live);
        let extras = functions.flat_map(|entry| {
            let Function { prefix, prologue, personality, .. } = &mut entry.properties;
            [prefix, prologue, personality].into_iter().flatten()
        });
        let aliases = self.aliases.entries.iter_mut().filter(|entry| entry.live);
        let targets = aliases.map(|entry| &mut entry.properties.target);
        for value in initializers.chain(extras).chain(targets) {
            *value = replacements[*value].unwrap_or(*value);
        }
    }

    /// Moves `first` and what follows it into a new block, placed next, and ends the old block with
    /// a branch there. Phis that named the old block now name the new one, which is returned.
    ///
    /// It takes time for each instruction moved: to split a block often, work from its end.
    pub fn split_block(&mut self, first: InstId) -> Result<BlockId> {
        self.resolve(Position::Before(first))?;
        let (Some(head), Some(function)) = (self.inst_block(first), self.inst_function(first))
        else {
            return Err(error!(Handle, "the instruction is in no function"));
        };
        ensure!(
            !matches!(self.inst(first), Inst::Phi { .. } | Inst::LandingPad { .. }),
            Invalid,
            "a block cannot be split before a phi or landing pad"
        );
        let tail = self.create_block();
        self.place_block(tail, function, self.next_block(head))?;
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_inst(inst, Position::End(tail))?;
        }
        let branch = self.insert(Position::End(head), Inst::Br { target: tail })?;
        self.set_debug_loc(branch, self.debug_loc(first))?;

        let mut successors = self.successors(tail).to_vec();
        successors.sort_unstable();
        successors.dedup();
        let phis: Vec<_> = successors.iter().flat_map(|&block| self.phis(block)).collect();
        for phi in phis {
            let span = self.pools.block_span(&self.insts[phi.index()].operation);
            let incoming = self.pools.blocks[span.range()].iter_mut();
            incoming.filter(|block| **block == head).for_each(|block| *block = tail);
        }
        Ok(tail)
    }

    /// The phis at the start of a block.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts(block).take_while(|&inst| matches!(self.inst(inst), Inst::Phi { .. }))
    }

    /// Appends incoming values to a phi, each with the block that it comes from.
    pub fn add_incoming(&mut self, phi: InstId, incoming: &[(Value, BlockId)]) -> Result<()> {
        self.check_phi(phi)?;
        let values = self.operands(phi).iter().copied().chain(incoming.iter().map(|pair| pair.0));
        let blocks = self.block_operands(phi).iter().copied();
        let blocks: Vec<_> = blocks.chain(incoming.iter().map(|pair| pair.1)).collect();
        let values: Vec<_> = values.collect();
        self.set_inst(phi, Inst::Phi { ty: self.type_of(phi), values: &values, blocks: &blocks })
    }

    /// Removes a phi's value for one edge from `block`, and returns it. A block with several edges
    /// to the phi, as from a switch, keeps its other entries.
    pub fn remove_incoming(&mut self, phi: InstId, block: BlockId) -> Result<Value> {
        self.check_phi(phi)?;
        let position = self.block_operands(phi).iter().position(|&from| from == block);
        let position =
            position.ok_or_else(|| error!(Invalid, "the phi does not name the block"))?;
        let removed = self.operands(phi)[position];
        self.operands_moved(phi);
        let operation = &mut self.insts[phi.index()].operation;
        let blocks = self.pools.block_span(operation);
        self.pools.blocks[blocks.range()][position..].rotate_left(1);
        self.pools.values[operation.values.range()][position..].rotate_left(1);
        operation.values.len -= 1;
        Ok(removed)
    }

    fn check_phi(&self, phi: InstId) -> Result<()> {
        self.checked_type_of(phi.into())?;
        ensure!(matches!(self.inst(phi), Inst::Phi { .. }), Invalid, "the instruction is no phi");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `i32 f(i32 %x)` with one empty block.
    fn function() -> (Module, FunctionId, BlockId, Value) {
        let mut module = Module::new();
        let ty = module.function_type(TypeId::I32, &[TypeId::I32]).unwrap();
        let function = module.add_function("f", ty).unwrap();
        let block = module.append_block(function).unwrap();
        let argument = module.argument(function, 0).unwrap();
        (module, function, block, argument)
    }

    fn add(module: &mut Module, block: BlockId, lhs: Value, rhs: Value) -> InstId {
        let sum = Inst::Binary { op: BinOp::Add, flags: OpFlags::NONE, lhs, rhs };
        module.insert(Position::End(block), sum).unwrap()
    }

    #[test]
    fn chains_are_followed_and_wrappers_keep_their_operand() {
        let (mut module, _, block, x) = function();
        let a = add(&mut module, block, x, x);
        let b = add(&mut module, block, x, x);
        let wrapper = add(&mut module, block, b.into(), x);
        let user = add(&mut module, block, a.into(), b.into());
        let wrapped = module.add_metadata(Metadata::Value(a.into())).unwrap();
        module.replace_all_uses(&[(a.into(), b.into()), (b.into(), wrapper.into())]).unwrap();
        assert_eq!(module.operands(user), [wrapper.into(); 2]);
        assert_eq!(module.operands(wrapper), [b.into(), x]);
        assert_eq!(module.metadata(wrapped), Metadata::Value(wrapper.into()));
    }

    #[test]
    fn a_global_is_replaced_inside_constants_initialisers_and_metadata() {
        let (mut module, _, block, x) = function();
        let [old, new] = ["old", "new"].map(|n| module.add_global(n, TypeId::I32, 0).unwrap());
        let [(old_int, old_array), (new_int, new_array)] = [old, new].map(|global| {
            let cast = Inst::Cast { op: CastOp::PtrToInt, value: global.into(), to: TypeId::I32 };
            let int = module.add_expression(cast).unwrap();
            let ty = module.add_type(Type::Array { element: TypeId::I32, len: 2 }).unwrap();
            (int, module.add_constant(ty, Constant::Aggregate(&[int, int])).unwrap())
        });
        let table = module.add_global("table", module.type_of(old_array), 0).unwrap();
        module.global_mut(table).initializer = Some(old_array);
        let user = add(&mut module, block, old_int, x);
        let wrapped = module.add_metadata(Metadata::Value(old_int)).unwrap();
        module.replace_all_uses(&[(old.into(), new.into())]).unwrap();
        assert_eq!(module.operands(user), [new_int, x]);
        assert_eq!(module.global(table).initializer, Some(new_array));
        assert_eq!(module.metadata(wrapped), Metadata::Value(new_int));
    }

    #[test]
    fn refused_replacements_change_nothing() {
        let (mut module, _, block, x) = function();
        let a = add(&mut module, block, x, x).into();
        let user = add(&mut module, block, a, x);
        let (one, float) = (module.i32(1), module.f32(1.0));
        for pairs in
            [[(a, x), (x, a)], [(a, x), (x, float)], [(a, x), (one, x)], [(a, x), (a, one)]]
        {
            assert!(module.replace_all_uses(&pairs).is_err(), "{pairs:?}");
            assert_eq!(module.operands(user), [a, x]);
        }
    }

    #[test]
    fn splitting_a_loop_renames_the_edge_in_its_phi() {
        let (mut module, function, entry, x) = function();
        let body = module.append_block(function).unwrap();
        module.insert(Position::End(entry), Inst::Br { target: body }).unwrap();
        let phi = Inst::Phi { ty: TypeId::I32, values: &[x], blocks: &[entry] };
        let phi = module.insert(Position::End(body), phi).unwrap();
        let next = add(&mut module, body, phi.into(), x);
        module.add_incoming(phi, &[(next.into(), body)]).unwrap();
        module.insert(Position::End(body), Inst::Br { target: body }).unwrap();

        assert!(module.split_block(phi).is_err());
        let tail = module.split_block(next).unwrap();
        assert_eq!(module.blocks(function).collect::<Vec<_>>(), [entry, body, tail]);
        assert_eq!((module.successors(body), module.successors(tail)), (&[tail][..], &[body][..]));
        assert_eq!(module.block_operands(phi), [entry, tail]);

        assert_eq!(module.remove_incoming(phi, entry), Ok(x));
        assert!(module.remove_incoming(phi, entry).is_err());
        assert_eq!(module.operands(phi), [next.into()]);
        assert_eq!(module.block_operands(phi), [tail]);
    }
}
