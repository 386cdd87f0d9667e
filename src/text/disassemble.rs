//! From the bytes of a file to its whole listing.

use std::io::Write;

use dxil_base::Limits;
use dxil_container::{Container, FourCc, Part, Pdb, Program};
use dxil_ir::Module;

use crate::header::Header;
use crate::print::output::Output;
use crate::upgrade::upgrade;
use crate::{Error, Printer};

/// The listing of a container, a PDB or bare bitcode, as `dxc -dumpbin` prints it.
///
/// [`Printer::disassemble`] streams it instead, and takes other limits.
pub fn disassemble(file: &[u8]) -> Result<String, Error> {
    let mut text = Vec::new();
    Printer::new().disassemble(file, &mut text)?;
    Ok(String::from_utf8(text)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

impl Printer {
    /// Prints the listing of a container, a PDB or bare bitcode, as `dxc -dumpbin` does.
    ///
    /// Only the module must be readable. A section of the comment header whose source is damaged
    /// gives way to a comment that says so, and the causes are returned.
    pub fn disassemble(&mut self, file: &[u8], mut out: impl Write) -> Result<Vec<Error>, Error> {
        let limits = self.limits();
        if file.len() > limits.input_bytes {
            return Err(Error::TooLarge(limits.input_bytes));
        }
        let pdb = file.starts_with(&Pdb::MAGIC).then(|| Pdb::parse(file)).transpose()?;
        let container = match &pdb {
            Some(pdb) => Some(pdb.container()?),
            None if file.starts_with(&Container::MAGIC) => Some(Container::parse(file)?),
            None => None,
        };
        let part = container.as_ref().map(printed_part).transpose()?;
        let mut module = match part {
            Some(part) => read_part(part, limits)?,
            None => read_bare(file, limits)?,
        };
        upgrade(&mut module);

        let mut omissions = Vec::new();
        let header = |out: &mut Output<'_>| {
            let mut header = Header::new(out);
            let mut reflection = None;
            if let (Some(container), Some(part)) = (&container, part) {
                header.parts(container, part);
                // In old containers STAT holds counters, not a module.
                let stat = container.part(FourCc::STAT);
                if let Some(stat) = stat.filter(|stat| Program::is_program(stat.data())) {
                    reflection = header.attempt(|_| read_part(stat, limits));
                }
            }
            let rdat = container.as_ref().and_then(|container| container.part(FourCc::RDAT));
            header.metadata(&module, reflection.as_ref(), rdat);
            omissions = header.into_omissions();
        };
        // `dxc` ends its output with an empty line.
        self.run(&module, &mut out, true, header, "\n")?;
        Ok(omissions)
    }
}

/// The module with the most to show. A slim PDB has none but the one for reflection.
fn printed_part<'a>(container: &Container<'a>) -> Result<Part<'a>, dxil_container::Error> {
    let reflection =
        || container.part(FourCc::STAT).filter(|part| Program::is_program(part.data()));
    match container.part(FourCc::ILDB) {
        Some(part) => Ok(part),
        None => container.require(FourCc::DXIL).or_else(|error| reflection().ok_or(error)),
    }
}

fn read_part(part: Part<'_>, limits: Limits) -> Result<Module, Error> {
    let program = part.program()?;
    read(program.bitcode(), limits).map_err(|cause| Error::Bitcode {
        part: Some(part.code()),
        cause: cause.offset_by(program.bitcode_offset()),
    })
}

fn read_bare(file: &[u8], limits: Limits) -> Result<Module, Error> {
    let program = Program::is_program(file).then(|| Program::parse(file)).transpose()?;
    let (bitcode, start) = program.map_or((file, 0), |it| (it.bitcode(), it.bitcode_offset()));
    read(bitcode, limits)
        .map_err(|cause| Error::Bitcode { part: None, cause: cause.offset_by(start) })
}

fn read(bitcode: &[u8], limits: Limits) -> Result<Module, dxil_bitcode::Error> {
    let mut module = Module::new();
    dxil_bitcode::Reader::with_limits(limits).read_into(bitcode, &mut module)?;
    Ok(module)
}
