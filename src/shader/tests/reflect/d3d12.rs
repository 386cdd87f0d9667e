use dxil_base::Limits;
use dxil_container::Container;
use dxil_shader::reflect::d3d12_text;
use dxil_test_support::{files, fixture, read};

#[test]
fn the_text_equals_that_of_dxa() {
    let dumps = files(&["dxc"], ".reflection.txt");
    let mut faults = Vec::new();
    for dump in &dumps {
        let bytes = read(dump.with_extension("").with_extension("dxil"));
        let expected = String::from_utf8(read(dump)).unwrap();
        match d3d12_text(&Container::parse(&bytes).unwrap(), Limits::DEFAULT) {
            Ok(text) if text == expected => {}
            Ok(text) => {
                let mut lines = (1..).zip(text.lines().zip(expected.lines()));
                let first = lines.find(|(_, (ours, theirs))| ours != theirs);
                faults.push(format!("{}: {first:?}", dump.display()));
            }
            Err(error) => faults.push(format!("{}: {error}", dump.display())),
        }
    }
    assert!(!dumps.is_empty());
    assert!(faults.is_empty(), "{} of {}:\n{}", faults.len(), dumps.len(), faults.join("\n"));
}

#[test]
fn the_text_keeps_to_the_output_limit() {
    let bytes = fixture("cs_buffers.default.dxil");
    let mut limits = Limits::DEFAULT;
    limits.output_bytes = 1000;
    let error = d3d12_text(&Container::parse(&bytes).unwrap(), limits).unwrap_err();
    assert!(error.to_string().contains("would exceed"), "{error}");
}
