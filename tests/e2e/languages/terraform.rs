use super::{assert_gate_passes, assert_untracked, begin};
use crate::support::{Scratch, have};

const VERSIONS: &str = "terraform {\n  required_version = \">= 1.0\"\n}\n";
const VARIABLE: &str = "variable \"name\" {\n  type = string\n}\n";

#[test]
fn an_edit_is_formatted_and_the_gate_validates_and_lints() {
    if !have(&["terraform"]) {
        return;
    }
    let scratch = begin(
        Scratch::initialised().with_tools(&["terraform"]),
        &[("infra/versions.tf", VERSIONS), ("infra/.tflint.hcl", "")],
    );
    scratch.edit("infra/main.tf", "variable \"name\" {\ntype=string\n}\n").is("pass").says("reformatted");
    assert_eq!(scratch.read("infra/main.tf"), VARIABLE);
    scratch.stop().is("block").says("infra/main.tf:1").says("terraform_unused_declarations");

    scratch.write("infra/outputs.tf", "output \"name\" {\n  value = var.nope\n}\n");
    scratch.stop().is("block").says("infra/outputs.tf:2").says("undeclared input variable");
    scratch.write("infra/outputs.tf", "output \"name\" {\n  value = var.name\n}\n");
    assert_gate_passes(&scratch);
    assert_untracked(&scratch, &["infra/main.tf", "infra/outputs.tf"]);
}

#[test]
fn a_missing_tool_is_told_once_and_is_not_a_pass() {
    let scratch = begin(Scratch::initialised(), &[]);
    scratch.edit("main.tf", VARIABLE).is("pass").says("is not installed").says("opentofu.org");
    scratch.edit("main.tf", VERSIONS).says_nothing();
    scratch.tenter(&["gate"]).exits(1).says("is not installed").does_not_say("tflint");
}
