//! Which signature scalars the code touches, and which outputs depend on which inputs.
//!
//! Dependencies are overstated, never missed: all of memory counts as one variable, and every
//! branch as deciding every phi and every store that does not always run.

use dxil_base::ShaderKind;
use dxil_ir::{Cfg, Inst, Module, PostDominators};
use dxil_metadata::{Dependencies, SignatureElement, SignatureKind, Signatures, ViewIdState};
use dxil_ops::{Call, Op};

/// The scalars of one signature, four for each of its 32 rows.
type Scalars = u128;

/// A call that reads or writes one column of an element.
pub(super) struct Access {
    pub(super) signature: SignatureKind,
    pub(super) element: usize,
    /// `None` if it is computed.
    pub(super) row: Option<u64>,
    pub(super) column: u32,
    writes: bool,
}

impl Access {
    pub(super) fn of(module: &Module, call: &Call<'_>) -> Option<Self> {
        use SignatureKind::{Input, Output, PatchConstantOrPrimitive as Third};
        let (signature, writes) = match call.op() {
            Op::LOAD_INPUT
            | Op::EVAL_SNAPPED
            | Op::EVAL_SAMPLE_INDEX
            | Op::EVAL_CENTROID
            | Op::ATTRIBUTE_AT_VERTEX => (Input, false),
            Op::LOAD_OUTPUT_CONTROL_POINT => (Output, false),
            Op::LOAD_PATCH_CONSTANT => (Third, false),
            Op::STORE_OUTPUT | Op::STORE_VERTEX_OUTPUT => (Output, true),
            Op::STORE_PATCH_CONSTANT | Op::STORE_PRIMITIVE_OUTPUT => (Third, true),
            _ => return None,
        };
        let &[element, row, column, ..] = call.args() else { return None };
        let column = module.as_int(column).filter(|&column| column < 4)? as u32;
        Some(Self {
            signature,
            element: module.as_int(element)?.try_into().ok()?,
            row: module.as_int(row),
            column,
            writes,
        })
    }

    /// The stream and the scalars that it may touch.
    fn scalars(&self, signatures: &Signatures) -> Option<(usize, Scalars)> {
        let element = signatures[self.signature]
            .get(self.element)
            .filter(|element| element.is_allocated())?;
        let rows =
            (0..element.rows.min(32)).filter(|&row| self.row.is_none_or(|only| only == row.into()));
        let bits =
            rows.filter_map(|row| Scalars::checked_shl(1, scalar(element, row, self.column)?));
        Some((element.stream as usize, bits.fold(0, |all, bit| all | bit)))
    }
}

fn scalar(element: &SignatureElement, row: u32, column: u32) -> Option<u32> {
    let row = u32::try_from(element.start_row).ok()?.checked_add(row).filter(|&row| row < 32)?;
    Some(row * 4 + u32::try_from(element.start_column).ok()? + column)
        .filter(|&scalar| scalar < Scalars::BITS)
}

fn scalar_count(elements: &[SignatureElement], stream: usize) -> u32 {
    let last = |element: &SignatureElement| {
        scalar(element, element.rows.checked_sub(1)?, u32::from(element.columns).checked_sub(1)?)
    };
    elements
        .iter()
        .filter(|element| element.stream as usize == stream)
        .filter_map(last)
        .max()
        .map_or(0, |last| last + 1)
}

/// What a value is computed from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Sources {
    inputs: Scalars,
    patch_constants: Scalars,
    view_id: bool,
}

impl Sources {
    fn join(self, other: Self) -> Self {
        Self {
            inputs: self.inputs | other.inputs,
            patch_constants: self.patch_constants | other.patch_constants,
            view_id: self.view_id || other.view_id,
        }
    }
}

/// The sources of each instruction, by its index.
fn trace(module: &Module, signatures: &Signatures) -> Vec<Sources> {
    let count = module.inst_table_len();
    let (control, memory, outputs) = (count, count + 1, count + 2);
    let (mut sources, mut readers) =
        (vec![Sources::default(); count + 3], vec![Vec::new(); count + 3]);
    for &function in module.functions() {
        let post_dominators = PostDominators::new(&Cfg::new(module, function));
        for block in module.blocks(function) {
            let always = module
                .entry_block(function)
                .is_some_and(|entry| post_dominators.post_dominates(block, entry));
            for inst in module.insts(block) {
                let at = inst.index();
                let mut flow = |from: usize, to: usize| readers[from].push(to);
                for operand in module.operands(inst) {
                    // Arguments and results of the shader's own functions count as memory.
                    operand
                        .as_inst()
                        .map(|source| source.index())
                        .or(operand.as_arg().map(|_| memory))
                        .inspect(|&from| flow(from, at));
                }
                let call = Call::new(module, inst);
                let (reads, writes) = match module.inst(inst) {
                    Inst::Load { .. } => (true, false),
                    Inst::Store { .. } | Inst::Ret { value: Some(_) } => (false, true),
                    Inst::AtomicRmw { .. } | Inst::CmpXchg { .. } => (true, true),
                    Inst::Call { .. } => (call.is_none(), call.is_none()),
                    _ => (false, false),
                };
                match module.inst(inst) {
                    Inst::CondBr { .. } | Inst::Switch { .. } => flow(at, control),
                    Inst::Phi { .. } => flow(control, at),
                    _ if !always && (writes || module.type_of(inst) == dxil_ir::TypeId::VOID) => {
                        flow(control, at)
                    }
                    _ => {}
                }
                let edges = [(reads, memory, at), (writes, at, memory)];
                edges.into_iter().filter(|edge| edge.0).for_each(|(_, from, to)| flow(from, to));

                sources[at].view_id = call.is_some_and(|call| call.op() == Op::VIEW_ID);
                let Some(access) = call.and_then(|call| Access::of(module, &call)) else {
                    continue;
                };
                let scalars = access.scalars(signatures).map_or(0, |touched| touched.1);
                match (access.signature, access.writes) {
                    (SignatureKind::Input, _) => sources[at].inputs = scalars,
                    (SignatureKind::Output, false) => flow(outputs, at),
                    (SignatureKind::Output, true) => flow(at, outputs),
                    (_, false) => sources[at].patch_constants = scalars,
                    (_, true) => {}
                }
            }
        }
    }
    let mut pending: Vec<_> =
        (0..count).rev().filter(|&at| sources[at] != Sources::default()).collect();
    while let Some(from) = pending.pop() {
        for &to in &readers[from] {
            let joined = sources[to].join(sources[from]);
            if std::mem::replace(&mut sources[to], joined) != joined {
                pending.push(to);
            }
        }
    }
    sources
}

