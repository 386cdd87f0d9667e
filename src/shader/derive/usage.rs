//! Facts that STAT has and that older shader models and validators keep out of the main module.
//! Without them reflection would call every constant and signature element unused.

use dxil_base::{ResourceKind, ShaderModel, ValidatorVersion};
use dxil_ir::{BinOp, Inst, InstId, Module, Type, TypeId, Value};
use dxil_metadata::{DxilMetadata, FieldAnnotation, SignatureKind};
use dxil_ops::{Call, Op};
use hashbrown::HashMap;

use crate::{Handles, ShaderFlags};

/// The bytes of a constant buffer's row.
const ROW: u32 = 16;

pub(super) fn add_missing_facts(module: &Module, metadata: &mut DxilMetadata) {
    if metadata.validator_version == ValidatorVersion::NONE {
        return;
    }
    if !metadata.validator_version.at_least(1, 5) && !metadata.is_library() {
        mark_used_columns(module, metadata);
    }
    if metadata.shader_model < ShaderModel::new(6, 5) && !metadata.struct_annotations.is_empty() {
        mark_used_members(module, metadata);
    }
    if metadata.shader_model < ShaderModel::new(6, 8) {
        add_vector_sizes(module, metadata);
    }
}

fn mark_used_columns(module: &Module, metadata: &mut DxilMetadata) {
    let Some(entry) = metadata.entry_points.first_mut() else { return };
    for call in Call::in_module(module) {
        let signature = match call.op() {
            Op::LOAD_INPUT => SignatureKind::Input,
            Op::STORE_OUTPUT | Op::STORE_VERTEX_OUTPUT => SignatureKind::Output,
            Op::LOAD_PATCH_CONSTANT | Op::STORE_PATCH_CONSTANT | Op::STORE_PRIMITIVE_OUTPUT => {
                SignatureKind::PatchConstantOrPrimitive
            }
            _ => continue,
        };
        if let [id, _, column, ..] = *call.args()
            && let (Some(id), Some(column @ 0..4)) = (module.as_int(id), module.as_int(column))
            && let Some(element) = entry.signatures[signature].get_mut(id as usize)
        {
            element.usage_mask |= 1 << column;
        }
    }
}

/// A read counts for the last member that starts at or before it. Like DXC, this leaves a buffer of
/// one member unmarked.
fn mark_used_members(module: &Module, metadata: &mut DxilMetadata) {
    let mut reads = Reads::find(module, metadata);
    for annotation in metadata.struct_annotations.iter_mut().filter(|it| it.fields.len() > 1) {
        let Some(offsets) = reads.remove(&annotation.ty) else { continue };
        let mut fields: Vec<_> = annotation.fields.iter_mut().collect();
        fields.sort_by_key(|field| field.offset);
        for offset in offsets {
            let after = fields.partition_point(|field| field.offset <= Some(offset));
            fields[..after].last_mut().into_iter().for_each(|field| field.used = true);
        }
    }
}

struct Reads<'a> {
    module: &'a Module,
    handles: Handles<'a>,
    native_16_bit: bool,
    /// The constant term of each sum. A dynamic index counts as 0, the first element of its array.
    fixed_parts: HashMap<InstId, u32>,
    offsets: HashMap<TypeId, Vec<u32>>,
}

impl<'a> Reads<'a> {
    /// The byte offsets that are read, for the struct of each constant or texture buffer.
    fn find(module: &'a Module, metadata: &'a DxilMetadata) -> HashMap<TypeId, Vec<u32>> {
        let mut reads = Self {
            module,
            handles: Handles::new(module, metadata),
            native_16_bit: ShaderFlags::declared(metadata)
                .contains(ShaderFlags::NATIVE_LOW_PRECISION),
            fixed_parts: HashMap::new(),
            offsets: HashMap::new(),
        };
        let insts = || module.functions().iter().flat_map(|&id| module.function_insts(id));
        insts().for_each(|inst| reads.note_sum(inst));
        insts().for_each(|inst| reads.note_read(inst));
        reads.offsets
    }

