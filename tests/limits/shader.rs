//! A small valid shader, with room for what a test adds.

use dxil::base::Limits;
use dxil::container::{Container, FourCc, ShaderHash, sign};
use dxil::ir::{Module, Target};
use dxil::shader::Packager;
use dxil::text::SourceMap;

/// One shader in the forms that the jobs take.
pub(crate) struct Shader {
    pub(crate) listing: String,
    pub(crate) bitcode: Vec<u8>,
    pub(crate) container: Vec<u8>,
}

/// A compute shader with `code` in its function and `items` at its end.
pub(crate) fn listing(code: &str, items: &str) -> String {
    format!(
        r#"target datalayout = "{}"
target triple = "dxil-ms-dx"
%dx.types.Handle = type {{ i8* }}
%Buffer = type {{ i32 }}
define void @main() {{
  %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  {code}
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %out, i32 0, i32 0, i32 -77, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) nounwind
!dx.version = !{{!0}}
!dx.valver = !{{!1}}
!dx.shaderModel = !{{!2}}
!dx.resources = !{{!3}}
!dx.entryPoints = !{{!5}}
!0 = !{{i32 1, i32 0}}
!1 = !{{i32 1, i32 8}}
!2 = !{{!"cs", i32 6, i32 0}}
!3 = !{{null, !{{!4}}, null, null}}
!4 = !{{i32 0, %Buffer* undef, !"Out", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !{{i32 1, i32 4}}}}
!5 = !{{void ()* @main, !"main", null, !3, !{{i32 0, i64 16, i32 4, !{{i32 1, i32 1, i32 1}}}}}}
{items}
"#,
        Target::MIN_PRECISION_LAYOUT
    )
}

/// Parses with no limit on nesting.
pub(crate) fn parse(listing: &str) -> Module {
    let mut limits = Limits::DEFAULT;
    limits.nesting_depth = u32::MAX;
    SourceMap::parse(listing.as_bytes(), limits).unwrap_or_else(|error| panic!("{error}")).0
}

impl Shader {
    pub(crate) fn new(code: &str, items: &str) -> Self {
        Self::of_listing(listing(code, items))
    }

    pub(crate) fn of_listing(listing: String) -> Self {
        let bitcode = dxil::bitcode::write(&parse(&listing)).unwrap();
        Self { listing, ..Self::of_bitcode(bitcode) }
    }

    /// The bitcode goes unread into the plain shader's container. There is no listing.
    pub(crate) fn of_bitcode(bitcode: Vec<u8>) -> Self {
        let plain = Packager::new().package(&parse(&listing("", ""))).unwrap().bytes;
        let plain = Container::parse(&plain).unwrap();
        let mut builder = plain.to_builder();
        let program = plain.program().unwrap().with_bitcode(&bitcode).to_bytes().unwrap();
        builder.set(FourCc::DXIL, program).remove(FourCc::STAT);
        builder.set(FourCc::HASH, ShaderHash::of_bitcode(&bitcode).to_bytes());
        let mut container = builder.to_bytes().unwrap();
        sign(&mut container).unwrap();
        Self { listing: String::new(), bitcode, container }
    }

    pub(crate) fn with_part(mut self, code: FourCc, data: &[u8]) -> Self {
        let container = Container::parse(&self.container).unwrap();
        self.container = container.to_builder().set(code, data).to_bytes().unwrap();
        self
    }
}

pub(crate) fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

pub(crate) fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| line(index, index + 1) + "\n").collect()
}
