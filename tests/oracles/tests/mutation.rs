//! Runs every oracle on mutated fixtures and on inputs that once failed.
//!
//! `DXIL_MUTATIONS` sets the number of inputs for each target, `DXIL_MUTATION_SEED` picks other
//! ones, and `DXIL_TARGETS` lists the targets to run, with commas.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use dxil_oracles::{Mutator, Target};

/// The stack that the libraries promise to fit in.
const STACK_BYTES: usize = 256 << 10;

fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Whether the input was accepted, or the first line of the panic.
fn run(target: &Target, input: &[u8]) -> Result<bool, String> {
    let thread = thread::Builder::new().name(target.name.to_owned()).stack_size(STACK_BYTES);
    let outcome =
        thread::scope(|scope| thread.spawn_scoped(scope, || target.check(input)).unwrap().join());
    outcome.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        text.lines().next().unwrap_or_default().to_owned()
    })
}

/// Returns a line for each distinct failure, naming a file that reproduces it.
fn mutate(target: &Target) -> Vec<String> {
    let seeds = target.seeds();
    assert!(!seeds.is_empty(), "no fixture has an input for {}", target.name);
    let mut mutator = Mutator::new(setting("DXIL_MUTATION_SEED", 1) as u64);
    let (count, mut accepted) = (setting("DXIL_MUTATIONS", 100), 0);
    let mut failures = BTreeMap::new();
    for index in 0..count {
        let seed = &seeds[mutator.below(seeds.len())];
        let input = if index % 25 == 0 { seed.clone() } else { target.mutate(seed, &mut mutator) };
        // A stack overflow ends the process, so the input is saved first.
        fs::write(scratch(&format!("{}-latest", target.name)), &input).unwrap();
        match run(target, &input) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(message) => {
                let kind: String = message.chars().filter(|c| !c.is_numeric()).take(70).collect();
                failures.entry(kind).or_insert((index, message, input));
            }
        }
    }
    println!("{}: {accepted} of {count} inputs were accepted", target.name);
    assert!(accepted > 0 || !failures.is_empty(), "{} checked nothing", target.name);
    let save = |(index, message, input): (usize, String, Vec<u8>)| {
        let path = scratch(&format!("{}-{index}", target.name));
        fs::write(&path, input).unwrap();
        format!("{}: {message}", path.display())
    };
    failures.into_values().map(save).collect()
}

#[test]
fn mutated_fixtures_keep_every_promise() {
    let targets = env::var("DXIL_TARGETS").map_or(Target::ALL.to_vec(), |names| {
        names.split(',').map(|name| Target::named(name).expect("a target")).collect()
    });
    let failures: Vec<_> = targets.iter().flat_map(mutate).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn inputs_that_once_failed_pass() {
    let Ok(folders) = dxil_test_support::root().join("fuzz/regressions").read_dir() else {
        return dxil_test_support::skip("fuzz/regressions has no inputs");
    };
    let mut replayed = 0;
    for folder in folders {
        let folder = folder.unwrap();
        let target =
            Target::named(folder.file_name().to_str().unwrap()).expect("a target's folder");
        for file in folder.path().read_dir().unwrap() {
            let path = file.unwrap().path();
            if let Err(message) = run(&target, &dxil_test_support::read(&path)) {
                panic!("{}: {message}", path.display());
            }
            replayed += 1;
        }
    }
    assert!(replayed > 0);
}

#[test]
fn the_fuzz_targets_are_the_oracles() {
    let fuzz = dxil_test_support::root().join("fuzz");
    let manifest = fs::read_to_string(fuzz.join("Cargo.toml")).unwrap();
    assert_eq!(fuzz.join("targets").read_dir().unwrap().count(), Target::ALL.len());
    for Target { name, .. } in Target::ALL {
        let source = fs::read_to_string(fuzz.join(format!("targets/{name}.rs"))).unwrap();
        assert!(source.contains(&format!("\"{name}\"")), "{name} runs another oracle");
        assert!(manifest.contains(&format!("targets/{name}.rs")), "{name} is not built");
    }
}
