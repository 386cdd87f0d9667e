//! What the common jobs allocate, counted by the allocator.

use std::hint::black_box;

use allocation_counter::measure;
use dxil::bitcode::{self, Reader, Writer};
use dxil::container::{Container, FourCc};
use dxil::ir::Module;
use dxil::psv::Psv;
use dxil_test_support::{files, modules, read};

/// The name and bytes of every container.
fn containers() -> impl Iterator<Item = (String, Vec<u8>)> {
    let paths = files(&["dxc", "wild"], ".dxil").into_iter();
    paths.map(|path| (path.display().to_string(), read(path)))
}

/// The name and bitcode of every DXIL, STAT and ILDB part.
fn bitcodes() -> Vec<(String, Vec<u8>)> {
    let mut found = Vec::new();
    for (name, bytes) in containers() {
        let parts = modules(&bytes).into_iter();
        found.extend(parts.map(|(part, code)| (format!("{part} of {name}"), code.to_vec())));
    }
    assert!(!found.is_empty());
    found
}

#[test]
fn reading_bindings_allocates_nothing() {
    let mut bindings = 0;
    for (name, bytes) in containers() {
        let allocated = measure(|| {
            if let Some(part) = Container::parse(&bytes).unwrap().part(FourCc::PSV0) {
                bindings += Psv::parse(part.data()).unwrap().resources().map(black_box).count();
            }
        });
        assert_eq!(allocated.count_total, 0, "{name}");
    }
    assert!(bindings > 0);
}

/// A buffer that grows counts twice while it moves, so the true peak can only be lower.
#[test]
fn a_read_and_a_write_peak_within_sixteen_times_the_bitcode_and_a_megabyte() {
    let mut worst = (0.0, String::new());
    for (name, code) in bitcodes() {
        let round_trip = || drop(bitcode::write(&bitcode::read(&code).unwrap()).unwrap());
        let (peak, size) = (measure(round_trip).bytes_max as usize, code.len());
        assert!(peak > size, "the allocator is not counting");
        let share = peak as f64 / (16 * size + 1_000_000) as f64;
        if share > worst.0 {
            worst = (share, format!("{peak} bytes for the {size} in {name}"));
        }
    }
    println!("the highest peak is {:.0}% of its bound: {}", 100.0 * worst.0, worst.1);
    assert!(worst.0 <= 1.0);
}

#[test]
fn a_reused_reader_module_and_writer_allocate_nothing() {
    let (mut reader, mut module) = (Reader::new(), Module::new());
    let (mut writer, mut output) = (Writer::new(), Vec::new());
    let bitcodes = bitcodes();
    let mut pass = || {
        let mut allocating = Vec::new();
        for (name, code) in &bitcodes {
            output.clear();
            let reads = measure(|| reader.read_into(code, &mut module).unwrap()).count_total;
            let writes = measure(|| writer.write_into(&module, &mut output).unwrap()).count_total;
            if reads + writes > 0 {
                allocating.push(format!("{reads} to read and {writes} to write {name}"));
            }
        }
        allocating
    };
    assert!(!pass().is_empty(), "the allocator is not counting");
    let again = pass();
    assert!(again.is_empty(), "{} allocate again:\n{}", again.len(), again.join("\n"));
}
