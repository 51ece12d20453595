use session_scoped::{Run, session_scoped};

type Context = Run;

#[session_scoped]
struct Tools {
    #[session(opaque, init_with)]
    last: Context,
}

fn main() {}
