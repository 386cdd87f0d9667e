//! From a listing or bare bitcode to a signed container.

mod faults;
mod names;
mod omissions;

use dxil_base::Limits;
use dxil_container::FourCc;
use dxil_ir::Module;
use dxil_metadata::DxilMetadata;
use dxil_shader::{Analysis, DxilModule, Packager, Shader, ShaderFlags, SidePart, has_debug_info};
use dxil_text::{Printer, SourceMap};
use dxil_validate::Validator;

pub use faults::AssembleError;
use faults::Origin;

use crate::Edited;
use crate::error::error;

type Result<T> = std::result::Result<T, AssembleError>;

/// Turns a listing, or bare bitcode, into a validated and signed container.
///
/// ```
/// use dxil_edit::Assembler;
///
/// let original = dxil_test_support::fixture("cs_prefix_sum.default.dxil");
/// let listing = dxil_text::disassemble(&original)?;
/// let edited = listing.replace("!{i32 256, i32 1, i32 1}", "!{i32 128, i32 1, i32 1}");
///
/// let shader = Assembler::new().base(&original).assemble(edited)?;
/// assert!(dxil_text::disassemble(&shader.bytes)?.contains("NumThreads=(128,1,1)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Assembler<'a> {
    base: Option<&'a [u8]>,
    unvalidated: bool,
    limits: Limits,
}

impl<'a> Assembler<'a> {
    /// An assembler that has no base and validates.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes from the shader that was disassembled what text cannot hold: its root signature,
    /// subobjects, resource names and layouts, private data and the layout of its bitcode.
    pub fn base(self, original: &'a [u8]) -> Self {
        Self { base: Some(original), ..self }
    }

    /// Whether to validate. If not, the result is signed as it is, stale shader flags included.
    pub fn validate(self, validate: bool) -> Self {
        Self { unvalidated: !validate, ..self }
    }

    /// Sets the limits for the input and the base.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Assembles a listing or bare bitcode, which it tells apart by content.
    pub fn assemble(&self, input: impl AsRef<[u8]>) -> Result<Edited> {
        let base = self.base.map(|bytes| Base::open(bytes, self.limits)).transpose()?;
        let (mut module, source) = self.read(input.as_ref(), base.as_ref())?;
        let origin = Origin(source.as_ref());
        let metadata =
            DxilMetadata::decode(&module).map_err(|error| origin.bad_metadata(&error))?;

        let lowered = crate::calls_intrinsics(&module);
        if lowered || !self.unvalidated {
            origin.verify(&module)?;
        }
        if lowered {
            crate::lower(&mut module, metadata.shader_model)?;
        }
        let input = DxilModule::new(module)?;
        let mut shader = match &base {
            // Nothing was edited, so the original's module has all that the text leaves out.
            Some(base) if source.is_some() && base.prints_as(&input.module, self.limits) => {
                let packager = base.packager().limits(self.limits).update_flags(false);
                Edited {
                    bytes: packager.package(base.shader.module())?.bytes,
                    warnings: Vec::new(),
                }
            }
            _ => self.package(&input, base.as_ref(), lowered)?,
        };
        if let (None, Some(source)) = (&base, &source) {
            shader.warnings.extend(omissions::find(source.text(), &input));
        }

        if !self.unvalidated {
            let report = Validator::with_limits(self.limits).validate(&shader.bytes);
            if !report.is_valid() {
                return Err(origin.invalid(&input.module, report));
            }
        }
        dxil_container::sign(&mut shader.bytes)?;
        Ok(shader)
    }

