//! Real shaders come out as they went in.

use dxil_bitcode::{Reader, Writer};
use dxil_ir::Module;
use dxil_test_support::{files, modules, read};

use crate::support::round_trip;

#[test]
fn every_module_that_dxc_wrote_is_reproduced() {
    let (mut reader, mut writer, mut module) = (Reader::new(), Writer::new(), Module::new());
    let (mut count, mut failures) = (0, Vec::new());
    for path in files(&["dxc", "wild"], ".dxil") {
        let container = read(&path);
        for (part, bitcode) in modules(&container) {
            let mut written = Vec::new();
            let result = reader
                .read_into(bitcode, &mut module)
                .and_then(|()| writer.write_into(&module, &mut written));
            let from_mesa = path.to_string_lossy().contains("spirv-to-dxil");
            match result {
                Ok(()) if written == bitcode || from_mesa => count += 1,
                Ok(()) => {
                    let at = written.iter().zip(bitcode).skip(12).position(|(a, b)| a != b);
                    failures.push(format!("{} {part}: differs at {at:?}", path.display()));
                }
                Err(error) => failures.push(format!("{} {part}: {error}", path.display())),
            }
        }
    }
    assert!(failures.is_empty(), "{} fail, {count} pass:\n{}", failures.len(), failures.join("\n"));
    assert!(count > 100);
}

#[test]
fn modules_from_other_writers_come_out_as_the_same_module() {
    let mut inputs: Vec<_> = files(&["wild"], ".bc").iter().map(read).collect();
    for path in files(&["wild"], ".dxil")
        .iter()
        .filter(|path| path.to_string_lossy().contains("spirv-to-dxil"))
    {
        inputs.extend(modules(&read(path)).iter().map(|part| part.1.to_vec()));
    }
    for bitcode in inputs {
        round_trip(&dxil_bitcode::read(&bitcode).unwrap());
    }
}
