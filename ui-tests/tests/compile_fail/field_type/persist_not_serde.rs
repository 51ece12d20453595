use session_scoped::session_scoped;

#[session_scoped(persist = "tools")]
struct Tools {
    #[session(opaque)]
    shell: Option<std::process::Child>,
}

fn main() {}
