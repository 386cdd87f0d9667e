//! Opens a compiled shader for editing.

mod binding;
mod finish;
mod mirror;
mod state;

pub use binding::Binding;
use dxil_base::Limits;
use dxil_container::{Container, FourCc, RootSignature};
use dxil_ir::{BlockId, FunctionId, InstId, Module, Position, Value};
use dxil_metadata::{DxilMetadata, Resource};
use dxil_ops::{Call, Op};
use dxil_rdat::Subobject;
use dxil_shader::Shader;
pub use finish::Edited;
pub(crate) use state::State;

use crate::error::{Result, ensure};
use crate::patch::{self, Patch};
use crate::{Emitter, ResourceDesc};

/// A compiled shader that is being edited. [`finish`](Self::finish) turns it into a signed
/// container again.
///
/// A call that returns an error has changed nothing. An editor is cheap to clone, so many variants
/// can be made from one decoding.
///
/// Patches and changes of metadata are carried over to the reflection (STAT) and debug (ILDB)
/// modules. Other changes of the code cannot be, so they drop ILDB, with a warning.
///
/// ```
/// use dxil_edit::Editor;
/// use dxil_ir::{Position, Value};
/// use dxil_ops::Op;
///
/// # let shader = dxil_test_support::fixture("vs_minimal.default.dxil");
/// let mut editor = Editor::open(&shader)?;
/// // Halve every input.
/// let mut halves = Vec::new();
/// for load in editor.calls(Op::LOAD_INPUT) {
///     let half = editor.cursor(Position::After(load)).mul(Value::from(load), 0.5)?;
///     halves.push((load.into(), half));
/// }
/// editor.replace_all_uses(&halves)?;
/// assert_ne!(editor.finish()?.bytes, shader);
/// # Ok::<(), dxil_edit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Editor {
    /// The container, for the parts that no module holds.
    base: Vec<u8>,
    limits: Limits,
    pub(crate) state: State,
}

/// Opening and looking.
impl Editor {
    /// Opens a container that has a DXIL part.
    pub fn open(shader: &[u8]) -> Result<Self> {
        Self::open_with_limits(shader, Limits::DEFAULT)
    }

    /// Like [`open`](Self::open), with other caps on the input.
    pub fn open_with_limits(shader: &[u8], limits: Limits) -> Result<Self> {
        let container = Container::parse(shader)?;
        ensure!(!container.is_legacy(), Input, "a shader model 4 or 5 shader has no DXIL to edit");
        container.require(FourCc::DXIL)?;
        let state = State::new(Shader::open_with_limits(shader, limits)?, &container)?;
        Ok(Self { base: container.bytes().to_vec(), limits, state })
    }

    /// The code. Its `dx.*` metadata nodes only catch up with [`metadata`](Self::metadata) at the
    /// end.
    pub fn module(&self) -> &Module {
        &self.state.main.module
    }

    /// The entry points, resources and signatures.
    pub fn metadata(&self) -> &DxilMetadata {
        &self.state.main.metadata
    }

    /// The ray tracing state that a library declares.
    pub fn subobjects(&self) -> &[Subobject] {
        &self.state.subobjects
    }

    /// The embedded root signature.
    pub fn root_signature(&self) -> Result<Option<RootSignature>> {
        Ok(Container::parse(&self.base)?.root_signature()?)
    }

    /// The resources, in the order of [`Resources::iter`](dxil_metadata::Resources::iter), with the
    /// names that the compiler moved to the reflection part.
    pub fn bindings(&self) -> Vec<Binding> {
        self.state.bindings()
    }

    /// The functions of the entry points.
    pub fn entry_functions(&self) -> Vec<FunctionId> {
        self.metadata().shaders().iter().filter_map(|entry| entry.function).collect()
    }

    /// The calls of an operation, in order. [`Call::new`] gives their arguments by name.
    pub fn calls(&self, op: Op) -> Vec<InstId> {
        let calls = Call::in_module(self.module()).filter(|call| call.op() == op);
        calls.map(|call| call.inst()).collect()
    }
}

