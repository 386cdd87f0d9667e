//! Shows how the time per byte grows from the size of the largest known shader to ten times that.
//!
//! `cargo bench -p dxil-benches --bench scaling [SHAPE...]` builds valid shaders that are large in
//! one way each. Times are the thread's CPU time. Each run has a process of its own, because an
//! allocator would hand the small shader used memory and the large one fresh pages.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use cpu_time::ThreadTime;
use dxil::container::{self, Container};
use dxil::edit::patch::{self, Patch};
use dxil::shader::Packager;
use dxil::{bitcode, text, validate};

const SMALL_BYTES: usize = 1_100_000;
const ROUNDS: usize = 5;
const BOUND: f64 = 1.5;
const JOBS: [&str; 6] = ["read", "write", "print", "parse", "validate", "patch"];

/// Makes the listing of a shader with this many of something.
type Shape = fn(usize) -> String;

const SHAPES: [(&str, Shape); 5] = [
    ("blocks", blocks),
    ("constants", constants),
    ("metadata", metadata),
    ("functions", functions),
    ("exports", exports),
];

fn repeat(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

/// What all shapes share: the buffer `Out`, whose symbol is given, and the versions.
fn common(stage: &str, symbol: &str) -> String {
    format!(
        r#"target datalayout = "{}"
        target triple = "dxil-ms-dx"
        %dx.types.Handle = type {{ i8* }}
        %Buffer = type {{ i32 }}
        declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) nounwind
        !dx.version = !{{!0}}
        !dx.valver = !{{!1}}
        !dx.shaderModel = !{{!2}}
        !dx.resources = !{{!3}}
        !0 = !{{i32 1, i32 3}}
        !1 = !{{i32 1, i32 8}}
        !2 = !{{!"{stage}", i32 6, i32 3}}
        !3 = !{{null, !{{!4}}, null, null}}
        !4 = !{{i32 0, %Buffer* {symbol}, !"Out", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !{{i32 1, i32 4}}}}
        "#,
        dxil::ir::Target::MIN_PRECISION_LAYOUT
    )
}

fn store(value: &str) -> String {
    format!(
        "call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %out, i32 0, i32 0, \
         i32 {value}, i32 undef, i32 undef, i32 undef, i8 1, i32 4)\n"
    )
}

/// A compute shader whose `body` takes `%v0` to `%v{last}`.
fn compute(body: &str, last: usize, rest: &str) -> String {
    format!(
        r#"{}
        declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
        declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32) nounwind readnone
        define void @main() {{
          %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
          %id = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
          %v0 = mul i32 %id, -77
          {body}{}
          ret void
        }}
        !dx.entryPoints = !{{!5}}
        !5 = !{{void ()* @main, !"main", null, !3, !{{i32 4, !{{i32 64, i32 1, i32 1}}}}}}
        {rest}"#,
        common("cs", "undef"),
        store(&format!("%v{last}")),
    )
}

/// A row of loops, each with a branch in it.
fn blocks(count: usize) -> String {
    let body = repeat(count, |n, next| {
        format!(
            "br label %head{n}
            head{n}:
              %i{n} = phi i32 [ %v{n}, %start{n} ], [ %v{next}, %tail{next} ]
              %c{n} = icmp ult i32 %i{n}, %id
              br i1 %c{n}, label %then{n}, label %tail{next}
            then{n}:
              %t{n} = mul i32 %i{n}, %id
              br label %tail{next}
            tail{next}:
              %v{next} = phi i32 [ %id, %head{n} ], [ %t{n}, %then{n} ]
              %again{n} = icmp ult i32 %v{next}, 9
              br i1 %again{n}, label %head{n}, label %start{next}
            start{next}:\n"
        )
    });
    compute(&format!("br label %start0\nstart0:\n{body}"), count, "")
}

fn constants(count: usize) -> String {
    let body = repeat(count, |n, next| format!("%v{next} = xor i32 %v{n}, {}\n", 1000 + 7 * n));
    compute(&body, count, "")
}

fn metadata(count: usize) -> String {
    let nodes = repeat(count, |n, _| format!("!{} = !{{!\"tool {n}\"}}\n", n + 10));
    let list = repeat(count, |n, _| format!(", !{}", n + 10));
    compute("", 0, &format!("!llvm.ident = !{{{}}}\n{nodes}", &list[2..]))
}

/// Each function calls the next.
fn functions(count: usize) -> String {
    let chain = repeat(count, |n, next| {
        format!(
            "define internal i32 @f{n}(i32 %a) nounwind {{
              %b = call i32 @f{next}(i32 %a)
              ret i32 %b
            }}\n"
        )
    });
    let last = format!("define internal i32 @f{count}(i32 %a) nounwind {{\nret i32 %a\n}}\n");
    compute("%v1 = call i32 @f0(i32 %v0)\n", 1, &(chain + &last))
}

