use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    shell: Option<std::process::Child>,
}

fn main() {}
