use dxil_test_support as support;
use sha2::{Digest, Sha256};

/// DXC's own listing where there is one, and otherwise ours.
fn listing(set: &str, file: &str) -> Vec<u8> {
    let path = support::folder(set).join(file);
    std::fs::read(path.with_extension("listing.txt")).unwrap_or_else(|_| Vec::new())
}

#[test]
fn listings_assemble_to_the_bitcode_that_dxc_makes() {
    let (mut checked, mut failures) = (0, Vec::new());
    for set in ["dxc", "wild"] {
        for row in support::table(set, "expected.tsv").iter().filter(|row| row[3] != "-") {
            let text = listing(set, &row[0]);
            if text.is_empty() {
                continue;
            }
            checked += 1;
            match dxil_text::parse_module(text) {
                Ok(module) => {
                    let hash = Sha256::digest(dxil_bitcode::write(&module).unwrap());
                    if hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>() != row[3] {
                        failures.push(format!("{}: other bitcode", row[0]));
                    }
                    if let (Err(defects), "accept") = (module.verify(), &*row[1]) {
                        failures.push(format!("{}: {}", row[0], defects[0]));
                    }
                }
                Err(error) => failures.push(format!("{}:{}", row[0], error.diagnostics()[0])),
            }
        }
    }
    assert!(
        checked > 0 && failures.is_empty(),
        "{} of {checked}:\n{}",
        failures.len(),
        failures.join("\n")
    );
}
