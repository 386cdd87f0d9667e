//! Damaged and extreme text.

use dxil_text::{ParseError, parse_module};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::SYNTAX;

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_is_limited_and_needs_no_stack() {
    let test = || {
        for (depth, fits) in [(1000, true), (20_000, false)] {
            let chain: String =
                (0..depth / 2).map(|n| format!("%{n} = type {{ [1 x %{}] }}\n", n + 1)).collect();
            for text in [
                format!("@g = external global {}", nest("[1 x ", "i8", "]", depth)),
                format!("@g = external global {}", nest("", "i8", "*", depth)),
                format!("@g = global i32 {}", nest("add (i32 1, i32 ", "1", ")", depth)),
                format!("{chain}%{} = type {{}}", depth / 2),
                format!(
                    "!0 = {}",
                    nest("!DITemplateTypeParameter(type: ", "null", ")", depth / 32)
                ),
            ] {
                assert_eq!(parse_module(&text).is_ok(), fits, "{}", &text[..60]);
            }
        }
        let chain: String =
            (0..50_000).map(|n| format!("!{n} = !{{!{}}}\n", (n + 1) % 50_000)).collect();
        assert_eq!(crate::parse(chain + "!n = !{!0}").verify(), Ok(()));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn errors_are_limited_in_count_and_length() {
    let text = format!("@{} = global ?\n", "g".repeat(2000)).repeat(500);
    let error = parse_module(text).unwrap_err();
    assert_eq!(error.diagnostics().len(), ParseError::MAX_DIAGNOSTICS);
    assert!(error.diagnostics().iter().all(|error| error.to_string().len() < 1000));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    /// Whatever passes the parser and the verifier can be written, read, printed and parsed again.
    #[test]
    fn swapped_words_never_panic(edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4)) {
        let mut words: Vec<_> = SYNTAX.split_inclusive([' ', '\n', ',', '(', ')']).collect();
        for (target, source, remove) in edits {
            let (target, source) = (target.index(words.len()), source.index(words.len()));
            words[target] = if remove { "" } else { words[source] };
        }
        match parse_module(words.concat()) {
            Ok(module) if module.verify().is_ok() => {
                let module = dxil_bitcode::read(&dxil_bitcode::write(&module).unwrap()).unwrap();
                assert_eq!(crate::parse(crate::print(&module)).verify(), Ok(()));
            }
            Ok(_) => {}
            Err(error) => assert!(error.diagnostics()[0].line <= SYNTAX.lines().count() * 2),
        }
    }
}
