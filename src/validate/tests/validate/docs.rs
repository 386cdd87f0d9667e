use std::collections::HashSet;

use dxil_validate::Rule;

const HEADING: &str = "| Rule | Counts as | Asks that |\n|---|---|---|\n";

/// Run with `BLESS=1` to rewrite the table.
#[test]
fn the_manual_lists_every_rule() {
    let mut rules = Rule::ALL.to_vec();
    rules.sort_by_key(|rule| rule.id());
    let row = |rule: &Rule| {
        let severity =
            rule.severity().map_or("never reported".into(), |severity| severity.to_string());
        format!("| `{rule}` | {severity} | {} |\n", rule.summary())
    };
    let table: String = rules.iter().map(row).collect();

    let path = dxil_test_support::root().join("docs/validation.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, listed) = page.split_once(HEADING).expect("the page has no table of rules");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, [prose, HEADING, &table].concat()).unwrap();
    } else {
        assert!(listed == table, "the table in docs/validation.md is stale; run with BLESS=1");
    }
}

#[test]
fn ids_are_unique_and_spell_their_variants() {
    let mut seen = HashSet::new();
    for &rule in Rule::ALL {
        assert!(seen.insert(rule.id()), "{rule} occurs twice");
        assert_eq!(rule.id().replace('.', ""), format!("{rule:?}").to_uppercase());
        assert_eq!(Rule::from_id(&rule.id().to_lowercase()), Some(rule));
    }
}
