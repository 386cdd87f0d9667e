//! Writes the seeds of every fuzz target to `fuzz/corpus/TARGET`.

use std::fs;

fn main() -> std::io::Result<()> {
    for target in dxil_oracles::Target::ALL {
        let folder = dxil_test_support::root().join("fuzz/corpus").join(target.name);
        fs::create_dir_all(&folder)?;
        let seeds = target.seeds();
        for (index, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
        println!("{}: {} seeds", target.name, seeds.len());
    }
    Ok(())
}
