//! Real shaders come out as they went in.

use dxil_bitcode::{Reader, Writer};
use dxil_ir::Module;
use dxil_test_support::{files, modules, read};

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
fn bare_bitcode_from_other_writers_reaches_a_fixed_point() {
    for path in files(&["wild"], ".bc") {
        let first = dxil_bitcode::read(&read(&path))
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let written = dxil_bitcode::write(&first).unwrap();
        let second = dxil_bitcode::read(&written).unwrap();
        assert_eq!(second.inst_table_len(), first.inst_table_len(), "{}", path.display());
        assert_eq!(dxil_bitcode::write(&second).unwrap(), written, "{}", path.display());
    }
}