/// Changing declarations.
impl Editor {
    /// Applies patches together: all of them, or after an error none.
    pub fn apply(&mut self, patches: &[Patch]) -> Result<()> {
        let mut state = self.state.clone();
        patch::apply_to(&mut state, patches)?;
        self.state = state;
        Ok(())
    }

    /// Declares a resource, to which [`Emitter::handle`] then makes handles. Its name and registers
    /// must be free.
    pub fn add_resource(&mut self, desc: &ResourceDesc) -> Result<Resource> {
        self.state.add_resource(desc)
    }

    /// The metadata, for editing. The code does not follow it, so use [`Patch::Bind`] to move a
    /// resource and [`add_resource`](Self::add_resource) to add one.
    pub fn metadata_mut(&mut self) -> &mut DxilMetadata {
        &mut self.state.main.metadata
    }

    /// The subobjects, for editing.
    pub fn subobjects_mut(&mut self) -> &mut Vec<Subobject> {
        &mut self.state.subobjects
    }

    /// Embeds another root signature, or none. It must cover the bindings when the edit finishes.
    pub fn set_root_signature(&mut self, signature: Option<&RootSignature>) -> Result<()> {
        let mut builder = Container::parse(&self.base)?.to_builder();
        if let Some(signature) = signature {
            let is_library = self.metadata().is_library();
            ensure!(!is_library, Unsupported, "a library has its root signatures in subobjects");
            builder.set(FourCc::RTS0, signature.to_bytes()?);
        } else {
            builder.remove(FourCc::RTS0);
        }
        self.base = builder.to_bytes()?;
        Ok(())
    }
}

/// Changing code.
impl Editor {
    /// A cursor that inserts instructions, operations and handles at `position`.
    pub fn cursor(&mut self, position: Position) -> Emitter<'_> {
        let model = self.metadata().shader_model;
        Emitter::new(self.module_mut(), model, position)
    }

    /// Makes every user of the first value of a pair use the second, as
    /// [`Module::replace_all_uses`] describes. It takes one pass however many pairs there are.
    pub fn replace_all_uses(&mut self, pairs: &[(Value, Value)]) -> Result<()> {
        self.edit(|module| module.replace_all_uses(pairs))
    }

    /// Replaces instructions with values, and removes them.
    pub fn replace(&mut self, pairs: &[(InstId, Value)]) -> Result<()> {
        let module = self.module();
        let is_placed =
            |&(old, _): &(InstId, Value)| module.contains(old) && !module.is_removed(old);
        ensure!(pairs.iter().all(is_placed), Ir, "an instruction is not in the shader");
        let pairs = pairs.iter().filter(|&&(old, new)| new != old.into());
        let uses: Vec<_> = pairs.clone().map(|&(old, new)| (old.into(), new)).collect();
        self.replace_all_uses(&uses)?;
        for &(old, _) in pairs {
            if !self.module().is_removed(old) {
                self.remove(old)?;
            }
        }
        Ok(())
    }

    /// Removes an instruction. If anything still uses it, [`finish`](Self::finish) fails.
    pub fn remove(&mut self, inst: InstId) -> Result<()> {
        self.edit(|module| module.remove_inst(inst))
    }

    /// Starts a new block at `first`, as [`Module::split_block`] describes.
    pub fn split_block(&mut self, first: InstId) -> Result<BlockId> {
        self.edit(|module| module.split_block(first))
    }

    /// The code, for whatever the editor has no method for.
    pub fn module_mut(&mut self) -> &mut Module {
        self.state.edited_freely = true;
        &mut self.state.main.module
    }

    fn edit<T>(
        &mut self,
        edit: impl FnOnce(&mut Module) -> std::result::Result<T, dxil_ir::Error>,
    ) -> Result<T> {
        let result = edit(&mut self.state.main.module)?;
        self.state.edited_freely = true;
        Ok(result)
    }
}
