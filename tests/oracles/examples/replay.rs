//! Runs a target's checks on files, without a fuzzer: `replay TARGET FILE...`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let target = args.next().and_then(|name| dxil_oracles::Target::named(&name));
    let target = target.ok_or("usage: replay TARGET FILE...")?;
    for path in args {
        let is_accepted = target.check(&std::fs::read(&path)?);
        println!("{path}: {}", if is_accepted { "accepted" } else { "refused" });
    }
    Ok(())
}
