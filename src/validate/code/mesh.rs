//! The rules for the calls that mesh and amplification shaders make once, and in order.

use dxil_base::ShaderKind;
use dxil_ir::InstId;
use dxil_ops::Op;

use super::Walker;
use crate::context::Entry;
use crate::findings::fail;
use crate::flow::Flow;

const LARGEST_PAYLOAD: u64 = 16 << 10;

impl Walker<'_> {
    pub(super) fn calls_of(&self, op: Op) -> impl DoubleEndedIterator<Item = InstId> {
        self.ordered.iter().filter(move |call| call.0 == op).map(|call| call.1)
    }

    pub(super) fn check_mesh_calls(&self, flow: &Flow<'_>) {
        let cx = self.cx;
        for call in self.calls_of(Op::SET_MESH_OUTPUT_COUNTS).skip(1) {
            fail!(
                cx,
                call,
                InstrMultipleSetMeshOutputCounts,
                "the output counts are set a second time"
            );
        }
        for call in self.calls_of(Op::GET_MESH_PAYLOAD).skip(1) {
            fail!(cx, call, InstrMultipleGetMeshPayload, "the payload is fetched a second time");
        }
        for call in self.calls_of(Op::DISPATCH_MESH).skip(1) {
            fail!(cx, call, InstrNotOnceDispatchMesh, "DispatchMesh is called a second time");
        }
        match cx.entry_of(self.function) {
            Some(entry) if entry.kind == ShaderKind::MESH => self.check_mesh_shader(entry, flow),
            Some(entry) if entry.kind == ShaderKind::AMPLIFICATION => {
                self.check_amplification_shader(entry, flow)
            }
            _ => {}
        }
    }

    fn check_mesh_shader(&self, entry: &Entry<'_>, flow: &Flow<'_>) {
        let (cx, module) = (self.cx, self.module);
        let counts = self.calls_of(Op::SET_MESH_OUTPUT_COUNTS).next_back();
        let is_write = |op| {
            matches!(op, Op::STORE_VERTEX_OUTPUT | Op::STORE_PRIMITIVE_OUTPUT | Op::EMIT_INDICES)
        };
        for &(op, write) in self.ordered.iter().filter(|call| is_write(call.0)) {
            match counts {
                None => fail!(
                    cx,
                    write,
                    InstrMissingSetMeshOutputCounts,
                    "{op} is called, but the output counts are never set"
                ),
                // DXC does not look at the order within a block.
                Some(counts)
                    if module.inst_block(counts) == module.inst_block(write)
                        || flow.precedes(counts, write) => {}
                Some(_) => fail!(
                    cx,
                    write,
                    InstrNonDominatingSetMeshOutputCounts,
                    "{op} can be reached without setting the output counts"
                ),
            }
        }

        if let Some(fetch) = self.calls_of(Op::GET_MESH_PAYLOAD).next_back() {
            let declared = u64::from(entry.properties.mesh.unwrap_or_default().payload_size);
            let measured = cx.size_behind(module.type_of(fetch));
            if measured > declared {
                fail!(
                    cx,
                    fetch,
                    SmMeshShaderPayloadSizeDeclared,
                    "the payload takes {measured} bytes, but {declared} are declared"
                );
            }
            if declared > LARGEST_PAYLOAD {
                fail!(
                    cx,
                    fetch,
                    SmMeshShaderPayloadSize,
                    "a payload of {declared} bytes is declared, but at most {LARGEST_PAYLOAD} fit"
                );
            }
        }
    }

    fn check_amplification_shader(&self, entry: &Entry<'_>, flow: &Flow<'_>) {
        let (cx, module) = (self.cx, self.module);
        let Some(dispatch) = self.calls_of(Op::DISPATCH_MESH).next_back() else {
            return fail!(
                cx,
                self.function,
                InstrNotOnceDispatchMesh,
                "the amplification shader never calls DispatchMesh"
            );
        };
        if !flow.always_runs(dispatch) {
            fail!(
                cx,
                dispatch,
                InstrNonDominatingDispatchMesh,
                "the shader can end without this DispatchMesh"
            );
        }

        let Some((_, &[.., payload])) = module.as_call(dispatch) else { return };
        let (pointer, declared) = (
            module.type_of(payload),
            entry.properties.amplification.unwrap_or_default().payload_size,
        );
        let (declared, measured) = (u64::from(declared), cx.size_behind(pointer));
        // DXC compares the declared size with that of the pointer, not of the payload.
        if declared < cx.size_of(pointer) {
            fail!(
                cx,
                dispatch,
                SmAmplificationShaderPayloadSizeDeclared,
                "the payload takes {measured} bytes and {declared} are declared, but {} is the \
                 least",
                cx.size_of(pointer)
            );
        } else if declared < measured {
            fail!(
                cx,
                dispatch,
                ExtraPayloadSize,
                "the payload takes {measured} bytes, but {declared} are declared"
            );
        }
        if declared.max(measured) > LARGEST_PAYLOAD {
            fail!(
                cx,
                dispatch,
                SmAmplificationShaderPayloadSize,
                "the payload takes {measured} bytes and {declared} are declared, but at most \
                 {LARGEST_PAYLOAD} fit"
            );
        }
    }
}
