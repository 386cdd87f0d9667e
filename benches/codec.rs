//! Criterion benchmarks of the bitstream and bitcode layers.
#![allow(missing_docs, reason = "Criterion's macro makes a public function")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use dxil_benches::{Records, decode, modules};
use dxil_bitcode::{Reader, Writer};

fn encoding(criterion: &mut Criterion) {
    let records = Records::of(&modules());
    let mut buffer = records.encode(Vec::new());
    let mut group = criterion.benchmark_group("encode records");
    group.throughput(Throughput::Bytes(buffer.len() as u64));
    group.bench_function("dxil", |bencher| {
        bencher.iter(|| buffer = black_box(records.encode(std::mem::take(&mut buffer))))
    });
    group.bench_function("bitstream-io", |bencher| {
        bencher.iter(|| {
            buffer = black_box(records.encode_with_bitstream_io(std::mem::take(&mut buffer)))
        });
    });
}

fn whole_modules(criterion: &mut Criterion) {
    let bitcode = modules();
    let decoded: Vec<_> = bitcode.iter().map(|bytes| dxil_bitcode::read(bytes).unwrap()).collect();
    let (mut reader, mut writer, mut module, mut buffer) =
        (Reader::new(), Writer::new(), Default::default(), Vec::new());
    let mut group = criterion.benchmark_group("modules");
    group.throughput(Throughput::Bytes(bitcode.iter().map(|bytes| bytes.len() as u64).sum()));
    group.bench_function("bitstream to records", |bencher| bencher.iter(|| decode(&bitcode)));
    group.bench_function("bitcode to IR", |bencher| {
        bencher.iter(|| {
            bitcode.iter().for_each(|bytes| reader.read_into(bytes, &mut module).unwrap())
        });
    });
    group.bench_function("IR to bitcode", |bencher| {
        bencher.iter(|| {
            buffer.clear();
            decoded.iter().for_each(|module| writer.write_into(module, &mut buffer).unwrap());
        });
    });
}

criterion_group!(benches, encoding, whole_modules);
criterion_main!(benches);