    fn fixed_part(&self, value: Value) -> u32 {
        let sum = || self.fixed_parts.get(&value.as_inst()?).copied();
        self.module.as_int(value).map(|int| int as u32).or_else(sum).unwrap_or(0)
    }

    fn note_sum(&mut self, inst: InstId) {
        let part = |value| self.fixed_part(value);
        let sum = match self.module.inst(inst) {
            Inst::Binary { op: BinOp::Add, lhs, rhs, .. } => part(lhs).wrapping_add(part(rhs)),
            Inst::Binary { op: BinOp::Or, lhs, rhs, .. } => part(lhs) | part(rhs),
            Inst::Select { if_true, if_false, .. } => part(if_true).min(part(if_false)),
            Inst::Phi { values, .. } => values.iter().copied().map(part).min().unwrap_or(0),
            _ => return,
        };
        self.fixed_parts.insert(inst, sum);
    }

    fn note_read(&mut self, inst: InstId) {
        match self.module.inst(inst) {
            Inst::ExtractValue { aggregate, indices: &[index] } => {
                let size = match self.module.ty(self.module.type_of(inst)).bits() {
                    Some(64) => 8,
                    Some(16) if self.native_16_bit => 2,
                    _ => 4,
                };
                self.note(aggregate, index.wrapping_mul(size), size);
            }
            // Any member may be taken from a row that is merged with others.
            Inst::Phi { values, .. } => values.iter().for_each(|&row| self.note(row, 0, ROW)),
            Inst::Call { .. }
                if Call::new(self.module, inst)
                    .is_some_and(|call| call.op() == Op::CBUFFER_LOAD) =>
            {
                self.note(inst.into(), 0, 1);
            }
            _ => {}
        }
    }

    /// Records bytes of what `load` gives, if it reads a constant or texture buffer.
    fn note(&mut self, load: Value, start: u32, size: u32) {
        let Some(call) = Call::of_value(self.module, load) else { return };
        let unit = match call.op() {
            Op::CBUFFER_LOAD => 1,
            Op::CBUFFER_LOAD_LEGACY | Op::BUFFER_LOAD => ROW,
            _ => return,
        };
        if let [handle, place, ..] = *call.args()
            && let Some(buffer) = self.handles.resolve(handle).and_then(|handle| handle.resource)
            && matches!(buffer.kind, ResourceKind::CBUFFER | ResourceKind::TBUFFER)
        {
            let first = self.fixed_part(place).wrapping_mul(unit).wrapping_add(start);
            let offsets = (0..size).step_by(2).map(|byte| first.wrapping_add(byte));
            self.offsets.entry(buffer.hlsl_type(self.module)).or_default().extend(offsets);
        }
    }
}

fn add_vector_sizes(module: &Module, metadata: &mut DxilMetadata) {
    let add = |field: &mut FieldAnnotation, ty: TypeId| {
        let mut ty = module.pointee(ty).unwrap_or(ty);
        while let Type::Array { element, .. } = module.ty(ty) {
            ty = element;
        }
        if let (Type::Vector { len, .. }, Some(_), None) =
            (module.ty(ty), field.component_type, field.matrix)
        {
            field.vector_size = len;
        }
    };
    for annotation in &mut metadata.struct_annotations {
        let members = module.ty(annotation.ty).parts();
        annotation.fields.iter_mut().zip(members).for_each(|(field, ty)| add(field, ty));
    }
    for annotation in &mut metadata.function_annotations {
        let (result, parameters) = module.signature(annotation.function);
        add(&mut annotation.result.field, result);
        annotation
            .parameters
            .iter_mut()
            .zip(parameters)
            .for_each(|(it, &ty)| add(&mut it.field, ty));
    }
}
