use dxil_test_support as support;
use sha2::{Digest, Sha256};

use crate::{SYNTAX, parse, print};

/// Runs `check` on the listing of each row that `wanted` picks: DXC's own, or else ours.
fn sweep(wanted: fn(&[String]) -> bool, check: fn(&[String], &[u8]) -> Result<(), String>) {
    let (mut checked, mut failures) = (0, Vec::new());
    for set in ["dxc", "wild"] {
        for row in support::table(set, "expected.tsv").iter().filter(|row| wanted(row)) {
            let path = support::folder(set).join(&row[0]);
            let ours = |_| dxil_text::disassemble(&support::read(&path)).unwrap().into_bytes();
            let text = std::fs::read(path.with_extension("listing.txt")).unwrap_or_else(ours);
            failures.extend(check(row, &text).err().map(|why| format!("{}: {why}", row[0])));
            checked += 1;
        }
    }
    println!("{checked} listings");
    assert!(
        checked > 0 && failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

fn read(row: &[String], text: &[u8]) -> Result<dxil_ir::Module, String> {
    let module =
        dxil_text::parse_module(text).map_err(|error| error.diagnostics()[0].to_string())?;
    match module.verify() {
        Err(defects) if row[1] == "accept" => Err(defects[0].to_string()),
        _ => Ok(module),
    }
}

#[test]
fn listings_assemble_to_the_bitcode_that_dxc_makes() {
    sweep(
        |row| row[3] != "-",
        |row, text| {
            let hash = Sha256::digest(dxil_bitcode::write(&read(row, text)?).unwrap());
            let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
            if hash == row[3] { Ok(()) } else { Err("other bitcode".into()) }
        },
    );
}

/// These are the listings with debug info, for which DXC's assembler gives no bitcode to compare.
#[test]
fn the_other_listings_survive_a_trip_through_bitcode() {
    sweep(
        |row| row[2] != "-" && row[3] == "-",
        |row, text| {
            let bitcode = dxil_bitcode::write(&read(row, text)?).unwrap();
            let again = print(&dxil_bitcode::read(&bitcode).unwrap());
            let difference = code(&String::from_utf8_lossy(text))
                .into_iter()
                .zip(code(&again))
                .find(|(a, b)| a != b)
                .map(|pair| format!("{pair:?}"));
            difference.map_or(Ok(()), Err)
        },
    );
}

/// The lines of a listing without comments, and a mark for its end.
fn code(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap().trim_end());
    lines.filter(|line| !line.is_empty()).chain(["the end"]).collect()
}

#[test]
fn all_syntax_prints_as_it_was_written() {
    let printed = print(&parse(SYNTAX));
    for (written, printed) in code(SYNTAX).into_iter().zip(code(&printed)) {
        assert_eq!(written, printed);
    }
}