    fn read<'i>(
        &self,
        input: &'i [u8],
        base: Option<&Base<'_>>,
    ) -> Result<(Module, Option<SourceMap<'i>>)> {
        match input {
            [b'D', b'X', b'B', b'C', ..] => {
                Err(error!(Input, "this is a container already, not a listing or bare bitcode")
                    .into())
            }
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
                let mut module = Module::new();
                let outcome =
                    dxil_bitcode::Reader::with_limits(self.limits).read_into(input, &mut module);
                outcome.map(|()| (module, None)).map_err(|error| error!(Input, "{error}").into())
            }
            _ => {
                let shown = base.map(Base::shown).into_iter();
                let kinds = shown
                    .flat_map(|module| module.md_kinds().map(|kind| module.md_kind_name(kind)));
                let (module, source) = SourceMap::parse_with_kinds(input, self.limits, kinds)?;
                Ok((module, Some(source)))
            }
        }
    }

    fn package(
        &self,
        input: &DxilModule,
        base: Option<&Base<'_>>,
        lowered: bool,
    ) -> Result<Edited> {
        let DxilModule { module, metadata } = input;
        let subobjects = base.map(|base| base.shader.subobjects()).transpose()?;
        let analysis = match &subobjects {
            Some(subobjects) if metadata.subobjects.is_empty() => {
                Analysis::with_subobjects(module, metadata, subobjects)
            }
            _ => Analysis::new(module, metadata),
        };
        let (declared, needed) = (ShaderFlags::declared(metadata), analysis.flags());
        let refused = (declared ^ needed).intersects(ShaderFlags::CHECKED);
        let update = lowered || !self.unvalidated && (refused || base.is_some());
        let mut warnings = Vec::new();
        if update && !lowered && declared != needed {
            warnings.push(format!(
                "the shader flags were changed from {} to {} to fit the code",
                declared.bits(),
                needed.bits()
            ));
        }

        let strip = has_debug_info(module) && base.is_some_and(Base::is_stripped);
        let packager = base
            .map_or_else(Packager::new, Base::packager)
            .limits(self.limits)
            .update_flags(update)
            .strip_reflection(strip);
        let mut package = packager.package(module)?;
        if package.dropped.contains(&FourCc::STAT)
            && let Some(Ok(Some(old))) = base.map(|base| base.shader.reflection())
        {
            let mut named = input.clone();
            if update {
                analysis.apply(&mut named.metadata);
            }
            warnings.extend(names::restore(&mut named, &old)?);
            let reflection =
                dxil_shader::derive::reflection_module(&named.module, &named.metadata)?;
            package = packager
                .reflection(SidePart::Replace(dxil_bitcode::write(&reflection)?))
                .package(module)?;
        }
        warnings.extend(package.dropped.iter().map(|code| {
            format!("the base's {code} part does not fit this module and was not kept")
        }));
        Ok(Edited { bytes: package.bytes, warnings })
    }
}

struct Base<'a> {
    shader: Shader<'a>,
    debug: Option<DxilModule>,
}

impl<'a> Base<'a> {
    fn open(bytes: &'a [u8], limits: Limits) -> Result<Self> {
        let open = || {
            let shader = Shader::open_with_limits(bytes, limits)?;
            Ok(Self { debug: shader.debug()?, shader })
        };
        open().map_err(|error: dxil_shader::Error| {
            error!(Input, "the base cannot be read: {error}").into()
        })
    }

    /// The module that its listing shows.
    fn shown(&self) -> &Module {
        self.debug.as_ref().map_or(self.shader.module(), |debug| &debug.module)
    }

    fn prints_as(&self, module: &Module, limits: Limits) -> bool {
        let print = |module: &Module| {
            let mut text = Vec::new();
            Printer::with_limits(limits).print_plain(module, &mut text).ok().map(|()| text)
        };
        // Use-list order shows in the comments that list a block's predecessors.
        let mut shown = self.shown().clone();
        shown.set_hints(Default::default());
        print(module).is_some_and(|text| Some(text) == print(&shown))
    }

    /// Whether its DXIL part was written without names and annotations.
    fn is_stripped(&self) -> bool {
        let (module, metadata) = (self.shader.module(), self.shader.metadata());
        let mut blocks = module.functions().iter().flat_map(|&function| module.blocks(function));
        metadata.struct_annotations.is_empty()
            && (metadata.is_library()
                || metadata.resources.iter().all(|resource| resource.name.is_empty()))
            && blocks.all(|block| module.name(block).is_empty())
    }

    fn packager(&self) -> Packager<'_> {
        self.shader
            .container()
            .map_or_else(Packager::new, |container| Packager::new().base(container))
    }
}
