//! Times reading, writing, printing, validating and the digest on the containers named on the
//! command line.
//!
//! Each job runs five times on each file, starting from nothing each time, and the best time
//! counts. Throughput is the DXIL parts' bitcode (for the digest, the containers) over the summed
//! times.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use dxil::container::{Container, Digest};
use dxil::text::Printer;
use dxil::{bitcode, validate};

fn best_seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        drop(black_box(work()));
        start.elapsed().as_secs_f64()
    };
    (0..5).map(time).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut totals = ["read", "write", "print", "validate", "digest"].map(|job| (job, 0, 0.0));
    for path in std::env::args_os().skip(1) {
        let bytes = std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        // Files without a module, such as root signatures, are left out.
        let Ok(container) = Container::parse(&bytes) else { continue };
        let Ok(code) = container.program().map(|program| program.bitcode()) else { continue };
        let Ok(module) = bitcode::read(code) else { continue };

        let timings = [
            (code.len(), best_seconds(|| bitcode::read(black_box(code)))),
            (code.len(), best_seconds(|| bitcode::write(black_box(&module)))),
            (
                code.len(),
                best_seconds(|| {
                    let mut text = Vec::new();
                    Printer::new().print_plain(black_box(&module), &mut text).map(|()| text)
                }),
            ),
            (code.len(), best_seconds(|| validate::validate(black_box(&bytes)))),
            (bytes.len(), best_seconds(|| Digest::of(black_box(&container)))),
        ];
        for (total, (size, seconds)) in totals.iter_mut().zip(timings) {
            total.1 += size;
            total.2 += seconds;
        }
    }
    if totals[0].1 == 0 {
        return Err("name at least one DXIL container".into());
    }
    for (job, size, seconds) in totals {
        println!("{job} {:.1} MB/s", size as f64 / 1e6 / seconds);
    }
    Ok(())
}
