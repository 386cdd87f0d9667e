//! `dxil validate`.

use dxil_test_support::{folder, read};

use crate::support::{Sandbox, dxil, fixture};

fn broken() -> Vec<u8> {
    read(folder("invalid").join("instr.oload.1.dxil"))
}

#[test]
fn a_valid_shader_says_so() {
    let run = dxil(&["validate", &fixture("vs_minimal.default.dxil")]).success();
    assert!(run.text().ends_with("vs_minimal.default.dxil: valid\n"), "{}", run.text());
}

#[test]
fn an_invalid_shader_gets_its_findings_and_exit_code_1() {
    let run = Sandbox::new().pipe(&["validate", "-"], &broken());
    assert_eq!(run.code, Some(1));
    for text in [
        "<stdin>: error[INSTR.OLOAD]: Sin is not defined for double",
        "\n  in main: %",
        "/Zi",
        "invalid, 1 error\n",
    ] {
        assert!(run.text().contains(text), "{}", run.text());
    }
}

#[test]
fn a_warning_does_not_fail() {
    let mut bytes = read(fixture("vs_minimal.default.dxil"));
    bytes[4] ^= 1;
    let line = Sandbox::new().pipe(&["validate", "--json", "-"], &bytes).success().json();
    assert_eq!(
        (&line["valid"], &line["findings"][0]["severity"]),
        (&true.into(), &"warning".into())
    );
}

#[test]
fn each_file_of_a_folder_gets_a_json_line() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.dxil", read(fixture("vs_minimal.default.dxil")));
    sandbox.write("in/b.dxil", broken());
    sandbox.write("in/c.dxil", [0xff; 40]);
    sandbox.write("in/notes.txt", "no shader");
    let run = sandbox.run(&["validate", "in", "--json"]);
    assert_eq!(run.code, Some(1));

    let summary = |line: &str| {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {} {}", line["path"], line["valid"], line["findings"][0]["rule"])
            .replace("\\\\", "/")
    };
    let expected = [
        r#""in/a.dxil" true null"#,
        r#""in/b.dxil" false "INSTR.OLOAD""#,
        r#""in/c.dxil" false "CONTAINER.CONTENTINVALID""#,
    ];
    assert_eq!(run.text().lines().map(summary).collect::<Vec<_>>(), expected);
}

#[test]
fn listings_and_bare_bitcode_are_checked_as_modules() {
    let (sandbox, shader) = (Sandbox::new(), fixture("ps_pbr.default.dxil"));
    sandbox.run(&["extract", &shader, "--bitcode", "-o", "a.bc"]).success();
    sandbox.run(&["dis", &shader, "-o", "a.ll"]).success();
    assert_eq!(
        sandbox.run(&["validate", "a.bc", "a.ll"]).success().text(),
        "a.bc: valid\na.ll: valid\n"
    );
}

#[test]
fn a_missing_file_is_exit_code_2() {
    dxil(&["validate", "--json", "absent.dxil"]).failure(2, "absent.dxil");
}
