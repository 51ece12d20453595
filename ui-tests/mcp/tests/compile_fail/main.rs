//! Mistakes in an MCP server. Each file must fail with exactly the errors in its `.stderr`.

#[test]
fn mistakes_get_their_errors() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/cases/*.rs");
}
