use std::collections::HashSet;

use dxil_ir::Module;
use dxil_ops::{Call, is_op_function};
use dxil_test_support::{files, modules, read};

/// DXC's declarations pass the check, and are the ones that declaring gives.
#[test]
fn every_declaration_of_dxc_is_the_one_in_the_table() {
    let (mut checked, mut faults) = (0, Vec::new());
    for path in files(&["dxc"], ".dxil") {
        let bytes = read(&path);
        let Some((_, bitcode)) = modules(&bytes).into_iter().find(|part| part.0 == "DXIL") else {
            continue;
        };
        let mut module: Module = dxil_bitcode::read(bitcode).unwrap();
        let pairs: HashSet<_> =
            Call::in_module(&module).map(|call| (call.op(), call.function())).collect();
        let called: HashSet<_> = pairs.iter().map(|pair| pair.1).collect();
        let mut declared =
            module.functions().iter().filter(|&&function| is_op_function(&module, function));
        assert!(declared.all(|function| called.contains(function)), "{}", path.display());
        for (op, function) in pairs {
            let found = op.info().unwrap().check_declaration(&module, function);
            let again = found.map(|overloads| op.declare(&mut module, &overloads));
            if again != Ok(Ok(function)) {
                faults.push(format!("{}: {op}: {again:?}", path.display()));
            }
            checked += 1;
        }
    }
    println!("{checked} pairs of operation and declaration");
    assert!(checked > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
