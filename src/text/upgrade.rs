//! What DXC's reader changes in a module, and so in the listing of it.

use dxil_ir::{FunctionId, Metadata, Module};

const DEBUG_INFO_VERSION: u64 = 3;

pub(crate) fn upgrade(module: &mut Module) {
    // None of this moves a branch, so the order of each block's uses still holds.
    let hints = module.take_hints();
    module.unique_metadata();
    if debug_info_version(module) != Some(DEBUG_INFO_VERSION) {
        drop_debug_info(module).expect("the handles come from this module");
    }
    module.set_hints(hints);
}

fn debug_info_version(module: &Module) -> Option<u64> {
    let mut flags = module.named_nodes("llvm.module.flags")?.iter();
    let version = flags.find_map(|&flag| match *module.md_operands(flag) {
        [_, Some(key), value, ..]
            if module.metadata(key) == Metadata::String(b"Debug Info Version") =>
        {
            Some(value)
        }
        _ => None,
    })??;
    let Metadata::Value(version) = module.metadata(version) else { return None };
    module.as_int(version)
}

fn drop_debug_info(module: &mut Module) -> Result<(), dxil_ir::Error> {
    module.retain_named_metadata(|name| !name.starts_with(b"llvm.dbg."));
    let intrinsics =
        ["llvm.dbg.declare", "llvm.dbg.value"].map(|name| module.function_by_name(name));
    let is_kept = |function: &FunctionId| !intrinsics.contains(&Some(*function));
    if intrinsics == [None; 2] && !module.has_inst_metadata() {
        return Ok(());
    }
    let kept: Vec<_> = module.functions().iter().copied().filter(is_kept).collect();
    let insts: Vec<_> = kept.iter().flat_map(|&function| module.function_insts(function)).collect();
    for inst in insts {
        module.set_debug_loc(inst, None)?;
        if module.as_call(inst).is_some_and(|(callee, _)| !is_kept(&callee)) {
            module.remove_inst(inst)?;
        }
    }
    module.set_functions(kept)
}
