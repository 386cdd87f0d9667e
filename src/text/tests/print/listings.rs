use std::path::Path;

use dxil_container::Container;
use dxil_test_support::{fixture, folder, read, table};
use dxil_text::{Printer, disassemble, tokens};
use sha2::{Digest, Sha256};

/// The first line that differs from DXC's listing, where that is at hand.
fn first_difference(path: &Path, ours: &[u8]) -> String {
    let theirs = std::fs::read(path.with_extension("listing.txt")).unwrap_or_default();
    let (ours, theirs) = (String::from_utf8_lossy(ours), String::from_utf8_lossy(&theirs));
    let pair = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
    pair.map(|(ours, theirs)| format!("\n  ours: {ours}\n  DXC:  {theirs}")).unwrap_or_default()
}

#[test]
fn listings_equal_those_of_dxc() {
    let mut printer = Printer::new();
    let (mut checked, mut failures) = (0, Vec::new());
    for set in ["dxc", "wild"] {
        for row in table(set, "expected.tsv").iter().filter(|row| row[2] != "-") {
            let (path, mut text) = (folder(set).join(&row[0]), Vec::new());
            let result = printer.disassemble(&read(&path), &mut text);
            let hash: String = Sha256::digest(&text).iter().map(|b| format!("{b:02x}")).collect();
            if hash != row[2] || result.is_err() {
                failures.push(format!("{}: {result:?}{}", row[0], first_difference(&path, &text)));
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
    assert!(failures.is_empty(), "{} of {checked}:\n{}", failures.len(), failures.join("\n"));
    println!("{checked} listings are equal");
}

#[test]
fn bare_bitcode_has_the_same_module_text() {
    let file = fixture("cs_buffers.default.dxil");
    let bitcode = Container::parse(&file).unwrap().program().unwrap().bitcode();
    let (whole, bare) = (disassemble(&file).unwrap(), disassemble(bitcode).unwrap());
    assert!(bare.starts_with(";\n; Buffer Definitions:"));
    assert_eq!(
        whole.split_once("target datalayout").unwrap().1,
        bare.split_once("target datalayout").unwrap().1
    );
}

/// The text is DXC's, of syntax that no shader needs but a module may hold.
#[test]
fn rare_syntax_is_printed_as_dxc_prints_it() {
    let listing = &*include_str!("rare_syntax.ll").replace("\r\n", "\n");
    let bitcode = dxil_bitcode::write(&dxil_text::parse_module(listing).unwrap()).unwrap();
    assert_eq!(disassemble(&bitcode).unwrap(), listing);
}

#[test]
fn debug_info_of_another_version_is_dropped() {
    let listing = |version: u32| {
        let text = format!(
            "define void @main() {{\n  ret void, !dbg !1\n}}\n!llvm.module.flags = !{{!0}}\n\
             !0 = !{{i32 2, !\"Debug Info Version\", i32 {version}}}\n\
             !1 = !DILocation(line: 7, scope: !2)\n!2 = !DISubprogram(scope: null)\n"
        );
        disassemble(&dxil_bitcode::write(&dxil_text::parse_module(text).unwrap()).unwrap()).unwrap()
    };
    assert!(listing(3).contains("  ret void, !dbg !1 ; line:7 col:0\n"));
    assert!(listing(2).contains("  ret void\n") && !listing(2).contains("!DI"));
}

#[test]
fn tokens_cover_the_listing() {
    let text = fixture("cs_buffers.default.listing.txt");
    assert_eq!(tokens(&text).flat_map(|(_, token)| token.to_vec()).collect::<Vec<_>>(), text);
}
