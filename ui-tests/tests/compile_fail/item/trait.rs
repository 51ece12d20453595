use session_scoped::session_scoped;

#[session_scoped]
trait Tool {}

fn main() {}