/// The words of `dx.viewIdState` for a module with one entry point.
pub(super) fn state(module: &Module, stage: ShaderKind, signatures: &Signatures) -> Vec<u32> {
    const THIRD: usize = 4;
    let sources = trace(module, signatures);
    // For each output stream, then for the third signature.
    let mut written = vec![[Sources::default(); Scalars::BITS as usize]; THIRD + 1];
    let mut uses_view_id = false;
    for call in Call::in_module(module) {
        uses_view_id |= call.op() == Op::VIEW_ID;
        let Some(access) = Access::of(module, &call).filter(|access| access.writes) else {
            continue;
        };
        let Some((stream @ ..THIRD, scalars)) = access.scalars(signatures) else { continue };
        let table =
            &mut written[if access.signature == SignatureKind::Output { stream } else { THIRD }];
        for (_, all) in table.iter_mut().enumerate().filter(|(bit, _)| scalars >> bit & 1 != 0) {
            *all = all.join(sources[call.inst().index()]);
        }
    }

    let mask = |results: &[Sources], depends: &dyn Fn(&Sources) -> bool| -> Vec<u32> {
        let word = |chunk: &[Sources]| {
            chunk.iter().rev().fold(0, |word, result| word << 1 | u32::from(depends(result)))
        };
        results.chunks(32).map(word).collect()
    };
    let input_scalars = scalar_count(&signatures.input, 0);
    let from_inputs = |table: usize, scalars: u32| {
        let results = &written[table][..scalars as usize];
        let masks = (0..input_scalars)
            .flat_map(|bit| mask(results, &|result| result.inputs >> bit & 1 != 0));
        let view_id_mask =
            if uses_view_id { mask(results, &|result| result.view_id) } else { Vec::new() };
        Dependencies { scalars, view_id_mask, masks: masks.collect() }
    };
    let mut state = ViewIdState::default();
    let streams = if stage == ShaderKind::GEOMETRY { THIRD } else { 1 };
    let third = scalar_count(&signatures.patch_constant_or_primitive, 0);
    state.input_scalars = input_scalars;
    state.outputs = (0..streams)
        .map(|stream| from_inputs(stream, scalar_count(&signatures.output, stream)))
        .collect();
    state.patch_constant_or_primitive = match stage {
        ShaderKind::HULL | ShaderKind::MESH => Some(from_inputs(THIRD, third)),
        ShaderKind::DOMAIN => {
            let results = &written[0][..scalar_count(&signatures.output, 0) as usize];
            let masks = (0..third)
                .flat_map(|bit| mask(results, &|result| result.patch_constants >> bit & 1 != 0));
            Some(Dependencies { scalars: third, view_id_mask: Vec::new(), masks: masks.collect() })
        }
        _ => None,
    };
    state.to_words()
}

#[cfg(test)]
mod tests {
    use dxil_shader::Shader;
    use dxil_test_support::{files, read};

    #[test]
    fn no_dependency_that_dxc_finds_is_missed() {
        let (mut count, mut equal, mut faults) = (0, 0, Vec::new());
        for path in files(&["dxc"], ".dxil") {
            let bytes = read(&path);
            let Ok(shader) = Shader::open(&bytes) else { continue };
            let metadata = shader.metadata();
            let theirs = &metadata.view_id_state;
            if !theirs.is_empty() {
                let ours = super::state(
                    shader.module(),
                    metadata.kind,
                    &metadata.entry_points[0].signatures,
                );
                let covers =
                    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a & b == *b);
                faults.extend(
                    (!covers).then(|| format!("{}: {ours:x?} {theirs:x?}", path.display())),
                );
                (count, equal) = (count + 1, equal + u32::from(ours == *theirs));
            }
        }
        println!("{equal} of {count} are equal");
        assert!(equal > count / 2 && faults.is_empty(), "{}", faults.join("\n"));
    }
}