/// A library of ray generation shaders.
fn exports(count: usize) -> String {
    let store = store("-77");
    let shaders = repeat(count, |n, _| {
        format!(
            r#"define void @f{n}() nounwind {{
              %buffer = load %Buffer, %Buffer* @Out
              %out = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %buffer)
              {store}ret void
            }}
            !{} = !{{void ()* @f{n}, !"f{n}", null, null, !6}}
            "#,
            n + 10
        )
    });
    format!(
        r#"{}
        @Out = external constant %Buffer
        declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer) nounwind readonly
        !dx.entryPoints = !{{!5{}}}
        !5 = !{{null, !"", null, !3, null}}
        !6 = !{{i32 8, i32 7}}
        {shaders}"#,
        common("lib", "@Out"),
        repeat(count, |n, _| format!(", !{}", n + 10)),
    )
}

/// A signed container. Its values lose their names, as they do in a compiler.
fn build(listing: &str) -> Vec<u8> {
    let mut module = text::parse_module(listing).unwrap_or_else(|error| panic!("{error}"));
    for function in module.functions().to_vec() {
        for block in module.blocks(function).collect::<Vec<_>>() {
            module.set_name(block, "").unwrap();
        }
        for inst in module.function_insts(function).collect::<Vec<_>>() {
            module.set_name(dxil::ir::Value::from(inst), "").unwrap();
        }
    }
    let mut bytes = Packager::new().package(&module).unwrap().bytes;
    container::sign(&mut bytes).unwrap();
    bytes
}

fn bitcode_of(shader: &[u8]) -> &[u8] {
    Container::parse(shader).unwrap().program().unwrap().bitcode()
}

fn seconds<T>(job: impl FnOnce() -> T) -> f64 {
    let start = ThreadTime::now();
    drop(black_box(job()));
    start.elapsed().as_secs_f64()
}

/// Runs a job on a shader, or for `parse` on a listing.
fn run(job: &str, input: &[u8]) -> f64 {
    let module = || bitcode::read(bitcode_of(input)).unwrap();
    let patches = [Patch::bind("u0,space0=u3").unwrap(), Patch::constant("i32:-77=5").unwrap()];
    match job {
        "read" => seconds(module),
        "write" => {
            let module = module();
            seconds(|| bitcode::write(&module).unwrap())
        }
        "print" => {
            let module = module();
            seconds(|| text::Printer::new().print(&module, std::io::sink()).unwrap())
        }
        "parse" => seconds(|| text::parse_module(input).unwrap()),
        "validate" => seconds(|| validate::validate(input).into_result().unwrap()),
        _ => seconds(|| patch::apply(input, &patches).unwrap()),
    }
}

/// A shader and its listing, in files that a child process can read.
struct Sample {
    stem: PathBuf,
    bitcode_bytes: f64,
}

impl Sample {
    fn new(shader: &[u8], name: &str) -> Self {
        let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(stem.with_extension("dxil"), shader).unwrap();
        std::fs::write(stem.with_extension("ll"), text::disassemble(shader).unwrap()).unwrap();
        Self { stem, bitcode_bytes: bitcode_of(shader).len() as f64 }
    }

    /// The nanoseconds that one run of `job` takes for a byte of bitcode.
    fn time(&self, job: &str) -> f64 {
        let input = self.stem.with_extension(if job == "parse" { "ll" } else { "dxil" });
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--run", job]).arg(input).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).parse::<f64>().unwrap() * 1e9 / self.bitcode_bytes
    }
}

/// The times of the round whose growth is the median. The two sizes take turns, because a short run
/// finds a quiet moment on a busy machine more easily than a long one.
fn typical_round(job: &str, samples: &[Sample; 2]) -> [f64; 2] {
    let mut rounds = [(); ROUNDS].map(|()| samples.each_ref().map(|sample| sample.time(job)));
    rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    rounds[ROUNDS / 2]
}

fn main() {
    if let [_, flag, job, path] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--run"
    {
        return print!("{}", run(job, &std::fs::read(path).unwrap()));
    }
    let chosen: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, shape) in SHAPES {
        if !chosen.is_empty() && !chosen.iter().any(|arg| arg == name) {
            continue;
        }
        let rescale = |count| count * SMALL_BYTES / bitcode_of(&build(&shape(count))).len();
        let count = rescale(rescale(1000));
        let samples = [count, 10 * count]
            .map(|count| Sample::new(&build(&shape(count)), &format!("{name}-{count}")));
        let [small_size, large_size] = samples.each_ref().map(|sample| sample.bitcode_bytes / 1e6);
        println!("{name}: ns a byte at {small_size:.1} MB and at {large_size:.1} MB");
        for job in JOBS {
            let [small, large] = typical_round(job, &samples);
            let growth = large / small;
            let verdict = if growth > BOUND { "  over the bound" } else { "" };
            println!("  {job:<9}{small:>8.1}{large:>8.1}{growth:>7.2}x{verdict}");
        }
    }
}
