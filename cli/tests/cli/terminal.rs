//! No name in a shader reaches the terminal as a control sequence, through any command.

use crate::support::{Sandbox, fixture_bytes};

/// Clears the screen twice, in the seven-bit and the eight-bit way.
const HOSTILE: &str = "\x1b[J\u{9b}J";

const COMMANDS: &[&[&str]] = &[
    &["info", "bad"],
    &["info", "bad", "--json"],
    &["dump", "bad"],
    &["dis", "bad"],
    &["diff", "good", "bad"],
    &["reflect", "bad"],
    &["reflect", "bad", "--json"],
    &["reflect", "bad", "--format", "d3d12"],
    &["graph", "bad"],
    &["scan", "bad"],
    &["validate", "bad"],
    &["validate", "bad", "--json"],
    &["sign", "bad", "-o", "out"],
    &["sign", "--check", "bad"],
    &["as", "listing", "-o", "out", "--base", "bad"],
    &["insert", "bad", "-o", "out", "--part", "STAT=good"],
    &["rewrite", "bad", "-o", "out", "--regenerate"],
    &["strip", "bad", "-o", "out", "--part", "NONE"],
    &["extract", "bad", "-o", "out", "--part", "NONE"],
    &["extract", "bad", "-o", "sources", "--sources"],
    &["patch", "bad", "-o", "out", "--bind", "Missing=t0"],
    &["patch", "bad", "-o", "out", "--rename", "missing=other"],
];

/// The shader with control characters in every metadata string that a module keeps for its user, in
/// the names of its symbols and structs, and in the code of one more part.
fn with_hostile_names(shader: &[u8]) -> Vec<u8> {
    use dxil::container::{Container, FourCc};
    use dxil::ir::Metadata;

    let rename = |name: &[u8]| [name, HOSTILE.as_bytes()].concat();
    let is_own = |name: &&[u8]| !name.starts_with(b"dx.") && !name.starts_with(b"llvm.");
    let container = Container::parse(shader).unwrap();
    let mut builder = container.to_builder();
    for part in [FourCc::DXIL, FourCc::STAT, FourCc::ILDB].map(|code| container.part(code)) {
        let Some(part) = part else { continue };
        let program = part.program().unwrap();
        let mut module = dxil::bitcode::read(program.bitcode()).unwrap();
        let stage = module.named_nodes("dx.shaderModel").unwrap()[0];
        for node in module.all_metadata().filter(|&node| node != stage) {
            for (at, operand) in module.md_operands(node).to_vec().into_iter().enumerate() {
                if let Some(Metadata::String(text @ [_, ..])) =
                    operand.map(|id| module.metadata(id))
                {
                    let text = module.add_metadata(Metadata::String(&rename(text))).unwrap();
                    module.set_md_operand(node, at, Some(text)).unwrap();
                }
            }
        }
        for id in module.functions().to_vec() {
            if let Some(name) = Some(module.name(id)).filter(is_own).map(rename) {
                module.set_name(id, name).unwrap();
            }
        }
        for id in module.types() {
            if let Some(name) = module.struct_name(id).filter(is_own).map(rename) {
                module.set_struct_name(id, name).unwrap();
            }
        }
        let bitcode = dxil::bitcode::write(&module).unwrap();
        builder.set(part.code(), program.with_bitcode(&bitcode).to_bytes().unwrap());
    }
    let renamed = builder.to_bytes().unwrap();
    let derived = dxil::shader::regenerate(&Container::parse(&renamed).unwrap()).unwrap();
    let mut builder = Container::parse(&derived).unwrap().to_builder();
    builder.push(FourCc::new(*b"\x1b[2J"), &[0; 4]).to_bytes().unwrap()
}

#[test]
fn no_command_prints_a_control_character_from_a_shader() {
    let sandbox = Sandbox::new();
    let mut leaks = Vec::new();
    for name in ["vs_skinning.default", "node_minimal.default", "debug_modes.default"] {
        let good = fixture_bytes(&format!("{name}.dxil"));
        sandbox.write("bad", with_hostile_names(&good));
        sandbox.write("good", good);
        sandbox.write("listing", sandbox.run(&["dis", "bad"]).success().text());
        assert!(sandbox.run(&["info", "bad"]).success().text().contains(r"\x1b[J"));
        for command in COMMANDS {
            // Without colour, the output stream drops escapes that a terminal would be sent.
            let run = sandbox.run(&[&["--color", "always"], *command].concat());
            assert!(matches!(run.code, Some(0 | 1)), "{command:?}: {}", run.stderr);
            let output = format!("{}{}", run.text(), run.stderr);
            let leaks_in = |line: &&str| {
                ["\x1b[J", "\x1b[2J", "\u{9b}"].iter().any(|text| line.contains(text))
            };
            leaks
                .extend(output.lines().find(leaks_in).map(|line| format!("{command:?}: {line:?}")));
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
