//! Which outputs depend on which inputs, and on the view id.

use alloc::vec::Vec;

use dxil_base::ShaderKind;

use crate::error::{Error, ErrorKind, Step};

/// The words of `dx.viewIdState`, taken apart.
///
/// Counts are in scalars: four for each row. A mask has a bit for each scalar, in whole words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewIdState {
    /// The scalars of the input signature.
    pub input_scalars: u32,
    /// How the inputs reach each output stream: four in a geometry shader, and otherwise one.
    pub outputs: Vec<Dependencies>,
    /// In hull and mesh shaders, how the inputs reach the third signature. In a domain shader, how
    /// the patch constants reach the outputs.
    pub patch_constant_or_primitive: Option<Dependencies>,
}

/// How one signature's scalars depend on another's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    /// The scalars of the output stream or of the third signature.
    pub scalars: u32,
    /// The mask of results that depend on the view id; empty unless the shader uses it.
    pub view_id_mask: Vec<u32>,
    /// For each source scalar in turn, the mask of results that it affects.
    pub masks: Vec<u32>,
}

impl ViewIdState {
    /// Splits the words of a shader of this stage. No words mean that all counts are zero.
    pub fn from_words(words: &[u32], stage: ShaderKind, uses_view_id: bool) -> Result<Self, Error> {
        let mut rest = Words(if words.is_empty() { &[0; 5] } else { words });
        let input_scalars = rest.count()?;
        let read = |rest: &mut Words<'_>| {
            let scalars = rest.count()?;
            let view_id_mask = rest.masks(uses_view_id.into(), scalars)?;
            Ok(Dependencies { scalars, view_id_mask, masks: rest.masks(input_scalars, scalars)? })
        };
        let streams = if stage == ShaderKind::GEOMETRY { 4 } else { 1 };
        let outputs = (0..streams).map(|_| read(&mut rest)).collect::<Result<Vec<_>, Error>>()?;
        let patch_constant_or_primitive = match stage {
            ShaderKind::HULL | ShaderKind::MESH => Some(read(&mut rest)?),
            ShaderKind::DOMAIN => {
                let scalars = rest.count()?;
                let masks = rest.masks(scalars, outputs[0].scalars)?;
                Some(Dependencies { scalars, view_id_mask: Vec::new(), masks })
            }
            _ => None,
        };
        Ok(Self { input_scalars, outputs, patch_constant_or_primitive })
    }

    /// The words to store; none if all would be zero.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = alloc::vec![self.input_scalars];
        for part in self.outputs.iter().chain(&self.patch_constant_or_primitive) {
            words.push(part.scalars);
            words.extend(part.view_id_mask.iter().chain(&part.masks));
        }
        if words.iter().all(|&word| word == 0) { Vec::new() } else { words }
    }
}

struct Words<'a>(&'a [u32]);

impl<'a> Words<'a> {
    fn take(&mut self, count: u64) -> Result<&'a [u32], Error> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.ok_or_else(|| {
            let mut error = Error::new(ErrorKind::OperandCount, "its counts need more words");
            error.reached_by(Step::Named("dx.viewIdState"));
            error
        })
    }

    fn count(&mut self) -> Result<u32, Error> {
        self.take(1).map(|words| words[0])
    }

    fn masks(&mut self, count: u32, bits: u32) -> Result<Vec<u32>, Error> {
        self.take(u64::from(count) * u64::from(bits.div_ceil(32))).map(<[u32]>::to_vec)
    }
}
