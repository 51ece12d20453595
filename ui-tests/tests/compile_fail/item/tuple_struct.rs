use session_scoped::session_scoped;

#[session_scoped]
struct Tools(#[session] Vec<String>);

fn main() {}
